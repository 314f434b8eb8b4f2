"""The shapes of the tensors and buffers that these ops make."""

from mlopt.analysis.symbolic import Facts, size_rule
from mlopt.analysis.symbolic.facts import Shape
from mlopt.dialects.bufferization.ops import AllocTensorOp, CloneOp, Crossing
from mlopt.interfaces import join_mixed


@size_rule
def allocate(op: AllocTensorOp, facts: Facts) -> Shape:
    return facts.of(op.copy) if op.copy else facts.integers(join_mixed(op.result.shape, op.dynamic_sizes))


@size_rule
def same_shape(op: CloneOp | Crossing, facts: Facts) -> Shape:
    return facts.of(op.operands[0])
