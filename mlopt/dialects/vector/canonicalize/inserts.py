"""Rewrites of `vector.insert` and `vector.from_elements`."""

from collections.abc import Iterable, Sequence
from math import prod

from mlopt.dialects.vector.canonicalize.facts import MAX_ELEMENTS, dense_of, linearize, splat_scalar
from mlopt.dialects.vector.ops import BroadcastOp, ExtractOp, FromElementsOp, InsertOp, ShapeCastOp, ToElementsOp
from mlopt.dialects.vector.ops.base import UNIT_DIM, dims_of
from mlopt.interfaces import constant_of
from mlopt.ir import DenseElementsAttr, FloatAttr, IntegerAttr, Value, VectorType
from mlopt.ir.elements import storage_bytes
from mlopt.rewrite import IN_PLACE, Folded, Rewriter, canonicalization, folder

# A larger constant is updated only if the old one then goes away.
_MAX_COPIED_ELEMENTS = 256


def updated_constant(stored: Value, dest: Value, offsets: Iterable[int]) -> DenseElementsAttr | None:
    """`dest` with the elements of `stored` at row-major `offsets`, if both are constants of modest size."""
    old, new, type = dense_of(dest), constant_of(stored), dest.type_as(VectorType)
    limit = MAX_ELEMENTS if dest.has_one_use else _MAX_COPIED_ELEMENTS
    if old is None or type.is_scalable or type.num_elements > limit:
        return None
    if isinstance(new, IntegerAttr | FloatAttr):
        new = DenseElementsAttr.splat(type, new)
    if not isinstance(new, DenseElementsAttr):
        return None
    data, size = bytearray(old.data * (type.num_elements if old.is_splat else 1)), storage_bytes(type.element)
    for index, offset in enumerate(offsets):
        start = 0 if new.is_splat else index * size
        data[offset * size : (offset + 1) * size] = new.data[start : start + size]
    return DenseElementsAttr(type, bytes(data))


def _offsets(op: InsertOp) -> range | None:
    """The row-major offsets that `op` writes, if they are known."""
    position, shape = op.static_position, op.dest.type.shape
    if min(position, default=0) < 0 or not op.is_well_shaped:
        return None
    start = linearize(position, shape)
    return range(start, start + prod(shape[len(position) :]))


@folder
def insert_whole(op: InsertOp) -> Folded:
    """insert(x, v, []) -> x"""
    return op.value_to_store if op.value_to_store.type is op.result.type else None


@folder
def insert_over_insert(op: InsertOp) -> Folded:
    """insert(y, insert(x, v, p), p) -> insert(y, v, p)"""
    earlier = op.dest.defined_by(InsertOp)
    if earlier is None or earlier.position != op.position:
        return None
    op.dest = earlier.dest
    return IN_PLACE


@folder
def insert_into_constant(op: InsertOp) -> Folded:
    """insert(constant, constant) -> constant"""
    offsets = _offsets(op)
    return updated_constant(op.value_to_store, op.dest, offsets) if offsets else None


@canonicalization
def insert_to_broadcast(op: InsertOp, rewriter: Rewriter) -> bool:
    """insert(x, v, [0]) -> broadcast(x), if x fills v"""
    leading = dims_of(op.dest.type)[: len(op.static_position)]
    if len(leading) == op.dest.type.rank or not op.is_well_shaped or any(dim != UNIT_DIM for dim in leading):
        return False
    rewriter.replace(op, BroadcastOp(source=op.value_to_store, vector=op.result.type))
    return True


@canonicalization
def insert_splat_to_splat(op: InsertOp, rewriter: Rewriter) -> bool:
    """insert(broadcast(a), broadcast(a)) -> broadcast(a)"""
    scalar = splat_scalar(op.dest)
    if scalar is None or splat_scalar(op.value_to_store) is not scalar:
        return False
    rewriter.replace(op, BroadcastOp(source=scalar, vector=op.result.type))
    return True


def _covering_inserts(last: InsertOp) -> list[tuple[InsertOp, range]]:
    """The inserts that show in the result of `last`, oldest first, if together they write all of it."""
    size, covered, visible = last.dest.type.num_elements, set[int](), []
    insert: InsertOp | None = last
    while insert:
        offsets = _offsets(insert)
        if offsets is None or (insert is not last and not insert.result.has_one_use):
            return []
        if not covered.issuperset(offsets):
            covered.update(offsets)
            visible.append((insert, offsets))
        insert = insert.dest.defined_by(InsertOp)
    return visible[::-1] if len(covered) == size else []


@canonicalization
def insert_chain_fully_initialized(op: InsertOp, rewriter: Rewriter) -> bool:
    """insert(b, insert(a, v, [0]), [1]) -> from_elements(a, b), if nothing of v is left"""
    type = op.result.type
    if type.is_scalable or type.num_elements > MAX_ELEMENTS:
        return False
    if any(isinstance(use.op, InsertOp) and use.op.dest is op.result for use in op.result.use_set):
        return False
    elements: dict[int, Value] = {}
    for insert, offsets in _covering_inserts(op):
        stored = insert.value_to_store
        is_vector = isinstance(stored.type, VectorType)
        parts: Sequence[Value] = rewriter.add(ToElementsOp(source=stored)).elements if is_vector else [stored]
        elements.update(zip(offsets, parts, strict=True))
    if elements:
        rewriter.replace(op, FromElementsOp(elements=[elements[i] for i in range(len(elements))], dest=type))
    return bool(elements)


@folder
def from_known_elements(op: FromElementsOp) -> Folded:
    """from_elements(to_elements(v)) -> v; from_elements(constants) -> constant"""
    elements, type = op.elements, op.dest.type
    split = elements[0].defined_by(ToElementsOp)
    if split and split.source.type is type and list(split.elements) == elements:
        return split.source
    constants = [attr for attr in map(constant_of, elements) if isinstance(attr, IntegerAttr | FloatAttr)]
    return DenseElementsAttr.of(type, constants) if len(constants) == len(elements) else None


@canonicalization
def from_elements_to_broadcast(op: FromElementsOp, rewriter: Rewriter) -> bool:
    """from_elements(a, a) -> broadcast(a)"""
    if len(set(op.elements)) > 1:
        return False
    rewriter.replace(op, BroadcastOp(source=op.elements[0], vector=op.dest.type))
    return True


@canonicalization
def from_elements_to_shape_cast(op: FromElementsOp, rewriter: Rewriter) -> bool:
    """from_elements(extract(v, [i, 0]), extract(v, [i, 1])) -> shape_cast(extract(v, [i]))"""
    first, count = op.elements[0].defined_by(ExtractOp), len(op.operand_uses)
    if first is None or first.source.type.is_scalable:
        return False
    source, shape, position = first.source, first.source.type.shape, list(first.static_position)
    start = linearize(position, shape)
    for offset, element in enumerate(op.elements, start):
        extract = element.defined_by(ExtractOp)
        if extract is None or extract.source is not source or min(extract.static_position, default=-1) < 0:
            return False
        if linearize(extract.static_position, shape) != offset:
            return False
    while position and position[-1] == 0 and prod(shape[len(position) :]) < count:
        position.pop()
    if prod(shape[len(position) :]) != count:
        return False
    rewriter.replace(op, ShapeCastOp(source=rewriter.folded(ExtractOp.of(source, position)), result=op.dest.type))
    return True
