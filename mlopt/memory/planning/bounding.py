"""Stating the largest shape of each argument, and asserting it on entry."""

from collections.abc import Sequence
from itertools import takewhile

from mlopt.analysis.symbolic import Formula, Parameter, constant, parameters_of, set_bound
from mlopt.analysis.symbolic.bounds import bound_length
from mlopt.dialects.arith.ops import CmpIOp
from mlopt.dialects.cf.ops import AssertOp
from mlopt.dialects.func.ops import FuncOp
from mlopt.interfaces import NoEffects
from mlopt.ir import DYNAMIC, Builder, InsertPoint, Operation, RankedType, ShapedType, Value
from mlopt.memory.planning.arithmetic import Calculator

Bound = Sequence[int | None]
"""The largest size of each dimension, where there is one."""


def bound_arguments(function: FuncOp, bounds: Sequence[Bound]) -> None:
    """`bounds` has one for each argument, or one for each that has dimensions."""
    args = function.body.entry.args
    shaped = [arg for arg in args if isinstance(arg.type, ShapedType) and getattr(arg.type, "shape", True)]
    if len(bounds) not in (len(args), len(shaped)):
        also = f", {len(shaped)} of them with dimensions" * (len(shaped) != len(args))
        raise function.loc.error(
            f"@{function.sym_name} has {len(args)} argument{'s' * (len(args) != 1)}{also}, "
            f"but 'shapes' lists {len(bounds)}"
        )
    for arg, bound in zip(args if len(bounds) == len(args) else shaped, bounds, strict=True):
        if bound:
            _check_against_type(arg, bound)
            if not (isinstance(arg.type, ShapedType) and arg.type.has_static_shape):
                set_bound(function, arg.index, bound)
    assert_bounds(function)


def _check_against_type(arg: Value, bound: Bound) -> None:
    spelled = "x".join("?" if size is None else str(size) for size in bound)
    start = f"the bound {spelled} contradicts the type '{arg.type}' of argument {arg.index}"
    shape = arg.type.shape if isinstance(arg.type, RankedType) else (DYNAMIC,) * bound_length(arg.type)
    if len(shape) != len(bound):
        fault = (
            f"has rank {len(shape)}"
            if isinstance(arg.type, RankedType)
            else "is one number"
            if shape
            else "takes no bound"
        )
        raise arg.loc.error(f"{start}, which {fault}")
    for dim, (size, most) in enumerate(zip(shape, bound, strict=True)):
        if size != DYNAMIC and most not in (size, None):
            raise arg.loc.error(f"{start}: dimension {dim} is {size}")


def assert_bounds(function: FuncOp) -> InsertPoint:
    """Add the assertions that the function does not start with. Returns the place after them all."""
    entry = function.body.entry
    missing = {_complaint(it): it for it in parameters_of(function) if it.bound is not None}
    builder = Builder(InsertPoint.start_of(entry), function.loc)
    for op in takewhile(_touches_no_memory, entry) if missing else ():
        if isinstance(op, AssertOp) and op.msg in missing:
            del missing[op.msg]
            builder.point = InsertPoint.after(op)
    calculator = Calculator(builder, entry.args)
    for message, parameter in missing.items():
        size, bound = calculator.value(Formula.of(parameter)), calculator.value(constant(parameter.bound or 0))
        builder.add(AssertOp(arg=builder.value(CmpIOp(predicate="sle", lhs=size, rhs=bound)), msg=message))
    return builder.point


def _touches_no_memory(op: Operation) -> bool:
    return isinstance(op, AssertOp) or (isinstance(op, NoEffects) and not op.regions)


def _complaint(parameter: Parameter) -> str:
    dimension = "" if parameter.dim is None else f"dimension {parameter.dim} of "
    return f"{dimension}argument {parameter.argument} is over its bound of {parameter.bound}"
