"""Bufferization of branches."""

from collections.abc import Iterator

from mlopt.dialects.cf.ops import BranchOp, CondBranchOp, SwitchOp
from mlopt.interfaces import Branch
from mlopt.interfaces.bufferization.accesses import Access, Alias
from mlopt.interfaces.bufferization.model import BufferBuilder, Context, Model, bufferizable
from mlopt.interfaces.bufferization.tensors import is_tensor


@bufferizable
class BranchModel(Model[BranchOp | CondBranchOp | SwitchOp]):
    def accesses(self, op: Branch, context: Context) -> Iterator[Access]:
        # Edges go by index, since one block may be several of the successors.
        for index, block in enumerate(op.successors):
            for use, arg in zip(op.successor_uses(index), block.args, strict=True):
                if is_tensor(arg):
                    yield Access(use, aliases=[Alias(arg, definite=False)])

    def bufferize(self, op: Branch, builder: BufferBuilder) -> None:
        """The op that owns the blocks changes their arguments and the branches to them together."""
