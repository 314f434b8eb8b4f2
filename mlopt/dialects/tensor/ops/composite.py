"""Ops that assemble a tensor from several parts: pad, concat, gather and scatter."""

from collections.abc import Sequence
from functools import reduce
from itertools import pairwise
from typing import Annotated, Self

from mlopt.dialects.common.mixed import MixedLists
from mlopt.dialects.common.reify import ReifiedSizes
from mlopt.dialects.common.sizes import folded_dim, new_dim, sum_of_sizes
from mlopt.dialects.common.slices import without_dims
from mlopt.dialects.tensor.ops.elements import YieldOp
from mlopt.interfaces import (
    ConstantLike,
    HasPreconditions,
    Mixed,
    Pure,
    RecursiveEffects,
    SingleBlock,
    are_sizes,
    join_mixed,
    split_mixed,
)
from mlopt.interfaces.destinations import FreshTensor
from mlopt.ir import (
    DYNAMIC,
    INDEX,
    Builder,
    IndexType,
    RankedTensorType,
    Region,
    Type,
    Value,
    compatible_sizes,
)
from mlopt.ir.layouts import add_sizes
from mlopt.ods import (
    Attr,
    Body,
    Constraint,
    Flag,
    I64Array,
    Int64,
    Operand,
    Operands,
    Result,
    is_signless_or_index,
    optional,
    region,
)

IndexTensor = Annotated[
    RankedTensorType,
    Constraint(
        "ranked tensor of signless integer or index values",
        lambda type: isinstance(type, RankedTensorType) and is_signless_or_index(type.element),
    ),
]


def padded_shape(shape: Sequence[int], low: Sequence[int], high: Sequence[int]) -> tuple[int, ...]:
    return tuple(reduce(add_sizes, terms) for terms in zip(shape, low, high, strict=True))


def concatenated_shape(shapes: Sequence[Sequence[int]], axis: int) -> tuple[int, ...]:
    """`DYNAMIC` is less than any size, so `max` finds a static one."""
    columns = enumerate(zip(*shapes, strict=True))
    return tuple(reduce(add_sizes, sizes) if dim == axis else max(sizes) for dim, sizes in columns)


class PadOp(SingleBlock, MixedLists, ReifiedSizes, RecursiveEffects, HasPreconditions, FreshTensor, name="tensor.pad"):
    """`source` with a margin, whose elements `region` computes from their indices."""

    source: Operand[RankedTensorType]
    low: Operands[IndexType]
    high: Operands[IndexType]
    static_low: Attr[I64Array]
    static_high: Attr[I64Array]
    nofold: Flag = optional()
    result: Result[RankedTensorType]
    body: Body = region(blocks=1)
    syntax = """
        $source (`nofold` $nofold^)?
        `low` `` custom<mixed_list>($low, $static_low) `high` `` custom<mixed_list>($high, $static_high)
        $body attr-dict `:` type($source) `to` type($result)
    """
    result_name = "padded"
    implicit_terminator = YieldOp

    @classmethod
    def of(
        cls, source: Value, low: Sequence[Mixed], high: Sequence[Mixed], body: Region, type: Type | None = None
    ) -> Self:
        (static_low, lows), (static_high, highs) = split_mixed(low), split_mixed(high)
        type = type or source.type.replace(shape=padded_shape(source.shape, static_low, static_high))
        return cls(
            source=source, low=lows, high=highs, static_low=static_low, static_high=static_high, body=body, result=type
        )

    @property
    def mixed_low(self) -> list[Mixed]:
        return join_mixed(self.static_low, self.low)

    @property
    def mixed_high(self) -> list[Mixed]:
        return join_mixed(self.static_high, self.high)

    @property
    def padding_value(self) -> Value | None:
        """What fills the margin, if that is one value: a constant, or one from outside the op."""
        (value,) = self.body.entry.terminator.operands
        return value if isinstance(value.op, ConstantLike) or value.block is not self.body.entry else None

    def result_sizes(self, builder: Builder) -> Sequence[Sequence[Mixed]]:
        dims = enumerate(zip(self.result.type.shape, self.mixed_low, self.mixed_high, strict=True))
        return [[
            sum_of_sizes(builder, [folded_dim(builder, self.source, dim), low, high]) if size == DYNAMIC else size
            for dim, (size, low, high) in dims
        ]]  # fmt: skip

    @property
    def preconditions_hold(self) -> bool:
        return are_sizes([*self.mixed_low, *self.mixed_high])

    def verify(self) -> None:
        source, result = self.source.type, self.result.type
        if not source.rank == len(self.static_low) == len(self.static_high):
            raise self.loc.error(
                f"failed to infer expectedType from sourceType '{source}', specified resultType is '{result}'"
            )
        shape = padded_shape(source.shape, self.static_low, self.static_high)
        if len(shape) != result.rank or any(a not in (b, DYNAMIC) for a, b in zip(shape, result.shape, strict=True)):
            expected = RankedTensorType(source.element, shape)
            raise self.loc.error(f"specified type '{result}' does not match the inferred type '{expected}'")
        self.verify_mixed_list("low padding", source.rank, self.static_low, self.low)
        self.verify_mixed_list("high padding", source.rank, self.static_high, self.high)

    def verify_regions(self) -> None:
        block, type = self.body.entry, self.result.type
        if len(block.args) != type.rank:
            raise self.loc.error(f"expected the block to have {type.rank} arguments")
        for arg in block.args:
            if arg.type is not INDEX:
                raise self.error(f"expected block argument {arg.index + 1} to be an index")
        if block.terminator.operand_types != (type.element,):
            raise self.error("expected yield type to match shape element type")


