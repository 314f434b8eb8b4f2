"""When a tensor and its views are last needed. This guides choices, and proves nothing: other aliases are not seen."""

from collections.abc import Iterable

from mlopt.analysis.live_ranges import LocalRange, local_range
from mlopt.bufferization.prepare.ties import is_choice
from mlopt.dialects.tensor.ops import DimOp, ExtractSliceOp
from mlopt.interfaces.bufferization.tensors import tensors_defined_by
from mlopt.interfaces.destinations import Reshaping
from mlopt.ir import Block, Operation, Value


class Lifetimes:
    """The ranges as they were on construction."""

    def __init__(self, ops: Iterable[Operation]) -> None:
        self._ranges: dict[Value, LocalRange] = {}
        for op in ops:
            for value in tensors_defined_by(op):
                if not _is_view(op):
                    uses = tensor_range(value)
                    for view in uses.values:
                        self._ranges[view] = uses

    def whole(self, value: Value) -> Value:
        """What it is a reshape or a slice of, or else itself."""
        return self._ranges[value].values[0] if value in self._ranges else value

    def dies_at(self, value: Value, op: Operation) -> bool:
        """For an op in the block that defines the value."""
        uses = self._ranges.get(value)
        return uses is not None and uses.last is op and not uses.leaves_block

    def is_used_after(self, value: Value, op: Operation) -> bool:
        """Whether an op that runs after `op` may need the value. `op` may lie in a branch."""
        uses, block = self._ranges.get(value), self.whole(value).block
        outer = block.ancestor_of(op)
        if uses is None or outer is None or uses.leaves_block or not runs_at_most_once_in(op, block):
            return True
        if uses.last is not outer:
            return uses.last is not None and outer.is_before(uses.last)
        return any(holder is outer and _may_follow(user, op) for user, holder in reversed(uses.holders.items()))

    def is_dead_before(self, value: Value, op: Operation) -> bool:
        whole = self.whole(value)
        is_used_by = any(self.whole(operand) is whole for nested in op.walk() for operand in nested.operands)
        return not is_used_by and not self.is_used_after(value, op)


def tensor_range(value: Value) -> LocalRange:
    """A size can be had without the contents, so asking for one is no use."""
    return local_range(value, _is_view, ignored=(DimOp,))


def _is_view(op: Operation) -> bool:
    return isinstance(op, (Reshaping, ExtractSliceOp))


def runs_at_most_once_in(op: Operation, block: Block) -> bool:
    """Whether `op` is in the block, or has only choices between it and the block."""
    while op.block is not block:
        if op.parent is None or not is_choice(op.parent):
            return False
        op = op.parent
    return True


def are_exclusive(first: Operation, second: Operation) -> bool:
    """Whether they lie in different regions of one choice."""
    while (parent := second.parent) and not parent.contains(first):
        second = parent
    return bool(parent and is_choice(parent) and second.block and not second.block.ancestor_of(first))


def _may_follow(user: Operation, op: Operation) -> bool:
    while op.block and op.parent:
        if ancestor := op.block.ancestor_of(user):
            return op.is_before(ancestor) and ancestor is not op
        if op.parent.contains(user):
            return False  # It is in another region of a choice.
        op = op.parent
    return True
