"""Rewrites of transfers. None may ignore a mask, be it an operand or an enclosing `vector.mask`."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from mlopt.dialects.affine.ops import AffineApplyOp
from mlopt.dialects.arith.ops import AddIOp
from mlopt.dialects.common.casts import fold_memref_casts, fold_tensor_casts
from mlopt.dialects.tensor.ops import ExtractSliceOp, InsertSliceOp
from mlopt.dialects.vector.canonicalize.facts import dense_of, mask_value, updates
from mlopt.dialects.vector.ops import BroadcastOp, TransferOp, TransferReadOp, TransferWriteOp, TransposeOp
from mlopt.dialects.vector.ops.base import UNIT_DIM, Dim, dims_of, vector_type
from mlopt.interfaces import constant_int, constant_of
from mlopt.ir import DYNAMIC, AffineBinary, AffineConstant, AffineDim, AffineSymbol, Value
from mlopt.rewrite import IN_PLACE, Folded, Rewriter, canonicalization, folder

# How many writes to other places a rewrite looks through.
_MAX_WRITES = 32


def _extents(op: TransferOp) -> list[Dim]:
    """How far the transfer reaches along each dimension of its base."""
    by_position = dict(zip(op.permutation_map.dim_positions, dims_of(op.vector_type), strict=False))
    return [by_position.get(position, UNIT_DIM) for position in range(op.base.type.rank)]


def _same_lanes(a: TransferOp, b: TransferOp) -> bool:
    """Whether each lane stands for the same element in both, masks aside."""
    return a.vector_type is b.vector_type and a.permutation_map is b.permutation_map and a.indices == b.indices


class _Span(NamedTuple):
    """`size` elements from `origin + start`. A `size` of None depends on vscale."""

    origin: Value | None
    start: int
    size: int | None

    def ends_before(self, other: "_Span") -> bool:
        return self.origin is other.origin and self.size is not None and self.start + self.size <= other.start


def _origin_and_offset(index: Value) -> tuple[Value | None, int]:
    op = index.op
    if (constant := constant_int(index)) is not None:
        return None, constant
    if isinstance(op, AddIOp) and (offset := constant_int(op.rhs)) is not None:
        return op.lhs, offset
    if isinstance(op, AffineApplyOp) and len(op.operand_uses) == 1:
        match op.map.results[0]:
            case AffineBinary(kind="+", lhs=AffineDim() | AffineSymbol(), rhs=AffineConstant(value=shift)):
                return op.operands[0], shift
    return index, 0


def _spans(op: TransferOp) -> list[_Span]:
    pairs = zip(op.indices, _extents(op), strict=True)
    return [_Span(*_origin_and_offset(index), None if scalable else size) for index, (size, scalable) in pairs]


def _earlier_writes(op: TransferOp) -> Iterator[TransferWriteOp]:
    """The writes that made the base of `op`, newest first, up to the first that may touch the same elements."""
    spans = _spans(op) if op.base.defined_by(TransferWriteOp) else []
    for write in islice(updates(op.base, TransferWriteOp), _MAX_WRITES):
        yield write
        pairs = zip(spans, _spans(write), strict=True)
        if write.vector_type is not op.vector_type or not any(a.ends_before(b) or b.ends_before(a) for a, b in pairs):
            return


def _covers_base(op: TransferOp) -> bool:
    """Whether it moves every element of its base."""
    whole = [(size, False) for size in op.base.type.shape]
    return not op.is_masked and _extents(op) == whole and all(constant_int(index) == 0 for index in op.indices)


def _masks_are_moot(write: TransferWriteOp, read: TransferReadOp) -> bool:
    """Whether the lanes that `read` masks off hold what `write` stores anyway."""
    if read.masking_op or write.mask not in (None, read.mask):
        return False
    stored = dense_of(write.value_to_store)
    return read.mask is None or bool(stored and stored.is_splat and stored.at(0) is constant_of(read.padding))


@folder
def read_after_write(op: TransferReadOp) -> Folded:
    """transfer_read(transfer_write(v, t, i), i) -> v, looking through writes elsewhere"""
    for write in _earlier_writes(op):
        if write.is_in_bounds and _same_lanes(write, op) and _masks_are_moot(write, op):
            return write.value_to_store
    return None


@folder
def write_after_read(op: TransferWriteOp) -> Folded:
    """transfer_write(transfer_read(t, i), u, i) -> t, if u is t or the transfers cover both"""
    read = op.value_to_store.defined_by(TransferReadOp)
    if read is None or op.result is None or read.is_masked or op.is_masked or read.base.type is not op.base.type:
        return None
    if read.base is op.base and _same_lanes(read, op):
        return read.base
    is_copy = all(
        t.vector_type.shape == t.base.type.shape != ()
        and t.has_minor_identity_map
        and t.is_in_bounds
        and _covers_base(t)
        for t in (read, op)
    )
    return read.base if is_copy else None


def _fits(op: TransferOp, position: int, dim: Dim) -> bool:
    start, whole, (size, scalable) = constant_int(op.indices[position]), op.base.type.shape[position], dim
    return start is not None and whole != DYNAMIC and not scalable and 0 <= start <= whole - size


@folder
def infer_in_bounds(op: TransferOp) -> Folded:
    """Marks the dimensions that provably stay in bounds, and broadcast ones once all others are marked."""
    if op.is_in_bounds:
        return None
    lanes = zip(op.in_bounds, op.permutation_map.dim_positions, dims_of(op.vector_type), strict=False)
    marks = [(known or (position is not None and _fits(op, position, dim)), position) for known, position, dim in lanes]
    all_fit = all(fits for fits, position in marks if position is not None)
    in_bounds = tuple(fits or all_fit for fits, _ in marks)
    if in_bounds == op.in_bounds:
        return None
    op.in_bounds = in_bounds
    return IN_PLACE


@folder
def drop_full_mask(op: TransferOp) -> Folded:
    """transfer(all-true mask) -> transfer"""
    if op.mask is None or not mask_value(op.mask):
        return None
    op.mask = None
    return IN_PLACE


@folder
def transfer_through_cast(op: TransferOp) -> Folded:
    """transfer(cast(b)) -> transfer(b). A write to a tensor keeps its cast, which gives the result's type."""
    uses = op.operand_uses
    changed = fold_memref_casts(uses) or (isinstance(op, TransferReadOp) and fold_tensor_casts(uses))
    return IN_PLACE if changed else None


