"""Ops that can compute the sizes of their results without running."""

from collections.abc import Sequence

from mlopt.interfaces import Mixed
from mlopt.ir import Builder
from mlopt.ods import Op


class ReifiedSizes(Op):
    def result_sizes(self, builder: Builder) -> Sequence[Sequence[Mixed]]:
        """The sizes of each result, in terms of the operands. `builder` adds what it takes to compute them."""
        raise NotImplementedError
