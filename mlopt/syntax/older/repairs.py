"""Ops that read as they are, but whose regions, operands or results changed since."""

from collections.abc import Callable

from mlopt.ir import ArrayAttr, Builder, InsertPoint, ShapedType
from mlopt.ods import Op
from mlopt.syntax.older.building import new
from mlopt.syntax.older.names import current_case

Repair = Callable[[Op], Op]
"""Gives the op, or one to take its place. It is not verified yet, so a repair checks all that it relies on."""


def _assume_alignment(op: Op) -> Op:
    """It had no result."""
    if op.results or len(op.operand_uses) != 1:
        return op
    repaired = op.rebuild(op.operands, op.operand_types)
    op.erase()
    return repaired


def _combining_kind(op: Op) -> Op:
    """Two of the kinds had other names."""
    if "kind" in op.attrs:
        op.attrs["kind"] = current_case(op.attrs["kind"], op.name)
    return op


def _map(op: Op) -> Op:
    """The payload had no argument for the init."""
    if len(op.regions) == 1 and op.regions[0].blocks and len(op.regions[0].entry.args) == len(op.operand_uses) - 1:
        init = op.operand_types[-1]
        if isinstance(init, ShapedType):
            op.regions[0].entry.add_arg(init.element)
    return op


def _parallel(op: Op) -> Op:
    """The body ended in scf.yield, and had an scf.reduce for each result."""
    if len(op.regions) != 1 or len(op.regions[0].blocks) != 1:
        return op
    body = op.regions[0].entry
    reductions = [nested for nested in body if nested.name == "scf.reduce"]
    end = body.last
    if end is None or end.name != "scf.yield" or end.operand_uses:
        return op
    values = [value for reduction in reductions for value in reduction.operands]
    regions = [region.take() for reduction in reductions for region in reduction.regions]
    Builder(InsertPoint.end_of(body), end.loc).add(new("scf.reduce", values=values, reductions=regions))
    for old in (*reductions, end):
        old.erase()
    return op


def _forall(op: Op) -> Op:
    """The foreach_thread of MLIR 15 inserted straight into outer tensors, one for each result."""
    if op.attrs.get("thread_dim_mapping") is ArrayAttr(()):
        del op.attrs["thread_dim_mapping"]
    if not op.results or not op.segments or op.segments[-1] or len(op.regions) != 1 or not op.regions[0].blocks:
        return op
    body = op.regions[0].entry
    inserts = [insert for region in body.last.regions for insert in region.ops()] if body.last else []
    dests = [use for insert in inserts for use in insert.operand_uses[1:2]]
    if tuple(use.value.type for use in dests) == op.result_types:
        op.set_operands([*op.operands, *(use.value for use in dests)])
        op.segments = (*op.segments[:-1], len(dests))
        for use in dests:
            use.set(body.add_arg(use.value.type))
    return op


REPAIRS: dict[str, Repair] = {
    "linalg.map": _map,
    "memref.assume_alignment": _assume_alignment,
    "scf.forall": _forall,
    "scf.parallel": _parallel,
    "vector.contract": _combining_kind,
    "vector.multi_reduction": _combining_kind,
    "vector.outerproduct": _combining_kind,
    "vector.reduction": _combining_kind,
    "vector.scan": _combining_kind,
}
