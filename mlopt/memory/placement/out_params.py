"""Turning the buffers that functions return into buffers that their callers pass in."""

from collections.abc import Mapping, Sequence
from itertools import accumulate, product
from typing import NamedTuple

from mlopt.analysis.call_graph import CallGraph
from mlopt.analysis.loops import Cycles
from mlopt.dialects.arith.ops import MulIOp, index_value
from mlopt.dialects.func.callers import updatable_calls
from mlopt.dialects.func.ops import CallOp, FuncOp, ReturnOp, unless_all_empty
from mlopt.dialects.memref import ops as memref
from mlopt.interfaces import CallLike, Mixed, ViewLike, join_mixed
from mlopt.interfaces.copy_reasons import CopyReason, add_explained
from mlopt.interfaces.destinations import Reshaping
from mlopt.interfaces.donation import record_results, records_after_moving, requested_results, results_in_arguments
from mlopt.ir import UNIT, Builder, DictionaryAttr, FunctionType, MemRefType, Operation, Value, types_of
from mlopt.ir.layouts import dynamic_layout
from mlopt.rewrite import Rewriter

_INTO_PARAM = CopyReason(
    "a result is copied into its out parameter",
    "return a new allocation",
    options=("hoist-static-allocs", "hoist-dynamic-allocs"),
)


class OutParamOptions(NamedTuple):
    add_result_attr: bool = False
    hoist_static_allocs: bool = False
    hoist_dynamic_allocs: bool = False
    modify_public_functions: bool = False


SizeArguments = dict[int, list[int]]
"""For each memref result, the arguments that give its dynamic sizes, as far as they are known."""


def results_to_out_params(module: Operation, options: OutParamOptions) -> None:
    """Frees nothing: a result that is copied to its parameter is left without an owner."""
    graph = CallGraph(module)
    converted: list[tuple[CallLike, SizeArguments]] = []
    for function in module.regions[0].ops():
        if not isinstance(function, FuncOp) or function.is_declaration:
            continue
        calls = updatable_calls(function, graph)
        if calls is not None and (function.visibility != "public" or options.modify_public_functions):
            sizes = _convert_function(function, options)
            converted += [(call, sizes) for call in calls if sizes]
    for call, sizes in converted:
        _convert_call(call, sizes)


def _convert_function(function: FuncOp, options: OutParamOptions) -> SizeArguments:
    signature, returns = function.function_type, function.returns
    buffers = {index: type for index, type in enumerate(signature.results) if isinstance(type, MemRefType)}
    if any(type.layout not in (None, dynamic_layout(type.rank)) for type in buffers.values()):
        raise function.loc.error("cannot create out param for result with unsupported layout map")
    sizes = {index: _size_arguments(returns, index) if options.hoist_dynamic_allocs else [] for index in buffers}
    params = {index: function.body.entry.add_arg(type, function.loc) for index, type in buffers.items()}
    # A signature that says where some results are has to say it of these too, or their numbers would be lost.
    is_marked = bool(buffers and (results_in_arguments(function) or requested_results(function)))
    records = records_after_moving(function, {n: param.index for n, param in params.items()}) if is_marked else {}
    hoisted = _hoist_or_copy(returns, params, options)
    for op in returns:
        op.values = [value for index, value in enumerate(op.values) if index not in buffers]
    for buffer, param in hoisted.values():
        _compute_in(param, _reshapes_behind(buffer), Rewriter())
    _move_attrs(function, list(buffers), options.add_result_attr)
    others = tuple(type for index, type in enumerate(signature.results) if index not in buffers)
    function.function_type = FunctionType(types_of(function.body.entry.args), others)
    if is_marked:
        record_results(function, records)
    return sizes


def _hoist_or_copy(
    returns: Sequence[ReturnOp], params: Mapping[int, Value], options: OutParamOptions
) -> dict[Value, tuple[Value, Value]]:
    """Copy each result to its parameter, unless its allocation can be that. Maps those to the result and parameter."""
    hoisted: dict[Value, tuple[Value, Value]] = {}
    cycles = Cycles()
    for (index, param), op in product(params.items(), returns):
        buffer, is_static = op.values[index], param.type_as(MemRefType).has_static_shape
        hoists = options.hoist_static_allocs if is_static else options.hoist_dynamic_allocs
        whole = _reshapes_behind(buffer)[-1]
        if hoists and whole not in hoisted and _can_be_the_param(whole, op, index, returns, cycles):
            hoisted[whole] = buffer, param
        if hoisted.get(whole) != (buffer, param):
            add_explained(Builder().move_before(op), memref.CopyOp(source=buffer, target=param), _INTO_PARAM)
    return hoisted


