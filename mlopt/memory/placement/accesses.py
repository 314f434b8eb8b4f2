"""Finds the ops of a block that may touch a buffer, without another look at all the others.

Invariant: an op is either unseen, or listed under each buffer that it accesses. All lists are in the block's order.
"""

from bisect import bisect_left, bisect_right, insort
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, takewhile
from operator import attrgetter

from mlopt.analysis.footprints import Footprint
from mlopt.dialects.memref.ops import AllocOp
from mlopt.interfaces import effects_of
from mlopt.interfaces.effects import EffectKind
from mlopt.ir import Block, Operation, Value
from mlopt.memory.placement.view_footprints import ViewFootprints

_ORDER = attrgetter("order")

_LOCAL = "allocated in the block"
_OUTER = "allocated in another block"
_OLDER = "of unknown origin, but there before the block allocates any"
_UNKNOWN = "of unknown origin"

_Heading = tuple[Value | str, bool]
"""An allocation or one of those kinds of buffer, and whether the access is a read."""


Touches = list[tuple[EffectKind, Footprint]] | None
"""How an op reads, writes or frees which elements. None if that is not known."""


class Accesses:
    def __init__(self, block: Block, footprints: ViewFootprints) -> None:
        self._block, self.footprints = block, footprints
        self._older = set(takewhile(lambda op: not isinstance(op, AllocOp), block))
        self._unseen = list(block)
        self._listed = defaultdict[_Heading, list[Operation]](list)
        self._merged = defaultdict[_Heading, list[Operation]](list)
        """Instead of in `_listed`, the accesses that an allocation has taken over from temporaries."""
        self._hulls: dict[Value, Footprint] = {}
        """For such an allocation, a part that holds all of those."""
        self._seen: set[Operation] = set()

    def suspects(
        self, temporary: AllocOp, copy: Operation, last: Operation, part: Footprint
    ) -> Iterator[tuple[Operation, Touches]]:
        """In order, at least those ops up to `last` that change the temporary after `copy`, change `part`, or read it
        by `copy`. The first to access the rest of its buffer is among them too.
        """
        if not self._block.is_ordered:
            self._block.renumber()
        found = {*_between(self._unseen, temporary, last)}
        for lists in self._listed, self._merged:
            found.update(_between(lists[temporary.memref, False], copy, last))
        hull, elsewhere = self._hulls.get(part.root), dict[Operation, Touches]()
        for is_read, end in (True, copy), (False, last):
            for kind in self._kinds_like(part.root):
                found.update(_between(self._listed[kind, is_read], temporary, end))
            merged = _between(self._merged[part.root, is_read], temporary, end)
            if hull and hull.is_disjoint_from(part):
                elsewhere |= {op: [("read" if is_read else "write", hull)] for op in merged[:1]}
            else:
                found.update(merged)
        for op in sorted({*found, *elsewhere}, key=_ORDER):
            if op not in self._seen:
                _remove(self._unseen, op)
                self.add([op])
            yield op, self._touches(op) if op in found else elsewhere[op]

    def add(self, ops: Iterable[Operation]) -> None:
        if not self._block.is_ordered:
            self._block.renumber()
        for op in ops:
            self._seen.add(op)
            for heading in self._headings(op):
                insort(self._listed[heading], op, key=_ORDER)

    def remove(self, ops: Iterable[Operation]) -> None:
        """Take ops out before they move, go, or get another buffer."""
        for op in ops:
            _remove(self._unseen, op)
            for heading in self._headings(op) if op in self._seen else ():
                _remove(self._listed[heading], op)
                _remove(self._merged[heading], op)

    def merge(self, temporary: AllocOp, part: Footprint) -> list[Operation]:
        """The temporary is about to become `part`. Returns the ops to `add` once it has."""
        buffer, whole = temporary.memref, part.root
        headings = [(buffer, True), (buffer, False)]
        if _LOCAL not in self._kinds_of(whole):
            users = dict.fromkeys(op for each in headings for op in self._listed[each] + self._merged[each])
            self.remove(users)
            return list(users)
        self._hulls[whole] = self._hulls.get(whole, part).hull(part)
        for heading in headings:
            target = whole, heading[1]
            self._merged[target] = _union(self._merged[target], self._merged[heading], self._listed[heading])
        return []

    def _touches(self, op: Operation) -> Touches:
        if (effects := effects_of(op)) is None:
            return None
        return [(kind, self.footprints.of(buffer)) for kind, buffer, _ in effects if buffer and kind != "allocate"]

    def _headings(self, op: Operation) -> set[_Heading]:
        if (touches := self._touches(op)) is None:
            return {(_UNKNOWN, False)}
        return {(kind, effect == "read") for effect, touched in touches for kind in self._kinds_of(touched.root)}

    def _kinds_of(self, base: Value) -> list[Value | str]:
        if isinstance(base.op, AllocOp):
            return [base, _LOCAL if base.block is self._block else _OUTER]
        maker = base.op or base.block.parent
        peer = self._block.ancestor_of(maker) if maker else None
        return [_OLDER if peer is None or peer in self._older else _UNKNOWN]

    def _kinds_like(self, base: Value) -> list[Value | str]:
        """The kinds of buffer that may be the same memory as `base`."""
        is_local = base.op is not None and base.block is self._block
        if isinstance(base.op, AllocOp):
            return [base, _UNKNOWN] if is_local else [base, _OLDER, _UNKNOWN]
        may_be_local = is_local and base.op not in self._older
        return [_LOCAL, _OUTER, _OLDER, _UNKNOWN] if may_be_local else [_OUTER, _OLDER, _UNKNOWN]


def _between(ops: list[Operation], after: Operation, last: Operation) -> list[Operation]:
    return ops[bisect_right(ops, after.order, key=_ORDER) : bisect_right(ops, last.order, key=_ORDER)]


def _union(*lists: list[Operation]) -> list[Operation]:
    """The longest takes in the others."""
    *others, longest = sorted(lists, key=len)
    for op in chain.from_iterable(others):
        _remove(longest, op)
        insort(longest, op, key=_ORDER)
    return longest


def _remove(ops: list[Operation], op: Operation) -> None:
    index = bisect_left(ops, op.order, key=_ORDER)
    if ops[index : index + 1] == [op]:
        del ops[index]
