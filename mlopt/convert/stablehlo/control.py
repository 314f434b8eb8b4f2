"""Loops and branches. A value of one element travels as a scalar, and one that a loop never changes stays outside."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

from mlopt.convert.stablehlo.lowering import Lowering, Values, lowering
from mlopt.convert.stablehlo.scalars import Size
from mlopt.dialects.common.casts import cast_to
from mlopt.dialects.scf import ops as scf
from mlopt.dialects.stablehlo import ops
from mlopt.interfaces import constant_of, is_effect_free
from mlopt.ir import Block, DenseElementsAttr, InsertPoint, Operation, Value, bit_width, element_type, types_of


def _packed(b: Lowering, values: Values, likes: Values) -> list[Value]:
    return [b.packed(cast_to(b, value, like.type)) for value, like in zip(values, likes, strict=True)]


def _unpacked(b: Lowering, values: Values, likes: Values) -> list[Value]:
    return [b.unpacked(value, like.type) for value, like in zip(values, likes, strict=True)]


def _branch(b: Lowering, op: Operation, block: Block) -> Values:
    return _packed(b, b.inline(block), op.results)


@lowering
def if_(op: ops.IfOp, b: Lowering) -> Values:
    if_true, if_false = (partial(_branch, b, op, region.entry) for region in op.regions)
    return _unpacked(b, b.branch(b.element(op.pred), if_true, if_false), op.results)


@lowering
def case(op: ops.CaseOp, b: Lowering) -> Values:
    index, branches = b.element(op.index), [partial(_branch, b, op, region.entry) for region in op.regions]
    if (known := 0 if len(branches) == 1 else index.known) is not None:
        results = branches[known if 0 <= known < len(branches) else -1]()
    elif len(branches) == 2:
        results = b.branch(index.equals(0), *branches)
    else:
        selector, (*regions, last) = b.index(b.as_index(index)).value, map(b.yielding, branches)
        types, cases = types_of(last.entry.terminator.operands), range(len(regions))
        switch = scf.IndexSwitchOp(arg=selector, cases=cases, outputs=types, default_region=last, case_regions=regions)
        results = b.add(switch).results
    return _unpacked(b, results, op.results)


class _State:
    """A loop's values. Those at the positions `carried` go through the new loop; the others stay the inits."""

    def __init__(self, b: Lowering, op: ops.WhileOp, left_out: int | None = None) -> None:
        returned = op.body.entry.terminator.operands
        self._b, self._inits = b, op.inits
        self._carried = [
            arg.index for arg in op.body.entry.args if arg is not returned[arg.index] and arg.index != left_out
        ]
        self._likes = [op.results[position] for position in self._carried]

    def pack(self, values: Values) -> list[Value]:
        return _packed(self._b, [values[position] for position in self._carried], self._likes)

    def unpack(self, packed: Values) -> list[Value]:
        changed = dict(zip(self._carried, _unpacked(self._b, packed, self._likes), strict=True))
        return [changed.get(position, init) for position, init in enumerate(self._inits)]


@lowering
def while_(op: ops.WhileOp, b: Lowering) -> Values:
    if counter := _counter_of(op, b):
        return _counted(op, b, counter)
    state = _State(b, op)
    inits = state.pack(op.inits)
    loop = b.add(scf.WhileOp.of(inits, types_of(inits)))
    with b.at(InsertPoint.end_of(before := loop.before.entry)):
        (condition,) = b.inline(op.cond.entry, state.unpack(before.args))
        b.add(scf.ConditionOp(condition=b.element(condition).value, args=before.args))
    with b.at(InsertPoint.end_of(after := loop.after.entry)):
        b.add(scf.YieldOp(values=state.pack(b.inline(op.body.entry, state.unpack(after.args)))))
    return state.unpack(loop.results)


class _Counter(NamedTuple):
    """The loop runs while the value at `position`, which grows by `step` and never wraps, is below `stop`."""

    position: int
    stop: Size
    step: int


def _counted(op: ops.WhileOp, b: Lowering, counter: _Counter) -> Values:
    """The counter is carried too if its last value is needed."""
    position, start = counter.position, b.element(op.inits[counter.position])
    state = _State(b, op, left_out=None if op.results[position].is_used else position)

    def trip(index: Size, carried: Values) -> Values:
        values = state.unpack(carried)
        values[position] = b.full((), b.as_integer(index, start.type))
        return state.pack(b.inline(op.body.entry, values))

    return state.unpack(b.loop(counter.stop, state.pack(op.inits), trip, b.as_index(start), counter.step))


def _counter_of(op: ops.WhileOp, b: Lowering) -> _Counter | None:
    cond, body = op.cond.entry, op.body.entry
    test = cond.terminator.operands[0].defined_by(ops.CompareOp)
    if not test or test.comparison_direction not in ("LT", "GT") or not all(map(is_effect_free, cond)):
        return None
    counter, limit = test.operands if test.comparison_direction == "LT" else test.operands[::-1]
    category, width = ops.category_of(counter.type), bit_width(element_type(counter.type))
    if counter not in cond.args or not (category == "signed" or (category == "unsigned" and width < 64)):
        return None
    step = _step(body.args[counter.index], body.terminator.operands[counter.index])
    if step <= 0 or (stop := _invariant(op, b, limit)) is None:
        return None
    never_wraps = step == 1 or (isinstance(stop, int) and stop + step <= 1 << width - (category == "signed"))
    return _Counter(counter.index, stop, step) if never_wraps else None


def _number(value: Value) -> int | None:
    attr = constant_of(value)
    return attr.integers()[0] if isinstance(attr, DenseElementsAttr) else None


def _step(old: Value, new: Value) -> int:
    """The constant that is added to `old` to make `new`, or 0."""
    operands: Sequence[Value] = new.op.operands if new.op and new.op.name == "stablehlo.add" else ()
    return (_number(operands[operands[0] is old]) or 0) if old in operands else 0


def _invariant(op: ops.WhileOp, b: Lowering, value: Value) -> Size | None:
    """A value of the condition as an index, if it is the same on every trip."""
    body = op.body.entry
    if value in op.cond.entry.args and body.terminator.operands[value.index] is body.args[value.index]:
        value = op.inits[value.index]
    return _number(value) if op.defines(value) else b.as_index(b.element(value))
