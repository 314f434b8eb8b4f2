"""Finds the ops of a block that may touch a buffer, without another look at all the others.

Invariant: an op is either unseen, or listed under each buffer that it accesses. All lists are in the block's order.
"""

from bisect import bisect_left, bisect_right, insort
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import takewhile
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
        self._touches: dict[Operation, Touches] = {}

    def suspects(
        self, temporary: AllocOp, copy: Operation, last: Operation, whole: Value
    ) -> Iterator[tuple[Operation, Touches]]:
        """In order, at least those ops up to `last` that use the temporary, change `whole`, or read it by `copy`."""
        if not self._block.is_ordered:
            self._block.renumber()
        found = {*self.users(temporary), *_between(self._unseen, temporary, last)}
        for kind in self._kinds_like(whole):
            found.update(_between(self._listed[kind, True], temporary, copy))
            found.update(_between(self._listed[kind, False], temporary, last))
        for op in sorted(found, key=_ORDER):
            if op not in self._touches:
                _remove(self._unseen, op)
                self.add([op])
            yield op, self._touches[op]

    def users(self, alloc: AllocOp) -> list[Operation]:
        """Those that `suspects` has come across."""
        return [*self._listed[alloc.memref, True], *self._listed[alloc.memref, False]]

    def add(self, ops: Iterable[Operation]) -> None:
        if not self._block.is_ordered:
            self._block.renumber()
        for op in ops:
            self._touches[op] = self._touches_of(op)
            for heading in self._headings(self._touches[op]):
                insort(self._listed[heading], op, key=_ORDER)

    def remove(self, ops: Iterable[Operation]) -> None:
        """Take ops out before they move, go, or get another buffer."""
        for op in ops:
            _remove(self._unseen, op)
            for heading in self._headings(self._touches.pop(op, [])):
                _remove(self._listed[heading], op)

    def _touches_of(self, op: Operation) -> Touches:
        if (effects := effects_of(op)) is None:
            return None
        return [(kind, self.footprints.of(buffer)) for kind, buffer, _ in effects if buffer and kind != "allocate"]

    def _headings(self, touches: Touches) -> set[_Heading]:
        if touches is None:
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


def _remove(ops: list[Operation], op: Operation) -> None:
    index = bisect_left(ops, op.order, key=_ORDER)
    if ops[index : index + 1] == [op]:
        del ops[index]
