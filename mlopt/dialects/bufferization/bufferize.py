"""Bufferization of the bufferization dialect's own ops."""

from collections.abc import Iterator, Sequence

from mlopt.dialects.bufferization import ops
from mlopt.dialects.bufferization.sharing import leaves_memory_alone
from mlopt.dialects.memref import ops as memref
from mlopt.interfaces.bufferization.accesses import Access, Alias, Subset
from mlopt.interfaces.bufferization.model import BufferBuilder, Context, Model, bufferizable
from mlopt.interfaces.bufferization.tensors import CopyableBufferType, is_tensor
from mlopt.interfaces.bufferization.type_rules import Derived, TypeRule, memref_like
from mlopt.interfaces.copy_reasons import CopyReason
from mlopt.ir import BaseMemRefType, Builder, MemRefType, TensorType, Use, Value

_MATERIALIZED = CopyReason(
    "the source of bufferization.materialize_in_destination was not computed in place",
    "compute the source with the destination as its `outs`",
    "eliminate-empty-tensors",
    declined="it needs the source to start as a tensor.empty, at which the destination exists and is no longer read",
)


@bufferizable
class AllocTensorModel(Model[ops.AllocTensorOp]):
    def defines_contents(self, op: ops.AllocTensorOp, result: Value, context: Context) -> bool:
        return op.copy is not None

    def buffer_type(self, op: ops.AllocTensorOp, value: Value[TensorType], builder: BufferBuilder) -> TypeRule:
        if op.copy and op.memory_space is None:
            return Derived([op.copy], lambda original: memref_like(value.type, original.space))
        return memref_like(value.type, op.memory_space or builder.default_space(op, value.type))

    def bufferize(self, op: ops.AllocTensorOp, builder: BufferBuilder) -> Sequence[Value]:
        if not op.is_used:
            return op.results
        original = builder.buffer_of(op.copy) if op.copy else None
        type = builder.buffer_type_of(op.result)
        if not isinstance(type, BaseMemRefType):
            return [_copy_own_buffer(op, builder)]
        if isinstance(type, MemRefType):
            buffer = builder.allocate(type, builder.dynamic_sizes(original) if original else op.dynamic_sizes)
        elif original:
            # It brings in the scf dialect, which few runs need.
            from mlopt.dialects.bufferization.unranked import allocate_unranked

            buffer = allocate_unranked(builder, original, type, builder.options.buffer_alignment or None)
        else:
            raise op.error("cannot allocate an unranked tensor without a `copy` to take its sizes from")
        if original:
            builder.copy(original, buffer, op.copy_reason or "bufferization.alloc_tensor asks for it")
        return [buffer]


def _copy_own_buffer(op: ops.AllocTensorOp, builder: BufferBuilder) -> Value:
    assert op.copy
    original = builder.buffer_of(op.copy)
    if not isinstance(original.type, CopyableBufferType):
        error = op.loc.error(f"a copy is needed here, but '{original.type}' is no CopyableBufferType")
        raise error.hint(op.copy_reason.why) if op.copy_reason else error
    return original.type.copy(builder, original)


@bufferizable
class DeallocTensorModel(Model[ops.DeallocTensorOp]):
    def accesses(self, op: ops.DeallocTensorOp, context: Context) -> Iterator[Access]:
        yield Access(op.use(ops.DeallocTensorOp.tensor))

    def bufferize(self, op: ops.DeallocTensorOp, builder: BufferBuilder) -> Sequence[Value]:
        builder.add(memref.DeallocOp(memref=builder.buffer_of(op.tensor)))
        return []


@bufferizable
class MaterializeModel(Model[ops.MaterializeInDestinationOp]):
    def accesses(self, op: ops.MaterializeInDestinationOp, context: Context) -> Iterator[Access]:
        source, dest = op.operand_uses
        yield Access(source, reads=True, pinned=True)
        if op.result:
            yield Access(dest, writes=True, aliases=[Alias(op.result)], pinned=True)

    def is_elementwise(self, op: ops.MaterializeInDestinationOp, read: Use, write: Use) -> bool:
        return True

    def subset(self, op: ops.MaterializeInDestinationOp) -> Subset:
        def extract(builder: Builder) -> Value | None:
            if is_tensor(op.dest):
                return op.dest
            if not op.restrict or not leaves_memory_alone(builder.point.anchor, op):
                return None
            # The promise of `restrict` moves to the tensor that now stands for the buffer.
            op.restrict = False
            return builder.value(ops.ToTensorOp(buffer=op.dest, restrict=True, writable=True, result=op.source.type))

        source, dest = op.operand_uses
        return Subset(source, dest, lambda value: value is op.dest, [op.dest], extract)

    def bufferize(self, op: ops.MaterializeInDestinationOp, builder: BufferBuilder) -> Sequence[Value]:
        dest = builder.buffer_of(op.dest)
        builder.copy(builder.buffer_of(op.source), dest, op.copy_reason or _MATERIALIZED)
        return [dest] if op.result else []


@bufferizable
class ToTensorModel(Model[ops.ToTensorOp]):
    def is_writable(self, op: ops.ToTensorOp, value: Value, context: Context) -> bool:
        return op.writable

    def bufferize(self, op: ops.ToTensorOp, builder: BufferBuilder) -> None:
        """It goes when its last user does."""


@bufferizable
class ToBufferModel(Model[ops.ToBufferOp]):
    def accesses(self, op: ops.ToBufferOp, context: Context) -> Iterator[Access]:
        yield Access(
            op.use(ops.ToBufferOp.tensor), reads=True, writes=not op.read_only, exclusive=True, lent_as=op.buffer
        )

    def bufferize(self, op: ops.ToBufferOp, builder: BufferBuilder) -> Sequence[Value] | None:
        to_tensor = op.tensor.defined_by(ops.ToTensorOp)
        return [builder.adapt(to_tensor.buffer, op.buffer.type)] if to_tensor else None
