"""What each op of the vector dialect puts in each element."""

from collections.abc import Callable, Sequence
from functools import reduce

from mlopt.convert.forall import close_nest, open_nest
from mlopt.dialects.common.sizes import size_of
from mlopt.dialects.linalg.tabulate import tabulate
from mlopt.dialects.math.ops import FmaOp
from mlopt.dialects.memref import ops as memref
from mlopt.dialects.tensor import ops as tensor
from mlopt.dialects.vector import ops as vector
from mlopt.emit.vectors.lanes import Lanes
from mlopt.emit.vectors.reductions import outer_product, reduction
from mlopt.interfaces import Mixed
from mlopt.ir import (
    Operation,
    RankedTensorType,
    Value,
)

Transfer = vector.TransferReadOp | vector.TransferWriteOp


def results_of(lanes: Lanes, op: Operation) -> list[Value]:
    match op:
        case vector.TransferWriteOp():
            return _write(lanes, op, op.value_to_store, lambda at: _transferred(lanes, op, at))
        case vector.StoreOp() | vector.MaskedStoreOp():
            return _write(lanes, op, op.value_to_store, lambda at: _contiguous(lanes, op, at))
        case vector.ContractionOp() | vector.MultiDimReductionOp() | vector.ReductionOp():
            return [reduction(lanes, op)]
        case vector.FMAOp():
            return [lanes.value(FmaOp(a=op.lhs, b=op.rhs, c=op.acc))]
        case vector.FromElementsOp():
            return [lanes.value(tensor.FromElementsOp.create(op.elements, op.result_types))]
        case vector.VectorScaleOp():
            return [lanes.number(1)]
    if len(op.results) != 1:
        raise op.error("cannot be written as C: it has no counterpart in C")
    if not isinstance(type := op.results[0].type, RankedTensorType):
        return [_element(lanes, op, [])]
    return [
        tabulate(lanes, lanes.value(tensor.EmptyOp.of(type.shape, type.element)), lambda at: _element(lanes, op, at))
    ]


def _element(lanes: Lanes, op: Operation, at: list[Value]) -> Value:
    match op:
        case vector.TransferReadOp():
            return _read(lanes, op.base, *_transferred(lanes, op, at), op.padding)
        case vector.LoadOp():
            return lanes.element(op.base, _contiguous(lanes, op, at)[0])
        case vector.MaskedLoadOp():
            return _read(lanes, op.base, *_contiguous(lanes, op, at), lanes.element(op.pass_thru, at))
        case vector.BroadcastOp() if isinstance(op.source.type, RankedTensorType):
            pairs = zip(op.source.shape, at[len(at) - op.source.rank :], strict=True)
            return lanes.element(op.source, [0 if size == 1 else index for size, index in pairs])
        case vector.BroadcastOp():
            return op.source
        case vector.ExtractOp():
            return lanes.element(op.source, [*map(lanes.unless_poison, op.position), *at][: op.source.rank])
        case vector.InsertOp():
            is_here = lanes.every([lanes.compare("eq", *pair) for pair in zip(at, op.position, strict=False)])
            return lanes.either(
                is_here, lanes.element(op.value_to_store, at[len(op.position) :]), lanes.element(op.dest, at)
            )
        case vector.ExtractStridedSliceOp():
            return lanes.element(op.source, [*map(lanes.plus, at, op.offsets), *at[len(op.offsets) :]])
        case vector.InsertStridedSliceOp():
            part = op.value_to_store
            inside = [lanes.plus(index, -offset) for index, offset in zip(at, op.offsets, strict=True)]
            sizes = (1,) * (len(at) - part.rank) + part.shape
            tests = [lanes.compare("ult", *pair) for pair in zip(inside, sizes, strict=True)]
            return _read(lanes, part, inside[len(at) - part.rank :], tests, lanes.element(op.dest, at))
        case vector.TransposeOp():
            return lanes.element(op.vector, [at[op.permutation.index(dim)] for dim in range(len(at))])
        case vector.ShapeCastOp():
            return lanes.element(op.source, lanes.reshaped(at, op.result.shape, op.source.shape))
        case vector.StepOp():
            return at[0]
        case vector.CreateMaskOp() | vector.ConstantMaskOp():
            ends: Sequence[Mixed] = op.sizes if isinstance(op, vector.CreateMaskOp) else op.mask_dim_sizes
            below = [lanes.compare("slt", *pair) for pair in zip(at or [lanes.number(0)], ends, strict=True)]
            return reduce(lanes.both, below)
        case vector.OuterProductOp():
            return outer_product(lanes, op, at)
    raise op.error("cannot be written as C: it has no counterpart in C")


def _transferred(lanes: Lanes, op: Transfer, at: list[Value]) -> tuple[list[Value], list[Value]]:
    """Where a lane lies in the base, and the conditions under which it is switched on."""
    indices, tests, steps = list[Value](op.indices), [], {}
    for dim, lane, in_bounds in zip(op.permutation_map.dim_positions, at, op.in_bounds, strict=True):
        if dim is not None:
            indices[dim], steps[dim] = lanes.plus(lane, indices[dim]), lane
            tests += [] if in_bounds else [lanes.compare("slt", indices[dim], size_of(lanes, op.base, dim))]
    masks = [*lanes.masks, *filter(None, [op.mask])]
    return indices, tests + [
        lanes.element(mask, [steps[dim] for dim in sorted(steps)] or [0] * mask.rank) for mask in masks
    ]


def _contiguous(
    lanes: Lanes, op: vector.LoadOp | vector.StoreOp | vector.MaskedLoadOp | vector.MaskedStoreOp, at: list[Value]
) -> tuple[list[Value], list[Value]]:
    fixed = max(len(op.indices) - len(at), 0)
    tests = [] if isinstance(op, vector.LoadOp | vector.StoreOp) else [lanes.element(op.mask, at)]
    return [*op.indices[:fixed], *map(lanes.plus, at, op.indices[fixed:])], tests


def _read(lanes: Lanes, base: Value, indices: Sequence[Value], tests: list[Value], otherwise: Value) -> Value:
    return lanes.guarded(tests, lambda: [lanes.element(base, indices)], [otherwise])[0]


def _write(
    lanes: Lanes,
    op: vector.TransferWriteOp | vector.StoreOp | vector.MaskedStoreOp,
    source: Value,
    locate: Callable[[list[Value]], tuple[list[Value], list[Value]]],
) -> list[Value]:
    bounds = [(lanes.number(0), lanes.number(size), lanes.number(1)) for size in source.shape]
    loops, carried = open_nest(bounds, [op.base] * len(op.results), lanes)
    at: list[Value] = [loop.induction_variable for loop in loops]
    indices, tests = locate(at)

    def store() -> list[Value]:
        if carried:
            return [lanes.value(tensor.InsertOp(scalar=lanes.element(source, at), dest=carried[0], indices=indices))]
        lanes.add(memref.StoreOp(value=lanes.element(source, at), memref=op.base, indices=indices))
        return []

    return list(close_nest(loops, lanes.guarded(tests, store, carried), lanes))
