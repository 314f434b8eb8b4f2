"""Computes a pinned value after the last read of its argument, so that it can be computed in there.

    %new = update(%arg)              %sum = reduce(%arg)
    %sum = reduce(%arg)       ->     %new = update(%arg)
    return %new, %sum                return %new, %sum

Invariant: only ops without effects move, each with all its users on the way, and in their order.
"""

from mlopt.analysis.sizes import size_of
from mlopt.bufferization.prepare.lifetimes import tensor_range
from mlopt.bufferization.prepare.ties import first_in_buffer, pins_in, tied_source
from mlopt.dialects.tensor.ops import EmptyOp, FromElementsOp
from mlopt.interfaces import is_effect_free
from mlopt.interfaces.bufferization.tensors import is_tensor
from mlopt.interfaces.destinations import FillLike
from mlopt.ir import Operation, Value

_LONGEST_MOVE = 500
"""No op moves past more ops than this, which keeps the pass linear."""


def postpone_updates(root: Operation) -> int:
    """Returns how many were postponed."""
    count = 0
    for owner in root.walk():
        pins = {arg: use.value for arg, use in pins_in(owner) if use.value.op and use.value.block is arg.block}
        count += sum(_postpone(argument, pins) for argument in pins)
    return count


def _postpone(argument: Value, pins: dict[Value, Value]) -> bool:
    first, reader = _first_update(pins[argument]), tensor_range(argument).last
    if first is None or reader is None or reader.next is None or not first.is_before(reader):
        return False
    moved = _dependents(first, reader)
    may_move = moved and reader not in moved and all(map(is_effect_free, moved))
    if not may_move or not _is_worth_it(moved, reader, argument, pins):
        return False
    for op in reversed(moved):
        op.move_after(reader)
    return True


def _first_update(value: Value) -> Operation | None:
    """The first op to write to the buffer that holds `value`."""
    start = first_in_buffer(value)
    if start.op:
        return start.op
    while value.op and (source := tied_source(value)) and source is not start:
        value = source
    return value.op


def _dependents(first: Operation, last: Operation) -> dict[Operation, None]:
    """`first`, and the ops up to `last` that depend on it. Nothing if that is too far."""
    found, op = {first: None}, first
    for _ in range(_LONGEST_MOVE):
        if op is last or op.next is None:
            return found
        op = op.next
        if any(value.op in found for nested in op.walk() for value in nested.operands):
            found[op] = None
    return {}


def _is_worth_it(moved: dict[Operation, None], reader: Operation, argument: Value, pins: dict[Value, Value]) -> bool:
    """The inputs that now live longer must be no larger than the buffer saved, and in no other pinned value's way."""
    longer = _living_longer(moved, reader) - {argument}
    for value in filter(pins.__contains__, longer):
        if (update := _first_update(pins[value])) and update not in moved and update.is_before(reader):
            return False
    kept = (value for value in longer if value.op and not isinstance(value.op, FillLike | EmptyOp | FromElementsOp))
    return sum(size_of(value) or 0 for value in kept) <= (size_of(argument) or 0)


def _living_longer(moved: dict[Operation, None], reader: Operation) -> set[Value]:
    """The tensors of the block that the moved ops take, and that now die before `reader`."""
    operands = (value for op in moved for nested in op.walk() for value in nested.operands)
    inputs = {value for value in operands if is_tensor(value) and value.block is reader.block and value.op not in moved}
    return {value for value in inputs if (user := tensor_range(value).last) and user.is_before(reader)}
