"""Folds of integer arithmetic, and patterns for the ops that have two results."""

import operator

from mlopt.dialects.arith import ops
from mlopt.dialects.arith.evaluation import (
    INTEGER_FUNCTIONS,
    IntegerFunction,
    fold_integers,
    splat,
    splat_bits,
)
from mlopt.interfaces import width_of
from mlopt.ir import I1, INDEX, Attribute, Value, element_type
from mlopt.rewrite import Folded, Rewriter, add_canonicalization, canonicalization, folder


def _can_negate(a: int, b: int, width: int) -> bool:
    return b != 0 and (a == 0 or -(1 << width >> 1) not in (a, b))


_FUNCTIONS = {f"arith.{name}i": function for name, function in INTEGER_FUNCTIONS.items()}
# mlir-opt works on magnitudes here, and so leaves the least integer alone.
_FUNCTIONS["arith.ceildivsi"] = _FUNCTIONS["arith.ceildivsi"]._replace(is_defined=_can_negate)


@folder
def fold_constants(op: ops.IntegerBinaryOp) -> Folded:
    function = _FUNCTIONS.get(op.name)
    return function and fold_integers(op, function)


@folder
def fold_by_zero(op: ops.AddIOp | ops.SubIOp | ops.ShLIOp | ops.ShRSIOp | ops.ShRUIOp | ops.XOrIOp) -> Folded:
    """x + 0 -> x"""
    return op.lhs if splat_bits(op.rhs) == 0 else None


@folder
def fold_by_one(
    op: ops.MulIOp | ops.DivSIOp | ops.DivUIOp | ops.CeilDivSIOp | ops.CeilDivUIOp | ops.FloorDivSIOp,
) -> Folded:
    """x * 1 -> x"""
    return op.lhs if splat_bits(op.rhs) == 1 else None


@folder
def fold_times_zero(op: ops.MulIOp) -> Folded:
    """x * 0 -> 0"""
    return op.rhs if splat_bits(op.rhs) == 0 else None


@folder
def fold_remainder_of_one(op: ops.RemSIOp | ops.RemUIOp) -> Folded:
    """x % 1 -> 0"""
    return splat(op.result.type, 0) if splat_bits(op.rhs) == 1 else None


@folder
def fold_self_cancelling(op: ops.SubIOp | ops.XOrIOp) -> Folded:
    """x - x -> 0"""
    return splat(op.result.type, 0) if op.lhs is op.rhs else None


def other_operand(op: ops.IntegerBinaryOp | None, operand: Value) -> Value | None:
    """What a commutative op combines `operand` with, if it is one of its two."""
    if op is None:
        return None
    return op.lhs if op.rhs is operand else op.rhs if op.lhs is operand else None


@folder
def fold_added_back(op: ops.AddIOp) -> Folded:
    """(a - b) + b -> a"""
    for first, second in ((op.lhs, op.rhs), (op.rhs, op.lhs)):
        if (difference := first.defined_by(ops.SubIOp)) and difference.rhs is second:
            return difference.lhs
    return None


@folder
def fold_taken_back(op: ops.SubIOp) -> Folded:
    """(a + b) - b -> a"""
    return other_operand(op.lhs.defined_by(ops.AddIOp), op.rhs)


@folder
def fold_divided_back(op: ops.DivSIOp | ops.DivUIOp) -> Folded:
    """(a * b) / b -> a, if the product does not wrap"""
    product, flag = op.lhs.defined_by(ops.MulIOp), "nsw" if isinstance(op, ops.DivSIOp) else "nuw"
    return other_operand(product, op.rhs) if product and flag in product.overflow_flags else None


@folder
def fold_extreme(op: ops.MaxSIOp | ops.MaxUIOp | ops.MinSIOp | ops.MinUIOp) -> Folded:
    """max(x, x) -> x; max(x, least) -> x; max(x, greatest) -> greatest"""
    if op.lhs is op.rhs:
        return op.rhs
    if (bits := splat_bits(op.rhs)) is None:
        return None
    modulus = 1 << width_of(op.rhs)
    least = modulus // 2 if isinstance(op, ops.MaxSIOp | ops.MinSIOp) else 0
    greatest = (least - 1) % modulus
    neutral, absorbing = (least, greatest) if isinstance(op, ops.MaxSIOp | ops.MaxUIOp) else (greatest, least)
    return {neutral: op.lhs, absorbing: op.rhs}.get(bits)


def _both(low: Value | Attribute | None, high: Value | Attribute | None) -> Folded:
    return (low, high) if low and high else None


def _fold_halves(op: ops.AddUIExtendedOp | ops.MulExtendedOp, exact: IntegerFunction) -> Folded:
    def high(a: int, b: int) -> int | None:
        result = exact.compute(a, b)
        return result and result >> width_of(op.lhs)

    return _both(fold_integers(op, exact), fold_integers(op, exact._replace(compute=high), result=1))


@folder
def fold_extended_sum(op: ops.AddUIExtendedOp) -> Folded:
    """x + 0 -> x, false"""
    if splat_bits(op.rhs) == 0:
        return _both(op.lhs, splat(op.overflow.type, 0))
    return _fold_halves(op, IntegerFunction(operator.add))


@folder
def fold_extended_product(op: ops.MulExtendedOp) -> Folded:
    """x * 0 -> 0, 0; unsigned x * 1 -> x, 0"""
    factor, signed = splat_bits(op.rhs), isinstance(op, ops.MulSIExtendedOp)
    if factor == 0 or (factor == 1 and not signed):
        zero = splat(op.high.type, 0)
        return _both(op.lhs if factor else zero, zero)
    return _fold_halves(op, IntegerFunction(operator.mul, signed))


def drop_unused_high_half(op: ops.AddUIExtendedOp | ops.MulExtendedOp, rewriter: Rewriter) -> bool:
    """low, _ = extended(a, b) -> plain(a, b)"""
    low, high = op.results
    if high.is_used:
        return False
    plain = ops.AddIOp if isinstance(op, ops.AddUIExtendedOp) else ops.MulIOp
    rewriter.replace_uses(low, rewriter.value(plain(lhs=op.lhs, rhs=op.rhs)))
    rewriter.erase(op)
    return True


add_canonicalization([ops.AddUIExtendedOp], drop_unused_high_half, "AddUIExtendedToAddI")
add_canonicalization([ops.MulSIExtendedOp], drop_unused_high_half, "MulSIExtendedToMulI")
add_canonicalization([ops.MulUIExtendedOp], drop_unused_high_half, "MulUIExtendedToMulI")


@canonicalization
def signed_product_with_one(op: ops.MulSIExtendedOp, rewriter: Rewriter) -> bool:
    """mulsi_extended(x, 1) -> x, extsi(x < 0)"""
    zero = splat(op.rhs.type, 0) if splat_bits(op.rhs) == 1 else None
    if zero is None or element_type(op.rhs.type) in (I1, INDEX):
        return False
    is_negative = rewriter.value(ops.CmpIOp(predicate="slt", lhs=op.lhs, rhs=rewriter.constant(zero, op.rhs.type)))
    rewriter.replace(op, [op.lhs, rewriter.value(ops.ExtSIOp(source=is_negative, result=op.high.type))])
    return True
