"""Arithmetic on indices as formulas."""

from operator import add, mul, sub

from mlopt.analysis.symbolic import UNKNOWN, Facts, Formula, size_rule
from mlopt.analysis.symbolic import operators as on
from mlopt.dialects.common.size_rules import COMPARISONS, Binary, unsigned
from mlopt.dialects.index import ops
from mlopt.ir import I1

_FUNCTIONS: dict[type, Binary] = {
    ops.AddOp: add,
    ops.SubOp: sub,
    ops.MulOp: mul,
    ops.DivSOp: on.truncating_div,
    ops.DivUOp: unsigned(on.floor_div),
    ops.FloorDivSOp: on.floor_div,
    ops.CeilDivSOp: on.ceil_div,
    ops.CeilDivUOp: unsigned(on.ceil_div),
    ops.RemSOp: on.truncating_mod,
    ops.RemUOp: unsigned(on.mod),
    ops.MinSOp: on.minimum,
    ops.MinUOp: unsigned(on.minimum),
    ops.MaxSOp: on.maximum,
    ops.MaxUOp: unsigned(on.maximum),
}


@size_rule
def binary(op: ops.BinaryOp, facts: Facts) -> Formula:
    function = _FUNCTIONS.get(type(op))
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
