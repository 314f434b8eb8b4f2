"""What the ops of the sdy dialect do on one device."""

from mlopt.dialects.sdy.ops import ShardingGroupOp, ShardingOp
from mlopt.interp import Data, Machine, semantics


@semantics
def sharding(op: ShardingOp, run: Machine) -> Data:
    return run.data(op.input)


@semantics
def sharding_group(op: ShardingGroupOp, run: Machine) -> None:
    """It only informs a compiler."""
