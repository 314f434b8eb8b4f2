"""Affine maps as formulas, and the range of a loop's counter."""

from collections.abc import Sequence
from operator import add, mul

from mlopt.analysis.symbolic import Facts, Formula, constant, size_rule
from mlopt.analysis.symbolic.operators import ceil_div, floor_div, maximum, minimum, mod
from mlopt.dialects.affine.ops import AffineApplyOp, AffineForOp, AffineMaxOp, AffineMinOp
from mlopt.dialects.common.size_rules import Binary
from mlopt.ir import AffineBinary, AffineConstant, AffineDim, AffineExpr, AffineMap, AffineSymbol, Value

_FUNCTIONS: dict[str, Binary] = {"+": add, "*": mul, "mod": mod, "floordiv": floor_div, "ceildiv": ceil_div}


@size_rule
def apply(op: AffineApplyOp | AffineMinOp | AffineMaxOp, facts: Facts) -> Formula:
    return (maximum if isinstance(op, AffineMaxOp) else minimum)(*_results(op.map, op.operands, facts))


@size_rule
def loop(op: AffineForOp, facts: Facts) -> None:
    start = maximum(*_results(op.lower_bound_map, op.lower_bound_operands, facts))
    stop = minimum(*_results(op.upper_bound_map, op.upper_bound_operands, facts))
    facts.define_counter(op.induction_variable, start, stop)


def _results(map: AffineMap, operands: Sequence[Value], facts: Facts) -> list[Formula]:
    inputs, known = facts.integers(operands), dict[AffineExpr, Formula]()
    for expr in (part for result in map.results for part in reversed(list(result.walk()))):
        match expr:
            case AffineBinary(kind, lhs, rhs):
                known[expr] = _FUNCTIONS[kind](known[lhs], known[rhs])
            case AffineConstant(value):
                known[expr] = constant(value)
            case AffineDim(position):
                known[expr] = inputs[position]
            case AffineSymbol(position):
                known[expr] = inputs[map.num_dims + position]
    return [known[result] for result in map.results]
