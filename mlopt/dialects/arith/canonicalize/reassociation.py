"""Patterns that regroup sums and products."""

import operator
from collections.abc import Callable
from typing import NamedTuple

from mlopt.dialects.arith.evaluation import is_all_ones, splat
from mlopt.dialects.arith.ops import AddIOp, ConstantOp, MulIOp, SubIOp
from mlopt.dialects.arith.ops.arithmetic import WrappingOp
from mlopt.dialects.arith.ops.flags import spell_overflow
from mlopt.interfaces import constant_of, width_of
from mlopt.ir import IntegerAttr, Value
from mlopt.ir.attributes import to_signed
from mlopt.rewrite import Rewriter, add_canonicalization, canonicalization


class Form(NamedTuple):
    """An op between a constant and a value."""

    kind: type[WrappingOp]
    constant_side: int

    def match(self, op: object) -> tuple[Value, IntegerAttr] | None:
        if not isinstance(op, self.kind):
            return None
        constant = constant_of(op.operand_uses[self.constant_side].value)
        return (op.operand_uses[1 - self.constant_side].value, constant) if isinstance(constant, IntegerAttr) else None


X_PLUS_C, X_MINUS_C, C_MINUS_X, X_TIMES_C = Form(AddIOp, 1), Form(SubIOp, 1), Form(SubIOp, 0), Form(MulIOp, 1)


class Regrouping(NamedTuple):
    """outer(inner(x, a), b) -> result(x, combine(a, b))"""

    inner: Form
    outer: Form
    result: Form
    combine: Callable[[int, int], int]
    keeps_flags: bool = True

    def rewrite(self, op: WrappingOp, rewriter: Rewriter) -> bool:
        if not (outer := self.outer.match(op)) or not (inner := self.inner.match(outer[0].op)):
            return False
        (middle, b), (x, a) = outer, inner
        width = width_of(x)
        signed = self.combine(to_signed(a.signed, width), to_signed(b.signed, width))
        unsigned = self.combine(a.signed % (1 << width), b.signed % (1 << width))
        combined = IntegerAttr(wrapped := to_signed(signed, width), a.type)
        if combined.signed != wrapped:
            return False  # An index may be wider than its constants.
        # A promise not to wrap carries over only if the new constant did not wrap either.
        flags = _shared_flags(op, middle) if self.keeps_flags else set()
        if wrapped != signed:
            flags.discard("nsw")
        if not 0 <= unsigned < 1 << width:
            flags.discard("nuw")
        constant = rewriter.value(ConstantOp(value=combined))
        lhs, rhs = (x, constant) if self.result.constant_side else (constant, x)
        rewriter.replace(op, self.result.kind(lhs=lhs, rhs=rhs, overflow_flags=spell_overflow(flags)))
        return True


def _shared_flags(op: WrappingOp, operand: Value) -> set[str]:
    assert isinstance(operand.op, WrappingOp)
    return {flag for flag in ("nsw", "nuw") if flag in op.overflow_flags and flag in operand.op.overflow_flags}


def _b_minus_a(a: int, b: int) -> int:
    return b - a


_REGROUPINGS = {
    "AddIAddConstant": Regrouping(X_PLUS_C, X_PLUS_C, X_PLUS_C, operator.add),
    "AddISubConstantRHS": Regrouping(X_MINUS_C, X_PLUS_C, X_PLUS_C, _b_minus_a),
    "AddISubConstantLHS": Regrouping(C_MINUS_X, X_PLUS_C, C_MINUS_X, operator.add),
    "SubIRHSAddConstant": Regrouping(X_PLUS_C, X_MINUS_C, X_PLUS_C, operator.sub, keeps_flags=False),
    "SubILHSAddConstant": Regrouping(X_PLUS_C, C_MINUS_X, C_MINUS_X, _b_minus_a),
    "SubIRHSSubConstantRHS": Regrouping(X_MINUS_C, X_MINUS_C, X_MINUS_C, operator.add),
    "SubIRHSSubConstantLHS": Regrouping(C_MINUS_X, X_MINUS_C, C_MINUS_X, operator.sub),
    "SubILHSSubConstantRHS": Regrouping(X_MINUS_C, C_MINUS_X, C_MINUS_X, operator.add),
    "SubILHSSubConstantLHS": Regrouping(C_MINUS_X, C_MINUS_X, X_PLUS_C, _b_minus_a),
    "MulIMulIConstant": Regrouping(X_TIMES_C, X_TIMES_C, X_TIMES_C, operator.mul),
}
for _label, _regrouping in _REGROUPINGS.items():
    add_canonicalization([_regrouping.outer.kind], _regrouping.rewrite, _label)


@canonicalization
def add_of_negation(op: AddIOp, rewriter: Rewriter) -> bool:
    """x + y * -1 -> x - y"""
    for x, term in ((op.lhs, op.rhs), (op.rhs, op.lhs)):
        if (product := term.defined_by(MulIOp)) and is_all_ones(product.rhs):
            rewriter.replace(op, SubIOp(lhs=x, rhs=product.lhs))
            return True
    return False


@canonicalization
def difference_minus_minuend(op: SubIOp, rewriter: Rewriter) -> bool:
    """(a - b) - a -> 0 - b"""
    inner = op.lhs.defined_by(SubIOp)
    if inner is None or inner.lhs is not op.rhs or not (zero := splat(inner.rhs.type, 0)):
        return False
    flags = spell_overflow(_shared_flags(op, op.lhs))
    rewriter.replace(op, SubIOp(lhs=rewriter.constant(zero, inner.rhs.type), rhs=inner.rhs, overflow_flags=flags))
    return True
