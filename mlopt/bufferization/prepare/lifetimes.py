"""When a tensor and its views are last needed. This guides choices, and proves nothing: other aliases are not seen."""

from collections import defaultdict
from collections.abc import Iterable

from mlopt.bufferization.prepare.ties import is_choice
from mlopt.dialects.tensor.ops import DimOp, ExtractSliceOp
from mlopt.interfaces.bufferization.tensors import is_tensor
from mlopt.interfaces.destinations import Reshaping
from mlopt.ir import Block, Operation, Value


class Lifetimes:
    def __init__(self, ops: Iterable[Operation]) -> None:
        """`ops` are in program order."""
        self._viewed: dict[Value, Value] = {}
        """For a reshape or a slice, the value that it is a view of."""
        self._last_user: dict[Value, Operation | None] = {}
        """The op of a value's own block after which no view of it is needed, or None if other blocks use it."""
        self._last_users: dict[Value, list[Operation]] = defaultdict(list)
        """The users that are that op, or lie inside it."""
        for op in ops:
            self._record_uses(op)

    def _record_uses(self, op: Operation) -> None:
        if is_view(op):
            self._viewed[op.results[0]] = self.whole(op.operand_uses[0].value)
        for value in () if isinstance(op, DimOp) else filter(is_tensor, op.operands):
            whole = self.whole(value)
            if (earlier := self._last_user.get(whole, op)) is not None:
                self._last_user[whole] = whole.block.ancestor_of(op)
                if self._last_user[whole] is not earlier:
                    self._last_users[whole].clear()
                self._last_users[whole].append(op)

    def whole(self, value: Value) -> Value:
        return self._viewed.get(value, value)

    def dies_at(self, value: Value, op: Operation) -> bool:
        """For an op in the block that defines the value."""
        return self._last_user.get(self.whole(value)) is op

    def is_used_after(self, value: Value, op: Operation) -> bool:
        """Whether an op that runs after `op` may need the value. `op` may lie in a branch."""
        whole = self.whole(value)
        outer, last = whole.block.ancestor_of(op), self._last_user.get(whole)
        if outer is None or not runs_at_most_once_in(op, whole.block):
            return True
        if last is not outer:
            return outer.is_before(last) if last else whole in self._last_user
        return any(_may_follow(user, op) for user in reversed(self._last_users[whole]))

    def is_dead_before(self, value: Value, op: Operation) -> bool:
        whole = self.whole(value)
        is_used_by = any(self.whole(operand) is whole for nested in op.walk() for operand in nested.operands)
        return not is_used_by and not self.is_used_after(value, op)


def is_view(op: Operation) -> bool:
    return isinstance(op, Reshaping | ExtractSliceOp)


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
