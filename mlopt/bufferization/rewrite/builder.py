"""The `BufferBuilder` that models get: it makes the ops of the memref and bufferization dialects.

Ops are rewritten one at a time. `to_tensor` and `to_buffer` join those done to those not yet done,
and the driver folds the pairs away at the end.
"""

from collections.abc import Sequence

from mlopt.bufferization.rewrite.buffer_types import BufferTypes
from mlopt.dialects.arith.ops import index_value
from mlopt.dialects.bufferization.casts import cast_or_copy
from mlopt.dialects.bufferization.ops import AllocTensorOp, ToBufferOp, ToTensorOp
from mlopt.dialects.common.reify import ReifiedSizes
from mlopt.dialects.common.sizes import dynamic_sizes_of
from mlopt.dialects.memref import ops as memref
from mlopt.dialects.memref.layouts import rank_reduced_subview_type
from mlopt.interfaces import Slice
from mlopt.interfaces.bufferization.model import BufferBuilder, Context
from mlopt.interfaces.bufferization.tensors import is_builtin_tensor, is_tensor, own_buffer_type, owner_of
from mlopt.interfaces.bufferization.type_rules import TypeRule, memref_like, same_buffer_type
from mlopt.interfaces.copy_reasons import CopyReason, add_explained
from mlopt.ir import (
    BaseMemRefType,
    BufferLikeType,
    InsertPoint,
    IntegerAttr,
    MemRefType,
    Operation,
    RankedTensorType,
    Type,
    Value,
)


class MemRefBuilder(BufferBuilder):
    def __init__(self, context: Context) -> None:
        super().__init__()
        self.context = context
        self.options = context.options
        self.types = BufferTypes(self._type_rule)
        self._spaces = BufferTypes(self._type_rule, remembers_results=True)
        """Copies change layouts but no memory space, so these answers can all be kept."""
        self.created: list[Operation] = []
        self.allocations: list[memref.AllocOp] = []

    def on_insert(self, op: Operation) -> None:
        self.created.append(op)
        if isinstance(op, memref.AllocOp):
            self.allocations.append(op)

    # Types

    def type_of(self, value: Value) -> BaseMemRefType:
        return self.types.of(value)

    def forget_types(self, op: Operation) -> None:
        self.types.forget(op)

    def _type_rule(self, value: Value) -> TypeRule:
        op = owner_of(value)
        if not is_builtin_tensor(value):
            if not isinstance(type := own_buffer_type(value.type) or value.type, BaseMemRefType):
                raise op.error(f"has a '{type}' where a memref is needed: its model must define `buffer_type`")
            return type
        if isinstance(op, ToTensorOp):
            return op.buffer.type_as(BaseMemRefType)
        if model := self.context.model_of(op):
            if rule := model.buffer_type(op, value, self):
                return rule
            for access in model.accesses(op, self.context) if value.op else ():
                if any(alias.value is value and alias.equivalent for alias in access.aliases):
                    return same_buffer_type(access.use.value)
        dynamic = self.options.unknown_type_conversion != "identity-layout-map"
        return memref_like(value.type, self.default_space(op, value.type), dynamic)

    # Between tensors and buffers

    def buffer_of(self, value: Value) -> Value:
        if isinstance(value.op, ToTensorOp):
            return value.op.buffer
        if not is_tensor(value):
            return value
        op = ToBufferOp.create([value], [self.buffer_type_of(value)], loc=self.loc)
        value.block.insert(op, value.op.next if value.op else value.block.first)
        self.created.append(op)
        return op.results[0]

    def tensor_of(self, buffer: Value, type: Type, point: InsertPoint) -> Value:
        op = ToTensorOp.create([buffer], [type], loc=self.loc)
        point.block.insert(op, point.anchor)
        return op.results[0]

    def see_through(self, op: ToBufferOp) -> Value | None:
        """The buffer behind to_buffer(to_tensor(buffer)), in the type that `op` asks for."""
        to_tensor = op.tensor.defined_by(ToTensorOp)
        return self.adapt(to_tensor.buffer, op.buffer.type) if to_tensor else None

    # Memory

    def cast(self, buffer: Value, type: Type) -> Value:
        return buffer if buffer.type is type else self.value(memref.CastOp(source=buffer, dest=type))

    def adapt(self, buffer: Value, type: BufferLikeType) -> Value:
        if buffer.type is type or not (isinstance(buffer.type, MemRefType) and isinstance(type, MemRefType)):
            return self.cast(buffer, type)
        adapted = cast_or_copy(self, buffer, type, self.options.buffer_alignment * self.options.align_layout_copies)
        if adapted is None:
            raise self.loc.error(f"cannot cast or copy a buffer of type '{buffer.type}' to '{type}'")
        return adapted

    def subview(self, buffer: Value, slice: Slice, shape: Sequence[int]) -> Value:
        type = rank_reduced_subview_type(shape, buffer.type_as(MemRefType), *slice)
        return self.value(memref.SubViewOp.of(buffer, *slice, type))

    def allocate(self, type: MemRefType, sizes: Sequence[Value]) -> Value:
        alignment = self.options.buffer_alignment or None
        return self.value(memref.AllocOp(dynamic_sizes=sizes, alignment=alignment, memref=type))

    def copy(self, source: Value, target: Value, why: str | CopyReason) -> None:
        reason = CopyReason(why) if isinstance(why, str) else why
        add_explained(self, memref.CopyOp(source=source, target=target), reason)

    def dynamic_sizes(self, value: Value) -> list[Value]:
        return dynamic_sizes_of(self, value)

    def tensor_like(self, value: Value, copy: bool = False, why: CopyReason | None = None) -> Value:
        if copy or not isinstance(value.type, RankedTensorType):
            return add_explained(self, AllocTensorOp(copy=value, result=value.type), why).result
        if isinstance(value.op, ReifiedSizes):
            sizes = value.op.result_sizes(self)[value.index]
            return self.tensor_sized(value, [index_value(self, sizes[dim]) for dim in value.type.dynamic_dims])
        return self.tensor_sized(value, self.dynamic_sizes(value))

    def tensor_sized(self, value: Value, dynamic: Sequence[Value]) -> Value:
        space = self._spaces.of(value).space or IntegerAttr(0)
        return self.value(AllocTensorOp(dynamic_sizes=dynamic, memory_space=space, result=value.type))
