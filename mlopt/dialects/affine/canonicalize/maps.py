"""Folds and patterns for the ops that apply one map: `affine.apply`, `min`, `max` and the accesses."""

from mlopt.dialects.affine.applied import Applied, Inputs
from mlopt.dialects.affine.canonicalize.ranges import simplify_divisions
from mlopt.dialects.affine.compose import compose, is_small
from mlopt.dialects.affine.flatten import ONE, flat_terms
from mlopt.dialects.affine.ops import (
    AffineAccess,
    AffineApplyOp,
    AffineLoadOp,
    AffinePrefetchOp,
    AffineStoreOp,
    Extremum,
    MapApplication,
)
from mlopt.dialects.common.casts import fold_memref_casts
from mlopt.dialects.memref.ops import GetGlobalOp, GlobalOp
from mlopt.dialects.ub.ops import POISON
from mlopt.interfaces import Symbols
from mlopt.ir import AffineConstant, AffineDim, AffineExpr, AffineSymbol, DenseElementsAttr, index_attr
from mlopt.ir.layouts import row_major_position
from mlopt.rewrite import IN_PLACE, Folded, Rewriter, add_canonicalization, canonicalization, folder


def _applied(op: MapApplication | AffineAccess) -> Applied:
    return Applied(op.map, op.indices if isinstance(op, AffineAccess) else op.operands)


def _update(op: MapApplication | AffineAccess, rewriter: Rewriter, applied: Applied) -> bool:
    """Replace `op` by a copy with another map, unless it is the same. This also frees the old operands' producers."""
    if applied == _applied(op):
        return False
    copy = op.clone()
    copy.attrs = {key: attr for key, attr in op.attrs.items() if key in op.definition.inherent_keys}
    copy.map = applied.map
    if isinstance(copy, AffineAccess):
        copy.indices = applied.operands
    else:
        copy.set_operands(applied.operands)
    rewriter.replace(op, copy)
    return True


@folder
def fold_apply(op: AffineApplyOp) -> Folded:
    applied, (expr,) = _applied(op), op.map.results
    if operand := applied.operand_of(expr):
        return operand
    try:
        value = applied.evaluate(expr)
    except ZeroDivisionError:
        return POISON
    return None if value is None else index_attr(value)


@folder
def fold_extremum(op: Extremum) -> Folded:
    folded = _applied(op).evaluated()
    results = folded.map.results
    if results == (AffineSymbol(0),) and folded.map.num_symbols == 1:
        return folded.symbols[0]
    if (constants := folded.constants) is not None:
        return index_attr(op.pick(constants))
    if folded.map is op.map:
        return None
    op.map = folded.map
    return IN_PLACE


@folder
def bypass_memref_cast(op: AffineLoadOp | AffineStoreOp | AffinePrefetchOp) -> Folded:
    """access(cast(m)) -> access(m)"""
    return IN_PLACE if fold_memref_casts([op.use(type(op).memref)]) else None


@folder
def load_constant_global(op: AffineLoadOp) -> Folded:
    """load(constant global, static indices) -> the element"""
    if (getter := op.memref.defined_by(GetGlobalOp)) is None:
        return None
    variable = Symbols().lookup(getter, getter.symbol)
    data = variable.initial_value if isinstance(variable, GlobalOp) and variable.constant else None
    if not isinstance(data, DenseElementsAttr):
        return None
    if data.is_splat:
        return data.at(0)
    indices = (index.value if isinstance(index, AffineConstant) else None for index in op.map.results)
    position = row_major_position(indices, data.type.shape)
    return None if position is None else data.at(position)


@canonicalization
def canonicalize_single_result_affine_min_max_op(op: Extremum, rewriter: Rewriter) -> bool:
    """min(x) -> apply(x)"""
    if len(op.map.results) != 1:
        return False
    rewriter.replace(op, AffineApplyOp.of(*_applied(op)))
    return True


@canonicalization
def deduplicate_affine_min_max_expressions(op: Extremum, rewriter: Rewriter) -> bool:
    """min(x, y, x) -> min(x, y)"""
    return _update(op, rewriter, _applied(op).without_repeats())


@canonicalization
def merge_affine_min_max_op(op: Extremum, rewriter: Rewriter) -> bool:
    """min(min(x, y), z) -> min(z, x, y)"""
    applied = _applied(op)
    inputs = Inputs(applied.dims, applied.symbols)
    own, merged = list[AffineExpr](), list[AffineExpr]()
    for expr in op.map.results:
        operand = applied.operand_of(expr)
        producer = operand.defined_by(type(op)) if operand else None
        if producer and producer is not op and is_small(producer.map):
            merged += inputs.adopt(_applied(producer))
        else:
            own.append(expr)
    return _update(op, rewriter, inputs.apply(own + merged))


def simplify_affine_op(op: MapApplication | AffineAccess, rewriter: Rewriter) -> bool:
    """f(apply(g, x)) -> (f . g)(x), in its simplest form"""
    return _update(op, rewriter, simplify_divisions(compose(_applied(op)).canonical()))


add_canonicalization([AffineApplyOp, Extremum, AffineAccess], simplify_affine_op)


@canonicalization
def canonicalize_affine_min_max_op_expr_and_term_order(op: Extremum, rewriter: Rewriter) -> bool:
    """Sort the results by their coefficients."""
    variables = [*map(AffineDim, range(op.map.num_dims)), *map(AffineSymbol, range(op.map.num_symbols)), ONE]
    keys: dict[AffineExpr, list[int]] = {}
    for expr in op.map.results:
        if (terms := flat_terms(expr)) is None:
            return False
        keys[expr] = [terms.get(variable, 0) for variable in variables]
    ordered = tuple(sorted(op.map.results, key=keys.__getitem__))
    return ordered != op.map.results and _update(op, rewriter, _applied(op).with_results(ordered).simplified())
