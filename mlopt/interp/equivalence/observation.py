"""All that a caller can see of one run of a function."""

from collections.abc import Sequence
from dataclasses import dataclass

from mlopt.interfaces import FunctionLike, symbol_name
from mlopt.interfaces.arenas import RESULT_BUFFER, is_arena
from mlopt.interfaces.donation import all_results, results_in_arguments
from mlopt.interp.conformity import as_builtin, can_hold
from mlopt.interp.data import Data
from mlopt.interp.entry import as_argument, contents, new_arena, require_no_leak
from mlopt.interp.faults import Leak, Unrunnable
from mlopt.interp.machine import Machine, Runtime
from mlopt.interp.memory import Buffer, row_major
from mlopt.interp.numbers import numbers_of
from mlopt.ir import BaseMemRefType, MemRefType, StridedLayout, Type, bool_attr, dynamic_layout


class OnlyForCallers(Unrunnable):
    """A private function that now needs what only its callers know. Their runs check it."""


@dataclass
class Observation:
    results: list[Data]
    out_params: list[Data]
    """The final contents of the arguments that a pass appended, unless the signature numbers them as results."""
    is_public: bool
    buffers: dict[int, Data]
    """The final contents of memref arguments, by position."""
    lent: set[int]
    """The arguments whose contents bufferization may change, as a writable tensor stood for them."""
    freed: set[int]
    globals: dict[str, tuple[Data, Data]]
    """The initial and final contents of each mutable global that the run used."""
    printed: str
    leak: Leak | None
    steps: int


def observe(
    run: Machine, printed: list[str], function: FunctionLike, inputs: Sequence[Data], before: Observation | None
) -> Observation:
    """Run a function on a new machine, whose output goes to `printed`.

    `before` is the run of its original, whose signature the passes may have changed.
    """
    with run.running():
        arguments = _arguments(run, function, inputs, before)
        results = all_results(function, arguments, run.call(function, arguments))
        recorded = results_in_arguments(function).values()
        appended = [n for n in range(len(inputs), len(arguments)) if n not in recorded]
        run.memory.op = function.code.blocks[-1].terminator
        buffers = {n: value for n, value in enumerate(arguments[: len(inputs)]) if isinstance(value, Buffer)}
        freed = {n for n, buffer in buffers.items() if buffer.allocation.freed_by}
        return Observation(
            results=[contents(result) for result in results],
            out_params=[contents(arguments[n]) for n in appended if not is_arena(function, n)],
            is_public=function.visibility == "public",
            buffers={n: buffer.read() for n, buffer in buffers.items() if n not in freed},
            lent={n for n, buffer in buffers.items() if buffer.allocation.is_lent},
            freed=freed,
            globals={
                symbol_name(owner) or "": (initial, contents(buffer))
                for owner, (buffer, initial) in run.globals.items()
                if not buffer.allocation.is_constant
            },
            printed="".join(printed),
            leak=_leak(run, [*arguments, *results]),
            steps=run.steps,
        )


def _leak(run: Machine, visible: Sequence[Runtime]) -> Leak | None:
    try:
        require_no_leak(run, visible)
    except Leak as leak:
        return leak
    return None


def _arguments(
    run: Machine, function: FunctionLike, inputs: Sequence[Data], before: Observation | None
) -> list[Runtime]:
    types, arguments = function.signature.inputs, []
    if len(types) < len(inputs) or not all(map(_accepts, types, inputs)):
        raise Unrunnable("its arguments have changed")
    for position, (data, type) in enumerate(zip(inputs, types, strict=False)):
        was_tensor = before is not None and position not in before.buffers and position not in before.freed
        arguments.append(argument := as_argument(run, data, _with_gaps(type, data) if was_tensor else type))
        if was_tensor and isinstance(argument, Buffer):
            writable = function.argument_attr(position, "bufferization.writable")
            argument.allocation.is_constant = writable is bool_attr(False)
    return arguments + _added_arguments(run, function, arguments, before)


def _added_arguments(
    run: Machine, function: FunctionLike, given: list[Runtime], before: Observation | None
) -> list[Runtime]:
    """Undefined memory for the arenas and out parameters that passes have added after the `given` arguments."""
    arguments, first = list[Runtime](), len(given)
    results = iter(before.results if before else ())
    numbers = {position: number for number, position in results_in_arguments(function).items()}
    for position, type in enumerate(function.signature.inputs[first:], first):
        if is_arena(function, position):
            if (arena := new_arena(run, function, given + arguments)) is None:
                raise OnlyForCallers("only its callers know the size of its arena")
            arguments.append(arena)
            continue
        if function.argument_attr(position, RESULT_BUFFER):
            raise OnlyForCallers("its callers allocate its results")
        if before and position in numbers:
            results = iter(before.results[numbers[position] :])
        result = next((result for result in results if _accepts(type, result)), None)
        if result is None or not isinstance(type, BaseMemRefType):
            raise Unrunnable(f"it has a new argument of type '{type}'")
        arguments.append(as_argument(run, run.undefined(type, ()).broadcast(result.shape), type))
    return arguments


def _accepts(type: Type, data: Data) -> bool:
    type = as_builtin(type)
    return numbers_of(type).dtype == data.array.dtype and can_hold(type, data.shape)


def _with_gaps(type: Type, data: Data) -> Type:
    """A function that accepts any layout gets an awkward one, to show whether it assumes more."""
    if not isinstance(type, MemRefType) or type.layout is not dynamic_layout(type.rank) or data.array.size > 2**16:
        return type
    strides = row_major([size + 1 for size in data.shape[: type.rank]])
    return type.replace(layout=StridedLayout(tuple(2 * stride for stride in strides), 3))
