"""From the shape ops that take or make extent tensors to tensor, arith and scf ops."""

from collections.abc import Callable, Sequence
from functools import reduce

from mlopt.dialects.arith import ops as arith
from mlopt.dialects.common.casts import cast_to
from mlopt.dialects.common.lookup import op_for
from mlopt.dialects.common.sizes import folded_dim
from mlopt.dialects.scf.building import add_for, add_if
from mlopt.dialects.shape import ops as shape
from mlopt.dialects.tensor import ops as tensor
from mlopt.ir import INDEX, Block, InsertPoint, Operation, RankedType, Region, TensorType, Value
from mlopt.rewrite import Rewriter


def lower_shape_ops(root: Operation) -> None:
    """An op with a `!shape.shape` or a `!shape.size` stays, since those can hold an error."""
    builder = ShapeBuilder()
    for op in root.walk():
        types = op.operand_types + op.result_types if op.dialect == "shape" else ()
        can_hold_error = any(type in (shape.SHAPE, shape.SIZE, shape.VALUE_SHAPE) for type in types)
        if any(isinstance(type, TensorType) for type in types) and not can_hold_error:
            builder.move_before(op)
            if value := _lowered(op, builder):
                builder.replace(op, cast_to(builder, value, op.results[0].type))


def _lowered(op: Operation, builder: "ShapeBuilder") -> Value | None:
    operands = op.operands
    match op:
        case shape.ConstShapeOp():
            return builder.value(arith.ConstantOp(value=op.shape))
        case shape.ShapeOfOp():
            return builder.shape_of(op.arg)
        case shape.ToExtentTensorOp() | shape.AnyOp() if operands:
            return operands[0]
        case shape.RankOp():
            return builder.length(op.shape)
        case shape.NumElementsOp():
            return builder.product(op.shape)
        case shape.GetExtentOp():
            return builder.extent(op.shape, op.dim)
        case shape.DimOp():
            return folded_dim(builder, op.value, op.index)
        case shape.BroadcastOp() if operands:
            return builder.broadcast(operands)
        case shape.ShapeEqOp() | shape.IsBroadcastableOp():
            return builder.agree(operands, broadcasts=isinstance(op, shape.IsBroadcastableOp))
        case shape.CstrEqOp() | shape.CstrBroadcastableOp():
            broadcasts = isinstance(op, shape.CstrBroadcastableOp)
            message = f"required {'broadcastable' if broadcasts else 'equal'} shapes"
            return builder.value(shape.CstrRequireOp(pred=builder.agree(operands, broadcasts), msg=message))
    return None


class ShapeBuilder(Rewriter):
    """Computes with extent tensors."""

    def length(self, extents: Value) -> Value:
        return folded_dim(self, extents, 0)

    def extent(self, extents: Value, at: Value) -> Value:
        return self.value(tensor.ExtractOp(tensor=extents, indices=[at]))

    def shape_of(self, value: Value) -> Value:
        if not isinstance(value.type, RankedType):
            rank = self.value(op_for(value.type, "rank").create([value], [INDEX]))
            return self._generate(rank, lambda dim: folded_dim(self, value, dim))
        sizes = [folded_dim(self, value, dim) for dim in range(value.rank)]
        return self.value(tensor.FromElementsOp(elements=sizes, result=shape.extent_tensor(len(sizes))))

    def product(self, extents: Value) -> Value:
        def step(at: Value, product: Value) -> Value:
            return self.value(arith.MulIOp(lhs=product, rhs=self.extent(extents, at)))

        return self._accumulate(self.length(extents), arith.index_value(self, 1), step)

    def broadcast(self, shapes: Sequence[Value]) -> Value:
        rank = self._longest(shapes)
        return self._generate(rank, lambda dim: self._widest(self._column(shapes, rank, dim)))

    def agree(self, shapes: Sequence[Value], broadcasts: bool) -> Value:
        """Whether the shapes are equal, or else only broadcastable."""

        def step(dim: Value, so_far: Value) -> Value:
            column = self._column(shapes, rank, dim)
            widest = self._widest(column)
            sizes = [self._widest([size, widest]) for size in column] if broadcasts else column
            return self._all_equal(sizes, widest, so_far)

        rank, lengths = self._longest(shapes), [] if broadcasts else list(map(self.length, shapes))
        return self._accumulate(rank, self._all_equal(lengths, rank, arith.bool_value(self, True)), step)

    def _longest(self, shapes: Sequence[Value]) -> Value:
        return reduce(lambda a, b: self.value(arith.MaxUIOp(lhs=a, rhs=b)), map(self.length, shapes))

    def _column(self, shapes: Sequence[Value], rank: Value, dim: Value) -> list[Value]:
        """Each shape's size in one dimension, once all are padded to `rank` with leading ones."""
        return [self._padded_extent(extents, rank, dim) for extents in shapes]

    def _padded_extent(self, extents: Value, rank: Value, dim: Value) -> Value:
        def own() -> list[Value]:
            return [self.extent(extents, self.value(arith.SubIOp(lhs=dim, rhs=missing)))]

        missing = self.value(arith.SubIOp(lhs=rank, rhs=self.length(extents)))
        is_padding = self.value(arith.CmpIOp(predicate="ult", lhs=dim, rhs=missing))
        return add_if(self, is_padding, lambda: [arith.index_value(self, 1)], own, types=[INDEX])[0]

    def _widest(self, sizes: Sequence[Value]) -> Value:
        """The first size that is not one, if any."""

        def wider(first: Value, second: Value) -> Value:
            is_one = self.value(arith.CmpIOp(predicate="eq", lhs=first, rhs=arith.index_value(self, 1)))
            return self.value(arith.SelectOp(condition=is_one, true_value=second, false_value=first))

        return reduce(wider, sizes)

    def _all_equal(self, values: Sequence[Value], wanted: Value, so_far: Value) -> Value:
        for value in values:
            is_equal = self.value(arith.CmpIOp(predicate="eq", lhs=value, rhs=wanted))
            so_far = self.value(arith.AndIOp(lhs=so_far, rhs=is_equal))
        return so_far

    def _generate(self, length: Value, element_at: Callable[[Value], Value]) -> Value:
        body = Block([INDEX])
        with self.at(InsertPoint.end_of(body)):
            self.add(tensor.YieldOp(value=element_at(body.args[0])))
        return self.value(tensor.GenerateOp(dynamic_extents=[length], result=shape.extent_tensor(), body=Region(body)))

    def _accumulate(self, count: Value, first: Value, step: Callable[[Value, Value], Value]) -> Value:
        zero, one = arith.index_value(self, 0), arith.index_value(self, 1)
        return add_for(self, zero, count, one, lambda at, so_far: [step(at, so_far)], [first])[0]
