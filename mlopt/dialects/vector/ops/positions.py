"""Taking parts out of vectors and putting them in."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Self

from mlopt.dialects.common.mixed import MixedLists
from mlopt.dialects.vector.ops.base import (
    POISON_INDEX,
    FixedVector,
    Vector,
    check_same_element,
    dims_of,
    vector_of,
    vector_or_scalar,
)
from mlopt.interfaces import HasPreconditions, Mixed, Pure, is_within, join_mixed, split_mixed
from mlopt.ir import DYNAMIC, IndexType, Type, Value, VectorType
from mlopt.ods import Attr, I64Array, I64List, Int64, Op, Operand, Operands, Result, Results, derived, same_type_as
from mlopt.ods.invariants import incompatible_result

Row = Annotated[VectorType, vector_of(" of ranks 1", lambda t: t.rank == 1)]
ScalableRow = Annotated[VectorType, vector_of(" of ranks 1", lambda t: t.rank == 1 and t.is_scalable)]
_MAX_LISTED_ELEMENTS = 1 << 20
_POSITION = "custom<mixed_list>($dynamic_position, $static_position)"


class PositionOp(MixedLists, Pure, HasPreconditions):
    """Names a part of a vector by its leading indices."""

    static_position: Attr[I64Array]

    if TYPE_CHECKING:  # It follows the other operands.
        dynamic_position: Operands[IndexType]

    @property
    def position(self) -> list[Mixed]:
        return join_mixed(self.static_position, self.dynamic_position)

    @position.setter
    def position(self, position: Sequence[Mixed]) -> None:
        self.static_position, self.dynamic_position = split_mixed(position)

    def _verify_count(self) -> None:
        if self.static_position.count(DYNAMIC) != len(self.dynamic_position):
            raise self.error(
                "mismatch between dynamic and static positions (kDynamic marker but no corresponding dynamic "
                "position) -- this can only happen due to an incorrect fold/rewrite"
            )

    def _verify_bounds(self, type: VectorType, limit: str) -> None:
        for number, (index, size) in enumerate(zip(self.static_position, type.shape, strict=False), 1):
            if index not in (DYNAMIC, POISON_INDEX) and not 0 <= index < size:
                raise self.error(
                    f"expected position attribute #{number} to be a non-negative integer smaller than the "
                    f"corresponding {limit}"
                )

    @property
    def preconditions_hold(self) -> bool:
        whole = self.dest if isinstance(self, InsertOp) else self.operands[0]
        return all(
            isinstance(at, int) or is_within(at, size) for at, size in zip(self.position, whole.shape, strict=False)
        )


def _part_type(vector: VectorType, position: Sequence[Mixed]) -> Type:
    return vector_or_scalar(vector.element, dims_of(vector)[len(position) :])


def _is_rank_zero(type: Type) -> bool:
    return isinstance(type, VectorType) and not type.rank


class ExtractOp(PositionOp, name="vector.extract"):
    """The element or the vector of lower rank at a position of `source`."""

    source: Operand[VectorType]
    dynamic_position: Operands[IndexType]
    result: Result
    syntax = f"$source `` {_POSITION} attr-dict `:` type($result) `from` type($source)"

    @classmethod
    def of(cls, source: Value, position: Sequence[Mixed]) -> Self:
        static, dynamic = split_mixed(position)
        type = _part_type(source.type_as(VectorType), position)
        return cls(source=source, dynamic_position=dynamic, static_position=static, result=type)

    def verify(self) -> None:
        check_same_element(self, self.source, "operand")
        source, result = self.source.type, self.result.type
        if _is_rank_zero(result):
            raise self.loc.error("expected a scalar instead of a 0-d vector as the result type")
        self._verify_count()
        if len(self.static_position) > source.rank:
            raise self.error("expected position attribute of rank no greater than vector rank")
        self._verify_bounds(source, "vector dimension or poison (-1)")
        inferred = _part_type(source, self.static_position)
        if result is not inferred and {result, inferred} != {source.element, VectorType(source.element, (1,))}:
            raise incompatible_result(self, [inferred])


class InsertOp(PositionOp, name="vector.insert"):
    """`dest` with the element or the vector of lower rank at a position replaced."""

    value_to_store: Operand
    dest: Operand[VectorType]
    dynamic_position: Operands[IndexType]
    result: Result[VectorType] = same_type_as("dest")
    syntax = f"$value_to_store `,` $dest {_POSITION} attr-dict `:` type($value_to_store) `into` type($dest)"

    @property
    def is_well_shaped(self) -> bool:
        """Whether the stored value has the shape of its place. Like mlir-opt, `verify` compares only ranks."""
        return self.value_to_store.type is _part_type(self.dest.type, self.static_position)

    def verify(self) -> None:
        check_same_element(self, self.value_to_store, "source operand")
        stored, dest, count = self.value_to_store.type, self.dest.type, len(self.static_position)
        if _is_rank_zero(stored):
            raise self.loc.error("expected a scalar instead of a 0-d vector as the source operand")
        self._verify_count()
        if count > dest.rank:
            raise self.error("expected position attribute of rank no greater than dest vector rank")
        if count + len(dims_of(stored)) != dest.rank:
            subject = "rank + source rank to match" if isinstance(stored, VectorType) else "rank to match the"
            raise self.error(f"expected position attribute {subject} dest vector rank")
        self._verify_bounds(dest, "dest vector dimension")


def _check_range(op: Op, name: str, values: Sequence[int], low: int, limits: Sequence[int]) -> None:
    for dim, (value, limit) in enumerate(zip(values, limits, strict=False)):
        if not low <= value < limit + low:
            raise op.error(f"expected {name} dimension {dim} to be confined to [{low}, {limit + low})")


def _check_unit_strides(op: Op, strides: Sequence[int]) -> None:
    if any(stride != 1 for stride in strides):
        raise op.error("expected strides to be confined to [1, 2)")


def _sums(first: Sequence[int], second: Sequence[int]) -> list[int]:
    return [a + b for a, b in zip(first, second, strict=True)]


class ExtractStridedSliceOp(Pure, name="vector.extract_strided_slice"):
    """A box of `source`. Dimensions past the end of `offsets` are taken whole."""

    source: Operand[Vector]
    offsets: Attr[I64List]
    sizes: Attr[I64List]
    strides: Attr[I64List]
    result: Result[Vector]
    syntax = "$source attr-dict `:` type($source) `to` type($result)"

    @classmethod
    def of(cls, source: Value, offsets: Sequence[int], sizes: Sequence[int]) -> Self:
        type = source.type.replace(shape=(*sizes, *source.shape[len(sizes) :]))
        return cls(source=source, offsets=offsets, sizes=sizes, strides=[1] * len(sizes), result=type)

    def verify(self) -> None:
        check_same_element(self, self.source, "operand")
        source, offsets, sizes = self.source.type, self.offsets, self.sizes
        if not len(offsets) == len(sizes) == len(self.strides):
            raise self.error("expected offsets, sizes and strides attributes of same size")
        if len(offsets) > source.rank:
            raise self.error("expected offsets attribute of rank no greater than vector rank")
        _check_range(self, "offsets", offsets, 0, source.shape)
        _check_range(self, "sizes", sizes, 1, source.shape)
        _check_unit_strides(self, self.strides)
        _check_range(self, "sum(offsets, sizes)", _sums(offsets, sizes), 1, source.shape)
        wanted = source.replace(shape=(*sizes, *source.shape[len(sizes) :]))
        if self.result.type is not wanted:
            raise self.error(f"expected result type to be '{wanted}'")
        for dim, (size, (whole, scalable)) in enumerate(zip(sizes, dims_of(source), strict=False)):
            _check_scalable_size(self, dim, size, whole, scalable)


class InsertStridedSliceOp(Pure, name="vector.insert_strided_slice"):
    """`dest` with a box at `offsets` replaced. The stored vector fills the innermost dimensions."""

    value_to_store: Operand[Vector]
    dest: Operand[Vector]
    offsets: Attr[I64List]
    strides: Attr[I64List]
    result: Result[Vector] = same_type_as("dest")
    syntax = "$value_to_store `,` $dest attr-dict `:` type($value_to_store) `into` type($dest)"

    @property
    def sizes(self) -> tuple[int, ...]:
        """The size of the box in each dimension of `dest`."""
        stored = self.value_to_store.type
        return (1,) * (self.dest.type.rank - stored.rank) + stored.shape

    def verify(self) -> None:
        check_same_element(self, self.value_to_store, "operand #0")
        stored, dest = self.value_to_store.type, self.dest.type
        if len(self.offsets) != dest.rank:
            raise self.error("expected offsets of same size as destination vector rank")
        if len(self.strides) != stored.rank:
            raise self.error("expected strides of same size as source vector rank")
        if stored.rank > dest.rank:
            raise self.error("expected source rank to be no greater than destination rank")
        _check_range(self, "offsets", self.offsets, 0, dest.shape)
        _check_unit_strides(self, self.strides)
        _check_range(self, "sum(offsets, source vector shape)", _sums(self.offsets, self.sizes), 1, dest.shape)
        pairs = zip(dims_of(stored), dims_of(dest)[dest.rank - stored.rank :], strict=True)
        for dim, ((size, scalable), (whole, dest_scalable)) in enumerate(pairs):
            if scalable != dest_scalable:
                raise self.error(f"mismatching scalable flags (at source vector idx={dim})")
            _check_scalable_size(self, dim, size, whole, scalable)


def _check_scalable_size(op: Op, dim: int, size: int, whole: int, scalable: bool) -> None:
    if scalable and size != whole:
        wanted = "the corresponding base size from the input vector"
        raise op.error(f"expected size at idx={dim} to match {wanted} ({size} vs {whole})")


def _check_subvector(op: Op, pos: int, part: VectorType, whole: VectorType, fields: str, noun: str) -> None:
    if part.element is not whole.element:
        raise op.error(f"failed to verify that all of {{{fields}}} have same element type")
    if pos % part.num_elements:
        raise op.error(f"failed to verify that position is a multiple of the {noun} length.")


class ScalableExtractOp(Pure, name="vector.scalable.extract"):
    """The part of a scalable vector that starts at `pos`."""

    source: Operand[ScalableRow]
    pos: Attr[Int64]
    result: Result[Row]
    syntax = "$source `[` $pos `]` attr-dict `:` type($result) `from` type($source)"

    def verify(self) -> None:
        _check_subvector(self, self.pos, self.result.type, self.source.type, "source, result", "result")


class ScalableInsertOp(Pure, name="vector.scalable.insert"):
    """A scalable vector with the part that starts at `pos` replaced."""

    value_to_store: Operand[Row]
    dest: Operand[ScalableRow]
    pos: Attr[Int64]
    result: Result[ScalableRow] = same_type_as("dest")
    syntax = "$value_to_store `,` $dest `[` $pos `]` attr-dict `:` type($value_to_store) `into` type($dest)"

    def verify(self) -> None:
        _check_subvector(self, self.pos, self.value_to_store.type, self.dest.type, "valueToStore, dest", "source")


def _each_element(type: VectorType) -> list[Type] | None:
    return [type.element] * type.num_elements if type.num_elements <= _MAX_LISTED_ELEMENTS else None


_ELEMENTS = "shaped type '{}' matches 'elements' element count and types"


class FromElementsOp(Pure, name="vector.from_elements"):
    """A vector of the given elements, in row-major order."""

    elements: Operands = derived(_each_element, "dest", summary=_ELEMENTS.format("dest"))
    dest: Result[FixedVector]
    syntax = "$elements attr-dict `:` type($dest)"

    def verify(self) -> None:
        if not self.operand_uses:
            raise self.error(f"failed to verify that {_ELEMENTS.format('dest')}")


class ToElementsOp(Pure, name="vector.to_elements"):
    """The elements of a vector, in row-major order."""

    source: Operand[VectorType]
    elements: Results = derived(_each_element, "source", summary=_ELEMENTS.format("source"))
    syntax = "$source attr-dict `:` type($source)"
