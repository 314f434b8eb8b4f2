"""The builder that models rewrite their ops with.

Ops are rewritten one at a time. `to_tensor` and `to_buffer` join those done to those not yet done,
and the driver folds the pairs away at the end.
"""

from collections.abc import Iterable, Sequence

from mlopt.dialects.arith.ops import index_value
from mlopt.dialects.bufferization.buffer_types import BufferTypes
from mlopt.dialects.bufferization.casts import cast_or_copy
from mlopt.dialects.bufferization.ops import AllocTensorOp, ToBufferOp, ToTensorOp
from mlopt.dialects.common.reify import ReifiedSizes
from mlopt.dialects.common.sizes import new_dim
from mlopt.dialects.memref import ops as memref
from mlopt.dialects.memref.layouts import rank_reduced_subview_type
from mlopt.interfaces import Branch, DestinationStyle, Slice
from mlopt.interfaces.bufferization.model import Context
from mlopt.interfaces.bufferization.reasons import CopyReason, add_explained
from mlopt.interfaces.bufferization.tensors import is_builtin_tensor, is_tensor, own_buffer_type, owner_of, tensor_uses
from mlopt.interfaces.bufferization.type_rules import TypeRule, memref_like, same_buffer_type
from mlopt.ir import (
    Attribute,
    BaseMemRefType,
    Block,
    BufferLikeType,
    InsertPoint,
    IntegerAttr,
    MemRefType,
    Operation,
    RankedTensorType,
    RankedType,
    Type,
    Value,
)
from mlopt.rewrite import Rewriter