class ConcatOp(ReifiedSizes, Pure, HasPreconditions, FreshTensor, name="tensor.concat"):
    """The inputs, joined along `dim`."""

    dim: Attr[Int64]
    inputs: Operands[RankedTensorType]
    result: Result[RankedTensorType]
    syntax = "`dim` `(` $dim `)` $inputs attr-dict `:` functional-type($inputs, $result)"
    result_name = "concat"

    @property
    def inferred_shape(self) -> tuple[int, ...]:
        return concatenated_shape([input.type.shape for input in self.inputs], self.dim)

    def result_sizes(self, builder: Builder) -> Sequence[Sequence[Mixed]]:
        sizes: list[Mixed] = list(map(max, self.result.type.shape, self.inferred_shape))
        for dim, size in enumerate(sizes):
            if size == DYNAMIC and dim != self.dim:
                sizes[dim] = builder.value(new_dim(builder, self.inputs[0], dim))
        if sizes[self.dim] == DYNAMIC:
            sizes[self.dim] = sum_of_sizes(builder, [folded_dim(builder, input, self.dim) for input in self.inputs])
        return [sizes]

    @property
    def preconditions_hold(self) -> bool:
        return all(dim == self.dim for value in self.inputs for dim in value.type.dynamic_dims)

    def verify(self) -> None:
        types, result = [input.type for input in self.inputs], self.result.type
        if not types:
            raise self.error("requires at least one input")
        if any(type.rank != result.rank for type in types):
            raise self.error("rank of concatenated inputs must match result rank")
        if any(type.element is not result.element for type in types):
            raise self.error("inputs and result element type must match")
        if not 0 <= self.dim < result.rank:
            raise self.error("concatenation dim must be less than the tensor rank")
        for dim in range(result.rank):
            if dim != self.dim and not compatible_sizes(type.shape[dim] for type in types):
                raise self.error(f"static concatenation size mismatch along non-concatenated dimension {dim}")
        if not all(map(compatible_sizes, zip(self.inferred_shape, result.shape, strict=True))):
            inferred = RankedTensorType(result.element, self.inferred_shape)
            raise self.error(f"result type '{result}'does not match inferred shape '{inferred}' static sizes")


class Indexed(Pure, HasPreconditions):
    """Addresses slices of a tensor by coordinates, which lie along the last dimension of `indices`."""

    def verify_dims(self, dims: Sequence[int], whole: RankedTensorType, indices: RankedTensorType, role: str) -> None:
        name = f"{self.name.partition('.')[2]}_dims"
        if not dims:
            raise self.error(f"{name} must be non-empty")
        if len(dims) > whole.rank:
            raise self.error(f"{name} overflow {role} rank")
        if indices.shape[-1:] != (len(dims),):
            raise self.error(f"{name} length must match the size of last dimension of indices")
        for dim in dims:
            if dim < 0:
                raise self.error(f"{name} value must be non-negative")
            if dim >= whole.rank:
                raise self.error(f"{name} value must be smaller than {role} rank")
        if any(a >= b for a, b in pairwise(dims)):
            raise self.error(f"{name} values must be strictly increasing")

    def verify_slices(
        self, dims: Sequence[int], whole: RankedTensorType, indices: RankedTensorType, slices: Type, role: str
    ) -> None:
        batch = indices.shape[:-1]
        full = whole.replace(shape=(*batch, *(1 if dim in dims else size for dim, size in enumerate(whole.shape))))
        reduced = whole.replace(shape=batch + without_dims(whole.shape, dims))
        if slices not in (full, reduced):
            raise self.error(
                f"{role} type mismatch: expected '{full}' or its rank-reduced variant '{reduced}' (got: '{slices}')"
            )


class GatherOp(Indexed, name="tensor.gather"):
    """The slices of `source` at the coordinates that `indices` holds."""

    source: Operand[RankedTensorType]
    indices: Operand[IndexTensor]
    gather_dims: Attr[I64Array]
    unique: Flag = optional()
    result: Result[RankedTensorType]
    syntax = """
        $source `[` $indices `]` `gather_dims` `(` $gather_dims `)` (`unique` $unique^)?
        attr-dict `:` `(` type($source) `,` type($indices) `)` `->` type($result)
    """
    result_name = "gather"

    def verify(self) -> None:
        self.verify_dims(self.gather_dims, self.source.type, self.indices.type, "source")
        self.verify_slices(self.gather_dims, self.source.type, self.indices.type, self.result.type, "result")


class ScatterOp(Indexed, name="tensor.scatter"):
    """`dest` with the slices of `source` at the coordinates that `indices` holds."""

    source: Operand[RankedTensorType]
    dest: Operand[RankedTensorType]
    indices: Operand[IndexTensor]
    scatter_dims: Attr[I64Array]
    unique: Flag = optional()
    result: Result[RankedTensorType]
    syntax = """
        $source `into` $dest `[` $indices `]` `scatter_dims` `(` $scatter_dims `)` (`unique` $unique^)?
        attr-dict `:` `(` type($source) `,` type($dest) `,` type($indices) `)` `->` type($result)
    """
    result_name = "scatter"

    def verify(self) -> None:
        self.verify_dims(self.scatter_dims, self.dest.type, self.indices.type, "dest")
        if not self.unique:
            raise self.error("requires 'unique' attribute to be set")
        self.verify_slices(self.scatter_dims, self.dest.type, self.indices.type, self.source.type, "source")
