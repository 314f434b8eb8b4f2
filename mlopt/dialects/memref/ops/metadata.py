"""Asking about a buffer, and stating facts about it."""

from collections.abc import Sequence
from typing import Annotated, Self

from mlopt.dialects.common.alignment import is_power_of_two
from mlopt.dialects.common.reify import ReifiedSizes
from mlopt.dialects.common.sizes import DimLike, RankLike, sizes_of
from mlopt.dialects.memref.ops.constraints import AnyMemRef, StridedMemRef
from mlopt.interfaces import CapturesBuffers, HasPreconditions, Mixed, Pure, ViewLike
from mlopt.interfaces.destinations import AnyLayout
from mlopt.ir import I32, INDEX, BaseMemRefType, Builder, IndexType, MemRefType, Type, Value
from mlopt.ods import Attr, Constraint, Operand, Operands, Result, Results, derived, integer_that, same_type_as

MemRefWithDims = Annotated[
    BaseMemRefType,
    Constraint(
        "unranked.memref of any type values or non-0-ranked.memref of any type values",
        lambda type: isinstance(type, BaseMemRefType) and getattr(type, "rank", None) != 0,
    ),
]
Positive = Annotated[int, integer_that(I32, "whose value is positive", lambda value: value > 0)]


class DimOp(DimLike, AnyLayout, name="memref.dim"):
    """The size of dimension `index` of `source`."""

    source: Operand[MemRefWithDims]


class RankOp(RankLike, name="memref.rank"):
    """The number of dimensions of a buffer."""

    memref: Operand[AnyMemRef]
    syntax = "$memref attr-dict `:` type($memref)"


class ExtractAlignedPointerAsIndexOp(Pure, CapturesBuffers, name="memref.extract_aligned_pointer_as_index"):
    """The address of the buffer under `source`, without the view's offset."""

    source: Operand[AnyMemRef]
    aligned_pointer: Result[IndexType]
    syntax = "$source `:` type($source) `->` type($aligned_pointer) attr-dict"
    result_name = "intptr"


def _metadata_types(source: MemRefType) -> tuple[Type, ...]:
    return source.replace(shape=(), layout=None), *[INDEX] * (1 + 2 * source.rank)


class ExtractStridedMetadataOp(ViewLike, Pure, name="memref.extract_strided_metadata"):
    """Takes a view apart into the buffer under it, an offset, sizes and strides."""

    source: Operand[StridedMemRef]
    outputs: Results = derived(_metadata_types, "source", summary=None)
    syntax = "$source `:` type($source) `->` type($outputs) attr-dict"

    @classmethod
    def of(cls, source: Value) -> Self:
        return cls(source=source)

    @property
    def base_buffer(self) -> Value:
        return self.results[0]

    @property
    def offset(self) -> Value:
        return self.results[1]

    @property
    def sizes(self) -> Sequence[Value]:
        return self.results[2 : 2 + self.source.type.rank]

    @property
    def strides(self) -> Sequence[Value]:
        return self.results[2 + self.source.type.rank :]

    def result_names(self) -> Sequence[str | None]:
        rest = [None] * (len(self.results) // 2 - 2)
        return ("base_buffer", "offset", "sizes", *rest, "strides", *rest)[: len(self.results)]

    def verify(self) -> None:
        if (inferred := _metadata_types(self.source.type)) != self.result_types:
            wanted, found = (", ".join(f"'{type}'" for type in types) for types in (inferred, self.result_types))
            raise self.error(f"inferred type(s) {wanted} are incompatible with return type(s) of operation {found}")


class AssumeAlignmentOp(ViewLike, ReifiedSizes, Pure, HasPreconditions, name="memref.assume_alignment"):
    """Gives back `memref`, with the promise that its address is a multiple of `alignment`."""

    memref: Operand[MemRefType]
    alignment: Attr[Positive]
    result: Result[MemRefType] = same_type_as("memref")
    syntax = "$memref `,` $alignment attr-dict `:` type($memref)"
    result_name = "assume_align"

    def result_sizes(self, builder: Builder) -> Sequence[Sequence[Mixed]]:
        return [sizes_of(builder, self.memref)]

    def verify(self) -> None:
        if not is_power_of_two(self.alignment):
            raise self.error("alignment must be power of 2")


class DistinctObjectsOp(Pure, HasPreconditions, name="memref.distinct_objects"):
    """Gives back its operands, with the promise that no two of them overlap."""

    inputs: Operands[MemRefType]
    outputs: Results[MemRefType] = derived(tuple, "inputs", summary=None)
    syntax = "$inputs attr-dict `:` type($inputs)"

    def verify(self) -> None:
        if self.operand_types != self.result_types:
            raise self.error("operand types and result types must match")
        if not self.results:
            raise self.error("expected at least one operand")
