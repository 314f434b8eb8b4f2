"""The geometry of a window that slides over a tensor."""

from collections.abc import Sequence

from mlopt.convert.stablehlo.scalars import Size, greatest
from mlopt.dialects.stablehlo.ops import Sliding
from mlopt.ir import AffineDim, AffineExpr


def window_counts(padded: Sequence[Size], window: Sequence[Size], sliding: Sliding) -> list[Size]:
    """How many positions the window has in each dimension."""
    parts = zip(padded, window, sliding.strides, sliding.window_dilations, strict=True)
    return [greatest(size - (extent - 1) * gap + (stride - 1), 0) // stride for size, extent, stride, gap in parts]


def window_index(positions: Sequence[int], offsets: Sequence[int | None], sliding: Sliding) -> list[AffineExpr]:
    """The element of the padded tensor, from the loops over the window's positions and over its own elements."""
    parts = zip(positions, offsets, sliding.strides, sliding.window_dilations, strict=True)
    return [
        AffineDim(at) * stride + (0 if offset is None else AffineDim(offset) * gap) for at, offset, stride, gap in parts
    ]
