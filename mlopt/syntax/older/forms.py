"""Ops that were removed, and custom forms that changed. Each is declared as it was, with its translation."""

from collections.abc import Sequence
from math import prod
from typing import Annotated, Any

from mlopt.ir import (
    DYNAMIC,
    INDEX,
    UNKNOWN_LOCATION,
    Attribute,
    BaseMemRefType,
    Builder,
    EnumAttr,
    IndexType,
    MemRefType,
    RankedTensorType,
    RankedType,
    Type,
    UnrankedTensorType,
    Value,
    VectorType,
    element_type,
)
from mlopt.ods import (
    Attr,
    Body,
    Flag,
    I64Array,
    I64List,
    Op,
    Operand,
    Operands,
    OptionalAttr,
    OptionalOperand,
    Result,
    Results,
    derived,
    element_of,
    find_op,
    invariants,
    optional,
    same_type_as,
)
from mlopt.ods.attr_kinds import array_kind, kind_of
from mlopt.syntax.older.building import index_constant, new, op_class
from mlopt.syntax.older.names import RENAMED_OPS
from mlopt.syntax.op_state import Argument, OpState
from mlopt.syntax.terminals import ValueRef

_Groups = Annotated[Sequence[Sequence[int]], array_kind(kind_of(I64List), "Array of 64-bit integer array attributes")]

FORMS: dict[str, type["OlderOp"]] = {}


class OlderOp(Op):
    """Lives only until the parser has translated it."""

    def __init_subclass__(cls, was: str | None = None) -> None:
        super().__init_subclass__(was, register=False)
        if was:
            FORMS[was] = cls

    def translate(self, builder: Builder) -> Op:
        """The op that takes its place. `builder` adds any others that it needs."""
        raise NotImplementedError

    def upgraded(self, builder: Builder) -> Op:
        invariants.check_counts(self)
        invariants.check_attrs_and_types(self)
        op = self.translate(builder)
        op.attrs.update(self.discardable_attrs)
        for nested in op.walk():
            if nested.loc is UNKNOWN_LOCATION:
                nested.loc = self.loc
        self.erase()
        return op

    @classmethod
    def parse_mixed_list(cls, state: OpState, dynamic: str, static: str, *items: Any) -> None:
        state.set_mixed(dynamic, static, items)


class InitTensor(OlderOp, was="linalg.init_tensor"):
    sizes: Operands[IndexType]
    static_sizes: Attr[I64Array]
    result: Result[RankedTensorType]
    syntax = "custom<mixed_list>($sizes, $static_sizes) attr-dict `:` type($result)"

    def translate(self, builder: Builder) -> Op:
        if tuple(self.static_sizes) != self.result.type.shape:
            raise self.error(f"specified type '{self.result.type}' does not match the sizes")
        return new("tensor.empty", dynamic_sizes=self.sizes, result=self.result.type)


class ExpandShape(OlderOp):
    """Had no `output_shape`. A group had at most one dynamic size: the source's, divided by the group's others."""

    source: Operand[RankedType]
    reassociation: Attr[_Groups]
    result: Result[RankedType]
    syntax = "$source $reassociation attr-dict `:` type($source) `into` type($result)"

    def translate(self, builder: Builder) -> Op:
        type, sizes = self.result.type, []
        for dim, group in enumerate(self.reassociation):
            extents = [type.shape[index] for index in group if 0 <= index < type.rank]
            if DYNAMIC not in extents:
                continue
            extents.remove(DYNAMIC)
            if DYNAMIC in extents or 0 in extents:
                raise self.error("needs an output_shape, as the source does not determine the dynamic sizes")
            size = builder.value(new(f"{self.dialect}.dim", source=self.source, index=index_constant(builder, dim)))
            if prod(extents) != 1:
                size = builder.value(new("arith.divsi", lhs=size, rhs=index_constant(builder, prod(extents))))
            sizes.append(size)
        shape = {"output_shape": sizes, "static_output_shape": type.shape}
        return new(self.name, src=self.source, reassociation=self.reassociation, result=type, **shape)


