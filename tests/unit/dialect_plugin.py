"""A dialect with each kind of parameter, its own tensor and buffer, and a function that is no `func.func`."""

from __future__ import annotations

from typing import Annotated, Literal

from mlopt.dialects.memref import ops as memref
from mlopt.ir import F32, I64, Attribute, FloatType, FunctionType, IntegerType, MemRefType, Type
from mlopt.plugin import (
    Attr,
    AttrDef,
    Body,
    BufferLikeType,
    Effect,
    ElementwiseAccess,
    FunctionLike,
    FunctionReturn,
    HasEffects,
    Int64,
    Operand,
    Operands,
    Pure,
    Result,
    Results,
    Shape,
    SymbolName,
    TensorLikeType,
    TypeDef,
    same_type_as,
    type_kind,
)
from mlopt.plugin.bufferize import Access, Alias, CopyableBufferType, Model, OverwritingModel, ReaderModel, bufferizable
from mlopt.plugin.semantics import Buffer, Machine, computed, semantics


class TokenType(TypeDef, name="toy.token"):
    pass


class GridType(TypeDef, name="toy.grid"):
    shape: Shape
    element: FloatType | IntegerType
    note: Attribute | None = None
    syntax = "`<` $shape $element (`,` $note^)? `>`"


class RecordType(TypeDef, name="toy.record"):
    members: tuple[Type, ...]
    packed: bool = False
    syntax = "`<` `(` $members `)` (`packed` `=` $packed^)? `>`"


class PlainAttr(AttrDef, name="toy.plain"):
    sizes: tuple[int, ...]
    label: str
    inner: Attribute | None = None


class PlaceAttr(AttrDef, name="toy.place"):
    bank: int
    speed: Literal["slow", "fast"] = "slow"
    syntax = "`<` struct(params) `>`"

    def verify(self):
        if self.bank < 0:
            raise ValueError("banks count from 0")


class CellType(TypeDef, CopyableBufferType, name="toy.cell"):
    def copy(self, builder, buffer):
        return builder.value(CloneOp(source=buffer))


class PortType(TypeDef, BufferLikeType, name="toy.port"):
    pass


class CounterType(TypeDef, TensorLikeType, name="toy.counter"):
    can_copy: bool

    def buffer_type(self):
        return CellType() if self.can_copy else PortType()


class RowType(TypeDef, TensorLikeType, name="toy.row"):
    size: int

    def buffer_type(self):
        return MemRefType(F32, (self.size,))


class Allocating(HasEffects):
    def effects(self):
        yield Effect("read")
        yield Effect("allocate", self.results[0])


class NewOp(Allocating, name="toy.new"):
    start: Attr[Int64]
    result: Result[Type]
    syntax = "$start attr-dict `:` type($result)"


class CloneOp(Allocating, name="toy.clone"):
    source: Operand[CellType]
    result: Result[CellType] = same_type_as("source")
    syntax = "$source attr-dict `:` type($source)"


class WrapOp(Pure, name="toy.wrap"):
    source: Operand[MemRefType]
    result: Result[CellType]
    syntax = "$source attr-dict `:` functional-type($source, $result)"


class BumpOp(HasEffects, name="toy.bump"):
    counter: Operand[Type]
    outputs: Results[Type]
    syntax = "$counter attr-dict `:` functional-type($counter, $outputs)"

    def effects(self):
        yield Effect("write", self.counter)


class GetOp(HasEffects, name="toy.get"):
    counter: Operand[Type]
    result: Result[IntegerType]
    syntax = "$counter attr-dict `:` type($counter) `->` type($result)"

    def effects(self):
        yield Effect("read", self.counter)


class NegateOp(ElementwiseAccess, Pure, name="toy.negate"):
    source: Operand[RowType]
    init: Operand[RowType] = same_type_as("source")
    result: Result[RowType] = same_type_as("source")
    syntax = "$source `into` $init attr-dict `:` type($source)"

    @property
    def init_uses(self):
        return self.operand_uses[1:]


class ProcOp(FunctionLike, name="toy.proc"):
    sym_name: Attr[SymbolName]
    function_type: Attr[Annotated[FunctionType, type_kind(FunctionType, "signature")]]
    body: Body
    syntax = "$sym_name `:` $function_type $body attr-dict"

    @property
    def signature(self):
        return self.function_type


class DoneOp(FunctionReturn, Pure, name="toy.done"):
    values: Operands[Type]
    syntax = "attr-dict ($values^ `:` type($values))?"


bufferizable(ReaderModel[GetOp])


@bufferizable
class NewModel(Model[NewOp]):
    def bufferize(self, op, builder):
        return builder.add(NewOp(start=op.start, result=builder.buffer_type_of(op.result))).results


@bufferizable
class BumpModel(Model[BumpOp]):
    def accesses(self, op, context):
        yield Access(op.operand_uses[0], reads=True, writes=True, aliases=[Alias(op.results[0])])

    def bufferize(self, op, builder):
        return [builder.add(BumpOp(counter=builder.buffer_of(op.counter), outputs=[])).counter]


@bufferizable
class NegateModel(OverwritingModel[NegateOp]):
    def bufferize(self, op, builder):
        from mlopt.dialects.arith import ops as arith

        source, target = builder.buffers_of(op.operands)
        for at in (arith.index_value(builder, index) for index in range(op.source.type.size)):
            value = builder.value(arith.NegFOp(operand=builder.value(memref.LoadOp(memref=source, indices=[at]))))
            builder.add(memref.StoreOp(value=value, memref=target, indices=[at]))
        return [target]


def holding(run, type, data):
    return run.memory.holding("global", MemRefType(I64, ()), data) if isinstance(type, CellType) else data


def count(run, counter):
    held = run.shaped(counter)
    return held.read() if isinstance(held, Buffer) else held


@semantics
def new(op: NewOp, run: Machine):
    return holding(run, op.result.type, computed(run.numbers(I64).wrap(op.start), []))


@semantics
def clone(op: CloneOp, run: Machine):
    return holding(run, op.result.type, count(run, op.source))


@semantics
def wrap(op: WrapOp, run: Machine):
    return run.buffer(op.source)


@semantics
def bump(op: BumpOp, run: Machine):
    bumped = computed(count(run, op.counter).array + 1, [])
    return bumped if op.results else run.buffer(op.counter).write(..., bumped)


@semantics
def get(op: GetOp, run: Machine):
    return count(run, op.counter)


@semantics
def negate(op: NegateOp, run: Machine):
    return computed(-run.data(op.source).array, [run.data(op.source)])
