"""The ops of the bufferization dialect."""

from collections.abc import Iterator, Sequence
from typing import Annotated

from mlopt.analysis.readers import is_only_read
from mlopt.dialects.common.reify import ReifiedSizes
from mlopt.dialects.common.sizes import sizes_of
from mlopt.interfaces import (
    CapturesBuffers,
    DestinationStyle,
    Effect,
    FreshResult,
    HasEffects,
    HasPreconditions,
    Mixed,
    Pure,
    constant_int,
    join_mixed,
)
from mlopt.interfaces.copy_reasons import CopyLike, MayCopy
from mlopt.interfaces.effects import MayFree
from mlopt.ir import (
    I1,
    Attribute,
    BaseMemRefType,
    BufferLikeType,
    Builder,
    IndexType,
    RankedType,
    ShapedType,
    TensorLikeType,
    TensorType,
    Type,
    Use,
    Value,
    compatible_sizes,
    element_type,
)
from mlopt.ods import (
    Bool,
    Constraint,
    Flag,
    Op,
    Operand,
    Operands,
    OptionalAttr,
    OptionalOperand,
    OptionalResult,
    Result,
    Results,
    derived,
    optional,
    same_type_as,
)
from mlopt.syntax import OpState, Printer


def _instance(kind: type[Type], name: str) -> Constraint:
    return Constraint(f"{name} instance", lambda type: isinstance(type, kind), kind=kind)


TensorLike = Annotated[TensorLikeType, _instance(TensorLikeType, "TensorLikeType")]
BufferLike = Annotated[BufferLikeType, _instance(BufferLikeType, "BufferLikeType")]
Copyable = Annotated[TensorLikeType, _instance(TensorLikeType, "")._replace(summary="tensor of any type values")]


class AllocTensorOp(ReifiedSizes, MayCopy, name="bufferization.alloc_tensor"):
    """A tensor in a buffer of its own, with the contents of `copy` or with undefined ones."""

    dynamic_sizes: Operands[IndexType] = optional()
    copy: OptionalOperand[Copyable] = same_type_as("result", summary=None)
    size_hint: OptionalOperand[IndexType] = optional()
    memory_space: OptionalAttr[Attribute] = optional()
    result: Result[Copyable]
    syntax = """
        `(` $dynamic_sizes `)` (`copy` `(` $copy^ `)`)? (`size_hint` `` `=` `` $size_hint^)? attr-dict `:` type($result)
    """

    def result_sizes(self, builder: Builder) -> Sequence[Sequence[Mixed]]:
        if self.copy:
            return [sizes_of(builder, self.copy)]
        type = self.result.type
        assert isinstance(type, RankedType)
        return [join_mixed(type.shape, self.dynamic_sizes)]

    def verify(self) -> None:
        type, count = self.result.type, len(self.dynamic_sizes)
        if self.copy:
            if count:
                raise self.loc.error("dynamic sizes not needed when copying a tensor")
            if self.copy.type is not type:
                raise self.loc.error("expected that `copy` and return type match")
        elif not isinstance(type, RankedType):
            raise self.error("needs a ranked result, or a tensor to copy")
        elif count != len(type.dynamic_dims):
            raise self.error(f"incorrect number of dynamic sizes, has {count}, expected {len(type.dynamic_dims)}")


class DeallocTensorOp(Op, name="bufferization.dealloc_tensor"):
    """Frees the future buffer of `tensor`."""

    tensor: Operand[TensorType]
    syntax = "$tensor attr-dict `:` type($tensor)"


class CloneOp(HasEffects, CopyLike, name="bufferization.clone"):
    """A buffer with the contents of `input`. Neither may be written afterwards, so the two may be one."""

    input: Operand[BaseMemRefType]
    output: Result[BaseMemRefType] = same_type_as("input", summary=None)
    syntax = "$input attr-dict `:` type($input) `to` type($output)"

    def effects(self) -> Iterator[Effect]:
        yield Effect("read", self.input)
        yield Effect("write", self.output)
        yield Effect("allocate", self.output)


