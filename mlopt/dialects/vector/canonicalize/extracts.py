"""Rewrites of `vector.extract` and `vector.to_elements`. Most folds redirect the extract to an earlier vector."""

from collections.abc import Sequence

from mlopt.dialects.ub.ops import POISON
from mlopt.dialects.vector.canonicalize.facts import (
    MAX_CHAIN,
    broadcast_source,
    delinearize,
    dense_of,
    is_poison,
    linearize,
    mask_value,
    positions,
    reshaped,
    splat_scalar,
    uniform_mask,
    updates,
)
from mlopt.dialects.vector.ops import (
    BroadcastOp,
    CreateMaskOp,
    ExtractOp,
    ExtractStridedSliceOp,
    FromElementsOp,
    InsertOp,
    InsertStridedSliceOp,
    ShapeCastOp,
    ShuffleOp,
    ToElementsOp,
    TransposeOp,
)
from mlopt.dialects.vector.ops.base import POISON_INDEX, UNIT_DIM, dims_of
from mlopt.dialects.vector.ops.reshapes import broadcast_fault
from mlopt.interfaces import Mixed, constant_int
from mlopt.ir import DenseElementsAttr, Value, VectorType
from mlopt.rewrite import IN_PLACE, Folded, Rewriter, canonicalization, folder


def _redirect(op: ExtractOp, source: Value, position: Sequence[Mixed]) -> Folded:
    op.source, op.position = source, position
    return IN_PLACE


def _result_rank(op: ExtractOp) -> int:
    return op.source.type.rank - len(op.static_position)


@folder
def inline_constant_position(op: ExtractOp | InsertOp) -> Folded:
    """extract(v, [constant]) -> extract(v, [literal]); a position of -1 gives poison"""
    shape = (op.source if isinstance(op, ExtractOp) else op.dest).type.shape
    position = op.position
    inlined = [
        index if (value := constant_int(index)) is None or not POISON_INDEX <= value < size else value
        for index, size in zip(position, shape, strict=False)
    ]
    if POISON_INDEX in inlined:
        return POISON
    if inlined == position:
        return None
    op.position = inlined
    return IN_PLACE


@folder
def extract_whole(op: ExtractOp) -> Folded:
    """extract(v, []) -> v"""
    return op.source if not op.static_position and op.source.type is op.result.type else None


@folder
def extract_from_constant(op: ExtractOp) -> Folded:
    """extract(constant) -> constant"""
    if is_poison(op.source):
        return POISON
    dense, type = dense_of(op.source), op.result.type
    if dense is None or (not dense.is_splat and op.dynamic_position):
        return None
    start = 0 if dense.is_splat else linearize(op.static_position, dense.type.shape)
    if not isinstance(type, VectorType):
        return dense.at(start)
    if dense.is_splat:
        return reshaped(dense, type)
    return DenseElementsAttr.of(type, map(dense.at, range(start, start + type.num_elements)))


@folder
def extract_from_extract(op: ExtractOp) -> Folded:
    """extract(extract(v, [i]), [j]) -> extract(v, [i, j])"""
    inner = op.source.defined_by(ExtractOp)
    if inner is None or op.dynamic_position or inner.dynamic_position or not _result_rank(inner):
        return None
    return _redirect(op, inner.source, [*inner.static_position, *op.static_position])


@folder
def extract_from_inserts(op: ExtractOp) -> Folded:
    """extract(insert(x, v, [i]), [i]) -> x, looking through transposes and inserts elsewhere"""
    if op.dynamic_position:
        return None
    # Each dimension that is taken whole gets its own negative number, so that transposes can be undone.
    whole = list(range(-1, -1 - _result_rank(op), -1))
    source: Value = op.source
    position = [*op.static_position, *whole]
    for _ in range(MAX_CHAIN):
        producer = source.op
        if isinstance(producer, TransposeOp):
            source, position = (
                producer.vector,
                [index for _, index in sorted(zip(producer.permutation, position, strict=True))],
            )
        elif isinstance(producer, InsertOp) and producer.is_well_shaped:
            inserted = list(producer.static_position)
            if min(inserted, default=0) >= 0 and position[: len(inserted)] == inserted:
                source, position = producer.value_to_store, position[len(inserted) :]
                break
            if all(a == b or min(a, b) < 0 for a, b in zip(inserted, position, strict=False)):
                return None
            source = producer.dest
        else:
            break
    kept = len(position) - len(whole)
    if source is op.source or position[kept:] != whole:
        return None
    if source.type is op.result.type and not kept:
        return source
    return _redirect(op, source, position[:kept]) if isinstance(source.type, VectorType) else None


