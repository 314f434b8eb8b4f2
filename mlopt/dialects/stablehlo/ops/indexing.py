"""Gather and scatter, which address many slices of a tensor by a tensor of their starts."""

from collections.abc import Sequence
from typing import NamedTuple

from mlopt.dialects.stablehlo.ops.attributes import Dims, GatherDimensions, ScatterDimensions
from mlopt.dialects.stablehlo.ops.base import Extents, HloOp, Integers, RegionOp, Tensor, category_of, other_dims
from mlopt.interfaces import NoEffects
from mlopt.ir import DYNAMIC, RankedTensorType, Value, types_of
from mlopt.ods import Attr, Body, Boolean, Operand, Operands, OptionalAttr, Result, Results, default, region


class Addressing(NamedTuple):
    """How three tensors line up: an operand, the indices of some slices of it, and those slices side by side."""

    window_dims: tuple[int, ...]
    """The dimensions of the slices that run inside one slice. The others say which slice it is."""
    collapsed_dims: tuple[int, ...]
    """The dimensions of the operand in which a slice has one element, and that the slices leave out."""
    operand_batching_dims: tuple[int, ...]
    """More of those, in which a slice starts at its own position along the matching `index_batching_dims`."""
    index_batching_dims: tuple[int, ...]
    indexed_dims: tuple[int, ...]
    """The dimension of the operand that each component of an index is for."""
    index_vector_dim: int
    """Where the indices have their components. It may be one past their last dimension."""

    def kept_dims(self, operand_rank: int) -> list[int]:
        """The dimension of the operand for each of `window_dims`."""
        return other_dims(operand_rank, self.collapsed_dims + self.operand_batching_dims)

    def position_dims(self, index_rank: int) -> list[int]:
        """The dimensions of the indices that say which slice it is."""
        return other_dims(index_rank, [self.index_vector_dim])


class IndexingOp(HloOp):
    indices_are_sorted: OptionalAttr[Boolean] = default(False)

    @property
    def addressing(self) -> Addressing:
        raise NotImplementedError

    def slices_shape(self, operand: RankedTensorType, indices: RankedTensorType, window: Sequence[int]) -> list[int]:
        """Check the addressing. `window` has a size for each of its `window_dims`."""
        dims = self.addressing
        self.require(0 <= dims.index_vector_dim <= indices.rank, "has an index_vector_dim that is out of range")
        components = (*indices.shape, 1)[dims.index_vector_dim]
        self.require_size("an index and the list of indexed dimensions", components, len(dims.indexed_dims))
        self.require_dims("the indexed or batching list", dims.indexed_dims + dims.operand_batching_dims, operand.rank)
        self.require_dims("the batching list", [*dims.index_batching_dims], indices.rank)
        self.require(dims.index_vector_dim not in dims.index_batching_dims, "cannot batch along index_vector_dim")
        self.require_lengths(len(dims.operand_batching_dims), index_batching_dims=dims.index_batching_dims)
        for dim, index_dim in zip(dims.operand_batching_dims, dims.index_batching_dims, strict=True):
            self.require_size("batching dimensions", operand.shape[dim], indices.shape[index_dim])
        shape = [indices.shape[dim] for dim in dims.position_dims(indices.rank)]
        self.require_dims("the window", dims.window_dims, len(shape) + len(dims.window_dims))
        self.require(list(dims.window_dims) == sorted(dims.window_dims), "expects its window's dimensions in order")
        for dim, size in zip(dims.window_dims, window, strict=True):
            shape.insert(dim, size)
        return shape

    def checked_kept_dims(self, operand: RankedTensorType) -> list[int]:
        dims = self.addressing
        self.require_dims(
            "the collapsed or batching list", dims.collapsed_dims + dims.operand_batching_dims, operand.rank
        )
        self.require_lengths(len(kept := dims.kept_dims(operand.rank)), window_dims=dims.window_dims)
        return kept


class GatheringOp(IndexingOp, NoEffects):
    operand: Operand[Tensor]
    start_indices: Operand[Integers]
    dimension_numbers: Attr[GatherDimensions]
    result: Result[Tensor]

    @property
    def addressing(self) -> Addressing:
        return Addressing(*self.dimension_numbers.entries.values())

    def require_slices(self, sizes: Sequence[int]) -> None:
        operand = self.operand.type
        kept = self.checked_kept_dims(operand)
        for dim, (size, bound) in enumerate(zip(sizes, operand.shape, strict=True)):
            fits = size == DYNAMIC or (size >= 0 and (bound == DYNAMIC or size <= bound) and (dim in kept or size <= 1))
            self.require(fits, f"cannot take slices of size {size} in dimension {dim}")
        self.require_results(self.slices_shape(operand, self.start_indices.type, [sizes[dim] for dim in kept]))


class GatherOp(GatheringOp, name="stablehlo.gather"):
    """Slices of the operand. Each start is moved as far as it takes for its slice to lie inside."""

    slice_sizes: Attr[Dims]

    def verify(self) -> None:
        self.require_lengths(self.operand.rank, slice_sizes=self.slice_sizes)
        self.require(DYNAMIC not in self.slice_sizes, "cannot take slices of a negative size")
        self.require_slices(self.slice_sizes)


class DynamicGatherOp(GatheringOp, name="stablehlo.dynamic_gather"):
    """`gather`, of slices whose sizes are computed."""

    slice_sizes: Operand[Extents]

    def verify(self) -> None:
        self.require_lengths(self.operand.rank, slice_sizes=self.slice_sizes)
        self.require_slices([DYNAMIC] * self.operand.rank)


class ScatterOp(IndexingOp, RegionOp, name="stablehlo.scatter"):
    """Combines slices of the inputs with updates, in row-major order. A slice that sticks out is skipped."""

    args: Operands[Tensor]
    scatter_dimension_numbers: Attr[ScatterDimensions]
    unique_indices: OptionalAttr[Boolean] = default(False)
    outputs: Results[Tensor]
    body: Body = region(blocks=1)

    @property
    def inputs(self) -> list[Value[RankedTensorType]]:
        return self.args[: len(self.results)]

    @property
    def indices(self) -> Value[RankedTensorType]:
        return self.args[len(self.results)]

    @property
    def updates(self) -> list[Value[RankedTensorType]]:
        return self.args[len(self.results) + 1 :]

    @property
    def addressing(self) -> Addressing:
        return Addressing(*self.scatter_dimension_numbers.entries.values())

    def verify(self) -> None:
        has_all = self.results and len(self.args) == 2 * len(self.results) + 1
        self.require(has_all, "expects an input and an update for each result, with the indices between them")
        self.require(category_of(self.indices.type) in ("signed", "unsigned"), "expects indices that are integers")
        self.require_same_shape("its inputs", self.inputs)
        self.require_same_shape("its updates", self.updates)
        operand = self.inputs[0].type
        kept = self.checked_kept_dims(operand)
        shape = tuple(self.slices_shape(operand, self.indices.type, [DYNAMIC] * len(kept)))
        wanted = [value.type.replace(shape=shape) for value in self.inputs]
        self.require_types("its updates", types_of(self.updates), wanted)
        for dim, window_dim in zip(kept, self.addressing.window_dims, strict=True):
            size, bound = self.updates[0].shape[window_dim], operand.shape[dim]
            self.require(bound == DYNAMIC or size <= bound, f"cannot update slices of size {size} in dimension {dim}")

    def verify_regions(self) -> None:
        self.require_results(self.inputs[0].shape, *self.combined_elements(self.body, self.inputs))
