"""Control flow, calls, tuples and tokens."""

import re
from collections.abc import Callable

import numpy as np

from mlopt.dialects.stablehlo import ops
from mlopt.dialects.stablehlo.semantics.arrays import as_results, read, read_all
from mlopt.dialects.stablehlo.semantics.elementwise import total_order
from mlopt.dialects.stablehlo.semantics.reductions import read_alike, reduce_windows, sorted_along
from mlopt.dialects.stablehlo.semantics.regions import ElementFunction
from mlopt.interp import Data, Fault, Machine, Runtime, Unrunnable, numbers_of, semantics


@semantics
def while_(op: ops.WhileOp, run: Machine) -> list[Runtime]:
    state, (condition,) = run.all(op.inits), op.cond.entry.terminator.operands
    while run.run(op.cond.entry, state) and run.condition(condition):
        state = run.run(op.body.entry, state)
    return state


@semantics
def if_(op: ops.IfOp, run: Machine) -> list[Runtime]:
    return run.run((op.true_branch if run.condition(op.pred) else op.false_branch).entry)


@semantics
def case(op: ops.CaseOp, run: Machine) -> list[Runtime]:
    index = run.index(op.index, "a branch")
    return run.run(op.branches[index if 0 <= index < len(op.branches) else -1].entry)


@semantics
def optimization_barrier(op: ops.OptimizationBarrierOp, run: Machine) -> list[Runtime]:
    return run.all(op.inputs)


@semantics
def tuple_(op: ops.TupleOp, run: Machine) -> Data:
    members = np.empty(len(op.members), object)
    members[:] = run.all(op.members)
    return Data(members)


@semantics
def get_tuple_element(op: ops.GetTupleElementOp, run: Machine) -> Runtime:
    member: Runtime = run.data(op.operand).array[op.index]
    return member


@semantics
def token(op: ops.CreateTokenOp | ops.AfterAllOp, run: Machine) -> Data:
    return Data(np.empty(0, object))


@semantics
def device_id(op: ops.DeviceIdOp, run: Machine) -> Data:
    return Data(np.zeros((), np.uint32))


@semantics
def composite(op: ops.CompositeOp, run: Machine) -> list[Runtime]:
    if (function := op.function_named(op.decomposition, run.symbols)).is_declaration:
        raise Unrunnable(f"cannot execute '{op.name}': its decomposition has no body")
    return run.call(function, run.all(op.inputs))


def _assertion(op: ops.CustomCallOp, run: Machine) -> list[Runtime]:
    if not run.condition(op.inputs[0]):
        shown = {f"{{{number}}}": str(array) for number, array in enumerate(read_all(run, op.inputs[1:]))}
        raise Fault(re.sub(r"\{\d+\}", lambda found: shown.get(found[0], found[0]), ops.message_of(op)))
    return []


def _top_k(op: ops.CustomCallOp, run: Machine) -> list[Runtime]:
    operand = read(run, op.inputs[0])
    count = run.index(op.inputs[1]) if op.inputs[1:] else ops.option_of(op, "k") or 0
    if not 0 <= count <= operand.shape[-1]:
        raise Fault(f"cannot take {count} elements from rows of {operand.shape[-1]}")
    indices = np.argsort(~total_order(operand, op.inputs[0].type), kind="stable")[..., :count]
    return as_results([np.take_along_axis(operand, indices, -1), numbers_of(op.results[1].type).wrap(indices)])


def _approximate_top_k(op: ops.CustomCallOp, run: Machine) -> list[Runtime]:
    """The exact answer is a valid approximation."""
    axis = ops.option_of(op, "reduction_dim") or 0
    arrays = sorted_along(run, op.computation(run.symbols), read_alike(run, op.inputs[: len(op.results)]), axis)
    return as_results(np.split(array, [op.results[0].shape[axis]], axis)[0] for array in arrays)


def _reduce_window(op: ops.CustomCallOp, run: Machine) -> list[Runtime]:
    count, body = len(op.results), ElementFunction(run, op.computation(run.symbols))
    inputs, inits = read_alike(run, op.inputs[:count]), read_all(run, op.inputs[count : 2 * count])
    sizes, *steps, margins = (array.tolist() for array in read_all(run, op.inputs[2 * count :]))
    if min(sizes, default=1) < 1:
        raise Fault("a size of the window is not positive")
    return reduce_windows(body, inputs, inits, sizes, margins, ops.Sliding(*steps))


_MEANINGS: dict[str, Callable[[ops.CustomCallOp, Machine], list[Runtime]]] = {
    "annotation": lambda op, run: run.all(op.inputs),
    "assertion": _assertion,
    "top_k": _top_k,
    "approximate_top_k": _approximate_top_k,
    "reduce_window": _reduce_window,
}


@semantics
def custom_call(op: ops.CustomCallOp, run: Machine) -> list[Runtime]:
    if (meaning := ops.meaning_of(op, run.symbols)) is None:
        raise Unrunnable(f"cannot execute '{op.name}': the code of @{op.call_target_name} is not in the module")
    return _MEANINGS[meaning](op, run)
