"""The ops of the lmhlo dialect. They have only the generic form, in which any other passes through too."""

from mlopt.dialects.mhlo.ops import CustomCall
from mlopt.interfaces import Effect
from mlopt.ir import BaseMemRefType
from mlopt.ods import Operands, allow_unknown_ops

allow_unknown_ops("lmhlo")


class CustomCallOp(CustomCall, name="lmhlo.custom_call"):
    """Calls external code on buffers, which writes its results to `output`."""

    output: Operands[BaseMemRefType]

    def effects(self) -> list[Effect]:
        reads, writes = (Effect("read", arg) for arg in self.args), (Effect("write", out) for out in self.output)
        return [*reads, *writes, *super().effects()]

    def verify(self) -> None:
        for index, arg in enumerate(self.args):
            if not isinstance(arg.type, BaseMemRefType):
                raise self.error(f"operand #{index} must be a memref, but got '{arg.type}'")
