"""Vectors as small tensors. C has no vector types, and arrays on the stack would be memory outside the arena.

Every vector is retyped first, so that loops, branches and elementwise ops need no rule. Each op of the vector dialect
is then replaced by one that says what each element is.
"""

from collections.abc import Callable, Sequence
from functools import reduce
from math import prod
from typing import Literal

from mlopt.convert.forall import close_nest, open_nest
from mlopt.dialects.affine.ops import AffineApplyOp
from mlopt.dialects.arith import ops as arith
from mlopt.dialects.common.sizes import size_of
from mlopt.dialects.func.ops import FuncOp
from mlopt.dialects.linalg.ops import GenericOp, YieldOp, empty_payload
from mlopt.dialects.linalg.tabulate import tabulate
from mlopt.dialects.math.ops import FmaOp
from mlopt.dialects.memref import ops as memref
from mlopt.dialects.scf import ops as scf
from mlopt.dialects.tensor import ops as tensor
from mlopt.dialects.ub.ops import PoisonOp
from mlopt.dialects.vector import ops as vector
from mlopt.interfaces import Mixed
from mlopt.ir import (
    AffineDim,
    AffineExpr,
    AffineMap,
    DenseElementsAttr,
    FloatType,
    FunctionType,
    InsertPoint,
    MemRefType,
    Operation,
    RankedTensorType,
    ShapedType,
    Type,
    Value,
    VectorType,
    element_type,
)
from mlopt.rewrite import Rewriter

Transfer = vector.TransferReadOp | vector.TransferWriteOp
Reduction = vector.ContractionOp | vector.MultiDimReductionOp | vector.ReductionOp

# fmt: off
_INTEGER_KINDS = {
    "add": arith.AddIOp, "mul": arith.MulIOp, "and": arith.AndIOp, "or": arith.OrIOp, "xor": arith.XOrIOp,
    "minsi": arith.MinSIOp, "minui": arith.MinUIOp, "maxsi": arith.MaxSIOp, "maxui": arith.MaxUIOp,
}
_FLOAT_KINDS = {
    "add": arith.AddFOp, "mul": arith.MulFOp, "minnumf": arith.MinNumFOp, "maxnumf": arith.MaxNumFOp,
    "minimumf": arith.MinimumFOp, "maximumf": arith.MaximumFOp,
}
# fmt: on


def vectors_to_tensors(module: Operation) -> None:
    ops = module.walk_postorder()
    for op in ops:
        _retype(op)
    for op in ops:
        if isinstance(op, vector.MaskOp):
            _unmask(op, _Lowering(op))
        elif isinstance(op, PoisonOp) and isinstance(op.result.type, RankedTensorType):
            Rewriter().move_before(op).replace(op, tensor.EmptyOp.of(op.result.shape, op.result.type.element))
        elif op.dialect == "vector" and not isinstance(op, vector.YieldOp):
            lowering = _Lowering(op)
            lowering.replace(op, lowering.results_of(op))


def _as_tensor(type: Type) -> Type:
    return RankedTensorType(type.element, type.shape) if isinstance(type, VectorType) else type


def _retype(op: Operation) -> None:
    for value in (*op.results, *(arg for region in op.regions for block in region.blocks for arg in block.args)):
        if isinstance(value.type, ShapedType) and isinstance(value.type.element, VectorType):
            raise op.error(f"cannot be written as C: C has no type for '{value.type.element}'")
        if isinstance(value.type, VectorType):
            value.set_type(_as_tensor(value.type))
    if isinstance(op, arith.ConstantOp) and isinstance(op.value, DenseElementsAttr):
        op.value = op.value.replace(type=_as_tensor(op.value.type))
    elif isinstance(op, FuncOp):
        signature = op.signature
        op.function_type = FunctionType(*(tuple(map(_as_tensor, it)) for it in (signature.inputs, signature.results)))


