"""An estimate of the bytes that are live at each op of a block, if every buffer is freed after its last use.

`build_in_place` changes the block as it goes, so each range starts as a `local_range`, and `merge` keeps it up to date.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate
from math import prod

from mlopt.analysis.aliases import buffers_among
from mlopt.analysis.live_ranges import local_range
from mlopt.analysis.sizes import byte_size
from mlopt.dialects.memref.ops import AllocOp
from mlopt.interfaces import ViewLike, data_layout
from mlopt.ir import DYNAMIC, Block, Operation, Value

_TYPICAL_SIZE = 128
"""Stands in for a dynamic size."""

_TYPICAL_ELEMENT = 8


@dataclass
class _Range:
    first: int
    last: int
    size: int
    is_local: bool = True


class Pressure:
    def __init__(self, block: Block, candidates: Iterable[tuple[AllocOp, Value]]) -> None:
        """`candidates` are the temporaries that may come to lie in another buffer, with that buffer."""
        self._ops = list(block)
        self._positions = {op: position for position, op in enumerate(self._ops)}
        self._displaced: set[Operation] = set()
        allocs = (op for op in self._ops if isinstance(op, AllocOp))
        self._ranges: dict[Value, _Range] = {op.memref: self._range_of(op) for op in allocs}
        self._live = self._total(self._ranges.values())
        shared = [self._overlap(self._ranges[temporary.memref], whole) for temporary, whole in candidates]
        self._floor = max(live - saved for live, saved in zip(self._live, self._total(shared), strict=True))
        """A peak that no choice of merges gets under, so that any lower one does no harm."""

    def _range_of(self, alloc: AllocOp) -> _Range:
        """A buffer that may live on under another name than a view's lasts to the end."""
        uses = local_range(alloc.memref, lambda op: isinstance(op, ViewLike))
        others = (holder for user, holder in uses.holders.items() if not isinstance(user, ViewLike))
        lives_on = uses.leaves_block or any(holder and buffers_among(holder.results) for holder in others)
        last = len(self._ops) - 1 if lives_on else self._positions[uses.last or alloc]
        return _Range(self._positions[alloc], last, _estimated_bytes(alloc), not uses.leaves_block)

    def _overlap(self, part: _Range, whole: Value) -> _Range:
        outer = self._ranges.get(whole, part)
        return _Range(max(part.first, outer.first), min(part.last, outer.last), part.size)

    def _total(self, ranges: Iterable[_Range]) -> list[int]:
        steps = [0] * (len(self._ops) + 1)
        for live in ranges:
            if live.first <= live.last:
                steps[live.first] += live.size
                steps[live.last + 1] -= live.size
        return list(accumulate(steps))

    def ends_within(self, alloc: AllocOp, ops: int) -> bool:
        """Whether its last use is in this block, at most so many ops on."""
        live = self._ranges[alloc.memref]
        return live.is_local and live.last - live.first <= ops

    def last_user(self, alloc: AllocOp) -> Operation:
        """An op of the block that comes no earlier than the last use."""
        position = self._ranges[alloc.memref].last
        while self._ops[position] in self._displaced:
            position += 1
        return self._ops[position]

    def _changes(self, temporary: AllocOp, whole: Value) -> list[tuple[slice, int]]:
        """The runs of ops in the temporary's range, each with the bytes that it would gain if that lay in `whole`."""
        part = self._ranges[temporary.memref]
        outer = self._ranges.get(whole, _Range(0, len(self._ops), 0))
        start, stop = (min(max(at, part.first), part.last + 1) for at in (outer.first, outer.last + 1))
        runs = (part.first, start, outer.size), (start, stop, 0), (stop, part.last + 1, outer.size)
        return [(slice(first, end), gain - part.size) for first, end, gain in runs if first < end]

    def affords(self, temporary: AllocOp, whole: Value) -> bool:
        peaks = [(max(self._live[run]), gain) for run, gain in self._changes(temporary, whole)]
        return max(peak + gain for peak, gain in peaks) <= max(self._floor, *(peak for peak, _ in peaks))

    def merge(self, temporary: AllocOp, whole: Value, displaced: Iterable[Operation]) -> None:
        """Record a merge, and the ops that it moves or erases."""
        self._displaced.update(displaced)
        for run, gain in self._changes(temporary, whole):
            self._live[run] = [live + gain for live in self._live[run]]
        part = self._ranges.pop(temporary.memref)
        if outer := self._ranges.get(whole):
            outer.first, outer.last = min(outer.first, part.first), max(outer.last, part.last)


def _estimated_bytes(alloc: AllocOp) -> int:
    type = alloc.memref.type
    element = byte_size(type.element, data_layout(alloc)) or _TYPICAL_ELEMENT
    return element * prod(_TYPICAL_SIZE if size == DYNAMIC else size for size in type.shape)
