"""Ops whose result always gets a new buffer."""

from collections.abc import Sequence
from itertools import product

from mlopt.dialects.arith import ops as arith
from mlopt.dialects.builtin.ops import UnrealizedConversionCastOp
from mlopt.dialects.common.sizes import computed_size, folded_dim, new_dim, size_of, sizes_of
from mlopt.dialects.linalg.tabulate import tabulate
from mlopt.dialects.memref import ops as memref
from mlopt.dialects.tensor import ops as tensor
from mlopt.interfaces import Mixed, static_if_constant
from mlopt.interfaces.bufferization.model import BufferBuilder, Context, Model, OpT, bufferizable
from mlopt.interfaces.bufferization.type_rules import Derived, TypeRule, memref_like
from mlopt.interfaces.copy_reasons import CopyReason, add_explained
from mlopt.ir import AffineDim, AffineMap, AffineSymbol, RankedTensorType, Value, element_type
from mlopt.ir.types import signless

_IN_A_SLICE = "compute the operand in a slice of the result"
_PADDED = CopyReason("tensor.pad copies its source", _IN_A_SLICE, "build-in-place")
_JOINED = CopyReason("tensor.concat copies its inputs", _IN_A_SLICE, "build-in-place")

_SUM = AffineMap(2, 0, (AffineDim(0) + AffineDim(1),))
_SUM_OF_SYMBOLS = AffineMap(0, 3, (AffineSymbol(0) + AffineSymbol(1) + AffineSymbol(2),))


class FreshModel(Model[OpT]):
    def fill(self, op: OpT, fresh: Value, builder: BufferBuilder) -> Value:
        """Give the uninitialised tensor `fresh` the contents of the result."""
        raise NotImplementedError

    def bufferize(self, op: OpT, builder: BufferBuilder) -> Sequence[Value]:
        return [self.fill(op, builder.tensor_like(op.results[0]), builder)]


@bufferizable
class EmptyModel(Model[tensor.EmptyOp]):
    def defines_contents(self, op: tensor.EmptyOp, result: Value, context: Context) -> bool:
        return False

    def bufferize(self, op: tensor.EmptyOp, builder: BufferBuilder) -> Sequence[Value]:
        return [builder.tensor_like(op.result)] if op.is_used else op.results


@bufferizable
class FromElementsModel(FreshModel[tensor.FromElementsOp]):
    def fill(self, op: tensor.FromElementsOp, fresh: Value, builder: BufferBuilder) -> Value:
        buffer, shape = builder.buffer_of(fresh), fresh.shape
        constants = [arith.index_value(builder, index) for index in range(max(shape, default=0) if op.elements else 0)]
        for element, at in zip(op.elements, product(*(constants[:size] for size in shape)), strict=True):
            builder.add(memref.StoreOp(value=element, memref=buffer, indices=at))
        return buffer


@bufferizable
class SplatModel(FreshModel[tensor.SplatOp]):
    def fill(self, op: tensor.SplatOp, fresh: Value, builder: BufferBuilder) -> Value:
        return tabulate(builder, fresh, lambda _: op.input, indexed=False)


def _can_name(whole: Value, offsets: Sequence[Mixed]) -> bool:
    """No slice may start at the end of a dimension. A part that does is empty, and needs no copy."""
    return all(start != size for start, size in zip(offsets, whole.shape, strict=True))


def _generate(op: tensor.GenerateOp | tensor.PadOp, fresh: Value, builder: BufferBuilder) -> Value:
    return tabulate(builder, fresh, lambda indices: builder.inline_body(op.body.entry, builder.point, indices)[0])


@bufferizable
class GenerateModel(FreshModel[tensor.GenerateOp]):
    def fill(self, op: tensor.GenerateOp, fresh: Value, builder: BufferBuilder) -> Value:
        return _generate(op, fresh, builder)


@bufferizable
class PadModel(FreshModel[tensor.PadOp]):
    def buffer_type(self, op: tensor.PadOp, value: Value, builder: BufferBuilder) -> TypeRule:
        return Derived([op.source], lambda source: memref_like(op.result.type, source.space))

    def bufferize(self, op: tensor.PadOp, builder: BufferBuilder) -> Sequence[Value]:
        # Nothing uses these sums, but mlir-opt's output has them.
        margins = list(zip(op.mixed_low, op.mixed_high, strict=True))
        for dim in op.result.type.dynamic_dims:
            from mlopt.dialects.affine.ops import AffineApplyOp  # Static shapes do without that dialect.

            terms = builder.value(new_dim(builder, op.source, dim)), *map(static_if_constant, margins[dim])
            builder.add(AffineApplyOp.of(_SUM_OF_SYMBOLS, [arith.index_value(builder, term) for term in terms]))
        return super().bufferize(op, builder)

    def fill(self, op: tensor.PadOp, fresh: Value, builder: BufferBuilder) -> Value:
        margin, sizes = _generate(op, fresh, builder), sizes_of(builder, op.source)
        offsets = list(map(static_if_constant, op.mixed_low))
        if not _can_name(margin, offsets):
            return margin
        insert = tensor.InsertSliceOp.of(op.source, margin, offsets, sizes, [1] * len(sizes))
        return add_explained(builder, insert, _PADDED).result


@bufferizable
class ConcatModel(FreshModel[tensor.ConcatOp]):
    def fill(self, op: tensor.ConcatOp, fresh: Value, builder: BufferBuilder) -> Value:
        buffer, rank = builder.buffer_of(fresh), fresh.rank
        whole = sizes_of(builder, buffer)
        offsets: list[Mixed] = [0] * rank
        for input in map(builder.buffer_of, op.inputs):
            sizes = list(whole)
            sizes[op.dim] = size_of(builder, input, op.dim)
            if _can_name(fresh, offsets):
                part = builder.add(memref.SubViewOp.of(buffer, offsets, sizes, [1] * rank))
                builder.copy(input, part.result, _JOINED)
            offsets[op.dim] = computed_size(builder, _SUM, [offsets[op.dim], sizes[op.dim]])
        return buffer


@bufferizable
class BitcastModel(FreshModel[tensor.BitcastOp]):
    def bufferize(self, op: tensor.BitcastOp, builder: BufferBuilder) -> Sequence[Value]:
        if not op.source.type.has_rank or not isinstance(op.dest.type, RankedTensorType):
            raise op.loc.error("op was not bufferized").hint("run --prepare-bufferization to give the tensors a rank")
        sizes = [folded_dim(builder, op.source, dim) for dim in op.dest.type.dynamic_dims]
        return [self.fill(op, builder.tensor_sized(op.dest, sizes), builder)]

    def fill(self, op: tensor.BitcastOp, fresh: Value, builder: BufferBuilder) -> Value:

        def element_at(at: list[Value]) -> Value:
            element, target = builder.value(tensor.ExtractOp(tensor=op.source, indices=at)), element_type(fresh.type)
            sign_cast = UnrealizedConversionCastOp
            steps = (sign_cast, signless(element.type)), (arith.BitcastOp, signless(target)), (sign_cast, target)
            for cast, type in steps:
                element = element if element.type is type else builder.value(cast.create([element], [type]))
            return element

        return tabulate(builder, fresh, element_at)
