"""Following memory across `to_tensor` and `to_buffer`, in IR that is only partly bufferized."""

from collections.abc import Callable, Iterator

from mlopt.dialects.bufferization.ops import AllocTensorOp
from mlopt.interfaces import HasEffects, ViewLike, is_effect_free
from mlopt.ir import BufferLikeType, Operation, TensorLikeType, Use, Value


def shared_uses(value: Value, passes_on: Callable[[Operation], bool] = lambda _: True) -> Iterator[Use]:
    """The uses of `value`, and of each tensor or memref that a user which `passes_on` its memory returns."""
    seen, pending = {value}, [value]
    while pending:
        for use in pending.pop().use_set:
            yield use
            for result in use.op.results if passes_on(use.op) else ():
                if isinstance(result.type, TensorLikeType | BufferLikeType) and result not in seen:
                    seen.add(result)
                    pending.append(result)


def leaves_memory_alone(first: Operation | None, stop: Operation) -> bool:
    """Whether `stop` is `first` or follows it in its block, and no op in front of it can see or change a memref."""
    while first and first is not stop and (is_effect_free(first) or isinstance(first, AllocTensorOp)):
        first = first.next
    return first is stop


def is_visibly_changed(buffer: Value) -> bool:
    """Whether some op declares that it writes to or frees the buffer, or a view of it."""
    return any(
        effect.value is use.value and effect.kind in ("write", "free")
        for use in shared_uses(buffer, lambda op: isinstance(op, ViewLike))
        if isinstance(use.op, HasEffects)
        for effect in use.op.effects()
    )
