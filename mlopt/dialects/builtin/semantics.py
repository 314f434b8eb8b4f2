"""What the ops of the builtin dialect do."""

from mlopt.dialects.builtin.ops import ModuleOp, UnrealizedConversionCastOp
from mlopt.interp import Machine, Runtime, Unrunnable, numbers_of, semantics
from mlopt.ir import BaseMemRefType, ShapedType, Type


def _representation(type: Type) -> object:
    numbers = numbers_of(type)
    return isinstance(type, ShapedType), isinstance(type, BaseMemRefType), numbers.dtype, numbers.width or type


@semantics
def module(op: ModuleOp, run: Machine) -> None:
    """It only holds definitions."""


@semantics
def conversion_cast(op: UnrealizedConversionCastOp, run: Machine) -> list[Runtime]:
    """It has a meaning only between types whose values are the same, such as index and i64."""
    if list(map(_representation, op.operand_types)) != list(map(_representation, op.result_types)):
        raise Unrunnable(f"cannot execute '{op.name}' between these types")
    return run.all(op.operands)
