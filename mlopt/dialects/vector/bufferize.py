"""Bufferization of the vector ops that read or write a tensor."""

from collections.abc import Iterator, Sequence

from mlopt.dialects.vector.ops import GatherOp, MaskOp, ScatterOp, TransferReadOp, TransferWriteOp, YieldOp
from mlopt.interfaces import constant_int
from mlopt.interfaces.bufferization.accesses import Access, Alias
from mlopt.interfaces.bufferization.control_flow import ChoiceModel, YieldModel
from mlopt.interfaces.bufferization.model import BufferBuilder, Context, Model, bufferizable
from mlopt.interfaces.bufferization.stock_models import ReaderModel
from mlopt.interfaces.bufferization.tensors import is_tensor, tensor_uses
from mlopt.ir import Value, VectorType

bufferizable(ReaderModel[TransferReadOp | GatherOp])


@bufferizable
class WriteModel(Model[TransferWriteOp | ScatterOp]):
    def accesses(self, op: TransferWriteOp | ScatterOp, context: Context) -> Iterator[Access]:
        for use in tensor_uses(op):
            keeps_some = isinstance(op, ScatterOp) or not _overwrites_all(op)
            yield Access(use, reads=keeps_some, writes=True, aliases=[Alias(op.results[0])])

    def bufferize(self, op: TransferWriteOp | ScatterOp, builder: BufferBuilder) -> Sequence[Value]:
        buffer = builder.buffer_of(op.base)
        builder.add(op.rebuild([buffer if value is op.base else value for value in op.operands], ()))
        return [buffer]


def _overwrites_all(op: TransferWriteOp) -> bool:
    type = op.base.type
    if op.mask or op.is_masked or not type.has_static_shape or isinstance(type.element, VectorType):
        return False
    written = dict(zip(op.permutation_map.dim_positions, op.vector_type.shape, strict=True))
    covers = all(written.get(dim, 1) >= size for dim, size in enumerate(type.shape))
    return covers and all(constant_int(index) == 0 for index in op.indices)


@bufferizable
class MaskModel(ChoiceModel[MaskOp]):
    def bufferize(self, op: MaskOp, builder: BufferBuilder) -> Sequence[Value] | None:
        """A masked write yields nothing once it works on a buffer."""
        terminator = op.regions[0].entry.terminator
        yielded = terminator.operands
        if any(map(is_tensor, yielded)):
            return None
        inner = [value for value in yielded if op.defines(value)]
        terminator.set_operands(inner)
        rebuilt = op.rebuild(op.operands, [value.type for value in inner], [op.regions[0].take()])
        builder.point.block.insert(rebuilt, op)
        results = iter(rebuilt.results)
        return [next(results) if value in inner else value for value in yielded]


bufferizable(YieldModel[YieldOp])
