"""Canonicalization of the tiled loop."""

from mlopt.dialects.common.casts import cast_to, refine_type, uncast
from mlopt.dialects.common.sizes import DimLike
from mlopt.dialects.gml_st.ops import LoopOp
from mlopt.dialects.tensor.ops import InsertSliceOp
from mlopt.ir import InsertPoint, Value
from mlopt.rewrite import Rewriter, canonicalization


@canonicalization
def loop_without_trips(op: LoopOp, rewriter: Rewriter) -> bool:
    """loop from %n to %n -> its outputs"""
    if not any(first is limit for first, limit in zip(op.lower_bound, op.upper_bound, strict=True)):
        return False
    rewriter.replace(op, [use.value for use in op.init_uses])
    return True


@canonicalization
def unused_loop_inputs(op: LoopOp, rewriter: Rewriter) -> bool:
    """loop ins(%unused = %a, ...) -> loop ins(...)"""
    bindings = op.input_bindings
    if all(arg.is_used for _, arg in bindings):
        return False
    with rewriter.modifying(op):
        op.inputs = [use.value for use, arg in bindings if arg.is_used]
        op.body.entry.erase_args(arg.index for _, arg in bindings if not arg.is_used)
    return True


@canonicalization
def idle_loop_output(op: LoopOp, rewriter: Rewriter) -> bool:
    """%unused = loop outs(%o = %t) { yield %o } -> a loop that uses %t for %o"""
    rows = zip(op.iter_args, op.yielded_uses, op.results, strict=True)
    idle = {arg: result for arg, yielded, result in rows if yielded.value is arg and not result.is_used}
    if not idle:
        return False
    terminator, kept = op.body.entry.terminator, [result for result in op.results if result not in idle.values()]
    terminator.set_operands([terminator.operands[result.index] for result in kept])
    for arg in idle:
        rewriter.replace_uses(arg, op.operand_for(arg))
    op.outputs = [use.value for use, arg in op.output_bindings if arg not in idle]
    op.body.entry.erase_args(arg.index for arg in idle)
    for old, new in zip(kept, rewriter.add(op.refitted()).results, strict=True):
        rewriter.replace_uses(old, new)
    rewriter.erase(op)
    return True


@canonicalization
def dim_of_loop_value(op: LoopOp, rewriter: Rewriter) -> bool:
    """dim(argument or result of a loop) -> dim(its operand)"""
    origins: dict[Value, Value] = {arg: use.value for use, arg in op.input_bindings + op.output_bindings}
    for arg, yielded, result in zip(op.iter_args, op.yielded_uses, op.results, strict=True):
        if _is_update_of(yielded.value, arg):
            origins[result] = origins[arg]
        else:
            del origins[arg]
    queries = [use for value in origins for use in value.uses if isinstance(use.op, DimLike) and use.index == 0]
    for use in queries:
        rewriter.set_operand(use, origins[use.value])
    return bool(queries)


def _is_update_of(value: Value, arg: Value) -> bool:
    """Whether `value` is `arg` after insertions of slices, and after loops that make only such."""
    pending = [(value, arg)]
    while pending:
        value, arg = pending.pop()
        if isinstance(value.op, InsertSliceOp):
            pending.append((value.op.dest, arg))
        elif isinstance(loop := value.op, LoopOp):
            pending.append((loop.init_uses[value.index].value, arg))
            pending.append((loop.yielded_uses[value.index].value, loop.iter_args[value.index]))
        elif value is not arg:
            return False
    return True


@canonicalization
def cast_into_loop(op: LoopOp, rewriter: Rewriter) -> bool:
    """loop ins(%a = cast(%t)) { %a } -> loop ins(%a = %t) { cast(%a) }, and the same for outputs"""
    casts = [(use, arg) for use, arg in op.input_bindings + op.output_bindings if uncast(use.value) is not use.value]
    if not casts:
        return False
    body = op.body.entry
    start = InsertPoint.start_of(body)
    for use, arg in casts:
        rewriter.set_operand(use, uncast(use.value))
        refine_type(rewriter, arg, use.value.type, start)
    with rewriter.at(InsertPoint.before(body.terminator)):
        for arg, yielded in zip(op.iter_args, op.yielded_uses, strict=True):
            rewriter.set_operand(yielded, cast_to(rewriter, yielded.value, arg.type))
    results = zip(rewriter.add(op.refitted()).results, op.result_types, strict=True)
    rewriter.replace(op, [cast_to(rewriter, result, type) for result, type in results])
    return True
