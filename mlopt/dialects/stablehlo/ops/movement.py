"""The ops that move, repeat or drop elements. A dynamic one takes as operands what its twin has as attributes."""

from collections.abc import Sequence

from mlopt.dialects.stablehlo.ops.attributes import Dims
from mlopt.dialects.stablehlo.ops.base import (
    COMPACT_TYPE,
    SIGNATURE,
    Extents,
    HloOp,
    StaticTensor,
    Tensor,
)
from mlopt.interfaces import NoEffects, Pure
from mlopt.ir import DYNAMIC, I32, types_of
from mlopt.ods import Attr, Int64, Operand, Operands, OptionalAttr, Result, optional
from mlopt.syntax import OpState, Printer, ValueRef


class MovingOp(HloOp, NoEffects):
    """Its result has elements of its operand."""

    operand: Operand[Tensor]
    result: Result[Tensor]

    @property
    def is_speculatable(self) -> bool:
        """Dynamic sizes may turn out not to fit."""
        return all(DYNAMIC not in value.shape for value in (*self.operands, self.result))

    @property
    def rank(self) -> int:
        return self.operand.rank

    def verify(self) -> None:
        is_same = self.operand.type.element is self.result.type.element
        self.require(is_same, "requires the same element type for its operand and its result")


class Counting(HloOp):
    iota_dimension: Attr[Int64]

    def verify(self) -> None:
        self.require_dims("iota_dimension", [self.iota_dimension], self.results[0].rank)


class IotaOp(Counting, Pure, name="stablehlo.iota"):
    """Each element is its own index along one dimension."""

    result: Result[StaticTensor]
    syntax = "`dim` `=` $iota_dimension attr-dict `:` type($result)"


class DynamicIotaOp(Counting, NoEffects, name="stablehlo.dynamic_iota"):
    """`iota`, of a shape that is computed."""

    output_shape: Operand[Extents]
    result: Result[Tensor]
    syntax = f"$output_shape `,` `dim` `=` $iota_dimension {SIGNATURE}"

    def verify(self) -> None:
        self.require_lengths(self.result.rank, output_shape=self.output_shape)


class GetDimensionSizeOp(HloOp, Pure, name="stablehlo.get_dimension_size"):
    """The size of one dimension."""

    operand: Operand[Tensor]
    dimension: Attr[Int64]
    result: Result[Tensor]
    syntax = f"$operand `,` `dim` `=` $dimension {SIGNATURE}"

    def verify(self) -> None:
        self.require_dims("dimension", [self.dimension], self.operand.rank)
        self.require_results((), I32)


class BroadcastingOp(MovingOp):
    @property
    def targets(self) -> Sequence[int]:
        """The dimension of the result that each one of the operand becomes. One of size 1 is repeated."""
        raise NotImplementedError

    def verify(self) -> None:
        self.require_lengths(self.rank, broadcast_dimensions=self.targets)
        self.require_dims("broadcast_dimensions", self.targets, self.result.rank)
        for dim, (size, target) in enumerate(zip(self.operand.shape, self.targets, strict=True)):
            if size != 1:
                self.require_size(f"dimension {dim} and its target", size, self.result.shape[target])


class BroadcastOp(BroadcastingOp, name="stablehlo.broadcast"):
    """Repeats the operand along new leading dimensions."""

    broadcast_sizes: Attr[Dims]
    syntax = f"$operand `,` `sizes` `=` $broadcast_sizes {SIGNATURE}"

    @property
    def targets(self) -> Sequence[int]:
        return range(len(self.broadcast_sizes), len(self.broadcast_sizes) + self.rank)

    def verify(self) -> None:
        self.require_results([*self.broadcast_sizes, *self.operand.shape])


class ListedBroadcastOp(BroadcastingOp):
    broadcast_dimensions: Attr[Dims]

    @property
    def targets(self) -> Sequence[int]:
        return self.broadcast_dimensions


