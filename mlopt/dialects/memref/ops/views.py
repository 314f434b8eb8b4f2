"""Ops that look at the same memory in another way."""

from collections.abc import Sequence
from typing import Annotated, Self

from mlopt.dialects.common.casts import Conversion, ShapeCast
from mlopt.dialects.common.sizes import verify_dynamic_sizes
from mlopt.dialects.common.slices import (
    OFFSETS,
    SIZES,
    STRIDES,
    HasSource,
    SliceOfSource,
    SliceOp,
    dropped_unit_dims,
)
from mlopt.dialects.memref.layouts import (
    drop_dims,
    dropped_view_dims,
    rank_reduced_subview_type,
    strided_layout,
    subview_type,
    transposed_type,
)
from mlopt.dialects.memref.ops.constraints import AnyMemRef, StridedMemRef, memref_that
from mlopt.interfaces import (
    HasPreconditions,
    Mixed,
    Pure,
    SameOperandsAndResultShape,
    Slice,
    ViewLike,
    is_within,
    join_mixed,
    slice_is_within,
)
from mlopt.ir import (
    DYNAMIC,
    I8,
    AffineMap,
    BaseMemRefType,
    FloatType,
    IndexType,
    IntegerType,
    MemRefType,
    Type,
    Value,
    compatible_shapes,
    compatible_sizes,
)
from mlopt.ods import Attr, Operand, Operands, Result
from mlopt.syntax import AffineSyntax, OpState, Printer
from mlopt.syntax.read_affine import bind_names

Bytes = Annotated[
    MemRefType, memref_that("1D memref of 8-bit signless integer values", lambda t: t.rank == 1 and t.element is I8)
]


class MemRefConversion(Conversion, SameOperandsAndResultShape, ViewLike):
    source: Operand[AnyMemRef]
    dest: Result[AnyMemRef]


class CastOp(MemRefConversion, ShapeCast, name="memref.cast"):
    """The same buffer, under a type that says more or less about its sizes and layout."""

    @classmethod
    def can_cast(cls, source: Type, target: Type) -> bool:
        if not (isinstance(source, BaseMemRefType) and isinstance(target, BaseMemRefType)):
            return False
        if source.element is not target.element or source.space is not target.space:
            return False
        if not (isinstance(source, MemRefType) and isinstance(target, MemRefType)):
            return source.has_rank or target.has_rank
        return compatible_shapes([source, target]) and (source.layout is target.layout or _may_agree(source, target))


def _may_agree(source: MemRefType, target: MemRefType) -> bool:
    """Whether two layouts could be the same at run time."""
    first, second = source.strided, target.strided
    if first is None or second is None:
        return False
    pairs = zip((first.offset, *first.strides), (second.offset, *second.strides), strict=True)
    return all(map(compatible_sizes, pairs))


class MemorySpaceCastOp(MemRefConversion, name="memref.memory_space_cast"):
    """The same buffer, addressed in another memory space."""

    result_name = "memspacecast"

    @classmethod
    def can_cast(cls, source: Type, target: Type) -> bool:
        return isinstance(target, BaseMemRefType) and source.replace(memory_space=target.space) is target


class SubViewOp(SliceOfSource, ViewLike, Pure, HasPreconditions, name="memref.subview"):
    """A view of the part of `source` that the offsets, sizes and strides select."""

    source: Operand[MemRefType]
    result: Result[MemRefType]
    result_name = "subview"

    @staticmethod
    def inferred_type(source: Value, slice: Slice) -> Type:
        return subview_type(source.type_as(MemRefType), *slice)

    def type_for_source(self, source: MemRefType) -> MemRefType | None:
        return rank_reduced_subview_type(self.result.type.shape, source, *self.slice)

    @property
    def whole_type(self) -> MemRefType:
        return self.source.type

    @property
    def unreduced_type(self) -> MemRefType:
        """The result's type if it kept all dimensions."""
        return subview_type(self.source.type, self.static_offsets, self.static_sizes, self.static_strides)

    @property
    def dropped_dims(self) -> list[int]:
        full, result = self.unreduced_type, self.result.type
        if full.rank == result.rank:
            return []
        # Where dynamic steps leave a choice, the source's own strides settle it as they do in mlir-opt.
        hint = dropped_view_dims(full.replace(layout=self.source.type.strided), result)
        if hint and drop_dims(full, hint).strided is result.strided:
            return hint
        dropped = dropped_view_dims(full, result)
        assert dropped is not None
        return dropped

    @property
    def preconditions_hold(self) -> bool:
        return slice_is_within(self.slice, self.whole_type.shape)

    def verify(self) -> None:
        source, result = self.source.type, self.result.type
        if source.space is not result.space:
            raise self.loc.error(
                f"different memory spaces specified for base memref type '{source}' and subview memref type '{result}'"
            )
        if not source.strided:
            raise self.loc.error(f"base type '{source}' is not strided")
        if expectation := self._unmet_expectation():
            raise self.loc.error(f"expected result {expectation}, but got '{result}'")
        self.verify_bounds()

    def _unmet_expectation(self) -> str | None:
        full, result = self.unreduced_type, self.result.type
        mismatch = "type to be '{}' or a rank-reduced version. (mismatch of result {})"
        if result.rank > full.rank:
            return "rank to be smaller or equal to the source rank"
        if dropped_unit_dims(full.shape, result.shape) is None:
            return mismatch.format(full, "sizes")
        if result.element is not full.element:
            return f"element type to be '{full.element}'"
        layout = result.strided
        if not layout or layout.offset != strided_layout(full).offset or dropped_view_dims(full, result) is None:
            return mismatch.format(full, "layout")
        return None


