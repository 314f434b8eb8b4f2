"""What the passes that choose buffers ask of an op: whether it may get another destination, or another layout."""

from mlopt.interfaces.views import DestinationStyle
from mlopt.ir import MemRefType, Use
from mlopt.ods import Op


class ElementwiseAccess(DestinationStyle):
    """Computes each element of an init from that same element of its inputs, so an input may serve as the init.

    An op of which that holds only for some operands overrides the methods.
    """

    def ignores_contents(self, init: Use) -> bool:
        """Whether it sets every element of `init` and reads none, so that any tensor of that shape will do."""
        return True

    def is_elementwise(self, read: Use, write: Use) -> bool:
        """Whether each element of `read` is read before the same element of `write` is written, and never after."""
        return True

    def can_be_elementwise(self, read: Use, write: Use) -> bool:
        """Whether `is_elementwise` holds, or will after `make_elementwise`."""
        return self.is_elementwise(read, write)

    def make_elementwise(self, read: Use, write: Use) -> None:
        """Spell the access to `read` like that to `write`, which reaches the same elements."""


class FreshTensor(Op):
    """Its result gets a new buffer, whatever its operands are."""


class FillLike(Op):
    """Every element of its result is one scalar operand, so making it again is cheaper than copying it."""


class Reshaping(Op):
    """Its result is all the elements of its one shaped operand, in order, with another shape or type."""


class AnyLayout(Op):
    """Works on a memref operand whatever its layout is, unless `accepts_layout` says otherwise."""

    def accepts_layout(self, type: MemRefType) -> bool:
        return True
