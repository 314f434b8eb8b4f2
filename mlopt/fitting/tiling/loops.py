"""Replaces the tiled steps of a chain by its trips: an `scf.for` for each run of equal ones, and the others in line.

The *state* is what one trip hands to the next: each output as far as it is written, and each carried halo. Outputs are
written at the end of a trip, so one that overwrites an input never changes what the same trip reads.
"""

from collections.abc import Sequence

from mlopt.dialects.affine.ops import AffineApplyOp
from mlopt.dialects.arith.ops import index_value
from mlopt.dialects.scf.ops import ForOp, YieldOp
from mlopt.dialects.tensor.ops import InsertSliceOp, PadOp
from mlopt.dialects.tensor.padding import padding_before
from mlopt.fitting.graph import erase_unused, is_view
from mlopt.fitting.tiling.chains import Chain
from mlopt.fitting.tiling.cuts import Tile, box, concatenated, empty_like, part_of, resized, sliced
from mlopt.fitting.tiling.trips import Computed, Halo, Inner, Outer, Part, Run, Schedule
from mlopt.interfaces import Mixed
from mlopt.ir import AffineDim, AffineMap, InsertPoint, Operation, Value
from mlopt.rewrite import Rewriter


def build_loops(chain: Chain, schedule: Schedule) -> None:
    last = chain.cut.op
    rewriter = Rewriter().move_before(last)
    for step in chain.tiled:
        if isinstance(step.op, PadOp):
            padding_before(rewriter, step.op)
    state = _State(chain, schedule, rewriter)
    for run in schedule.runs:
        rewriter.loc = last.loc
        if run.trips == 1:
            _Trip(state, run, None, rewriter).build()
        else:
            _build_loop(state, run, rewriter)
    for old, new in state.outputs.items():
        _move_views(old, last)
        old.replace_all_uses_with(new)
    for step in chain.tiled:
        erase_unused(user.results[0] for user in _views_of(step.op.results))
        operands = step.op.operands
        step.op.erase()
        erase_unused(operands)


class _State:
    def __init__(self, chain: Chain, schedule: Schedule, rewriter: Rewriter) -> None:
        self.overwriter = {old: new for new, old in schedule.overwritten.items()}
        self.outputs: dict[Value, Value] = {}
        self.halos: dict[Value, Value] = {}
        for value in chain.outputs:
            rewriter.loc = value.loc
            self.outputs[value] = schedule.overwritten.get(value) or empty_like(rewriter, value, value.shape)
        if chain.cut.accumulates:
            results = chain.cut.op.results
            self.outputs.update(zip(results, chain.cut.op.operands[-len(results) :], strict=True))
        for value, (dim, size) in schedule.carried.items():
            rewriter.loc = value.loc
            self.halos[value] = empty_like(rewriter, value, resized(value.shape, dim, size))

    @property
    def values(self) -> list[Value]:
        return [*self.outputs.values(), *self.halos.values()]

    def set(self, values: Sequence[Value]) -> None:
        self.outputs = dict(zip(self.outputs, values, strict=False))
        self.halos = dict(zip(self.halos, values[len(self.outputs) :], strict=True))


def _build_loop(state: _State, run: Run, rewriter: Rewriter) -> None:
    start, stop, step = (index_value(rewriter, number) for number in (0, run.trips, 1))
    loop = rewriter.add(ForOp.of(start, stop, step, state.values))
    counter, *carried = loop.body.entry.args
    state.set(carried)
    with rewriter.at(InsertPoint.end_of(loop.body.entry)):
        _Trip(state, run, counter, rewriter).build()
        rewriter.add(YieldOp(values=state.values))
    state.set(loop.results)


class _Trip:
    def __init__(self, state: _State, run: Run, counter: Value | None, rewriter: Rewriter) -> None:
        self._state, self._run, self._counter, self._rewriter = state, run, counter, rewriter
        self._windows: dict[Value, Value] = {}
        self._positions: dict[tuple[int, int], Value] = {}

    def build(self) -> None:
        outputs, rewriter, writes = self._state.outputs, self._rewriter, []
        for computed, halos in self._run.first.script:
            rewriter.loc = computed.cut.op.loc if computed else halos[0].value.loc
            new: dict[Value, Value] = (
                dict(zip(computed.cut.op.results, self._computed(computed), strict=True)) if computed else {}
            )
            self._windows.update(new)
            writes += [(value, tile, computed) for value, tile in new.items() if value in outputs and computed]
            for halo in halos:
                self._join(halo, new.get(halo.value))
        for value, tile, computed in writes:
            rewriter.loc = value.loc
            if not computed.cut.accumulates:
                tile = self._inserted(tile, outputs[value], computed.cut.dims[value.index], self._position(computed.at))
            outputs[value] = tile

    def _join(self, halo: Halo, new: Value | None) -> None:
        """Put the carried positions in front of the new ones, and keep the last ones for the next trip."""
        value, dim, reused, kept = halo
        rewriter, halos = self._rewriter, self._state.halos
        parts = [sliced(rewriter, halos[value], dim, 0, reused)] if reused else []
        self._windows[value] = window = concatenated(rewriter, [*parts, new] if new else parts, dim)
        if kept:
            tail = sliced(rewriter, window, dim, window.shape[dim] - kept, kept)
            halos[value] = self._inserted(tail, halos[value], dim, 0)

    def _inserted(self, part: Value, whole: Value, dim: int, start: Mixed) -> Value:
        return self._rewriter.value(InsertSliceOp.of(part, whole, *box(whole, dim, start, part.shape[dim])))

    def _computed(self, computed: Computed) -> Sequence[Value]:
        cut = computed.cut
        operands = [self._part(it) if isinstance(it, Outer | Inner | Computed) else it for it in computed.operands]
        if cut.accumulates:
            operands[-len(cut.op.results) :] = [self._state.outputs[result] for result in cut.op.results]
        tile = Tile(computed.size, operands, computed.leads, lambda: self._position(computed.at))
        return cut.build(self._rewriter, tile)

    def _part(self, part: Part) -> Value:
        if isinstance(part, Computed):
            return self._computed(part)[0]
        if isinstance(part, Inner):
            return sliced(self._rewriter, self._windows[part.value], part.dim, part.start, part.size)
        state = self._state
        whole = state.outputs[state.overwriter[part.value]] if part.value in state.overwriter else part.value
        return part_of(self._rewriter, whole, part.dim, self._position(part.at), part.size)

    def _position(self, at: int) -> Mixed:
        """Equal positions are one value, by which bufferization sees that a slice is updated in place."""
        start, stride = key = self._run.first.positions[at], self._run.strides[at]
        if not stride or self._counter is None:
            return start
        if key == (0, 1):
            return self._counter
        if key not in self._positions:
            formula = AffineMap(1, 0, (AffineDim(0) * stride + start,))
            self._positions[key] = self._rewriter.value(AffineApplyOp.of(formula, [self._counter]))
        return self._positions[key]


def _views_of(values: Sequence[Value]) -> list[Operation]:
    """Each after the view that it is a view of."""
    views = [user for value in values for user in value.users if is_view(user)]
    for view in views:
        views += (user for user in view.users if is_view(user))
    return views


def _move_views(output: Value, last: Operation) -> None:
    """A view of an output may stand among the tiled steps, though only later ones read it."""
    for view in _views_of([output]):
        if view.block is last.block and view.is_before(last):
            view.move_before(last)
