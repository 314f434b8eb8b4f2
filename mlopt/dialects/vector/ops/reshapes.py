"""Ops that repeat, reorder or reinterpret elements."""

from collections.abc import Sequence
from typing import Self

from mlopt.dialects.vector.ops.base import (
    POISON_INDEX,
    UNIT_DIM,
    Dim,
    FixedVector,
    Vector,
    check_same_element,
    dims_of,
    row_bits,
    vector_type,
)
from mlopt.interfaces import Pure, data_layout
from mlopt.ir import Type, Value, VectorType, element_type
from mlopt.ods import Attr, I64Array, Operand, Result, derived, reads_anywhere, same_type_as
from mlopt.ods.invariants import incompatible_result


def _spell(dim: Dim) -> str:
    return f"[{dim[0]}]" if dim[1] else str(dim[0])


def broadcast_fault(source: Type, target: VectorType) -> str | None:
    """Why `source` cannot be broadcast to `target`, if it cannot."""
    if not isinstance(source, VectorType):
        return None if source is target.element else "source type is not a vector"
    if source.rank > target.rank:
        return "source rank higher than destination rank"
    for have, want in zip(dims_of(source), dims_of(target)[target.rank - source.rank :], strict=True):
        if have not in (want, UNIT_DIM):
            return f"dimension mismatch ({_spell(have)} vs. {_spell(want)})"
    return None


class BroadcastOp(Pure, name="vector.broadcast"):
    """Repeats `source` along new leading dimensions, and stretches its unit dimensions."""

    source: Operand
    vector: Result[VectorType]
    syntax = "$source attr-dict `:` type($source) `to` type($vector)"

    def verify(self) -> None:
        check_same_element(self, self.source, "source operand")
        if fault := broadcast_fault(self.source.type, self.vector.type):
            raise self.error(fault)


class ShapeCastOp(Pure, name="vector.shape_cast"):
    """The same elements, in the same row-major order."""

    source: Operand[VectorType]
    result: Result[VectorType]
    syntax = "$source attr-dict `:` type($source) `to` type($result)"

    def verify(self) -> None:
        source, result = self.source.type, self.result.type
        if source.element is not result.element:
            raise self.error("has different source and result element types")
        for what, before, after in (
            ("elements", source.num_elements, result.num_elements),
            ("scalable dims", sum(source.scalable), sum(result.scalable)),
        ):
            if before != after:
                raise self.error(f"has different number of {what} at source ({before}) and result ({after})")


class BitCastOp(Pure, name="vector.bitcast"):
    """The same bits. The innermost dimension takes up a change of width."""

    source: Operand[VectorType]
    result: Result[VectorType]
    syntax = "$source attr-dict `:` type($source) `to` type($result)"

    @reads_anywhere
    def verify(self) -> None:
        source, result = self.source.type, self.result.type
        if source.rank != result.rank:
            raise self.error("failed to verify that all of {source, result} have same rank")
        for dim in range(source.rank - 1):
            if source.shape[dim] != result.shape[dim]:
                raise self.error(f"dimension size mismatch at: {dim}")
        layout = data_layout(self)
        if row_bits(source, layout) != row_bits(result, layout):
            unit = "minor 1-D vectors" if source.rank else "0-D vector element types"
            raise self.error(f"source/result bitwidth of the {unit} must be equal")


class TransposeOp(Pure, name="vector.transpose"):
    """Dimension i of the result is dimension `permutation[i]` of `vector`."""

    vector: Operand[VectorType]
    permutation: Attr[I64Array]
    result: Result[VectorType]
    syntax = "$vector `,` $permutation attr-dict `:` type($vector) `to` type($result)"

    @classmethod
    def of(cls, vector: Value, permutation: Sequence[int]) -> Self:
        dims = dims_of(vector.type)
        type = vector_type(element_type(vector.type), [dims[dim] for dim in permutation])
        return cls(vector=vector, permutation=permutation, result=type)

    def verify(self) -> None:
        check_same_element(self, self.vector, "operand")
        source, result, permutation = self.vector.type, self.result.type, self.permutation
        if source.rank != result.rank:
            raise self.error(f"vector result rank mismatch: {result.rank}")
        if len(permutation) != result.rank:
            raise self.error(f"transposition length mismatch: {len(permutation)}")
        for index, dim in enumerate(permutation):
            if not 0 <= dim < result.rank:
                raise self.error(f"transposition index out of range: {dim}")
            if dim in permutation[:index]:
                raise self.error(f"duplicate position index: {dim}")
            if result.shape[index] != source.shape[dim]:
                raise self.error(f"dimension size mismatch at: {dim}")


def _shuffled(v1: VectorType, mask: Sequence[int]) -> VectorType:
    return VectorType(v1.element, (len(mask), *v1.shape[1:]))


class ShuffleOp(Pure, name="vector.shuffle"):
    """The rows that `mask` picks from those of `v1` followed by those of `v2`."""

    v1: Operand[FixedVector]
    v2: Operand[FixedVector]
    mask: Attr[I64Array]
    vector: Result[Vector] = derived(_shuffled, "v1", "mask", summary=None)
    syntax = "$v1 `,` $v2 $mask attr-dict `:` type($v1) `,` type($v2)"

    def verify(self) -> None:
        check_same_element(self, self.v1, "first operand v1")
        check_same_element(self, self.v2, "second operand v2")
        v1, v2, result = self.v1.type, self.v2.type, self.vector.type
        if v1.rank != v2.rank or result.rank != max(v1.rank, 1):
            raise self.error("rank mismatch")
        if not v1.shape[1:] == v2.shape[1:] == result.shape[1:]:
            raise self.error("dimension mismatch")
        if not self.mask:
            raise self.error("invalid mask length")
        if len(self.mask) != result.shape[0]:
            raise self.error("mask length mismatch")
        rows = v1.shape[0] + v2.shape[0] if v1.rank else 2
        for number, row in enumerate(self.mask, 1):
            if not POISON_INDEX <= row < rows:
                raise self.error(f"mask index #{number} out of range")
        if result.is_scalable:
            raise incompatible_result(self, [_shuffled(v1, self.mask)])


def _doubled(type: VectorType) -> VectorType:
    return type.replace(shape=(*type.shape[:-1], 2 * type.shape[-1])) if type.rank else VectorType(type.element, (2,))


class InterleaveOp(Pure, name="vector.interleave"):
    """Alternates the elements of `lhs` and `rhs` along the innermost dimension."""

    lhs: Operand[VectorType]
    rhs: Operand[VectorType] = same_type_as("lhs")
    result: Result[Vector] = derived(_doubled, "lhs", summary="type of 'result' is double the width of the inputs")
    syntax = "$lhs `,` $rhs attr-dict `:` type($lhs) `->` type($result)"


class DeinterleaveOp(Pure, name="vector.deinterleave"):
    """The even and the odd elements along the innermost dimension."""

    source: Operand[Vector]
    res1: Result[Vector]
    res2: Result[Vector] = same_type_as("res1", summary=None)
    syntax = "$source attr-dict `:` type($source) `->` type($res1)"

    def result_names(self) -> Sequence[str]:
        return ("res1", "res2")

    def verify(self) -> None:
        source = self.source.type
        if source.shape[-1] % 2:
            fact = "the trailing dimension of the source vector has an even number of elements"
        elif _doubled(self.res1.type) is not source:
            fact = "the trailing dimension of the results is half the width of source trailing dimension"
        elif self.res1.type is not self.res2.type:
            fact = "all of {res1, res2} have same type"
        else:
            return
        raise self.error(f"failed to verify that {fact}")
