"""An arena as a last argument, and the function that tells a caller how large a dynamic one must be."""

from collections.abc import Sequence

from mlopt.analysis.symbolic import Parameter, parameters_of
from mlopt.dialects.func.ops import CallOp, FuncOp, ReturnOp, unless_all_empty
from mlopt.dialects.memref.ops import AllocOp, DeallocOp
from mlopt.interfaces import CallLike, Symbols
from mlopt.interfaces.arenas import ALIGNMENT, ARGUMENT, SIZE
from mlopt.ir import (
    INDEX,
    Attribute,
    Block,
    Builder,
    DictionaryAttr,
    FunctionType,
    InsertPoint,
    IntegerAttr,
    Region,
    SymbolRefAttr,
    Type,
    Value,
    types_of,
)
from mlopt.memory.planning.arithmetic import Calculator
from mlopt.memory.planning.layout import Arena


def receive(arena: Arena, function: FuncOp, calls: Sequence[CallLike], symbols: Symbols) -> Value:
    """Each call gets a temporary to pass, which joins the caller's own arena when the caller's turn comes."""
    attrs: dict[str, Attribute] = {ALIGNMENT: IntegerAttr(arena.alignment)}
    is_dynamic = arena.size.as_int is None
    if is_dynamic and (function.visibility != "private" or not calls):
        attrs[SIZE] = SymbolRefAttr(_add_size_function(arena, function, symbols).sym_name)
    for call in calls:
        builder = Builder().move_before(call)
        sizes = [Calculator(builder, [use.value for use in call.argument_uses]).value(arena.size)] if is_dynamic else []
        memory = builder.value(AllocOp(dynamic_sizes=sizes, alignment=arena.alignment, memref=arena.type))
        append_operands(call, [memory])
        Builder(InsertPoint.after(call), call.loc).add(DeallocOp(memref=memory))
    return append_arguments(function, [arena.type], attrs)[0]


def append_arguments(function: FuncOp, types: Sequence[Type], attrs: dict[str, Attribute]) -> list[Value]:
    entry = function.body.entry
    earlier = function.arg_attrs or [DictionaryAttr()] * len(entry.args)
    function.arg_attrs = unless_all_empty([*earlier, *[DictionaryAttr.of(attrs)] * len(types)])
    arguments: list[Value] = [entry.add_arg(type, function.loc) for type in types]
    function.function_type = FunctionType(types_of(entry.args), function.function_type.results)
    return arguments


def append_operands(call: CallLike, values: Sequence[Value]) -> None:
    if isinstance(call, CallOp) and call.arg_attrs:
        call.arg_attrs = [*call.arg_attrs, *[DictionaryAttr()] * len(values)]
    call.set_operands([*call.operands, *values])


def _add_size_function(arena: Arena, function: FuncOp, symbols: Symbols) -> FuncOp:
    integers = [it for it in arena.size.parameters if it.dim is None]
    parameters = [*_dimensions(function), *integers]
    body = Block([INDEX] * len(parameters))
    builder = Builder(InsertPoint.end_of(body), function.loc)
    calculator = Calculator(builder, dict(zip(parameters, body.args, strict=True)).__getitem__)
    builder.add(ReturnOp(values=[calculator.value(arena.size)]))
    attrs = [DictionaryAttr.of({ARGUMENT: IntegerAttr(it.argument)}) if it.dim is None else None for it in parameters]
    size_function = FuncOp(
        sym_name=f"{function.sym_name}_arena_bytes",
        function_type=FunctionType(types_of(body.args), (INDEX,)),
        sym_visibility=function.sym_visibility,
        arg_attrs=unless_all_empty(attrs),
        body=Region(body),
    )
    if function.parent:
        symbols.table(function.parent)  # It must not know the new function yet.
    symbols.add(Builder(InsertPoint.after(function), function.loc).add(size_function))
    return size_function


def _dimensions(function: FuncOp) -> list[Parameter]:
    return [
        it for it in parameters_of(function) if it.dim is not None and not function.argument_attr(it.argument, SIZE)
    ]
