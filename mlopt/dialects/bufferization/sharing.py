"""Following memory across `to_tensor` and `to_buffer`, in IR that is only partly bufferized."""

from mlopt.dialects.bufferization.ops import AllocTensorOp
from mlopt.interfaces import HasEffects, ViewLike, is_effect_free
from mlopt.interfaces.views import shared_uses
from mlopt.ir import Operation, Value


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
