"""The loop nests that structured ops can become, besides those of `scf.for`."""

from collections.abc import Sequence
from itertools import groupby

from mlopt.convert.linalg_to_loops import LoopStyle, Range, enter_loop
from mlopt.dialects.affine.ops import AffineForOp, AffineLoadOp, AffineStoreOp
from mlopt.dialects.affine.validity import is_valid_dim, scope_of
from mlopt.dialects.linalg.ops import StructuredOp
from mlopt.dialects.scf.ops import ParallelOp
from mlopt.interfaces import constant_int
from mlopt.ir import AffineMap, Operation, Value
from mlopt.rewrite import Rewriter


class AffineLoops(LoopStyle):
    """`affine.for`, `affine.load` and `affine.store`."""

    def suited_to(self, op: StructuredOp, ranges: Sequence[Range]) -> LoopStyle:
        scope = scope_of(op)
        return self if all(is_valid_dim(upper, scope) for _, upper, _ in ranges) else LoopStyle()

    def open_loops(self, op: StructuredOp, ranges: Sequence[Range], rewriter: Rewriter) -> list[Value]:
        counters: list[Value] = []
        for lower, upper, _ in ranges:
            if (size := constant_int(upper)) is not None:
                loop = AffineForOp.of(AffineMap.constant(0), [], AffineMap.constant(size), [])
            else:
                loop = AffineForOp.of(AffineMap.identity(1), [lower], AffineMap.identity(1), [upper])
            counters += enter_loop(loop, rewriter)
        return counters

    def load(self, buffer: Value, indices: Sequence[Value]) -> Operation:
        return AffineLoadOp.of(buffer, indices)

    def store(self, value: Value, buffer: Value, indices: Sequence[Value]) -> Operation:
        return AffineStoreOp.of(value, buffer, indices)


class ParallelLoops(LoopStyle):
    """One `scf.parallel` for each run of parallel dimensions, and an `scf.for` for each other dimension."""

    def open_loops(self, op: StructuredOp, ranges: Sequence[Range], rewriter: Rewriter) -> list[Value]:
        counters: list[Value] = []
        for kind, dims in groupby(range(len(ranges)), key=op.iterators.__getitem__):
            run = [ranges[dim] for dim in dims]
            if kind == "parallel":
                counters += enter_loop(ParallelOp.of(*zip(*run, strict=True)), rewriter)
            else:
                counters += super().open_loops(op, run, rewriter)
        return counters
