"""Bufferization of declared ops: the same op, with a buffer for each tensor.

Like a destination-style op, one whose tensor results are all just its written operands drops them. Any other keeps
every result, so that the positions in its declaration hold for both forms.
"""

from collections.abc import Iterator, Sequence

from mlopt.dialects.declared.ops import DeclaredOp
from mlopt.interfaces.bufferization.accesses import Access, Alias
from mlopt.interfaces.bufferization.model import BufferBuilder, Context, Model, bufferizable
from mlopt.interfaces.bufferization.tensors import is_tensor, tensor_uses, touches_tensors
from mlopt.interfaces.bufferization.type_rules import Derived, TypeRule, memref_like, same_buffer_type
from mlopt.ir import BufferLikeType, TensorType, Value


def _updated_operand(op: DeclaredOp, result: Value) -> Value | None:
    """The operand whose whole buffer `result` is. A result that shares in another way may be any view of it."""
    index = op.shares.get(result.index)
    if index is None or not is_tensor(result) or not op.declaration.is_written(index):
        return None
    return op.inputs[index] if op.inputs[index].type is result.type else None


@bufferizable
class DeclaredModel(Model[DeclaredOp]):
    def accesses(self, op: DeclaredOp, context: Context) -> Iterator[Access]:
        for use in tensor_uses(op):
            results = [op.results[result] for result, operand in op.shares.items() if operand == use.index]
            aliases = [Alias(result, equivalent=bool(_updated_operand(op, result))) for result in results]
            yield Access(use, op.declaration.is_read(use.index), op.declaration.is_written(use.index), aliases)

    def buffer_type(self, op: DeclaredOp, value: Value[TensorType], builder: BufferBuilder) -> TypeRule:
        if operand := _updated_operand(op, value):
            return same_buffer_type(operand)
        if value.index in op.shares and isinstance((source := op.inputs[op.shares[value.index]]).type, TensorType):
            return Derived([source], lambda whole: memref_like(value.type, whole.space, dynamic=True))
        return memref_like(value.type, builder.default_space(op, value.type), dynamic=value.index in op.shares)

    def bufferize(self, op: DeclaredOp, builder: BufferBuilder) -> Sequence[Value]:
        _check_regions(op)
        updated = {result: operand for result in op.results if (operand := _updated_operand(op, result))}
        others = [result for result in op.results if result not in updated]
        has_more = any(is_tensor(result) or isinstance(result.type, BufferLikeType) for result in others)
        kept = op.results if has_more else others
        types = [builder.buffer_type_of(result) if is_tensor(result) else result.type for result in kept]
        new = builder.add(op.rebuild(builder.buffers_of(op.operands), types, [region.take() for region in op.regions]))
        replacements = dict(zip(kept, new.results, strict=True))
        return [
            builder.buffer_of(updated[result]) if result in updated else replacements[result] for result in op.results
        ]


def _check_regions(op: DeclaredOp) -> None:
    blocks = [block for region in op.regions for block in region.blocks]
    if any(any(map(is_tensor, block.args)) or (block.last and touches_tensors(block.last)) for block in blocks):
        raise op.error("passes tensors to or from a region, which a declaration cannot describe").hint(
            "write a plug-in for it"
        )
