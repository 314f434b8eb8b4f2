"""Views that give the same elements another shape."""

from collections.abc import Iterable, Sequence
from math import prod
from typing import Annotated, Self

from mlopt.dialects.common.reshapes import CollapseLike, ExpandLike, Groups, Regrouping, ReshapeLike
from mlopt.dialects.memref.layouts import collapsed_type, expanded_type
from mlopt.dialects.memref.ops.constraints import AnyMemRef, StridedMemRef, memref_that
from mlopt.interfaces import Effect, HasEffects, Mixed, ViewLike, split_mixed
from mlopt.ir import DYNAMIC, MemRefType, Type, Value
from mlopt.ods import Operand, Result, is_signless_or_index

ShapeMemRef = Annotated[
    MemRefType,
    memref_that(
        "1D memref of signless integer or index values", lambda t: t.rank == 1 and is_signless_or_index(t.element)
    ),
]


class ReshapeOp(ReshapeLike, ViewLike, HasEffects, name="memref.reshape"):
    """A view of a contiguous buffer, with the sizes that `shape` holds."""

    source: Operand[AnyMemRef]
    shape: Operand[ShapeMemRef]
    result: Result[AnyMemRef]

    def effects(self) -> Iterable[Effect]:
        return (Effect("read", self.shape),)

    def verify(self) -> None:
        for role, type in (("source", self.source.type), ("result", self.result.type)):
            if isinstance(type, MemRefType) and not type.has_identity_layout:
                raise self.error(f"{role} memref type should have identity affine map")
        self.verify_shape_length()


class MemRefRegrouping(Regrouping, ViewLike):
    src: Operand[StridedMemRef]
    result: Result[StridedMemRef]

    def verify_groups(self, expanded: Sequence[int], collapsed: Sequence[int]) -> None:
        groups, count = self.reassociation, 0
        if len(groups) != len(collapsed):
            raise self.error(f"invalid number of reassociation groups: found {len(groups)}, expected {len(collapsed)}")
        for index, (group, size) in enumerate(zip(groups, collapsed, strict=True)):
            if not group:
                raise self.error("reassociation indices must not be empty")
            for dim in group:
                if dim != count:
                    raise self.error("reassociation indices must be contiguous")
                if dim >= len(expanded):
                    raise self.error(f"reassociation index {dim} is out of bounds")
                count += 1
            sizes = [expanded[dim] for dim in group]
            if (size == DYNAMIC) != (DYNAMIC in sizes):
                raise self.error(
                    f"collapsed dim ({index}) must be dynamic if and only if reassociation group is dynamic"
                )
            if size not in (DYNAMIC, prod(sizes)):
                raise self.error(f"collapsed dim size ({size}) must equal reassociation group size ({prod(sizes)})")
        if not groups and any(size != 1 for size in expanded):
            raise self.error("rank 0 memrefs can only be extended/collapsed with/from ones")
        if groups and count != len(expanded):
            raise self.error(
                f"expanded rank ({len(expanded)}) inconsistent with number of reassociation indices ({count})"
            )


class CollapseShapeOp(MemRefRegrouping, CollapseLike, name="memref.collapse_shape"):
    """A view in which each group of dimensions becomes one."""

    result_name = "collapse_shape"

    @classmethod
    def of(cls, src: Value, groups: Groups, type: Type | None = None) -> Self:
        type = type or collapsed_type(src.type_as(MemRefType), groups)
        assert type, f"{src.type} is not contiguous in {groups}"
        return cls(src=src, reassociation=groups, result=type)

    def type_for_source(self, source: MemRefType) -> MemRefType | None:
        return collapsed_type(source, self.reassociation, strict=True)

    def verify(self) -> None:
        source, result = self.src.type, self.result.type
        if source.rank < result.rank:
            raise self.error(
                f"has source rank {source.rank} and result rank {result.rank}. "
                f"This is not a collapse ({source.rank} < {result.rank})."
            )
        self.verify_groups(source.shape, result.shape)
        expected = collapsed_type(source, self.reassociation)
        if expected is None:
            raise self.error("invalid source layout map or collapsing non-contiguous dims")
        if expected is not result:
            raise self.error(f"expected collapsed type to be '{expected}' but found '{result}'")


class ExpandShapeOp(MemRefRegrouping, ExpandLike, name="memref.expand_shape"):
    """A view in which each dimension becomes a group of them."""

    result_name = "expand_shape"

    @classmethod
    def of(cls, src: Value, groups: Groups, sizes: Sequence[Mixed], type: Type | None = None) -> Self:
        static, dynamic = split_mixed(sizes)
        type = type or expanded_type(src.type_as(MemRefType), static, groups)
        return cls(src=src, reassociation=groups, output_shape=dynamic, static_output_shape=static, result=type)

    def type_for_source(self, source: MemRefType) -> MemRefType | None:
        return expanded_type(source, self.result.type.shape, self.reassociation)

    def verify(self) -> None:
        source, result = self.src.type, self.result.type
        if source.rank > result.rank:
            raise self.error(
                f"has source rank {source.rank} and result rank {result.rank}. "
                f"This is not an expansion ({source.rank} > {result.rank})."
            )
        self.verify_groups(result.shape, source.shape)
        expected = expanded_type(source, result.shape, self.reassociation)
        if expected is not result:
            raise self.error(f"expected expanded type to be '{expected}' but found '{result}'")
        self.verify_output_shape("bounds")
        for dim, (size, given) in enumerate(zip(result.shape, self.static_output_shape, strict=True)):
            if size not in (DYNAMIC, given):
                raise self.error(f"invalid output shape provided at pos {dim}")
