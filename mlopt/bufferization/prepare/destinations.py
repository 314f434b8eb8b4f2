"""Chooses the destinations of elementwise ops, instead of trusting their inits.

Invariant: only an init whose contents the op ignores is replaced, and by a tensor of its type, so no result changes.
A wrong guess costs memory: the in-place analysis still has the last word.
"""

from collections.abc import Iterator

from mlopt.bufferization.analysis.donation import is_kept_by_caller
from mlopt.bufferization.prepare.empty_tensors import eliminate_empty_tensors
from mlopt.bufferization.prepare.pinned_results import pins_of
from mlopt.dialects.arith.ops import ConstantOp
from mlopt.dialects.func.ops import FuncOp
from mlopt.dialects.linalg.ops import FillOp
from mlopt.dialects.tensor import ops as tensor
from mlopt.interfaces import DestinationStyle, FunctionLike, LoopLike, RegionBranch, RegionTerminator, is_pure
from mlopt.interfaces.bufferization.tensors import is_tensor, with_wrapper
from mlopt.interfaces.destinations import ElementwiseAccess, FillLike, FreshTensor, Reshaping
from mlopt.ir import (
    Builder,
    DenseElementsAttr,
    Operation,
    RankedTensorType,
    ShapedType,
    Use,
    Value,
    element_type,
)
from mlopt.ods import is_float, is_signless_or_index


def choose_destinations(root: Operation, donate_arguments: bool) -> None:
    for op in reversed(root.walk()):
        if isinstance(op, FillLike | tensor.EmptyOp | ConstantOp) and op.results:
            _rematerialize_at_each_use(op)
    _DestinationChooser(root, donate_arguments).run()
    # Making a tensor earlier could raise the peak. `build_in_place` weighs that, once the buffers are known.
    eliminate_empty_tensors(
        root, may_move=lambda op: is_pure(op) and not any(map(is_tensor, op.results)), nested_modules=True
    )


# Tensors that are cheaper to make again than to keep or to copy


def _rematerialize_at_each_use(op: Operation) -> None:
    """Users come before definitions here, so the copies of a fill are users of its empty tensor in turn."""
    (result,) = op.results
    if not isinstance(result.type, RankedTensorType) or not _can_rematerialize(op):
        return
    for use in result.uses:
        is_near = use.op.block is op.block and not isinstance(op, ConstantOp)
        if _is_destination(use) or (is_near and not isinstance(use.op, tensor.DimOp)):
            use.set(_rematerialize(op, use.op))
    if not result.is_used:
        op.erase()


def _can_rematerialize(op: Operation) -> bool:
    if isinstance(op, ConstantOp):
        value, element = op.value, element_type(op.result.type)
        return (
            isinstance(value, DenseElementsAttr)
            and value.is_splat
            and (is_float(element) or is_signless_or_index(element))
        )
    return not isinstance(op, DestinationStyle) or isinstance(op.init_uses[0].value.op, tensor.EmptyOp)


def _is_destination(use: Use) -> bool:
    return isinstance(use.op, DestinationStyle | LoopLike) and use in use.op.init_uses


def _rematerialize(op: Operation, user: Operation) -> Value:
    """The new ops take the location of the use, so that a report names the op that a buffer is for."""
    builder = Builder().move_before(with_wrapper(user))
    builder.loc = user.loc
    if not isinstance(op, ConstantOp):
        again = op.clone()
        again.loc = builder.loc
        return builder.value(again)
    splat = op.value
    assert isinstance(splat, DenseElementsAttr)
    scalar = builder.value(ConstantOp(value=splat.at(0)))
    return builder.value(FillOp.of(scalar, builder.value(tensor.EmptyOp(dynamic_sizes=(), result=op.result.type))))


# Elementwise ops overwrite a dying input