class TensorExpandShape(ExpandShape, was="tensor.expand_shape"):
    pass


class MemRefExpandShape(ExpandShape, was="memref.expand_shape"):
    pass


# Between tensors and buffers, only the buffer's type was written.


def _tensor_like(type: BaseMemRefType) -> Type:
    if isinstance(type, MemRefType):
        return RankedTensorType(type.element, type.shape)
    return UnrankedTensorType(type.element)


class ToTensor(OlderOp, was="bufferization.to_tensor"):
    buffer: Operand[BaseMemRefType]
    restrict: Flag = optional()
    writable: Flag = optional()
    result: Result = derived(_tensor_like, "buffer")
    syntax = "$buffer (`restrict` $restrict^)? (`writable` $writable^)? attr-dict `:` type($buffer)"

    def translate(self, builder: Builder) -> Op:
        flags = {"restrict": self.restrict, "writable": self.writable}
        return new(self.name, buffer=self.buffer, result=self.result.type, **flags)


class ToMemRef(OlderOp, was="bufferization.to_memref"):
    tensor: Operand = derived(_tensor_like, "buffer")
    read_only: Flag = optional()
    buffer: Result[BaseMemRefType]
    syntax = "$tensor (`read_only` $read_only^)? attr-dict `:` type($buffer)"

    def translate(self, builder: Builder) -> Op:
        return new("bufferization.to_buffer", tensor=self.tensor, read_only=self.read_only, buffer=self.buffer.type)


class TensorStore(OlderOp, was="memref.tensor_store"):
    tensor: Operand = derived(_tensor_like, "memref")
    memref: Operand[BaseMemRefType]
    syntax = "$tensor `,` $memref attr-dict `:` type($memref)"

    def translate(self, builder: Builder) -> Op:
        name = "bufferization.materialize_in_destination"
        return new(name, source=self.tensor, dest=self.memref, writable=True, result=None)


# Vectors


def _extracted(source: VectorType, position: Sequence[int]) -> Type:
    skip = len(position)
    return (
        VectorType(source.element, source.shape[skip:], source.scalable[skip:])
        if skip < source.rank
        else source.element
    )


class Extract(OlderOp, was="vector.extract"):
    source: Operand[VectorType]
    dynamic_position: Operands[IndexType]
    static_position: Attr[I64Array]
    result: Result = derived(_extracted, "source", "static_position")
    syntax = "$source custom<mixed_list>($dynamic_position, $static_position) attr-dict `:` type($source)"

    def translate(self, builder: Builder) -> Op:
        position = {"dynamic_position": self.dynamic_position, "static_position": self.static_position}
        return new(self.name, source=self.source, result=self.result.type, **position)


def _position(builder: Builder, index: Value | None) -> dict[str, Any]:
    if index and index.type is not INDEX:
        index = builder.value(new("arith.index_cast", source=index, result=INDEX))
    return {"dynamic_position": [index] if index else [], "static_position": [DYNAMIC] if index else []}


class ExtractElement(OlderOp, was="vector.extractelement"):
    source: Operand[VectorType]
    index: OptionalOperand = optional()
    result: Result = element_of("source")
    syntax = "$source `[` ($index^ `:` type($index))? `]` attr-dict `:` type($source)"

    def translate(self, builder: Builder) -> Op:
        return new("vector.extract", source=self.source, result=self.result.type, **_position(builder, self.index))


class InsertElement(OlderOp, was="vector.insertelement"):
    value: Operand = element_of("dest")
    dest: Operand[VectorType]
    index: OptionalOperand = optional()
    result: Result = same_type_as("dest")
    syntax = "$value `,` $dest `[` ($index^ `:` type($index))? `]` attr-dict `:` type($dest)"

    def translate(self, builder: Builder) -> Op:
        return new("vector.insert", value_to_store=self.value, dest=self.dest, **_position(builder, self.index))


