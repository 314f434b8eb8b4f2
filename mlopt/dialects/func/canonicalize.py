"""Canonicalization of the func dialect."""

from mlopt.dialects.func.ops import CallIndirectOp, CallOp, ConstantOp
from mlopt.rewrite import Rewriter, canonicalization


@canonicalization
def call_of_known_function(op: CallIndirectOp, rewriter: Rewriter) -> bool:
    """call_indirect(constant @f) -> call @f"""
    constant = op.callee.defined_by(ConstantOp)
    if constant is None:
        return False
    rewriter.replace(op, CallOp(callee=constant.value, arguments=op.arguments, outputs=op.result_types))
    return True