class _DestinationChooser:
    def __init__(self, root: Operation, donate_arguments: bool) -> None:
        self._ops = root.walk()
        self._donated = donate_arguments
        self._viewed: dict[Value, Value] = {}
        """For a reshape or a slice, the value that it is a view of."""
        self._last_user: dict[Value, Operation | None] = {}
        """The op of a value's own block after which no view of it is needed, or None if other blocks use it."""
        self._reusable: set[Value] = set()
        """Values that fill a whole buffer, which the function may reuse."""
        self._pinned_to: dict[Value, Value] = {}
        """For a value whose buffer could go on to hold a pinned result, the argument that this is pinned to."""
        self._lives_in: dict[Value, Value] = {}
        """For a value in the buffer of an argument that a result is pinned to, that argument."""
        self._taken: set[Value] = set()
        """The pinned arguments that have become a destination."""
        for op in self._ops:
            self._record_uses(op)
        for function in root.find_all(FuncOp):
            self._follow_pins(function)

    def _record_uses(self, op: Operation) -> None:
        if isinstance(op, Reshaping | tensor.ExtractSliceOp):
            source = op.operand_uses[0].value
            self._viewed[op.results[0]] = self._viewed.get(source, source)
        for value in () if isinstance(op, tensor.DimOp) else filter(is_tensor, op.operands):
            whole = self._viewed.get(value, value)
            if self._last_user.get(whole, op) is not None:
                self._last_user[whole] = whole.block.ancestor_of(op)

    def _follow_pins(self, function: FuncOp) -> None:
        """Go back from each pinned result, through the ops that could hand a buffer on to it."""
        if not (pins := pins_of(function)):
            return
        self._lives_in.update({argument: argument for argument in pins.values()})
        self._pinned_to.update({op.values[n]: argument for op in function.returns for n, argument in pins.items()})
        for op in reversed(list(function.body.ops())):
            steps = [(use.value, tied) for use, tied in _tied_values(op)]
            if isinstance(op, Reshaping):
                steps.append((op.operands[0], op.results[0]))
            elif isinstance(op, ElementwiseAccess):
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

    def _track(self, op: Operation) -> None:
        """Carry `_reusable` from each buffer to the values that will live in it."""
        if isinstance(op, FunctionLike) and not op.is_declaration:
            self._reusable.update(arg for arg in op.code.entry.args if not is_kept_by_caller(arg, self._donated))
        elif isinstance(op, FreshTensor):
            self._reusable.update(op.results)
        elif isinstance(op, Reshaping):
            if op.operands[0] in self._reusable:
                self._reusable.update(op.results)
            if op.operands[0] in self._lives_in:
                self._lives_in[op.results[0]] = self._lives_in[op.operands[0]]
        else:
            for use, tied in _tied_values(op):
                if argument := self._lives_in.get(use.value):
                    self._lives_in[tied] = argument
                    self._taken.add(argument)
                # A write to a constant goes to a copy, which is reusable.
                if use.value in self._reusable or use.value.defined_by(ConstantOp):
                    self._reusable.add(tied)

    def _dies_at(self, value: Value, op: Operation) -> bool:
        return self._last_user.get(self._viewed.get(value, value)) is op

    def _dying_inputs(self, op: ElementwiseAccess) -> list[Value]:
        """The inputs that could stand for the init, whoever owns their buffers."""
        inits = op.init_uses
        if len(inits) != 1 or not op.results or not op.ignores_contents(inits[0]) or self._is_deliberate(inits[0]):
            return []
        inputs = (use.value for use in op.input_uses if use.value.type is inits[0].value.type)
        return [value for value in inputs if self._can_overwrite(value, op)]

    def _is_deliberate(self, init: Use) -> bool:
        """Whether the program names a buffer that is there anyway: one that dies here, or a slice of another."""
        producer = init.value.op
        if isinstance(producer, tensor.EmptyOp) or _filled(producer):
            return False
        return self._dies_at(init.value, init.op) or isinstance(producer, tensor.ExtractSliceOp)

    def _overwrite_input(self, op: ElementwiseAccess) -> None:
        candidates = [
            value for value in self._dying_inputs(op) if value in self._reusable and self._may_take(op, value)
        ]
        if not candidates:
            return
        # A pinned argument goes first. Next is a loop's argument, so that the loop yields the buffer that it got.
        chosen = min(candidates, key=lambda value: (value not in self._lives_in, value.op is not None))
        (init,) = op.init_uses
        for use in op.input_uses:
            if use.value is chosen:
                op.make_elementwise(use, init)
        _set_init(init, chosen)

    def _may_take(self, op: Operation, value: Value) -> bool:
        """A pinned argument is kept for its result: anything else in there would be in the way."""
        argument = self._lives_in.get(value)
        return argument is None or op.block is not argument.block or self._pinned_to.get(op.results[0]) is argument

    def _compute_in_argument(self, op: DestinationStyle) -> None:
        """Compute a value on its way to a pinned argument in there, if the old contents are no longer needed."""
        argument = self._pinned_to.get(op.results[0])
        if argument is None or argument in self._taken or op.block is not argument.block:
            return
        last, init = self._last_user.get(argument), op.tied_init(op.results[0])
        is_free = last.is_before(op) if last else argument not in self._last_user
        is_ignored = isinstance(op, ElementwiseAccess) and op.ignores_contents(init)
        is_unread = is_ignored or isinstance(init.value.op, tensor.EmptyOp)
        if is_free and is_unread and init.value.type is argument.type and argument.type_as(ShapedType).has_static_shape:
            _set_init(init, argument)

    def _can_overwrite(self, value: Value, op: ElementwiseAccess) -> bool:
        """Whether `value` dies at `op`, which reaches its buffer only through elementwise inputs."""
        whole = self._viewed.get(value, value)
        if not self._dies_at(value, op):
            return False
        inner = (operand for nested in op.walk()[1:] for operand in nested.operands)
        if any(self._viewed.get(operand, operand) is whole for operand in inner):
            return False
        rivals = [use for use in op.input_uses if self._viewed.get(use.value, use.value) is whole]
        return all(use.value is value and op.can_be_elementwise(use, op.init_uses[0]) for use in rivals)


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


def _tied_values(op: Operation) -> Iterator[tuple[Use, Value]]:
    """Each operand whose buffer the op hands on, with a result or block argument that gets it."""
    if isinstance(op, LoopLike):
        yield from zip(op.init_uses, op.iter_args, strict=False)
        yield from zip(op.init_uses, op.loop_results or (), strict=False)
    if isinstance(op, DestinationStyle):
        yield from ((op.tied_init(result), result) for result in op.results if is_tensor(result))
    elif isinstance(op, RegionTerminator) and isinstance(loop := op.parent, LoopLike) and loop.loop_results is None:
        yield from _tied_by_exit(op, loop) if isinstance(loop, RegionBranch) else ()


def _tied_by_exit(op: RegionTerminator, loop: RegionBranch) -> Iterator[tuple[Use, Value]]:
    """A loop whose results are not tied to its inits gets them from the terminator that may leave it."""
    targets = loop.targets(op.region)
    for target in targets if None in targets else ():
        yield from zip(op.forwarded_uses, loop.inputs_of(target), strict=False)
