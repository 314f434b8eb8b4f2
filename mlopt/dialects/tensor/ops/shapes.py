"""Querying and changing the shape or type of a tensor."""

from collections.abc import Sequence
from functools import reduce
from operator import mul
from typing import Annotated, Self

from mlopt.dialects.common.casts import Conversion, ShapeCast
from mlopt.dialects.common.reify import ReifiedSizes
from mlopt.dialects.common.reshapes import CollapseLike, ExpandLike, Groups, Regrouping, ReshapeLike, collapsed_shape
from mlopt.dialects.common.sizes import DimLike, RankLike, computed_size, folded_dim
from mlopt.interfaces import HasPreconditions, Mixed, Pure, split_mixed
from mlopt.ir import (
    DYNAMIC,
    AffineMap,
    AffineSymbol,
    Builder,
    FloatType,
    IntegerType,
    RankedTensorType,
    RankedType,
    TensorType,
    Type,
    Value,
    bit_width,
    compatible_shapes,
    element_type,
)
from mlopt.ods import Constraint, Operand, Result, is_signless_or_index
from mlopt.ods.constraints import narrowed

NumberTensor = Annotated[
    TensorType,
    narrowed(
        TensorType,
        "tensor of signless integer or unsigned integer or signed integer or floating-point values",
        lambda type: isinstance(type.element, IntegerType | FloatType),
    ),
]
TensorWithDims = Annotated[
    TensorType, narrowed(TensorType, "non-0-ranked or unranked tensor", lambda type: getattr(type, "rank", None) != 0)
]
ShapeTensor = Annotated[
    RankedTensorType,
    Constraint(
        "1D tensor of signless integer or index values",
        lambda type: isinstance(type, RankedTensorType) and type.rank == 1 and is_signless_or_index(type.element),
    ),
]
AnyTensor = Annotated[
    TensorType, Constraint("tensor of any type values", lambda type: isinstance(type, TensorType), kind=TensorType)
]


class CastOp(ShapeCast, name="tensor.cast"):
    """The same tensor, under a type that says more or less about its sizes."""

    source: Operand[AnyTensor]
    dest: Result[AnyTensor]

    @classmethod
    def can_cast(cls, source: Type, target: Type) -> bool:
        return element_type(source) is element_type(target) and compatible_shapes([source, target])


class BitcastOp(Conversion, name="tensor.bitcast"):
    """The same bits, as elements of another type of the same width."""

    source: Operand[NumberTensor]
    dest: Result[NumberTensor]

    @classmethod
    def can_cast(cls, source: Type, target: Type) -> bool:
        same_width = bit_width(element_type(source)) == bit_width(element_type(target))
        return same_width and compatible_shapes([source, target])


class DimOp(DimLike, name="tensor.dim"):
    """The size of dimension `index` of `source`."""

    source: Operand[TensorWithDims]


class RankOp(RankLike, name="tensor.rank"):
    """The number of dimensions of a tensor."""

    tensor: Operand[TensorType]
    syntax = "$tensor attr-dict `:` type($tensor)"
    result_name = "rank"


def may_reshape(*types: TensorType) -> bool:
    """Whether they may all have the same number of elements."""
    return len({type.num_elements for type in types if isinstance(type, RankedType) and type.has_static_shape}) <= 1


class ReshapeOp(ReshapeLike, Pure, HasPreconditions, name="tensor.reshape"):
    """The same elements, with the sizes that `shape` holds."""

    source: Operand[AnyTensor]
    shape: Operand[ShapeTensor]
    result: Result[AnyTensor]

    def verify(self) -> None:
        if not may_reshape(self.source.type, self.result.type):
            raise self.error("source and destination tensor should have the same number of elements")
        self.verify_shape_length()


class TensorRegrouping(Regrouping):
    src: Operand[RankedTensorType]
    result: Result[RankedTensorType]

    def verify_groups(self, expanded: RankedTensorType, collapsed: RankedTensorType) -> None:
        groups = self.reassociation
        if expanded.rank < collapsed.rank:
            raise self.error(
                f"expected the expanded type, '{expanded}' to have a higher (or same) rank "
                f"than the collapsed type, '{collapsed}'."
            )
        if collapsed.rank != len(groups):
            raise self.error(
                f"expected collapsed rank ({collapsed.rank}) to equal the number of reassociation maps ({len(groups)})."
            )
        self._verify_partition(expanded.rank)
        expected = RankedTensorType(expanded.element, collapsed_shape(expanded.shape, groups))
        for dim, (wanted, size) in enumerate(zip(expected.shape, collapsed.shape, strict=True)):
            if wanted == DYNAMIC != size:
                raise self.error(
                    f"expected dimension {dim} of collapsed type to be dynamic since one or more of the "
                    "corresponding dimensions in the expanded type is dynamic"
                )
            if wanted != size:
                raise self.error(f"expected dimension {dim} of collapsed type to be static value of {wanted}")
        if expected.element is not collapsed.element:
            raise self.error(f"expected collapsed type to be '{expected}', but got '{collapsed}'")

    def _verify_partition(self, rank: int) -> None:
        groups = self.reassociation
        count = max((dim for group in groups for dim in group), default=0) + 1
        if groups and count != rank:
            raise self.error(
                f"expected reassociation map #0 to have size equal to the expanded rank ({rank}), but it is  {count}."
            )
        start = 0
        for index, group in enumerate(groups):
            if not group or tuple(group) != tuple(range(start, start + len(group))):
                raise self.error(f"expected reassociation map #{index} to be valid and contiguous.")
            start += len(group)


class CollapseShapeOp(TensorRegrouping, CollapseLike, ReifiedSizes, name="tensor.collapse_shape"):
    """The same elements, with each group of dimensions made one."""

    result_name = "collapsed"

    @classmethod
    def of(cls, src: Value, groups: Groups, type: Type | None = None) -> Self:
        type = type or src.type.replace(shape=collapsed_shape(src.shape, groups))
        return cls(src=src, reassociation=groups, result=type)

    def result_sizes(self, builder: Builder) -> Sequence[Sequence[Mixed]]:
        def product(dims: Sequence[int]) -> Mixed:
            formula = AffineMap(0, len(dims), (reduce(mul, map(AffineSymbol, range(len(dims)))),))
            return computed_size(builder, formula, [folded_dim(builder, self.src, dim) for dim in dims])

        pairs = zip(self.result.type.shape, self.reassociation, strict=True)
        return [[product(group) if size == DYNAMIC else size for size, group in pairs]]

    def verify(self) -> None:
        if not all(self.reassociation):
            raise self.error("reassociation indices must not be empty")
        self.verify_groups(self.src.type, self.result.type)


class ExpandShapeOp(TensorRegrouping, ExpandLike, name="tensor.expand_shape"):
    """The same elements, with each dimension split into a group of them."""

    result_name = "expanded"

    @classmethod
    def of(cls, src: Value, groups: Groups, sizes: Sequence[Mixed], type: Type | None = None) -> Self:
        static, dynamic = split_mixed(sizes)
        type = type or src.type.replace(shape=static)
        return cls(src=src, reassociation=groups, output_shape=dynamic, static_output_shape=static, result=type)

    def verify(self) -> None:
        self.verify_output_shape("dims")
        self.verify_groups(self.result.type, self.src.type)
