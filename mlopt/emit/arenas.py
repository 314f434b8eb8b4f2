"""The arena arguments of a planned function, laid end to end in the one arena that a C caller passes."""

from mlopt.dialects.func.ops import FuncOp
from mlopt.dialects.memref.ops import ViewOp
from mlopt.ir import I8, IntegerAttr, MemRefType, Value

_LEAST_ALIGNMENT = 8
"""`posix_memalign` takes no less."""


class Arenas:
    def __init__(self, function: FuncOp) -> None:
        self.offsets: dict[Value, int] = {}
        self.size, self.alignment = 0, _LEAST_ALIGNMENT
        for argument in function.body.entry.args:
            alignment = function.argument_attr(argument.index, "llvm.align")
            if isinstance(alignment, IntegerAttr) and alignment.value > 0 and _is_arena(argument):
                self.offsets[argument] = self.size + -self.size % alignment.value
                self.size = self.offsets[argument] + argument.shape[0]
                self.alignment = max(self.alignment, alignment.value)


def _is_arena(argument: Value) -> bool:
    type = argument.type
    is_bytes = isinstance(type, MemRefType) and type.element is I8 and type.rank == 1 and type.has_static_shape
    return is_bytes and all(isinstance(user, ViewOp) for user in argument.users)
