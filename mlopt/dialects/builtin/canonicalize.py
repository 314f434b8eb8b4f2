"""Canonicalization of the builtin dialect."""

from mlopt.dialects.builtin.ops import UnrealizedConversionCastOp
from mlopt.rewrite import Folded, folder


@folder
def fold_round_trip(op: UnrealizedConversionCastOp) -> Folded:
    """A cast to the same types, or back to the types before another cast, does nothing."""
    if op.operand_types == op.result_types:
        return op.inputs
    inner = op.inputs[0].defined_by(UnrealizedConversionCastOp) if op.inputs else None
    if inner and list(inner.outputs) == op.inputs and inner.operand_types == op.result_types:
        return inner.inputs
    return None
