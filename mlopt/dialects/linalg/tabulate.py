"""Computing each element of a tensor from its indices."""

from collections.abc import Callable

from mlopt.dialects.linalg.ops import IndexOp, MapOp, YieldOp
from mlopt.ir import INDEX, Builder, InsertPoint, Value


def loop_indices(builder: Builder, rank: int) -> list[Value]:
    """Inside a payload, the index of each loop."""
    return [builder.value(IndexOp(dim=dim, result=INDEX)) for dim in range(rank)]


def tabulate(builder: Builder, init: Value, element_at: Callable[[list[Value]], Value], indexed: bool = True) -> Value:
    """Add the `tabulation` of a tensor."""
    return builder.value(tabulation(builder, init, element_at, indexed))


def tabulation(
    builder: Builder, init: Value, element_at: Callable[[list[Value]], Value], indexed: bool = True
) -> MapOp:
    """A detached `linalg.map` into `init`. `element_at` builds the payload, and gets the indices if `indexed`."""
    op = MapOp.of([], init)
    with builder.at(InsertPoint.end_of(op.payload)):
        builder.add(YieldOp(values=[element_at(loop_indices(builder, init.rank * indexed))]))
    return op
