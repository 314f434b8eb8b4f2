"""`chlo.minimum_broadcast_shapes` becomes loops over the buffers of its shapes.

One scan from the right multiplies sizes together for as long as the same operands are not 1, and stores each
finished product into scratch shapes that start as all ones. The results are those without their leading ones.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mlopt.dialects.arith import ops as arith
from mlopt.dialects.chlo.ops import MinimumBroadcastShapesOp
from mlopt.dialects.memref import ops as memref
from mlopt.dialects.scf.building import Fill, add_for, add_if
from mlopt.interfaces import Terminator
from mlopt.interfaces.bufferization.accesses import Access, Alias
from mlopt.interfaces.bufferization.model import BufferBuilder, Context, Model, bufferizable
from mlopt.interfaces.bufferization.type_rules import TypeRule, memref_like
from mlopt.interfaces.views import shared_uses
from mlopt.ir import DYNAMIC, I1, INDEX, MemRefType, TensorType, Value, bool_attr, types_of
from mlopt.ods import Op

_SHAPE = MemRefType(INDEX, (DYNAMIC,))


@bufferizable
class MinimumBroadcastShapesModel(Model[MinimumBroadcastShapesOp]):
    def accesses(self, op: MinimumBroadcastShapesOp, context: Context) -> Iterator[Access]:
        for use, result in zip(op.operand_uses, op.results, strict=True):
            yield Access(use, reads=True, aliases=[Alias(result, equivalent=False, definite=False)])

    def defines_contents(self, op: MinimumBroadcastShapesOp, result: Value, context: Context) -> bool:
        return True

    def buffer_type(self, op: MinimumBroadcastShapesOp, value: Value[TensorType], builder: BufferBuilder) -> TypeRule:
        return memref_like(value.type)

    def bufferize(self, op: MinimumBroadcastShapesOp, builder: BufferBuilder) -> Sequence[Value]:
        shapes = [builder.adapt(buffer, _SHAPE) for buffer in builder.buffers_of(op.shapes)]
        scan = _Scan(builder, shapes)
        invalid, buffers = scan.run(), []
        for operand, result in zip(scan.operands, op.results, strict=True):
            reduced = _without_leading_ones(scan.emit, operand, on_stack=not _may_outlive_block(result))
            buffers.append(
                builder.cast(scan.emit.select(invalid, operand.shape, reduced), memref_like(result.type_as(TensorType)))
            )
        return buffers


def _may_outlive_block(value: Value) -> bool:
    return any(isinstance(use.op, Terminator) for use in shared_uses(value))


"""Emits the ops of a block, given its arguments, and returns what it yields."""


class _Emitter:
    """Shorthands for scalar code."""

    def __init__(self, builder: BufferBuilder) -> None:
        self.builder = builder

    def __call__(self, kind: type[Op], lhs: Value, rhs: Value) -> Value:
        return self.builder.value(kind(lhs=lhs, rhs=rhs))

    def index(self, number: int) -> Value:
        return arith.index_value(self.builder, number)

    def flag(self, truth: bool) -> Value:
        return self.builder.constant(bool_attr(truth), I1)

    def compare(self, predicate: str, lhs: Value, rhs: Value) -> Value:
        return self.builder.value(arith.CmpIOp(predicate=predicate, lhs=lhs, rhs=rhs))

    def select(self, condition: Value, chosen: Value, otherwise: Value) -> Value:
        return arith.select_value(self.builder, condition, chosen, otherwise)

    def load(self, shape: Value, at: Value) -> Value:
        return self.builder.value(memref.LoadOp(memref=shape, indices=[at]))

    def store(self, size: Value, shape: Value, at: Value) -> None:
        self.builder.add(memref.StoreOp(value=size, memref=shape, indices=[at]))

    def stack_shape(self, rank: Value) -> Value:
        return self.builder.value(memref.AllocaOp(dynamic_sizes=[rank], memref=_SHAPE))

    def branch(self, condition: Value, *bodies: Fill, like: Sequence[Value] = ()) -> Sequence[Value]:
        """An `scf.if` whose results have the types of `like`."""
        return add_if(self.builder, condition, *bodies, types=types_of(like))


class _Operand(NamedTuple):
    shape: Value
    rank: Value
    scratch: Value


class _Column(NamedTuple):
    """One position of the right-aligned shapes."""

    dims: list[Value]
    """Its index in each operand, which is negative beyond that operand's rank."""
    not_one: list[Value]
    size: Value
    is_invalid: Value


