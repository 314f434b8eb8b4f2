"""The clock by which ops record their last change.

Every mutator of the IR stamps the op that it changes, and all ops around that, with the current time. An op that
already has this time needs no stamp, and neither do those around it, so a change takes amortized constant time at
any depth.
"""

from threading import Lock

REPEATED = -1
"""The time of an op that the parser copied from an earlier one, and so is as valid as that."""
PARSED = 0
"""No later than the time of any other op."""


class Clock:
    def __init__(self) -> None:
        self.now = PARSED
        self._lock = Lock()

    def tick(self) -> int:
        """A time later than every change so far, and no later than any to come."""
        with self._lock:
            self.now += 1
            return self.now


CLOCK = Clock()
