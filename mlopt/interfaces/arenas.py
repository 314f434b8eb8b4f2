"""How a function says that an argument is its arena, and how large that must be.

A dynamic arena names its size function in `mlopt.size`. That takes each `?` of the other arguments in order, and then
each integer argument that the size depends on, whose position `mlopt.argument` gives.
"""

from typing import NamedTuple

from mlopt.interfaces.symbols import FunctionLike, Symbols
from mlopt.ir import I8, IntegerAttr, MemRefType, RankedTensorType, SymbolRefAttr

ALIGNMENT = "llvm.align"
SIZE = "mlopt.size"
ARGUMENT = "mlopt.argument"
RESULT_BUFFER = "mlopt.result_buffer"
"""On an argument of a private function: its callers allocate it for the function to fill and return."""


class ArenaSize(NamedTuple):
    function: FunctionLike
    """It returns the bytes, as an `index`."""
    inputs: list[tuple[int, int | None]]
    """What to pass to it: a dimension of an argument, or with None the argument itself."""


def is_arena(function: FunctionLike, position: int) -> bool:
    """Of an argument that a pass has appended: whether it is scratch memory, and so no out parameter."""
    type = function.signature.inputs[position]
    is_bytes = isinstance(type, MemRefType) and type.rank == 1 and type.element is I8
    return is_bytes and function.argument_attr(position, ALIGNMENT) is not None


def arena_size(function: FunctionLike, position: int) -> ArenaSize | None:
    """None if the arena is static, or if only the calls in the module pass one."""
    name = function.argument_attr(position, SIZE)
    sizer = Symbols().lookup(function, name.root) if isinstance(name, SymbolRefAttr) else None
    if not isinstance(sizer, FunctionLike):
        return None
    integers = [sizer.argument_attr(index, ARGUMENT) for index in range(len(sizer.signature.inputs))]
    inputs: list[tuple[int, int | None]] = [*dynamic_dimensions(function, position)]
    return ArenaSize(sizer, inputs + [(it.value, None) for it in integers if isinstance(it, IntegerAttr)])


def dynamic_dimensions(function: FunctionLike, count: int) -> list[tuple[int, int]]:
    """Each `?` of the first `count` arguments, except those of other arenas."""
    return [
        (index, dim)
        for index, type in enumerate(function.signature.inputs[:count])
        if isinstance(type, RankedTensorType | MemRefType) and function.argument_attr(index, SIZE) is None
        for dim in type.dynamic_dims
    ]
