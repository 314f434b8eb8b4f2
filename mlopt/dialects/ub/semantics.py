"""What the ops of the ub dialect do."""

from mlopt.dialects.ub.ops import PoisonOp, UnreachableOp
from mlopt.interp import Data, Fault, Machine, Unrunnable, lanewise, numbers_of, semantics
from mlopt.ir import BaseMemRefType, RankedType, ShapedType


@semantics
@lanewise
def poison(op: PoisonOp, run: Machine) -> Data:
    type = op.result.type
    is_sized = not isinstance(type, ShapedType) or type.has_static_shape
    if isinstance(type, BaseMemRefType) or not is_sized or not numbers_of(type).width:
        raise Unrunnable(f"cannot make a poison '{type}'")
    return run.undefined(type, type.shape if isinstance(type, RankedType) else (), "poison")


@semantics
def unreachable(op: UnreachableOp, run: Machine) -> None:
    raise Fault("reached an op that claims to be unreachable")
