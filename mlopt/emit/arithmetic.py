"""The rules for ops on numbers."""

from mlopt.dialects.arith import ops as arith
from mlopt.dialects.builtin.ops import UnrealizedConversionCastOp
from mlopt.dialects.complex import ops as complex
from mlopt.dialects.index import ops as index
from mlopt.emit.numbers import UnsupportedError
from mlopt.emit.scalars import operate
from mlopt.emit.scope import Scope, translate
from mlopt.interfaces import ConstantLike, Elementwise
from mlopt.ir import BaseMemRefType, Operation


@translate.register
def _constant(op: ConstantLike, scope: Scope) -> None:
    """It is spelled at each use. This refuses a type that C lacks."""
    scope.unit.number(op.results[0].type)


@translate.register
def _from_table(op: Elementwise | index.CastOp | complex.CreateOp | complex.BitcastOp, scope: Scope) -> None:
    if isinstance(op, arith.TruncFOp) and op.roundingmode not in (None, "to_nearest_even"):
        raise UnsupportedError("C rounds to the nearest number")
    _apply(op.name.partition(".")[2], op, scope)


@translate.register
def _on_indices(op: index.BinaryOp, scope: Scope) -> None:
    _apply(f"{op.name.removeprefix('index.')}i", op, scope)


@translate.register
def _compare(op: arith.CmpIOp | arith.CmpFOp | index.CmpOp, scope: Scope) -> None:
    _apply(op.pred if isinstance(op, index.CmpOp) else op.predicate, op, scope)


@translate.register
def _size_of(op: index.SizeOfOp, scope: Scope) -> None:
    scope.let(op.result, scope.unit.index_width)


@translate.register
def _select(op: arith.SelectOp, scope: Scope) -> None:
    condition = scope.text(op.condition)
    choices = zip(scope.part_types(op.result.type), *map(scope.parts, (op.true_value, op.false_value)), strict=True)
    scope.bind(op.result, [scope.code.variable(type, f"{condition} ? {a} : {b}") for type, a, b in choices])


@translate.register
def _change_sign(op: UnrealizedConversionCastOp, scope: Scope) -> None:
    """Front ends pass between signless and unsigned integers this way."""
    types = [type.element if isinstance(type, BaseMemRefType) else type for type in op.operand_types + op.result_types]
    numbers = [scope.unit.number(type) for type in types]
    is_pair = len(op.inputs) == len(op.outputs) == 1 and type(op.inputs[0].type) is type(op.outputs[0].type)
    if not is_pair or not all(number.is_integer and number.width == numbers[0].width for number in numbers):
        raise UnsupportedError("it changes more than the signedness of an integer")
    if isinstance(op.outputs[0].type, BaseMemRefType):
        source = scope.buffer(op.inputs[0])
        pointer = f"(({'const ' * source.is_const}{numbers[1].name} *){source.pointer})"
        scope.buffers[op.outputs[0]] = source._replace(pointer=pointer, number=numbers[1])
    else:
        _apply("bitcast", op, scope)


def _apply(name: str, op: Operation, scope: Scope) -> None:
    operands, results = [*map(scope.scalar, op.operands)], [*map(scope.unit.number, op.result_types)]
    for result, expression in zip(op.results, operate(scope.library, name, operands, results), strict=True):
        scope.let(result, expression)
