"""Creating tensors, and reading or replacing single elements."""

from collections.abc import Sequence
from typing import Annotated, Self

from mlopt.dialects.common.reify import ReifiedSizes
from mlopt.dialects.common.sizes import verify_dynamic_sizes
from mlopt.interfaces import (
    DestinationStyle,
    HasParent,
    HasPreconditions,
    Mixed,
    Pure,
    ReturnLike,
    SingleBlock,
    are_sizes,
    is_within,
    join_mixed,
    split_mixed,
)
from mlopt.interfaces.destinations import FillLike, FreshTensor
from mlopt.interfaces.effects import Unspeculatable
from mlopt.ir import INDEX, Attribute, Builder, IndexType, RankedTensorType, RankedType, Type, Use, Value
from mlopt.ods import Body, Operand, Operands, Result, element_of, region, same_type_as
from mlopt.ods.constraints import narrowed
from mlopt.syntax import OpState

StaticTensor = Annotated[
    RankedTensorType,
    narrowed(RankedTensorType, "statically shaped tensor of any type values", lambda type: type.has_static_shape),
]


class SizedByOperands(ReifiedSizes, HasPreconditions):
    """Has one operand for each dynamic size of its result."""

    @property
    def size_operands(self) -> Sequence[Value]:
        return self.operands

    @property
    def mixed_sizes(self) -> list[Mixed]:
        return join_mixed(self.results[0].shape, self.size_operands)

    def result_sizes(self, builder: Builder) -> Sequence[Sequence[Mixed]]:
        return [self.mixed_sizes]

    @property
    def preconditions_hold(self) -> bool:
        return are_sizes(self.size_operands)

    def verify(self) -> None:
        verify_dynamic_sizes(self, self.results[0].type_as(RankedType), self.size_operands)


class EmptyOp(SizedByOperands, Pure, FreshTensor, name="tensor.empty"):
    """A tensor whose elements are unspecified."""

    dynamic_sizes: Operands[IndexType]
    result: Result[RankedTensorType]
    syntax = "`(` $dynamic_sizes `)` attr-dict `:` type($result)"

    @classmethod
    def of(cls, sizes: Sequence[Mixed], element: Type, encoding: Attribute | None = None) -> Self:
        shape, dynamic = split_mixed(sizes)
        return cls(dynamic_sizes=dynamic, result=RankedTensorType(element, shape, encoding))


class SplatOp(SizedByOperands, Pure, FreshTensor, FillLike, name="tensor.splat"):
    """A tensor whose every element is `input`."""

    input: Operand = element_of("aggregate", "operand type matches element type of result")
    dynamic_sizes: Operands[IndexType]
    aggregate: Result[RankedTensorType]
    syntax = "$input (`[` $dynamic_sizes^ `]`)? attr-dict `:` type($aggregate)"
    result_name = "splat"

    @property
    def size_operands(self) -> Sequence[Value]:
        return self.dynamic_sizes


class FromElementsOp(Pure, name="tensor.from_elements"):
    """A tensor of the given elements, in row-major order."""

    elements: Operands = element_of("result", "operand types match result element type")
    result: Result[StaticTensor]
    syntax = "$elements attr-dict `:` type($result)"
    result_name = "from_elements"

    @classmethod
    def finish_parse(cls, state: OpState) -> None:
        (type,), count = state.types["result"], len(state.operands.get("elements", ()))
        assert isinstance(type, RankedTensorType)
        if not type.has_static_shape:
            raise state.error(f"'result' must be statically shaped tensor of any type values, but got '{type}'")
        if count != type.num_elements:
            raise state.count_error(count, type.num_elements)

    def verify(self) -> None:
        if len(self.operand_uses) != self.result.type.num_elements:
            raise self.error("failed to verify that operand types match result element type")


class YieldOp(HasParent, ReturnLike, Pure, name="tensor.yield"):
    """Ends the body of `tensor.generate` or `tensor.pad`, with one element."""

    value: Operand
    syntax = "$value attr-dict `:` type($value)"
    parents = ("tensor.generate", "tensor.pad")


class GenerateOp(SingleBlock, SizedByOperands, Unspeculatable, FreshTensor, name="tensor.generate"):
    """A tensor whose `body` computes each element from its indices."""

    dynamic_extents: Operands[IndexType]
    result: Result[RankedTensorType]
    body: Body = region(blocks=1)
    syntax = "$dynamic_extents $body attr-dict `:` type($result)"
    result_name = "generated"
    implicit_terminator = YieldOp

    def verify_regions(self) -> None:
        block, type = self.body.entry, self.result.type
        if any(arg.type is not INDEX for arg in block.args):
            raise self.loc.error("all body arguments must be index")
        if len(block.args) != type.rank:
            raise self.loc.error("must have one body argument per input dimension")
        if block.terminator.operand_types != (type.element,):
            raise self.error("body must be terminated with a `yield` operation of the tensor element type")


class ExtractOp(Pure, HasPreconditions, name="tensor.extract"):
    """The element of `tensor` at `indices`."""

    tensor: Operand[RankedTensorType]
    indices: Operands[IndexType]
    result: Result = element_of("tensor", "result type matches element type of tensor")
    syntax = "$tensor `[` $indices `]` attr-dict `:` type($tensor)"
    result_name = "extracted"

    @property
    def preconditions_hold(self) -> bool:
        return all(map(is_within, self.indices, self.tensor.type.shape))

    def verify(self) -> None:
        if len(self.indices) != self.tensor.type.rank:
            raise self.error("incorrect number of indices for extract_element")


class InsertOp(DestinationStyle, Pure, HasPreconditions, name="tensor.insert"):
    """`dest` with the element at `indices` replaced by `scalar`."""

    scalar: Operand = element_of("dest", "scalar type matches element type of dest")
    dest: Operand[RankedTensorType]
    indices: Operands[IndexType]
    result: Result[RankedTensorType] = same_type_as("dest", "result type matches type of dest")
    syntax = "$scalar `into` $dest `[` $indices `]` attr-dict `:` type($dest)"
    result_name = "inserted"

    @property
    def init_uses(self) -> list[Use]:
        return self.uses(InsertOp.dest)

    @property
    def preconditions_hold(self) -> bool:
        return all(map(is_within, self.indices, self.dest.type.shape))

    def verify(self) -> None:
        if len(self.indices) != self.dest.type.rank:
            raise self.error("incorrect number of indices")
