"""Finding two buffers that overlap in an arena while both are live.

Each view of an arena is a *tenant*, and each byte remembers which tenant wrote it last. A tenant that reads back what
it wrote, and finds that another has written there since, gets undefined data. That is no fault until it is used.
"""

from typing import NamedTuple

import numpy as np

from mlopt.interp.numbers import Array


class Tenant(NamedTuple):
    mark: int
    """For the data of others that it overwrites."""
    written: Array
    """For each cell of the arena, whether it has written there."""

    def with_overwritten(self, marks: Array, written: Array, last_writers: Array) -> Array:
        """The marks of some cells as it reads them."""
        return np.where(written & (last_writers != self.mark), last_writers, marks)
