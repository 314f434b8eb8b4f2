"""From named linalg ops to `linalg.generic`."""

from mlopt.dialects.linalg.ops import GenericOp, StructuredOp
from mlopt.rewrite import Rewriter


def generalize(op: StructuredOp, rewriter: Rewriter) -> bool:
    """named(ins, outs) -> generic(ins, outs) { payload }"""
    if isinstance(op, GenericOp):
        return False
    maps, iterators, payload = op.maps, op.iterators, op.payload
    payload.detach()
    rewriter.replace(op, GenericOp.of(op.inputs, op.inits, maps, iterators, payload))
    return True
