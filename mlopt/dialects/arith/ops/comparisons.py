"""Comparisons, and the op that chooses by one."""

from typing import Any

from mlopt.dialects.arith.ops.flags import FASTMATH, FastMath, FloatPredicate, IntegerPredicate
from mlopt.interfaces import Elementwise, Pure, SelectLike
from mlopt.ir import I1, Builder, ShapedType, Type, Value, with_element
from mlopt.ods import Attr, BoolLike, FloatLike, IntegerLike, Op, Operand, Result, default, derived, same_type_as
from mlopt.syntax import OpState, Printer


class SameTypeOperands(Op):
    def verify(self) -> None:
        if len(set(self.operand_types)) > 1:
            raise self.error("requires all operands to have the same type")


def outcome_of(field: str) -> Any:
    """The result of a test on each element of an operand."""
    summary = "result type has i1 element type and same shape as operands"
    return derived(lambda type: with_element(type, I1), field, summary=summary)


class CompareOp(SameTypeOperands, Elementwise, Pure):
    lhs: Operand
    rhs: Operand = same_type_as("lhs", None)
    result: Result[BoolLike] = outcome_of("lhs")


class CmpIOp(CompareOp, name="arith.cmpi"):
    """Whether two integers satisfy `predicate`."""

    predicate: Attr[IntegerPredicate]
    lhs: Operand[IntegerLike]
    rhs: Operand[IntegerLike] = same_type_as("lhs", None)
    syntax = "$predicate `,` $lhs `,` $rhs attr-dict `:` type($lhs)"


class CmpFOp(CompareOp, name="arith.cmpf"):
    """Whether two floats satisfy `predicate`."""

    predicate: Attr[FloatPredicate]
    lhs: Operand[FloatLike]
    rhs: Operand[FloatLike] = same_type_as("lhs", None)
    fastmath: Attr[FastMath] = default("none")
    syntax = f"$predicate `,` $lhs `,` $rhs {FASTMATH} attr-dict `:` type($lhs)"


_SAME_CHOICES = "all of {true_value, false_value, result} have same type"


class ConditionFitsResult(Op):
    def verify(self) -> None:
        condition = self.operand_types[0]
        if condition is not I1 and getattr(condition, "shape", None) != getattr(self.result_types[0], "shape", None):
            raise self.error("failed to verify that condition is signless i1 or has matching shape")


class SelectOp(ConditionFitsResult, SelectLike, Elementwise, Pure, name="arith.select"):
    """Chooses whole values by an i1, or element by element by a shaped condition."""

    condition: Operand[BoolLike]
    true_value: Operand
    false_value: Operand = same_type_as("true_value", _SAME_CHOICES)
    result: Result = same_type_as("true_value", _SAME_CHOICES)
    syntax = "$condition `,` $true_value `,` $false_value attr-dict `:` custom<some_types>"

    @classmethod
    def parse_some_types(cls, state: OpState, *types: Type) -> None:
        state.types["condition"], state.types["result"] = types[:-1] or [I1], types[-1:]

    def print_some_types(self, printer: Printer) -> str:
        shaped = isinstance(self.condition.type, ShapedType)
        return printer.types_of([self.condition, self.result] if shaped else [self.result])

    def verify(self) -> None:
        condition, wanted = self.condition.type, with_element(self.result.type, I1)
        if condition is I1 or condition is wanted:
            return
        raise self.error(
            f"expected condition type to have the same shape as the result type, expected '{wanted}', "
            f"but got '{condition}'"
        )


def select_value(builder: Builder, condition: Value, if_true: Value, if_false: Value) -> Value:
    return builder.value(SelectOp(condition=condition, true_value=if_true, false_value=if_false))
