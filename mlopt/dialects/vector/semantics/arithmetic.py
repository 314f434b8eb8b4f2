"""Products, reductions and scans. Each combines its elements in order."""

import numpy as np

from mlopt.dialects.vector import ops
from mlopt.dialects.vector.semantics.masks import enclosing_mask
from mlopt.interp import Data, Machine, Runtime, chosen, computed, index_data, joined, lanewise, semantics
from mlopt.interp.elementwise import define_elementwise
from mlopt.interp.indexing import apply_map, grid
from mlopt.interp.kernels import FMA
from mlopt.interp.numbers import Floats
from mlopt.interp.reductions import Combiner

define_elementwise("vector", {"fma": FMA})


@semantics
@lanewise
def vscale(op: ops.VectorScaleOp, run: Machine) -> Data:
    return index_data(1)


@semantics
def step(op: ops.StepOp, run: Machine) -> Data:
    return index_data(np.arange(op.result.type.shape[0]))


@semantics
def reduction(op: ops.ReductionOp, run: Machine) -> Data:
    combine, items = Combiner(run, op.kind, run.numbers(op.dest.type)), run.data(op.vector).reshape([-1])
    return combine.fold(run.data(op.acc) if op.acc else combine.neutral, items, [0], enclosing_mask(op, run))


@semantics
def multi_reduction(op: ops.MultiDimReductionOp, run: Machine) -> Data:
    combine = Combiner(run, op.kind, run.numbers(op.dest.type))
    return combine.fold(run.data(op.acc), run.data(op.source), sorted(op.reduction_dims), enclosing_mask(op, run))


@semantics
def scan(op: ops.ScanOp, run: Machine) -> list[Runtime]:
    combine, source = Combiner(run, op.kind, run.numbers(op.source.type)), run.data(op.source)
    source = source.moved(lambda array: np.moveaxis(array, op.reduction_dim, 0))
    rows = [source.read(row) for row in range(source.shape[0])]
    totals = [rows[0] if op.inclusive else run.data(op.initial_value)]
    for row in rows[1:] if op.inclusive else rows[:-1]:
        totals.append(combine(totals[-1], row))
    return [joined(lambda arrays: np.stack(arrays, op.reduction_dim), totals), totals[-1]]


@semantics
def outer_product(op: ops.OuterProductOp, run: Machine) -> Data:
    numbers, rhs = run.numbers(op.result.type), run.data(op.rhs)
    lhs = run.data(op.lhs).reshape([-1, 1] if rhs.shape else [-1])
    product = Combiner(run, "mul", numbers)(lhs, rhs)
    if op.acc is None:
        return product
    acc, mask = run.data(op.acc), enclosing_mask(op, run)
    if op.kind != "add" or not isinstance(numbers, Floats):
        return Combiner(run, op.kind, numbers)(acc, product, mask)
    fused = FMA.apply(run, numbers, lhs, rhs, acc)
    return fused if mask is None else chosen(mask, fused, acc)


@semantics
def contract(op: ops.ContractionOp, run: Machine) -> Data:
    numbers, (*operand_maps, result_map) = run.numbers(op.result.type), op.indexing_maps
    shape = op.mask_type.shape
    factors = []
    for value, map in zip((op.lhs, op.rhs), operand_maps, strict=True):
        factor = run.data(value).read(tuple(apply_map(map, grid(shape))))
        factors.append(computed(numbers.wrap(run.numbers(value.type).signed(factor.array)), [factor]))
    kept = [dim for dim in result_map.dim_positions if dim is not None]
    order = [*(dim for dim in range(len(shape)) if dim not in kept), *kept]
    products, mask = Combiner(run, "mul", numbers)(*factors).broadcast(shape), enclosing_mask(op, run)
    reduced = list(range(len(shape) - len(kept)))
    combine = Combiner(run, op.kind, numbers)
    return combine.fold(run.data(op.acc), products.transpose(order), reduced, mask and mask.transpose(order))
