"""Patterns for `scf.forall`. An insert belongs to the shared tensor that it names, wherever it is listed."""

from mlopt.dialects.arith.ops import index_value
from mlopt.dialects.common.casts import refine_type, uncast
from mlopt.dialects.common.mixed import inline_constants, is_static
from mlopt.dialects.scf.canonicalize.editing import erase_inputs
from mlopt.dialects.scf.canonicalize.parallel import erase_single_trip_counters, pin_single_trips, repeating
from mlopt.dialects.scf.ops import ForallOp
from mlopt.dialects.tensor.ops import DimOp, InsertSliceOp, ParallelInsertSliceOp
from mlopt.ir import InsertPoint, Value
from mlopt.rewrite import Rewriter, add_canonicalization, canonicalization


@canonicalization
def dim_of_forall_op(op: DimOp, rewriter: Rewriter) -> bool:
    """dim(forall shared_outs(t)) -> dim(t)"""
    if (loop := op.source.defined_by(ForallOp)) is None:
        return False
    rewriter.set_operand(op.use(DimOp.source), loop.tied_init(op.source).value)
    return True


@canonicalization
def fold_tensor_cast_of_output_into_forall_op(op: ForallOp, rewriter: Rewriter) -> bool:
    """forall shared_outs(cast(t)) -> cast(forall shared_outs(t))"""
    start, after = InsertPoint.start_of(op.body.entry), InsertPoint.after(op)
    changed = False
    for init, shared, result in zip(op.init_uses, op.iter_args, op.results, strict=True):
        if (source := uncast(init.value)) is init.value:
            continue
        inserts = op.inserts_into(shared)
        rewriter.set_operand(init, source)
        refine_type(rewriter, shared, source.type, start)
        for insert in inserts:
            rewriter.set_operand(insert.operand_uses[1], shared)
        refine_type(rewriter, result, source.type, after)
        changed = True
    return changed


@canonicalization
def forall_op_control_operands_folder(op: ForallOp, rewriter: Rewriter) -> bool:
    """Constant bounds and steps become static."""
    bounds = [op.lower_bound, op.upper_bound, op.step]
    static = [inline_constants(group, is_static) for group in bounds]
    if static == bounds:
        return False
    with rewriter.modifying(op):
        op.set_bounds(*static)
    return True


@canonicalization
def forall_op_iter_args_folder(op: ForallOp, rewriter: Rewriter) -> bool:
    """A shared tensor that gets no insert, or whose result is unused -> its init"""
    kept, dropped = list[Value](), list[Value]()
    for init, shared, result in zip(op.outputs, op.iter_args, op.results, strict=True):
        inserts = op.inserts_into(shared)
        if inserts and result.is_used:
            kept.append(init)
            continue
        for insert in inserts:
            rewriter.erase(insert)
        rewriter.replace_uses(shared, init)
        rewriter.replace_uses(result, init)
        dropped += (shared, result)
    if dropped:
        with rewriter.modifying(op):
            op.outputs = kept
            erase_inputs(op, dropped)
    return bool(dropped)


@canonicalization
def forall_op_single_or_zero_iteration_dims_folder(op: ForallOp, rewriter: Rewriter) -> bool:
    """Drop each dimension of one trip, and the loop if it has no trip or no dimension left."""
    if op.mapping and op.mapping.elements:
        return False
    trips = op.trip_counts
    if 0 in trips:
        rewriter.replace(op, op.outputs)
    elif not repeating(trips, trips):
        _inline(op, rewriter)
    elif 1 in trips:
        with rewriter.modifying(op):
            erase_single_trip_counters(op, rewriter)
            op.set_bounds(*(repeating(bounds, trips) for bounds in (op.lower_bound, op.upper_bound, op.step)))
    else:
        return False
    return True


def _inline(op: ForallOp, rewriter: Rewriter) -> None:
    terminator, results = op.in_parallel, list[Value](op.outputs)
    inserts = [(insert, insert.dest.index - op.rank) for insert in terminator.find_all(ParallelInsertSliceOp)]
    counters = [index_value(rewriter, lower) for lower in op.lower_bound]
    rewriter.inline_block(op.body.entry, InsertPoint.before(op), [*counters, *results])
    for insert, position in inserts:
        results[position] = rewriter.value(InsertSliceOp.of(insert.source, results[position], *insert.slice))
    rewriter.erase(terminator)
    rewriter.replace(op, results)


add_canonicalization([ForallOp], pin_single_trips, "ForallOpReplaceConstantInductionVar")
