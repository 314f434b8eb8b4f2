"""What the ops of the builtin dialect do."""

from mlopt.dialects.builtin.ops import ModuleOp, UnrealizedConversionCastOp
from mlopt.interp import Machine, Runtime, Unrunnable, computed, lanewise, numbers_of, semantics
from mlopt.ir import BaseMemRefType, IntegerType, ShapedType, Type


def _representation(type: Type) -> object:
    numbers = numbers_of(type)
    return isinstance(type, ShapedType), isinstance(type, BaseMemRefType), numbers.dtype, numbers.width or type


@semantics
def module(op: ModuleOp, run: Machine) -> None:
    """It only holds definitions."""


@semantics
@lanewise
def conversion_cast(op: UnrealizedConversionCastOp, run: Machine) -> list[Runtime]:
    """It has a meaning only between types whose values have the same bits, such as index and i64, or i8 and ui8."""
    match op.operand_types, op.result_types:
        case [IntegerType(width)], [IntegerType() as target] if target.width == width:
            source = run.data(op.inputs[0])
            return [computed(numbers_of(target).wrap(source.array), [source])]
    if list(map(_representation, op.operand_types)) != list(map(_representation, op.result_types)):
        raise Unrunnable(f"cannot execute '{op.name}' between these types")
    return run.all(op.operands)
