"""Affine expressions, and the digits of an index, as arith ops."""

from collections.abc import Sequence
from functools import reduce

from mlopt.dialects.affine.applied import Applied
from mlopt.dialects.affine.ops import AffineDelinearizeIndexOp, AffineLinearizeIndexOp
from mlopt.dialects.arith import ops as arith
from mlopt.dialects.arith.ops import index_value, select_value
from mlopt.interfaces import LoopLike, Mixed
from mlopt.ir import AffineBinary, AffineConstant, AffineExpr, Operation, Value
from mlopt.rewrite import Rewriter


class IndexBuilder(Rewriter):
    def expand(self, applied: Applied) -> list[Value]:
        """The value of each result."""
        return [self._expand(applied, expr) for expr in applied.map.results]

    def extremum(self, applied: Applied, is_max: bool) -> Value:
        kind = arith.MaxSIOp if is_max else arith.MinSIOp
        return reduce(lambda lhs, rhs: self.value(kind(lhs=lhs, rhs=rhs)), self.expand(applied))

    def compare(self, predicate: str, lhs: Value, rhs: Value) -> Value:
        return self.value(arith.CmpIOp(predicate=predicate, lhs=lhs, rhs=rhs))

    def _expand(self, applied: Applied, expr: AffineExpr) -> Value:
        if isinstance(expr, AffineConstant):
            return index_value(self, expr.value)
        if operand := applied.operand_of(expr):
            return operand
        assert isinstance(expr, AffineBinary)
        if expr.kind not in ("+", "*") and isinstance(expr.rhs, AffineConstant) and expr.rhs.value <= 0:
            noun = "modulo" if expr.kind == "mod" else "division"
            raise self.loc.error(f"{noun} by non-positive value is not supported")
        lhs, rhs = self._expand(applied, expr.lhs), self._expand(applied, expr.rhs)
        match expr.kind:
            case "+":
                return self._add(lhs, rhs)
            case "*":
                return self._multiply(lhs, rhs)
            case "mod":
                return self._modulo(lhs, rhs)
            case "floordiv":
                return self._floor_divide(lhs, rhs)
            case "ceildiv":
                return self._ceil_divide(lhs, rhs)

    def _modulo(self, lhs: Value, rhs: Value, zero: Value | None = None, flags: str = "none") -> Value:
        """A negative remainder is one divisor short."""
        remainder = self.value(arith.RemSIOp(lhs=lhs, rhs=rhs))
        is_negative = self.compare("slt", remainder, zero or index_value(self, 0))
        return select_value(self, is_negative, self._add(remainder, rhs, flags), remainder)

    def _floor_divide(self, lhs: Value, rhs: Value) -> Value:
        """For a negative a, floor(a / b) = -1 - (-1 - a) / b."""
        zero, minus_one = index_value(self, 0), index_value(self, -1)
        is_negative = self.compare("slt", lhs, zero)
        quotient = self._divide(select_value(self, is_negative, self._subtract(minus_one, lhs), lhs), rhs)
        return select_value(self, is_negative, self._subtract(minus_one, quotient), quotient)

    def _ceil_divide(self, lhs: Value, rhs: Value) -> Value:
        """ceil(a / b) is (a - 1) / b + 1 for a positive a, and -(-a / b) for any other."""
        zero, one = index_value(self, 0), index_value(self, 1)
        mirrors = self.compare("sle", lhs, zero)
        quotient = self._divide(select_value(self, mirrors, self._subtract(zero, lhs), self._subtract(lhs, one)), rhs)
        return select_value(self, mirrors, self._subtract(zero, quotient), self._add(quotient, one))

    def delinearize(self, op: AffineDelinearizeIndexOp) -> list[Value]:
        index, strides = op.linear_index, self._strides(op.basis[op.has_outer_bound :], "nsw, nuw")
        if not strides:
            return [index]
        zero = index_value(self, 0)
        digits = [self.value(arith.FloorDivSIOp(lhs=index, rhs=strides[0]))]
        for outer, inner in zip(strides, [*strides[1:], None], strict=True):
            rest = self._modulo(index, outer, zero, "nsw")
            digits.append(self._divide(rest, inner) if inner else rest)
        return digits

    def linearize(self, op: AffineLinearizeIndexOp) -> Value:
        """The terms that vary in the fewest loops are added first, so that their sum can be hoisted."""
        digits = op.multi_index
        if not digits:
            return index_value(self, 0)
        strides = self._strides(op.basis[op.has_outer_bound :], "nsw, nuw" if op.disjoint else "nsw")
        terms = [*map(self._multiply, digits, strides), digits[-1]]
        order = sorted(range(len(terms)), key=lambda position: -_invariant_depth(digits[position], op))
        return reduce(lambda lhs, rhs: self._add(lhs, rhs, "nsw"), (terms[position] for position in order))

    def _strides(self, basis: Sequence[Mixed], flags: str) -> list[Value]:
        """The product of each size and all those after it."""

        def scaled(value: Value | None, factor: Value) -> Value:
            return self.folded(arith.MulIOp(lhs=value, rhs=factor, overflow_flags=flags)) if value else factor

        strides, static = [], 1
        dynamic: Value | None = None
        for size in reversed(basis):
            if isinstance(size, int):
                static *= size
            else:
                dynamic = scaled(dynamic, size)
            strides.append(dynamic if dynamic and static == 1 else scaled(dynamic, index_value(self, static)))
        return strides[::-1]

    def _add(self, lhs: Value, rhs: Value, flags: str = "none") -> Value:
        return self.value(arith.AddIOp(lhs=lhs, rhs=rhs, overflow_flags=flags))

    def _subtract(self, lhs: Value, rhs: Value) -> Value:
        return self.value(arith.SubIOp(lhs=lhs, rhs=rhs))

    def _multiply(self, lhs: Value, rhs: Value) -> Value:
        return self.value(arith.MulIOp(lhs=lhs, rhs=rhs, overflow_flags="nsw"))

    def _divide(self, lhs: Value, rhs: Value) -> Value:
        return self.value(arith.DivSIOp(lhs=lhs, rhs=rhs))


def _invariant_depth(value: Value, user: Operation) -> int:
    """How many of the loops around `user` do not define `value`."""
    return sum(isinstance(op, LoopLike) and not op.defines(value) for op in user.ancestors())
