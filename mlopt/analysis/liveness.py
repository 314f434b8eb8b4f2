"""Which values are still needed where a block starts or ends."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from mlopt.ir import Block, Operation, Value


def values_in(root: Operation) -> Iterator[Value]:
    """The values defined inside `root`, in the order of the text."""
    for op in root.walk():
        if op is not root:
            if op.prev is None and op.block:
                yield from op.block.args
            yield from op.results


class Liveness:
    """Follows each of `values` back from its uses to its definition, so the cost is the size of the answer.

    A use inside a region counts as a use by the op that holds it. Answers keep the order of `values`.
    """

    def __init__(self, values: Iterable[Value]) -> None:
        self._live_in: defaultdict[Block, dict[Value, None]] = defaultdict(dict)
        for value in values:
            home = value.block
            pending = [use.op.block for use in value.use_set]
            while pending:
                block = pending.pop()
                if block is not None and block is not home and value not in self._live_in[block]:
                    self._live_in[block][value] = None
                    pending += block.predecessors
                    if block.region is not home.region and block.parent:
                        pending.append(block.parent.block)

    def live_in(self, block: Block) -> list[Value]:
        return list(self._live_in.get(block, ()))
