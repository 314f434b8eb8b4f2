"""Writing the loops of a `Schedule` around a payload."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

from mlopt.emit.buffers import Term, dot, loaded, plus
from mlopt.emit.code import Code
from mlopt.emit.numbers import Number
from mlopt.emit.schedule import Block, Loop, Schedule

Counters = dict[int, Term]
"""The value of each loop, by its position in the op."""


class Array(NamedTuple):
    pointer: str
    number: Number
    irregular: Callable[[Counters], Term]
    """The part of an element's position that is no multiple of a counter."""


Payload = Callable[[list[str], Counters], list[str]]
"""Gets an element of each array, adds its lines, and returns the new element of each output."""


class Nest:
    def __init__(self, code: Code, plan: Schedule, arrays: Sequence[Array], num_outputs: int, payload: Payload) -> None:
        self._code, self._plan, self._arrays, self._payload = code, plan, arrays, payload
        self._outputs = range(num_outputs)
        self._counters: Counters = {}

    def write(self) -> None:
        self._write_outer(self._plan.outer, [])

    def _write_outer(self, loops: Sequence[Loop], blocks: list[Block]) -> None:
        """`blocks` are those of the loops that are open, each with the width that it has here."""
        if not loops:
            self._write_results(sorted(blocks, key=lambda block: block.loop is self._plan.blocks[-1].loop))
            return
        loop, *rest = loops
        block = next((block for block in self._plan.blocks if block.loop is loop), Block(loop, 1, 1))
        for start, stop, width in _ranges(loop.size, block.width):
            with self._loop(loop, start, stop, width):
                piece = Block(loop, width, max(block.unroll * width // block.width, 1))
                self._write_outer(rest, [*blocks, piece] if width > 1 else blocks)

    def _write_results(self, blocks: Sequence[Block]) -> None:
        code = self._code
        if not self._plan.inner:
            with self._lanes(blocks):
                self._update({})
            return
        totals = [code.fresh("total") for _ in self._outputs]
        for total, array in zip(totals, self._arrays, strict=False):
            code.add(f"{array.number.c_type} {total}{''.join(f'[{block.width}]' for block in blocks)};")
        with self._lanes(blocks) as lane:
            for output, total in enumerate(totals):
                code.add(f"{total}{lane} = {loaded(self._element(output), self._arrays[output].number)};")
        with ExitStack() as inner:
            for loop in self._plan.inner:
                inner.enter_context(self._loop(loop, 0, loop.size, 1))
            gathered = self._gather(blocks)
            with self._lanes(blocks) as lane:
                self._update(gathered | {output: total + lane for output, total in enumerate(totals)})
        with self._lanes(blocks) as lane:
            for output, total in enumerate(totals):
                code.add(f"{self._element(output)} = {total}{lane};")

    def _gather(self, blocks: Sequence[Block]) -> dict[int, str]:
        """Put side by side the scattered elements that all rows of a block need, so that they can fill a vector."""
        if len(blocks) < 2:
            return {}
        (rows, columns), gathered = blocks, {}
        for index in range(len(self._outputs), len(self._arrays)):
            if rows.loop.steps[index] == 0 and columns.loop.steps[index] not in (0, 1) and not rows.loop.is_observed:
                name, number = self._code.fresh("row"), self._arrays[index].number
                self._code.add(f"{number.c_type} {name}[{columns.width}];", sets=name)
                with self._lanes([columns._replace(unroll=columns.width)]) as lane:
                    self._code.add(f"{name}{lane} = {loaded(self._element(index), number)};", sets=name)
                    gathered[index] = name + lane
        return gathered

    def _update(self, held: dict[int, str]) -> None:
        """One trip. `held` gives the variables that stand in for the elements of some arrays."""
        values = [
            self._code.variable(array.number.c_type, held.get(index) or loaded(self._element(index), array.number))
            for index, array in enumerate(self._arrays)
        ]
        for output, value in enumerate(self._payload(values, self._counters)):
            self._code.add(f"{held.get(output) or self._element(output)} = {value};")

    def _element(self, index: int) -> str:
        array, loops = self._arrays[index], [*self._plan.outer, *self._plan.inner]
        position = dot((self._counters.get(loop.dim, 0) for loop in loops), (loop.steps[index] for loop in loops))
        return f"{array.pointer}[{plus(position, array.irregular(self._counters))}]"

    @contextmanager
    def _loop(self, loop: Loop, start: Term, stop: Term, step: int) -> Iterator[None]:
        if isinstance(start, int) and stop == start + step:
            self._counters[loop.dim] = start
            yield
        else:
            counter = self._counters[loop.dim] = f"{'d' if loop.is_free else 'k'}{loop.dim}"
            advance = f"++{counter}" if step == 1 else f"{counter} += {step}"
            with self._code.block(f"for (intptr_t {counter} = {start}; {counter} < {stop}; {advance})"):
                yield
        del self._counters[loop.dim]

    @contextmanager
    def _lanes(self, blocks: Sequence[Block]) -> Iterator[str]:
        """Open the loops over a block of results. Gives the subscripts of one."""
        corner = dict(self._counters)
        with ExitStack() as stack:
            for block in blocks:
                lane = f"j{block.loop.dim}"
                self._counters[block.loop.dim] = plus(corner[block.loop.dim], lane)
                head = f"UNROLL({block.unroll}) for (intptr_t {lane} = 0; {lane} < {block.width}; ++{lane})"
                stack.enter_context(self._code.block(head))
            yield "".join(f"[j{block.loop.dim}]" for block in blocks)
        self._counters |= corner


def _ranges(size: Term, width: int) -> list[tuple[Term, Term, int]]:
    """The start, stop and step of a loop over whole blocks, and of one over the rest."""
    if width == 1:
        return [(0, size, 1)]
    if isinstance(size, str):
        whole = f"{size} / {width} * {width}"
        return [(0, whole, width), (whole, size, 1)]
    rest = size % width
    return [
        (start, stop, step)
        for start, stop, step in ((0, size - rest, width), (size - rest, size, rest))
        if start < stop
    ]
