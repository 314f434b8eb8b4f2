"""Dominance between blocks, ops and values, across nested regions."""

from mlopt.analysis.graphs import DominatorTree
from mlopt.interfaces import GraphRegions
from mlopt.ir import Block, Operation, Region, Value
from mlopt.ods import UnregisteredOp

_UNORDERED = (GraphRegions, UnregisteredOp)


def is_graph_region(region: Region | None) -> bool:
    """Whether the order of ops in the region means nothing."""
    return region is not None and len(region.blocks) == 1 and isinstance(region.parent, _UNORDERED)


class Dominance:
    """Valid as long as no branch changes."""

    def __init__(self) -> None:
        self._trees: dict[Region, DominatorTree[Block]] = {}

    def tree(self, region: Region) -> DominatorTree[Block]:
        if region not in self._trees:
            self._trees[region] = DominatorTree(region.entry, lambda block: block.successors)
        return self._trees[region]

    def is_reachable(self, block: Block) -> bool:
        return block.region is None or block.is_entry or block in self.tree(block.region)

    def block_dominates(self, a: Block, b: Block) -> bool:
        """Whether `a` is `b`, or dominates it or the block that holds it."""
        current: Block | None = b
        while current is not None and current.region is not a.region:
            current = current.parent.block if current.parent else None
        if current is None or current is a:
            return current is a
        return a.region is not None and self.tree(a.region).dominates(a, current)

    def properly_dominates(self, a: Operation, b: Operation, enclosing: bool = True) -> bool:
        """Whether `a` runs before `b` on every path. `enclosing` is the answer when `a` holds `b`."""
        assert a.block
        if a is b:
            return is_graph_region(a.region)
        peer = b if b.block is a.block or not a.region else a.region.ancestor_of(b)
        if peer is None or peer.block is None:
            return False
        if peer is a:
            return enclosing or is_graph_region(a.region)
        if peer.block is a.block:
            return a.is_before(peer) or is_graph_region(a.region)
        return self.block_dominates(a.block, peer.block)

    def is_available(self, value: Value, op: Operation) -> bool:
        """Whether `op` may use `value`."""
        if value.op:
            return self.properly_dominates(value.op, op, enclosing=False)
        return op.block is not None and self.block_dominates(value.block, op.block)

    def immediate(self, block: Block) -> Block | None:
        """The nearest other block of its region that dominates `block`."""
        if block.region is None or block.is_entry:
            return None
        return self.tree(block.region).parent.get(block)

    def common(self, a: Block, b: Block) -> Block:
        """The nearest block that dominates or holds both."""
        a, b = in_one_region(a, b)
        if a is b or not self.is_reachable(b):
            return a
        assert a.region
        return self.tree(a.region).common(a, b) if self.is_reachable(a) else b


class PostDominance:
    """Valid as long as no branch changes."""

    def __init__(self) -> None:
        self._trees: dict[Region, DominatorTree[Block | None]] = {}

    def common(self, a: Block, b: Block) -> Block | None:
        """The nearest block that every way out of both passes, or that holds them."""
        a, b = in_one_region(a, b)
        if a is b:
            return a
        region = a.region
        assert region
        if region not in self._trees:
            exits = [block for block in region.blocks if not block.successors]
            self._trees[region] = DominatorTree[Block | None](None, lambda node: node.predecessors if node else exits)
        tree = self._trees[region]
        return tree.common(a, b) if a in tree and b in tree else None


def block_around(block: Block) -> Block | None:
    parent = block.parent
    return parent.block if parent else None


def enclosing_blocks(block: Block) -> list[Block]:
    """`block` and the blocks that hold it, innermost first."""
    chain = [block]
    while outer := block_around(chain[-1]):
        chain.append(outer)
    return chain


def in_one_region(a: Block, b: Block) -> tuple[Block, Block]:
    """The two blocks, or those that hold them, in the innermost region around both."""
    if a.region is b.region:
        return a, b
    # Both go out in step, so the cost is their distance rather than their depth.
    around_a, around_b = {a.region: a}, {b.region: b}
    while a.region not in around_b and b.region not in around_a:
        outer_a, outer_b = block_around(a), block_around(b)
        assert outer_a or outer_b
        a, b = outer_a or a, outer_b or b
        around_a[a.region], around_b[b.region] = a, b
    return (a, around_b[a.region]) if a.region in around_b else (around_a[b.region], b)
