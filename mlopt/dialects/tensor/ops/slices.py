"""Reading and replacing rectangular parts of a tensor."""

from collections.abc import Sequence
from typing import Self

from mlopt.dialects.common.mixed import static_part
from mlopt.dialects.common.reify import ReifiedSizes
from mlopt.dialects.common.sizes import sizes_of
from mlopt.dialects.common.slices import SLICE, HasSource, SliceOfSource, SliceOp, dropped_unit_dims, without_dims
from mlopt.interfaces import DestinationStyle, HasPreconditions, Mixed, Pure, Slice, slice_is_within
from mlopt.interfaces.copy_reasons import MayCopy
from mlopt.ir import DYNAMIC, Builder, RankedTensorType, Type, Use, Value
from mlopt.ods import Operand, Result, reads_parent, same_type_as


class TensorSliceOp(SliceOp, HasPreconditions):
    @property
    def part_type(self) -> RankedTensorType:
        """The type of the slice, which may leave out dimensions of size one."""
        raise NotImplementedError

    @property
    def dropped_dims(self) -> list[int]:
        dropped = dropped_unit_dims(self.static_sizes, self.part_type.shape)
        assert dropped is not None
        return dropped

    def slice_with_shape(self, shape: Sequence[int]) -> Slice:
        """The slice, given that `shape` is what more is known about the shape of `part_type`."""
        slice, sizes = self.slice, self.mixed_sizes
        for dim, size in zip(without_dims(range(len(sizes)), self.dropped_dims), shape, strict=True):
            if size != DYNAMIC:
                sizes[dim] = size
        return slice._replace(sizes=sizes)

    @property
    def preconditions_hold(self) -> bool:
        return self.part_type.has_static_shape and slice_is_within(self.slice, self.whole_type.shape)

    def verify(self) -> None:
        part, element = self.part_type, self.whole_type.element
        if part.rank > self.whole_type.rank:
            raise self.loc.error("expected rank to be smaller or equal to the other rank. ")
        if dropped_unit_dims(self.static_sizes, part.shape) is None:
            expected = self.whole_type.replace(shape=self.static_sizes)
            raise self.loc.error(f"expected type to be '{expected}' or a rank-reduced version. (size mismatch) ")
        if part.element is not element:
            raise self.loc.error(f"expected element type to be '{element}'")
        self.verify_bounds()


class ExtractSliceOp(TensorSliceOp, SliceOfSource, ReifiedSizes, Pure, name="tensor.extract_slice"):
    """The part of `source` that the offsets, sizes and strides select."""

    source: Operand[RankedTensorType]
    result: Result[RankedTensorType]
    result_name = "extracted_slice"

    @staticmethod
    def inferred_type(source: Value, slice: Slice) -> Type:
        return source.type.replace(shape=static_part(slice.sizes))

    @property
    def whole_type(self) -> RankedTensorType:
        return self.source.type

    @property
    def part_type(self) -> RankedTensorType:
        return self.result.type

    def result_sizes(self, builder: Builder) -> Sequence[Sequence[Mixed]]:
        return [without_dims(self.mixed_sizes, self.dropped_dims)]


class HasSourceAndDest(HasSource):
    source: Operand[RankedTensorType]
    dest: Operand[RankedTensorType]


class InsertSliceLike(TensorSliceOp, MayCopy, HasSourceAndDest):
    syntax = f"$source `into` $dest {SLICE} attr-dict `:` type($source) `into` type($dest)"

    @classmethod
    def of(
        cls, source: Value, dest: Value, offsets: Sequence[Mixed], sizes: Sequence[Mixed], strides: Sequence[Mixed]
    ) -> Self:
        return cls(source=source, dest=dest, **cls.slice_fields(offsets, sizes, strides))

    @property
    def whole_type(self) -> RankedTensorType:
        return self.dest.type

    @property
    def part_type(self) -> RankedTensorType:
        return self.source.type


class InsertSliceOp(InsertSliceLike, DestinationStyle, ReifiedSizes, Pure, name="tensor.insert_slice"):
    """`dest` with a slice replaced by `source`."""

    result: Result[RankedTensorType] = same_type_as("dest", "expected result type to match dest type")
    result_name = "inserted_slice"

    @property
    def init_uses(self) -> list[Use]:
        return self.uses(InsertSliceOp.dest)

    def result_sizes(self, builder: Builder) -> Sequence[Sequence[Mixed]]:
        return [sizes_of(builder, self.dest)]


class ParallelInsertSliceOp(InsertSliceLike, name="tensor.parallel_insert_slice"):
    """One iteration's share of a result of the enclosing parallel loop."""

    @reads_parent
    def verify(self) -> None:
        if self.parent and self.parent.name != "scf.forall.in_parallel":
            raise self.loc.error(f"expected InParallelOpInterface parent, got:{self.parent.name}")
