"""From arith and math ops on tensors to `linalg.generic`."""

from mlopt.dialects.arith.ops import SelectOp
from mlopt.dialects.common.casts import cast_to
from mlopt.dialects.common.sizes import sizes_of
from mlopt.dialects.linalg.ops import GenericOp, YieldOp, empty_payload, shape_of
from mlopt.dialects.tensor.ops import EmptyOp
from mlopt.interfaces import Elementwise
from mlopt.ir import AffineMap, Attribute, Operation, RankedTensorType, TensorType, Value
from mlopt.rewrite import Rewriter, fold


def convert_elementwise_ops(root: Operation, keep_selects: bool = False) -> None:
    rewriter = Rewriter()
    for op in root.find_all(Elementwise):
        if _is_convertible(op) and not (keep_selects and selects_whole_tensors(op)):
            rewriter.move_before(op)
            rewriter.replace(op, _folded(op, rewriter) or _as_generic(op, rewriter))


def selects_whole_tensors(op: Operation) -> bool:
    """Such a select needs no loop: it can pick one of two buffers, even of different sizes."""
    return isinstance(op, SelectOp) and not isinstance(op.condition.type, TensorType)


def _is_convertible(op: Operation) -> bool:
    """Only these dialects' ops mean the same on a scalar as on each element."""
    tensors = [type for type in op.operand_types + op.result_types if isinstance(type, TensorType)]
    return op.dialect in ("arith", "math") and bool(tensors) and all(type.has_rank for type in tensors)


def _folded(op: Operation, rewriter: Rewriter) -> list[Value]:
    outcome = fold(op) or ()
    return [
        rewriter.constant(item, result.type, op.dialect) if isinstance(item, Attribute) else item
        for item, result in zip(outcome, op.results, strict=False)
    ]


def _as_generic(op: Operation, rewriter: Rewriter) -> GenericOp:
    inputs, rank = op.operands, op.results[0].type.rank
    inits = [_init_for(result.type, inputs, rewriter) for result in op.results]
    payload = empty_payload(inputs + inits)
    payload.insert(scalar := op.rebuild(payload.args[: len(inputs)], [init.type.element for init in inits]))
    payload.insert(YieldOp(values=scalar.results))
    maps = [AffineMap.minor_identity(rank, len(shape_of(value.type))) for value in inputs + inits]
    return GenericOp.of(inputs, inits, maps, ["parallel"] * rank, payload)


def _init_for(type: RankedTensorType, inputs: list[Value], rewriter: Rewriter) -> Value:
    """An input of the right type, or else an empty tensor. The payload reads neither as an init."""
    if same := next((value for value in inputs if value.type is type), None):
        return same
    model = next(value for value in inputs if isinstance(value.type, RankedTensorType))
    empty = rewriter.value(EmptyOp.of(sizes_of(rewriter, model), type.element, type.encoding))
    return cast_to(rewriter, empty, type)
