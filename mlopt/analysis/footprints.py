"""Which elements of a tensor or buffer a chain of slices can reach."""

from collections.abc import Sequence
from math import gcd
from typing import NamedTuple

from mlopt.interfaces import Slice, constant_int
from mlopt.ir import DYNAMIC, Value

_ANY_SIZE = 2**62


class Footprint(NamedTuple):
    """A view stays within `indices`, one range for each dimension of `root`."""

    root: Value
    indices: tuple[range, ...]
    axes: tuple[int | None, ...]
    """For each dimension of the view, the dimension of `root` whose range it counts through, if it is known to."""

    @staticmethod
    def whole(root: Value) -> "Footprint":
        shape = getattr(root.type, "shape", ())
        ranges = tuple(range(_ANY_SIZE if size == DYNAMIC else size) for size in shape)
        return Footprint(root, ranges, tuple(range(len(shape))))

    def sliced(self, slice: Slice, dropped: Sequence[int] = ()) -> "Footprint":
        """The footprint of a slice of this view, which leaves out the dimensions `dropped`."""
        indices, axes = list(self.indices), []
        for dim, row in enumerate(zip(*slice, strict=True)):
            axis = self.axes[dim] if dim < len(self.axes) else None
            offset, size, stride = map(constant_int, row)
            if axis is None or offset is None or stride is None or offset < 0 or stride <= 0:
                axis = None
            else:
                indices[axis] = indices[axis][offset::stride][:size]
            if dim not in dropped:
                axes.append(axis)
        return Footprint(self.root, tuple(indices), tuple(axes))

    def reshaped(self) -> "Footprint":
        """The same elements under another shape."""
        return self._replace(axes=())

    def hull(self, other: "Footprint") -> "Footprint":
        """One that holds both this and another of the same root."""
        return Footprint(self.root, tuple(map(_hull, self.indices, other.indices)), ())

    def is_disjoint_from(self, other: "Footprint") -> bool:
        return self.root is other.root and any(map(_are_disjoint, self.indices, other.indices))


def _hull(a: range, b: range) -> range:
    return range(min(a.start, b.start), max(a.stop, b.stop))


def _are_disjoint(a: range, b: range) -> bool:
    return not a or not b or a[-1] < b[0] or b[-1] < a[0] or (a[0] - b[0]) % gcd(a.step, b.step) != 0
