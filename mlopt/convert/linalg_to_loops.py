"""From linalg ops on buffers to nests of `scf.for`."""

from collections.abc import Sequence
from functools import partial

from mlopt.convert.softmax_to_loops import softmax_to_loops
from mlopt.dialects.affine.compose import composed_apply
from mlopt.dialects.affine.ops import AffineApplyOp
from mlopt.dialects.arith.ops import index_value
from mlopt.dialects.common.sizes import DimLike
from mlopt.dialects.linalg.ops import CopyOp, IndexOp, RelayoutOp, SoftmaxOp, StructuredOp, loop_sources
from mlopt.dialects.linalg.tile_indices import relayout_as_map
from mlopt.dialects.memref import ops as memref
from mlopt.dialects.scf.ops import ForOp
from mlopt.ir import (
    AffineDim,
    AffineExpr,
    AffineMap,
    BaseMemRefType,
    InsertPoint,
    MemRefType,
    Operation,
    Value,
    element_type,
)
from mlopt.rewrite import Pattern, Rewriter, apply_patterns, canonical_patterns

Range = tuple[Value, Value, Value]
"""A lower bound, an upper bound and a step."""


class LoopStyle:
    """The ops that a loop nest is made of: here `scf.for`, `memref.load` and `memref.store`."""

    def suited_to(self, op: StructuredOp, ranges: Sequence[Range]) -> "LoopStyle":
        """The style for one op, which is another if this one cannot express it."""
        return self

    def open_loops(self, op: StructuredOp, ranges: Sequence[Range], rewriter: Rewriter) -> list[Value]:
        """Add an empty loop nest, move into it, and return its induction variables."""
        return [counter for bounds in ranges for counter in enter_loop(ForOp.of(*bounds), rewriter)]

    def load(self, buffer: Value, indices: Sequence[Value]) -> Operation:
        return memref.LoadOp(memref=buffer, indices=indices)

    def store(self, value: Value, buffer: Value, indices: Sequence[Value]) -> Operation:
        return memref.StoreOp(value=value, memref=buffer, indices=indices)


def enter_loop(loop: Operation, rewriter: Rewriter) -> Sequence[Value]:
    """Add `loop`, move into its body, and return its induction variables."""
    body = rewriter.add(loop).regions[0].entry
    rewriter.point = InsertPoint.start_of(body)
    return body.args


def lower_to_loops(root: Operation, style: LoopStyle | None = None) -> None:
    """Lower every linalg op on buffers, and simplify the sizes and indices that this brings in."""
    to_loops = Pattern(partial(_to_loops, style=style or LoopStyle()), "LinalgToLoops")
    lowerings = {
        CopyOp: (to_loops, Pattern(_copy_without_rank, "UnrankedCopy")),
        StructuredOp: (to_loops,),
        RelayoutOp: (Pattern(relayout_to_map, "RelayoutToMap"),),
        SoftmaxOp: (Pattern(softmax_to_loops, "SoftmaxToLoops"),),
    }

    def patterns(op: Operation) -> Sequence[Pattern]:
        for kind, lowering in lowerings.items():
            if isinstance(op, kind):
                return lowering
        return canonical_patterns(op) if isinstance(op, DimLike | AffineApplyOp) else ()

    apply_patterns(root, patterns)


def relayout_to_map(op: RelayoutOp, rewriter: Rewriter) -> bool:
    if not op.has_buffer_semantics:
        return False
    rewriter.add(relayout_as_map(rewriter, op, lambda at: rewriter.value(memref.LoadOp(memref=op.source, indices=at))))
    rewriter.erase(op)
    return True


def _copy_without_rank(op: CopyOp, rewriter: Rewriter) -> bool:
    """No nest of loops fits every rank."""
    source, target = op.operands
    if not isinstance(source.type, BaseMemRefType) or source.type.element is not element_type(target.type):
        return False
    rewriter.replace(op, memref.CopyOp(source=source, target=target))
    return True


def _to_loops(op: StructuredOp, rewriter: Rewriter, style: LoopStyle) -> bool:
    if not op.has_buffer_semantics or not all(isinstance(init.type, MemRefType) for init in op.inits):
        return False
    ranges = _ranges(op, rewriter)
    style = style.suited_to(op, ranges)
    counters = style.open_loops(op, ranges, rewriter)
    payload, maps = op.payload, op.maps

    def subscripts(operand: int) -> list[Value]:
        return [_subscript(rewriter, expr, counters) for expr in maps[operand].results]

    for value, arg in zip(op.operands, payload.args, strict=True):
        if arg.is_used and isinstance(value.type, MemRefType):
            value = rewriter.value(style.load(value, subscripts(arg.index)))
        rewriter.replace_uses(arg, value)
    targets = [(init.value, subscripts(init.index)) for init in op.init_uses]
    for nested in payload:
        if isinstance(nested, IndexOp):
            rewriter.replace(nested, counters[nested.dim])
        elif nested.next:
            rewriter.move(nested, rewriter.point)
    for value, (buffer, indices) in zip(payload.terminator.operands, targets, strict=True):
        rewriter.add(style.store(value, buffer, indices))
    rewriter.erase(op)
    return True


def _ranges(op: StructuredOp, rewriter: Rewriter) -> list[Range]:
    sizes = op.operand_sizes(rewriter)
    return [
        (index_value(rewriter, 0), index_value(rewriter, sizes[operand][dim]), index_value(rewriter, 1))
        for operand, dim in loop_sources(op.maps) or ()
    ]


def _subscript(rewriter: Rewriter, expr: AffineExpr, counters: Sequence[Value]) -> Value:
    if isinstance(expr, AffineDim):
        return counters[expr.position]
    return index_value(rewriter, composed_apply(rewriter, AffineMap(len(counters), 0, (expr,)), counters))
