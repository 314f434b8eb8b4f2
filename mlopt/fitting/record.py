"""What fitting did to a function, for the reports."""

from typing import NamedTuple

from mlopt.dialects.func.ops import FuncOp
from mlopt.ir import Location, Type


class Tensor(NamedTuple):
    loc: Location
    bytes: int


class Loop(NamedTuple):
    """A chain of `ops` ops, from `first` to `last`, that runs in tiles of `size` out of `extent` positions."""

    first: Location
    last: Location
    ops: int
    type: Type
    """Of the last op's result."""
    dim: int | None
    """The dimension of that result which is cut, or None if it is the op's sum."""
    extent: int
    size: int
    largest: int
    """The bytes of the largest tensor that no longer exists whole."""
    carried: int
    """The bytes of the halos that one trip leaves to the next."""
    work: int
    """The arithmetic that is repeated."""


class Changes(NamedTuple):
    fused: tuple[Tensor, ...] = ()
    """The tensors that are no longer stored."""
    recomputed: tuple[Tensor, ...] = ()
    split: tuple[Tensor, ...] = ()
    """The tensors that are computed slice by slice."""
    loops: tuple[Loop, ...] = ()


class Cost(NamedTuple):
    bytes: int
    work: int


class Fitting(NamedTuple):
    function: FuncOp
    changes: Changes
    before: Cost
    after: Cost
    is_planned: bool
    """Whether the bytes are planned footprints. If a size is dynamic, they are estimates."""

    def then(self, later: "Fitting") -> "Fitting":
        """Of two passes on one function, as if they were one."""
        old, new = self.changes, later.changes
        both = Changes(
            old.fused + new.fused, old.recomputed + new.recomputed, old.split + new.split, old.loops + new.loops
        )
        return later._replace(changes=both, before=self.before)
