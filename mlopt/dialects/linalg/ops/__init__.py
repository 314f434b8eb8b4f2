"""The ops of the linalg dialect. Those that are rows of a table have no class name to import."""

from mlopt.dialects.linalg.ops.generic import GenericOp
from mlopt.dialects.linalg.ops.indexing import loop_sources, payload_type, shape_of
from mlopt.dialects.linalg.ops.matmul import BatchMatmulOp, BatchReduceMatmulOp, ContractOp, MatmulOp
from mlopt.dialects.linalg.ops.named import CopyOp, ElementwiseOp, FillOp, NamedOp
from mlopt.dialects.linalg.ops.primitives import BroadcastOp, MapOp, ReduceOp, TransposeOp
from mlopt.dialects.linalg.ops.relayout import PackOp, RelayoutOp, UnPackOp
from mlopt.dialects.linalg.ops.softmax import SoftmaxOp
from mlopt.dialects.linalg.ops.structured import IndexOp, StructuredOp, YieldOp, empty_payload

__all__ = [
    "BatchMatmulOp", "BatchReduceMatmulOp", "BroadcastOp", "ContractOp", "CopyOp", "ElementwiseOp", "FillOp",
    "GenericOp", "IndexOp", "MapOp", "MatmulOp", "NamedOp", "PackOp", "ReduceOp", "RelayoutOp", "SoftmaxOp",
    "StructuredOp", "TransposeOp", "UnPackOp", "YieldOp", "empty_payload", "loop_sources", "payload_type", "shape_of",
]  # fmt: skip
