"""Whether a buffer is only ever read."""

from mlopt.analysis.graphs import postorder
from mlopt.interfaces import HasEffects, LoopLike, Terminator
from mlopt.ir import BaseMemRefType, Use, Value


def is_only_read(buffer: Value) -> bool:
    """Whether nothing writes or frees `buffer` or a view of it, and it goes nowhere out of sight."""
    return all(_only_reads(use) for alias in postorder([buffer], _derived) for use in alias.use_set)


def _derived(buffer: Value) -> list[Value]:
    return [result for use in buffer.use_set for result in use.op.results if isinstance(result.type, BaseMemRefType)]


def _only_reads(use: Use) -> bool:
    op = use.op
    if not isinstance(op, HasEffects) or isinstance(op, Terminator | LoopLike):
        return False
    effects = list(op.effects())
    kinds = {effect.kind for effect in effects if effect.value in (use.value, None)}
    # An op with effects, but none on this buffer, may store its handle.
    return kinds == {"read"} or not effects
