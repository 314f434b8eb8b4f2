"""Turning the buffers that functions return into buffers that their callers pass in."""

from collections.abc import Sequence
from typing import NamedTuple

from mlopt.analysis.loops import Cycles
from mlopt.dialects.bufferization.reasons import Required, add_explained
from mlopt.dialects.func.ops import CallOp, ConstantOp, FuncOp, ReturnOp, unless_all_empty
from mlopt.dialects.memref.ops import AllocLike, AllocOp, CastOp, CopyOp
from mlopt.interfaces import Symbols
from mlopt.ir import UNIT, DictionaryAttr, FunctionType, MemRefType, Operation, Value, types_of
from mlopt.ir.layouts import dynamic_layout
from mlopt.rewrite import Rewriter

_INTO_PARAM = Required(
    "a result is copied into its out parameter",
    "return a new allocation, and set the option hoist-static-allocs or hoist-dynamic-allocs",
)


class OutParamOptions(NamedTuple):
    add_result_attr: bool = False
    hoist_static_allocs: bool = False
    hoist_dynamic_allocs: bool = False
    modify_public_functions: bool = False


SizeArguments = dict[int, list[int]]
"""For each memref result, the arguments that give its dynamic sizes, as far as they are known."""


def results_to_out_params(module: Operation, options: OutParamOptions) -> None:
    symbols = Symbols()
    # An indirect call does not say whom it calls, so a function whose address is taken keeps its type.
    addressed = {symbols.lookup(constant, constant.value) for constant in module.find_all(ConstantOp)}
    converted: dict[Operation | None, SizeArguments] = {}
    for function in module.regions[0].ops():
        if not isinstance(function, FuncOp) or function.is_declaration or function in addressed:
            continue
        if function.visibility != "public" or options.modify_public_functions:
            converted[function] = _convert_function(function, options)
    for call in module.find_all(CallOp):
        if sizes := converted.get(symbols.lookup(call, call.callee)):
            _convert_call(call, sizes)


def _convert_function(function: FuncOp, options: OutParamOptions) -> SizeArguments:
    signature, returns, cycles = function.function_type, function.returns, Cycles()
    buffers = {index: type for index, type in enumerate(signature.results) if isinstance(type, MemRefType)}
    sizes: SizeArguments = {}
    rewriter = Rewriter()
    for index, type in buffers.items():
        if type.layout not in (None, dynamic_layout(type.rank)):
            raise function.loc.error("cannot create out param for result with unsupported layout map")
        sizes[index] = _size_arguments(returns, index) if options.hoist_dynamic_allocs else []
    hoisted: dict[Value, Value] = {}
    for index, type in buffers.items():
        param = function.body.entry.add_arg(type, function.loc)
        hoists = options.hoist_static_allocs if type.has_static_shape else options.hoist_dynamic_allocs
        for op in returns:
            buffer = op.values[index]
            if hoists and buffer not in hoisted and _can_be_the_param(buffer, op, index, returns, cycles):
                hoisted[buffer] = param
            if hoisted.get(buffer) is not param:
                add_explained(rewriter.move_before(op), CopyOp(source=buffer, target=param), _INTO_PARAM)
    for op in returns:
        op.values = [value for index, value in enumerate(op.values) if index not in buffers]
    for buffer, replacement in hoisted.items():
        assert buffer.op
        rewriter.replace(buffer.op, replacement)
    _move_attrs(function, list(buffers), options.add_result_attr)
    others = tuple(type for index, type in enumerate(signature.results) if index not in buffers)
    function.function_type = FunctionType(types_of(function.body.entry.args), others)
    return sizes


def _can_be_the_param(buffer: Value, op: ReturnOp, index: int, returns: Sequence[ReturnOp], cycles: Cycles) -> bool:
    """Whether `buffer` is allocated once, and no other buffer goes to the same parameter while it lives."""
    if not isinstance(buffer.op, AllocLike) or cycles.around(buffer.block):
        return False
    return buffer.block is op.block or all(other.values[index] is buffer for other in returns)


def _size_arguments(returns: Sequence[ReturnOp], index: int) -> list[int]:
    found = set()
    for op in returns:
        alloc = op.values[index].op
        if not isinstance(alloc, AllocLike) or any(size.op or not size.block.is_entry for size in alloc.dynamic_sizes):
            return []
        found.add(tuple(size.index for size in alloc.dynamic_sizes))
    return list(found.pop()) if len(found) == 1 else []


def _move_attrs(op: FuncOp, moved: Sequence[int], add_result_attr: bool) -> None:
    """Hand the attributes of the `moved` results to the new arguments."""
    signature, blank = op.function_type, DictionaryAttr()
    of_results = op.res_attrs or [blank] * len(signature.results)
    mark = {"bufferize.result": UNIT} if add_result_attr else {}
    of_params = [DictionaryAttr.of(dict(of_results[index].entries) | mark) for index in moved]
    op.arg_attrs = unless_all_empty([*(op.arg_attrs or [blank] * len(signature.inputs)), *of_params])
    op.res_attrs = unless_all_empty([attrs for index, attrs in enumerate(of_results) if index not in moved])


def _convert_call(call: CallOp, sizes: SizeArguments) -> None:
    rewriter = Rewriter().move_before(call)
    params: dict[int, Value] = {}
    for index, arguments in sizes.items():
        type = call.results[index].type
        if len(arguments) != len(type.dynamic_dims):
            raise call.loc.error("cannot create out param for dynamically shaped result")
        dynamic_sizes = [call.arguments[argument] for argument in arguments]
        param = rewriter.value(AllocOp(dynamic_sizes=dynamic_sizes, memref=type.replace(layout=None)))
        params[index] = rewriter.value(CastOp(source=param, dest=type)) if type.layout else param
    others = [result.type for result in call.results if result.index not in params]
    new = rewriter.add(CallOp(callee=call.callee, arguments=[*call.arguments, *params.values()], outputs=others))
    remaining = iter(new.results)
    rewriter.replace(call, [params.get(result.index) or next(remaining) for result in call.results])
