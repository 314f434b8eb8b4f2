"""Ops that read a tensor's sizes, or read and write elements at given indices."""

from collections.abc import Iterator, Sequence

from mlopt.dialects.arith import ops as arith
from mlopt.dialects.common.sizes import folded_dim
from mlopt.dialects.linalg import ops as linalg
from mlopt.dialects.linalg.tabulate import loop_indices, tabulate
from mlopt.dialects.memref import ops as memref
from mlopt.dialects.tensor.bufferize.fresh import FreshModel
from mlopt.dialects.tensor.ops import DimOp, ExtractOp, GatherOp, InsertOp, RankOp, ScatterOp
from mlopt.interfaces import Slice
from mlopt.interfaces.bufferization.accesses import Access, Alias
from mlopt.interfaces.bufferization.model import BufferBuilder, Context, Model, bufferizable
from mlopt.ir import INDEX, AffineMap, InsertPoint, Value


@bufferizable
class SizeModel(Model[DimOp | RankOp]):
    def accesses(self, op: DimOp | RankOp, context: Context) -> Iterator[Access]:
        yield Access(op.operand_uses[0])

    def bufferize(self, op: DimOp | RankOp, builder: BufferBuilder) -> Sequence[Value]:
        counterpart = memref.DimOp if isinstance(op, DimOp) else memref.RankOp
        return builder.add(counterpart.create(builder.buffers_of(op.operands), [INDEX])).results


def _element(indices: Sequence[Value]) -> Slice:
    ones = (1,) * len(indices)
    return Slice(indices, ones, ones)


@bufferizable
class ExtractModel(Model[ExtractOp]):
    def accesses(self, op: ExtractOp, context: Context) -> Iterator[Access]:
        yield Access(op.operand_uses[0], reads=True, part=_element(op.indices))

    def bufferize(self, op: ExtractOp, builder: BufferBuilder) -> Sequence[Value]:
        return [builder.value(memref.LoadOp(memref=builder.buffer_of(op.tensor), indices=op.indices))]


@bufferizable
class InsertModel(Model[InsertOp]):
    def accesses(self, op: InsertOp, context: Context) -> Iterator[Access]:
        # The untouched elements reach the result, so this write is also a read.
        yield Access(op.operand_uses[1], True, True, [Alias(op.result)], part=_element(op.indices))

    def bufferize(self, op: InsertOp, builder: BufferBuilder) -> Sequence[Value]:
        buffer = builder.buffer_of(op.dest)
        builder.add(memref.StoreOp(value=op.scalar, memref=buffer, indices=op.indices))
        return [buffer]


def _indirect_indices(
    builder: BufferBuilder, at: list[Value], indices: Value, dims: Sequence[int], rank: int
) -> list[Value]:
    """Where the element `at` of a gathered or scattered tensor lies in the whole one, of this `rank`."""
    batch, rest = at[: indices.rank - 1], at[indices.rank - 1 :]
    position = [index for dim, index in enumerate(rest) if dim not in dims or len(rest) < rank]
    for column, dim in enumerate(dims):
        index = builder.value(ExtractOp(tensor=indices, indices=[*batch, arith.index_value(builder, column)]))
        index = index if index.type is INDEX else builder.value(arith.IndexCastOp.create([index], [INDEX]))
        position.insert(dim, index)
    return position


@bufferizable
class GatherModel(FreshModel[GatherOp]):
    def bufferize(self, op: GatherOp, builder: BufferBuilder) -> Sequence[Value]:
        type, batch = op.result.type, [(op.indices, dim) for dim in range(op.indices.type.rank - 1)]
        rest = [(op.source, dim) for dim in range(op.source.type.rank)]
        if len(batch) + len(rest) > type.rank:
            rest = [(source, dim) for source, dim in rest if dim not in op.gather_dims]
        sizes = [folded_dim(builder, *(batch + rest)[dim]) for dim in type.dynamic_dims]
        return [self.fill(op, builder.tensor_sized(op.result, sizes), builder)]

    def fill(self, op: GatherOp, fresh: Value, builder: BufferBuilder) -> Value:
        def element_at(at: list[Value]) -> Value:
            position = _indirect_indices(builder, at, op.indices, op.gather_dims, op.source.type.rank)
            return builder.value(ExtractOp(tensor=op.source, indices=position))

        return tabulate(builder, fresh, element_at)


@bufferizable
class ScatterModel(Model[ScatterOp]):
    def accesses(self, op: ScatterOp, context: Context) -> Iterator[Access]:
        source, dest, indices = op.operand_uses
        yield Access(source, reads=True)
        yield Access(dest, reads=True, writes=True, aliases=[Alias(op.result)])
        yield Access(indices, reads=True)

    def bufferize(self, op: ScatterOp, builder: BufferBuilder) -> Sequence[Value]:
        source, dest = builder.buffers_of([op.source, op.dest])
        rank, payload = source.rank, linalg.empty_payload([source])
        with builder.at(InsertPoint.end_of(payload)):
            at = loop_indices(builder, rank)
            position = _indirect_indices(builder, at, op.indices, op.scatter_dims, dest.rank)
            builder.add(memref.StoreOp(value=payload.args[0], memref=dest, indices=position))
            builder.add(linalg.YieldOp())
        builder.add(linalg.GenericOp.of([source], [], [AffineMap.identity(rank)], ["parallel"] * rank, payload))
        return [builder.cast(dest, builder.type_of(op.result))]
