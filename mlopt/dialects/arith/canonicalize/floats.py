"""Folds and patterns of floating-point arithmetic."""

import math
import operator
from collections.abc import Callable

from mlopt.dialects.arith import ops
from mlopt.dialects.arith.evaluation import float_type, fold_elements, fold_floats, splat_float
from mlopt.dialects.arith.ops.flags import allows
from mlopt.interfaces import ConstantLike
from mlopt.rewrite import Folded, Rewriter, canonicalization, folder


def _divide(a: float, b: float) -> float:
    return a / b if b else a * math.copysign(math.inf, b)


def _remainder(a: float, b: float) -> float:
    return math.fmod(a, b) if b and not math.isinf(a) else math.nan


def _extreme(choose: Callable[..., float], nan_wins: bool) -> Callable[[float, float], float]:
    def compute(a: float, b: float) -> float:
        if math.isnan(a) or math.isnan(b):
            return math.nan if nan_wins else b if math.isnan(a) else a
        return choose(a, b, key=lambda number: (number, math.copysign(1, number)))

    return compute


_FUNCTIONS: dict[type, tuple[Callable[[float, float], float], float | None]] = {
    # Each with the right operand that changes nothing.
    ops.AddFOp: (operator.add, -0.0),
    ops.SubFOp: (operator.sub, 0.0),
    ops.MulFOp: (operator.mul, 1.0),
    ops.DivFOp: (_divide, 1.0),
    ops.RemFOp: (_remainder, None),
    ops.MaximumFOp: (_extreme(max, nan_wins=True), -math.inf),
    ops.MinimumFOp: (_extreme(min, nan_wins=True), math.inf),
    ops.MaxNumFOp: (_extreme(max, nan_wins=False), math.nan),
    ops.MinNumFOp: (_extreme(min, nan_wins=False), math.nan),
}


@folder
def fold_binary(op: ops.FloatBinaryOp) -> Folded:
    """x * 1 -> x, and the like; constants"""
    lhs, rhs = op.operand_uses
    if not (isinstance(rhs.value.op, ConstantLike) or isinstance(lhs.value.op, ConstantLike)):
        return None
    if type(op) not in _FUNCTIONS:
        return None
    compute, neutral = _FUNCTIONS[type(op)]
    # Unlike ==, the spelling tells the zeros apart and finds a NaN.
    if neutral is not None and (number := splat_float(rhs.value)) is not None and number.hex() == neutral.hex():
        return lhs.value
    return fold_floats(op, compute)


@folder
def fold_extreme_of_one_value(op: ops.MaximumFOp | ops.MinimumFOp | ops.MaxNumFOp | ops.MinNumFOp) -> Folded:
    """max(x, x) -> x"""
    return op.rhs if op.lhs is op.rhs else None


@folder
def fold_fast_times_zero(op: ops.MulFOp) -> Folded:
    """x * 0 -> 0, if NaNs and the sign of zero do not matter"""
    return op.rhs if allows(op.fastmath, "nnan", "nsz") and splat_float(op.rhs) == 0 else None


@folder
def fold_negation(op: ops.NegFOp) -> Folded:
    """-(-x) -> x; constants"""
    if inner := op.operand.defined_by(ops.NegFOp):
        return inner.operand
    format = float_type(op.result).format
    # Where the pattern of a negative zero means NaN, both it and zero are their own negation.
    fixed = (0, format.sign_bit) if format.special == "nan_negative_zero" else ()
    return fold_elements(op, lambda bits: bits if bits in fixed else bits ^ format.sign_bit) if format.signed else None


@canonicalization
def cancel_negations(op: ops.MulFOp | ops.DivFOp, rewriter: Rewriter) -> bool:
    """-a * -b -> a * b"""
    lhs, rhs = op.lhs.defined_by(ops.NegFOp), op.rhs.defined_by(ops.NegFOp)
    if lhs is None or rhs is None:
        return False
    rewriter.replace(op, type(op)(lhs=lhs.operand, rhs=rhs.operand, fastmath=op.fastmath))
    return True