def _unmask(op: vector.MaskOp, lowering: "_Lowering") -> None:
    """The op inside has taken the mask into account."""
    body = op.mask_region.entry
    results = body.terminator.operands
    body.terminator.erase()
    lowering.inline_block(body, InsertPoint.before(op), [])
    if op.passthru:
        results[0] = lowering.value(arith.SelectOp(condition=op.mask, true_value=results[0], false_value=op.passthru))
    lowering.replace(op, results)


class _Lowering(Rewriter):
    def __init__(self, op: Operation) -> None:
        super().__init__()
        self.move_before(op)
        self._masks = [op.parent.mask] if isinstance(op.parent, vector.MaskOp) else []

    def results_of(self, op: Operation) -> list[Value]:
        match op:
            case vector.TransferWriteOp():
                return self._write(op, op.value_to_store, lambda at: self._transferred(op, at))
            case vector.StoreOp() | vector.MaskedStoreOp():
                return self._write(op, op.value_to_store, lambda at: self._contiguous(op, at))
            case vector.ContractionOp() | vector.MultiDimReductionOp() | vector.ReductionOp():
                return [self._reduction(op)]
            case vector.FMAOp():
                return [self.value(FmaOp(a=op.lhs, b=op.rhs, c=op.acc))]
            case vector.FromElementsOp():
                return [self.value(tensor.FromElementsOp.create(op.elements, op.result_types))]
            case vector.VectorScaleOp():
                return [self._index(1)]
        if len(op.results) != 1:
            raise op.error("cannot be written as C: it has no counterpart in C")
        if not isinstance(type := op.results[0].type, RankedTensorType):
            return [self._element(op, [])]
        return [
            tabulate(self, self.value(tensor.EmptyOp.of(type.shape, type.element)), lambda at: self._element(op, at))
        ]

    def _element(self, op: Operation, at: list[Value]) -> Value:
        match op:
            case vector.TransferReadOp():
                return self._read(op.base, *self._transferred(op, at), op.padding)
            case vector.LoadOp():
                return self._at(op.base, self._contiguous(op, at)[0])
            case vector.MaskedLoadOp():
                return self._read(op.base, *self._contiguous(op, at), self._at(op.pass_thru, at))
            case vector.BroadcastOp() if isinstance(op.source.type, RankedTensorType):
                pairs = zip(op.source.shape, at[len(at) - op.source.rank :], strict=True)
                return self._at(op.source, [0 if size == 1 else index for size, index in pairs])
            case vector.BroadcastOp():
                return op.source
            case vector.ExtractOp():
                return self._at(op.source, [*map(self._unless_poison, op.position), *at][: op.source.rank])
            case vector.InsertOp():
                is_here = self._all([self._compare("eq", *pair) for pair in zip(at, op.position, strict=False)])
                return self._either(is_here, self._at(op.value_to_store, at[len(op.position) :]), self._at(op.dest, at))
            case vector.ExtractStridedSliceOp():
                return self._at(op.source, [*map(self._sum, at, op.offsets), *at[len(op.offsets) :]])
            case vector.InsertStridedSliceOp():
                part = op.value_to_store
                inside = [self._sum(index, -offset) for index, offset in zip(at, op.offsets, strict=True)]
                sizes = (1,) * (len(at) - part.rank) + part.shape
                tests = [self._compare("ult", *pair) for pair in zip(inside, sizes, strict=True)]
                return self._read(part, inside[len(at) - part.rank :], tests, self._at(op.dest, at))
            case vector.TransposeOp():
                return self._at(op.vector, [at[op.permutation.index(dim)] for dim in range(len(at))])
            case vector.ShapeCastOp():
                return self._at(op.source, self._reshaped(at, op.result.shape, op.source.shape))
            case vector.StepOp():
                return at[0]
            case vector.CreateMaskOp() | vector.ConstantMaskOp():
                ends: Sequence[Mixed] = op.sizes if isinstance(op, vector.CreateMaskOp) else op.mask_dim_sizes
                below = [self._compare("slt", *pair) for pair in zip(at or [self._index(0)], ends, strict=True)]
                return reduce(self._both, below)
            case vector.OuterProductOp():
                return self._outer_product(op, at)
        raise op.error("cannot be written as C: it has no counterpart in C")

    # Memory

    def _transferred(self, op: Transfer, at: list[Value]) -> tuple[list[Value], list[Value]]:
        """Where a lane lies in the base, and the conditions under which it is switched on."""
        indices, tests, lanes = list[Value](op.indices), [], {}
        for dim, lane, in_bounds in zip(op.permutation_map.dim_positions, at, op.in_bounds, strict=True):
            if dim is not None:
                indices[dim], lanes[dim] = self._sum(lane, indices[dim]), lane
                tests += [] if in_bounds else [self._compare("slt", indices[dim], size_of(self, op.base, dim))]
        masks = [*self._masks, *filter(None, [op.mask])]
        return indices, tests + [
            self._at(mask, [lanes[dim] for dim in sorted(lanes)] or [0] * mask.rank) for mask in masks
        ]

    def _contiguous(
        self, op: vector.LoadOp | vector.StoreOp | vector.MaskedLoadOp | vector.MaskedStoreOp, at: list[Value]
    ) -> tuple[list[Value], list[Value]]:
        fixed = max(len(op.indices) - len(at), 0)
        tests = [] if isinstance(op, vector.LoadOp | vector.StoreOp) else [self._at(op.mask, at)]
        return [*op.indices[:fixed], *map(self._sum, at, op.indices[fixed:])], tests

    def _read(self, base: Value, indices: Sequence[Value], tests: list[Value], otherwise: Value) -> Value:
        return self._guarded(tests, lambda: [self._at(base, indices)], [otherwise])[0]

    def _write(
        self,
        op: vector.TransferWriteOp | vector.StoreOp | vector.MaskedStoreOp,
        source: Value,
        locate: Callable[[list[Value]], tuple[list[Value], list[Value]]],
    ) -> list[Value]:
        bounds = [(self._index(0), self._index(size), self._index(1)) for size in source.shape]
        loops, carried = open_nest(bounds, [op.base] * len(op.results), self)
        at: list[Value] = [loop.induction_variable for loop in loops]
        indices, tests = locate(at)

        def store() -> list[Value]:
            if carried:
                return [self.value(tensor.InsertOp(scalar=self._at(source, at), dest=carried[0], indices=indices))]
            self.add(memref.StoreOp(value=self._at(source, at), memref=op.base, indices=indices))
            return []

        return list(close_nest(loops, self._guarded(tests, store, carried), self))

    def _guarded(self, tests: list[Value], act: Callable[[], list[Value]], otherwise: Sequence[Value]) -> list[Value]:
        if not tests:
            return act()
        branch = self.add(scf.IfOp.of(reduce(self._both, tests), [value.type for value in otherwise]))
        with self.at(InsertPoint.start_of(branch.then_region.entry)):
            if values := act():
                self.add(scf.YieldOp(values=values))
                self.point = InsertPoint.start_of(branch.else_region.entry)
                self.add(scf.YieldOp(values=otherwise))
        return list(branch.results)

    # Products and reductions

    def _reduction(self, op: Reduction) -> Value:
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
            if self._masks:
                raise op.error("cannot be written as C: under a mask it needs an accumulator")
            items = [self._at(inputs[0], [lane] * rank) for lane in range(prod(inputs[0].shape))]
            return reduce(lambda a, b: self._combine(op.kind, a, b), items)
        is_scalar = not isinstance(total.type, RankedTensorType)
        init = (
            self.value(tensor.FromElementsOp.create([total], [RankedTensorType(total.type, ())]))
            if is_scalar
            else total
        )
        payload = empty_payload([*inputs, *self._masks, init])
        with self.at(InsertPoint.end_of(payload)):
            old = payload.args[-1]
            factors = [self._extended(factor, old.type) for factor in payload.args[: len(inputs)]]
            new = self._combine(op.kind, old, reduce(lambda a, b: self._combine("mul", a, b), factors))
            self.add(YieldOp(values=[self._either(payload.args[-2] if self._masks else None, new, old)]))
        maps[-1:-1] = [AffineMap.identity(rank)] * len(self._masks)
        kept = maps[-1].used_dims
        generic = GenericOp.of(
            [*inputs, *self._masks],
            [init],
            maps,
            ["parallel" if d in kept else "reduction" for d in range(rank)],
            payload,
        )
        return self._at(self.value(generic), []) if is_scalar else self.value(generic)

    def _outer_product(self, op: vector.OuterProductOp, at: list[Value]) -> Value:
        lhs, rhs = self._at(op.lhs, at[:1]), self._at(op.rhs, at[1:])
        if op.acc is None:
            return self._combine("mul", lhs, rhs)
        old = self._at(op.acc, at)
        if op.kind == "add" and isinstance(old.type, FloatType):
            new = self.value(FmaOp(a=lhs, b=rhs, c=old))
        else:
            new = self._combine(op.kind, old, self._combine("mul", lhs, rhs))
        return self._either(self._all([self._at(mask, at) for mask in self._masks]), new, old)

    def _combine(self, kind: str, a: Value, b: Value) -> Value:
        if isinstance(a.type, FloatType):
            return self.value(_FLOAT_KINDS[kind](lhs=a, rhs=b))
        return self.value(_INTEGER_KINDS[kind](lhs=a, rhs=b))

    def _extended(self, value: Value, type: Type) -> Value:
        extend = arith.ExtFOp if isinstance(element_type(type), FloatType) else arith.ExtSIOp
        return value if value.type is type else self.value(extend(source=value, result=type))

    # Scalars

    def _at(self, source: Value, indices: Sequence[Mixed]) -> Value:
        """A scalar is its own only element."""
        if isinstance(source.type, MemRefType):
            return self.value(memref.LoadOp(memref=source, indices=[*map(self._index, indices)]))
        if isinstance(source.type, RankedTensorType):
            return self.value(tensor.ExtractOp(tensor=source, indices=[*map(self._index, indices)]))
        return source

    def _reshaped(self, at: list[Value], shape: Sequence[int], into: Sequence[int]) -> list[Mixed]:
        if not at:
            return [0] * len(into)
        terms: list[AffineExpr] = [AffineDim(dim) * prod(shape[dim + 1 :]) for dim in range(len(at))]
        position = reduce(lambda a, b: a + b, terms)
        digits = (position // prod(into[dim + 1 :]) % size for dim, size in enumerate(into))
        return [self.value(AffineApplyOp.of(AffineMap(len(at), 0, (digit,)), at)) for digit in digits]

    def _index(self, index: Mixed) -> Value:
        return arith.index_value(self, index)

    def _unless_poison(self, index: Mixed) -> Value:
        """The position -1 gives poison, for which any element will do."""
        return self.value(arith.MaxSIOp(lhs=self._index(index), rhs=self._index(0)))

    def _sum(self, a: Value, b: Mixed) -> Value:
        return self.value(arith.AddIOp(lhs=a, rhs=self._index(b)))

    def _compare(self, predicate: Literal["eq", "slt", "ult"], a: Value, b: Mixed) -> Value:
        return self.value(arith.CmpIOp(predicate=predicate, lhs=a, rhs=self._index(b)))

    def _both(self, a: Value, b: Value) -> Value:
        return self.value(arith.AndIOp(lhs=a, rhs=b))

    def _all(self, tests: Sequence[Value]) -> Value | None:
        return reduce(self._both, tests) if tests else None

    def _either(self, condition: Value | None, a: Value, b: Value) -> Value:
        """No condition counts as true."""
        return self.value(arith.SelectOp(condition=condition, true_value=a, false_value=b)) if condition else a
