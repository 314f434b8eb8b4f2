"""A global is a buffer, as after bufferization, so that a check can compare what two runs leave in it."""

from mlopt.dialects.ml_program import ops
from mlopt.interp import Buffer, Data, Machine, Unrunnable, semantics
from mlopt.ir import MemRefType, RankedTensorType, TensorType


@semantics
def load(op: ops.LoadOp, run: Machine) -> Data:
    definition = _definition(op, run)
    if definition.value and not definition.is_mutable:
        return run.constant(definition.value)
    return _buffer(definition, run).read()


@semantics
def store(op: ops.GlobalStoreOp, run: Machine) -> None:
    _buffer(_definition(op, run), run).write(..., run.data(op.value))


def _definition(op: ops.GlobalAccess, run: Machine) -> ops.GlobalOp:
    definition = op.definition_in(run.symbols)
    if definition.is_external:
        raise Unrunnable(f"the global @{op.symbol} is defined in another module")
    return definition


def _buffer(definition: ops.GlobalOp, run: Machine) -> Buffer:
    type = definition.type if isinstance(definition.type, TensorType) else RankedTensorType(definition.type, ())
    if not isinstance(type, RankedTensorType) or not type.has_static_shape:
        raise Unrunnable(f"cannot hold the mutable global @{definition.sym_name}, whose shape is not static")
    return run.global_buffer(definition, MemRefType(type.element, type.shape), definition.value, is_constant=False)