class ReinterpretCastOp(SliceOp, HasSource, ViewLike, Pure, name="memref.reinterpret_cast"):
    """A view of the buffer under `source`. The offset and strides of `source` itself play no part."""

    source: Operand[AnyMemRef]
    result: Result[StridedMemRef]
    syntax = f"""
        $source `to` `offset` `` `:` {OFFSETS} `,` `sizes` `` `:` {SIZES} `,` `strides` `` `:` {STRIDES}
        attr-dict `:` type($source) `to` type($result)
    """
    result_name = "reinterpret_cast"

    @classmethod
    def of(cls, source: Value, offset: Mixed, sizes: Sequence[Mixed], strides: Sequence[Mixed], type: Type) -> Self:
        return cls(source=source, result=type, **cls.slice_fields([offset], sizes, strides))

    @property
    def whole_type(self) -> MemRefType:
        return self.result.type

    @property
    def num_offsets(self) -> int:
        return 1

    def verify(self) -> None:
        source, result = self.source.type, self.result.type
        both = f"specified for source type '{source}' and result memref type '{result}'"
        if source.space is not result.space:
            raise self.loc.error(f"different memory spaces {both}")
        if source.element is not result.element:
            raise self.loc.error(f"different element types {both}")
        layout = strided_layout(result)
        for noun, given, declared in (
            ("size", self.static_sizes, result.shape),
            ("offset", self.static_offsets, (layout.offset,)),
            ("stride", self.static_strides, layout.strides),
        ):
            for dim, (wanted, found) in enumerate(zip(given, declared, strict=True)):
                if found not in (wanted, DYNAMIC):
                    value, where = "dynamic" if wanted == DYNAMIC else wanted, f" in dim = {dim}" * (noun != "offset")
                    raise self.loc.error(f"expected result type with {noun} = {value} instead of {found}{where}")


class TransposeOp(ViewLike, Pure, name="memref.transpose"):
    """A view of `source` with its dimensions permuted."""

    source: Operand[StridedMemRef]
    permutation: Attr[AffineMap]
    result: Result[StridedMemRef]
    syntax = "$source custom<permutation>($permutation) attr-dict `:` type($source) `to` type($result)"
    result_name = "transpose"

    @classmethod
    def parse_permutation(cls, state: OpState, field: str, dims: list[str], *exprs: AffineSyntax) -> None:
        resolve = bind_names(state.reader, dims, [])
        state.set(field, AffineMap(len(dims), 0, tuple(expr.build(state.reader, resolve) for expr in exprs)))

    def print_permutation(self, printer: Printer, field: str) -> str:
        return self.permutation.body

    def verify(self) -> None:
        source, result = self.source.type, self.result.type
        if not self.permutation.is_permutation:
            raise self.error("expected a permutation map")
        if self.permutation.num_dims != source.rank:
            raise self.error("expected a permutation map of same rank as the input")
        expected = transposed_type(source, self.permutation)
        if result.replace(layout=result.strided) is not expected:
            raise self.error(
                f"result type '{result}' is not equivalent to the canonical transposed input type '{expected}'"
            )


class ViewOp(ViewLike, Pure, HasPreconditions, name="memref.view"):
    """The bytes of `source` from `byte_shift` on, as a contiguous buffer of any type."""

    source: Operand[Bytes]
    byte_shift: Operand[IndexType]
    sizes: Operands[IndexType]
    result: Result[MemRefType]
    syntax = "$source `[` $byte_shift `]` `` `[` $sizes `]` attr-dict `:` type($source) `to` type($result)"
    result_name = "view"

    @property
    def mixed_sizes(self) -> list[Mixed]:
        return join_mixed(self.result.type.shape, self.sizes)

    @property
    def preconditions_hold(self) -> bool:
        type = self.result.type
        if not type.has_static_shape or not isinstance(type.element, IntegerType | FloatType):
            return False
        return is_within(self.byte_shift, self.source.type.shape[0], type.num_elements * -(-type.element.width // 8))

    def verify(self) -> None:
        source, result = self.source.type, self.result.type
        for role, type in (("base", source), ("result", result)):
            if not type.has_identity_layout:
                raise self.loc.error(f"unsupported map for {role} memref type '{type}'")
        if source.space is not result.space:
            raise self.loc.error(
                f"different memory spaces specified for base memref type '{source}' and view memref type '{result}'"
            )
        verify_dynamic_sizes(self, result, self.sizes)
