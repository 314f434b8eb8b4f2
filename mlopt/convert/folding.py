"""mlir-opt's conversions first try to fold each op that is not of the target."""

from collections.abc import Collection, Sequence

from mlopt.ir import Attribute, Builder, Operation, Value
from mlopt.rewrite import materialize_constant


def folded_values(
    builder: Builder, op: Operation, outcome: Sequence[Value | Attribute] | None, dialects: Collection[str]
) -> list[Value] | None:
    """What replaces the op, if it folded to values of the same types and to constants of these dialects."""
    if not outcome:
        return None
    parts: list[Value | Operation] = []
    for part, result in zip(outcome, op.results, strict=True):
        made = materialize_constant(op.dialect, part, result.type) if isinstance(part, Attribute) else part
        if isinstance(made, Operation) and made.dialect not in dialects:
            return None
        if made is None or (isinstance(made, Value) and made.type is not result.type):
            return None
        parts.append(made)
    return [builder.value(part) if isinstance(part, Operation) else part for part in parts]
