"""The ops of the scf dialect."""

from mlopt.dialects.scf.ops.branches import ExecuteRegionOp, IfOp, IndexSwitchOp, YieldOp
from mlopt.dialects.scf.ops.forall import ForallOp, InParallelOp
from mlopt.dialects.scf.ops.loops import ConditionOp, ForOp, WhileOp, trip_count
from mlopt.dialects.scf.ops.parallel import ParallelOp, ReduceOp, ReduceReturnOp

__all__ = [
    "ConditionOp",
    "ExecuteRegionOp",
    "ForOp",
    "ForallOp",
    "IfOp",
    "InParallelOp",
    "IndexSwitchOp",
    "ParallelOp",
    "ReduceOp",
    "ReduceReturnOp",
    "WhileOp",
    "YieldOp",
    "trip_count",
]
