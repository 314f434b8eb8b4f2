"""The order of the loops of a nest, and the block of results that stays in registers.

A loop is *free* if its trips write different elements and read none that another writes. Free loops may move anywhere.
The others keep their order among themselves, so every element sees its updates in the order of the op: no sum changes.
"""

from collections.abc import Callable, Sequence
from itertools import product
from math import prod
from typing import NamedTuple

from mlopt.emit.buffers import Term, times

_VECTOR_BYTES = 16
"""What SSE2, Neon and Helium have in common."""
_VECTOR_REGISTERS = 12
"""For results. The others hold operands."""
_MAX_ROWS = 8
_STRIP = 16
_TYPICAL_SIZE = 64
"""Stands for a size or a step that only the run knows."""


class Loop(NamedTuple):
    dim: int
    """Its position in the op."""
    size: Term
    steps: tuple[Term, ...]
    """How far a trip moves in each array. The outputs come first."""
    is_free: bool
    is_observed: bool
    """Whether its counter is needed for more than these steps."""


class Block(NamedTuple):
    """`width` trips of a free loop that are done together."""

    loop: Loop
    width: int
    unroll: int


class Schedule(NamedTuple):
    outer: list[Loop]
    inner: list[Loop] = []
    """The loops around which the outputs stay in registers."""
    blocks: list[Block] = []
    """Inside all loops. The last one is meant to fill vectors."""

    def with_terms(self, rename: Callable[[Term], Term]) -> "Schedule":
        loops = {
            loop: loop._replace(size=rename(loop.size), steps=tuple(map(rename, loop.steps)))
            for loop in (*self.outer, *self.inner)
        }
        blocks = [block._replace(loop=loops[block.loop]) for block in self.blocks]
        return Schedule([loops[loop] for loop in self.outer], [loops[loop] for loop in self.inner], blocks)


def schedule(loops: Sequence[Loop], num_outputs: int, element_size: int, may_block: bool, may_hold: bool) -> Schedule:
    """`may_hold` says that nothing would notice if the outputs stayed in registers for a while."""
    loops = [loop for loop in loops if loop.size != 1]
    free = _merged(sorted((loop for loop in loops if loop.is_free), key=lambda loop: -_guess(loop.steps[0])))
    ordered = _merged([loop for loop in loops if not loop.is_free])
    if not ordered:
        return _elementwise(free, num_outputs) if may_block else Schedule(free)
    if not may_hold or any(step != 0 for loop in ordered for step in loop.steps[:num_outputs]):
        return Schedule(ordered + free)
    blocks = _best_blocks(free, num_outputs, max(_VECTOR_BYTES // element_size, 1)) if free and may_block else []
    return Schedule(_by_reuse(free, ordered, num_outputs), ordered, blocks)


def _elementwise(loops: list[Loop], num_outputs: int) -> Schedule:
    """A large transpose goes strip by strip, so that it uses all of each cache line that it reads."""
    for position, loop in enumerate(loops[:-1]):
        pairs = list(zip(loop.steps, loops[-1].steps, strict=True))[num_outputs:]
        is_large = min(_guess(loop.size), _guess(loops[-1].size)) > _TYPICAL_SIZE
        if is_large and any(own == 1 and _guess(last) > _STRIP for own, last in pairs):
            return Schedule([*loops[:position], *loops[position + 1 :], loop], [], [Block(loops[-1], _STRIP, 1)])
    return Schedule(loops)


def _guess(term: Term) -> int:
    return abs(term) if isinstance(term, int) else _TYPICAL_SIZE * _factor(term)


def _factor(term: str) -> int:
    """Tells the strides of a dense buffer apart, each of which is a product that holds the next."""
    return prod(int(part) if part.isdigit() else _TYPICAL_SIZE for part in term.split(" * "))


def _merged(loops: Sequence[Loop]) -> list[Loop]:
    """Two loops are one if the outer takes up where the inner ends, in every array."""
    merged: list[Loop] = []
    for loop in loops:
        whole = tuple(times(loop.size, step) for step in loop.steps)
        if merged and merged[-1].steps == whole and not (loop.is_observed or merged[-1].is_observed):
            loop = loop._replace(size=times(merged.pop().size, loop.size))
        merged.append(loop)
    return merged


def _by_reuse(free: Sequence[Loop], ordered: Sequence[Loop], num_outputs: int) -> list[Loop]:
    """The loops that move through the largest input go outside, so that each part of it is fetched once."""

    def extent(array: int) -> int:
        return sum(_guess(loop.size) * _guess(loop.steps[array]) for loop in (*free, *ordered))

    largest = max(range(num_outputs, len(ordered[0].steps)), key=extent, default=0)
    return sorted(free, key=lambda loop: loop.steps[largest] == 0)


def _best_blocks(free: Sequence[Loop], num_outputs: int, lanes: int) -> list[Block]:
    """The rows and the columns of the block that takes the fewest instructions for each result."""
    candidates = []
    for across, vectors in product(reversed(free), (2, 1, 3, 4)):
        width = min(vectors * lanes, _guess(across.size))
        columns = Block(across, width, max(width // lanes, 1))
        candidates.append([columns])
        most = min(_MAX_ROWS, _VECTOR_REGISTERS // (vectors * num_outputs))
        for down, rows in product(free, range(2, most + 1)):
            if down is not across and rows <= _guess(down.size):
                candidates.append([Block(down, rows, rows), columns])
    return min(candidates, key=lambda blocks: _cost(blocks, num_outputs, lanes))


def pieces(block: Block) -> list[tuple[int, int]]:
    """How many blocks there are of which width. What is left over forms a narrower one."""
    count, rest = divmod(_guess(block.loop.size) if isinstance(block.loop.size, int) else _TYPICAL_SIZE, block.width)
    tail = (1, rest) if isinstance(block.loop.size, int) else (block.width // 2, 1)
    return [(times, width) for times, width in ((count, block.width), tail) if times and width]


def _cost(blocks: Sequence[Block], num_outputs: int, lanes: int) -> float:
    *down, across = blocks
    work = results = 0.0
    for (tall, rows), (wide, columns) in product(pieces(down[0]) if down else [(1, 1)], pieces(across)):
        vectors = columns // lanes if columns % lanes == 0 else columns
        loads = 0.0
        for array, step in list(enumerate(across.loop.steps))[num_outputs:]:
            each = 1.5 if step == 0 else vectors if step == 1 else 2 * columns
            loads += each * (rows if down and down[0].loop.steps[array] != 0 else 1)
        # Each result waits for its last update, however few there are.
        work += tall * wide * max(loads + 2 * rows * vectors, 12)
        results += tall * wide * rows * columns
    # Each kind of piece is another copy of the payload to read.
    return work / results * prod(1 + 0.08 * (len(pieces(block)) - 1) for block in blocks) if results else 0