class MaterializeInDestinationOp(
    DestinationStyle,
    HasEffects,
    ReifiedSizes,
    HasPreconditions,
    MayCopy,
    name="bufferization.materialize_in_destination",
):
    """Puts the contents of `source` in the buffer of `dest`, which is a tensor or a memref."""

    source: Operand[TensorType]
    dest: Operand[ShapedType]
    restrict: Flag = optional()
    writable: Flag = optional()
    result: OptionalResult[TensorType] = optional()
    syntax = """
        $source `in` (`restrict` $restrict^)? (`writable` $writable^)? $dest attr-dict `:`
        `(` type($source) `,` type($dest) `)` `->` custom<materialized>($result)
    """

    @property
    def preconditions_hold(self) -> bool:
        return self.source.type.has_static_shape and self.dest.type.has_static_shape

    @classmethod
    def parse_materialized(cls, state: OpState, field: str, types: Sequence[Type]) -> None:
        state.types[field] = types

    def print_materialized(self, printer: Printer, field: str) -> str:
        return printer.show(self.result.type) if self.result else "()"

    @property
    def init_uses(self) -> list[Use]:
        return self.operand_uses[1:]

    def result_sizes(self, builder: Builder) -> Sequence[Sequence[Mixed]]:
        return [sizes_of(builder, self.dest) for _ in self.results]

    def effects(self) -> Iterator[Effect]:
        if isinstance(self.dest.type, BaseMemRefType):
            yield Effect("write", self.dest)

    def verify(self) -> None:
        source, dest = self.source.type, self.dest.type
        if source.element is not dest.element:
            raise self.error("failed to verify that all of {source, dest} have same element type")
        into_buffer = isinstance(dest, BaseMemRefType)
        if into_buffer:
            if self.result:
                raise self.error("memref 'dest' implies zero results")
        elif not isinstance(dest, TensorType):
            raise self.error("'dest' must be a tensor or a memref")
        elif not self.result:
            raise self.error("tensor 'dest' implies exactly one tensor result")
        elif self.result.type is not dest:
            raise self.error("result and 'dest' types must match")
        if self.restrict and not into_buffer:
            raise self.error("'restrict' is valid only for memref destinations")
        if self.writable != into_buffer:
            raise self.error("'writable' must be specified if and only if the destination is of memref type")
        if source.has_rank != dest.has_rank:
            raise self.error("source/destination shapes are incompatible")
        if isinstance(source, RankedType) and isinstance(dest, RankedType):
            if source.rank != dest.rank:
                raise self.error("rank mismatch between source and destination shape")
            if not all(map(compatible_sizes, zip(source.shape, dest.shape, strict=True))):
                raise self.error("source/destination shapes are incompatible")


class Crossing(Op):
    """Turns a tensor into a buffer of the same shape and element, or back. A dialect's own tensor names its buffer."""

    def verify(self) -> None:
        source, target = self.operand_uses[0].value.type, self.results[0].type
        tensor, buffer = (source, target) if isinstance(source, TensorLikeType) else (target, source)
        if isinstance(tensor, TensorLikeType) and not isinstance(tensor, TensorType):
            if buffer is not tensor.buffer_type():
                raise self.error(f"expects '{tensor.buffer_type()}' as the buffer of '{tensor}', but got '{buffer}'")
            return
        same_shape = getattr(source, "shape", None) == getattr(target, "shape", None)
        if not same_shape or element_type(source) is not element_type(target):
            raise self.loc.error(f"{'element types' if same_shape else 'shapes'} do not match").then(
                self.error("failed to verify that specified tensor and buffer types match")
            )


class ToTensorOp(Crossing, HasEffects, CapturesBuffers, name="bufferization.to_tensor"):
    """A tensor with the contents of `buffer`.

    `restrict` promises that no other tensor comes from this memory; `writable`, that it may be overwritten.
    """

    buffer: Operand[BufferLike]
    restrict: Flag = optional()
    writable: Flag = optional()
    result: Result[TensorLike]
    syntax = """
        $buffer (`restrict` $restrict^)? (`writable` $writable^)? attr-dict `:` type($buffer) `to` type($result)
    """

    def effects(self) -> Iterator[Effect]:
        yield Effect("read", self.buffer)


class ToBufferOp(Crossing, Pure, FreshResult, name="bufferization.to_buffer"):
    """The future buffer of a tensor. `read_only` promises that nothing writes to it."""

    tensor: Operand[TensorLike]
    read_only: Flag = optional()
    buffer: Result[BufferLike]
    syntax = "$tensor (`read_only` $read_only^)? attr-dict `:` type($tensor) `to` type($buffer)"

    @property
    def is_shareable(self) -> bool:
        return self.read_only or is_only_read(self.buffer)


class DeallocOp(MayFree, name="bufferization.dealloc"):
    """Frees, once each, the `memrefs` whose condition holds and that share no allocation with a retained buffer.

    Result i says whether `retained[i]` shares its allocation with a memref whose condition holds.
    """

    memrefs: Operands[BaseMemRefType] = optional()
    conditions: Operands[Bool] = optional()
    retained: Operands[BaseMemRefType] = optional()
    updated_conditions: Results[Bool] = derived(lambda retained: [I1] * len(retained), "retained", summary=None)
    syntax = """
        (` ` `` `(` $memrefs^ `:` type($memrefs) `)` `if` ` ` `(` $conditions `)`)?
        (`retain` ` ` `(` $retained^ `:` type($retained) `)`)? attr-dict
    """

    @property
    def entries(self) -> list[tuple[Value, Value]]:
        """Each buffer with its condition."""
        return list(zip(self.memrefs, self.conditions, strict=True))

    @property
    def maybe_freed(self) -> list[Value]:
        return [buffer for buffer, condition in self.entries if constant_int(condition) != 0]

    def verify(self) -> None:
        if len(self.memrefs) != len(self.conditions):
            raise self.error("must have the same number of conditions as memrefs to deallocate")
        if len(self.retained) != len(self.results):
            raise self.error("must have the same number of updated conditions (results) as retained operands")