class _Scan:
    def __init__(self, builder: BufferBuilder, shapes: Sequence[Value]) -> None:
        self.emit = emit = _Emitter(builder)
        self.zero, ranks = emit.index(0), []
        for shape in shapes:
            ranks.append(rank := builder.value(memref.DimOp(source=shape, index=self.zero)))
            self.max_rank: Value = self._larger(rank, self.max_rank) if ranks[1:] else rank
        self.one = emit.index(1)
        self.operands = [_Operand(shape, rank, self._ones(rank)) for shape, rank in zip(shapes, ranks, strict=True)]
        # One trip beyond the largest rank stores the last product.
        self.limit = emit(arith.AddIOp, self.max_rank, emit.index(2))
        self.false = emit.flag(False)

    def _larger(self, a: Value, b: Value) -> Value:
        return self.emit.select(self.emit.compare("ugt", a, b), a, b)

    def _ones(self, rank: Value) -> Value:
        scratch = self.emit.stack_shape(rank)
        add_for(self.emit.builder, self.zero, rank, self.one, lambda at: self.emit.store(self.one, scratch, at))
        return scratch

    def run(self) -> Value:
        """Fill the scratch shapes. Returns whether the shapes do not broadcast."""
        inits = [*(self.false for _ in self.operands), self.one, self.zero, self.false]
        return add_for(self.emit.builder, self.one, self.limit, self.one, self._trip, inits)[-1]

    def _trip(self, from_right: Value, *carried: Value) -> list[Value]:
        emit, (*was_not_one, product, stored, was_invalid) = self.emit, carried
        column = self._column(from_right)
        # A position at which every size is 1 joins whatever product is under way.
        all_ones, differs, not_one = emit.compare("eq", column.size, self.one), self.false, []
        for before, here in zip(was_not_one, column.not_one, strict=True):
            not_one.append(emit.select(all_ones, before, here))
            differs = emit(arith.OrIOp, differs, emit.compare("ne", before, not_one[-1]))

        def finish_product() -> list[Value]:
            has_product = emit.compare("ne", product, self.one)
            count = emit.branch(
                has_product,
                lambda: [self._store(product, stored, column, was_not_one)],
                lambda: [stored],
                like=[stored],
            )
            return [column.size, *count]

        def extend_product() -> list[Value]:
            return [emit(arith.MulIOp, product, column.size), stored]

        ends = emit(arith.OrIOp, emit.compare("sgt", from_right, self.max_rank), differs)
        progress = emit.branch(ends, finish_product, extend_product, like=[product, stored])
        return [*not_one, *progress, emit(arith.OrIOp, was_invalid, column.is_invalid)]

    def _column(self, from_right: Value) -> _Column:
        emit, dims, not_one, common, is_invalid = self.emit, [], [], self.one, self.false
        for operand in self.operands:
            dim, size = self._size(operand, from_right)
            dims.append(dim)
            not_one.append(emit.compare("ne", size, self.one))
            earlier, common = common, emit.select(not_one[-1], size, common)
            clashes = emit(arith.AndIOp, emit.compare("ne", earlier, self.one), emit.compare("ne", earlier, common))
            is_invalid = emit(arith.OrIOp, is_invalid, clashes)
        return _Column(dims, not_one, common, is_invalid)

    def _size(self, operand: _Operand, from_right: Value) -> tuple[Value, Value]:
        emit = self.emit
        is_beyond, dim = emit.compare("ult", operand.rank, from_right), emit(arith.SubIOp, operand.rank, from_right)
        (size,) = emit.branch(is_beyond, lambda: [self.one], lambda: [emit.load(operand.shape, dim)], like=[dim])
        return dim, size

    def _store(self, product: Value, stored: Value, column: _Column, was_not_one: Sequence[Value]) -> Value:
        """Put a finished product, or 1, into each scratch shape. Returns the new number of stored sizes."""
        emit = self.emit
        count, minus_one = emit(arith.AddIOp, stored, self.one), emit.index(-1)
        for operand, dim, takes_part in zip(self.operands, column.dims, was_not_one, strict=True):

            def store(operand: _Operand = operand, takes_part: Value = takes_part) -> None:
                at = emit(arith.SubIOp, operand.rank, count)
                emit.store(emit.select(takes_part, product, self.one), operand.scratch, at)

            emit.branch(emit(arith.OrIOp, emit.compare("sge", dim, minus_one), takes_part), store)
        return count


def _without_leading_ones(emit: _Emitter, operand: _Operand, on_stack: bool) -> Value:
    true, zero, one = emit.flag(True), emit.index(0), emit.index(1)

    def count(at: Value, all_ones: Value, ones: Value) -> list[Value]:
        all_ones = emit(arith.AndIOp, all_ones, emit.compare("eq", emit.load(operand.scratch, at), one))
        return [all_ones, emit.select(all_ones, emit(arith.AddIOp, ones, one), ones)]

    def copy(at: Value) -> None:
        emit.store(emit.load(operand.scratch, emit(arith.AddIOp, at, ones)), reduced, at)

    _, ones = add_for(emit.builder, zero, operand.rank, one, count, [true, zero])
    rank = emit(arith.SubIOp, operand.rank, ones)
    reduced = emit.stack_shape(rank) if on_stack else emit.builder.allocate(_SHAPE, [rank])
    add_for(emit.builder, emit.index(0), rank, emit.index(1), copy)
    return reduced
