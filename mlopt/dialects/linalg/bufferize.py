"""Bufferization of linalg ops. Each computes straight into the buffers of its inits."""

from collections.abc import Iterator, Sequence
from functools import reduce
from typing import TypeVar

from mlopt.dialects.arith import ops as arith
from mlopt.dialects.bufferization.builder import BufferBuilder
from mlopt.dialects.bufferization.model import Access, Alias, Context, Model, OpT, Subset, bufferizable, tensor_uses
from mlopt.dialects.common.sizes import folded_dim
from mlopt.dialects.linalg.ops import CopyOp, PackOp, SoftmaxOp, StructuredOp, UnPackOp
from mlopt.dialects.linalg.tabulate import tabulate
from mlopt.dialects.tensor import ops as tensor
from mlopt.interfaces import DestinationStyle
from mlopt.ir import AffineConstant, Use, Value

StructuredT = TypeVar("StructuredT", bound=StructuredOp)


class OverwritingModel(Model[OpT]):
    """A destination-style op that reads its inputs, and replaces every element of its inits."""

    def reads(self, op: OpT, use: Use, is_init: bool) -> bool:
        return not is_init

    def accesses(self, op: OpT, context: Context) -> Iterator[Access]:
        assert isinstance(op, DestinationStyle)
        inits = tensor_uses(op) and op.init_uses
        results = iter(op.results)
        for use in tensor_uses(op):
            is_init = use in inits
            yield Access(use, self.reads(op, use, is_init), is_init, [Alias(next(results))] if is_init else ())

    def bufferize(self, op: OpT, builder: BufferBuilder) -> Sequence[Value]:
        assert isinstance(op, DestinationStyle)
        if not op.has_tensor_semantics:
            raise op.loc.error("op does not have pure tensor semantics")
        return builder.into_inits(op)


class StructuredModel(OverwritingModel[StructuredT]):
    def reads(self, op: StructuredOp, use: Use, is_init: bool) -> bool:
        return op.payload_uses(use) or (is_init and not _overwrites_all(op, use))

    def is_elementwise(self, op: StructuredOp, read: Use, write: Use) -> bool:
        return op.is_parallel and op.maps[read.index].is_identity and op.maps[write.index].is_identity


@bufferizable
class AnyStructuredModel(StructuredModel[StructuredOp]):
    pass


@bufferizable
class CopyModel(StructuredModel[CopyOp]):
    def subset(self, op: CopyOp) -> Subset | None:
        source, dest = op.operand_uses
        if not op.has_tensor_semantics or getattr(source.value.type, "element", None) is not dest.value.type.element:
            return None
        return Subset(source, dest, lambda value: value is dest.value, [dest.value], lambda _: dest.value)


def _overwrites_all(op: StructuredOp, init: Use) -> bool:
    """Whether the loops reach every element. A diagonal, a stride or an empty reduction misses some."""
    map = op.maps[init.index]
    if map.is_permutation:
        return True
    sized = zip(map.results, map.dim_positions, init.value.type.shape, strict=True)
    loops = [loop for expr, loop, size in sized if not (size == 1 and expr is AffineConstant(0))]
    if None in loops or len(set(loops)) < len(loops):
        return False
    return all(size > 0 for loop, size in enumerate(op.static_loop_sizes) if loop not in loops)


@bufferizable
class SoftmaxModel(OverwritingModel[SoftmaxOp]):
    pass


@bufferizable
class PackModel(OverwritingModel[PackOp]):
    def bufferize(self, op: PackOp, builder: BufferBuilder) -> Sequence[Value]:
        rank = op.source.type.rank
        tiles = [arith.index_value(builder, tile) for tile in op.tiles]

        def element_at(packed: list[Value]) -> Value:
            at, inside = [packed[op.outer_order.index(dim)] for dim in range(rank)], []
            for dim, tile, inner in zip(op.inner_dims_pos, tiles, packed[rank:], strict=True):
                start = builder.value(arith.MulIOp(lhs=at[dim], rhs=tile))
                at[dim] = builder.value(arith.AddIOp(lhs=start, rhs=inner))
                if op.padding_value:
                    size = folded_dim(builder, op.source, dim)
                    inside.append(builder.value(arith.CmpIOp(predicate="ult", lhs=at[dim], rhs=size)))
                    at[dim] = _select(builder, inside[-1], at[dim], arith.index_value(builder, 0))
            element = builder.value(tensor.ExtractOp(tensor=op.source, indices=at))
            if not (padding := op.padding_value):
                return element
            return reduce(lambda value, condition: _select(builder, condition, value, padding), inside, element)

        return [tabulate(builder, op.dest, element_at)]


def _select(builder: BufferBuilder, condition: Value, chosen: Value, otherwise: Value) -> Value:
    return builder.value(arith.SelectOp(condition=condition, true_value=chosen, false_value=otherwise))


@bufferizable
class UnPackModel(OverwritingModel[UnPackOp]):
    def bufferize(self, op: UnPackOp, builder: BufferBuilder) -> Sequence[Value]:
        tiles = [arith.index_value(builder, tile) for tile in op.tiles]

        def element_at(at: list[Value]) -> Value:
            inner = []
            for dim, tile in zip(op.inner_dims_pos, tiles, strict=True):
                inner.append(builder.value(arith.RemUIOp(lhs=at[dim], rhs=tile)))
                at[dim] = builder.value(arith.DivUIOp(lhs=at[dim], rhs=tile))
            outer = [at[dim] for dim in op.outer_order]
            return builder.value(tensor.ExtractOp(tensor=op.source, indices=outer + inner))

        return [tabulate(builder, op.dest, element_at)]
