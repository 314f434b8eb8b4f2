"""Building the ops that compute one element of a vector."""

from collections.abc import Callable, Sequence
from functools import reduce
from math import prod
from typing import Literal

from mlopt.dialects.affine.ops import AffineApplyOp
from mlopt.dialects.arith import ops as arith
from mlopt.dialects.memref import ops as memref
from mlopt.dialects.scf.building import add_if
from mlopt.dialects.tensor import ops as tensor
from mlopt.dialects.vector import ops as vector
from mlopt.dialects.vector.combining import FLOAT_COMBINERS, INTEGER_COMBINERS
from mlopt.interfaces import Mixed
from mlopt.ir import (
    AffineDim,
    AffineExpr,
    AffineMap,
    FloatType,
    MemRefType,
    Operation,
    RankedTensorType,
    Type,
    Value,
    element_type,
    types_of,
)
from mlopt.rewrite import Rewriter


class Lanes(Rewriter):
    """Adds ops before `op`. `masks` holds that of the `vector.mask` around it, if there is one."""

    def __init__(self, op: Operation) -> None:
        super().__init__()
        self.move_before(op)
        self.masks = [op.parent.mask] if isinstance(op.parent, vector.MaskOp) else []

    def guarded(self, tests: list[Value], act: Callable[[], list[Value]], otherwise: Sequence[Value]) -> list[Value]:
        if not tests:
            return act()
        return [*add_if(self, reduce(self.both, tests), act, lambda: otherwise, types=types_of(otherwise))]

    def combine(self, kind: str, a: Value, b: Value) -> Value:
        combiners = FLOAT_COMBINERS if isinstance(a.type, FloatType) else INTEGER_COMBINERS
        return self.value(combiners[kind](lhs=a, rhs=b))

    def extended(self, value: Value, type: Type) -> Value:
        extend = arith.ExtFOp if isinstance(element_type(type), FloatType) else arith.ExtSIOp
        return value if value.type is type else self.value(extend(source=value, result=type))

    def element(self, source: Value, indices: Sequence[Mixed]) -> Value:
        """A scalar is its own only element."""
        if isinstance(source.type, MemRefType):
            return self.value(memref.LoadOp(memref=source, indices=[*map(self.number, indices)]))
        if isinstance(source.type, RankedTensorType):
            return self.value(tensor.ExtractOp(tensor=source, indices=[*map(self.number, indices)]))
        return source

    def reshaped(self, at: list[Value], shape: Sequence[int], into: Sequence[int]) -> list[Mixed]:
        if not at:
            return [0] * len(into)
        terms: list[AffineExpr] = [AffineDim(dim) * prod(shape[dim + 1 :]) for dim in range(len(at))]
        position = reduce(lambda a, b: a + b, terms)
        digits = (position // prod(into[dim + 1 :]) % size for dim, size in enumerate(into))
        return [self.value(AffineApplyOp.of(AffineMap(len(at), 0, (digit,)), at)) for digit in digits]

    def number(self, index: Mixed) -> Value:
        return arith.index_value(self, index)

    def unless_poison(self, index: Mixed) -> Value:
        """The position -1 gives poison, for which any element will do."""
        return self.value(arith.MaxSIOp(lhs=self.number(index), rhs=self.number(0)))

    def plus(self, a: Value, b: Mixed) -> Value:
        return self.value(arith.AddIOp(lhs=a, rhs=self.number(b)))

    def compare(self, predicate: Literal["eq", "slt", "ult"], a: Value, b: Mixed) -> Value:
        return self.value(arith.CmpIOp(predicate=predicate, lhs=a, rhs=self.number(b)))

    def both(self, a: Value, b: Value) -> Value:
        return self.value(arith.AndIOp(lhs=a, rhs=b))

    def every(self, tests: Sequence[Value]) -> Value | None:
        return reduce(self.both, tests) if tests else None

    def either(self, condition: Value | None, a: Value, b: Value) -> Value:
        """No condition counts as true."""
        return self.value(arith.SelectOp(condition=condition, true_value=a, false_value=b)) if condition else a
