"""The external functions that `mlir-runner` links in."""

import re
from collections.abc import Callable

import numpy as np

from mlopt.interfaces import FunctionLike, symbol_name
from mlopt.interp.data import Data
from mlopt.interp.faults import Unrunnable, require_same_shape
from mlopt.interp.machine import Machine, Runtime
from mlopt.interp.memory import Buffer
from mlopt.interp.numbers import numbers_of
from mlopt.interp.printing import spell_descriptor, spell_elements, spell_number
from mlopt.ir import BaseMemRefType, FloatType, IndexType, IntegerType, ShapedType, TensorType, UnrankedMemRefType

PUNCTUATION = {"open": "( ", "close": " )", "comma": ", ", "newline": "\n"}
_RELATIVE_ERRORS = {"float32": 1e-6, "float64": 1e-12}


def call_external(run: Machine, function: FunctionLike, arguments: list[Runtime]) -> list[Runtime]:
    name, signature = (symbol_name(function) or "").removeprefix("_mlir_ciface_"), function.signature
    kinds = "".join(_kind(type) for type in signature.inputs) + ">" + "".join(map(_kind, signature.results))
    for pattern, wanted, body in _LIBRARY:
        if kinds == wanted and re.fullmatch(pattern, name):
            held = [_as_buffer(run, value, type) for value, type in zip(arguments, signature.inputs, strict=True)]
            result = body(run, name, *held)
            return [Data(numbers_of(type).wrap(result)) for type in signature.results]
    raise Unrunnable(f"cannot call the external function @{name}")


def _kind(type: object) -> str:
    """`m` for a memref or tensor, `n` for a number."""
    if isinstance(type, BaseMemRefType | TensorType):
        return "m" if numbers_of(type).width else "?"
    return "n" if isinstance(type, IntegerType | IndexType | FloatType) else "?"


def _as_buffer(run: Machine, value: Runtime, type: object) -> Runtime:
    if isinstance(type, ShapedType) and isinstance(value, Data):
        return run.memory.holding("tensor", UnrankedMemRefType(type.element), value)
    return value


def _print_punctuation(run: Machine, name: str) -> None:
    run.output(PUNCTUATION[name.removeprefix("print").lower()])


def _print_number(run: Machine, name: str, number: Data) -> None:
    array = run.defined(number, "a print")
    run.output(spell_number((array.astype(np.uint64) if name == "printU64" else array)[()]))


def _print_shape(run: Machine, name: str, buffer: Buffer) -> None:
    run.output(f"Unranked Memref {spell_descriptor(buffer)}\n")


def _print_memref(run: Machine, name: str, buffer: Buffer) -> None:
    array, rank = run.defined(buffer.read(), "a print"), len(buffer.shape)
    title = "Memref" if re.match(r"printMemref(\dd|Vector)", name) else "Unranked Memref"
    if name.endswith("Ind"):
        array = array.astype(np.uint64)
    run.output(f"{title} {spell_descriptor(buffer)} data = \n{spell_elements(array, rank)}\n")


def _count_differences(run: Machine, name: str, actual: Buffer, expected: Buffer) -> int:
    require_same_shape("the buffers", actual.shape, expected.shape)
    got, wanted = (run.defined(buffer.read(), f"@{name}") for buffer in (actual, expected))
    if error := _RELATIVE_ERRORS.get(got.dtype.name):
        return got.size - int(np.count_nonzero(np.isfinite(wanted) & (abs(got - wanted) <= error * abs(wanted))))
    return int(np.count_nonzero(got != wanted))


def _clock(run: Machine, name: str) -> float:
    """A step takes a nanosecond, so that a run can be repeated."""
    return run.steps if name == "nanoTime" else run.steps / 1e9


_LIBRARY: list[tuple[str, str, Callable[..., float | None]]] = [
    ("print(Open|Close|Comma|Newline)", ">", _print_punctuation),
    ("print([IU]64|B?F16|F32|F64)", "n>", _print_number),
    (r"printMemrefShape\w+", "m>", _print_shape),
    (r"printMemref\w+", "m>", _print_memref),
    (r"verifyMemRef\w+", "mm>n", _count_differences),
    ("rtclock|nanoTime", ">n", _clock),
    # The runner reports a rate on stderr, which means nothing here.
    ("printFlops", "n>", lambda run, name, rate: None),
]
