"""Chooses the destinations of elementwise ops, instead of trusting their inits.

Invariant: only an init whose contents the op ignores is replaced, and by a tensor of its type, so no result changes.
A wrong guess costs memory: the in-place analysis still has the last word.
"""

from collections import defaultdict

from mlopt.bufferization.analysis.donation import is_kept_by_caller, is_read_only_argument
from mlopt.bufferization.prepare.empty_tensors import eliminate_empty_tensors
from mlopt.bufferization.prepare.lifetimes import Lifetimes, are_exclusive, runs_at_most_once_in
from mlopt.bufferization.prepare.postponement import postpone_updates
from mlopt.bufferization.prepare.rematerialization import rematerialize_fills
from mlopt.bufferization.prepare.ties import chosen_values, pins_in, tied_values
from mlopt.bufferization.prepare.while_states import align_while_states
from mlopt.bufferization.rewrite.loop_yields import CALLERS_INIT
from mlopt.dialects.arith.ops import ConstantOp
from mlopt.dialects.bufferization.ops import AllocTensorOp
from mlopt.dialects.tensor import ops as tensor
from mlopt.interfaces import DestinationStyle, FunctionLike, LoopLike, is_pure
from mlopt.interfaces.bufferization.tensors import has_static_shape, is_builtin_tensor, is_tensor
from mlopt.interfaces.copy_reasons import add_explained
from mlopt.interfaces.destinations import ElementwiseAccess, FillLike, FreshTensor, Reshaping
from mlopt.ir import (
    Builder,
    Operation,
    Use,
    Value,
)


def choose_destinations(root: Operation, donate_arguments: bool) -> None:
    align_while_states(root)
    rematerialize_fills(root)
    if postpone_updates(root):
        rematerialize_fills(root)
    _DestinationChooser(root, donate_arguments).run()
    # Making a tensor earlier could raise the peak. `build_in_place` weighs that, once the buffers are known.
    eliminate_empty_tensors(
        root,
        may_move=lambda op: is_pure(op) and not any(map(is_tensor, op.results)),
        nested_modules=True,
        avoids_overlaps=True,
    )


