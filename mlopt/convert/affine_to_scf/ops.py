"""The lowering of each affine op.

As in MLIR's dialect conversion, an op that is not of the target dialects is folded first, and uses are only replaced
at the end. So a fold still sees the affine ops that compute its operands, and composes their maps.
"""

from collections.abc import Sequence
from math import inf, nan

from mlopt.convert.affine_to_scf.indices import IndexBuilder
from mlopt.dialects.affine import ops as affine
from mlopt.dialects.affine.applied import Applied
from mlopt.dialects.arith import ops as arith
from mlopt.dialects.arith.ops import bool_value, index_value
from mlopt.dialects.memref import ops as memref
from mlopt.dialects.scf import ops as scf
from mlopt.dialects.vector import ops as vector
from mlopt.interfaces import ConstantLike
from mlopt.interfaces.folds import folded_values
from mlopt.ir import (
    AffineMap,
    FloatAttr,
    FloatType,
    IndexType,
    InsertPoint,
    IntegerAttr,
    IntegerType,
    Operation,
    Value,
)
from mlopt.ods import Op
from mlopt.rewrite import IN_PLACE, fold
from mlopt.rewrite.patterns import load_patterns

_TARGETS = ("arith", "memref", "scf", "vector")

_MAX_CHAIN = 8
"""An op that a longer chain of `affine.apply` feeds is not folded, or each would compose the chain again."""

_MAX_FOLDS = 8
"""In a graph region, an op that depends on itself may fold in place for ever."""

_REDUCTIONS: dict[str, tuple[type[Op], float]] = {
    "addf": (arith.AddFOp, 0),
    "addi": (arith.AddIOp, 0),
    "andi": (arith.AndIOp, -1),
    "maximumf": (arith.MaximumFOp, -inf),
    "maxnumf": (arith.MaxNumFOp, nan),
    "minimumf": (arith.MinimumFOp, inf),
    "minnumf": (arith.MinNumFOp, nan),
    "mulf": (arith.MulFOp, 1),
    "muli": (arith.MulIOp, 1),
    "ori": (arith.OrIOp, 0),
    "xori": (arith.XOrIOp, 0),
}
"""The op and the neutral element of each kind of reduction."""


def lower_affine(root: Operation) -> None:
    ops = [op for op in root.walk() if op.dialect not in _TARGETS and op is not root]
    load_patterns({op.dialect for op in ops})
    builder, replacements, replaced = IndexBuilder(), dict[Value, Value](), []
    chains: dict[Operation | None, int] = {}
    for op in ops:
        chain = max((chains.get(value.op, 0) for value in op.operands), default=0)
        if isinstance(op, affine.AffineApplyOp):
            chains[op] = chain + 1
        builder.move_before(op)
        values = _folded(op, builder) if chain <= _MAX_CHAIN else None
        if values is None and op.dialect == "affine":
            values = _lower(op, builder)
        if values is not None:
            replacements.update(zip(op.results, [replacements.get(value, value) for value in values], strict=True))
            replaced.append(op)
    for old, new in reversed(replacements.items()):
        old.replace_all_uses_with(replacements.get(new, new))
    for op in replaced:
        op.erase()


def _folded(op: Operation, builder: IndexBuilder) -> Sequence[Value] | None:
    attempts = (fold(op) for _ in range(0 if isinstance(op, ConstantLike) else _MAX_FOLDS))
    outcome = next((outcome for outcome in attempts if outcome is not IN_PLACE), None)
    return folded_values(builder, op, outcome, _TARGETS) if outcome else None


def _lower(op: Operation, builder: IndexBuilder) -> Sequence[Value] | None:
    match op:
        case affine.AffineApplyOp():
            return builder.expand(Applied(op.map, op.operands))
        case affine.Extremum():
            return [builder.extremum(Applied(op.map, op.operands), op.is_max)]
        case affine.AffineDelinearizeIndexOp():
            return builder.delinearize(op)
        case affine.AffineLinearizeIndexOp():
            return [builder.linearize(op)]
        case affine.AffineAccess():
            return builder.add(_access(op, builder.expand(Applied(op.map, op.indices)))).results
        case affine.AffineForOp():
            return _lower_for(op, builder).results
        case affine.AffineIfOp():
            return _lower_if(op, builder).results
        case affine.AffineParallelOp():
            return _lower_parallel(op, builder).results
        case affine.AffineYieldOp():
            if not isinstance(op.parent, scf.ParallelOp):  # That got its `scf.reduce` with the loop.
                builder.add(scf.YieldOp(values=op.values))
            return ()
    return None


