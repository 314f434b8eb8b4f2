"""Folding views into the indices of the loads and stores that go through them.

A vector access names only its first element, and walks the trailing dimensions from there. It is folded only if the
same walk over the view's source meets the same elements.
"""

from collections.abc import Iterable, Iterator, Sequence

from mlopt.dialects.affine.compose import composed_apply
from mlopt.dialects.affine.ops import AffineDelinearizeIndexOp, AffineLinearizeIndexOp
from mlopt.dialects.arith.ops import index_value
from mlopt.dialects.common.casts import replace_with_cast
from mlopt.dialects.common.mixed import as_declared
from mlopt.dialects.common.slices import out_of_bounds, without_dims
from mlopt.dialects.memref import ops as memref
from mlopt.dialects.memref.layouts import drop_dims, subview_type
from mlopt.dialects.vector import ops as vector
from mlopt.dialects.vector.ops.memory import has_unit_stride
from mlopt.interfaces import Masking, Mixed, Slice, constant_int
from mlopt.ir import AffineDim, AffineMap, AffineSymbol, Builder, MemRefType, Value, VectorType
from mlopt.rewrite import Rewriter

View = memref.SubViewOp | memref.ExpandShapeOp | memref.CollapseShapeOp
VectorAccess = vector.LoadOp | vector.StoreOp | vector.MaskedLoadOp | vector.MaskedStoreOp

_OFFSET_INDEX = AffineMap(0, 3, (AffineSymbol(0) + AffineSymbol(1) * AffineSymbol(2),))


def _kept_dims(subview: memref.SubViewOp) -> Sequence[int]:
    return without_dims(range(subview.source.type.rank), subview.dropped_dims)


def _through_subview(builder: Builder, subview: memref.SubViewOp, indices: Sequence[Mixed]) -> Iterator[Mixed]:
    given = dict(zip(_kept_dims(subview), indices, strict=True))
    for dim, (offset, stride) in enumerate(zip(subview.mixed_offsets, subview.mixed_strides, strict=True)):
        yield composed_apply(builder, _OFFSET_INDEX, [offset, given.get(dim, 0), stride])


def _through_expand(
    builder: Builder, expand: memref.ExpandShapeOp, indices: Sequence[Value], in_bounds: bool
) -> list[Mixed]:
    sizes, linear = expand.mixed_output_shape, list[Mixed]()
    for group in expand.reassociation:
        digits, basis = [indices[dim] for dim in group], [sizes[dim] for dim in group]
        linear.append(
            digits[0] if len(group) == 1 else builder.value(AffineLinearizeIndexOp.of(digits, basis, in_bounds))
        )
    return linear


def _through_collapse(builder: Builder, collapse: memref.CollapseShapeOp, indices: Sequence[Value]) -> list[Mixed]:
    shape = collapse.src.type.shape
    if not indices:
        return [0] * len(shape)
    metadata = builder.add(memref.ExtractStridedMetadataOp.of(collapse.src))
    sizes = as_declared(metadata.sizes, shape)
    digits: list[Mixed] = []
    for index, group in zip(indices, collapse.reassociation, strict=True):
        basis = [sizes[dim] for dim in group]
        digits += [index] if len(group) == 1 else builder.add(AffineDelinearizeIndexOp.of(index, basis)).results
    return digits


def _source_indices(builder: Builder, view: View, indices: Sequence[Value], in_bounds: bool = False) -> list[Value]:
    """Where the element of `view` at `indices` lies in its source."""
    found: Iterable[Mixed]
    if isinstance(view, memref.SubViewOp):
        found = _through_subview(builder, view, indices)
    elif isinstance(view, memref.ExpandShapeOp):
        found = _through_expand(builder, view, indices, in_bounds)
    else:
        found = _through_collapse(builder, view, indices)
    return [index_value(builder, index) for index in found]


def _source_dims(view: View) -> dict[int, int]:
    """The dimensions of `view` along which a step is one step along a dimension of its source, and that dimension."""
    if isinstance(view, memref.SubViewOp):
        strides = view.mixed_strides
        return {dim: kept for dim, kept in enumerate(_kept_dims(view)) if constant_int(strides[kept]) == 1}
    groups = enumerate(view.reassociation)
    if isinstance(view, memref.ExpandShapeOp):
        return {group[-1]: dim for dim, group in groups}
    return {dim: group[-1] for dim, group in groups}


def _walks_alike(view: View, lanes: VectorType) -> bool:
    """Whether the trailing dimensions of `view` and of its source lay `lanes` out over the same memory."""
    source, result, steps = view.view_source.type_as(MemRefType), view.result.type, _source_dims(view)
    for depth, (size, scalable) in enumerate(zip(lanes.shape[::-1], lanes.scalable[::-1], strict=True), 1):
        is_contiguous = depth == 1 and source.rank > 0 and has_unit_stride(source) and has_unit_stride(result)
        if (size != 1 or scalable) and not is_contiguous and steps.get(result.rank - depth) != source.rank - depth:
            return False
    return True


