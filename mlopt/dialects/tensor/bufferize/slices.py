"""Slices become subviews. An insertion copies into one, which is a no-op if the source is there already."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from mlopt.dialects.bufferization.builder import BufferBuilder
from mlopt.dialects.bufferization.model import Access, Alias, Context, Derived, Model, Subset, TypeRule, bufferizable
from mlopt.dialects.memref.layouts import rank_reduced_subview_type
from mlopt.dialects.tensor.ops import ExtractSliceOp, InsertSliceLike, InsertSliceOp, ParallelInsertSliceOp
from mlopt.interfaces import Slice, constant_int
from mlopt.ir import DYNAMIC, Use, Value
from mlopt.rewrite import Rewriter

InsertT = TypeVar("InsertT", bound=InsertSliceLike)


@bufferizable
class ExtractSliceModel(Model[ExtractSliceOp]):
    def accesses(self, op: ExtractSliceOp, context: Context) -> Iterator[Access]:
        yield Access(op.operand_uses[0], aliases=[Alias(op.result, equivalent=False)])

    def buffer_type(self, op: ExtractSliceOp, value: Value, builder: BufferBuilder) -> TypeRule:
        return Derived([op.source], lambda source: rank_reduced_subview_type(value.type.shape, source, *op.slice))

    def bufferize(self, op: ExtractSliceOp, builder: BufferBuilder) -> Sequence[Value]:
        return [builder.subview(builder.buffer_of(op.source), op.slice, op.result.type.shape)]


class InsertionModel(Model[InsertT]):
    def subset(self, op: InsertT) -> Subset:
        part = op.slice.normalized()

        def is_extracted_by(value: Value) -> bool:
            extraction = value.defined_by(ExtractSliceOp)
            return extraction is not None and extraction.source is op.dest and extraction.slice.normalized() == part

        def extract(rewriter: Rewriter) -> Value:
            return rewriter.value(ExtractSliceOp.of(op.dest, *op.slice, op.source.type))

        source, dest = op.operand_uses[:2]
        return Subset(source, dest, is_extracted_by, op.operands[1:], extract)

    def copy_into_slice(self, op: InsertT, builder: BufferBuilder) -> Value:
        dest = builder.buffer_of(op.dest)
        part = builder.subview(dest, op.slice, op.source.type.shape)
        builder.copy(builder.buffer_of(op.source), part, f"the source of {op.name} was not computed in place")
        return dest


@bufferizable
class InsertSliceModel(InsertionModel[InsertSliceOp]):
    def accesses(self, op: InsertSliceOp, context: Context) -> Iterator[Access]:
        source, dest = op.operand_uses[:2]
        yield Access(source, reads=True)
        yield Access(dest, reads=not _is_whole(op.slice, op.dest.type.shape), writes=True, aliases=[Alias(op.result)])

    def bufferize(self, op: InsertSliceOp, builder: BufferBuilder) -> Sequence[Value]:
        return [self.copy_into_slice(op, builder)]


def _is_whole(slice: Slice, shape: Sequence[int]) -> bool:
    rows = zip(*(map(constant_int, part) for part in slice), shape, strict=True)
    return DYNAMIC not in shape and all((offset, size, stride) == (0, whole, 1) for offset, size, stride, whole in rows)


@bufferizable
class ParallelInsertSliceModel(InsertionModel[ParallelInsertSliceOp]):
    def accesses(self, op: ParallelInsertSliceOp, context: Context) -> Iterator[Access]:
        source, dest = op.operand_uses[:2]
        yield Access(source, reads=True)
        # The rest of the shared output reaches the loop's result, so nothing else may clobber it.
        yield Access(dest, reads=True, writes=True, pinned=True)

    def cannot_conflict(self, op: ParallelInsertSliceOp, read: Use, write: Use) -> bool:
        """The inserts of one iteration all belong in the result."""
        return read.index == 1 and write.op.block is op.block

    def bufferize(self, op: ParallelInsertSliceOp, builder: BufferBuilder) -> Sequence[Value]:
        assert op.parent
        builder.move_before(op.parent).loc = op.loc
        self.copy_into_slice(op, builder)
        return []
