"""What it takes for values to exist earlier in a block."""

from collections.abc import Callable, Iterable

from mlopt.analysis.dominance import Dominance
from mlopt.ir import Operation, Value


def late_definitions(
    needs: Iterable[Value], anchor: Operation, dominance: Dominance, may_move: Callable[[Operation], bool]
) -> list[Operation] | None:
    """The ops to move in front of `anchor`, in order, for it to be able to use `needs`. None if some cannot move."""
    late: set[Operation] = set()
    pending = list(needs)
    while pending:
        value = pending.pop()
        if (op := value.op) not in late and not dominance.is_available(value, anchor):
            if op is None or op is anchor or op.block is not anchor.block or op.regions or not may_move(op):
                return None
            late.add(op)
            pending += op.operands
    return sorted(late, key=lambda op: op.order)
