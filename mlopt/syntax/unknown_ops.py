"""Errors for ops that no dialect declares."""

import re

from mlopt.diagnostics import DiagnosticError
from mlopt.diagnostics.exporters import advice_for_dialect
from mlopt.diagnostics.suggestions import closest
from mlopt.ir import Location
from mlopt.ods import ops_of
from mlopt.ods.registry import allows_unknown_ops, dialect_names

_DECLARE = "to have it bufferized too, say what it reads and writes in a file for --declare-ops"


def unknown_custom_op(written: str, name: str, loc: Location) -> DiagnosticError:
    """`name` is what was `written`, with the enclosing op's default dialect."""
    if re.fullmatch(r"[su]?i\d+", written):
        return loc.error("expected operation name in quotes")
    dialect = name.partition(".")[0]
    tried = f" (tried '{name}' as well)" * (name != written)
    if dialect in dialect_names() or "." not in name:
        error = loc.error(f"custom op '{written}' is unknown{tried}")
    else:
        error = loc.error(f"Dialect `{dialect}' not found for custom op '{written}' ")
    if advice := advice_for_dialect(dialect):
        return error.hint(advice)
    return _suggest(error, name).hint(
        "mlopt reads an op that it does not know only in generic form: "
        "print the input with --mlir-print-op-generic, and pass --allow-unregistered-dialect or --declare-ops"
    )


def check_unregistered(name: str, loc: Location, is_allowed: bool) -> None:
    dialect = name.partition(".")[0]
    if is_allowed or allows_unknown_ops(dialect):
        return
    if dialect in dialect_names():
        error = loc.error(
            f"unregistered operation '{name}' found in dialect ('{dialect}') that does not allow unknown operations"
        )
        raise _suggest(error, name).hint("--allow-unregistered-dialect lets it through").hint(_DECLARE)
    error = loc.error(
        "operation being parsed with an unregistered dialect. If this is intended, please use "
        "-allow-unregistered-dialect with the MLIR tool used"
    )
    advice = advice_for_dialect(dialect)
    raise error.hint(advice) if advice else _suggest(error, name).hint(_DECLARE)


def _suggest(error: DiagnosticError, name: str) -> DiagnosticError:
    dialect, _, mnemonic = name.partition(".")
    meant = closest(dialect, dialect_names())
    known = {op.name.partition(".")[2]: op.name for op in ops_of(meant)} if meant else {}
    guess = closest(mnemonic, known)
    return error.hint(f"did you mean '{known[guess]}'?") if guess else error