class BufferBuilder(Rewriter):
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
        """The type of the memref that a tensor has, or will have."""
        return self.types.of(value)

    def buffer_type_of(self, value: Value) -> BufferLikeType:
        """Like `type_of`, also for a dialect's own tensor, whose buffer may be no memref."""
        if isinstance(value.type, BufferLikeType):
            return value.type
        return own_buffer_type(value.type) or self.types.of(value)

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

    def default_space(self, op: Operation, type: Type) -> Attribute | None:
        """The memory space for a tensor of `op` that nothing else gives one to."""
        if self.options.must_infer_memory_space:
            raise op.loc.error("could not infer memory space")
        return self.options.encoded_space(type)

    # Between tensors and buffers

    def buffer_of(self, value: Value) -> Value:
        """The buffer of a tensor. Any other value is returned as it is."""
        if isinstance(value.op, ToTensorOp):
            return value.op.buffer
        if not is_tensor(value):
            return value
        type = self.buffer_type_of(value)
        with self.at(InsertPoint.after_definition(value)):
            return self.value(ToBufferOp(tensor=value, buffer=type))

    def buffers_of(self, values: Iterable[Value]) -> list[Value]:
        return [self.buffer_of(value) for value in values]

    def tensor_of(self, buffer: Value, type: Type, point: InsertPoint) -> Value:
        """A tensor for users that are not bufferized yet."""
        op = ToTensorOp.create([buffer], [type], loc=self.loc)
        point.block.insert(op, point.anchor)
        return op.results[0]

    def see_through(self, op: ToBufferOp) -> Value | None:
        """The buffer behind to_buffer(to_tensor(buffer)), in the type that `op` asks for."""
        to_tensor = op.tensor.defined_by(ToTensorOp)
        return self.adapt(to_tensor.buffer, op.buffer.type) if to_tensor else None

    def switch_operands(self, op: Operation) -> None:
        """Give an op that takes tensors and buffers alike the buffers of its operands."""
        for use in tensor_uses(op):
            use.set(self.buffer_of(use.value))

    def into_inits(self, op: DestinationStyle) -> list[Value]:
        """Repeat a destination-style op on buffers, with no result. Returns the buffers of its inits."""
        buffers = self.buffers_of(op.operands)
        rebuilt = op.rebuild(buffers, (), [region.take() for region in op.regions])
        self.point.block.insert(rebuilt, self.point.anchor)
        return [use.value for use in rebuilt.init_uses]

    def retype(self, value: Value, type: BufferLikeType) -> None:
        """Turn a tensor result or block argument into a buffer, in place."""
        uses, old = value.uses, value.type
        value.set_type(type)
        if uses:
            to_tensor = self.tensor_of(value, old, InsertPoint.after_definition(value))
            for use in uses:
                use.set(to_tensor)

    def retype_all(self, values: Iterable[Value]) -> None:
        for value, type in [(value, self.buffer_type_of(value)) for value in values if is_tensor(value)]:
            self.retype(value, type)

    def retype_blocks(self, blocks: Sequence[Block]) -> None:
        """Turn the blocks' tensor arguments into buffers, and make the branches to them pass buffers."""
        args = [arg for block in blocks for arg in block.args if is_tensor(arg)]
        self.retype_all(args)
        for arg in args:
            for branch, index in reversed(arg.block.incoming):
                if not isinstance(branch, Branch):
                    message = "cannot bufferize ops with block references that do not implement BranchOpInterface"
                    raise branch.error(message)
                use = branch.successor_uses(index)[arg.index]
                with self.at(InsertPoint.before(branch)):
                    use.set(self.cast(self.buffer_of(use.value), arg.type))

    # Memory

    def cast(self, buffer: Value, type: Type) -> Value:
        return buffer if buffer.type is type else self.value(memref.CastOp(source=buffer, dest=type))

    def adapt(self, buffer: Value, type: BufferLikeType) -> Value:
        """Like `cast`, but copies a buffer whose layout may not fit."""
        if buffer.type is type or not (isinstance(buffer.type, MemRefType) and isinstance(type, MemRefType)):
            return self.cast(buffer, type)
        adapted = cast_or_copy(self, buffer, type, self.options.buffer_alignment * self.options.align_layout_copies)
        if adapted is None:
            raise self.loc.error(f"cannot cast or copy a buffer of type '{buffer.type}' to '{type}'")
        return adapted

    def subview(self, buffer: Value, slice: Slice, shape: Sequence[int]) -> Value:
        """`shape` may leave out dimensions of size one."""
        type = rank_reduced_subview_type(shape, buffer.type_as(MemRefType), *slice)
        return self.value(memref.SubViewOp.of(buffer, *slice, type))

    def allocate(self, type: MemRefType, sizes: Sequence[Value]) -> Value:
        alignment = self.options.buffer_alignment or None
        return self.value(memref.AllocOp(dynamic_sizes=sizes, alignment=alignment, memref=type))

    def copy(self, source: Value, target: Value, why: str | CopyReason) -> None:
        """`why` is what `--explain-copies` will say."""
        reason = CopyReason(why) if isinstance(why, str) else why
        add_explained(self, memref.CopyOp(source=source, target=target), reason)

    def dynamic_sizes(self, value: Value) -> list[Value]:
        return [self.value(new_dim(self, value, dim)) for dim in value.type_as(RankedType).dynamic_dims]

    def tensor_like(self, value: Value, copy: bool = False, why: CopyReason | None = None) -> Value:
        """A new tensor with the sizes and memory space of `value`, and with `copy` its contents too."""
        if copy or not isinstance(value.type, RankedTensorType):
            return add_explained(self, AllocTensorOp(copy=value, result=value.type), why).result
        if isinstance(value.op, ReifiedSizes):
            sizes = value.op.result_sizes(self)[value.index]
            return self.tensor_sized(value, [index_value(self, sizes[dim]) for dim in value.type.dynamic_dims])
        return self.tensor_sized(value, self.dynamic_sizes(value))

    def tensor_sized(self, value: Value, dynamic: Sequence[Value]) -> Value:
        """A new tensor with the type and memory space of `value`, and these dynamic sizes."""
        space = self._spaces.of(value).space or IntegerAttr(0)
        return self.value(AllocTensorOp(dynamic_sizes=dynamic, memory_space=space, result=value.type))
