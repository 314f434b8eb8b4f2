"""Products and reductions of vectors. Each combines its elements in order."""

from functools import reduce
from math import prod

from mlopt.dialects.linalg.ops import GenericOp, YieldOp, empty_payload
from mlopt.dialects.math.ops import FmaOp
from mlopt.dialects.tensor import ops as tensor
from mlopt.dialects.vector import ops as vector
from mlopt.emit.vectors.lanes import Lanes
from mlopt.ir import (
    AffineMap,
    FloatType,
    InsertPoint,
    RankedTensorType,
    Value,
)

Reduction = vector.ContractionOp | vector.MultiDimReductionOp | vector.ReductionOp


def reduction(lanes: Lanes, op: Reduction) -> Value:
    inputs: list[Value]
    if isinstance(op, vector.ContractionOp):
        inputs, maps = [op.lhs, op.rhs], list(op.indexing_maps)
    else:
        inputs = op.operands[:1]
        rank = inputs[0].rank
        reduced = op.reduction_dims if isinstance(op, vector.MultiDimReductionOp) else range(rank)
        maps = [AffineMap.identity(rank), AffineMap.of_dims(rank, (d for d in range(rank) if d not in reduced))]
    total, rank = op.acc, maps[0].num_dims
    if total is None:
        if lanes.masks:
            raise op.error("cannot be written as C: under a mask it needs an accumulator")
        items = [lanes.element(inputs[0], [lane] * rank) for lane in range(prod(inputs[0].shape))]
        return reduce(lambda a, b: lanes.combine(op.kind, a, b), items)
    is_scalar = not isinstance(total.type, RankedTensorType)
    init = (
        lanes.value(tensor.FromElementsOp.create([total], [RankedTensorType(total.type, ())])) if is_scalar else total
    )
    payload = empty_payload([*inputs, *lanes.masks, init])
    with lanes.at(InsertPoint.end_of(payload)):
        old = payload.args[-1]
        factors = [lanes.extended(factor, old.type) for factor in payload.args[: len(inputs)]]
        new = lanes.combine(op.kind, old, reduce(lambda a, b: lanes.combine("mul", a, b), factors))
        lanes.add(YieldOp(values=[lanes.either(payload.args[-2] if lanes.masks else None, new, old)]))
    maps[-1:-1] = [AffineMap.identity(rank)] * len(lanes.masks)
    kept = maps[-1].used_dims
    generic = GenericOp.of(
        [*inputs, *lanes.masks],
        [init],
        maps,
        ["parallel" if d in kept else "reduction" for d in range(rank)],
        payload,
    )
    return lanes.element(lanes.value(generic), []) if is_scalar else lanes.value(generic)


def outer_product(lanes: Lanes, op: vector.OuterProductOp, at: list[Value]) -> Value:
    lhs, rhs = lanes.element(op.lhs, at[:1]), lanes.element(op.rhs, at[1:])
    if op.acc is None:
        return lanes.combine("mul", lhs, rhs)
    old = lanes.element(op.acc, at)
    if op.kind == "add" and isinstance(old.type, FloatType):
        new = lanes.value(FmaOp(a=lhs, b=rhs, c=old))
    else:
        new = lanes.combine(op.kind, old, lanes.combine("mul", lhs, rhs))
    return lanes.either(lanes.every([lanes.element(mask, at) for mask in lanes.masks]), new, old)
