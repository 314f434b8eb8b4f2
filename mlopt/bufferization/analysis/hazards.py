"""What would go wrong if an operand were in place."""

from typing import NamedTuple

from mlopt.diagnostics import DiagnosticError
from mlopt.ir import Use, Value


class Conflict(NamedTuple):
    """`write` would destroy what `definition` left for `read`."""

    definition: Value
    write: Use
    read: Use


class ReadOnly(NamedTuple):
    """`write` would reach the memory of `value`, which may not be written."""

    value: Value
    write: Use


class SharedByThreads(NamedTuple):
    """All iterations of a parallel loop would write one buffer."""

    write: Use


Hazard = Conflict | ReadOnly | SharedByThreads


def with_hints(error: DiagnosticError, hazard: Hazard) -> DiagnosticError:
    match hazard:
        case Conflict(definition, write, read):
            error.hint("the tensor defined here", definition.loc.span)
            error.hint("would be overwritten here", write.op.loc.span)
            return error.hint("and is still read here", read.op.loc.span)
        case ReadOnly(value, _):
            return error.hint("it would write to this tensor, which is read-only", value.loc.span)
    return error.hint("the iterations of a parallel loop would write to one buffer")