class BroadcastInDimOp(ListedBroadcastOp, name="stablehlo.broadcast_in_dim"):
    """Spreads the operand over the result's shape."""

    result: Result[StaticTensor]
    syntax = f"$operand `,` `dims` `=` $broadcast_dimensions {SIGNATURE}"


class DynamicBroadcastInDimOp(ListedBroadcastOp, name="stablehlo.dynamic_broadcast_in_dim"):
    """`broadcast_in_dim`, to a shape that is computed."""

    output_dimensions: Operand[Extents]
    known_expanding_dimensions: OptionalAttr[Dims] = optional()
    known_nonexpanding_dimensions: OptionalAttr[Dims] = optional()
    syntax = f"$operand `,` $output_dimensions `,` `dims` `=` $broadcast_dimensions {SIGNATURE}"

    def verify(self) -> None:
        self.require_lengths(self.result.rank, output_dimensions=self.output_dimensions)
        known = [*(self.known_expanding_dimensions or ()), *(self.known_nonexpanding_dimensions or ())]
        self.require_dims("what is known about expansion", known, self.rank)


class ReshapingOp(MovingOp):
    def verify(self) -> None:
        source, result = self.operand.type, self.result.type
        if source.has_static_shape and result.has_static_shape and source.num_elements != result.num_elements:
            raise self.error(f"cannot make {result.num_elements} elements of {source.num_elements}")


class ReshapeOp(ReshapingOp, name="stablehlo.reshape"):
    """The same elements, in row-major order, in another shape."""

    result: Result[StaticTensor]
    syntax = f"$operand {SIGNATURE}"


class DynamicReshapeOp(ReshapingOp, name="stablehlo.dynamic_reshape"):
    """`reshape`, to a shape that is computed."""

    output_shape: Operand[Extents]
    syntax = f"$operand `,` $output_shape {SIGNATURE}"

    def verify(self) -> None:
        self.require_lengths(self.result.rank, output_shape=self.output_shape)


class TransposeOp(MovingOp, name="stablehlo.transpose"):
    """Dimension `d` of the result is dimension `permutation[d]` of the operand."""

    permutation: Attr[Dims]
    syntax = f"$operand `,` `dims` `=` $permutation {SIGNATURE}"

    def verify(self) -> None:
        self.require_lengths(self.rank, permutation=self.permutation)
        self.require_dims("permutation", self.permutation, self.rank)
        self.require_results(self.operand.shape[dim] for dim in self.permutation)


class ReverseOp(MovingOp, name="stablehlo.reverse"):
    """Runs some dimensions backwards."""

    dimensions: Attr[Dims]
    syntax = f"$operand `,` `dims` `=` $dimensions {COMPACT_TYPE}"

    def verify(self) -> None:
        self.require_dims("dimensions", self.dimensions, self.rank)
        self.require_results(self.operand.shape)


class LeadingValues(HloOp):
    """Provides `custom<leading_values>($operands)`, where a comma follows each."""

    @classmethod
    def parse_leading_values(cls, state: OpState, field: str, *refs: ValueRef) -> None:
        state.operands[field] = refs

    def print_leading_values(self, printer: Printer, field: str) -> str:
        return " ".join(f"{printer.value(value)}," for value in getattr(self, field))


class ConcatenateOp(LeadingValues, NoEffects, name="stablehlo.concatenate"):
    """Joins tensors along one dimension."""

    inputs: Operands[Tensor]
    dimension: Attr[Int64]
    result: Result[Tensor]
    syntax = f"custom<leading_values>($inputs) `dim` `=` $dimension {SIGNATURE}"

    def verify(self) -> None:
        self.require(self.inputs, "expects at least one input")
        axis, types = self.dimension, types_of(self.inputs)
        first = self.inputs[0].type
        self.require_dims("dimension", [axis], first.rank)
        before, after = first.shape[:axis], first.shape[axis + 1 :]
        self.require_types("its inputs", types, [first.replace(shape=(*before, DYNAMIC, *after))] * len(types))
        sizes = [value.shape[axis] for value in self.inputs]
        self.require_results([*before, DYNAMIC if DYNAMIC in sizes else sum(sizes), *after])
