"""The cuts of linalg ops. Those of structured ops follow from the indexing maps, for named ops and generics alike."""

from collections.abc import Sequence
from dataclasses import dataclass

from mlopt.dialects.arith.ops import AddIOp, index_value
from mlopt.dialects.linalg.ops import IndexOp, SoftmaxOp, StructuredOp
from mlopt.fitting.tiling.cuts import AnyCut, Cut, Link, Tile, resized
from mlopt.ir import (
    AffineBinary,
    AffineConstant,
    AffineDim,
    AffineExpr,
    Builder,
    InsertPoint,
    Operation,
    Value,
)
from mlopt.limits import temporary_cache
from mlopt.rewrite import Rewriter


@dataclass(frozen=True, eq=False)
class _LoopCut(Cut[StructuredOp]):
    loop: int

    def build(self, rewriter: Rewriter, tile: Tile) -> Sequence[Value]:
        results = super().build(rewriter, tile)
        new = results[0].op
        assert isinstance(new, StructuredOp)
        for index in [op for op in new.payload if isinstance(op, IndexOp) and op.dim == self.loop]:
            with rewriter.at(InsertPoint.before(new)):
                start, uses = index_value(rewriter, tile.start()), index.result.uses
            moved = Builder(InsertPoint.after(index), index.loc).value(AddIOp(lhs=index.result, rhs=start))
            for use in uses:
                use.set(moved)
        return results


def cut_structured(op: StructuredOp, result: int, dim: int) -> AnyCut | None:
    """Iterations that differ in this loop write different elements of every init, so no sum is split."""
    written = [op.maps[init.index].dim_positions for init in op.init_uses]
    loop = written[result][dim]
    if loop is None or any(loop not in loops for loops in written):
        return None
    return _cut_loop(op, loop, [loops.index(loop) for loops in written])


def cut_across_sum(op: Operation) -> AnyCut | None:
    """The cut of a plain op along its outermost reduction. That of any other would reorder the sum."""
    if not isinstance(op, StructuredOp) or not op.results:
        return None
    written = [op.maps[init.index] for init in op.init_uses]
    is_simple = all(set(it.dim_positions) - {None} == it.used_dims == written[0].used_dims for it in written)
    summed = [loop for loop, size in enumerate(op.static_loop_sizes) if size > 1 and loop not in written[0].used_dims]
    return _cut_loop(op, summed[0], []) if summed and is_simple else None


def _cut_loop(op: StructuredOp, loop: int, dims: Sequence[int]) -> AnyCut | None:
    sizes, links = op.static_loop_sizes, list[Link | None]()
    for indexing in op.maps:
        found = [(dim, expr) for dim, expr in enumerate(indexing.results) if loop in _loops_of(expr)]
        link = _link(*found[0], loop, sizes) if len(found) == 1 else None
        if found and link is None:
            return None
        links.append(link)
    return _LoopCut(op, sizes[loop], links, dims, loop)


@temporary_cache
def _loops_of(expr: AffineExpr) -> set[int]:
    return {leaf.position for leaf in expr.walk() if isinstance(leaf, AffineDim)}


@temporary_cache
def _link(dim: int, expr: AffineExpr, loop: int, sizes: tuple[int, ...]) -> Link | None:
    """For an index that is linear and rises with `loop`. The other loops widen the interval: that is the halo."""
    if any(isinstance(part, AffineBinary) and not _is_linear(part) for part in expr.walk()):
        return None

    def at(point: Sequence[int]) -> int:
        value = expr.substitute(list(map(AffineConstant, point)))
        assert isinstance(value, AffineConstant)
        return value.value

    origin = [0] * len(sizes)
    slopes = [at(resized(origin, each, 1)) - at(origin) for each in range(len(sizes))]
    furthest = at(resized([size - 1 if slope > 0 else 0 for size, slope in zip(sizes, slopes, strict=True)], loop, 0))
    return Link(dim, slopes[loop], beyond=furthest + 1 - slopes[loop]) if slopes[loop] > 0 else None


def _is_linear(expr: AffineBinary) -> bool:
    return expr.kind == "+" or (expr.kind == "*" and isinstance(expr.rhs, AffineConstant))


def cut_softmax(op: SoftmaxOp, result: int, dim: int) -> AnyCut | None:
    return None if dim == op.dimension else Cut(op, op.input.shape[dim], [Link(dim), Link(dim)], [dim])