def _access(op: affine.AffineAccess, indices: Sequence[Value]) -> Operation:
    match op:
        case affine.AffineLoadOp():
            return memref.LoadOp(memref=op.memref, indices=indices)
        case affine.AffineStoreOp():
            return memref.StoreOp(value=op.value, memref=op.memref, indices=indices)
        case affine.AffineVectorLoadOp():
            return vector.LoadOp(base=op.memref, indices=indices, result=op.result.type)
        case affine.AffineVectorStoreOp():
            return vector.StoreOp(value_to_store=op.value, base=op.memref, indices=indices)
    assert isinstance(op, affine.AffinePrefetchOp)
    return memref.PrefetchOp(
        memref=op.memref,
        indices=indices,
        is_write=op.is_write,
        locality_hint=op.locality_hint,
        is_data_cache=op.is_data_cache,
    )


def _lower_for(op: affine.AffineForOp, builder: IndexBuilder) -> Operation:
    lower = builder.extremum(Applied(op.lower_bound_map, op.lower_bound_operands), is_max=True)
    upper = builder.extremum(Applied(op.upper_bound_map, op.upper_bound_operands), is_max=False)
    return _with_regions_of(op, builder.add(scf.ForOp.of(lower, upper, index_value(builder, op.step), op.inits)))


def _lower_if(op: affine.AffineIfOp, builder: IndexBuilder) -> Operation:
    condition, zero = op.condition, index_value(builder, 0)
    holds: Value | None = None
    for expr, is_equality in zip(condition.constraints, condition.equalities, strict=True):
        (value,) = builder.expand(Applied(AffineMap(condition.num_dims, condition.num_symbols, (expr,)), op.operands))
        test = builder.compare("eq" if is_equality else "sge", value, zero)
        holds = builder.value(arith.AndIOp(lhs=holds, rhs=test)) if holds else test
    return _with_regions_of(op, builder.add(scf.IfOp.of(holds or bool_value(builder, True), op.result_types)))


def _lower_parallel(op: affine.AffineParallelOp, builder: IndexBuilder) -> Operation:
    lower_map = Applied(op.lower_bounds_map, op.lower_bounds_operands)
    upper_map = Applied(op.upper_bounds_map, op.upper_bounds_operands)
    lower, upper = [], []
    for below, above in zip(op.lower_bounds, op.upper_bounds, strict=True):
        lower.append(builder.extremum(lower_map.with_results(below), is_max=True))
        upper.append(builder.extremum(upper_map.with_results(above), is_max=False))
    steps = [index_value(builder, step) for step in op.steps]
    if not steps:  # An `scf.parallel` needs a dimension, so it gets one of a single trip.
        lower, upper, steps = ([index_value(builder, bound)] for bound in (0, 1, 1))
        op.body.entry.add_arg(steps[0].type)
    inits = [_neutral(op, kind, result, builder) for kind, result in zip(op.reductions, op.results, strict=True)]
    last = op.body.entry.terminator
    with builder.at(InsertPoint.before(last)):
        builder.add(_reduce(op.reductions, last.operands))
    return _with_regions_of(op, builder.add(scf.ParallelOp.of(lower, upper, steps, inits)))


def _neutral(op: Operation, kind: str, result: Value, builder: IndexBuilder) -> Value:
    type = result.type
    if kind not in _REDUCTIONS or not getattr(type, "is_signless", True):
        raise op.loc.error("Reduction operation type not supported").hint(f"arith has no '{kind}' on '{type}'")
    number = _REDUCTIONS[kind][1]
    assert isinstance(type, FloatType | IntegerType | IndexType)
    attr = FloatAttr.of(number, type) if isinstance(type, FloatType) else IntegerAttr(int(number), type)
    return builder.value(arith.ConstantOp(value=attr))


def _reduce(kinds: Sequence[str], values: Sequence[Value]) -> Operation:
    reduce = scf.ReduceOp.of(values)
    for kind, region in zip(kinds, reduce.regions, strict=True):
        lhs, rhs = region.entry.args
        region.entry.insert(combined := _REDUCTIONS[kind][0](lhs=lhs, rhs=rhs))
        region.entry.insert(scf.ReduceReturnOp(result=combined.results[0]))
    return reduce


def _with_regions_of(old: Operation, new: Operation) -> Operation:
    for source, target in zip(old.regions, new.regions, strict=True):
        target.take()
        for block in source.take().blocks:
            target.add(block)
    return new
