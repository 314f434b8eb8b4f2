"""Folds and patterns of comparisons and selects."""

import math

from mlopt.dialects.arith import ops
from mlopt.dialects.arith.canonicalize.bitwise import common_extension, complemented
from mlopt.dialects.arith.canonicalize.casts import is_exact, precision
from mlopt.dialects.arith.evaluation import (
    RELATIONS,
    comparison,
    exact_float,
    fold_elements,
    fold_integers,
    holds_for_equals,
    splat,
    splat_bits,
)
from mlopt.dialects.arith.ops.flags import INVERSE_PREDICATES
from mlopt.dialects.ub.ops import POISON
from mlopt.interfaces import constant_int, constant_of, width_of
from mlopt.ir import (
    I1,
    ComplexType,
    DenseElementsAttr,
    FloatAttr,
    FloatType,
    IntegerAttr,
    IntegerType,
    bool_attr,
    element_type,
)
from mlopt.rewrite import IN_PLACE, Folded, Rewriter, canonicalization, folder

_MIRRORED = {"eq": "eq", "ne": "ne", "lt": "gt", "le": "ge", "gt": "lt", "ge": "le"}


@folder
def fold_integer_comparison(op: ops.CmpIOp) -> Folded:
    """x == x -> true; ext(flag) != 0 -> flag; flag == true -> flag; 1 < x -> x > 1; constants"""
    lhs, rhs, predicate = op.lhs, op.rhs, op.predicate
    if lhs is rhs:
        return splat(op.result.type, holds_for_equals(predicate))
    test = (predicate, splat_bits(rhs))
    if test == ("ne", 0) and isinstance(lhs.op, ops.ExtSIOp | ops.ExtUIOp) and width_of(lhs.op.source) == 1:
        return lhs.op.source
    if test in (("ne", 0), ("eq", 1)) and width_of(lhs) == 1:
        return lhs
    if constant_of(lhs) is None or POISON in (constant_of(lhs), constant_of(rhs)):
        return None
    if constant_of(rhs) is None:
        op.predicate, op.lhs, op.rhs = predicate[:-2] + _MIRRORED[predicate[-2:]], rhs, lhs
        return IN_PLACE
    return fold_integers(op, comparison(predicate))


def _compare_floats(predicate: str, a: float, b: float) -> bool:
    if predicate in ("true", "false"):
        return predicate == "true"
    if math.isnan(a) or math.isnan(b):
        return predicate.startswith("u")
    return predicate == "ord" if predicate in ("ord", "uno") else RELATIONS[predicate[1:]](a, b)


@folder
def fold_float_comparison(op: ops.CmpFOp) -> Folded:
    """Two scalar constants decide, and so does one NaN."""
    attrs = (constant_of(op.lhs), constant_of(op.rhs))
    known = [exact_float(attr.bits, attr.type) for attr in attrs if isinstance(attr, FloatAttr)]
    numbers = [number for number in known if number is not None]
    if len(numbers) == 2 or any(map(math.isnan, numbers)):
        return bool_attr(_compare_floats(op.predicate, numbers[0], numbers[-1]))
    return None


@canonicalization
def equality_of_extensions(op: ops.CmpIOp, rewriter: Rewriter) -> bool:
    """ext(a) == ext(b) -> a == b"""
    if op.predicate not in ("eq", "ne") or not (found := common_extension(op)):
        return False
    rewriter.replace(op, ops.CmpIOp(predicate=op.predicate, lhs=found[1], rhs=found[2]))
    return True


@canonicalization
def negated_comparison(op: ops.XOrIOp, rewriter: Rewriter) -> bool:
    """not (a < b) -> a >= b"""
    compare = op.lhs.defined_by(ops.CmpIOp)
    if compare is None or constant_int(op.rhs) != 1:
        return False
    rewriter.replace(op, ops.CmpIOp(predicate=INVERSE_PREDICATES[compare.predicate], lhs=compare.lhs, rhs=compare.rhs))
    return True


