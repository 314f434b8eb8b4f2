"""Ops that give the same elements another shape."""

from collections.abc import Sequence
from math import prod
from typing import Annotated, get_args

from mlopt.dialects.common.mixed import MixedLists
from mlopt.dialects.common.reify import ReifiedSizes
from mlopt.interfaces import HasPreconditions, Mixed, Pure, join_mixed
from mlopt.interfaces.destinations import Reshaping
from mlopt.ir import DYNAMIC, Builder, IndexType, RankedType, ShapedType
from mlopt.ods import Attr, I64Array, I64List, Op, Operand, Operands, Result, array_kind

Groups = Sequence[Sequence[int]]
"""For each dimension of a collapsed shape, the dimensions of the expanded shape that make it up."""

Reassociation = Annotated[Groups, array_kind(get_args(I64List)[-1], "Array of 64-bit integer array attributes")]


def collapsed_shape(shape: Sequence[int], groups: Groups) -> tuple[int, ...]:
    grouped = ([shape[dim] for dim in group] for group in groups)
    return tuple(DYNAMIC if DYNAMIC in sizes else prod(sizes) for sizes in grouped)


class Regrouping(Pure, Reshaping):
    """Merges or splits neighbouring dimensions."""

    src: Operand[RankedType]
    reassociation: Attr[Reassociation]
    result: Result[RankedType]


class CollapseLike(Regrouping):
    syntax = "$src $reassociation attr-dict `:` type($src) `into` type($result)"


class ExpandLike(Regrouping, MixedLists, ReifiedSizes, HasPreconditions):
    output_shape: Operands[IndexType]
    static_output_shape: Attr[I64Array]
    syntax = """
        $src $reassociation `output_shape` custom<mixed_list>($output_shape, $static_output_shape)
        attr-dict `:` type($src) `into` type($result)
    """

    @property
    def mixed_output_shape(self) -> list[Mixed]:
        return join_mixed(self.static_output_shape, self.output_shape)

    def result_sizes(self, builder: Builder) -> Sequence[Sequence[Mixed]]:
        return [self.mixed_output_shape]

    @property
    def preconditions_hold(self) -> bool:
        return DYNAMIC not in (*self.src.type.shape, *self.static_output_shape)

    def verify_output_shape(self, noun: str) -> None:
        static, rank = self.static_output_shape, self.result.type.rank
        if len(static) != rank:
            raise self.error(
                f"expected number of static shape {noun} to be equal to the output rank ({rank}) "
                f"but found {len(static)} inputs instead"
            )
        if static.count(DYNAMIC) != len(self.output_shape):
            raise self.error(
                "mismatch in dynamic dims in output_shape and static_output_shape: static_output_shape has "
                f"{static.count(DYNAMIC)} dynamic dims while output_shape has {len(self.output_shape)} values"
            )


class ReshapeLike(Op):
    """`source` with the sizes that `shape` holds."""

    source: Operand[ShapedType]
    shape: Operand[RankedType]
    result: Result[ShapedType]
    syntax = "$source `(` $shape `)` attr-dict `:` `(` type($source) `,` type($shape) `)` `->` type($result)"
    result_name = "reshape"

    def verify(self) -> None:
        if self.source.type.element is not self.result.type.element:
            raise self.error(f"element types of source and destination {self.dialect} types should be the same")

    def verify_shape_length(self) -> None:
        result, (length,) = self.result.type, self.shape.type.shape
        if result.has_rank and length == DYNAMIC:
            raise self.error(
                f"cannot use shape operand with dynamic length to reshape to statically-ranked {self.dialect} type"
            )
        if isinstance(result, RankedType) and length != result.rank:
            raise self.error(f"length of shape operand differs from the result's {self.dialect} rank")
