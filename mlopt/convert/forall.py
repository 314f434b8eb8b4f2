"""From `scf.forall` to `scf.for` or `scf.parallel`."""

from collections.abc import Sequence

from mlopt.dialects.arith.ops import index_value
from mlopt.dialects.scf.ops import ForallOp, ForOp, ParallelOp, YieldOp
from mlopt.dialects.tensor.ops import ExtractSliceOp, InsertSliceOp, ParallelInsertSliceOp
from mlopt.interfaces import Slice
from mlopt.ir import InsertPoint, Operation, Value
from mlopt.rewrite import Rewriter


def forall_to_parallel(op: ForallOp) -> None:
    if op.outputs:
        raise op.error("has shared outputs, which 'scf.parallel' cannot carry").hint(
            "bufferize it first, or use --scf-forall-to-for"
        )
    if not op.rank:
        forall_to_for(op)
        return
    rewriter = Rewriter().move_before(op)
    loop = rewriter.add(ParallelOp.of(*_bounds(op, rewriter)))
    if op.mapping:
        loop.attrs["mapping"] = op.mapping
    op.in_parallel.erase()
    rewriter.inline_block(op.body.entry, InsertPoint.start_of(loop.body.entry), loop.induction_variables)
    op.erase()


def forall_to_for(op: ForallOp) -> None:
    """The loops carry the shared outputs, unless nothing uses the results."""
    rewriter, outputs = Rewriter().move_before(op), op.outputs
    bounds = list(zip(*_bounds(op, rewriter), strict=True))
    loops, carried = open_nest(bounds, outputs if op.is_used else [], rewriter)
    with rewriter.at(InsertPoint.before(op.in_parallel)):
        updated = [_insert_slices(op, *pair, rewriter) for pair in zip(op.iter_args, carried, strict=False)]
    op.in_parallel.erase()
    rewriter.inline_block(op.body.entry, rewriter.point, [*(loop.induction_variable for loop in loops), *outputs])
    results = close_nest(loops, updated, rewriter)
    rewriter.replace(op, results or outputs)


def _bounds(op: ForallOp, rewriter: Rewriter) -> tuple[list[Value], list[Value], list[Value]]:
    groups = op.lower_bound, op.upper_bound, op.step
    lower, upper, step = ([index_value(rewriter, bound) for bound in group] for group in groups)
    return lower, upper, step


def _insert_slices(op: ForallOp, shared: Value, tensor: Value, rewriter: Rewriter) -> Value:
    """Make the inserts into `shared` update `tensor`, which earlier iterations have written to.

    An iteration sees the output as it was before the loop. No other one writes where it does, so it may read those
    slices from `tensor`, which lets them bufferize in place.
    """
    inserts = [insert for insert in op.inserts_into(shared) if isinstance(insert, ParallelInsertSliceOp)]
    own = {insert.slice.normalized() for insert in inserts}
    rewriter.replace_uses(shared, tensor, lambda use: _extracts_one_of(use.op, own))
    for insert in inserts:
        tensor = rewriter.value(InsertSliceOp.of(insert.source, tensor, *insert.slice))
    return tensor


def _extracts_one_of(op: Operation, slices: set[Slice]) -> bool:
    return isinstance(op, ExtractSliceOp) and op.slice.normalized() in slices


def open_nest(
    bounds: Sequence[tuple[Value, Value, Value]], inits: Sequence[Value], rewriter: Rewriter
) -> tuple[list[ForOp], Sequence[Value]]:
    """Add nested loops that carry `inits`, and move into the innermost. Returns them, and what that one carries."""
    loops = []
    for lower, upper, step in bounds:
        loops.append(loop := rewriter.add(ForOp.of(lower, upper, step, inits)))
        rewriter.point, inits = InsertPoint.start_of(loop.body.entry), loop.iter_args
    return loops, inits


def close_nest(loops: Sequence[ForOp], values: Sequence[Value], rewriter: Rewriter) -> Sequence[Value]:
    """Yield `values` from the innermost loop outwards. Returns the results of the outermost."""
    for loop in reversed(loops) if values else ():
        rewriter.point = InsertPoint.end_of(loop.body.entry)
        rewriter.add(YieldOp(values=values))
        values = loop.results
    return values