@canonicalization
def transfer_read_after_write_to_broadcast(op: TransferReadOp, rewriter: Rewriter) -> bool:
    """transfer_read(transfer_write(v, t, i), i) -> transpose(broadcast(v)), if both cover the same elements"""
    write = op.base.defined_by(TransferWriteOp)
    if write is None or op.is_masked or write.is_masked or not (op.is_in_bounds and write.is_in_bounds):
        return False
    if op.indices != write.indices or _extents(op) != _extents(write):
        return False
    written, read = write.permutation_map.dim_positions, op.permutation_map.dim_positions
    if not set(written) <= set(read) or not op.base.type.element is op.vector_type.element is write.vector_type.element:
        return False
    order = [dim for dim, position in enumerate(read) if position not in written] + list(map(read.index, written))
    dims = dims_of(op.vector_type)
    type = vector_type(op.vector_type.element, [dims[dim] for dim in order])
    repeated = rewriter.value(BroadcastOp(source=write.value_to_store, vector=type))
    rewriter.replace(op, TransposeOp.of(repeated, [order.index(dim) for dim in range(len(order))]))
    return True


@canonicalization
def fold_waw(op: TransferWriteOp, rewriter: Rewriter) -> bool:
    """transfer_write(w, transfer_write(v, t, i), i) -> transfer_write(w, t, i), looking through writes elsewhere"""
    later = op
    for write in () if op.masking_op else _earlier_writes(op):
        if _same_lanes(write, op) and write.mask is op.mask:
            rewriter.set_operand(later.use(TransferWriteOp.base), write.base)
            return True
        if not write.results[0].has_one_use:
            break
        later = write
    return False


@canonicalization
def swap_extract_slice_of_transfer_write(op: InsertSliceOp, rewriter: Rewriter) -> bool:
    """insert_slice(extract_slice(transfer_write(v, t)), d) -> insert_slice(transfer_write(v, extract_slice(d)), d)

    The write must cover t. It can then bufferize in place into d.
    """
    extract = op.source.defined_by(ExtractSliceOp)
    write = extract.source.defined_by(TransferWriteOp) if extract else None
    if extract is None or write is None or not (op.source.has_one_use and extract.source.has_one_use):
        return False
    inner, outer = extract.slice.normalized(), op.slice.normalized()
    if any(stride != 1 for stride in (*inner.strides, *outer.strides)) or any(offset != 0 for offset in inner.offsets):
        return False
    if inner.sizes != outer.sizes or not _covers_base(write):
        return False
    if not op.source.type.rank == len(write.in_bounds) == write.base.type.rank:
        return False
    part = rewriter.value(ExtractSliceOp.of(op.dest, *op.slice, type=op.source.type))
    filled = rewriter.value(TransferWriteOp.of(write.value_to_store, part, write.indices, write.permutation_map))
    rewriter.set_operand(op.use(InsertSliceOp.source), filled)
    return True
