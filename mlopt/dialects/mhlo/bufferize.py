"""Bufferization of the mhlo dialect. Broadcasts and reshapes become views."""

from collections.abc import Iterator, Sequence

from mlopt.dialects.arith import ops as arith
from mlopt.dialects.bufferization.contiguity import contiguous_buffer
from mlopt.dialects.common.sizes import new_dim
from mlopt.dialects.lmhlo import ops as lmhlo
from mlopt.dialects.memref import ops as memref
from mlopt.dialects.mhlo.ops import CustomCallOp, DynamicBroadcastInDimOp, DynamicReshapeOp, ReshapeOp
from mlopt.interfaces import Mixed
from mlopt.interfaces.bufferization.accesses import Access, Alias
from mlopt.interfaces.bufferization.model import BufferBuilder, Context, Model, bufferizable
from mlopt.interfaces.bufferization.stock_models import ViewModel
from mlopt.interfaces.bufferization.tensors import is_tensor
from mlopt.interfaces.bufferization.type_rules import Derived, TypeRule, memref_like
from mlopt.ir import (
    DYNAMIC,
    INDEX,
    BaseMemRefType,
    MemRefType,
    RankedTensorType,
    StridedLayout,
    TensorType,
    UnrankedMemRefType,
    Value,
    dynamic_layout,
    element_type,
)


@bufferizable
class BroadcastModel(Model[DynamicBroadcastInDimOp]):
    """A dimension that repeats gets the stride 0."""

    def accesses(self, op: DynamicBroadcastInDimOp, context: Context) -> Iterator[Access]:
        operand, shape = op.operand_uses
        yield Access(operand, reads=True, aliases=[Alias(op.result, equivalent=False)])
        yield Access(shape, reads=True)

    def is_writable(self, op: DynamicBroadcastInDimOp, value: Value, context: Context) -> bool:
        """The elements of the view overlap."""
        return False

    def buffer_type(self, op: DynamicBroadcastInDimOp, value: Value[TensorType], builder: BufferBuilder) -> TypeRule:
        def view_type(source: BaseMemRefType) -> BaseMemRefType:
            if not value.type.has_rank:
                return memref_like(value.type, source.space)
            offset = DYNAMIC if _strided(source, len(op.targets)).layout else 0
            layout = StridedLayout((DYNAMIC,) * value.rank, offset)
            return MemRefType(source.element, value.shape, layout, source.space)

        return Derived([op.operand], view_type)

    def bufferize(self, op: DynamicBroadcastInDimOp, builder: BufferBuilder) -> Sequence[Value] | None:
        if not isinstance(type := builder.type_of(op.result), MemRefType):
            return None
        source, shape = builder.buffers_of(op.operands)
        source = builder.adapt(source, _strided(source.type_as(BaseMemRefType), len(op.targets)))
        zero = arith.index_value(builder, 0)
        base, offset, extents = _take_apart(source, builder)
        placed = dict(zip(op.targets, extents, strict=True))
        sizes: list[Mixed] = []
        strides = []
        for dim, static in enumerate(type.shape):
            size = builder.value(memref.LoadOp(memref=shape, indices=[arith.index_value(builder, dim)]))
            if size.type is not INDEX:
                size = builder.value(arith.IndexCastOp.create([size], [INDEX]))
            sizes.append(size if static == DYNAMIC else static)
            strides.append(zero)
            if dim in placed:
                own_size, stride = placed[dim]
                repeats = builder.value(arith.CmpIOp(predicate="slt", lhs=own_size, rhs=size))
                strides[dim] = builder.value(arith.SelectOp(condition=repeats, true_value=zero, false_value=stride))
        return [builder.value(memref.ReinterpretCastOp.of(base, offset, sizes, strides, type))]


def _strided(type: BaseMemRefType, rank: int) -> MemRefType:
    """The type in which a buffer has known strides."""
    if not isinstance(type, MemRefType):
        return MemRefType(type.element, (DYNAMIC,) * rank, dynamic_layout(rank), type.space)
    return type if type.strided else type.replace(layout=None)


def _take_apart(buffer: Value, builder: BufferBuilder) -> tuple[Value, Mixed, list[tuple[Value, Value]]]:
    """The memory under a buffer, its offset, and the size and stride of each dimension."""
    if buffer.type_as(MemRefType).layout:
        parts = builder.add(memref.ExtractStridedMetadataOp.of(buffer))
        return parts.base_buffer, parts.offset, list(zip(parts.sizes, parts.strides, strict=True))
    stride, extents = arith.index_value(builder, 1), []
    for dim, static in reversed(list(enumerate(buffer.shape))):
        size = builder.value(new_dim(builder, buffer, dim)) if static == DYNAMIC else arith.index_value(builder, static)
        extents.append((size, stride))
        if dim:
            stride = builder.value(arith.MulIOp(lhs=stride, rhs=size))
    return buffer, 0, extents[::-1]


@bufferizable
class ReshapeModel(ViewModel[ReshapeOp | DynamicReshapeOp]):
    may_copy = True

    def view_type(self, op: ReshapeOp | DynamicReshapeOp, source: BaseMemRefType) -> BaseMemRefType:
        return memref_like(op.result.type, source.space)

    def bufferize(self, op: ReshapeOp | DynamicReshapeOp, builder: BufferBuilder) -> Sequence[Value] | None:
        if isinstance(op, ReshapeOp) and op.operand.type.has_rank:
            return None
        source, type = contiguous_buffer(op.operand, builder, "a reshape"), builder.type_of(op.result)
        reshaped = type
        if isinstance(op, ReshapeOp):
            # A cast only asserts a shape, so the buffer is given that shape first.
            shape, reshaped = _stack_shape(op.result.type.shape, builder), UnrankedMemRefType(type.element, type.space)
        else:
            shape = contiguous_buffer(op.output_shape, builder, "a reshape")
            if isinstance(type, MemRefType):
                shape = builder.cast(shape, shape.type.replace(shape=(type.rank,)))
        return [builder.cast(builder.value(memref.ReshapeOp(source=source, shape=shape, result=reshaped)), type)]


def _stack_shape(sizes: Sequence[int], builder: BufferBuilder) -> Value:
    shape = builder.value(memref.AllocaOp(dynamic_sizes=(), memref=MemRefType(INDEX, (len(sizes),))))
    for dim, size in enumerate(sizes):
        value, index = arith.index_value(builder, size), arith.index_value(builder, dim)
        builder.add(memref.StoreOp(value=value, memref=shape, indices=[index]))
    return shape


@bufferizable
class CustomCallModel(Model[CustomCallOp]):
    def buffer_type(self, op: CustomCallOp, value: Value[TensorType], builder: BufferBuilder) -> TypeRule:
        return memref_like(value.type)

    def bufferize(self, op: CustomCallOp, builder: BufferBuilder) -> Sequence[Value]:
        is_static = (isinstance(type, RankedTensorType) and type.has_static_shape for type in op.result_types)
        if not (all(map(is_tensor, op.args)) and all(is_static)):
            raise op.error("failed to bufferize op").hint("it may only take tensors, and return static tensors")
        inputs = [contiguous_buffer(arg, builder, "a custom call") for arg in op.args]
        outputs = [builder.allocate(MemRefType(element_type(result.type), result.shape), ()) for result in op.results]
        builder.add(
            lmhlo.CustomCallOp.create(inputs + outputs, (), dict(op.attrs), segments=(len(inputs), len(outputs)))
        )
        return outputs
