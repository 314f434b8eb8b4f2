"""What a plug-in needs to bufferize its ops."""

from mlopt.dialects.bufferization.builder import BufferBuilder
from mlopt.dialects.bufferization.model import Access, Alias, Context, Model, ReaderModel, bufferizable

__all__ = ["Access", "Alias", "BufferBuilder", "Context", "Model", "ReaderModel", "bufferizable"]
