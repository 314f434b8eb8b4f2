"""What a plug-in needs to bufferize its ops."""

from mlopt.dialects.bufferization.buffer_types import memref_like
from mlopt.dialects.bufferization.builder import BufferBuilder
from mlopt.dialects.bufferization.contiguity import contiguous_buffer
from mlopt.dialects.bufferization.model import (
    Access,
    Alias,
    Context,
    Derived,
    Facts,
    Model,
    ReaderModel,
    TypeRule,
    bufferizable,
    is_tensor,
    same_buffer_type,
)
from mlopt.dialects.bufferization.sharing import shared_uses

__all__ = [
    "Access", "Alias", "BufferBuilder", "Context", "Derived", "Facts", "Model", "ReaderModel", "TypeRule",
    "bufferizable", "contiguous_buffer", "is_tensor", "memref_like", "same_buffer_type", "shared_uses",
]  # fmt: skip
