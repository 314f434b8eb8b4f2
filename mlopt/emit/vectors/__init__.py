"""Vectors as small tensors. C has no vector types, and arrays on the stack would be memory outside the arena.

Every vector is retyped first, so that loops, branches and elementwise ops need no rule. Each op of the vector dialect
is then replaced by one that says what each element is.
"""

from mlopt.dialects.arith import ops as arith
from mlopt.dialects.func.ops import FuncOp
from mlopt.dialects.tensor import ops as tensor
from mlopt.dialects.ub.ops import PoisonOp
from mlopt.dialects.vector import ops as vector
from mlopt.emit.vectors.elements import results_of
from mlopt.emit.vectors.lanes import Lanes
from mlopt.ir import (
    DenseElementsAttr,
    FunctionType,
    InsertPoint,
    Operation,
    RankedTensorType,
    ShapedType,
    Type,
    VectorType,
)
from mlopt.rewrite import Rewriter


def vectors_to_tensors(module: Operation) -> None:
    ops = module.walk_postorder()
    for op in ops:
        _retype(op)
    for op in ops:
        if isinstance(op, vector.MaskOp):
            _unmask(op, Lanes(op))
        elif isinstance(op, PoisonOp) and isinstance(op.result.type, RankedTensorType):
            Rewriter().move_before(op).replace(op, tensor.EmptyOp.of(op.result.shape, op.result.type.element))
        elif op.dialect == "vector" and not isinstance(op, vector.YieldOp):
            lanes = Lanes(op)
            lanes.replace(op, results_of(lanes, op))


def _as_tensor(type: Type) -> Type:
    return RankedTensorType(type.element, type.shape) if isinstance(type, VectorType) else type


def _retype(op: Operation) -> None:
    for value in (*op.results, *(arg for region in op.regions for block in region.blocks for arg in block.args)):
        if isinstance(value.type, ShapedType) and isinstance(value.type.element, VectorType):
            raise op.error(f"cannot be written as C: C has no type for '{value.type.element}'")
        if isinstance(value.type, VectorType):
            value.set_type(_as_tensor(value.type))
    if isinstance(op, arith.ConstantOp) and isinstance(op.value, DenseElementsAttr):
        op.value = op.value.replace(type=_as_tensor(op.value.type))
    elif isinstance(op, FuncOp):
        signature = op.signature
        op.function_type = FunctionType(*(tuple(map(_as_tensor, it)) for it in (signature.inputs, signature.results)))


def _unmask(op: vector.MaskOp, lanes: Lanes) -> None:
    """The op inside has taken the mask into account."""
    results = lanes.inline_body(op.mask_region.entry, InsertPoint.before(op))
    if op.passthru:
        results[0] = lanes.value(arith.SelectOp(condition=op.mask, true_value=results[0], false_value=op.passthru))
    lanes.replace(op, results)
