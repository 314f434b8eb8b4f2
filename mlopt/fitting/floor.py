"""Bytes below which no bufferization of a function gets. A draft that needs fewer is surely better."""

from mlopt.dialects.arith.ops import ConstantOp
from mlopt.dialects.func.ops import FuncOp, ReturnOp
from mlopt.dialects.linalg.ops import SoftmaxOp, StructuredOp, TransposeOp
from mlopt.dialects.tensor import ops as tensor
from mlopt.fitting.graph import Graph
from mlopt.interfaces import RegionBranch
from mlopt.ir import BaseMemRefType, DenseResourceAttr, Operation, RankedTensorType

_TAKE_WHOLE_TENSORS = (
    StructuredOp, SoftmaxOp, ConstantOp, tensor.EmptyOp, tensor.ExpandShapeOp, tensor.CollapseShapeOp,
)  # fmt: skip


def footprint_floor(function: FuncOp) -> int:
    """Those of a tensor that must be stored and fits in no argument, and of a result if that lies beside it."""
    graph = Graph(function.body.entry)
    end, room = graph.steps[-1].op, max(map(graph.bytes_of, graph.block.args), default=0)
    has_memrefs = any(isinstance(type, BaseMemRefType) for step in graph.steps for type in step.op.operand_types)
    if not isinstance(end, ReturnOp) or has_memrefs or (largest := _largest_stored(graph)) <= room:
        return 0
    # The callers of a private function allocate what it returns.
    is_public = function.visibility != "private"
    if not _stays_in_the_arena(graph, largest):
        return largest * is_public
    results = [it for it in end.values if isinstance(it.type, RankedTensorType) and it.type.has_static_shape]
    result = max((graph.bytes_of(it) for it in results if graph.source_of(it) in graph.bytes), default=0)
    return largest + result * (is_public and result > room)


def _largest_stored(graph: Graph) -> int:
    needed, largest = set(graph.steps[-1].inputs), 0
    for step in reversed(graph.steps):
        results = step.op.results
        if len(results) == 1 and results[0] in needed and not isinstance(step.op, RegionBranch | tensor.DimOp):
            needed.update(step.inputs)
            if _is_never_folded(step.op):
                largest = max(largest, graph.bytes[results[0]])
    return largest


def _is_never_folded(op: Operation) -> bool:
    """A sum is not, nor is the transpose of weights whose data is left out of the module."""
    if isinstance(op, TransposeOp) and (weights := op.inputs[0].defined_by(ConstantOp)):
        is_elided = isinstance(weights.value, DenseResourceAttr) and weights.value.resource.blob is None
        return is_elided and op.maps[0] is not op.maps[1]
    return isinstance(op, StructuredOp) and not op.is_parallel


def _stays_in_the_arena(graph: Graph, size: int) -> bool:
    """Whether no buffer of `size` bytes or more is sliced, returned, or handed to a loop or a call."""
    for op in graph.block:
        if not isinstance(op, _TAKE_WHOLE_TENSORS):
            values = (value for nested in op.walk() for value in (*nested.operands, *nested.results))
            if any(graph.bytes_of(value) >= size for value in values):
                return False
    return True
