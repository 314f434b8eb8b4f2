"""Integer arithmetic as formulas."""

from operator import mul

from mlopt.analysis.symbolic import UNKNOWN, Facts, Formula, constant, size_rule
from mlopt.analysis.symbolic import operators as on
from mlopt.analysis.symbolic.facts import Shape
from mlopt.dialects.arith import ops
from mlopt.dialects.common.size_rules import ARITHMETIC, COMPARISONS, MAX_ELEMENTS, Binary, unsigned
from mlopt.ir import I1, DenseElementsAttr, RankedTensorType, ShapedType
from mlopt.ods import is_signless_or_index


def _by_power(function: Binary) -> Binary:
    """A shift by a constant multiplies or divides."""
    return lambda a, b: function(a, constant(1 << b.as_int)) if b.as_int is not None and 0 <= b.as_int < 63 else UNKNOWN


_ON_NUMBERS: dict[str, Binary] = {
    **{f"arith.{name}i": function for name, function in ARITHMETIC.items()},
    "arith.shli": _by_power(mul),
    "arith.shrsi": _by_power(on.floor_div),
    "arith.shrui": unsigned(_by_power(on.floor_div)),
}
_ON_BITS: dict[str, Binary] = {"arith.andi": mul, "arith.ori": on.maximum, "arith.xori": COMPARISONS["ne"]}


@size_rule
def binary(op: ops.IntegerBinaryOp, facts: Facts) -> Formula | Shape:
    if isinstance(op.result.type, ShapedType):
        return facts.of(op.lhs)
    function = (_ON_BITS if op.result.type is I1 else _ON_NUMBERS).get(op.name)
    return function(*facts.integers(op.operands)) if function else UNKNOWN


@size_rule
def compare(op: ops.CmpIOp, facts: Facts) -> Formula | Shape:
    if isinstance(op.result.type, ShapedType):
        return facts.of(op.lhs)
    return UNKNOWN if op.lhs.type is I1 else COMPARISONS[op.predicate](*facts.integers(op.operands))


@size_rule
def cast(op: ops.IndexConversionOp | ops.ExtSIOp | ops.ExtUIOp | ops.TruncIOp, facts: Facts) -> Formula | Shape:
    """A value that the result's type cannot hold becomes unknown as it is defined."""
    if isinstance(op.result.type, ShapedType):
        return facts.of(op.source)
    value = facts.integer(op.source)
    if isinstance(op, ops.ExtUIOp | ops.IndexCastUIOp):
        return value if value.range.low >= 0 else UNKNOWN
    return -value if op.source.type is I1 else value


@size_rule
def list_of_sizes(op: ops.ConstantOp, facts: Facts) -> None:
    type, value = op.result.type, op.value
    is_list = isinstance(type, RankedTensorType) and type.rank == 1 and type.shape[0] <= MAX_ELEMENTS
    if is_list and isinstance(value, DenseElementsAttr) and is_signless_or_index(value.type.element):
        facts.elements[op.result] = [constant(number) for number in value.integers()]
