"""What a plug-in needs to bufferize its ops."""

from typing import TYPE_CHECKING

from mlopt.dialects.bufferization.contiguity import contiguous_buffer
from mlopt.dialects.func.boundaries import CallModel
from mlopt.interfaces.bufferization.accesses import Access, Alias, Facts, Subset
from mlopt.interfaces.bufferization.control_flow import ChoiceModel, ForModel, YieldModel
from mlopt.interfaces.bufferization.model import Context, Model, bufferizable
from mlopt.interfaces.bufferization.stock_models import OverwritingModel, ReaderModel, ViewModel
from mlopt.interfaces.bufferization.tensors import CopyableBufferType, is_tensor
from mlopt.interfaces.bufferization.type_rules import Derived, TypeRule, memref_like, same_buffer_type
from mlopt.interfaces.views import shared_uses

if TYPE_CHECKING:
    from mlopt.interfaces.bufferization.model import BufferBuilder
else:
    # A model's hooks are typed with the protocol, but a plug-in may also make a builder of its own.
    from mlopt.bufferization.rewrite.builder import MemRefBuilder as BufferBuilder

__all__ = [
    "Access", "Alias", "BufferBuilder", "CallModel", "ChoiceModel", "Context", "CopyableBufferType", "Derived", "Facts",
    "ForModel", "Model", "OverwritingModel", "ReaderModel", "Subset", "TypeRule", "ViewModel", "YieldModel",
    "bufferizable", "contiguous_buffer", "is_tensor", "memref_like", "same_buffer_type", "shared_uses",
]  # fmt: skip