@canonicalization
def comparison_of_converted_integer(op: ops.CmpFOp, rewriter: Rewriter) -> bool:
    """sitofp(x) < 2.5 -> x <= 2"""
    cast, constant = op.lhs.op, constant_of(op.rhs)
    if not isinstance(cast, ops.SIToFPOp | ops.UIToFPOp) or not isinstance(constant, FloatAttr):
        return False
    bound, signed = exact_float(constant.bits, constant.type), isinstance(cast, ops.SIToFPOp)
    if bound is None or op.predicate in ("true", "false") or constant.type.format.special != "ieee":
        return False
    low, high = _converted_range(cast, constant.type)
    if _may_round_across(cast, constant.type, bound):
        return False
    relation, whole = op.predicate[1:], math.isfinite(bound) and bound.is_integer()
    if relation not in RELATIONS or not low <= bound <= high or (relation in ("eq", "ne") and not whole):
        rewriter.replace(op, ops.bool_value(rewriter, _compare_floats(op.predicate, 0, bound)))
        return True
    if not whole:  # The bound moves toward zero.
        relation = relation[0] + ("e" if (relation[0] == "l") == (bound > 0) else "t")
    predicate = relation if relation in ("eq", "ne") else "us"[signed] + relation
    rhs = rewriter.value(ops.ConstantOp(value=IntegerAttr(int(bound), cast.source.type_as(IntegerType))))
    rewriter.replace(op, ops.CmpIOp(predicate=predicate, lhs=cast.source, rhs=rhs))
    return True


def _converted_range(cast: ops.SIToFPOp | ops.UIToFPOp, type: FloatType) -> tuple[float, float]:
    """The least and the greatest float that `cast` can give."""
    count = 1 << width_of(cast.source)
    least = -count // 2 if isinstance(cast, ops.SIToFPOp) else 0
    return FloatAttr.of(least, type).value, FloatAttr.of(least + count - 1, type).value


def _may_round_across(cast: ops.SIToFPOp | ops.UIToFPOp, type: FloatType, bound: float) -> bool:
    """Whether rounding may carry some integer onto or across `bound`."""
    if is_exact(cast):
        return False
    if math.isinf(bound):
        return math.isinf(_converted_range(cast, type)[1])
    return precision(type) <= math.frexp(bound)[1] - 1 <= width_of(cast.source) - isinstance(cast, ops.SIToFPOp)


@folder
def fold_select(op: ops.SelectOp) -> Folded:
    """A known condition, equal choices or a poison choice decide; select(a == b, a, b) -> b"""
    condition, yes, no = op.operands
    known = splat_bits(condition)
    if yes is no or known is not None:
        return no if known == 0 else yes
    if constant_of(yes) is POISON:
        return no
    if constant_of(no) is POISON:
        return yes
    compare = condition.defined_by(ops.CmpIOp)
    if compare and compare.predicate in ("eq", "ne") and {compare.lhs, compare.rhs} == {yes, no}:
        return yes if compare.predicate == "ne" else no
    if isinstance(constant_of(condition), DenseElementsAttr) and not isinstance(element_type(yes.type), ComplexType):
        return fold_elements(op, lambda flag, a, b: a if flag else b)
    return None


@canonicalization
def select_of_select(op: ops.SelectOp, rewriter: Rewriter) -> bool:
    """select(c, a, select(c, _, b)) -> select(c, a, b)"""
    for use in reversed(op.choices):
        if (inner := use.value.defined_by(ops.SelectOp)) and inner.condition is op.condition:
            operands = op.operands
            operands[use.index] = inner.operands[use.index]
            rewriter.replace(op, op.create(operands, op.result_types))
            return True
    return False


@canonicalization
def select_not_cond(op: ops.SelectOp, rewriter: Rewriter) -> bool:
    """select(not c, a, b) -> select(c, b, a)"""
    if op.condition.type is not I1 or not (condition := complemented(op.condition)):
        return False
    rewriter.replace(op, ops.SelectOp(condition=condition, true_value=op.false_value, false_value=op.true_value))
    return True


@canonicalization
def select_of_zero_and_one(op: ops.SelectOp, rewriter: Rewriter) -> bool:
    """select(c, 1, 0) -> extui(c); select(c, 0, 1) -> extui(not c)"""
    choices, type = (constant_int(op.true_value), constant_int(op.false_value)), op.result.type
    if not isinstance(type, IntegerType) or choices not in ((0, 1), (1, 0)):
        return False
    flag = op.condition
    if choices == (0, 1):
        flag = rewriter.value(ops.XOrIOp(lhs=flag, rhs=ops.bool_value(rewriter, True)))
    rewriter.replace(op, flag if type is I1 else ops.ExtUIOp(source=flag, result=type))
    return True
