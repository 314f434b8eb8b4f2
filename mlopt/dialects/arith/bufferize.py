"""Bufferization of the arith ops that take whole tensors. Elementwise ones go through linalg first."""

from collections.abc import Iterator, Sequence

from mlopt.dialects.arith.ops import ConstantOp, IndexCastOp, SelectOp
from mlopt.dialects.memref import ops as memref
from mlopt.interfaces import SymbolTable
from mlopt.interfaces.bufferization.accesses import Access, Alias
from mlopt.interfaces.bufferization.model import BufferBuilder, Context, Model, bufferizable
from mlopt.interfaces.bufferization.stock_models import ViewModel
from mlopt.interfaces.bufferization.tensors import is_tensor, tensor_uses
from mlopt.interfaces.bufferization.type_rules import Joined, TypeRule, memref_like
from mlopt.ir import Attribute, BaseMemRefType, InsertPoint, MemRefType, Operation, ShapedType, Value, element_type

Globals = dict[tuple[Attribute | None, int | None, MemRefType], memref.GlobalOp]
"""A module's constant globals, by value, alignment and type."""


@bufferizable
class ConstantModel(Model[ConstantOp]):
    def is_writable(self, op: ConstantOp, value: Value, context: Context) -> bool:
        return False

    def bufferize(self, op: ConstantOp, builder: BufferBuilder) -> Sequence[Value]:
        tensor, module = op.result.type_as(ShapedType), op.enclosing(SymbolTable)
        type = memref_like(tensor, builder.default_space(op, tensor))
        assert isinstance(type, MemRefType)
        if module is None:
            raise op.loc.error("failed to bufferize op").hint("a constant needs a module to hold its global")
        alignment = builder.options.buffer_alignment or None
        known, key = _globals_of(module, builder.context), (op.value, alignment, type)
        if key not in known:
            name = f"__constant_{'x'.join(map(str, type.shape))}x{type.element}"
            known[key] = memref.GlobalOp(
                sym_name=name,
                sym_visibility="private",
                type=type,
                initial_value=op.value,
                constant=True,
                alignment=alignment,
            )
            with builder.at(InsertPoint.start_of(module.regions[0].entry)):
                builder.context.symbols.table(module)
                builder.context.symbols.add(builder.add(known[key]))
        return [builder.value(memref.GetGlobalOp(symbol=known[key].sym_name, result=type))]


def _globals_of(module: Operation, context: Context) -> Globals:
    key = (ConstantModel, module)
    if key not in context.scratch:
        found = [op for op in module.regions[0].ops() if isinstance(op, memref.GlobalOp) and op.constant]
        context.scratch[key] = {(op.initial_value, op.alignment, op.type): op for op in reversed(found)}
    known: Globals = context.scratch[key]
    return known


@bufferizable
class IndexCastModel(ViewModel[IndexCastOp]):
    def view_type(self, op: IndexCastOp, source: BaseMemRefType) -> BaseMemRefType:
        return source.replace(element=element_type(op.results[0].type))

    def bufferize(self, op: IndexCastOp, builder: BufferBuilder) -> Sequence[Value]:
        return builder.add(op.rebuild(builder.buffers_of(op.operands), [builder.type_of(op.results[0])])).results


@bufferizable
class SelectModel(Model[SelectOp]):
    def accesses(self, op: SelectOp, context: Context) -> Iterator[Access]:
        for use in tensor_uses(op):
            yield Access(use, aliases=[Alias(op.result, definite=False)])

    def buffer_type(self, op: SelectOp, value: Value, builder: BufferBuilder) -> TypeRule:
        return Joined(op.operands[1:], lambda: op.loc.error("inconsistent memory space on true/false operands"))

    def bufferize(self, op: SelectOp, builder: BufferBuilder) -> Sequence[Value]:
        if is_tensor(op.condition):
            raise op.error("only i1 condition values are supported").hint(
                "run --convert-elementwise-to-linalg first, to select element by element"
            )
        choices, type = builder.buffers_of(op.operands[1:]), builder.buffer_type_of(op.result)
        return builder.add(op.rebuild([op.condition, *(builder.cast(each, type) for each in choices)], [type])).results
