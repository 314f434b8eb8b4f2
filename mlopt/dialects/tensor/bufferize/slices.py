"""Slices become subviews. An insertion copies into one, which is a no-op if the source is there already."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from mlopt.dialects.memref.layouts import rank_reduced_subview_type
from mlopt.dialects.tensor.ops import DimOp, ExtractSliceOp, InsertSliceLike, InsertSliceOp, ParallelInsertSliceOp
from mlopt.interfaces import LoopLike, Mixed, constant_int
from mlopt.interfaces.bufferization.accesses import Access, Alias, Facts, Subset
from mlopt.interfaces.bufferization.model import BufferBuilder, Context, Model, bufferizable
from mlopt.interfaces.bufferization.type_rules import Derived, TypeRule
from mlopt.interfaces.copy_reasons import CopyReason
from mlopt.ir import Builder, Use, Value

InsertT = TypeVar("InsertT", bound=InsertSliceLike)


@bufferizable
class ExtractSliceModel(Model[ExtractSliceOp]):
    def accesses(self, op: ExtractSliceOp, context: Context) -> Iterator[Access]:
        yield Access(op.operand_uses[0], aliases=[Alias(op.result, equivalent=False)], part=op.slice)

    def buffer_type(self, op: ExtractSliceOp, value: Value, builder: BufferBuilder) -> TypeRule:
        return Derived([op.source], lambda source: rank_reduced_subview_type(value.shape, source, *op.slice))

    def bufferize(self, op: ExtractSliceOp, builder: BufferBuilder) -> Sequence[Value]:
        return [builder.subview(builder.buffer_of(op.source), op.slice, op.result.type.shape)]


class InsertionModel(Model[InsertT]):
    def subset(self, op: InsertT) -> Subset:
        part = op.slice.normalized()

        def is_extracted_by(value: Value) -> bool:
            extraction = value.defined_by(ExtractSliceOp)
            return extraction is not None and extraction.source is op.dest and extraction.slice.normalized() == part

        def extract(builder: Builder) -> Value:
            return builder.value(ExtractSliceOp.of(op.dest, *op.slice, op.source.type))

        source, dest = op.operand_uses[:2]
        return Subset(source, dest, is_extracted_by, op.operands[1:], extract)

    def copy_into_slice(self, op: InsertT, builder: BufferBuilder) -> Value:
        dest = builder.buffer_of(op.dest)
        part = builder.subview(dest, op.slice, op.source.type.shape)
        remedy = "compute the source in a tensor.extract_slice of the same part of the destination"
        reason = CopyReason(f"the source of {op.name} was not computed in place", remedy, "build-in-place")
        builder.copy(builder.buffer_of(op.source), part, op.copy_reason or reason)
        return dest


@bufferizable
class InsertSliceModel(InsertionModel[InsertSliceOp]):
    def accesses(self, op: InsertSliceOp, context: Context) -> Iterator[Access]:
        source, dest = op.operand_uses[:2]
        yield Access(source, reads=True)
        yield Access(dest, reads=not op.is_whole, writes=True, aliases=[Alias(op.result)], part=op.slice)

    def bufferize(self, op: InsertSliceOp, builder: BufferBuilder) -> Sequence[Value]:
        return [self.copy_into_slice(op, builder)]


@bufferizable
class ParallelInsertSliceModel(InsertionModel[ParallelInsertSliceOp]):
    def accesses(self, op: ParallelInsertSliceOp, context: Context) -> Iterator[Access]:
        source, dest = op.operand_uses[:2]
        yield Access(source, reads=True)
        # The rest of the shared output reaches the loop's result, so nothing else may clobber it.
        yield Access(dest, reads=not _fills_shared_output(op), writes=True, pinned=True)

    def subset(self, op: ParallelInsertSliceOp) -> Subset:
        def is_replaced(value: Value) -> bool:
            if not isinstance(value.op, ExtractSliceOp) or value.op.source is not op.dest:
                return False
            return value.op.slice.normalized() in parts

        peers = (user for user in op.dest.users if isinstance(user, ParallelInsertSliceOp) and user.block is op.block)
        parts = {peer.slice.normalized() for peer in peers if peer.dest is op.dest}
        return super().subset(op)._replace(is_replaced=is_replaced)

    def cannot_conflict(self, op: ParallelInsertSliceOp, read: Use, write: Use) -> bool:
        """The inserts of one iteration happen at once. `extra_copies` makes up for their running in order."""
        return write.op.block is op.block

    def extra_copies(self, op: ParallelInsertSliceOp, facts: Facts) -> Iterator[tuple[Use, str]]:
        # The inserts of a block are asked in order.
        written = facts.scratch.setdefault((ParallelInsertSliceModel, op.block), set())
        written.add(facts.class_of(op.dest))
        is_at_risk = facts.class_of(op.source) in written
        if is_at_risk and not (facts.are_equivalent(op.source, op.dest) or facts.lies_in(op.source, self.subset(op))):
            yield op.operand_uses[0], "the source of tensor.parallel_insert_slice may be overwritten before it is read"

    def bufferize(self, op: ParallelInsertSliceOp, builder: BufferBuilder) -> Sequence[Value]:
        assert op.parent
        builder.move_before(op.parent).loc = op.loc
        self.copy_into_slice(op, builder)
        return []


def _fills_shared_output(op: ParallelInsertSliceOp) -> bool:
    """A size counts as whole if it is the very `tensor.dim` of the shared output, or of its init."""
    loop = op.dest.block.parent
    assert isinstance(loop, LoopLike)
    names = op.dest, loop.init_uses[op.dest.index - len(loop.induction_variables)].value

    def is_whole(size: Mixed, dim: int) -> bool:
        query = size.defined_by(DimOp) if isinstance(size, Value) else None
        return query.source in names and query.dim == dim if query else constant_int(size) == op.dest.type.shape[dim]

    return all(is_whole(size, dim) for dim, size in enumerate(op.slice.sizes))
