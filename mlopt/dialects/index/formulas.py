"""Arithmetic on indices as formulas."""

from mlopt.analysis.symbolic import UNKNOWN, Facts, Formula, size_rule
from mlopt.dialects.common.size_rules import ARITHMETIC, COMPARISONS
from mlopt.dialects.index import ops
from mlopt.ir import I1


@size_rule
def binary(op: ops.BinaryOp, facts: Facts) -> Formula:
    function = ARITHMETIC.get(op.name.removeprefix("index."))
    return function(*facts.integers(op.operands)) if function else UNKNOWN


@size_rule
def compare(op: ops.CmpOp, facts: Facts) -> Formula:
    return COMPARISONS[op.pred](*facts.integers(op.operands))


@size_rule
def cast(op: ops.CastOp, facts: Facts) -> Formula:
    value = facts.integer(op.input)
    if isinstance(op, ops.CastUOp):
        return value if value.range.low >= 0 else UNKNOWN
    return -value if op.input.type is I1 else value
