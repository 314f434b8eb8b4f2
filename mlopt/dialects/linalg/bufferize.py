"""Bufferization of linalg ops. Each computes straight into the buffers of its inits."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from mlopt.dialects.bufferization.builder import BufferBuilder
from mlopt.dialects.linalg.ops import CopyOp, RelayoutOp, SoftmaxOp, StructuredOp
from mlopt.dialects.linalg.tile_indices import relayout_as_map
from mlopt.dialects.tensor import ops as tensor
from mlopt.interfaces import DestinationStyle
from mlopt.interfaces.bufferization.accesses import Access, Alias, Subset
from mlopt.interfaces.bufferization.model import Context, Model, OpT, bufferizable
from mlopt.interfaces.bufferization.tensors import tensor_uses, touches_tensors
from mlopt.ir import AffineConstant, Use, Value, element_type

StructuredT = TypeVar("StructuredT", bound=StructuredOp)


class OverwritingModel(Model[OpT]):
    """A destination-style op that reads its inputs, and replaces every element of its inits."""

    def reads(self, op: OpT, use: Use, is_init: bool) -> bool:
        return not is_init

    def accesses(self, op: OpT, context: Context) -> Iterator[Access]:
        assert isinstance(op, DestinationStyle)
        inits = tensor_uses(op) and op.init_uses
        results = iter(op.results)
        # A payload that writes to an init's buffer would destroy the elements that are done, even of an empty tensor.
        is_guarded = bool(inits) and any(touches_tensors(nested) for body in op.regions for nested in body.walk())
        for use in tensor_uses(op):
            is_init = use in inits
            aliases = [Alias(next(results))] if is_init else ()
            yield Access(use, self.reads(op, use, is_init), is_init, aliases, exclusive=is_init and is_guarded)

    def bufferize(self, op: OpT, builder: BufferBuilder) -> Sequence[Value]:
        assert isinstance(op, DestinationStyle)
        if not op.has_tensor_semantics:
            raise op.loc.error("op does not have pure tensor semantics")
        return builder.into_inits(op)


class StructuredModel(OverwritingModel[StructuredT]):
    def reads(self, op: StructuredOp, use: Use, is_init: bool) -> bool:
        return op.payload_uses(use) or (is_init and not _overwrites_all(op, use))

    def is_elementwise(self, op: StructuredOp, read: Use, write: Use) -> bool:
        return op.is_parallel and op.maps[read.index].is_identity and op.maps[write.index].is_identity


@bufferizable
class AnyStructuredModel(StructuredModel[StructuredOp]):
    pass


@bufferizable
class CopyModel(StructuredModel[CopyOp]):
    def subset(self, op: CopyOp) -> Subset | None:
        source, dest = op.operand_uses
        if not op.has_tensor_semantics or getattr(source.value.type, "element", None) is not element_type(
            dest.value.type
        ):
            return None
        return Subset(source, dest, lambda value: value is dest.value, [dest.value], lambda _: dest.value)


def _overwrites_all(op: StructuredOp, init: Use) -> bool:
    """Whether the loops reach every element. A diagonal, a stride or an empty reduction misses some."""
    map = op.maps[init.index]
    if map.is_permutation:
        return True
    sized = zip(map.results, map.dim_positions, init.value.shape, strict=True)
    loops = [loop for expr, loop, size in sized if not (size == 1 and expr is AffineConstant(0))]
    if None in loops or len(set(loops)) < len(loops):
        return False
    return all(size > 0 for loop, size in enumerate(op.static_loop_sizes) if loop not in loops)


@bufferizable
class SoftmaxModel(OverwritingModel[SoftmaxOp]):
    pass


@bufferizable
class RelayoutModel(OverwritingModel[RelayoutOp]):
    def bufferize(self, op: RelayoutOp, builder: BufferBuilder) -> Sequence[Value]:
        """MLIR 22 has these ops only on tensors, so they become an op that it can read."""

        def read(at: list[Value]) -> Value:
            return builder.value(tensor.ExtractOp(tensor=op.source, indices=at))

        return builder.add(relayout_as_map(builder, op, read)).results
