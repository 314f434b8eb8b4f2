"""Changing IR in a way that a driver can follow."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from mlopt.interfaces import ConstantLike
from mlopt.interfaces.copy_reasons import MayCopy
from mlopt.interfaces.folds import IN_PLACE, fold, materialize_constant
from mlopt.ir import Attribute, Block, Builder, InsertPoint, Operation, Type, Use, Value
from mlopt.ir.operation import OpT


class Rewriter(Builder):
    """A builder that also replaces, erases and moves ops. A driver overrides the `on_*` hooks."""

    def on_insert(self, op: Operation) -> None:
        """`op` was added or moved."""

    def on_modify(self, op: Operation) -> None:
        """The operands, attributes or result types of `op` changed."""

    def on_erase(self, op: Operation) -> None:
        """`op` is about to go; the ops inside it have gone."""

    def add(self, op: OpT) -> OpT:
        super().add(op)
        for nested in op.walk_postorder() if op.regions else (op,):
            self.on_insert(nested)
        return op

    def constant(self, attr: Attribute, type: Type, dialect: str = "arith") -> Value:
        op = materialize_constant(dialect, attr, type)
        assert op, f"{dialect} has no constant {attr} of type {type}"
        return self.value(op)

    def folded(self, op: Operation) -> Value:
        """Like `value`, but if the op folds it is dropped, and what it folds to is returned."""
        result = self.value(op)
        outcome = None if isinstance(op, ConstantLike) else fold(op)
        while outcome is IN_PLACE:
            outcome = fold(op)
        if not outcome:
            return result
        (replacement,) = outcome
        if isinstance(replacement, Attribute):
            replacement = self.constant(replacement, result.type, op.dialect)
        self.erase(op)
        return replacement

    def set_operand(self, use: Use, value: Value) -> None:
        use.set(value)
        self.on_modify(use.op)

    @contextmanager
    def modifying(self, op: Operation) -> Iterator[None]:
        """Wrap any change of `op` in place."""
        yield
        op.mark_changed()
        self.on_modify(op)

    def replace_uses(self, old: Value, new: Value, only: Callable[[Use], bool] | None = None) -> None:
        for use in old.uses:
            if only is None or only(use):
                self.set_operand(use, new)

    def replace(self, op: Operation, new: Operation | Value | Sequence[Value]) -> None:
        """Give the users of `op` new values, and erase it. A detached op is added first. A copy keeps its reason."""
        if isinstance(new, Operation):
            if isinstance(new, MayCopy) and isinstance(op, MayCopy):
                new.copy_reason = new.copy_reason or op.copy_reason
            new = (new if new.block else self.add(new)).results
        for result, value in zip(op.results, [new] if isinstance(new, Value) else new, strict=True):
            self.replace_uses(result, value)
        self.erase(op)

    def erase(self, op: Operation) -> None:
        if self.point.anchor is op:
            self.point = InsertPoint.after(op)
        for doomed in reversed(op.walk()) if op.regions else (op,):
            self.on_erase(doomed)
            doomed.erase()

    def erase_block(self, block: Block) -> None:
        for op in reversed(block):
            self.erase(op)
        block.detach()

    def move(self, op: Operation, point: InsertPoint) -> None:
        if self.point.anchor is op and point.anchor is not op:
            self.point = InsertPoint.after(op)
        op.move_to(*point)
        self.on_insert(op)

    def inline_block(self, block: Block, point: InsertPoint, arguments: Sequence[Value] = ()) -> None:
        """Move all ops of `block` to `point`, with `arguments` for its arguments, and drop the block."""
        for arg, value in zip(block.args, arguments, strict=True):
            self.replace_uses(arg, value)
        for op in block:
            op.move_to(*point)
            self.on_insert(op)
        if block.region:
            block.detach()

    def inline_body(self, block: Block, point: InsertPoint, arguments: Sequence[Value] = ()) -> list[Value]:
        """Like `inline_block`, without the terminator. Returns what that yields."""
        terminator = block.terminator
        self.inline_block(block, point, arguments)
        results = terminator.operands
        self.erase(terminator)
        return results

    def replace_with_block(self, op: Operation, block: Block, arguments: Sequence[Value] = ()) -> None:
        """Replace `op` by the ops of `block`, and its results by what that block yields."""
        self.replace(op, self.inline_body(block, InsertPoint.before(op), arguments))
