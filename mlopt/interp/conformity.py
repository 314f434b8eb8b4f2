"""Whether a run-time value is what its type claims."""

from mlopt.interfaces.bufferization.tensors import own_buffer_type
from mlopt.interp.data import Data
from mlopt.interp.faults import Fault, spell_index, spell_shape
from mlopt.interp.memory import Buffer, row_major
from mlopt.interp.numbers import lanes_of
from mlopt.ir import DYNAMIC, MemRefType, RankedTensorType, RankedType, ShapedType, Type


def fits(shape: tuple[int, ...], declared: tuple[int, ...]) -> bool:
    if shape == declared:
        return True
    return len(shape) == len(declared) and all(b in (a, DYNAMIC) for a, b in zip(shape, declared, strict=True))


def as_builtin(type: Type) -> Type:
    """A dialect's own tensor whose buffer is a memref enters a program as a tensor of that shape and element."""
    buffer = own_buffer_type(type)
    return RankedTensorType(buffer.element, buffer.shape) if isinstance(buffer, MemRefType) else type


def can_hold(type: Type, shape: tuple[int, ...]) -> bool:
    """Whether an array of this shape can be the contents of a `type`."""
    if isinstance(type, RankedType):
        return fits(shape, type.shape + lanes_of(type))
    return isinstance(type, ShapedType) or not shape


def require_type(value: Data | Buffer, type: RankedType) -> None:
    shape = value.shape
    if shape != type.shape and not (can_hold(type, shape) if isinstance(value, Data) else fits(shape, type.shape)):
        raise Fault(f"run-time sizes {spell_shape(value.shape)} disagree with the type '{type}'")
    if isinstance(value, Buffer) and isinstance(type, MemRefType) and not _has_layout(value, type):
        raise Fault(
            f"run-time strides {spell_index(value.strides)} and offset {value.offset} disagree with the type '{type}'"
        )


def _has_layout(buffer: Buffer, type: MemRefType) -> bool:
    """Only what can change an address counts: not the stride of a dimension of size 1."""
    if type.strided is None or 0 in buffer.shape:
        return True
    strides = row_major(buffer.shape) if type.layout is None else type.strided.strides
    return type.strided.offset in (buffer.offset, DYNAMIC) and (
        strides == buffer.strides
        or all(n == 1 or b in (a, DYNAMIC) for n, a, b in zip(buffer.shape, buffer.strides, strides, strict=True))
    )
