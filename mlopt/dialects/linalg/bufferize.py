"""Bufferization of linalg ops. Each computes straight into the buffers of its inits."""

from collections.abc import Sequence
from typing import TypeVar

from mlopt.dialects.linalg.ops import CopyOp, RelayoutOp, SoftmaxOp, StructuredOp
from mlopt.dialects.linalg.tile_indices import relayout_as_map
from mlopt.dialects.tensor import ops as tensor
from mlopt.interfaces.bufferization.accesses import Subset
from mlopt.interfaces.bufferization.model import BufferBuilder, bufferizable
from mlopt.interfaces.bufferization.stock_models import OverwritingModel
from mlopt.interfaces.bufferization.tensors import is_tensor
from mlopt.ir import Use, Value, element_type

StructuredT = TypeVar("StructuredT", bound=StructuredOp)


class StructuredModel(OverwritingModel[StructuredT]):
    def reads(self, op: StructuredOp, use: Use, is_init: bool) -> bool:
        return op.payload_uses(use) or (is_init and not op.overwrites_all(use))


bufferizable(StructuredModel[StructuredOp])


@bufferizable
class CopyModel(StructuredModel[CopyOp]):
    def subset(self, op: CopyOp) -> Subset | None:
        source, dest = op.operand_uses
        is_plain = is_tensor(source.value) and element_type(source.value.type) is element_type(dest.value.type)
        if not op.has_tensor_semantics or not is_plain:
            return None
        return Subset(source, dest, lambda value: value is dest.value, [dest.value], lambda _: dest.value)


bufferizable(OverwritingModel[SoftmaxOp])


@bufferizable
class RelayoutModel(OverwritingModel[RelayoutOp]):
    def bufferize(self, op: RelayoutOp, builder: BufferBuilder) -> Sequence[Value]:
        """MLIR 22 has these ops only on tensors, so they become an op that it can read."""

        def read(at: list[Value]) -> Value:
            return builder.value(tensor.ExtractOp(tensor=op.source, indices=at))

        return builder.add(relayout_as_map(builder, op, read)).results
