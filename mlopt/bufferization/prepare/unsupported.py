"""Rewrites what One-Shot Bufferize would refuse into what it takes."""

from mlopt.convert.elementwise_to_linalg import selects_whole_tensors
from mlopt.dialects.common.casts import cast_to
from mlopt.dialects.func import ops as func
from mlopt.dialects.tensor import ops as tensor
from mlopt.interfaces import Elementwise
from mlopt.ir import DYNAMIC, INDEX, Operation, RankedTensorType, Type, UnrankedTensorType, Value, element_type
from mlopt.rewrite import Rewriter
from mlopt.rewrite.regions import erase_unreachable_blocks


def prepare_bufferization(root: Operation) -> None:
    rewriter = Rewriter()
    for op in root.walk_postorder():
        # No buffer type reaches the arguments of a block that nothing branches to.
        erase_unreachable_blocks(rewriter, op.regions)
    needs_shapes = False
    for op in root.walk():
        if isinstance(op, func.CallIndirectOp):
            _call_directly(op, rewriter.move_before(op))
        elif _is_elementwise_without_rank(op):
            _flatten(op, rewriter.move_before(op))
            needs_shapes = True
        needs_shapes |= op.dialect == "shape"
    if needs_shapes:
        # Few programs need the shape dialect, so it loads on demand.
        from mlopt.convert.shape_to_tensor import lower_shape_ops

        lower_shape_ops(root)


def _call_directly(op: func.CallIndirectOp, rewriter: Rewriter) -> None:
    callee, *arguments = op.operands
    if address := callee.defined_by(func.ConstantOp):
        rewriter.replace(op, func.CallOp(callee=address.value, arguments=arguments, outputs=op.result_types))
        if not address.is_used:
            rewriter.erase(address)


def _is_elementwise_without_rank(op: Operation) -> bool:
    is_elementwise = isinstance(op, Elementwise) and op.dialect in ("arith", "math") and not selects_whole_tensors(op)
    return (is_elementwise or isinstance(op, tensor.BitcastOp)) and any(
        isinstance(type, UnrankedTensorType) for type in op.operand_types + op.result_types
    )


def _flatten(op: Operation, rewriter: Rewriter) -> None:
    """op(t) -> reshape(op(reshape(t, [count])), shape_of(t))"""
    from mlopt.dialects.shape import ops as shape

    def flat(value: Value) -> Type:
        return RankedTensorType(element_type(value.type), (DYNAMIC,))

    def reshaped(value: Value, extents: Value, type: Type) -> Value:
        return rewriter.value(tensor.ReshapeOp(source=value, shape=extents, result=type))

    extents = rewriter.value(shape.ShapeOfOp(arg=op.operands[-1], result=shape.extent_tensor()))
    count = rewriter.value(shape.NumElementsOp(shape=extents, result=INDEX))
    length = rewriter.value(tensor.FromElementsOp(elements=[count], result=shape.extent_tensor(1)))
    operands = [reshaped(value, length, flat(value)) for value in op.operands]
    results = rewriter.add(op.rebuild(operands, map(flat, op.results))).results
    unranked = [reshaped(value, extents, UnrankedTensorType(element_type(value.type))) for value in results]
    rewriter.replace(op, [cast_to(rewriter, *pair) for pair in zip(unranked, op.result_types, strict=True)])
