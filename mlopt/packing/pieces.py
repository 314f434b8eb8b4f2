"""Cuts a packing into pieces that can be improved one by one. No cut makes it, or the best packing, any larger.

A cut is made where no item is live. An item that is live all through a piece can lie at its bottom, since those below
it can all move up by its size; and without it, the piece may have more cuts.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate
from math import lcm
from typing import NamedTuple

from mlopt.packing.problem import Item, independent_parts

_MAX_NESTING = 16
"""Each level looks at all its items again."""


class Piece(NamedTuple):
    """Items that lie at `base` or above, and interfere with no others that do."""

    indices: list[int]
    base: int


def cut_into_pieces(items: Sequence[Item], offsets: list[int]) -> Iterator[Piece]:
    """Changes `offsets`, so that the items that are in no piece lie below those that are."""
    pending = [(Piece(indices, 0), 0) for indices in independent_parts(items, range(len(items)))]
    while pending:
        piece, depth = pending.pop()
        if depth < _MAX_NESTING and (spanning := _spanning(piece, items)):
            rest, base = _sink(spanning, piece, items, offsets)
            pending += ((Piece(indices, base), depth + 1) for indices in independent_parts(items, rest))
        else:
            yield piece


def _spanning(piece: Piece, items: Sequence[Item]) -> list[int]:
    """The items that are live all through, and by whose size the others can move and stay aligned."""
    firsts, lasts, _, alignments = zip(*(items[index] for index in piece.indices), strict=True)
    whole, alignment = (min(firsts), max(lasts)), lcm(*alignments)
    return [index for index in piece.indices if items[index][:2] == whole and items[index].size % alignment == 0]


def _sink(spanning: list[int], piece: Piece, items: Sequence[Item], offsets: list[int]) -> Piece:
    """Move `spanning` to the bottom of the piece. Returns what lies above them."""
    spanning = sorted(spanning, key=offsets.__getitem__)
    were_at = [offsets[index] for index in spanning]
    stacked = list(accumulate((items[index].size for index in spanning), initial=piece.base))
    rest = sorted(set(piece.indices).difference(spanning))
    for index in rest:
        offsets[index] += stacked[-1] - stacked[bisect_left(were_at, offsets[index])]
    for index, offset in zip(spanning, stacked, strict=False):
        offsets[index] = offset
    return Piece(rest, stacked[-1])


def in_sections(items: Sequence[Item]) -> list[Item]:
    """The same items with as few times as keep just the same pairs interfering. Those times are called sections."""
    events = sorted((time, dies, index) for index, item in enumerate(items) for dies, time in enumerate(item[:2]))
    spans: list[list[int]] = [[] for _ in items]
    section, one_died = 0, 0
    for _, dies, index in events:
        section += one_died and not dies
        one_died = dies
        spans[index].append(section)
    return [item._replace(first=first, last=last) for item, (first, last) in zip(items, spans, strict=True)]
