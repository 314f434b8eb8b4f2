"""Rewrites of masks and of `vector.mask`."""

from mlopt.dialects.arith.ops import CmpIOp, MulIOp, SelectOp
from mlopt.dialects.vector.canonicalize.facts import mask_value, uniform_mask
from mlopt.dialects.vector.ops import (
    ConstantMaskOp,
    CreateMaskOp,
    MaskOp,
    ShapeCastOp,
    StepOp,
    TransposeOp,
    VectorScaleOp,
)
from mlopt.dialects.vector.ops.base import UNIT_DIM, Dim, dims_of
from mlopt.interfaces import constant_int, constant_splat
from mlopt.ir import Value, VectorType
from mlopt.rewrite import Folded, Rewriter, canonicalization, folder


@folder
def uniform_constant_mask(op: ConstantMaskOp) -> Folded:
    """constant_mask -> splat, if it is all true or all false"""
    value = mask_value(op.result)
    return None if value is None else uniform_mask(op.result.type, value)


def _vscale_factor(size: Value) -> int | None:
    """n, if `size` is `n * vscale`."""
    if isinstance(product := size.op, MulIOp):
        for scale, factor in ((product.lhs, product.rhs), (product.rhs, product.lhs)):
            if scale.defined_by(VectorScaleOp):
                return constant_int(factor)
    return 1 if size.defined_by(VectorScaleOp) else None


def _constant_bound(size: Value, dim: Dim) -> int | None:
    """The entry of a constant mask that means the same as `size`."""
    whole, scalable = dim
    if (bound := constant_int(size)) is not None:
        return None if scalable and bound >= 0 else bound
    factor = _vscale_factor(size)
    return whole if factor is not None and factor >= whole else None


@canonicalization
def create_mask_folder(op: CreateMaskOp, rewriter: Rewriter) -> bool:
    """create_mask(constants) -> constant_mask"""
    type = op.result.type
    bounds = [bound for bound in map(_constant_bound, op.sizes, dims_of(type) or [UNIT_DIM]) if bound is not None]
    if len(bounds) < len(op.sizes):
        return False
    rewriter.replace(op, ConstantMaskOp.of(bounds, type))
    return True


def _with_dims(mask: CreateMaskOp | ConstantMaskOp, dims: list[int], type: VectorType) -> CreateMaskOp | ConstantMaskOp:
    """A mask made of the sizes that `mask` has in `dims`."""
    if isinstance(mask, CreateMaskOp):
        return CreateMaskOp(sizes=[mask.sizes[dim] for dim in dims], result=type)
    return ConstantMaskOp.of([mask.mask_dim_sizes[dim] for dim in dims], type)


@canonicalization
def fold_transpose_create_mask(op: TransposeOp, rewriter: Rewriter) -> bool:
    """transpose(create_mask(m, n)) -> create_mask(n, m)"""
    mask = op.vector.op
    if not isinstance(mask, CreateMaskOp | ConstantMaskOp):
        return False
    rewriter.replace(op, _with_dims(mask, list(op.permutation), op.result.type))
    return True


@canonicalization
def shape_cast_create_mask_folder_trailing_one_dim(op: ShapeCastOp, rewriter: Rewriter) -> bool:
    """shape_cast(create_mask(n, 1)) -> create_mask(n)"""
    mask, type = op.source.op, op.result.type
    if not isinstance(mask, CreateMaskOp | ConstantMaskOp):
        return False
    dims = dims_of(op.source.type)
    while len(dims) > 1 and dims[-1] == UNIT_DIM:
        dims = dims[:-1]
    sizes = mask.sizes if isinstance(mask, CreateMaskOp) else mask.mask_dim_sizes
    if not dims or dims != dims_of(type) or any(constant_int(size) != 1 for size in sizes[len(dims) :]):
        return False
    rewriter.replace(op, _with_dims(mask, list(range(type.rank)), type))
    return True


@canonicalization
def drop_needless_mask(op: MaskOp, rewriter: Rewriter) -> bool:
    """mask(m) { op } -> op, if m is all true or there is no op"""
    is_empty = op.masked_op is None and op.passthru is None
    if not is_empty and (op.masked_op is None or not mask_value(op.mask)):
        return False
    rewriter.replace_with_block(op, op.mask_region.entry)
    return True


@canonicalization
def empty_mask_to_select(op: MaskOp, rewriter: Rewriter) -> bool:
    """mask(m, passthru) { yield v } -> select(m, v, passthru)"""
    passthru, values = op.passthru, op.mask_region.entry.terminator.operands
    if op.masked_op or passthru is None or len(values) != 1 or dims_of(passthru.type) != dims_of(op.mask.type):
        return False
    rewriter.replace(op, SelectOp(condition=op.mask, true_value=values[0], false_value=passthru))
    return True


# For each predicate: how far the constant must exceed the last step, and the outcome then.
_BEYOND_LAST_STEP = {
    "ult": (1, True),
    "uge": (1, False),
    "ule": (0, True),
    "ugt": (0, False),
    "eq": (1, False),
    "ne": (1, True),
}


@canonicalization
def step_compare_folder(op: CmpIOp, rewriter: Rewriter) -> bool:
    """cmpi(step, constant) -> constant, if no step reaches the constant"""
    if not op.lhs.defined_by(StepOp) or op.lhs.type_as(VectorType).is_scalable or op.predicate not in _BEYOND_LAST_STEP:
        return False
    margin, outcome = _BEYOND_LAST_STEP[op.predicate]
    limit, type = constant_splat(op.rhs), op.result.type_as(VectorType)
    if limit is None or limit < type.num_elements - 1 + margin:
        return False
    rewriter.replace(op, rewriter.constant(uniform_mask(type, outcome), type))
    return True