class _DestinationChooser:
    """An op overwrites an input that dies there, or computes in the argument that its result is pinned to."""

    def __init__(self, root: Operation, donate_arguments: bool) -> None:
        self._ops = root.walk()
        self._donated = donate_arguments
        self._lifetimes = Lifetimes(self._ops)
        self._reusable: set[Value] = set()
        """Values that fill a whole buffer, which the function may reuse."""
        self._borrowed: dict[Value, Use] = {}
        """For a value in a buffer that a loop has from the caller, the init to copy before that is reused."""
        self._pinned_to: dict[Value, Value] = {}
        """For a value whose buffer could go on to hold a pinned one, the argument that this is pinned to."""
        self._lives_in: dict[Value, Value] = {}
        """For a value in the buffer of an argument that something is pinned to, that argument."""
        self._takers: dict[Value, list[Operation]] = defaultdict(list)
        """For such an argument, the ops that have it as their destination."""
        for op in reversed(root.walk_postorder()):
            self._follow_pins(op)

    def _follow_pins(self, op: Operation) -> None:
        """One step back from each pinned value, through the ops that could hand a buffer on to it."""
        for argument, use in pins_in(op):
            self._lives_in[argument] = argument
            self._pinned_to.setdefault(use.value, argument)
        if not any(result in self._pinned_to for result in op.results):
            return
        steps = [(use.value, tied) for use, tied in tied_values(op)] + list(chosen_values(op))
        if isinstance(op, ElementwiseAccess):
            steps += [(value, op.results[0]) for value in self._dying_inputs(op)]
        for value, tied in steps:
            if tied in self._pinned_to:
                self._pinned_to.setdefault(value, self._pinned_to[tied])

    def run(self) -> None:
        for op in self._ops:
            if isinstance(op, ElementwiseAccess):
                self._overwrite_input(op)
            if isinstance(op, DestinationStyle) and len(op.results) == 1:
                self._compute_in_argument(op)
            self._track(op)

    # What is known of each buffer goes on to the values that will live in it

    def _track(self, op: Operation) -> None:
        if isinstance(op, FunctionLike) and not op.is_declaration:
            self._reusable.update(arg for arg in op.code.entry.args if not is_kept_by_caller(arg, self._donated))
        elif isinstance(op, FreshTensor):
            self._reusable.update(op.results)
        for use, tied in tied_values(op):
            self._hand_on(use.value, tied)
            if isinstance(op, Reshaping):
                continue
            if argument := self._lives_in.get(use.value):
                self._takers[argument].append(op)
            if use.value.defined_by(ConstantOp) or is_read_only_argument(use.value):
                self._reusable.add(tied)  # A write to either goes to a copy.
            elif isinstance(op, LoopLike) and use.value not in self._reusable:
                self._borrow(use, tied)

    def _hand_on(self, value: Value, tied: Value) -> None:
        if value in self._reusable:
            self._reusable.add(tied)
        if value in self._borrowed:
            self._borrowed[tied] = self._borrowed[value]
        if value in self._lives_in:
            self._lives_in.setdefault(tied, self._lives_in[value])

    def _borrow(self, init: Use, tied: Value) -> None:
        """A loop that starts from the caller's argument can have a copy of it, once, instead of one in each trip."""
        if is_builtin_tensor(tied) and is_kept_by_caller(self._lifetimes.whole(init.value), self._donated):
            self._reusable.add(tied)
            self._borrowed[tied] = init

    def _is_reusable(self, value: Value, op: Operation) -> bool:
        """Only an op inside the loop is worth the copy of a borrowed buffer."""
        init = self._borrowed.get(value)
        return value in self._reusable and (init is None or _is_copy(init) or init.op.contains(op))

    def _reuse(self, value: Value, init: Use) -> None:
        if (borrowed := self._borrowed.get(value)) and not _is_copy(borrowed):
            copy = AllocTensorOp(copy=borrowed.value, result=borrowed.value.type)
            borrowed.set(add_explained(Builder().move_before(borrowed.op), copy, CALLERS_INIT).result)
        _set_init(init, value)

    # Overwriting an input

    def _overwrite_input(self, op: ElementwiseAccess) -> None:
        dying = self._dying_inputs(op)
        candidates = [value for value in dying if self._is_reusable(value, op) and self._may_take(op, value)]
        if not candidates:
            return
        # A pinned argument goes first. Next is a loop's argument, so that the loop yields the buffer that it got.
        chosen = min(candidates, key=lambda value: (value not in self._lives_in, value.op is not None))
        (init,) = op.init_uses
        for use in op.input_uses:
            if use.value is chosen:
                op.make_elementwise(use, init)
        self._reuse(chosen, init)

    def _dying_inputs(self, op: ElementwiseAccess) -> list[Value]:
        """The inputs that could stand for the init, whoever owns their buffers."""
        inits = op.init_uses
        if len(inits) != 1 or not op.results or not op.ignores_contents(inits[0]) or self._is_deliberate(inits[0]):
            return []
        whole, by_buffer = self._lifetimes.whole, defaultdict[Value, list[Use]](list)
        for use in op.input_uses:
            by_buffer[whole(use.value)].append(use)
        for operand in [operand for nested in op.walk()[1:] for operand in nested.operands]:
            by_buffer.pop(whole(operand), None)
        return [uses[0].value for uses in by_buffer.values() if self._can_overwrite(uses, op)]

    def _is_deliberate(self, init: Use) -> bool:
        """Whether the program names a buffer that is there anyway: one that dies here, or a slice of another."""
        producer = init.value.op
        if isinstance(producer, tensor.EmptyOp) or _filled(producer):
            return False
        return self._lifetimes.dies_at(init.value, init.op) or isinstance(producer, tensor.ExtractSliceOp)

    def _can_overwrite(self, uses: list[Use], op: ElementwiseAccess) -> bool:
        """Whether the `uses` by which `op` reaches a buffer are elementwise, and of one value that dies there."""
        lifetimes, value, (init,) = self._lifetimes, uses[0].value, op.init_uses
        if value.type is not init.value.type:
            return False
        dies = lifetimes.dies_at(value, op) or (value in self._lives_in and not lifetimes.is_used_after(value, op))
        return dies and all(use.value is value and op.can_be_elementwise(use, init) for use in uses)

    def _may_take(self, op: Operation, value: Value) -> bool:
        """An argument is kept for what is pinned to it: anything else in there would be in the way."""
        argument = self._lives_in.get(value)
        if argument is None or not runs_at_most_once_in(op, argument.block):
            return True
        return self._pinned_to.get(op.results[0]) is argument

    # Computing in an argument

    def _compute_in_argument(self, op: DestinationStyle) -> None:
        """Compute a value on its way to an argument in there, if the old contents are no longer needed."""
        argument = self._pinned_to.get(op.results[0])
        if argument is None or not self._is_reusable(argument, op):
            return
        init = op.tied_init(op.results[0])
        is_ignored = isinstance(op, ElementwiseAccess) and op.ignores_contents(init)
        is_unread = is_ignored or isinstance(init.value.op, tensor.EmptyOp)
        fits = init.value.type is argument.type and has_static_shape(argument)
        is_free = is_unread and fits and all(are_exclusive(taker, op) for taker in self._takers[argument])
        if is_free and self._lifetimes.is_dead_before(argument, op):
            self._reuse(argument, init)


def _is_copy(init: Use) -> bool:
    return isinstance(init.value.op, AllocTensorOp)


def _filled(op: Operation | None) -> Value | None:
    """The init of `op`, if that is a fill which has one."""
    return op.init_uses[0].value if isinstance(op, FillLike) and isinstance(op, DestinationStyle) else None


def _set_init(init: Use, value: Value) -> None:
    """The fills and the empty tensor behind the old init go, unless something else uses them."""
    old: Value | None = init.value
    init.set(value)
    while old and (op := old.op) and not old.is_used and (isinstance(op, tensor.EmptyOp) or _filled(op)):
        old = _filled(op)
        op.erase()
