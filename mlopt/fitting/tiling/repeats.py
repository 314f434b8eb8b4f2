"""Finds the stretches of a block that look the same to a chain, so that repeated layers are searched once.

Each step gets a *likeness*: a number for all that a chain can ask of it. A value is described by the distance to its
previous mention, so two stretches with equal likenesses pass their values around in the same way.
"""

from collections import defaultdict, deque
from collections.abc import Hashable, Iterator
from typing import Generic, TypeVar

from mlopt.dialects.tensor.ops import PadOp
from mlopt.dialects.tensor.padding import is_uniform
from mlopt.fitting.costs import launches_of, work_of
from mlopt.fitting.estimate import Estimate
from mlopt.fitting.graph import floats, is_view
from mlopt.fitting.tiling.chains import MAX_LENGTH
from mlopt.fitting.tiling.routes import MAX_VIEWS
from mlopt.ir import Operation, Value

T = TypeVar("T")

_MAX_VARIANTS = 4
"""So many stretches that end alike are remembered, which keeps a look-up short."""

_BEYOND_THE_BLOCK = -1


class Repeats(Generic[T]):
    """Answers that depend only on a stretch of steps, kept under the time of its last."""

    def __init__(self, estimate: Estimate) -> None:
        numbers: dict[Hashable, int] = {}
        self._likenesses = [numbers.setdefault(it, len(numbers)) for it in _descriptions(estimate)]
        self._known = defaultdict[int, deque[tuple[list[int], T]]](lambda: deque(maxlen=_MAX_VARIANTS))

    def add(self, first: int, last: int, answer: T) -> None:
        self._known[self._at(last)].append((self._stretch(first, last), answer))

    def find(self, last: int) -> T | None:
        known = self._known.get(self._at(last), ())
        return next((answer for it, answer in known if it == self._stretch(last + 1 - len(it), last)), None)

    def _stretch(self, first: int, last: int) -> list[int]:
        return [self._at(time) for time in range(first, last + 1)]

    def _at(self, time: int) -> int:
        return self._likenesses[time] if 0 <= time < len(self._likenesses) else _BEYOND_THE_BLOCK


def _descriptions(estimate: Estimate) -> Iterator[Hashable]:
    graph, mentioned = estimate.graph, dict[Value, tuple[int, int]]()
    for time, step in enumerate(estimate.steps):
        op, held = step.op, [*step.inputs, *step.op.results]
        groups = (
            held,
            map(graph.source_of, op.operands),
            graph.behind(step.captured),
            map(estimate.lender_of, held),
            map(estimate.taken.get, op.results),
            *step.reusable,
        )
        distances: list[Hashable] = []
        for group in groups:
            for value in group:
                if value is None or (value.op and floats(value.op)):
                    distances.append(value.op.name if value and value.op else None)
                else:
                    then, place = mentioned.get(value, (-MAX_LENGTH - 1, 0))
                    mentioned[value] = time, len(distances)
                    distances.append((time - then, place) if time - then <= MAX_LENGTH else ())
            distances.append(...)
        yield (
            _form(op),
            tuple(tuple(map(_form, _views_behind(value))) for value in op.operands),
            tuple(distances),
            tuple((graph.bytes.get(it), estimate.bytes.get(it), estimate.last_read[it] == time) for it in held),
            (estimate.during[time], estimate.after[time], work_of(op), launches_of(op), step.has_effects),
            isinstance(op, PadOp) and is_uniform(op),
        )


def _form(op: Operation) -> Hashable:
    return type(op), *op.attrs.items(), op.operand_types, op.result_types


def _views_behind(value: Value) -> Iterator[Operation]:
    for _ in range(MAX_VIEWS + 1):
        if not (value.op and is_view(value.op)):
            return
        yield value.op
        value = value.op.operands[0]
