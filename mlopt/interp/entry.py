"""Calling a function from outside, on NumPy arrays."""

import sys
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from mlopt.interfaces import FunctionLike, Symbols, data_layout, symbol_name
from mlopt.interfaces.arenas import arena_size, is_arena
from mlopt.interfaces.donation import all_results
from mlopt.interp.conformity import as_builtin, can_hold
from mlopt.interp.data import Data, index_data, require_room
from mlopt.interp.faults import Unrunnable, spell_shape
from mlopt.interp.machine import DEFAULT_MAX_STEPS, Machine, Runtime, frees_buffers
from mlopt.interp.memory import Buffer
from mlopt.interp.numbers import Array, Complexes, Floats, Integers, numbers_of
from mlopt.ir import BaseMemRefType, MemRefType, Operation, Type


def execute(
    module: Operation,
    entry: str = "main",
    inputs: Sequence[ArrayLike] = (),
    *,
    output: Callable[[str], object] | None = None,
    max_steps: int = DEFAULT_MAX_STEPS,
) -> list[Array]:
    """Run a function of a verified module, and return its results. What it prints goes to `output`, or to stdout.

    Raises `Fault` if the program is wrong, and `Unrunnable` if it cannot be run.
    """
    return run_entry(Machine(module, output or sys.stdout.write, max_steps), find_entry(module, entry), inputs)


def defined_functions(module: Operation) -> dict[str, FunctionLike]:
    return {
        name: op
        for name, op in reversed(Symbols().table(module).items())
        if isinstance(op, FunctionLike) and not op.is_declaration
    }


def find_entry(module: Operation, name: str) -> FunctionLike:
    defined = defined_functions(module)
    if name not in defined:
        known = f"it defines {', '.join(f'@{name}' for name in list(defined)[:10])}" if defined else "it defines none"
        raise Unrunnable(f"the module defines no function @{name}").hint(known)
    return defined[name]


def run_entry(run: Machine, function: FunctionLike, inputs: Sequence[ArrayLike]) -> list[Array]:
    with run.running():
        run.memory.op = function
        pairs = zip(typed_inputs(function, inputs), function.signature.inputs, strict=False)
        arguments = [as_argument(run, data, type) for data, type in pairs]
        for _ in function.signature.inputs[len(inputs) :]:
            if (arena := new_arena(run, function, arguments)) is None:
                raise Unrunnable(f"only the callers of @{symbol_name(function)} know the size of its arena")
            arguments.append(arena)
        results = all_results(function, arguments, run.call(function, arguments))
        run.memory.op = function.code.blocks[-1].terminator
        arrays = [run.defined(contents(result), f"result {index}") for index, result in enumerate(results)]
        if frees_buffers(function.parent or function):
            require_no_leak(run, [*arguments, *results])
        return arrays


def typed_inputs(function: FunctionLike, inputs: Sequence[ArrayLike]) -> list[Data]:
    """Inputs converted to the function's argument types. The arenas at their end may be left out."""
    types, needed = list(map(as_builtin, function.signature.inputs)), count_inputs(function)
    if not needed <= len(inputs) <= len(types):
        raise Unrunnable(f"@{symbol_name(function)} takes {needed} inputs, but {len(inputs)} were given")
    width = data_layout(function).index_width
    return [Data(_converted(np.asarray(given), types[n], width, f"input {n}")) for n, given in enumerate(inputs)]


def count_inputs(function: FunctionLike) -> int:
    """How many arguments come before the arenas."""
    return max((n + 1 for n in range(len(function.signature.inputs)) if not is_arena(function, n)), default=0)


def new_arena(run: Machine, function: FunctionLike, arguments: Sequence[Runtime]) -> Runtime | None:
    """Undefined memory for the arena that follows `arguments`. None if only the function's callers know its size."""
    type = function.signature.inputs[len(arguments)]
    assert isinstance(type, MemRefType)
    if type.has_static_shape:
        return as_argument(run, run.undefined(type, type.shape), type)
    if (sizer := arena_size(function, len(arguments))) is None:
        return None
    (size,) = run.call(sizer.function, [index_data(_size(arguments[n], dim)) for n, dim in sizer.inputs])
    return as_argument(run, run.undefined(type, (int(contents(size).array),)), type)


def _size(argument: Runtime, dim: int | None) -> int:
    assert isinstance(argument, Data | Buffer)
    return int(contents(argument).array) if dim is None else argument.shape[dim]


def as_argument(run: Machine, data: Data, type: Type) -> Runtime:
    """A memref gets a copy, so the caller's array is never written."""
    return run.memory.holding("argument", type, data) if isinstance(type, BaseMemRefType) else data


def _converted(array: Array, type: Type, index_width: int, name: str) -> Array:
    numbers = numbers_of(type, index_width)
    if not numbers.width:
        raise Unrunnable(f"cannot supply {name}, of type '{type}'")
    if array.dtype.kind == "V" and array.dtype.itemsize == numbers.dtype.itemsize and array.dtype.type is np.void:
        array = array.view(numbers.dtype)  # An .npz file forgets the dtypes of ml_dtypes.
    kinds = "biu" if isinstance(numbers, Integers) else "biufc" if isinstance(numbers, Complexes) else "biuf"
    if array.dtype != numbers.dtype and array.dtype.kind not in kinds:
        raise Unrunnable(f"{name} holds {array.dtype}, which does not convert to '{type}'")
    converted = numbers.wrap(array)
    if not isinstance(numbers, Floats | Complexes) and array.dtype != bool:
        kept = (numbers.signed(converted) == array) | (numbers.unsigned(converted) == array)
        if not np.all(kept):
            raise Unrunnable(f"{name} holds numbers that do not fit in '{type}'")
    if not can_hold(type, converted.shape):
        raise Unrunnable(f"{name} has sizes {spell_shape(array.shape)}, which do not fit '{type}'")
    return converted


def contents(value: Runtime) -> Data:
    data = value.read() if isinstance(value, Buffer) else value
    if not isinstance(data, Data) or any(isinstance(item, Runtime) for item in _objects(data)):
        raise Unrunnable("only numbers, and vectors, tensors and memrefs of them, can leave the program")
    require_room(data.array.size, data.array.dtype)
    return data


def _objects(data: Data) -> list[object]:
    return list(data.array.flat) if data.array.dtype.hasobject else []


def require_no_leak(run: Machine, visible: Sequence[Runtime]) -> None:
    roots = [*visible, *(buffer for buffer, _ in run.globals.values())]
    run.memory.require_no_leak([value for value in roots if isinstance(value, Buffer)])
