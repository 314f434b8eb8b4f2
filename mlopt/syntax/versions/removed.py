"""Ops that were removed, or that were another op under the same name. Each is declared as it was."""

from collections.abc import Sequence
from math import prod
from typing import Annotated, Any

from mlopt.ir import (
    DYNAMIC,
    INDEX,
    BaseMemRefType,
    Builder,
    EnumAttr,
    IndexType,
    RankedTensorType,
    RankedType,
    Type,
    Value,
    VectorType,
    element_type,
)
from mlopt.ods import (
    Attr,
    Body,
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
    optional,
    same_type_as,
)
from mlopt.ods.attr_kinds import array_kind, kind_of
from mlopt.syntax.op_state import Argument, OpState
from mlopt.syntax.terminals import ValueRef
from mlopt.syntax.versions.foreign_ops import Foreign, ForeignNamedOp, ForeignOp, member
from mlopt.syntax.versions.rows import constant, new, op_class
from mlopt.syntax.versions.spellings import tensor_like

_Groups = Annotated[Sequence[Sequence[int]], array_kind(kind_of(I64List), "Array of 64-bit integer array attributes")]


class InitTensor(ForeignOp, written="linalg.init_tensor"):
    sizes: Operands[IndexType]
    static_sizes: Attr[I64Array]
    result: Result[RankedTensorType]
    syntax = "custom<mixed_list>($sizes, $static_sizes) attr-dict `:` type($result)"

    def translate(self, builder: Builder) -> Op:
        if tuple(self.static_sizes) != self.result.type.shape:
            raise self.error(f"specified type '{self.result.type}' does not match the sizes")
        return new("tensor.empty", dynamic_sizes=self.sizes, result=self.result.type)


class ExpandShape(ForeignOp):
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
            size = builder.value(new(f"{self.dialect}.dim", source=self.source, index=constant(builder, dim)))
            if prod(extents) != 1:
                size = builder.value(new("arith.divsi", lhs=size, rhs=constant(builder, prod(extents))))
            sizes.append(size)
        shape = {"output_shape": sizes, "static_output_shape": type.shape}
        return new(self.name, src=self.source, reassociation=self.reassociation, result=type, **shape)


class TensorStore(ForeignOp, written="memref.tensor_store"):
    tensor: Operand = derived(tensor_like, "memref")
    memref: Operand[BaseMemRefType]
    syntax = "$tensor `,` $memref attr-dict `:` type($memref)"

    def translate(self, builder: Builder) -> Op:
        name = "bufferization.materialize_in_destination"
        return new(name, source=self.tensor, dest=self.memref, writable=True, result=None)


# Vectors


def _position(builder: Builder, index: Value | None) -> dict[str, Any]:
    if index and index.type is not INDEX:
        index = builder.value(new("arith.index_cast", source=index, result=INDEX))
    return {"dynamic_position": [index] if index else [], "static_position": [DYNAMIC] if index else []}


class ExtractElement(ForeignOp, written="vector.extractelement"):
    source: Operand[VectorType]
    index: OptionalOperand = optional()
    result: Result = element_of("source")
    syntax = "$source `[` ($index^ `:` type($index))? `]` attr-dict `:` type($source)"

    def translate(self, builder: Builder) -> Op:
        return new("vector.extract", source=self.source, result=self.result.type, **_position(builder, self.index))


class InsertElement(ForeignOp, written="vector.insertelement"):
    value: Operand = element_of("dest")
    dest: Operand[VectorType]
    index: OptionalOperand = optional()
    result: Result = same_type_as("dest")
    syntax = "$value `,` $dest `[` ($index^ `:` type($index))? `]` attr-dict `:` type($dest)"

    def translate(self, builder: Builder) -> Op:
        return new("vector.insert", value_to_store=self.value, dest=self.dest, **_position(builder, self.index))


class Splat(ForeignOp, written="vector.splat"):
    value: Operand = element_of("result")
    result: Result[VectorType]
    syntax = "$value attr-dict `:` type($result)"

    def translate(self, builder: Builder) -> Op:
        return new("vector.broadcast", source=self.value, vector=self.result.type)


# linalg


class Elemwise(ForeignNamedOp):
    """Applied the function `fun`, which now has an op of its own."""

    ins: Operands
    outs: Operands
    fun: OptionalAttr[EnumAttr] = optional()
    cast: OptionalAttr[EnumAttr] = optional()
    outputs: Results
    syntax = """
        attr-dict `ins` `(` $ins `:` type($ins) `)` `outs` `(` $outs `:` type($outs) `)` (`->` type($outputs)^)?
    """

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


# scf


class Reduce(ForeignOp, written="scf.reduce"):
    """Reduced one value and was no terminator. `repairs` joins those of a loop."""

    value: Operand
    body: Body
    syntax = "`(` $value `)` `:` type($value) $body"

    def translate(self, builder: Builder) -> Op:
        return new(self.name, values=[self.value], reductions=[self.body.take()])


class ForeachThread(ForeignOp, written="scf.foreach_thread"):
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


_NO_SHAPE = "Has no `output_shape`; a dynamic size is computed with `dim` and `arith.divsi`"

ROWS = (
    Foreign(16, InitTensor, "Read as `tensor.empty`"),
    Foreign(17, ForeachThread, "Read as `scf.forall`"),
    Foreign(18, TensorStore, "Read as `bufferization.materialize_in_destination`"),
    Foreign(18, Reduce, "Reduces one value"),
    Foreign(19, member(ExpandShape, "tensor.expand_shape"), _NO_SHAPE),
    Foreign(19, member(ExpandShape, "memref.expand_shape"), _NO_SHAPE),
    Foreign(21, member(Elemwise, "linalg.elemwise_unary"), "Read as the named op for `fun`, unless it casts"),
    Foreign(
        21,
        member(Elemwise, "linalg.elemwise_binary"),
        "Read as the named op for `fun`, unless it casts or `fun` has none",
    ),
    Foreign(22, ExtractElement, "Read as `vector.extract`"),
    Foreign(22, InsertElement, "Read as `vector.insert`"),
    Foreign(22, Splat, "Read as `vector.broadcast`"),
)