def fold_element_access(op: memref.LoadOp | memref.StoreOp, rewriter: Rewriter) -> bool:
    """load(view(m), i) -> load(m, f(i))"""
    view = op.memref.op
    if not isinstance(view, View):
        return False
    with rewriter.modifying(op):
        op.indices = _source_indices(rewriter, view, op.indices, in_bounds=True)
        op.memref = view.view_source
    return True


def fold_vector_access(op: VectorAccess, rewriter: Rewriter) -> bool:
    """vector.load(view(m), i) -> vector.load(m, f(i))"""
    view, lanes = op.base.op, op.accessed_type
    if not isinstance(view, View):
        return False
    source = view.view_source.type_as(MemRefType)
    # A buffer of vectors is accessed one element at a time.
    if source.element is not lanes:
        if lanes.rank <= op.base.type.rank and not _walks_alike(view, lanes):
            return False
        needs_unit_stride = lanes.is_scalable or lanes.num_elements != 1
        if isinstance(op, vector.LoadOp | vector.StoreOp) and (
            source.rank < lanes.rank or (needs_unit_stride and not has_unit_stride(source))
        ):
            return False
    with rewriter.modifying(op):
        op.indices = _source_indices(rewriter, view, op.indices)
        op.base = view.view_source
    return True


def _can_transfer_directly(op: vector.TransferOp, view: View) -> bool:
    """A transfer that may leave the view's bounds needs the same bounds on the source."""
    if isinstance(view, memref.SubViewOp):
        return op.is_in_bounds and view.has_unit_strides
    if not (isinstance(view, memref.ExpandShapeOp) and isinstance(op, vector.TransferReadOp)):
        return False
    groups, count = view.reassociation, len(op.in_bounds)
    if not op.has_minor_identity_map or len(groups) < count:
        return False
    steps, first = _source_dims(view), op.base.type.rank - count
    for lane, (size, in_bounds) in enumerate(zip(op.vector_type.shape, op.in_bounds, strict=False)):
        target = len(groups) - count + lane
        is_aligned = steps.get(first + lane) == target
        stays_put = size == 1 and not op.vector_type.scalable[lane]
        if not ((is_aligned or stays_put) if in_bounds else (is_aligned and len(groups[target]) == 1)):
            return False
    return True


def fold_transfer(op: vector.TransferOp, rewriter: Rewriter) -> bool:
    """transfer_read(view(m), i) -> transfer_read(m, f(i))"""
    view = op.base.op
    if not isinstance(view, View) or not _can_transfer_directly(op, view):
        return False
    if isinstance(op.parent, Masking):
        # A mask holds nothing but the op that it masks.
        rewriter.move_before(op.parent)
    rank, map = view.view_source.rank, op.permutation_map
    with rewriter.modifying(op):
        if isinstance(view, memref.SubViewOp):
            op.permutation_map = map.substitute([AffineDim(dim) for dim in _kept_dims(view)], (), rank, 0)
        else:
            op.permutation_map = AffineMap.minor_identity(rank, len(map.results))
        op.indices = _source_indices(rewriter, view, op.indices)
        op.base = view.view_source
    return True


def fold_subview_of_subview(op: memref.SubViewOp, rewriter: Rewriter) -> bool:
    """subview(subview(m)) -> subview(m), if all strides are one"""
    outer = op.source.defined_by(memref.SubViewOp)
    if outer is None or not (op.has_unit_strides and outer.has_unit_strides):
        return False
    kept, sizes = _kept_dims(outer), outer.mixed_sizes
    for dim, size in zip(kept, op.mixed_sizes, strict=True):
        sizes[dim] = size
    slice = Slice(list(_through_subview(rewriter, outer, op.mixed_offsets)), sizes, [1] * len(sizes))
    if out_of_bounds(outer.source.type.shape, slice):
        slice = slice._replace(offsets=[index_value(rewriter, offset) for offset in slice.offsets])
    dropped = [*outer.dropped_dims, *(kept[dim] for dim in op.dropped_dims)]
    type = drop_dims(subview_type(outer.source.type, *slice), dropped)
    # The type says more than it did only if constant operands became static.
    if type.strided is op.result.type.strided:
        type = op.result.type
    replace_with_cast(rewriter, op, memref.SubViewOp.of(outer.source, *slice, type))
    return True


ALIAS_PATTERNS = (fold_element_access, fold_vector_access, fold_transfer, fold_subview_of_subview)
