"""Copies an op whose text was seen before, with other value names, instead of parsing it again.

Exported models repeat a few hundred distinct ops thousands of times. The text of an op without its names of values and
resources is a key; a `Template` says how the names of a later sighting bind into a copy of the first.
Whatever is unusual, or would be an error, is left to the parser: a copy is exactly what it would build.
"""

import re
from bisect import bisect_right
from itertools import accumulate
from typing import Any, NamedTuple

from mlopt.ir import (
    Block,
    BlockArgument,
    DenseResourceAttr,
    Location,
    LocationAttr,
    Operation,
    RankedType,
    Region,
    Type,
    Value,
)
from mlopt.ir.changes import REPEATED
from mlopt.syntax.lexer import NAME, TOKEN, VALUE, WORD
from mlopt.syntax.reader import Reader
from mlopt.syntax.scopes import Mention, Scopes

# A guess at an op's extent: one line, or a line that opens a region, a few flat lines, and the one that closes it.
_LINE = r"[^\n]{1,1000}+"
_EXTENT = re.compile(rf"{_LINE}(?:(?<=\{{)(?:\n[^\n{{}}]{{1,300}}+){{1,30}}?\n *\}}[^\n]{{0,1000}}+)?")
_NAMES = re.compile(f"(%{NAME})", re.ASCII)
_WEIGHT = re.compile(r"arith\.constant dense_resource<([a-zA-Z_][\w$.]*)>", re.ASCII)

Place = tuple[int, int, LocationAttr | None] | None
"""A piece of the text, an offset into it, and the `loc(...)` that was written; or None for the whole op's location."""


class Sighting(NamedTuple):
    """An op's text. Its `pieces` alternate between fixed text and value names."""

    key: tuple[Any, ...]
    pieces: list[str]
    start: int
    end: int
    resource: str | None
    """The name of the blob, for a constant that holds weights."""
    is_located: bool
    """Whether a `loc(...)` follows."""


class _OpPlan(NamedTuple):
    original: Operation
    operands: list[int]
    """Positions in the list of values, which holds the outer ones and then each as it is defined."""
    result_types: tuple[Type, ...]
    place: Place
    regions: list["_BlockPlan | None"]


class _BlockPlan(NamedTuple):
    args: list[tuple[Type, Place]]
    ops: list[_OpPlan]


class _UnfitError(Exception):
    """The op has parts that a template does not describe."""


class Template:
    def __init__(self, op: Operation, sighting: Sighting, mentions: list[Mention]) -> None:
        self._starts = list(accumulate(map(len, sighting.pieces), initial=sighting.start))
        pieces = {offset: index for index, offset in enumerate(self._starts[:-1]) if index % 2}
        if pieces.keys() != {offset for offset, *_ in mentions}:
            raise _UnfitError  # Some `%` is in a string or a comment.
        defined = {value for _, _, value, is_definition in mentions if is_definition}
        outer = {value: (pieces[offset], name) for offset, name, value, _ in mentions if value not in defined}
        self.outer = [
            (piece, name[len(sighting.pieces[piece]) :], value.type) for value, (piece, name) in outer.items()
        ]
        """Each value from outside: the piece that names it, its `#N` if any, and its type."""
        self.inner = [pieces[offset] for offset, _, _, is_definition in mentions if is_definition]
        self._root = op.loc
        self._positions = {value: position for position, value in enumerate(outer)}
        self.plan = self._plan(op)

    def _place(self, loc: Location) -> Place:
        if loc is self._root:
            return None
        piece = bisect_right(self._starts, loc.offset) - 1
        if not 0 <= piece < len(self._starts) - 1:
            raise _UnfitError
        return piece, loc.offset - self._starts[piece], loc.written

    def _plan(self, op: Operation) -> _OpPlan:
        positions = self._positions
        if op.successors or any(value not in positions for value in op.operands):
            raise _UnfitError
        operands = [positions[value] for value in op.operands]
        regions = [self._block_plan(region) for region in op.regions]
        for result in op.results:
            positions[result] = len(positions)
        return _OpPlan(op, operands, op.result_types, self._place(op.loc), regions)

    def _block_plan(self, region: Region) -> _BlockPlan | None:
        if len(region.blocks) > 1:
            raise _UnfitError
        if not region.blocks:
            return None
        for arg in region.entry.args:
            self._positions[arg] = len(self._positions)
        args = [(arg.type, self._place(arg.loc)) for arg in region.entry.args]
        return _BlockPlan(args, [self._plan(op) for op in region.entry])


