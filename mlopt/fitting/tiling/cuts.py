"""How an op computes a part of its results from parts of its operands.

A *cut* runs along one axis of an op. For the positions `[start, stop)` on that axis, a *link* gives the interval that
is needed of one operand. The op on those intervals, with everything else whole, computes exactly those positions, and
does so with the same operations in the same order as the whole op.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

from mlopt.dialects.linalg.ops import FillOp, shape_of
from mlopt.dialects.tensor import ops as tensor
from mlopt.fitting.graph import is_blank, is_view
from mlopt.interfaces import Mixed
from mlopt.ir import Builder, Operation, RankedTensorType, TensorType, Value, element_type
from mlopt.rewrite import Rewriter

OpT_co = TypeVar("OpT_co", bound=Operation, covariant=True)


class Link(NamedTuple):
    """Position `p` of the op stands at `p * stride / group` on dimension `dim`, and the ends reach further."""

    dim: int
    stride: int = 1
    group: int = 1
    before: int = 0
    beyond: int = 0

    def start(self, position: int) -> int:
        return -(-(position * self.stride + self.before) // self.group)

    def stop(self, position: int) -> int:
        return -(-(position * self.stride + self.beyond) // self.group)

    def needs(self, tile: range, operand: Value) -> range:
        """The part of the operand that exists, which is empty for a tile in the margin of a pad."""
        return range(max(self.start(tile.start), 0), min(self.stop(tile.stop), operand.shape[self.dim]))

    def lead(self, position: int, start: int) -> int:
        """How far after `position` a part of the operand that begins at `start` comes to lie."""
        return start * self.group - position * self.stride - self.before


class Tile(NamedTuple):
    size: int
    operands: Sequence[Value | None]
    """None where nothing of an operand is needed."""
    leads: Sequence[int]
    start: Callable[[], Mixed]
    """Builds the first position."""

    @property
    def present(self) -> list[Value]:
        return [value for value in self.operands if value]


@dataclass(frozen=True, eq=False)
class Cut(Generic[OpT_co]):
    op: OpT_co
    extent: int
    links: Sequence[Link | None]
    """For each operand. None stands for all of it."""
    dims: Sequence[int]
    """The axis in each result. If there is none, the axis is that of a sum, which each tile continues."""

    @property
    def accumulates(self) -> bool:
        return not self.dims

    def build(self, rewriter: Rewriter, tile: Tile) -> Sequence[Value]:
        """For an op whose result types follow from those of its inits, which come last."""
        new = self.op.clone()
        new.set_operands(tile.present)
        for result, init in zip(new.results, tile.present[-len(new.results) :], strict=True):
            result.set_type(init.type)
        return rewriter.add(new).results

    def shape(self, size: int) -> tuple[int, ...]:
        return resized(self.op.results[0].shape, self.dims[0], size)


AnyCut = Cut[Operation]


def resized(items: Sequence[int], dim: int, item: int) -> tuple[int, ...]:
    return (*items[:dim], item, *items[dim + 1 :])


def is_plain(op: Operation) -> bool:
    """Whether all its tensors have static shapes, elements and no encoding."""
    types = (type for type in (*op.operand_types, *op.result_types) if isinstance(type, TensorType))
    return all(isinstance(it, RankedTensorType) and min(it.shape, default=1) > 0 and not it.encoding for it in types)


def box(value: Value, dim: int, start: Mixed, size: int) -> tuple[list[Mixed], Sequence[int], list[int]]:
    """The offsets, sizes and strides of an interval along `dim`."""
    shape = shape_of(value.type)
    return [start if each == dim else 0 for each in range(len(shape))], resized(shape, dim, size), [1] * len(shape)


def sliced(builder: Builder, value: Value, dim: int, start: Mixed, size: int) -> Value:
    is_whole = size == value.shape[dim]
    return value if is_whole else builder.value(tensor.ExtractSliceOp.of(value, *box(value, dim, start, size)))


def empty_like(builder: Builder, value: Value, shape: Sequence[int]) -> Value:
    return builder.value(tensor.EmptyOp.of(shape, element_type(value.type)))


def with_shape(value: Value, shape: Sequence[int]) -> RankedTensorType:
    return RankedTensorType(element_type(value.type), tuple(shape))


def part_of(builder: Builder, value: Value, dim: int, start: Mixed, size: int) -> Value:
    """Like `sliced`, but a part of a blank tensor is a smaller blank one."""
    source = value
    while source.op and is_view(source.op):
        source = source.op.operands[0]
    if not is_blank(source):
        return sliced(builder, value, dim, start, size)
    empty = empty_like(builder, value, resized(value.shape, dim, size))
    return builder.value(FillOp.of(source.op.value, empty)) if isinstance(source.op, FillOp) else empty


def concatenated(builder: Builder, parts: Sequence[Value], dim: int) -> Value:
    if len(parts) == 1:
        return parts[0]
    shape = resized(parts[0].shape, dim, sum(part.shape[dim] for part in parts))
    return builder.value(tensor.ConcatOp(dim=dim, inputs=parts, result=with_shape(parts[0], shape)))
