"""Folds and patterns of and, or and xor."""

from mlopt.dialects.arith.canonicalize.integers import other_operand
from mlopt.dialects.arith.evaluation import is_all_ones, splat, splat_bits
from mlopt.dialects.arith.ops import AndIOp, ExtSIOp, ExtUIOp, OrIOp, XOrIOp
from mlopt.ir import Operation, Value
from mlopt.rewrite import Folded, Rewriter, canonicalization, folder


def complemented(value: Value) -> Value | None:
    """x, if `value` is xor(x, -1)."""
    xor = value.defined_by(XOrIOp)
    return xor.lhs if xor and is_all_ones(xor.rhs) else None


def common_extension(op: Operation) -> tuple[ExtSIOp | ExtUIOp, Value, Value] | None:
    """If both operands are extended alike from one type: one of the extensions, and the two sources."""
    lhs, rhs = (use.value.op for use in op.operand_uses)
    if isinstance(lhs, ExtSIOp | ExtUIOp) and isinstance(rhs, type(lhs)) and lhs.source.type is rhs.source.type:
        return lhs, lhs.source, rhs.source
    return None


@folder
def fold_mask(op: AndIOp | OrIOp) -> Folded:
    """x & 0 -> 0; x & -1 -> x; x & ~x -> 0; x & x -> x; and the same for or"""
    is_and = isinstance(op, AndIOp)
    if splat_bits(op.rhs) == 0:
        return op.rhs if is_and else op.lhs
    if is_all_ones(op.rhs):
        return op.lhs if is_and else splat(op.result.type, -1)
    for x, other in ((op.lhs, op.rhs), (op.rhs, op.lhs)):
        if complemented(other) is x:
            assert other.op
            return splat(op.result.type, 0) if is_and else other.op.operands[1]
    return op.lhs if op.lhs is op.rhs else None


@folder
def fold_repeated_mask(op: AndIOp) -> Folded:
    """(a & b) & a -> a & b"""
    for inner, a in ((op.lhs, op.rhs), (op.rhs, op.lhs)):
        if other_operand(inner.defined_by(AndIOp), a):
            return inner
    return None


@folder
def fold_flipped_back(op: XOrIOp) -> Folded:
    """(x ^ a) ^ a -> x"""
    return other_operand(op.lhs.defined_by(XOrIOp), op.rhs) or other_operand(op.rhs.defined_by(XOrIOp), op.lhs)


@canonicalization
def bitwise_before_extension(op: AndIOp | OrIOp | XOrIOp, rewriter: Rewriter) -> bool:
    """ext(a) & ext(b) -> ext(a & b)"""
    if not (found := common_extension(op)):
        return False
    extension, a, b = found
    narrow = rewriter.value(type(op)(lhs=a, rhs=b))
    rewriter.replace(op, type(extension)(source=narrow, result=op.result.type))
    return True
