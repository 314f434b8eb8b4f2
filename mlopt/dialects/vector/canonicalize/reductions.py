"""Rewrites of reductions and contractions."""

from mlopt.dialects.arith import ops as arith
from mlopt.dialects.arith.ops.flags import allows
from mlopt.dialects.vector.combining import combiner_of
from mlopt.dialects.vector.ops import ContractionOp, ExtractOp, MaskOp, MultiDimReductionOp, ReductionOp, ShapeCastOp
from mlopt.dialects.vector.ops.base import UNIT_DIM, dims_of
from mlopt.interfaces.views import uniform_constant
from mlopt.ir import FloatAttr, IntegerAttr, Type, Value, VectorType, element_type
from mlopt.rewrite import Rewriter, canonicalization


def _reduces_only_unit_dims(op: ReductionOp | MultiDimReductionOp) -> bool:
    dims = enumerate(dims_of(op.operands[0].type))
    return all(dim == UNIT_DIM for d, dim in dims if isinstance(op, ReductionOp) or d in op.reduction_dims)


def _without_unit_dims(rewriter: Rewriter, vector: Value, like: Type) -> Value:
    """`vector` in the shape of `like`, which may be a scalar."""
    if isinstance(like, VectorType):
        return rewriter.value(ShapeCastOp(source=vector, result=like.replace(element=element_type(vector.type))))
    return rewriter.value(ExtractOp.of(vector, [0] * vector.rank))


@canonicalization
def elide_unit_reduction(op: ReductionOp | MultiDimReductionOp, rewriter: Rewriter) -> bool:
    """reduction<add>(v, acc) -> add(v, acc), if only unit dimensions are reduced. Masked-off lanes keep acc."""
    source, acc, type = op.operands[0], op.acc, op.dest.type
    combiner, masking = combiner_of(op.kind, type), op.parent if isinstance(op.parent, MaskOp) else None
    if combiner is None or (masking and acc is None) or not _reduces_only_unit_dims(op):
        return False
    if isinstance(op, ReductionOp) and combiner is arith.AddFOp and acc is None and not allows(op.fastmath, "nsz"):
        return False  # The sum starts from +0, so that of a -0 is +0.
    rewriter.move_before(masking or op)
    mask = masking and _without_unit_dims(rewriter, masking.mask, type)
    result = _without_unit_dims(rewriter, source, type)
    if acc:
        lhs, rhs = (result, acc) if isinstance(op, ReductionOp) else (acc, result)
        combined = combiner.create([lhs, rhs], [type], dict(combiner.definition.defaults))
        if "fastmath" in combined.attrs and "fastmath" in op.attrs:
            combined.attrs["fastmath"] = op.attrs["fastmath"]
        result = rewriter.folded(combined)
        if mask:
            result = rewriter.value(arith.SelectOp(condition=mask, true_value=result, false_value=acc))
    rewriter.replace(masking or op, result)
    return True


def _is_zero(value: Value) -> bool:
    attr = uniform_constant(value)
    return isinstance(attr, IntegerAttr | FloatAttr) and attr.bits == 0


@canonicalization
def canonicalize_contract_add(op: arith.AddIOp | arith.AddFOp, rewriter: Rewriter) -> bool:
    """add(contract(a, b, 0), c) -> contract(a, b, c). For floats that reorders a sum, and drops a +0 from it."""
    if isinstance(op, arith.AddFOp) and not allows(op.fastmath, "reassoc", "nsz"):
        return False
    for product, addend in ((op.lhs, op.rhs), (op.rhs, op.lhs)):
        contraction = product.defined_by(ContractionOp)
        if contraction and contraction.kind == "add" and _is_zero(contraction.acc):
            rewriter.replace(op, contraction.rebuild([contraction.lhs, contraction.rhs, addend], op.result_types))
            return True
    return False