@folder
def extract_from_broadcast(op: ExtractOp) -> Folded:
    """extract(broadcast(v), [i, j]) -> extract(v, [j])"""
    source = broadcast_source(op.source)
    if source is None:
        return None
    if source.type is op.result.type:
        return source
    dims = dims_of(source.type)
    count = len(dims) - _result_rank(op)
    if not isinstance(source.type, VectorType) or count < 0 or dims[count:] != dims_of(op.result.type):
        return None
    position = op.position[len(op.static_position) - count :]
    return _redirect(op, source, [0 if dim == UNIT_DIM else i for i, dim in zip(position, dims, strict=False)])


@folder
def extract_from_shuffle(op: ExtractOp) -> Folded:
    """extract(shuffle(a, b), [i]) -> extract(a or b, [mask[i]])"""
    shuffle = op.source.defined_by(ShuffleOp)
    if shuffle is None or op.dynamic_position or not shuffle.v1.type.rank == len(op.static_position) == 1:
        return None
    index, size = shuffle.mask[op.static_position[0]], shuffle.v1.type.shape[0]
    return _redirect(op, shuffle.v1, [index]) if index < size else _redirect(op, shuffle.v2, [index - size])


@folder
def extract_from_shape_cast(op: ExtractOp) -> Folded:
    """extract(shape_cast(v), p) -> extract(v, q), if the cast keeps the extracted dimensions"""
    cast = op.source.defined_by(ShapeCastOp)
    if cast is None or op.dynamic_position:
        return None
    before, after = cast.source.type, op.source.type
    count = before.rank - _result_rank(op)
    if count < 0 or dims_of(before)[count:] != dims_of(op.result.type):
        return None
    # Only the outermost size may be unknown, or offsets would depend on vscale.
    if any(before.scalable[1:count] + after.scalable[1 : len(op.static_position)]):
        return None
    return _redirect(op, cast.source, delinearize(linearize(op.static_position, after.shape), before.shape)[:count])


@folder
def extract_from_strided_slice(op: ExtractOp) -> Folded:
    """extract(extract_strided_slice(v, offsets), p) -> extract(v, offsets + p)"""
    slice, count = op.source.defined_by(ExtractStridedSliceOp), len(op.static_position)
    if slice is None or op.dynamic_position or slice.source.type.shape[count:] != op.source.type.shape[count:]:
        return None
    offsets = [*slice.offsets, *[0] * count]
    return _redirect(op, slice.source, [a + b for a, b in zip(op.static_position, offsets, strict=False)])


@folder
def extract_from_strided_inserts(op: ExtractOp) -> Folded:
    """extract(insert_strided_slice(x, v, offsets), p) -> extract(x, p - offsets)"""
    position, count = op.static_position, len(op.static_position)
    for insert in () if op.dynamic_position else updates(op.source, InsertStridedSliceOp):
        stored = insert.value_to_store
        if _result_rank(op) > stored.type.rank:
            return None
        within = [index - offset for index, offset in zip(position, insert.offsets, strict=False)]
        if all(0 <= index < size for index, size in zip(within, insert.sizes, strict=False)):
            is_covered = insert.sizes[count:] == op.source.type.shape[count:]
            return _redirect(op, stored, within[op.source.type.rank - stored.type.rank :]) if is_covered else None
    return None


