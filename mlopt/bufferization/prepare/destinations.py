"""Chooses the destinations of linalg ops, instead of trusting their `outs`.

An init that the payload does not read only names a buffer, so any tensor of its shape will do.
A wrong guess here costs memory, never a result: the in-place analysis still has the last word.
"""

from collections.abc import Iterator

from mlopt.bufferization.analysis.donation import is_lent
from mlopt.bufferization.prepare.empty_tensors import eliminate_empty_tensors
from mlopt.bufferization.prepare.pinned_results import pins_of
from mlopt.dialects.arith.ops import ConstantOp
from mlopt.dialects.func.ops import FuncOp
from mlopt.dialects.linalg.ops import FillOp, GenericOp, StructuredOp
from mlopt.dialects.scf.ops import ConditionOp, WhileOp
from mlopt.dialects.tensor import ops as tensor
from mlopt.interfaces import DestinationStyle, FunctionLike, LoopLike, is_pure
from mlopt.interfaces.bufferization.tensors import is_tensor, with_wrapper
from mlopt.ir import (
    AffineConstant,
    AffineDim,
    ArrayAttr,
    Builder,
    DenseElementsAttr,
    InsertPoint,
    Operation,
    RankedTensorType,
    ShapedType,
    Use,
    Value,
)

_FRESH = (tensor.PadOp, tensor.ConcatOp, tensor.GenerateOp, tensor.SplatOp, tensor.EmptyOp)
_RESHAPES = (tensor.CastOp, tensor.CollapseShapeOp, tensor.ExpandShapeOp)


def choose_destinations(root: Operation, donate_arguments: bool) -> None:
    for op in reversed(root.walk()):
        if isinstance(op, FillOp | tensor.SplatOp | tensor.EmptyOp | ConstantOp) and op.results:
            _redo_at_each_use(op)
    _Overwriter(root, donate_arguments).run()
    # Making a tensor earlier could raise the peak. `build_in_place` weighs that, once the buffers are known.
    eliminate_empty_tensors(
        root, may_move=lambda op: is_pure(op) and not any(map(is_tensor, op.results)), nested_modules=True
    )


# Tensors that are cheaper to make again than to keep or to copy


def _redo_at_each_use(op: Operation) -> None:
    """Users come before definitions here, so the copies of a fill are users of its empty tensor in turn."""
    (result,) = op.results
    if not isinstance(result.type, RankedTensorType) or not _is_redoable(op):
        return
    for use in result.uses:
        is_near = use.op.block is op.block and not isinstance(op, ConstantOp)
        if _is_destination(use) or (is_near and not isinstance(use.op, tensor.DimOp)):
            use.set(_redo(op, Builder(InsertPoint.before(with_wrapper(use.op)), use.op.loc)))
    if not result.is_used:
        op.erase()


def _is_redoable(op: Operation) -> bool:
    if isinstance(op, ConstantOp):
        value = op.value
        return isinstance(value, DenseElementsAttr) and value.is_splat and not isinstance(value.at(0), ArrayAttr)
    return not isinstance(op, FillOp) or isinstance(op.init.op, tensor.EmptyOp)


def _is_destination(use: Use) -> bool:
    return isinstance(use.op, DestinationStyle | LoopLike) and use in use.op.init_uses


def _redo(op: Operation, builder: Builder) -> Value:
    """The new ops take the location of the use, so that a report names the op that a buffer is for."""
    if not isinstance(op, ConstantOp):
        again = op.clone()
        again.loc = builder.loc
        return builder.value(again)
    splat = op.value
    assert isinstance(splat, DenseElementsAttr)
    scalar = builder.value(ConstantOp(value=splat.at(0)))
    return builder.value(FillOp.of(scalar, builder.value(tensor.EmptyOp(dynamic_sizes=(), result=op.result.type))))


# Elementwise ops overwrite a dying input


