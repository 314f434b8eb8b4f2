"""Patterns that leave a `linalg.generic` with only the operands that it needs."""

from collections.abc import Sequence

from mlopt.dialects.arith.ops import ConstantOp
from mlopt.dialects.common.sizes import sizes_of
from mlopt.dialects.linalg.ops import FillOp, GenericOp
from mlopt.dialects.tensor.ops import EmptyOp
from mlopt.interfaces import is_removable
from mlopt.interfaces.views import uniform_constant
from mlopt.ir import (
    Attribute,
    Builder,
    FloatAttr,
    InsertPoint,
    IntegerAttr,
    RankedTensorType,
    Use,
    Value,
    element_type,
)
from mlopt.rewrite import Rewriter
from mlopt.transforms.linalg.payloads import (
    Indexed,
    LoopBounds,
    indexed_operands,
    set_yield,
    with_operands,
)


def inline_fills(op: GenericOp, rewriter: Rewriter) -> bool:
    """generic(fill(v)) { f(x) } -> generic(fill(v)) { f(v) }"""
    changed = False
    for operand in indexed_operands(op)[0]:
        if operand.element.is_used and (fill := operand.value.defined_by(FillOp)):
            rewriter.replace_uses(operand.element, fill.value)
            changed = True
    return changed


def inline_constants(op: GenericOp, rewriter: Rewriter) -> bool:
    """generic(splat c, y) { f(x, y) } -> generic(y) { f(c, y) }"""
    inputs, inits = indexed_operands(op)
    if not any(map(_uniform_element, inputs)) or not op.has_tensor_semantics:
        return False
    bounds, kept = LoopBounds(op.maps), []
    for operand in inputs:
        if (element := _uniform_element(operand)) and bounds.try_drop(operand.map):
            constant = ConstantOp(value=element)
            constant.loc = operand.value.loc
            rewriter.replace_uses(operand.element, rewriter.value(constant))
        else:
            kept.append(operand)
    if len(kept) == len(inputs):
        return False
    rewriter.replace(op, with_operands(rewriter, op, kept, inits))
    return True


def _uniform_element(operand: Indexed) -> Attribute | None:
    attr = uniform_constant(operand.value)
    return attr if isinstance(attr, IntegerAttr | FloatAttr) and attr.type is operand.element.type else None


def write_to_empty_tensors(op: GenericOp, rewriter: Rewriter) -> bool:
    """generic outs(t) -> generic outs(empty), if nothing of t is read or left"""
    inits = [init for init in op.init_uses if op.results and not op.payload_uses(init) and _can_be_empty(op, init)]
    inits = [init for init in inits if not isinstance(init.value.op, EmptyOp)]
    for init in inits:
        rewriter.set_operand(init, _empty_like(rewriter, init.value))
    return bool(inits)


def move_inits_to_inputs(op: GenericOp, rewriter: Rewriter) -> bool:
    """generic outs(t) { f(t) } -> generic ins(t) outs(empty) { f(t) }, if each iteration has an element of its own"""
    if not op.results or not op.is_parallel:
        return False
    read = [init for init in op.init_uses if op.payload_uses(init) and _can_be_empty(op, init)]
    read = [init for init in read if not _is_revisited(op, init)]
    if not read:
        return False
    inputs, inits = indexed_operands(op)
    for init in read:
        old = inits[position := op.tied_result(init).index]
        inputs.append(old)
        with rewriter.at(InsertPoint.after_definition(old.value)):
            # The element's uses go to the input, which comes first.
            inits[position] = old._replace(value=_empty_like(rewriter, old.value))
    _replace_keeping_attributes(rewriter, op, new := with_operands(rewriter, op, inputs, inits), new.results)
    return True


def _can_be_empty(op: GenericOp, init: Use) -> bool:
    """An encoding may say how the elements are stored, as that of a sparse tensor does."""
    is_plain = init.value.type_as(RankedTensorType).encoding is None
    return is_plain and (isinstance(init.value.op, EmptyOp) or op.overwrites_all(init))


def _is_revisited(op: GenericOp, init: Use) -> bool:
    """Whether two iterations may have the same element of `init`."""
    loops = op.maps[init.index].dim_positions
    return any(size != 1 and loop not in loops for loop, size in enumerate(op.static_loop_sizes))


def _empty_like(builder: Builder, tensor: Value) -> Value:
    return builder.value(EmptyOp.of(sizes_of(builder, tensor), element_type(tensor.type)))


def drop_unneeded_operands(op: GenericOp, rewriter: Rewriter) -> bool:
    """generic(x, x, unread) -> generic(x), and the same for results that are repeated or unused"""
    inputs, inits = indexed_operands(op)
    bounds = LoopBounds(op.maps)
    kept_inputs: dict[object, Indexed] = {}
    for operand in inputs:
        if operand.element.is_used or not bounds.try_drop(operand.map):
            first = kept_inputs.setdefault((operand.value, operand.map), operand)
            if first is not operand:
                bounds.try_drop(operand.map)
                rewriter.replace_uses(operand.element, first.element)

    stand_ins = _stand_ins(op, bounds) if op.results else {index: index for index in range(len(inits))}
    kept = list(dict.fromkeys(stand_ins.values()))
    if len(kept_inputs) + len(kept) == len(inputs) + len(inits):
        return False
    yielded = op.payload.terminator.operands
    new = with_operands(rewriter, op, list(kept_inputs.values()), [inits[index] for index in kept])
    set_yield(rewriter, new, [yielded[index] for index in kept])
    results = dict(zip(kept, new.results, strict=False))
    values = [results[stand_ins[old.index]] if old.is_used else old for old in op.results]
    _replace_keeping_attributes(rewriter, op, new, values)
    return True


def _stand_ins(op: GenericOp, bounds: LoopBounds) -> dict[int, int]:
    """For each result that is needed, the first one that equals it."""
    firsts: dict[object, int] = {}
    stand_ins = {}
    for result, init, use in zip(op.results, indexed_operands(op)[1], op.payload.terminator.operand_uses, strict=True):
        is_unread = all(reader is use for reader in init.element.use_set)
        if is_unread and not result.is_used and bounds.try_drop(init.map):
            continue
        # An init that is read accumulates, so its result is like no other.
        key = init.element if init.element.is_used else (init.value, init.map, use.value)
        stand_ins[result.index] = firsts.setdefault(key, result.index)
        if stand_ins[result.index] != result.index:
            bounds.try_drop(init.map)
    return stand_ins


def _replace_keeping_attributes(rewriter: Rewriter, op: GenericOp, new: GenericOp, values: Sequence[Value]) -> None:
    new.attrs = op.attrs | new.attrs
    rewriter.replace(op, values)


def drop_unused_accumulations(op: GenericOp, rewriter: Rewriter) -> bool:
    """generic outs(t) { yield f(t, x) } -> generic outs(t) { yield t }, if that result is unused"""
    changed = False
    for result, init, use in zip(op.results, indexed_operands(op)[1], op.payload.terminator.operand_uses, strict=False):
        step = use.value.op
        if step is None or result.is_used or init.element.users != [step]:
            continue
        if len(step.results) == 1 and use.value.has_one_use and is_removable(step):
            rewriter.replace(step, init.element)
            rewriter.on_modify(op)
            changed = True
    return changed
