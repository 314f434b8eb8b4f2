"""What the fitting passes did, as the memory report words it."""

from collections.abc import Iterator
from typing import NamedTuple

from mlopt.cli.reports.wording import counted, in_bytes
from mlopt.fitting.record import Fitting, Loop, Tensor
from mlopt.ir import Location


class Step(NamedTuple):
    kind: str
    bytes: int
    """Of the tensor, or of the largest one that a loop no longer holds whole."""
    what: str
    loc: Location


def steps_of(fitting: Fitting) -> Iterator[Step]:
    """The kinds that save most come first, and within each the largest."""
    changes = fitting.changes
    for loop in sorted(changes.loops, key=lambda loop: -loop.largest):
        yield Step("tiled", loop.largest, _spell_loop(loop), loop.last)
    yield from _of_tensors("split", changes.split, "computed slice by slice")
    yield from _of_tensors("recomputed", changes.recomputed, "computed again, and not kept")
    yield from _of_tensors("fused", changes.fused, "computed inside its readers")


def _of_tensors(kind: str, tensors: tuple[Tensor, ...], what: str) -> Iterator[Step]:
    return (Step(kind, it.bytes, what, it.loc) for it in sorted(tensors, key=lambda it: -it.bytes))


def _spell_loop(loop: Loop) -> str:
    since = f" from line {loop.first.span.line}" if loop.first.span else ""
    axis = "the sum" if loop.dim is None else f"dimension {loop.dim}"
    words = f"{counted(loop.ops, 'op')}{since}, {loop.size:,} of {loop.extent:,} at a time along {axis} of {loop.type}"
    if loop.carried:
        words += f"; carries {in_bytes(loop.carried)} of halos"
    return words + (f"; repeats {counted(loop.work, 'operation')}" if loop.work else "")


def spell_saving(fitting: Fitting) -> str:
    sizes = f"from {in_bytes(fitting.before.bytes)} to {in_bytes(fitting.after.bytes)}"
    return sizes if fitting.is_planned else f"{sizes}, by estimate"


def spell_work(fitting: Fitting) -> str:
    before, after = fitting.before.work, fitting.after.work
    return f"{(after - before) / (before or 1):+.1%} of {counted(before, 'operation')}"