class _Overwriter:
    def __init__(self, root: Operation, donate_arguments: bool) -> None:
        self._ops = root.walk()
        self._donated = donate_arguments
        self._viewed: dict[Value, Value] = {}
        """For a reshape or a slice, the value that it is a view of."""
        self._last_user: dict[Value, Operation | None] = {}
        """The op of a value's own block after which no view of it is needed, or None if other blocks use it."""
        self._ours: set[Value] = set()
        """Values that fill a whole buffer, which the function may reuse."""
        self._bound_for: dict[Value, Value] = {}
        """For a value whose buffer could go on to hold a pinned result, the argument that this is pinned to."""
        self._lives_in: dict[Value, Value] = {}
        """For a value in the buffer of an argument that a result is pinned to, that argument."""
        self._claimed: set[Value] = set()
        """The pinned arguments that have become a destination."""
        for op in self._ops:
            self._record_uses(op)
        for function in root.find_all(FuncOp):
            self._follow_pins(function)

    def _record_uses(self, op: Operation) -> None:
        if isinstance(op, (*_RESHAPES, tensor.ExtractSliceOp)):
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
        self._bound_for.update({op.values[n]: argument for op in function.returns for n, argument in pins.items()})
        for op in reversed(list(function.body.ops())):
            steps = [(use.value, heir) for use, heir in _heirs(op)]
            if isinstance(op, _RESHAPES):
                steps.append((op.operands[0], op.results[0]))
            elif isinstance(op, StructuredOp):
                steps += [(value, op.results[0]) for value in self._dying_inputs(op)]
            for value, heir in steps:
                if heir in self._bound_for:
                    self._bound_for.setdefault(value, self._bound_for[heir])

    def run(self) -> None:
        for op in self._ops:
            if isinstance(op, StructuredOp):
                self._overwrite_input(op)
            if isinstance(op, DestinationStyle) and len(op.results) == 1:
                self._claim_argument(op)
            self._track(op)

    def _track(self, op: Operation) -> None:
        """Carry `_ours` from each buffer to the values that will live in it."""
        if isinstance(op, FunctionLike) and not op.is_declaration:
            self._ours.update(arg for arg in op.code.entry.args if not is_lent(arg, self._donated))
        elif isinstance(op, _FRESH):
            self._ours.update(op.results)
        elif isinstance(op, _RESHAPES):
            if op.operands[0] in self._ours:
                self._ours.update(op.results)
            if op.operands[0] in self._lives_in:
                self._lives_in[op.results[0]] = self._lives_in[op.operands[0]]
        else:
            for use, heir in _heirs(op) if self._lives_in else ():
                if argument := self._lives_in.get(use.value):
                    self._lives_in[heir] = argument
                    self._claimed.add(argument)
            # A write to a constant goes to a copy, which is ours.
            self._ours.update(
                heir for use, heir in _heirs(op) if use.value in self._ours or use.value.defined_by(ConstantOp)
            )

    def _dies_at(self, value: Value, op: Operation) -> bool:
        return self._last_user.get(self._viewed.get(value, value)) is op

    def _dying_inputs(self, op: StructuredOp) -> list[Value]:
        """The inputs that could stand for the init, whoever owns their buffers."""
        if len(op.results) != 1 or not op.is_parallel:
            return []
        (init,) = op.init_uses
        old = init.value
        is_deliberate = not isinstance(old.op, tensor.EmptyOp | FillOp) and (
            self._dies_at(old, op) or isinstance(old.op, tensor.ExtractSliceOp)
        )
        if is_deliberate or op.payload_uses(init) or not op.maps[init.index].is_identity:
            return []
        return [value for value in op.inputs if value.type is old.type and self._can_overwrite(value, op)]

    def _overwrite_input(self, op: StructuredOp) -> None:
        candidates = [value for value in self._dying_inputs(op) if value in self._ours and self._may_take(op, value)]
        if not candidates:
            return
        # A pinned argument goes first. Next is a loop's argument, so that the loop yields the buffer that it got.
        chosen = min(candidates, key=lambda value: (value not in self._lives_in, value.op is not None))
        (init,) = op.init_uses
        if isinstance(op, GenericOp):
            identity = op.maps[init.index]
            op.indexing_maps = tuple(identity if v is chosen else m for v, m in zip(op.operands, op.maps, strict=True))
        _set_init(init, chosen)

    def _may_take(self, op: Operation, value: Value) -> bool:
        """A pinned argument is kept for its result: anything else in there would be in the way."""
        argument = self._lives_in.get(value)
        return argument is None or op.block is not argument.block or self._bound_for.get(op.results[0]) is argument

    def _claim_argument(self, op: DestinationStyle) -> None:
        """Compute a value that is bound for an argument in there, if the old contents are no longer needed."""
        argument = self._bound_for.get(op.results[0])
        if argument is None or argument in self._claimed or op.block is not argument.block:
            return
        last, init = self._last_user.get(argument), op.tied_init(op.results[0])
        is_free = last.is_before(op) if last else argument not in self._last_user
        is_unread = isinstance(init.value.op, tensor.EmptyOp) or (
            isinstance(op, StructuredOp) and not op.payload_uses(init) and op.maps[init.index].is_identity
        )
        if is_free and is_unread and init.value.type is argument.type and argument.type_as(ShapedType).has_static_shape:
            _set_init(init, argument)

    def _can_overwrite(self, value: Value, op: StructuredOp) -> bool:
        whole = self._viewed.get(value, value)
        if not self._dies_at(value, op):
            return False
        inner = (operand for nested in op.regions[0].walk() for operand in nested.operands)
        if any(self._viewed.get(operand, operand) is whole for operand in inner):
            return False
        rivals = [use for use in op.input_uses if self._viewed.get(use.value, use.value) is whole]
        return all(use.value is value and _reads_where_it_writes(op, use) for use in rivals)


def _set_init(init: Use, value: Value) -> None:
    old = init.value
    init.set(value)
    while isinstance(old.op, tensor.EmptyOp | FillOp) and not old.is_used:
        unused, old = old.op, old.op.init if isinstance(old.op, FillOp) else value
        unused.erase()


def _heirs(op: Operation) -> Iterator[tuple[Use, Value]]:
    """Each operand whose buffer the op hands on, with a value that gets it."""
    if isinstance(op, LoopLike):
        yield from zip(op.init_uses, op.iter_args, strict=False)
        yield from zip(op.init_uses, () if isinstance(op, WhileOp) else op.results, strict=False)
    elif isinstance(op, DestinationStyle):
        yield from ((op.tied_init(result), result) for result in op.results if is_tensor(result))
    elif isinstance(op, ConditionOp) and isinstance(loop := op.parent, WhileOp):
        for heirs in loop.after.entry.args, loop.results:
            yield from zip(op.forwarded_uses, heirs, strict=True)


def _reads_where_it_writes(op: StructuredOp, use: Use) -> bool:
    """Front ends index a dimension of size one with a constant zero."""
    map = op.maps[use.index]
    if not isinstance(op, GenericOp):
        return map.is_identity
    rows = enumerate(zip(map.results, use.value.shape, strict=True))
    return all(expr is AffineDim(dim) or (size == 1 and expr is AffineConstant(0)) for dim, (expr, size) in rows)
