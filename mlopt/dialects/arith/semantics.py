"""What the ops of the arith dialect compute."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from mlopt.dialects.arith import ops
from mlopt.interp import (
    Array,
    Data,
    Machine,
    Runtime,
    Unrunnable,
    chosen,
    computed,
    lanewise,
    semantics,
)
from mlopt.interp.elementwise import apply, define_elementwise, operands_of
from mlopt.interp.kernels import (
    INTEGER_COMPARISONS,
    KERNELS,
    ORDERS,
    SIGN_EXTEND,
    ZERO_EXTEND,
    bitcast_to,
    exact,
    plain,
    precise,
)
from mlopt.interp.rounding import rounded
from mlopt.ir import I1, BaseMemRefType, Operation, ShapedType

_EXACT_RESULTS: dict[str, Callable[..., Any]] = {
    "addi": operator.add,
    "subi": operator.sub,
    "muli": operator.mul,
    "shli": operator.lshift,
    "trunci": lambda a: a,
}
_FLAGGED = {*_EXACT_RESULTS, "divsi", "divui", "shrsi", "shrui"}

define_elementwise("arith", {name: kernel for name, kernel in KERNELS.items() if name not in _FLAGGED})
define_elementwise(
    "arith",
    {
        "extsi": SIGN_EXTEND,
        "extui": ZERO_EXTEND,
        "sitofp": SIGN_EXTEND,
        "uitofp": ZERO_EXTEND,
        "extf": plain(lambda a: a),
    },
)


def _short_name(op: Operation) -> str:
    return op.name.removeprefix("arith.")


@semantics
@lanewise
def constant(op: ops.ConstantOp, run: Machine) -> Data:
    return run.constant(op.value)


@semantics
@lanewise
def wrapping(op: ops.AddIOp | ops.SubIOp | ops.MulIOp | ops.ShLIOp | ops.TruncIOp, run: Machine) -> Data:
    name = _short_name(op)
    result = apply(KERNELS.get(name, SIGN_EXTEND), op, run)
    if op.overflow_flags == "none":
        return result
    source, target = run.numbers(op.operand_types[0]), run.numbers(op.result.type)
    for flag, read, read_result in (("nsw", source.signed, target.signed), ("nuw", source.unsigned, target.unsigned)):
        if flag in op.overflow_flags:
            operands = [exact(read(run.data(value).array)) for value in op.operands]
            if name == "shli":
                operands[1] %= source.width
            differs = _EXACT_RESULTS[name](*operands) != exact(read_result(result.array))
            result = run.poisoned(result, differs[..., 0])
    return result


@semantics
@lanewise
def truncating(op: ops.DivSIOp | ops.DivUIOp | ops.ShRSIOp | ops.ShRUIOp, run: Machine) -> Data:
    result = apply(KERNELS[_short_name(op)], op, run)
    if not op.exact:
        return result
    undo = KERNELS["muli" if isinstance(op, ops.DivSIOp | ops.DivUIOp) else "shli"]
    restored = undo.apply(run, run.numbers(op.result.type), result, run.data(op.rhs))
    return run.poisoned(result, restored.array != run.data(op.lhs).array)


@semantics
@lanewise
def extended(op: ops.AddUIExtendedOp | ops.MulSIExtendedOp | ops.MulUIExtendedOp, run: Machine) -> list[Runtime]:
    numbers, operands = run.numbers(op.lhs.type), operands_of(op, run)
    read = numbers.signed if isinstance(op, ops.MulSIExtendedOp) else numbers.unsigned
    a, b = (exact(read(operand.array)) for operand in operands)
    whole = a + b if isinstance(op, ops.AddUIExtendedOp) else a * b
    halves = zip(op.result_types, (whole, whole >> numbers.width), strict=True)
    return [computed(run.numbers(type).wrap(half[..., 0]), operands) for type, half in halves]


@semantics
@lanewise
def compare_integers(op: ops.CmpIOp, run: Machine) -> Data:
    return apply(INTEGER_COMPARISONS[op.predicate], op, run)


@semantics
@lanewise
def compare_floats(op: ops.CmpFOp, run: Machine) -> Data:
    predicate = op.predicate

    def compare(a: Array, b: Array) -> Any:
        unordered = np.isnan(a) | np.isnan(b)
        holds = ORDERS[predicate[1:]](a, b) if predicate[1:] in ORDERS else predicate in ("ord", "true")
        return np.where(unordered, predicate[0] in "ut", holds)

    return apply(plain(compare), op, run)


@semantics
@lanewise
def select(op: ops.SelectOp, run: Machine) -> Runtime:
    if op.condition.type is I1 and (isinstance(op.result.type, ShapedType) or not run.numbers(op.result.type).width):
        return run.all(op.operands)[1 if run.condition(op.condition) else 2]
    return chosen(*operands_of(op, run))


@semantics
@lanewise
def index_cast(op: ops.IndexCastOp | ops.IndexCastUIOp, run: Machine) -> Data:
    _require_value(op)
    return apply(SIGN_EXTEND if isinstance(op, ops.IndexCastOp) else ZERO_EXTEND, op, run)


@semantics
@lanewise
def bitcast(op: ops.BitcastOp, run: Machine) -> Data:
    _require_value(op)
    return apply(bitcast_to(run.numbers(op.result.type)), op, run)


def _require_value(op: Operation) -> None:
    if isinstance(op.result_types[0], BaseMemRefType):
        raise Unrunnable(f"cannot execute '{op.name}' on a memref")


@semantics
@lanewise
def float_to_integer(op: ops.FPToSIOp | ops.FPToUIOp, run: Machine) -> Data:
    source, target = run.data(op.source), run.numbers(op.result.type)
    whole = np.trunc(source.array.astype(np.float64))
    low = -np.ldexp(1.0, target.width - 1) if isinstance(op, ops.FPToSIOp) else 0.0
    inside = (whole >= low) & (whole < low + np.ldexp(1.0, target.width))
    whole = np.where(inside, whole, 0)
    integers = whole.astype(np.int64) if np.all(abs(whole) < 2.0**63) else np.frompyfunc(int, 1, 1)(whole)
    return run.poisoned(computed(target.wrap(integers), [source]), ~inside)


@semantics
@lanewise
def truncate_float(op: ops.TruncFOp, run: Machine) -> Data:
    target = run.numbers(op.result.type)
    return apply(precise(lambda a: rounded(a, target.dtype, op.roundingmode)), op, run)


@semantics
@lanewise
def scale(op: ops.ScalingExtFOp | ops.ScalingTruncFOp, run: Machine) -> Data:
    """Only the exponent of the scale counts."""
    target = run.numbers(op.result.type)

    def compute(a: Array, scale: Array) -> Any:
        power = np.where(np.isfinite(scale), np.exp2(np.floor(np.log2(abs(scale)))), np.nan)
        return a * power if isinstance(op, ops.ScalingExtFOp) else rounded(a / power, target.dtype, op.roundingmode)

    return apply(precise(compute), op, run)
