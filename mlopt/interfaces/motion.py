"""What ties an op to its place even though it touches no memory. Ask before moving an op or merging two.

MLIR calls many ops pure that are undefined on some operands, such as `tensor.extract`. `is_pure` keeps MLIR's
meaning, on which the validity of affine symbols rests, so a pass that runs an op early also asks `may_fault`.
"""

from mlopt.interfaces.traits import Masking
from mlopt.ir import Operation
from mlopt.ods import Op


class BoundToParent(Op):
    """Its value depends on the op that holds it, which is no operand."""


class HasPreconditions(Op):
    """Its behaviour is undefined on some operands: an index out of bounds, a divisor of zero, sizes that disagree."""

    @property
    def preconditions_hold(self) -> bool:
        """Whether types and constants prove that its operands are none of those."""
        return False


class MayAbort(Op):
    """Ends the program under some condition, so the ops after it may rely on the opposite."""


class FreshResult(Op):
    """Each run gives memory of its own, though the op declares no allocation."""

    @property
    def is_shareable(self) -> bool:
        """Whether nothing can change that memory, so that one run may stand for several."""
        raise NotImplementedError


def bound_parent(op: Operation) -> Operation | None:
    """The op that gives `op` its meaning, if any. `op` must stay directly inside it, and equals no op elsewhere."""
    parent = op.parent
    return parent if isinstance(op, BoundToParent) or isinstance(parent, Masking) else None


def may_fault(op: Operation) -> bool:
    """Whether `op` or an op inside it has a precondition that only the way to it may establish."""
    return any(isinstance(nested, HasPreconditions) and not nested.preconditions_hold for nested in op.walk())


def is_shareable(op: Operation) -> bool:
    """Whether the results of one run of an effect-free op may stand for those of another with the same operands."""
    if not op.regions:
        return not isinstance(op, FreshResult) or op.is_shareable
    return all(nested.is_shareable for nested in op.find_all(FreshResult))
