"""Adding loops and branches. A function adds the ops of each body, and returns what that yields."""

from collections.abc import Callable, Sequence

from mlopt.dialects.scf.ops import ForOp, IfOp, YieldOp
from mlopt.ir import Block, Builder, InsertPoint, Type, Value

Fill = Callable[..., Sequence[Value] | None]
"""Gets the arguments of the block."""


def add_for(
    builder: Builder, lower: Value, upper: Value, step: Value, body: Fill, inits: Sequence[Value] = ()
) -> Sequence[Value]:
    loop = builder.add(ForOp.of(lower, upper, step, inits))
    _fill(builder, loop.body.entry, body)
    return loop.results


def add_if(builder: Builder, condition: Value, *bodies: Fill, types: Sequence[Type] = ()) -> Sequence[Value]:
    """Without results, a second body is left out."""
    branch = builder.add(IfOp.of(condition, types))
    for region, body in zip(branch.regions, bodies, strict=False):
        if region.blocks:
            _fill(builder, region.entry, body)
    return branch.results


def _fill(builder: Builder, block: Block, body: Fill) -> None:
    is_open = block.first is None
    with builder.at(InsertPoint.start_of(block)):
        yielded = body(*block.args)
        if is_open:
            builder.add(YieldOp(values=yielded or ()))
