"""Blocks, which hold ops in an intrusive list, and regions, which hold blocks."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

from mlopt.ir.interning import Type
from mlopt.ir.locations import UNKNOWN_LOCATION, Location
from mlopt.ir.pickling import reduce_part
from mlopt.ir.values import BlockArgument

if TYPE_CHECKING:
    from mlopt.ir.operation import Operation

# Ops are numbered with gaps, so that an insertion rarely disturbs the cached order.
_ORDER_GAP = 1 << 40
_ORDER_STEP = 1 << 20


class Block:
    __slots__ = ("args", "first", "incoming", "is_ordered", "last", "region")

    def __init__(self, arg_types: Iterable[Type] = (), ops: Iterable[Operation] = ()) -> None:
        self.args: list[BlockArgument] = []
        self.first: Operation | None = None
        self.last: Operation | None = None
        self.region: Region | None = None
        self.is_ordered = True
        self.incoming: dict[tuple[Operation, int], None] = {}
        """The edges that lead here, each as a branch and the index of its successor."""
        for type in arg_types:
            self.add_arg(type)
        for op in ops:
            self.insert(op)

    def __reduce__(self) -> tuple[Any, ...]:
        return reduce_part(self, self.region, "blocks")

    @property
    def parent(self) -> Operation | None:
        return self.region.parent if self.region else None

    @property
    def is_entry(self) -> bool:
        return self.region is not None and self.region.blocks[0] is self

    @property
    def terminator(self) -> Operation:
        assert self.last, "the block is empty"
        return self.last

    @property
    def successors(self) -> tuple[Block, ...]:
        return self.last.successors if self.last else ()

    @property
    def predecessors(self) -> list[Block]:
        """The source of each incoming edge, newest first."""
        return [branch.block for branch, _ in reversed(self.incoming) if branch.block]

    def __iter__(self) -> Iterator[Operation]:
        """The ops in order. The current one may be erased or moved meanwhile."""
        op = self.first
        while op is not None:
            following = op.next
            yield op
            op = following

    def __reversed__(self) -> Iterator[Operation]:
        op = self.last
        while op is not None:
            preceding = op.prev
            yield op
            op = preceding

    def mark_changed(self) -> None:
        if self.region:
            self.region.mark_changed()

    def add_arg(self, type: Type, loc: Location = UNKNOWN_LOCATION, index: int | None = None) -> BlockArgument:
        """Add an argument, at the end unless `index` is given."""
        self.mark_changed()
        arg = BlockArgument(type, self, len(self.args), loc)
        self.args.insert(arg.index if index is None else index, arg)
        if index is not None:
            self._renumber_args()
        return arg

    def erase_args(self, indices: Iterable[int]) -> None:
        self.mark_changed()
        doomed = set(indices)
        self.args = [arg for arg in self.args if arg.index not in doomed]
        self._renumber_args()

    def _renumber_args(self) -> None:
        for index, arg in enumerate(self.args):
            arg.index = index

    def insert(self, op: Operation, before: Operation | None = None) -> None:
        """Link a detached op in front of `before`, or at the end."""
        assert op.block is None, "the op is already in a block"
        self.mark_changed()
        after = self.last if before is None else before.prev
        op.block, op.prev, op.next = self, after, before
        if after is None:
            self.first = op
            op.order = 0 if before is None else before.order - _ORDER_GAP
        else:
            after.next = op
            step = _ORDER_GAP if before is None else min((before.order - after.order) // 2, _ORDER_STEP)
            op.order = after.order + step
            if step <= 0:
                self.is_ordered = False
        if before is None:
            self.last = op
        else:
            before.prev = op

    def renumber(self) -> None:
        """Make `order` increase along the block again."""
        for position, op in enumerate(self):
            op.order = position * _ORDER_GAP
        self.is_ordered = True

    def split_before(self, op: Operation | None) -> Block:
        """Move `op` and all after it to a new block that follows this one."""
        assert self.region
        tail = self.region.add(Block(), self.region.blocks.index(self) + 1)
        while op is not None:
            moved = op
            op = op.next
            moved.move_to(tail)
        return tail

    def ancestor_of(self, op: Operation) -> Operation | None:
        """The op of this block that is `op` or holds it."""
        current: Operation | None = op
        while current is not None and current.block is not self:
            current = current.parent
        return current

    def detach(self) -> None:
        assert self.region
        self.mark_changed()
        self.region.blocks.remove(self)
        self.region = None


class Region:
    __slots__ = ("blocks", "parent")

    def __init__(self, *blocks: Block) -> None:
        self.parent: Operation | None = None
        self.blocks = list(blocks)
        for block in blocks:
            block.region = self

    def __reduce__(self) -> tuple[Any, ...]:
        return reduce_part(self, self.parent, "regions")

    @property
    def entry(self) -> Block:
        return self.blocks[0]

    @property
    def index(self) -> int:
        assert self.parent
        return self.parent.regions.index(self)

    def mark_changed(self) -> None:
        if self.parent:
            self.parent.mark_changed()

    def add(self, block: Block, index: int | None = None) -> Block:
        """Adopt a detached block, at the end unless `index` is given."""
        self.mark_changed()
        block.region = self
        self.blocks.insert(len(self.blocks) if index is None else index, block)
        return block

    def take(self) -> Region:
        """Move all blocks into a new region, to hand to a new op."""
        self.mark_changed()
        blocks, self.blocks = self.blocks, []
        return Region(*blocks)

    def ops(self) -> Iterator[Operation]:
        """The ops directly in this region."""
        for block in self.blocks:
            yield from block

    def walk(self) -> list[Operation]:
        """All ops at any depth, each before the ops that it holds."""
        return [nested for op in self.ops() for nested in op.walk()]

    def ancestor_of(self, op: Operation) -> Operation | None:
        """The op directly in this region that is `op` or holds it."""
        current: Operation | None = op
        while current is not None and current.region is not self:
            current = current.parent
        return current

    def contains(self, block: Block) -> bool:
        """Whether `block` is in this region, at any depth."""
        parent = block.parent
        return block.region is self or (parent is not None and self.ancestor_of(parent) is not None)
