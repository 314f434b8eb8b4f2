"""From `tensor.pad` to a filled tensor with the source inserted."""

from mlopt.dialects.arith.ops import AddIOp, index_value
from mlopt.dialects.common.sizes import size_of, sizes_of
from mlopt.dialects.linalg.ops import FillOp
from mlopt.dialects.tensor.ops import EmptyOp, GenerateOp, InsertSliceOp, PadOp
from mlopt.dialects.tensor.padding import is_uniform, margins, padding_before
from mlopt.interfaces import ConstantLike, Mixed, is_pure
from mlopt.interfaces.folds import folded_values
from mlopt.ir import Operation, Value
from mlopt.rewrite import Rewriter, fold

_TARGET_DIALECTS = ("arith", "linalg", "tensor")


def decompose_pads(root: Operation) -> None:
    rewriter = Rewriter()
    for op in root.walk()[1:]:
        if op.block is None:
            continue
        if isinstance(op, PadOp) and _can_decompose(op):
            rewriter.replace(op, op.source if fold(op) else _decompose(rewriter.move_before(op), op))
        elif op.dialect not in _TARGET_DIALECTS and not isinstance(op, ConstantLike):
            # mlir-opt's conversions try to fold, once, each op that is not of the target.
            outcome = fold(op)
            if outcome and (values := folded_values(rewriter.move_before(op), op, outcome, _TARGET_DIALECTS)):
                rewriter.replace(op, values)


def _can_decompose(pad: PadOp) -> bool:
    """An insertion cannot crop as a negative margin does, and the body would also run where the source goes."""
    if any(isinstance(width, int) and width < 0 for side in margins(pad) for width in side):
        return False
    return is_uniform(pad) or all(is_pure(op) for op in pad.body.ops())


def _decompose(rewriter: Rewriter, pad: PadOp) -> InsertSliceOp:
    type, (low, high) = pad.result.type, margins(pad)
    sizes = [_sum(rewriter, size_of(rewriter, pad.source, dim), low[dim], high[dim]) for dim in type.dynamic_dims]
    empty = rewriter.value(EmptyOp(dynamic_sizes=sizes, result=type))
    if pad.padding_value:
        filled = rewriter.value(FillOp.of(padding_before(rewriter, pad), empty))
    else:
        filled = rewriter.value(GenerateOp(dynamic_extents=sizes, result=type, body=pad.body.take()))
    return InsertSliceOp.of(pad.source, filled, low, sizes_of(rewriter, pad.source), [1] * type.rank)


def _sum(rewriter: Rewriter, first: Mixed, *others: Mixed) -> Value:
    total = index_value(rewriter, first)
    for term in others:
        total = rewriter.folded(AddIOp(lhs=total, rhs=index_value(rewriter, term)))
    return total
