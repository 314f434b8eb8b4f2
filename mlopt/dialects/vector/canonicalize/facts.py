"""What can be told about a vector from the op that defines it."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from typing import TypeVar

from mlopt.dialects.ub.ops import POISON
from mlopt.dialects.vector.ops import BroadcastOp, ConstantMaskOp, CreateMaskOp, ShapeCastOp
from mlopt.dialects.vector.ops.base import dims_of
from mlopt.interfaces import constant_int, constant_of, constant_splat
from mlopt.ir import DenseElementsAttr, Operation, Value, VectorType, bool_attr

OpT = TypeVar("OpT", bound=Operation)

MAX_CHAIN = 256
"""How far a rewrite looks back along a chain of updates, which keeps long chains linear."""

MAX_ELEMENTS = 1 << 16
"""The most elements that a rewrite spells out one by one."""


def dense_of(value: Value) -> DenseElementsAttr | None:
    attr = constant_of(value)
    return attr if isinstance(attr, DenseElementsAttr) else None


def is_poison(value: Value) -> bool:
    return constant_of(value) is POISON


def reshaped(attr: DenseElementsAttr, type: VectorType) -> DenseElementsAttr:
    return DenseElementsAttr(type, attr.data)


def uniform_mask(type: VectorType, value: bool) -> DenseElementsAttr:
    return DenseElementsAttr.splat(type, bool_attr(value))


def mask_value(mask: Value) -> bool | None:
    """The value of every lane of `mask`, if all are known to have the same."""
    op = mask.op
    if isinstance(op, ConstantMaskOp):
        if not any(op.mask_dim_sizes):
            return False
        return True if tuple(op.mask_dim_sizes) == (mask.shape or (1,)) else None
    if isinstance(op, CreateMaskOp):
        return False if any(size is not None and size <= 0 for size in map(constant_int, op.sizes)) else None
    splat = constant_splat(mask)
    return None if splat is None else bool(splat)


def broadcast_source(value: Value) -> Value | None:
    """What `value` is a broadcast of. A shape cast that only adds leading unit dimensions counts as one."""
    op = value.op
    if isinstance(op, ShapeCastOp):
        added = value.rank - op.source.type.rank
        return op.source if added >= 0 and dims_of(value.type)[added:] == dims_of(op.source.type) else None
    return op.source if isinstance(op, BroadcastOp) else None


def splat_scalar(value: Value) -> Value | None:
    """The scalar that `value` is a broadcast of."""
    op = value.defined_by(BroadcastOp)
    return op.source if op and not isinstance(op.source.type, VectorType) else None


def updates(value: Value, kind: type[OpT]) -> Iterator[OpT]:
    """The chain of ops that made `value`, newest first. Each updates its second operand."""
    for _ in range(MAX_CHAIN):
        op = value.defined_by(kind)
        if op is None:
            return
        yield op
        value = op.operand_uses[1].value


def linearize(position: Sequence[int], shape: Sequence[int]) -> int:
    """The row-major offset of the part at `position`, which may name only the leading dimensions."""
    offset = 0
    for dim, size in enumerate(shape):
        offset = offset * size + (position[dim] if dim < len(position) else 0)
    return offset


def delinearize(offset: int, shape: Sequence[int]) -> list[int]:
    position = []
    for size in reversed(shape):
        offset, index = divmod(offset, size)
        position.append(index)
    return position[::-1]


def positions(shape: Iterable[int]) -> Iterator[tuple[int, ...]]:
    """Every position in `shape`, in row-major order."""
    return product(*map(range, shape))


def box_offsets(offsets: Sequence[int], sizes: Sequence[int], shape: Sequence[int]) -> Iterator[int]:
    """The row-major offset within `shape` of each element of a box."""
    corner = linearize(offsets, shape)
    for position in positions(sizes):
        yield corner + linearize(position, shape)
