"""Keeps patterns away from values that depend on themselves, along which they would rewrite for ever.

Dominance rules such values out, except in graph regions and in blocks that nothing reaches. The greedy driver erases
those blocks before each sweep, so within one a cycle can only arise if a loop loses its way in and is then merged
into one block.
"""

from collections import Counter

from mlopt.analysis.dominance import is_graph_region
from mlopt.analysis.graphs import leaves_first, postorder, reversed_edges
from mlopt.ir import Block, Operation, Region
from mlopt.ods import UnregisteredOp

# Inlining brings in blocks without a rank. Past this many, their branches wait for the next sweep, to stay linear.
_MAX_RANKINGS = 16


def ops_fed_by_cycles(region: Region) -> set[Operation]:
    """The ops in a graph region that depend on themselves, or on one that does. No pattern sees through unknown ops."""
    if not is_graph_region(region) or not any(op.is_used for op in region.ops()):
        return set()

    def dependents(op: Operation) -> list[Operation]:
        if isinstance(op, UnregisteredOp):
            return []
        return [*op.users, op.parent] if op.parent and op.region is not region else [*op.users]

    ops = region.walk()
    return set(ops).difference(leaves_first(ops, reversed_edges(ops, dependents).__getitem__))


class DeadLoops:
    """Finds the loops of blocks that a sweep has cut off, without a search of the region for each branch."""

    def __init__(self) -> None:
        self._ranks: dict[Region, dict[Block, int]] = {}
        """Reverse postorder, or -1 if unreachable. Rewrites drop or shorten edges, so a back edge stays one."""
        self._rankings = Counter[Region]()

    def may_be_closed_by(self, branch: Operation) -> bool:
        """Whether `branch` may take a back edge to a block that has no other way in."""
        block, targets = branch.block, [target for target in branch.successors if len(target.incoming) == 1]
        if not targets or block is None or block.region is None:
            return False
        ranks = self._ranks.get(block.region, {})
        if not all(end in ranks for end in (block, *targets)):
            self._rankings[block.region] += 1
            if self._rankings[block.region] > _MAX_RANKINGS:
                return True
            ranks = self._ranks[block.region] = _ranked(block.region)
        return any(ranks[target] <= ranks[block] for target in targets)


def _ranked(region: Region) -> dict[Block, int]:
    order = reversed(postorder([region.entry], lambda block: block.successors))
    return dict.fromkeys(region.blocks, -1) | {block: rank for rank, block in enumerate(order)}
