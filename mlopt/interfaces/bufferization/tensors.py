"""Finding the values that bufferization turns into buffers, and the ops around them."""

from collections.abc import Sequence
from typing import TypeGuard

from mlopt.interfaces import FunctionLike, Symbol
from mlopt.interfaces.traits import Wrapper
from mlopt.ir import BufferLikeType, Builder, Operation, TensorLikeType, TensorType, Type, Use, Value


class GlobalVariable(Symbol):
    """Holds a value between calls. If that is a tensor it is bufferized, though it has no operand or result."""

    @property
    def held_type(self) -> Type:
        raise NotImplementedError


class CopyableBufferType(BufferLikeType):
    """A dialect's own kind of buffer, whose tensors may be out of place."""

    def copy(self, builder: Builder, buffer: Value) -> Value:
        """Build a new buffer with the contents of `buffer`."""
        raise NotImplementedError


def is_tensor(value: Value) -> TypeGuard[Value[TensorLikeType]]:
    return isinstance(value.type, TensorLikeType)


def is_builtin_tensor(value: Value) -> TypeGuard[Value[TensorType]]:
    return isinstance(value.type, TensorType)


def own_buffer_type(type: Type) -> BufferLikeType | None:
    """The buffer type of a dialect's own kind of tensor. That of a builtin one depends on where it comes from."""
    return type.buffer_type() if isinstance(type, TensorLikeType) and not isinstance(type, TensorType) else None


def has_static_shape(value: Value) -> bool:
    return isinstance(value.type, TensorType) and value.type.has_static_shape


def tensor_positions(types: Sequence[Type]) -> list[int]:
    return [index for index, type in enumerate(types) if isinstance(type, TensorLikeType)]


def tensor_uses(op: Operation) -> list[Use]:
    # This and the next two run for every op, and most ops have too few values to pay for a comprehension.
    uses = []
    for use in op.operand_uses:
        if isinstance(use.value.type, TensorLikeType):
            uses.append(use)
    return uses


def tensors_defined_by(op: Operation) -> list[Value]:
    """Its tensor results, and the tensor arguments of its blocks."""
    defined: list[Value] = []
    for result in op.results:
        if isinstance(result.type, TensorLikeType):
            defined.append(result)
    for region in op.regions:
        for block in region.blocks:
            for arg in block.args:
                if isinstance(arg.type, TensorLikeType):
                    defined.append(arg)
    return defined


def touches_tensors(op: Operation) -> bool:
    for use in op.operand_uses:
        if isinstance(use.value.type, TensorLikeType):
            return True
    if tensors_defined_by(op):
        return True
    if isinstance(op, GlobalVariable):
        return isinstance(op.held_type, TensorType)
    return isinstance(op, FunctionLike) and bool(tensor_positions(op.signature.inputs + op.signature.results))


def with_wrapper(op: Operation) -> Operation:
    """The op to insert in front of, to come before `op`."""
    parent = op.parent
    return parent if isinstance(parent, Wrapper) else op


def owner_of(value: Value) -> Operation:
    """The op that has `value` as a result or a block argument."""
    owner = value.op or value.block.parent
    assert owner
    return owner
