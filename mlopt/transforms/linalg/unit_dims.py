"""Drops the loops that run once, and the dimensions of size one that they index.

Each op gets operands without those dimensions, and its results get them back. Between two such ops the two steps
cancel. The loops that remain keep their order, and so do sums.
"""

from collections.abc import Collection, Sequence

from mlopt.dialects.arith.ops import index_value
from mlopt.dialects.common.sizes import size_of
from mlopt.dialects.common.slices import without_dims
from mlopt.dialects.linalg.ops import GenericOp, StructuredOp, loop_sources, shape_of
from mlopt.dialects.tensor.ops import EmptyOp, PadOp
from mlopt.dialects.tensor.padding import is_uniform, margins, pad_like
from mlopt.ir import DYNAMIC, AffineConstant, AffineDim, AffineExpr, AffineMap, Operation, Value
from mlopt.rewrite import Rewriter, apply_patterns
from mlopt.transforms.linalg import rank_reduction
from mlopt.transforms.linalg.operands import move_inits_to_inputs
from mlopt.transforms.linalg.payloads import loop_index, replace_indices, with_loops
from mlopt.transforms.linalg.rank_reduction import can_drop_dims, drop_dims, restore_dims, restore_dims_into
from mlopt.transforms.pattern_sets import EMPTY_TENSORS, FILLS, RESHAPES, in_order
from mlopt.transforms.result_dims import dim_patterns

_ZERO = AffineConstant(0)


class UnitDimsPolicy:
    """Which unit dimensions go, and how. The answers here are those of `--linalg-fold-unit-extent-dims`."""

    share_sizes = False
    """Compute each dynamic size once. Otherwise a chain of pads leaves arithmetic that is quadratic in its length."""

    def __init__(self, use_slices: bool = False, move_inits: bool = True) -> None:
        self.use_slices = use_slices
        """Change ranks with rank-reducing slices, not with reshapes."""
        self.move_inits = move_inits
        """Afterwards, make an input of each init that an elementwise `linalg.generic` reads."""

    def droppable(self, op: StructuredOp | PadOp) -> Collection[int]:
        """The loops, or the dimensions of a pad, that may go if their size is one. With none, the op stays as it is."""
        if isinstance(op, PadOp):
            return range(op.source.type.rank)
        return range(len(op.iterators)) if isinstance(op, GenericOp) and op.maps else ()


def fold_unit_extent_dims(root: Operation, policy: UnitDimsPolicy) -> None:
    rewriter = Rewriter()
    for op in root.walk_postorder():
        if isinstance(op, StructuredOp) and op is not root:
            drop_unit_loops(rewriter, op, policy)
        elif isinstance(op, PadOp):
            drop_unit_pad_dims(rewriter, op, policy)
    patterns = [
        *([move_inits_to_inputs] if policy.move_inits else []),
        *([] if policy.use_slices else [*rank_reduction.SLICE_PATTERNS, *RESHAPES]),
        *FILLS,
        *EMPTY_TENSORS,
        *rank_reduction.EMPTY_TENSOR_PATTERNS,
        *dim_patterns(policy.share_sizes),
    ]
    apply_patterns(root, in_order(patterns))


def drop_unit_loops(rewriter: Rewriter, op: StructuredOp, policy: UnitDimsPolicy) -> StructuredOp | None:
    """Replace `op`, named or generic, by one without unit dimensions. Returns that, or None if nothing changed."""
    if not (droppable := policy.droppable(op)):
        return None
    sizes = op.static_loop_sizes
    kept = [loop for loop, size in enumerate(sizes) if size != 1 or loop not in droppable]
    loops = [AffineDim(kept.index(loop)) if loop in kept else _ZERO for loop in range(len(sizes))]
    maps, dropped = [], []
    for indexing, value in zip(op.maps, op.operands, strict=True):
        indices = [expr.substitute(loops) for expr in indexing.results]
        dropped.append(dims := _unit_dims(indices, value))
        maps.append(AffineMap(len(kept), 0, without_dims(indices, dims)))
        if (dims and not can_drop_dims(value)) or _gives_wrong_bound(
            indexing, indices, value, [sizes[it] for it in kept]
        ):
            return None
    if tuple(maps) == op.maps or loop_sources(tuple(maps)) is None:
        return None

    rewriter.move_before(op)
    operands = [drop_dims(rewriter, use.value, dropped[use.index], policy.use_slices) for use in op.operand_uses]
    new = with_loops(rewriter, op, operands, maps, [op.iterators[loop] for loop in kept])
    replace_indices(rewriter, new, lambda loop: _index(rewriter, loop, kept))
    restore = restore_dims_into if policy.use_slices else restore_dims
    pairs = zip(new.results, op.init_uses, strict=False)
    rewriter.replace(op, [restore(rewriter, result, dropped[init.index], init.value) for result, init in pairs])
    return new


def _gives_wrong_bound(old: AffineMap, indices: Sequence[AffineExpr], value: Value, sizes: Sequence[int]) -> bool:
    """A window such as `d0 * 3 + d1` may shrink to a plain loop, which would then run over the whole dimension."""
    rows = zip(old.dim_positions, indices, shape_of(value.type), strict=True)
    return any(
        was is None and isinstance(index, AffineDim) and DYNAMIC != size != sizes[index.position]
        for was, index, size in rows
    )


def _unit_dims(indices: Sequence[AffineExpr], value: Value) -> list[int]:
    return [dim for dim, size in enumerate(shape_of(value.type)) if size == 1 and indices[dim] is _ZERO]


def _index(rewriter: Rewriter, loop: int, kept: list[int]) -> Value | None:
    if loop not in kept:
        return index_value(rewriter, 0)
    return None if kept.index(loop) == loop else loop_index(rewriter, kept.index(loop))


def drop_unit_pad_dims(rewriter: Rewriter, op: PadOp, policy: UnitDimsPolicy) -> bool:
    """Replace `op` by a pad without the unit dimensions that it leaves alone. Tells whether there were any."""
    (low, high), before, after = margins(op), op.source.type.shape, op.result.type.shape
    dropped = [dim for dim in policy.droppable(op) if before[dim] == after[dim] == 1 and low[dim] == high[dim] == 0]
    if not dropped or not is_uniform(op) or not (can_drop_dims(op.source) and can_drop_dims(op.result)):
        return False
    source = drop_dims(rewriter.move_before(op), op.source, dropped, policy.use_slices)
    shape = without_dims(after, dropped)
    padded = pad_like(rewriter, op, source, without_dims(low, dropped), without_dims(high, dropped), shape)
    if policy.use_slices:
        sizes = [size_of(rewriter, padded, dim) for dim in range(len(shape))]
        for dim in sorted(dropped):
            sizes.insert(dim, 1)
        dest = rewriter.value(EmptyOp.of(sizes, op.result.type.element))
        rewriter.replace(op, restore_dims_into(rewriter, padded, dropped, dest))
    else:
        rewriter.replace(op, restore_dims(rewriter, padded, dropped, op.result))
    return True