class Splat(OlderOp, was="vector.splat"):
    value: Operand = element_of("result")
    result: Result[VectorType]
    syntax = "$value attr-dict `:` type($result)"

    def translate(self, builder: Builder) -> Op:
        return new("vector.broadcast", source=self.value, vector=self.result.type)


def _doubled(type: VectorType) -> Type:
    return VectorType(type.element, (*type.shape[:-1], 2 * prod(type.shape[-1:])), type.scalable)


class Interleave(OlderOp, was="vector.interleave"):
    lhs: Operand[VectorType]
    rhs: Operand = same_type_as("lhs")
    result: Result = derived(_doubled, "lhs")
    syntax = "$lhs `,` $rhs attr-dict `:` type($lhs)"

    def translate(self, builder: Builder) -> Op:
        return new(self.name, lhs=self.lhs, rhs=self.rhs, result=self.result.type)


# linalg


class Elemwise(OlderOp):
    """Applied the function `fun`, which now has an op of its own."""

    ins: Operands
    outs: Operands
    fun: OptionalAttr[EnumAttr] = optional()
    cast: OptionalAttr[EnumAttr] = optional()
    outputs: Results
    syntax = """
        attr-dict `ins` `(` $ins `:` type($ins) `)` `outs` `(` $outs `:` type($outs) `)` (`->` type($outputs)^)?
    """

    def upgraded(self, builder: Builder) -> Op:
        # The generic form shows a payload, which the new op brings for itself.
        self.regions = ()
        return super().upgraded(builder)

    def translate(self, builder: Builder) -> Op:
        arity, default = (2, "add") if self.name.endswith("binary") else (1, "exp")
        name = f"linalg.{self.fun.value.removesuffix('_signed') if self.fun else default}"
        elements = {element_type(type) for type in self.operand_types}
        if (len(self.ins), len(self.outs)) != (arity, 1) or len(elements) > 1 or not find_op(name):
            raise self.error("has no equivalent in MLIR 22 as it is used here").hint(
                "run --linalg-generalize-named-ops with the version that printed it"
            )
        try:
            op: Op = op_class(name).over(self.ins, self.outs[0])
        except ValueError as error:
            raise self.error(str(error)) from None
        return op


class ElemwiseUnary(Elemwise, was="linalg.elemwise_unary"):
    pass


class ElemwiseBinary(Elemwise, was="linalg.elemwise_binary"):
    pass


# scf


class Reduce(OlderOp, was="scf.reduce"):
    """Reduced one value and was no terminator. `repairs` joins those of a loop."""

    value: Operand
    body: Body
    syntax = "`(` $value `)` `:` type($value) $body"

    def translate(self, builder: Builder) -> Op:
        return new(self.name, values=[self.value], reductions=[self.body.take()])


class ForeachThread(OlderOp, was="scf.foreach_thread"):
    """In MLIR 15 it had results but no shared outputs. `repairs` finds those."""

    counts: Operands[IndexType]
    outputs: Results
    body: Body
    syntax = "`(` custom<values> `)` `in` `(` $counts `)` `->` custom<result_types> $body attr-dict"

    @classmethod
    def parse_values(cls, state: OpState, *counters: ValueRef) -> None:
        state.entry_arguments = [Argument(ref, INDEX) for ref in counters]

    @classmethod
    def parse_result_types(cls, state: OpState, *types: Type) -> None:
        state.types["outputs"] = types

    def translate(self, builder: Builder) -> Op:
        rank = len(self.counts)
        bounds = {"static_lower_bound": [0] * rank, "static_upper_bound": [DYNAMIC] * rank, "static_step": [1] * rank}
        body, types = self.body.take(), self.result_types
        return new("scf.forall", dynamic_upper_bound=self.counts, body=body, updated=types, **bounds)


def generic_form(name: str, attrs: dict[str, Attribute]) -> type[OlderOp] | None:
    """The old declaration to read an op in generic form with, if the present one will not do."""
    is_gone = not find_op(RENAMED_OPS.get(name, name))
    return (
        FORMS.get(name) if is_gone or (name.endswith("expand_shape") and "static_output_shape" not in attrs) else None
    )