def _reshapes_behind(buffer: Value) -> list[Value]:
    """`buffer`, then what it is a reshape of, and so on. Both ends are dense, and hold the same elements in order."""
    chain = [buffer]
    while isinstance(op := chain[-1].op, ViewLike) and _keeps_all_elements(op):
        chain.append(op.view_source)
    is_dense = all(isinstance(end.type, MemRefType) and end.type.layout is None for end in (buffer, chain[-1]))
    # As in mlir-opt, a result that is only cast is copied.
    return chain if is_dense and not all(view.defined_by(memref.CastOp) for view in chain[:-1]) else [buffer]


def _keeps_all_elements(op: ViewLike) -> bool:
    if isinstance(op, memref.SubViewOp):
        return op.source.type.has_static_shape and op.is_whole
    return isinstance(op, Reshaping | memref.ReshapeOp)


def _compute_in(param: Value, chain: Sequence[Value], rewriter: Rewriter) -> None:
    """Replace the allocation at the end of `chain` by `param`, in the shape of the allocation."""
    *views, whole = chain
    assert isinstance(whole.op, memref.AllocLike)
    if views:
        sizes = join_mixed(whole.shape, whole.op.dynamic_sizes)
        strides = _dense_strides(rewriter.move_before(whole.op), sizes)
        param = rewriter.value(memref.ReinterpretCastOp.of(param, 0, sizes, strides, whole.type))
    rewriter.replace(whole.op, param)
    for view in views:
        if view.op and not view.is_used:
            rewriter.erase(view.op)


def _dense_strides(builder: Builder, sizes: Sequence[Mixed]) -> list[Mixed]:
    def times(a: Mixed, b: Mixed) -> Mixed:
        if isinstance(a, int) and isinstance(b, int):
            return a * b
        return builder.value(MulIOp(lhs=index_value(builder, a), rhs=index_value(builder, b)))

    factors: list[Mixed] = [1, *reversed(sizes[1:])]
    strides = list(accumulate(factors, times))
    return strides[::-1] if sizes else []


def _can_be_the_param(buffer: Value, op: ReturnOp, index: int, returns: Sequence[ReturnOp], cycles: Cycles) -> bool:
    """Whether `buffer` is allocated once, and no other buffer goes to the same parameter while it lives."""
    if not isinstance(buffer.op, memref.AllocLike) or cycles.around(buffer.block):
        return False
    return buffer.block is op.block or all(other.values[index] is op.values[index] for other in returns)


def _size_arguments(returns: Sequence[ReturnOp], index: int) -> list[int]:
    found = set()
    for op in returns:
        alloc = op.values[index].op
        if not isinstance(alloc, memref.AllocLike) or any(
            size.op or not size.block.is_entry for size in alloc.dynamic_sizes
        ):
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


def _convert_call(call: CallLike, sizes: SizeArguments) -> None:
    rewriter = Rewriter().move_before(call)
    params: dict[int, Value] = {}
    for index, arguments in sizes.items():
        result = call.results[index].type_as(MemRefType)
        if len(arguments) != len(result.dynamic_dims):
            raise call.loc.error("cannot create out param for dynamically shaped result")
        dynamic_sizes = [call.argument_uses[argument].value for argument in arguments]
        param = rewriter.value(memref.AllocOp(dynamic_sizes=dynamic_sizes, memref=result.replace(layout=None)))
        params[index] = rewriter.value(memref.CastOp(source=param, dest=result)) if result.layout else param
    others = [old.type for old in call.results if old.index not in params]
    operands = [*call.operands, *params.values()]
    if type(call) is CallOp:  # Like mlir-opt, this drops its attributes, some of which go by position.
        new: CallLike = rewriter.add(CallOp(callee=call.callee, arguments=operands, outputs=others))
    else:
        new = rewriter.add(call.rebuild(operands, others))
    remaining = iter(new.results)
    rewriter.replace(call, [params.get(old.index) or next(remaining) for old in call.results])