@folder
def extract_scalar_from_elements(op: ExtractOp) -> Folded:
    """extract(from_elements(a, b), [1]) -> b"""
    elements = op.source.defined_by(FromElementsOp)
    if elements is None or op.dynamic_position or isinstance(op.result.type, VectorType):
        return None
    return elements.operand_uses[linearize(op.static_position, op.source.type.shape)].value


@canonicalization
def extract_op_from_broadcast(op: ExtractOp, rewriter: Rewriter) -> bool:
    """extract(broadcast(x)) -> broadcast(x)"""
    source, type = broadcast_source(op.source), op.result.type
    if source is None or not isinstance(type, VectorType) or broadcast_fault(source.type, type):
        return False
    rewriter.replace(op, BroadcastOp(source=source, vector=type))
    return True


@canonicalization
def extract_op_from_create_mask(op: ExtractOp, rewriter: Rewriter) -> bool:
    """extract(create_mask(m, n), [i]) -> create_mask(n) if i < m, and all false if not"""
    mask, type = op.source.defined_by(CreateMaskOp), op.result.type
    if mask is None or not isinstance(type, VectorType) or not _result_rank(op):
        return False
    is_outside, is_inside = mask_value(op.source) is False, True
    for index, size, (whole, scalable) in zip(op.position, mask.sizes, dims_of(op.source.type), strict=False):
        bound = constant_int(size)
        if bound is not None and isinstance(index, int):
            is_outside |= index >= bound
        elif bound is None or scalable or bound < whole:
            is_inside = False
    if is_outside:
        rewriter.replace(op, rewriter.constant(uniform_mask(type, False), type))
    elif is_inside:
        rewriter.replace(op, CreateMaskOp(sizes=mask.sizes[len(op.static_position) :], result=type))
    return is_outside or is_inside


@canonicalization
def extract_all_of_shape_cast(op: ExtractOp, rewriter: Rewriter) -> bool:
    """extract(shape_cast(v), [0]) -> shape_cast(v), if no element is left out"""
    cast, type = op.source.defined_by(ShapeCastOp), op.result.type
    if cast is None or not isinstance(type, VectorType):
        return False
    if any(dim != UNIT_DIM for dim in dims_of(op.source.type)[: len(op.static_position)]):
        return False
    rewriter.replace(op, ShapeCastOp(source=cast.source, result=type))
    return True


@canonicalization
def extract_row_from_elements(op: ExtractOp, rewriter: Rewriter) -> bool:
    """extract(from_elements(a, b, c, d), [1]) -> from_elements(c, d)"""
    whole, type = op.source.defined_by(FromElementsOp), op.result.type
    if whole is None or op.dynamic_position or not isinstance(type, VectorType):
        return False
    start = linearize(op.static_position, op.source.type.shape)
    uses = whole.operand_uses[start : start + type.num_elements]
    rewriter.replace(op, FromElementsOp(elements=[use.value for use in uses], dest=type))
    return True


@folder
def known_elements(op: ToElementsOp) -> Folded:
    """to_elements(from_elements(a, b)) -> a, b; to_elements(broadcast(a)) -> a, a"""
    if scalar := splat_scalar(op.source):
        return [scalar] * len(op.results)
    producer = op.source.defined_by(FromElementsOp)
    return producer.elements if producer else None


@canonicalization
def to_elements_of_broadcast(op: ToElementsOp, rewriter: Rewriter) -> bool:
    """to_elements(broadcast(v)) -> to_elements(v), repeated"""
    broadcast = op.source.defined_by(BroadcastOp)
    if broadcast is None or not isinstance(broadcast.source.type, VectorType):
        return False
    shape, added = broadcast.source.type.shape, op.source.type.rank - broadcast.source.type.rank
    elements = rewriter.add(ToElementsOp(source=broadcast.source)).elements
    origins = ([i % size for i, size in zip(p[added:], shape, strict=True)] for p in positions(op.source.type.shape))
    rewriter.replace(op, [elements[linearize(origin, shape)] for origin in origins])
    return True
