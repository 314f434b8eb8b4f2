"""A global tensor becomes a `memref.global`. A load copies it, unless `sharing` shows that it need not."""

from collections.abc import Sequence

from mlopt.dialects.memref import ops as memref
from mlopt.dialects.ml_program import ops
from mlopt.dialects.ml_program.sharing import GlobalAccesses
from mlopt.interfaces.bufferization.accesses import Facts
from mlopt.interfaces.bufferization.model import BufferBuilder, Context, Model, bufferizable
from mlopt.interfaces.bufferization.tensors import is_tensor
from mlopt.interfaces.bufferization.type_rules import TypeRule
from mlopt.interfaces.copy_reasons import CopyReason
from mlopt.ir import UNIT, Builder, ElementsAttr, MemRefType, RankedTensorType, Use, Value

_LOADED = CopyReason(
    "a loaded tensor must stay apart from its global, since one may change while the other is needed",
    "in one block and with no call between: load the global, update that tensor, and store it back",
)
_STORED = CopyReason(
    "a tensor that is stored to a global was computed elsewhere",
    "compute it with the loaded global as the destination",
)


@bufferizable
class GlobalModel(Model[ops.GlobalOp]):
    def bufferize(self, op: ops.GlobalOp, builder: BufferBuilder) -> None:
        _convert(op, builder.context)


@bufferizable
class ConstantLoadModel(Model[ops.GlobalLoadConstOp]):
    def is_writable(self, op: ops.GlobalLoadConstOp, value: Value, context: Context) -> bool:
        return False

    def buffer_type(self, op: ops.GlobalLoadConstOp, value: Value, builder: BufferBuilder) -> TypeRule:
        return _global_of(op, builder.context).type

    def bufferize(self, op: ops.GlobalLoadConstOp, builder: BufferBuilder) -> Sequence[Value]:
        return [_buffer(op, builder)]


@bufferizable
class LoadModel(Model[ops.GlobalLoadOp]):
    def is_writable(self, op: ops.GlobalLoadOp, value: Value, context: Context) -> bool:
        definition = context.symbols.lookup(op, op.symbol)
        return context.options.update_globals and isinstance(definition, ops.GlobalOp) and definition.is_mutable

    def buffer_type(self, op: ops.GlobalLoadOp, value: Value, builder: BufferBuilder) -> TypeRule:
        return _global_of(op, builder.context).type

    def extra_copies(self, op: ops.GlobalLoadOp, facts: Facts) -> Sequence[tuple[Use, str]]:
        """A load has no operand to copy, so `bufferize` is told whether to copy the global."""
        if op.block and is_tensor(op.result):
            if (key := (GlobalAccesses, op.block)) not in facts.scratch:
                facts.scratch[key] = GlobalAccesses(op.block, facts)
            facts.scratch[LoadModel, op] = facts.scratch[key].can_share(op)
        return ()

    def bufferize(self, op: ops.GlobalLoadOp, builder: BufferBuilder) -> Sequence[Value]:
        buffer, definition = _buffer(op, builder), _global_of(op, builder.context)
        if definition.constant or builder.context.scratch.get((LoadModel, op)):
            return [buffer]
        builder.copy(buffer, copy := builder.allocate(definition.type, ()), _LOADED)
        return [copy]


@bufferizable
class StoreModel(Model[ops.GlobalStoreOp]):
    def bufferize(self, op: ops.GlobalStoreOp, builder: BufferBuilder) -> Sequence[Value]:
        target = _buffer(op, builder)
        builder.copy(builder.buffer_of(op.value), target, _STORED)
        return []


def _buffer(op: ops.GlobalAccess, builder: BufferBuilder) -> Value:
    return builder.value(memref.GetGlobalOp(symbol=op.symbol, result=_global_of(op, builder.context).type))


def _global_of(op: ops.GlobalAccess, context: Context) -> memref.GlobalOp:
    """A function may be rewritten before the globals that it uses, or without them."""
    found = context.symbols.lookup(op, op.symbol)
    return found if isinstance(found, memref.GlobalOp) else _convert(op.definition_in(context.symbols), context)


def _convert(op: ops.GlobalOp, context: Context) -> memref.GlobalOp:
    if not isinstance(op.type, RankedTensorType) or not op.type.has_static_shape:
        raise op.error(f"cannot be bufferized, since '{op.type}' has no static shape")
    if op.value and not op.is_external and not (isinstance(op.value, ElementsAttr) and op.value.type is op.type):
        raise op.error(f"cannot be bufferized, since its initial value is no '{op.type}'")
    converted = memref.GlobalOp(
        sym_name=op.sym_name,
        sym_visibility=op.sym_visibility,
        type=MemRefType(op.type.element, op.type.shape),
        initial_value=None if op.is_external else op.value or UNIT,
        constant=not op.is_mutable,
    )
    assert op.parent
    context.symbols.table(op.parent)[op.sym_name] = Builder().move_before(op).add(converted)
    op.erase()
    return converted
