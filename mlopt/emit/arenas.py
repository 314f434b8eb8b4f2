"""The arena arguments of a planned function, laid end to end in the one arena that a C caller passes."""

from typing import NamedTuple

from mlopt.dialects.func.ops import FuncOp
from mlopt.dialects.memref.ops import ViewOp
from mlopt.interfaces.arenas import ALIGNMENT, ArenaSize, arena_size, is_arena
from mlopt.ir import IntegerAttr, MemRefType, Value

_LEAST_ALIGNMENT = 8
"""`posix_memalign` takes no less."""


class DynamicArena(NamedTuple):
    alignment: int
    size: ArenaSize


class Arenas:
    """The static ones come first, and take `size` bytes."""

    def __init__(self, function: FuncOp) -> None:
        self.static: dict[Value, int] = {}
        """The offset of each."""
        self.dynamic: dict[Value, DynamicArena] = {}
        self.size, self.alignment = 0, _LEAST_ALIGNMENT
        for argument in function.body.entry.args:
            if is_arena(function, argument.index) and all(isinstance(user, ViewOp) for user in argument.users):
                self._add(argument, function)

    def _add(self, argument: Value, function: FuncOp) -> None:
        attr = function.argument_attr(argument.index, ALIGNMENT)
        alignment = max(attr.value, 1) if isinstance(attr, IntegerAttr) else 1
        self.alignment = max(self.alignment, alignment)
        if argument.type_as(MemRefType).has_static_shape:
            self.static[argument] = self.size + -self.size % alignment
            self.size = self.static[argument] + argument.shape[0]
        elif size := arena_size(function, argument.index):
            self.dynamic[argument] = DynamicArena(alignment, size)

    def __contains__(self, value: object) -> bool:
        return value in self.static or value in self.dynamic
