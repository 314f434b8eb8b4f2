"""The ops that cut a rectangular part out of a tensor, replace one, or add a margin."""

from collections.abc import Sequence

from mlopt.dialects.stablehlo.ops.attributes import Dims
from mlopt.dialects.stablehlo.ops.base import SIGNATURE, Extents, Integer, Tensor, scalar_tensor
from mlopt.dialects.stablehlo.ops.movement import LeadingValues, MovingOp
from mlopt.ir import DYNAMIC
from mlopt.ods import Attr, Operand, Operands
from mlopt.syntax import OpState, Printer


class SliceOp(MovingOp, name="stablehlo.slice"):
    """In each dimension, the elements from a start up to a limit, at a stride."""

    start_indices: Attr[Dims]
    limit_indices: Attr[Dims]
    strides: Attr[Dims]
    syntax = f"$operand custom<ranges>($start_indices, $limit_indices, $strides) {SIGNATURE}"

    @property
    def ranges(self) -> list[tuple[int, int, int]]:
        return list(zip(self.start_indices, self.limit_indices, self.strides, strict=True))

    @classmethod
    def parse_ranges(cls, state: OpState, starts: str, limits: str, strides: str, *ranges: list[int | None]) -> None:
        for position, field in enumerate((starts, limits, strides)):
            state.set(field, [1 if bounds[position] is None else bounds[position] for bounds in ranges])

    def print_ranges(self, printer: Printer, *fields: str) -> str:
        return f"[{', '.join(f'{start}:{limit}' + f':{step}' * (step != 1) for start, limit, step in self.ranges)}]"

    def verify(self) -> None:
        self.require_lengths(self.rank, starts=self.start_indices, limits=self.limit_indices, strides=self.strides)
        for (start, limit, stride), size in zip(self.ranges, self.operand.shape, strict=True):
            fits = 0 <= start <= limit and (size == DYNAMIC or limit <= size) and stride > 0
            self.require(fits, f"cannot take the range {start}:{limit}:{stride} of '{self.operand.type}'")
        self.require_results(-((start - limit) // stride) for start, limit, stride in self.ranges)


class RealDynamicSliceOp(MovingOp, name="stablehlo.real_dynamic_slice"):
    """`slice`, with bounds that are computed."""

    start_indices: Operand[Extents]
    limit_indices: Operand[Extents]
    strides: Operand[Extents]
    syntax = f"$operand `,` $start_indices `,` $limit_indices `,` $strides {SIGNATURE}"

    def verify(self) -> None:
        self.require_lengths(self.rank, starts=self.start_indices, limits=self.limit_indices, strides=self.strides)
        self.require_results([DYNAMIC] * self.rank)


class ClampedSliceOp(MovingOp):
    """Addresses a slice whose start is moved as far as it takes to lie inside the operand."""

    def require_slice(self, sizes: Sequence[int], starts: Sequence[object]) -> None:
        self.require_lengths(self.rank, slice_sizes=sizes, start_indices=starts)
        for size, bound in zip(sizes, self.operand.shape, strict=True):
            self.require(bound == DYNAMIC or size <= bound, f"has a slice of size {size} in a dimension of {bound}")


class DynamicSliceOp(ClampedSliceOp, LeadingValues, name="stablehlo.dynamic_slice"):
    """A slice of fixed sizes, at a start that is computed."""

    start_indices: Operands[Integer]
    slice_sizes: Attr[Dims]
    syntax = f"$operand `,` custom<leading_values>($start_indices) `sizes` `=` $slice_sizes {SIGNATURE}"

    def verify(self) -> None:
        self.require_slice(self.slice_sizes, self.start_indices)
        self.require(DYNAMIC not in self.slice_sizes, "would give its result a negative size")
        self.require_results(self.slice_sizes)


class DynamicUpdateSliceOp(ClampedSliceOp, name="stablehlo.dynamic_update_slice"):
    """The operand with a slice replaced, at a start that is computed."""

    update: Operand[Tensor]
    start_indices: Operands[Integer]
    syntax = f"$operand `,` $update (`,` $start_indices^)? {SIGNATURE}"

    def verify(self) -> None:
        self.require_slice(self.update.shape, self.start_indices)
        self.require_results(self.operand.shape, self.update.type.element)


class PaddingOp(MovingOp):
    padding_value: Operand[Tensor]

    def verify(self) -> None:
        self.require_types("its padding value", [self.padding_value.type], [scalar_tensor(self.operand.type.element)])


def padded_size(size: int, low: int, high: int, interior: int) -> int:
    return size if size == DYNAMIC else low + size + max(size - 1, 0) * interior + high


class PadOp(PaddingOp, name="stablehlo.pad"):
    """Puts a value around and between the elements. A negative margin cuts instead."""

    edge_padding_low: Attr[Dims]
    edge_padding_high: Attr[Dims]
    interior_padding: Attr[Dims]
    syntax = f"""
        $operand `,` $padding_value `,` `low` `=` $edge_padding_low `,` `high` `=` $edge_padding_high `,`
        `interior` `=` $interior_padding {SIGNATURE}
    """

    def verify(self) -> None:
        low, high, interior = self.edge_padding_low, self.edge_padding_high, self.interior_padding
        self.require_lengths(self.rank, low=low, high=high, interior=interior)
        self.require(min(interior, default=0) >= 0, "cannot have negative interior padding")
        self.require_results(map(padded_size, self.operand.shape, low, high, interior))


class DynamicPadOp(PaddingOp, name="stablehlo.dynamic_pad"):
    """`pad`, by amounts that are computed."""

    edge_padding_low: Operand[Extents]
    edge_padding_high: Operand[Extents]
    interior_padding: Operand[Extents]
    syntax = f"""
        $operand `,` $padding_value `,` $edge_padding_low `,` $edge_padding_high `,` $interior_padding {SIGNATURE}
    """

    def verify(self) -> None:
        low, high, interior = self.edge_padding_low, self.edge_padding_high, self.interior_padding
        self.require_lengths(self.rank, low=low, high=high, interior=interior)
        self.require_results([DYNAMIC] * self.rank)
