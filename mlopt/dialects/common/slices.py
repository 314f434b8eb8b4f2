"""Ops that name a part of a tensor or memref by offsets, sizes and strides."""

from collections.abc import Collection, Sequence
from typing import Any, Self, TypeVar

from mlopt.dialects.common.mixed import MixedLists
from mlopt.interfaces import Mixed, Slice, Sliced, constant_int, join_mixed, split_mixed
from mlopt.ir import DYNAMIC, IndexType, RankedType, Type, Value
from mlopt.ods import Attr, I64Array, Op, Operand, Operands, Result

T = TypeVar("T")
Indices = Sequence[Mixed]

OFFSETS = "custom<mixed_list>($offsets, $static_offsets)"
SIZES = "custom<mixed_list>($sizes, $static_sizes)"
STRIDES = "custom<mixed_list>($strides, $static_strides)"
SLICE = f"`` {OFFSETS} {SIZES} {STRIDES}"


class HasSource(Op):
    """Listed after `SliceOp` among the bases, it puts `source` first among the operands."""

    source: Operand


class SliceOp(Sliced, MixedLists):
    offsets: Operands[IndexType]
    sizes: Operands[IndexType]
    strides: Operands[IndexType]
    static_offsets: Attr[I64Array]
    static_sizes: Attr[I64Array]
    static_strides: Attr[I64Array]

    @staticmethod
    def slice_fields(offsets: Sequence[Mixed], sizes: Sequence[Mixed], strides: Sequence[Mixed]) -> dict[str, Any]:
        """The constructor's arguments for a slice."""
        fields: dict[str, Any] = {}
        for name, items in zip(Slice._fields, (offsets, sizes, strides), strict=True):
            fields[f"static_{name}"], fields[name] = split_mixed(items)
        return fields

    @property
    def mixed_offsets(self) -> list[Mixed]:
        return join_mixed(self.static_offsets, self.offsets)

    @property
    def mixed_sizes(self) -> list[Mixed]:
        return join_mixed(self.static_sizes, self.sizes)

    @property
    def mixed_strides(self) -> list[Mixed]:
        return join_mixed(self.static_strides, self.strides)

    @property
    def slice(self) -> Slice:
        return Slice(self.mixed_offsets, self.mixed_sizes, self.mixed_strides)

    @property
    def whole_type(self) -> RankedType:
        """The type that has one dimension for each size."""
        raise NotImplementedError

    @property
    def num_offsets(self) -> int:
        return self.whole_type.rank

    @property
    def has_zero_offsets(self) -> bool:
        return all(constant_int(offset) == 0 for offset in self.mixed_offsets)

    @property
    def has_unit_strides(self) -> bool:
        return all(constant_int(stride) == 1 for stride in self.mixed_strides)

    @property
    def is_whole(self) -> bool:
        """Whether the slice is known to be all of `whole_type`, in order."""
        sizes = tuple(map(constant_int, self.mixed_sizes))
        return sizes == self.whole_type.shape and self.has_zero_offsets and self.has_unit_strides

    def verify(self) -> None:
        offsets, sizes, strides = self.static_offsets, self.static_sizes, self.static_strides
        mismatch = (
            "expected mixed {} rank to match mixed {} rank ({} vs {}) so the rank of the result type is well-formed."
        )
        if len(offsets) != len(sizes) and not len(offsets) == self.num_offsets == 1:
            raise self.loc.error(mismatch.format("offsets", "sizes", len(offsets), len(sizes)))
        if len(sizes) != len(strides):
            raise self.loc.error(mismatch.format("sizes", "strides", len(sizes), len(strides)))
        self.verify_mixed_list("offset", self.num_offsets, offsets, self.offsets)
        self.verify_mixed_list("size", self.whole_type.rank, sizes, self.sizes)
        self.verify_mixed_list("stride", self.whole_type.rank, strides, self.strides)
        for noun, values in (("offsets", offsets), ("sizes", sizes)):
            for value in values:
                if DYNAMIC < value < 0:
                    raise self.loc.error(f"expected {noun} to be non-negative, but got {value}")

    def verify_bounds(self) -> None:
        if message := out_of_bounds(self.whole_type.shape, self.slice):
            raise self.loc.error(message)


class SliceOfSource(SliceOp, HasSource):
    """Gives a slice of `source`. Its type may leave out dimensions of size one."""

    result: Result
    syntax = f"$source {SLICE} attr-dict `:` type($source) `to` type($result)"

    @classmethod
    def of(cls, source: Value, offsets: Indices, sizes: Indices, strides: Indices, type: Type | None = None) -> Self:
        type = type or cls.inferred_type(source, Slice(offsets, sizes, strides))
        return cls(source=source, result=type, **cls.slice_fields(offsets, sizes, strides))

    @staticmethod
    def inferred_type(source: Value, slice: Slice) -> Type:
        raise NotImplementedError


def out_of_bounds(shape: Sequence[int], slice: Slice) -> str | None:
    """Why the static parts of `slice` do not fit in `shape`, if they do not."""
    for dim, (extent, offset, size, stride) in enumerate(zip(shape, *slice, strict=True)):
        if extent == DYNAMIC or not isinstance(offset, int):
            continue
        if offset >= extent:
            return f"offset {dim} is out-of-bounds: {offset} >= {extent}"
        if isinstance(size, int) and isinstance(stride, int) and (last := offset + (size - 1) * stride) >= extent:
            return f"slice along dimension {dim} runs out-of-bounds: {last} >= {extent}"
    return None


def without_dims(items: Sequence[T], dropped: Collection[int]) -> tuple[T, ...]:
    return tuple([item for dim, item in enumerate(items) if dim not in dropped])


def unmatched_dims(full: Sequence[T], reduced: Sequence[T], *, keep_first: bool = False) -> list[int] | None:
    """The positions to drop from `full` to leave `reduced`. Among equal items the last are kept, or the first."""
    pending = list(reduced[::-1] if keep_first else reduced)
    dropped = []
    for dim in range(len(full)) if keep_first else reversed(range(len(full))):
        if pending and pending[-1] == full[dim]:
            pending.pop()
        else:
            dropped.append(dim)
    return None if pending else sorted(dropped)


def dropped_unit_dims(full: Sequence[int], reduced: Sequence[int], *, keep_first: bool = False) -> list[int] | None:
    """Like `unmatched_dims` for shapes, of which only dimensions of size one can be dropped."""
    dropped = unmatched_dims(full, reduced, keep_first=keep_first)
    return dropped if dropped is not None and all(full[dim] == 1 for dim in dropped) else None
