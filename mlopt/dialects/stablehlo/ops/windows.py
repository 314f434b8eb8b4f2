"""A window that slides over a tensor, as in pooling and convolution."""

from collections.abc import Sequence
from typing import NamedTuple

from mlopt.dialects.stablehlo.ops.attributes import Dims
from mlopt.dialects.stablehlo.ops.base import HloOp
from mlopt.dialects.stablehlo.ops.slices import padded_size
from mlopt.ir import DYNAMIC
from mlopt.ods import OptionalAttr, optional


class Sliding(NamedTuple):
    """How the window moves in each dimension. The tensor is first spread by `base_dilations`, then padded."""

    strides: Sequence[int]
    base_dilations: Sequence[int]
    window_dilations: Sequence[int]


class WindowOp(HloOp):
    window_strides: OptionalAttr[Dims] = optional()

    def sliding_with(self, rank: int, base: Sequence[int] | None, window: Sequence[int] | None) -> Sliding:
        return Sliding(*(steps or (1,) * rank for steps in (self.window_strides, base, window)))

    def window_counts(
        self, shape: Sequence[int], sizes: Sequence[int], padding: Sequence[tuple[int, int]], sliding: Sliding
    ) -> list[int]:
        """Check a window, and count its positions in each dimension."""
        self.require_lengths(len(shape), window_dimensions=sizes, padding=padding, **sliding._asdict())
        for name, steps in {"window_dimensions": sizes, **sliding._asdict()}.items():
            self.require(
                all(step > 0 or (steps is sizes and step == DYNAMIC) for step in steps), f"expects positive {name}"
            )
        counts = []
        for size, window, (low, high), stride, spread, dilation in zip(shape, sizes, padding, *sliding, strict=True):
            room = padded_size(size, low, high, spread - 1) - padded_size(window, 0, 0, dilation - 1)
            counts.append(DYNAMIC if DYNAMIC in (size, window) else max(room // stride + 1, 0))
        return counts
