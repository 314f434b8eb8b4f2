"""Ops that give a tensor another shape or type. They become views, if the layout allows."""

from collections.abc import Sequence

from mlopt.dialects.bufferization.contiguity import contiguous_buffer, contiguous_copy
from mlopt.dialects.memref import ops as memref
from mlopt.dialects.memref.layouts import collapsed_type, expanded_type, is_guaranteed_collapsible
from mlopt.dialects.tensor.ops import CastOp, CollapseShapeOp, ExpandShapeOp, ReshapeOp
from mlopt.interfaces.bufferization.model import BufferBuilder, bufferizable
from mlopt.interfaces.bufferization.stock_models import ViewModel
from mlopt.interfaces.bufferization.type_rules import memref_like
from mlopt.ir import BaseMemRefType, MemRefType, RankedTensorType, Value


@bufferizable
class CastModel(ViewModel[CastOp]):
    def view_type(self, op: CastOp, source: BaseMemRefType) -> BaseMemRefType:
        type = op.dest.type
        if isinstance(source, MemRefType) and isinstance(type, RankedTensorType):
            return source.replace(shape=type.shape)
        return memref_like(type, source.space, dynamic=True)

    def bufferize(self, op: CastOp, builder: BufferBuilder) -> Sequence[Value]:
        return [builder.cast(builder.buffer_of(op.source), builder.type_of(op.dest))]


@bufferizable
class CollapseShapeModel(ViewModel[CollapseShapeOp]):
    may_copy = True

    def view_type(self, op: CollapseShapeOp, source: BaseMemRefType) -> BaseMemRefType:
        assert isinstance(source, MemRefType)
        return collapsed_type(source, op.reassociation, strict=True) or memref_like(op.result.type, source.space)

    def bufferize(self, op: CollapseShapeOp, builder: BufferBuilder) -> Sequence[Value]:
        buffer = builder.buffer_of(op.src)
        if not is_guaranteed_collapsible(buffer.type_as(MemRefType), op.reassociation):
            buffer = contiguous_copy(op.src, builder, "a reshape")
        return [builder.value(memref.CollapseShapeOp.of(buffer, op.reassociation))]


@bufferizable
class ExpandShapeModel(ViewModel[ExpandShapeOp]):
    def view_type(self, op: ExpandShapeOp, source: BaseMemRefType) -> BaseMemRefType:
        assert isinstance(source, MemRefType)
        return expanded_type(source, op.result.type.shape, op.reassociation)

    def bufferize(self, op: ExpandShapeOp, builder: BufferBuilder) -> Sequence[Value]:
        buffer, type = builder.buffer_of(op.src), builder.type_of(op.result)
        if op.reassociation or type.has_static_shape:
            return [builder.value(memref.ExpandShapeOp.of(buffer, op.reassociation, op.mixed_output_shape, type))]
        # A memref of rank zero only expands to sizes that are known to be one.
        ones = (1,) * op.result.type.rank
        unit = memref.ExpandShapeOp.of(buffer, (), ones, expanded_type(buffer.type_as(MemRefType), ones, ()))
        return [builder.cast(builder.value(unit), type)]


@bufferizable
class ReshapeModel(ViewModel[ReshapeOp]):
    may_copy = True

    def view_type(self, op: ReshapeOp, source: BaseMemRefType) -> BaseMemRefType:
        return memref_like(op.result.type, source.space)

    def bufferize(self, op: ReshapeOp, builder: BufferBuilder) -> Sequence[Value]:
        source, shape = contiguous_buffer(op.source, builder, "a reshape"), builder.buffer_of(op.shape)
        return [builder.value(memref.ReshapeOp(source=source, shape=shape, result=builder.type_of(op.result)))]
