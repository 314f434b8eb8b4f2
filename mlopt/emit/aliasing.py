"""Which buffers of a planned function may share bytes, and which are written.

The arena's bytes serve many buffers, but never two that one op needs. So each view of the arena counts as an
allocation of its own. The arguments of a public function are apart, as its header demands.
"""

from collections import defaultdict
from collections.abc import Container, Sequence
from typing import NamedTuple

from mlopt.analysis.aliases import BufferFlow, buffers_among
from mlopt.analysis.graphs import postorder
from mlopt.analysis.manager import Analyses
from mlopt.analysis.sizes import byte_size
from mlopt.dialects.func.ops import FuncOp
from mlopt.dialects.memref.ops import AllocOp, GetGlobalOp, ViewOp
from mlopt.interfaces import HasEffects, constant_int, data_layout
from mlopt.ir import Value

_MAX_PLACES = 16


class Place(NamedTuple):
    """Bytes of an allocation, or of a global with this name. The root None is any memory at all."""

    root: Value | str | None
    start: int = 0
    stop: float = float("inf")

    def overlaps(self, other: "Place") -> bool:
        if self.root is None or other.root is None:
            return True
        return self.root == other.root and self.start < other.stop and other.start < self.stop


class Aliasing:
    def __init__(self, function: FuncOp, arenas: Container[Value], is_entry: bool) -> None:
        self._flow = flow = Analyses().get(BufferFlow, function)
        self._function, self._arenas, self._is_entry = function, arenas, is_entry
        self._places: dict[Value, frozenset[Place]] = {}
        self._written = set(postorder(self._directly_written(), flow.sources.__getitem__))

    def is_written(self, buffer: Value) -> bool:
        """Through any of the buffers that come from it."""
        return buffer in self._written

    def may_overlap(self, a: Value, b: Value) -> bool:
        return any(first.overlaps(second) for first in self._places_of(a) for second in self._places_of(b))

    def are_apart(self, buffers: Sequence[Value], others: Sequence[Value]) -> bool:
        """Whether none of `buffers` may overlap another, or one of `others`."""
        by_root = defaultdict[Value | str | None, set[Place]](set)
        for position, buffer in enumerate([*others, *buffers]):
            places = self._places_of(buffer)
            for place in places if position >= len(others) else ():
                groups = by_root.values() if place.root is None else [by_root[place.root], by_root[None]]
                if any(place.overlaps(rival) for group in groups for rival in group):
                    return False
            for place in places:
                by_root[place.root].add(place)
        return True

    def _directly_written(self) -> list[Value]:
        written: list[Value] = []
        for op in self._function.walk():
            if isinstance(op, HasEffects):
                written += [effect.value for effect in op.effects() if effect.kind == "write" and effect.value]
            else:
                written += buffers_among(op.operands)
        return written

    def _places_of(self, buffer: Value) -> frozenset[Place]:
        """One search finds the places of all that leads to `buffer`. A loop makes it go round until nothing grows."""
        places, sources = self._places, self._flow.sources
        if buffer not in places:
            new = postorder([buffer], lambda value: [source for source in sources[value] if source not in places])
            places |= dict.fromkeys(new, frozenset())
            is_growing = True
            while is_growing:
                before = [places[value] for value in new]
                for value in new:
                    found = places[value] | self._derive(value)
                    is_anywhere = len(found) > _MAX_PLACES or Place(None) in found
                    places[value] = frozenset([Place(None)]) if is_anywhere else found
                is_growing = before != [places[value] for value in new]
        return places[buffer]

    def _derive(self, value: Value) -> set[Place]:
        op = value.op
        if self._is_planned(value):
            return {Place(value)}
        if isinstance(op, ViewOp) and self._is_planned(op.source):  # A part of an arena that was planned before.
            shift, size = constant_int(op.byte_shift), byte_size(op.result.type, data_layout(op))
            if shift is not None and size is not None:
                return {Place(op.source, shift, shift + size)}
        if value in self._flow.forwarded:
            return {place for source in self._flow.sources[value] for place in self._places[source]}
        if isinstance(op, GetGlobalOp):
            return {Place(op.symbol)}
        return {Place(value if isinstance(op, AllocOp) or (op is None and self._is_entry) else None)}

    def _is_planned(self, value: Value) -> bool:
        return isinstance(value.op, ViewOp) and value.op.source in self._arenas
