"""A set of tensors that may share a buffer, with the reads and in-place writes of that buffer."""

from collections import deque
from collections.abc import Callable, Iterator

from mlopt.bufferization.analysis.intervals import IntervalIndex, PointIndex
from mlopt.ir import Use, Value


class AliasClass:
    """Invariant: no write in a class conflicts with a read in it."""

    __slots__ = ("is_read", "members", "racing", "read_only", "reads", "top", "writes")

    def __init__(self, value: Value, is_writable: bool) -> None:
        self.members = deque([value])
        self.reads: IntervalIndex[Use] = IntervalIndex()
        self.writes: PointIndex[Use] = PointIndex()
        self.is_read = False
        self.top: Value | None = value
        """The member from which all others descend, each through its only source, if there is one."""
        self.read_only: Value | None = None if is_writable else value
        """A member that may not be written."""
        self.racing: Use | None = None
        """A write that all iterations of a parallel loop would make to this one buffer."""

    def size(self) -> int:
        return len(self.members) + len(self.reads.entries) + len(self.writes.entries)

    def overlaps(self, larger: "AliasClass", is_spared: Callable[[Use, Value], bool]) -> Iterator[tuple[Use, Use]]:
        """The reads and writes, one from each class, that overlap in time. The cost follows this class's size.

        A read that `is_spared` by all writes below the larger class's top is left out.
        """
        top = larger.top if len(larger.writes.entries) > 1 else None
        if larger.writes.entries:
            for first, last, read in self.reads.entries:
                for write in () if top and is_spared(read, top) else larger.writes.within(first, last):
                    yield read, write
        for point, write in self.writes.entries:
            for read in larger.reads.covering(point):
                yield read, write

    def absorb(self, smaller: "AliasClass", in_front: bool) -> None:
        if in_front:
            self.members.extendleft(reversed(smaller.members))
        else:
            self.members += smaller.members
        self.reads.entries += smaller.reads.entries
        for point, write in smaller.writes.entries:
            self.writes.add(point, write)
        self.is_read |= smaller.is_read
        self.read_only = self.read_only or smaller.read_only
        self.racing = self.racing or smaller.racing
