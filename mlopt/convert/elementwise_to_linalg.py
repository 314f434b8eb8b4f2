"""From arith and math ops on tensors to `linalg.generic`."""

from mlopt.dialects.arith.ops import SelectOp
from mlopt.dialects.common.casts import cast_to
from mlopt.dialects.common.sizes import sizes_of
from mlopt.dialects.linalg.ops import GenericOp, YieldOp, empty_payload, shape_of
from mlopt.dialects.tensor.ops import EmptyOp
from mlopt.interfaces import Elementwise
from mlopt.ir import AffineMap, Attribute, Operation, RankedTensorType, TensorType, Value, element_type
from mlopt.rewrite import Rewriter, fold


def convert_elementwise_ops(root: Operation, keep_selects: bool, empty_destinations: bool) -> None:
    rewriter = Rewriter()
    for op in root.find_all(Elementwise):
        if _is_convertible(op) and not (keep_selects and selects_whole_tensors(op)):
            rewriter.move_before(op)
            folded = _folded(op, rewriter, only_to_constants=empty_destinations)
            rewriter.replace(op, folded or _as_generic(op, rewriter, empty_destinations))


def selects_whole_tensors(op: Operation) -> bool:
    """Such a select needs no loop: it can pick one of two buffers, even of different sizes."""
    return isinstance(op, SelectOp) and not isinstance(op.condition.type, TensorType)


def _is_convertible(op: Operation) -> bool:
    """Only these dialects' ops mean the same on a scalar as on each element."""
    tensors = [type for type in op.operand_types + op.result_types if isinstance(type, TensorType)]
    return op.dialect in ("arith", "math") and bool(tensors) and all(type.has_rank for type in tensors)


def _folded(op: Operation, rewriter: Rewriter, only_to_constants: bool) -> list[Value]:
    """A fold to an operand would make that the destination of whatever writes to the result."""
    outcome = fold(op) or ()
    if only_to_constants and not all(isinstance(item, Attribute) for item in outcome):
        return []
    return [
        rewriter.constant(item, result.type, op.dialect) if isinstance(item, Attribute) else item
        for item, result in zip(outcome, op.results, strict=False)
    ]


def _as_generic(op: Operation, rewriter: Rewriter, empty_destinations: bool) -> GenericOp:
    inputs, rank = op.operands, op.results[0].rank
    # The payload reads no init, so an input of the same type can serve as one.
    reusable = {} if empty_destinations else {value.type: value for value in reversed(inputs)}
    inits = [reusable.get(result.type) or _empty_for(result, inputs, rewriter) for result in op.results]
    payload = empty_payload(inputs + inits)
    payload.insert(scalar := op.rebuild(payload.args[: len(inputs)], [element_type(init.type) for init in inits]))
    payload.insert(YieldOp(values=scalar.results))
    maps = [AffineMap.minor_identity(rank, len(shape_of(value.type))) for value in inputs + inits]
    return GenericOp.of(inputs, inits, maps, ["parallel"] * rank, payload)


def _empty_for(result: Value, inputs: list[Value], rewriter: Rewriter) -> Value:
    type = result.type_as(RankedTensorType)
    model = next(value for value in inputs if isinstance(value.type, RankedTensorType))
    empty = rewriter.value(EmptyOp.of(sizes_of(rewriter, model), type.element, type.encoding))
    return cast_to(rewriter, empty, type)