class Repeats:
    def __init__(self, scanner: Reader, scopes: Scopes) -> None:
        self._scanner = scanner
        self._scopes = scopes
        self._root = Location()
        self._first: dict[tuple[Any, ...], tuple[Operation, Sighting, list[Mention]]] = {}
        self._templates: dict[tuple[Any, ...], Template | None] = {}
        """Made at the second sighting. None stands for an op that is unfit."""
        self._last: Sighting | None = None

    def sight(self, start: int, default_dialect: str) -> Sighting:
        """The next token is in the key too, since it is what ends the op."""
        if self._last and self._last.start == start and self._last.key[0] == default_dialect:
            return self._last
        source = self._scanner.text
        extent: Any = _EXTENT.match(source, start)
        text = extent[0]
        if (located := text.find(" loc(", text.rfind("\n") + 1)) >= 0:
            text = text[:located]
        text = text.rstrip()
        end = start + len(text)
        following: Any = TOKEN.match(source, end)
        kind = following.lastindex
        weight = _WEIGHT.match(text)
        pieces = _NAMES.split(text[weight.end() :] if weight else text)
        names = pieces[1::2]
        ending = kind if kind == VALUE else following[kind]
        key = (default_dialect, ending, not weight, *pieces[::2], *map(names.index, names))
        self._last = Sighting(key, pieces, start, end, weight and weight[1], following[WORD] == "loc")
        return self._last

    def remember(self, op: Operation, sighting: Sighting, mentions: list[Mention]) -> None:
        if self._scanner.pos == sighting.end:
            self._first.setdefault(sighting.key, (op, sighting, mentions))

    def forget_since(self, offset: int) -> None:
        """A copy counts as verified with its original, so an op that may not reach the verifier is none."""
        while self._first and self._first[key := next(reversed(self._first))][1].start >= offset:
            del self._first[key]
            self._templates.pop(key, None)

    def copy(self, sighting: Sighting) -> Operation | None:
        """The op at `sighting`, if it repeats an earlier one. The scanner is then right after it."""
        key, pieces, start, end, resource, _ = sighting
        if (template := self._templates.get(key) or self._new_template(key)) is None:
            return None
        known = self._scopes.values
        values: list[Value] = []
        for piece, number, type in template.outer:
            value = known.get(pieces[piece] + number)
            if value is None or value.type is not type:
                return None
            values.append(value)
        if template.inner and not self._scopes.are_free([pieces[piece] for piece in template.inner]):
            return None
        # An op around this one may become a template, for which it needs a mention of every name.
        if (mentions := self._scopes.mentions) is not None and len(values) < len(pieces) // 2:
            return None
        needs_offsets = template.plan.regions or mentions is not None
        starts = list(accumulate(map(len, pieces), initial=start)) if needs_offsets else []
        if mentions is not None:
            for (piece, number, _), value in zip(template.outer, values, strict=True):
                mentions.append((starts[piece], pieces[piece] + number, value, False))
        self._scanner.pos = end
        self._root = Location(self._scanner.source, start)
        op = self._build(template.plan, values, starts)
        if resource:
            op.attrs["value"] = DenseResourceAttr(op.results[0].type_as(RankedType), self._scanner.resource(resource))
        return op

    def _new_template(self, key: tuple[Any, ...]) -> Template | None:
        if key not in self._first or key in self._templates:
            return None
        try:
            self._templates[key] = Template(*self._first[key])
        except _UnfitError:
            self._templates[key] = None
        return self._templates[key]

    def _location(self, place: Place, starts: list[int]) -> Location:
        if place is None:
            return self._root
        piece, offset, written = place
        loc = Location(self._scanner.source, starts[piece] + offset)
        loc.written = written
        return loc

    def _build(self, plan: _OpPlan, values: list[Value], starts: list[int]) -> Operation:
        original, operands, result_types, place, blocks = plan
        regions = []
        for block_plan in blocks:
            regions.append(Region(self._build_block(block_plan, values, starts)) if block_plan else Region())
        op = original.rebuild(map(values.__getitem__, operands), result_types, regions)
        op.loc = self._location(place, starts)
        values += op.results
        return op

    def _build_block(self, plan: _BlockPlan, values: list[Value], starts: list[int]) -> Block:
        block = Block()
        for type, place in plan.args:
            block.args.append(BlockArgument(type, block, len(block.args), self._location(place, starts)))
        values += block.args
        for nested in plan.ops:
            block.insert(op := self._build(nested, values, starts))
            op.changed_at = REPEATED
        return block
