"""What a plug-in needs to bufferize its ops."""

from mlopt.dialects.bufferization.builder import BufferBuilder
from mlopt.dialects.bufferization.contiguity import contiguous_buffer
from mlopt.dialects.bufferization.control_flow import ChoiceModel, ForModel, YieldModel
from mlopt.dialects.bufferization.sharing import shared_uses
from mlopt.dialects.func.boundaries import CallModel
from mlopt.interfaces.bufferization.accesses import Access, Alias, Facts, Subset
from mlopt.interfaces.bufferization.model import Context, Model, bufferizable
from mlopt.interfaces.bufferization.stock_models import OverwritingModel, ReaderModel, ViewModel
from mlopt.interfaces.bufferization.tensors import CopyableBufferType, is_tensor
from mlopt.interfaces.bufferization.type_rules import Derived, TypeRule, memref_like, same_buffer_type

__all__ = [
    "Access", "Alias", "BufferBuilder", "CallModel", "ChoiceModel", "Context", "CopyableBufferType", "Derived", "Facts",
    "ForModel", "Model", "OverwritingModel", "ReaderModel", "Subset", "TypeRule", "ViewModel", "YieldModel",
    "bufferizable", "contiguous_buffer", "is_tensor", "memref_like", "same_buffer_type", "shared_uses",
]  # fmt: skip
