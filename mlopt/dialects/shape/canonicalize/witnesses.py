"""Rewrites of constraints and of the regions that assume them. A constraint that fails is kept, to fail at run time."""

from mlopt.dialects.shape.canonicalize.shapes import all_constant_extents, columns, constant_extents
from mlopt.dialects.shape.ops import (
    AssumingAllOp,
    AssumingOp,
    ConstWitnessOp,
    CstrBroadcastableOp,
    CstrEqOp,
    CstrRequireOp,
    ShapeOfOp,
)
from mlopt.interfaces import constant_int, constant_of
from mlopt.ir import DYNAMIC, OpaqueType, RankedType, Value, bool_attr, types_of
from mlopt.rewrite import IN_PLACE, Folded, Rewriter, canonicalization, folder

_PASSING = bool_attr(True)


@folder
def require_constant(op: CstrRequireOp) -> Folded:
    """cstr_require(constant) -> const_witness"""
    return constant_of(op.pred)


@folder
def equal_constants(op: CstrEqOp) -> Folded:
    """cstr_eq(c, c) -> const_witness true"""
    shapes = all_constant_extents(op.shapes)
    return _PASSING if shapes is not None and all(shape == shapes[0] for shape in shapes) else None


def _partial_extents(shape: Value) -> list[int] | None:
    """The extents of a shape of known rank, with `DYNAMIC` for unknown ones."""
    producer = shape.defined_by(ShapeOfOp)
    if producer and isinstance(producer.arg.type, RankedType):
        return list(producer.arg.type.shape)
    return constant_extents(shape)


@folder
def known_broadcastable(op: CstrBroadcastableOp) -> Folded:
    """cstr_broadcastable(a, b) -> const_witness true, if the static extents prove it"""
    shapes = [shape for shape in op.shapes if constant_extents(shape) != []]
    if len(shapes) < 2:
        return _PASSING
    known = [extents for extents in map(_partial_extents, shapes) if extents is not None]
    agree = all(len(column) < 2 or (len(set(column)) == 1 and DYNAMIC not in column) for column in columns(known))
    return _PASSING if agree and len(known) == len(shapes) else None


@canonicalization
def constraint_on_one_shape(op: CstrBroadcastableOp | CstrEqOp, rewriter: Rewriter) -> bool:
    """cstr_eq(s, s) -> const_witness true"""
    if len(set(op.shapes)) > 1:
        return False
    rewriter.replace(op, ConstWitnessOp(passing=True))
    return True


@folder
def drop_constant_witnesses(op: AssumingAllOp) -> Folded:
    """assuming_all(w, true) -> assuming_all(w); assuming_all(w, false) -> false"""
    inputs = op.inputs
    if any(constant_int(witness) == 0 for witness in inputs):
        return bool_attr(False)
    unknown = [witness for witness in inputs if constant_int(witness) is None]
    if len(unknown) == len(inputs):
        return None
    if not unknown:
        return _PASSING
    op.inputs = unknown
    return IN_PLACE


@canonicalization
def merge_assuming_all_ops(op: AssumingAllOp, rewriter: Rewriter) -> bool:
    """assuming_all(assuming_all(a, b), c) -> assuming_all(a, b, c)"""
    merged = [w for input in op.inputs for w in (input.op.inputs if isinstance(input.op, AssumingAllOp) else [input])]
    if len(merged) == len(op.inputs):
        return False
    rewriter.replace(op, AssumingAllOp(inputs=merged))
    return True


@canonicalization
def assuming_all_one_op(op: AssumingAllOp, rewriter: Rewriter) -> bool:
    """assuming_all(w) -> w"""
    if len(op.inputs) != 1:
        return False
    rewriter.replace(op, op.inputs)
    return True


@canonicalization
def assuming_all_of_cstr_broadcastable(op: AssumingAllOp, rewriter: Rewriter) -> bool:
    """assuming_all(cstr_broadcastable(a, b), cstr_broadcastable(a, b, c)) -> assuming_all of the second"""
    shapes = {w: set(w.op.shapes) for w in op.inputs if isinstance(w.op, CstrBroadcastableOp)}
    if len(shapes) != len(set(op.inputs)):
        return False
    kept: list[Value[OpaqueType]] = []
    for witness in sorted(shapes, key=lambda witness: -len(shapes[witness])):
        if not any(shapes[witness] <= shapes[other] for other in kept):
            kept.append(witness)
    if len(kept) == len(shapes):
        return False
    rewriter.replace(op, AssumingAllOp(inputs=kept))
    # Constraints are not dead code, but these are implied by the ones that stay.
    for witness in shapes:
        if witness.op and not witness.is_used:
            rewriter.erase(witness.op)
    return True


@canonicalization
def assuming_all_to_cstr_eq(op: AssumingAllOp, rewriter: Rewriter) -> bool:
    """assuming_all(cstr_eq(a, b), cstr_eq(b, c)) -> cstr_eq(a, b, b, c)"""
    shapes: list[Value] = []
    for witness in op.inputs:
        constraint = witness.defined_by(CstrEqOp)
        if constraint is None or (shapes and constraint.shapes and set(constraint.shapes).isdisjoint(shapes)):
            return False
        shapes += constraint.shapes
    rewriter.replace(op, CstrEqOp(shapes=shapes))
    return True


@canonicalization
def assuming_op_remove_unused_results(op: AssumingOp, rewriter: Rewriter) -> bool:
    """Drops the results that nothing uses."""
    used = [result for result in op.outputs if result.is_used]
    if len(used) == len(op.outputs):
        return False
    terminator = op.do_region.entry.terminator
    yielded = terminator.operands
    with rewriter.modifying(terminator):
        terminator.set_operands(yielded[result.index] for result in used)
    smaller = rewriter.add(AssumingOp(witness=op.witness, do_region=op.do_region.take(), outputs=types_of(used)))
    for old, new in zip(used, smaller.outputs, strict=True):
        rewriter.replace_uses(old, new)
    rewriter.erase(op)
    return True


@canonicalization
def assuming_with_true(op: AssumingOp, rewriter: Rewriter) -> bool:
    """assuming(const_witness true) { ops } -> ops"""
    if constant_int(op.witness) != 1:
        return False
    rewriter.replace_with_block(op, op.do_region.entry)
    return True
