"""Replacing ops by graphs of blocks.

To split a block at each such op would move the ops after it again and again. So the ops stay until `finish`,
which lays each region out once.
"""

from collections.abc import Sequence

from mlopt.interfaces import SingleBlock
from mlopt.ir import Block, Operation, Region, Value
from mlopt.ods import Op


def may_hold_branches(host: Operation) -> bool:
    """Whether its regions may have several blocks, as far as its declaration says."""
    fields = host.definition.regions if isinstance(host, Op) else ()
    return not isinstance(host, SingleBlock) and all(field.options.blocks != 1 for field in fields)


class Splices:
    def __init__(self) -> None:
        self._blocks: dict[Operation, Sequence[Block]] = {}
        self._regions: dict[Region, None] = {}

    def replace(self, op: Operation, blocks: Sequence[Block], results: Sequence[Value]) -> None:
        """The first of `blocks` continues the ops before `op`, and the ops after it continue the last.

        The blocks count as part of the region of `op` at once, so the ops in them can be replaced in turn.
        """
        assert op.region
        for result, value in zip(op.results, results, strict=True):
            result.replace_all_uses_with(value)
        for block in blocks:
            block.region = op.region
        self._blocks[op] = blocks
        self._regions[op.region] = None

    def finish(self) -> None:
        for region in self._regions:
            region.blocks = [piece for block in region.blocks for piece in self._lay_out(block)]
        self._regions.clear()

    def _lay_out(self, first: Block) -> list[Block]:
        pieces = [first]
        pending: list[Block | Operation] = [*reversed(first)]
        while pending:
            item = pending.pop()
            if isinstance(item, Block):
                pieces.append(item)
            elif item in self._blocks:
                head, *others = self._blocks.pop(item)
                for block in reversed(others):
                    pending += [*reversed(block), block]
                pending += reversed(head)
                item.erase()
            else:
                item.move_to(pieces[-1])
        return pieces
