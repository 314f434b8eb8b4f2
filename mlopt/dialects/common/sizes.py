"""Asking a tensor or memref for its sizes."""

from collections.abc import Sequence
from functools import reduce
from operator import add

from mlopt.dialects.arith.ops import index_value
from mlopt.dialects.common.lookup import op_for
from mlopt.interfaces import GivesSize, Mixed, NoEffects, Pure, constant_int
from mlopt.ir import DYNAMIC, AffineDim, AffineMap, Builder, IndexType, RankedType, Value
from mlopt.ods import Op, Operand, Result, optional


class DimLike(NoEffects, GivesSize):
    """The size of dimension `index` of `source`."""

    source: Operand
    index: Operand[IndexType]
    result: Result[IndexType] = optional()
    syntax = "attr-dict $source `,` $index `:` type($source)"
    result_name = "dim"

    @property
    def dim(self) -> int | None:
        """The index, if it is a constant and known to be in range."""
        index, type = constant_int(self.index), self.source.type
        return index if index is not None and isinstance(type, RankedType) and 0 <= index < type.rank else None

    @property
    def is_speculatable(self) -> bool:
        return self.dim is not None


class RankLike(Pure, GivesSize):
    """The rank of its operand."""

    result: Result[IndexType]


def new_dim(builder: Builder, value: Value, dim: Mixed) -> Op:
    """A detached `tensor.dim` or `memref.dim`, whichever suits `value`."""
    return op_for(value.type, "dim")(source=value, index=index_value(builder, dim))


def folded_dim(builder: Builder, value: Value, dim: Mixed) -> Value:
    """A size as an SSA value, taken from the op that defines `value` where that is possible."""
    from mlopt.rewrite import Rewriter  # A run without passes loads this module too.

    rewriter = builder if isinstance(builder, Rewriter) else Rewriter(builder.point, builder.loc)
    return rewriter.folded(new_dim(builder, value, dim))


def size_of(builder: Builder, value: Value, dim: int) -> Mixed:
    size = value.shape[dim]
    return folded_dim(builder, value, dim) if size == DYNAMIC else size


def sizes_of(builder: Builder, value: Value) -> list[Mixed]:
    return [size_of(builder, value, dim) for dim in range(value.rank)]


def computed_size(builder: Builder, formula: AffineMap, operands: Sequence[Mixed]) -> Mixed:
    # The affine dialect builds on this module, and most runs never need it.
    from mlopt.dialects.affine.compose import composed_apply

    return composed_apply(builder, formula, operands)


def sum_of_sizes(builder: Builder, terms: Sequence[Mixed]) -> Mixed:
    return computed_size(builder, AffineMap(len(terms), 0, (reduce(add, map(AffineDim, range(len(terms)))),)), terms)


def verify_dynamic_sizes(op: Op, type: RankedType, sizes: Sequence[Value]) -> None:
    if len(sizes) != len(type.dynamic_dims):
        raise op.error(f"incorrect number of dynamic sizes, has {len(sizes)}, expected {len(type.dynamic_dims)}")


def dynamic_sizes_of(builder: Builder, value: Value, type: RankedType | None = None) -> list[Value]:
    """A new `dim` of `value` for each dynamic size of `type`, which is by default its own."""
    return [builder.value(new_dim(builder, value, dim)) for dim in (type or value.type_as(RankedType)).dynamic_dims]
