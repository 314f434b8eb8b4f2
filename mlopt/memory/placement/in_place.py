"""Builds a temporary directly in the buffer that it would be copied to.

    %t = memref.alloc()                        %whole = memref.alloc()
    linalg.matmul outs(%t)                     %part = memref.subview %whole[...]
    %whole = memref.alloc()              ->    linalg.matmul outs(%part)
    %part = memref.subview %whole[...]
    memref.copy %t, %part

That is right if, while the temporary lives, nothing else writes to the part, and nothing else reads it before
the copy. It is worth it if allocating the whole earlier does not raise the peak of live bytes.
"""

from collections.abc import Iterator
from typing import NamedTuple

from mlopt.analysis.aliases import view_base, view_chain
from mlopt.analysis.availability import late_definitions
from mlopt.analysis.dominance import Dominance
from mlopt.analysis.footprints import Footprint
from mlopt.dialects.memref import ops as memref
from mlopt.dialects.memref.layouts import collapsed_type, expanded_type
from mlopt.interfaces import effects_of, is_pure
from mlopt.interfaces.destinations import ElementwiseAccess, Reshaping
from mlopt.ir import Builder, MemRefType, Operation, Value
from mlopt.memory.placement.pressure import Pressure
from mlopt.memory.placement.relayout import view_types

_LONGEST_LIFE = 2000
"""A temporary that lives across more ops than this stays, which keeps the pass linear."""


class Candidate(NamedTuple):
    copy: memref.CopyOp
    temporary: memref.AllocOp
    reshapes: list[memref.ExpandShapeOp | memref.CollapseShapeOp]
    """From the copy's source back to the temporary."""


def build_in_place(root: Operation) -> int:
    """Returns the number of copies removed."""
    dominance, removed = Dominance(), 0
    for block in dict.fromkeys(copy.block for copy in root.find_all(memref.CopyOp) if copy.block):
        copies = [op for op in block if isinstance(op, memref.CopyOp)]
        if candidates := list(filter(None, map(_candidate, copies))):
            pressure = Pressure(block, [(each.temporary, view_base(each.copy.target)) for each in candidates])
            removed += sum(_elide(found, pressure, dominance) for copy in copies if (found := _candidate(copy)))
    return removed


def _candidate(copy: memref.CopyOp) -> Candidate | None:
    source, reshapes = copy.source, []
    for view in view_chain(source):
        if not isinstance(view, memref.ExpandShapeOp | memref.CollapseShapeOp) or not view.src.type.has_static_shape:
            break
        reshapes.append(view)
        source = view.src
    temporary, target = source.defined_by(memref.AllocOp), copy.target.type
    if temporary is None or temporary.block is not copy.block or view_base(copy.target) is source:
        return None
    fits = isinstance(target, MemRefType) and target.replace(layout=None) is copy.source.type
    return Candidate(copy, temporary, reshapes) if fits and target.strided else None


def _elide(candidate: Candidate, pressure: Pressure, dominance: Dominance) -> bool:
    """Replace the temporary by the target, if that is affordable, fits its users, and can be named early enough."""
    copy, temporary, _ = candidate
    whole, layouts = view_base(copy.target), _layouts_backwards(candidate)
    if not layouts or not pressure.ends_within(temporary, _LONGEST_LIFE) or not pressure.affords(temporary, whole):
        return False
    types = view_types(temporary.memref, layouts[-1])
    if types is None or (fills := _fills_to_hoist(candidate, pressure.last_user(temporary), dominance)) is None:
        return False
    captured = [value for fill in fills for op in fill.walk() for value in op.operands if not fill.defines(value)]
    late = late_definitions([copy.target, *captured], temporary, dominance, _may_move)
    if late is None:
        return False

    pressure.merge(temporary, whole, [*late, *fills, temporary, copy])
    for op in *late, *fills:
        op.move_before(temporary)
    part = _reshaped_target(candidate, layouts)
    copy.erase()
    for view, type in types.items():
        view.set_type(type)
    temporary.memref.replace_all_uses_with(part)
    temporary.erase()
    return True


def _reshaped_target(candidate: Candidate, layouts: list[MemRefType]) -> Value:
    """The copy's target with each reshape undone, built in front of the temporary."""
    builder, part = Builder().move_before(candidate.temporary), candidate.copy.target
    for reshape, type in zip(candidate.reshapes, layouts[1:], strict=True):
        if isinstance(reshape, memref.ExpandShapeOp):
            part = builder.value(memref.CollapseShapeOp.of(part, reshape.reassociation, type))
        else:
            part = builder.value(memref.ExpandShapeOp.of(part, reshape.reassociation, type.shape, type))
    return part


def _may_move(op: Operation) -> bool:
    return isinstance(op, memref.AllocOp) or is_pure(op)


def _layouts_backwards(candidate: Candidate) -> list[MemRefType] | None:
    """The target's type, and then its type with each reshape undone."""
    types = [candidate.copy.target.type]
    for op in candidate.reshapes:
        if isinstance(op, memref.CollapseShapeOp):
            types.append(expanded_type(types[-1], op.src.type.shape, op.reassociation))
        elif collapsed := collapsed_type(types[-1], op.reassociation, strict=True):
            types.append(collapsed)
        else:
            return None
    return types


def _fills_to_hoist(candidate: Candidate, last_user: Operation, dominance: Dominance) -> list[Operation] | None:
    """The op that pads the target, if any, which has to run first. None if another access is in the way."""
    copy, temporary, _ = candidate
    part, fills, is_first = _footprint(copy.target), list[Operation](), True
    for op in _ops_after(temporary, last_user):
        is_early = op.is_before(copy)
        if op is copy or (part.root.op and part.root.block is op.block and op.is_before(part.root.op)):
            continue
        if (effects := effects_of(op)) is None:
            return None
        for kind, buffer, _ in effects:
            if buffer is None or kind == "allocate" or (kind == "read" and not is_early):
                continue
            touched = _footprint(buffer)
            if touched.root is temporary.memref:
                if not is_early:
                    return None
            elif _may_alias(touched.root, part.root, dominance):
                if is_early and is_first and _is_fill(op):
                    fills.append(op)
                elif kind == "free" or not touched.is_disjoint_from(part):
                    return None
                is_first = False
    return fills


def _ops_after(first: Operation, last: Operation) -> Iterator[Operation]:
    op = first
    while op is not last and op.next:
        yield (op := op.next)


def _is_fill(op: Operation) -> bool:
    """Whether `op` writes one buffer without looking at any."""
    return isinstance(op, ElementwiseAccess) and [effect.kind for effect in effects_of(op) or ()] == ["write"]


def _footprint(view: Value) -> Footprint:
    base = view_base(view)
    footprint = Footprint.whole(base)
    for op in reversed(view_chain(view)):
        if isinstance(op, memref.SubViewOp):
            footprint = footprint.sliced(op.slice, op.dropped_dims)
        elif isinstance(op, Reshaping):
            footprint = footprint.reshaped()
        else:
            footprint = Footprint.whole(base).reshaped()
    return footprint


def _may_alias(a: Value, b: Value, dominance: Dominance) -> bool:
    """An allocation is no other allocation, and nothing that existed before it."""

    def is_newer(new: Value, other: Value) -> bool:
        alloc = new.defined_by(memref.AllocOp)
        return alloc is not None and (isinstance(other.op, memref.AllocOp) or dominance.is_available(other, alloc))

    return a is b or not (is_newer(a, b) or is_newer(b, a))
