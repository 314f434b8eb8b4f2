"""Reads an op in custom form that 22 refuses, by trying the forms that other releases give it."""

from collections.abc import Callable

from mlopt.diagnostics import DiagnosticError
from mlopt.ir import Location
from mlopt.ods import Op, find_op
from mlopt.syntax.lexer import TYPE_WORD, WORD
from mlopt.syntax.op_state import OpState
from mlopt.syntax.reader import Reader
from mlopt.syntax.scopes import Scopes
from mlopt.syntax.versions import READABLE
from mlopt.syntax.versions.names import renamed_op
from mlopt.syntax.versions.table import FOREIGN_OPS, class_in


def read_custom(
    reader: Reader, scopes: Scopes, run_format: Callable[[OpState], Op], name: str, loc: Location
) -> Op | None:
    """The op whose `name` the reader has just passed, in the first form that fits.

    If none does and 22 has no op of that name, the first form's error is raised.
    """
    current = find_op(name)
    op_class, implied = (current, {}) if current else renamed_op(name)
    start, depth, errors = reader.pos, len(scopes.stack), []
    for form in _forms(name, op_class):
        if form is current:
            continue
        reader.pos, state = start, OpState(reader, form, loc)
        state.attrs.update(implied)
        try:
            op = run_format(state)
        except DiagnosticError as error:
            if len(scopes.stack) > depth:  # It is that of an op in a region.
                raise
            errors.append(error)
            continue
        # Where a form is the start of another, more of the other must not follow.
        if (following := reader.peek())[TYPE_WORD] or following[WORD] in ("from", "to"):
            op.erase()
            continue
        if op_class and isinstance(op, op_class):
            op.__class__ = op_class  # The two have the same fields.
        return op
    if errors and not current:
        raise errors[0]
    return None


def _forms(name: str, op_class: type[Op] | None) -> list[type[Op]]:
    """The latest comes first."""
    forms = dict.fromkeys(class_in(op_class, version) for version in reversed(READABLE)) if op_class else {}
    return [*forms, FOREIGN_OPS[name]] if name in FOREIGN_OPS else [*forms]
