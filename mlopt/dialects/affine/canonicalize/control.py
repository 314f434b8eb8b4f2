"""Folds and patterns for `affine.for`, `affine.if` and `affine.parallel`."""

from mlopt.dialects.affine.applied import Applied
from mlopt.dialects.affine.canonicalize.ranges import drop_redundant_bounds
from mlopt.dialects.affine.compose import compose
from mlopt.dialects.affine.ops import AffineApplyOp, AffineForOp, AffineIfOp, AffineParallelOp
from mlopt.dialects.scf.trivial import drop_empty_else, inline_branch, only_yields
from mlopt.ir import AffineConstant, AffineMap, IntegerSet, Value
from mlopt.rewrite import IN_PLACE, Folded, Rewriter, canonicalization, folder


def _simplest_bound(bound: Applied, is_lower: bool) -> Applied:
    if (constants := bound.evaluated().constants) is not None:
        return Applied(AffineMap.constant(max(constants) if is_lower else min(constants)), [])
    # As in MLIR, an upper bound is pruned before it is composed, and a lower bound after.
    if is_lower:
        return drop_redundant_bounds(compose(bound).canonical(), is_max=True).without_repeats()
    return compose(drop_redundant_bounds(bound, is_max=False)).canonical().without_repeats()


@folder
def simplify_bounds(op: AffineForOp) -> Folded:
    old = Applied(op.lower_bound_map, op.lower_bound_operands), Applied(op.upper_bound_map, op.upper_bound_operands)
    lower, upper = _simplest_bound(old[0], is_lower=True), _simplest_bound(old[1], is_lower=False)
    if (lower, upper) == old:
        return None
    op.lower_bound_map, op.lower_bound_operands = lower
    op.upper_bound_map, op.upper_bound_operands = upper
    return IN_PLACE


@folder
def fold_idle_loop(op: AffineForOp) -> Folded:
    """A loop of no trip -> its inits; one that only yields -> what it yields"""
    trips, block, inits = op.trip_counts[0], op.body.entry, op.inits
    if not inits or trips == 0:
        return inits or None
    if not only_yields(block):
        return None
    results: list[Value] = []
    for position, value in enumerate(block.terminator.operands):
        if value.block is not block:
            if trips is None:
                return None
            results.append(value)
        elif value.index == position + 1 or (value.index and trips == 1):
            results.append(inits[value.index - 1])
        else:
            return None
    return results


@folder
def simplify_parallel_bounds(op: AffineParallelOp) -> Folded:
    old = Applied(op.lower_bounds_map, op.lower_bounds_operands), Applied(op.upper_bounds_map, op.upper_bounds_operands)
    lower, upper = map(compose, old)
    if (lower, upper) == old:
        return None
    op.lower_bounds_map, op.upper_bounds_map = lower.map, upper.map
    op.set_operands([*lower.operands, *upper.operands])
    return IN_PLACE


@folder
def simplify_condition(op: AffineIfOp) -> Folded:
    condition = op.condition
    old = Applied(AffineMap(condition.num_dims, condition.num_symbols, condition.constraints), op.operands)
    new = (compose(old) if any(value.defined_by(AffineApplyOp) for value in old.operands) else old).canonical()
    if new == old:
        return None
    op.condition = IntegerSet(new.map.num_dims, new.map.num_symbols, new.map.results, condition.equalities)
    op.set_operands(new.operands)
    return IN_PLACE


@canonicalization
def simplify_dead_else(op: AffineIfOp, rewriter: Rewriter) -> bool:
    return drop_empty_else(op, rewriter)


@canonicalization
def always_true_or_false_if(op: AffineIfOp, rewriter: Rewriter) -> bool:
    """if (0 == 0) A else B -> A, and if (1 == 0) A else B -> B"""
    match op.condition:
        case IntegerSet(_, _, (AffineConstant(0 | 1 as value),), (True,)):
            return inline_branch(op, rewriter, taken=not value)
    return False
