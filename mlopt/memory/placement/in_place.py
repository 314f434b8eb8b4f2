"""Builds a temporary directly in the buffer that it would be copied to.

    %t = memref.alloc()                        %whole = memref.alloc()
    linalg.matmul outs(%t)                     %part = memref.subview %whole[...]
    %whole = memref.alloc()              ->    linalg.matmul outs(%part)
    %part = memref.subview %whole[...]
    memref.copy %t, %part

That is right if, while the temporary lives, nothing else writes to the part, and nothing else reads it before
the copy. It is worth it if allocating the whole earlier does not raise the peak of live bytes.
"""

from enum import Enum
from functools import cache, partial
from typing import NamedTuple

from mlopt.analysis.aliases import is_function_argument
from mlopt.analysis.availability import late_definitions
from mlopt.analysis.dominance import Dominance
from mlopt.dialects.memref import ops as memref
from mlopt.dialects.memref.layouts import collapsed_type, expanded_type
from mlopt.interfaces import FunctionLike, ViewLike, effects_of, is_pure
from mlopt.interfaces.destinations import ElementwiseAccess
from mlopt.interfaces.donation import is_donated
from mlopt.ir import Block, Builder, MemRefType, Operation, Value
from mlopt.memory.placement.accesses import Accesses
from mlopt.memory.placement.pressure import Pressure
from mlopt.memory.placement.relayout import Postponed, view_types
from mlopt.memory.placement.view_footprints import ViewFootprints

Reshape = memref.ExpandShapeOp | memref.CollapseShapeOp

_LONGEST_LIFE = 2000
"""A temporary that lives across more ops than this stays, which keeps the pass linear."""


class Obstacle(Enum):
    """Each value completes "the copy stays, since"."""

    SAME_BUFFER = "the source already lies in another part of the target, as when a tensor is joined to itself"
    ARGUMENT = "the source is an argument, whose memory is the caller's"
    PART = "the source is a view of another buffer"
    NOT_TEMPORARY = "the source is a constant, or comes from a call or from another block"
    LAYOUT = "an op that uses the source cannot take the target's layout"
    LONG_LIFE = "the source is used long after it is made, or outside its block"
    PEAK = "allocating the target early enough would raise the peak"
    IN_USE = "the source is used after the copy, or the target before it"
    LATE_TARGET = "the target cannot be worked out before the source is computed"


_REMEDIES = {
    Obstacle.SAME_BUFFER: "let the ops that use the result read the one tensor twice",
    Obstacle.ARGUMENT: "have the caller pass the whole tensor, with this part already in it",
    Obstacle.IN_USE: "let later ops read the source from the result, and finish reading the target first",
}


class Candidate(NamedTuple):
    copy: memref.CopyOp
    temporary: memref.AllocOp
    reshapes: list[Reshape]
    """From the copy's source back to the temporary."""


def build_in_place(root: Operation) -> int:
    """Returns the number of copies removed."""
    blocks = dict.fromkeys(copy.block for copy in root.find_all(memref.CopyOp) if copy.block)
    dominance, footprints = Dominance(), ViewFootprints()
    return sum(_elide_copies(block, footprints, dominance) for block in blocks)


def _elide_copies(block: Block, footprints: ViewFootprints, dominance: Dominance) -> int:
    copies, removed = [op for op in block if isinstance(op, memref.CopyOp)], 0
    candidates = [found for copy in copies if isinstance(found := _candidate(copy, footprints), Candidate)]
    merges = [(each.temporary, footprints.of(each.copy.target).root) for each in candidates]
    pressure = cache(partial(Pressure, block, merges))
    accesses = cache(partial(Accesses, block, footprints))
    postponed = Postponed()
    for copy in copies:
        found = _candidate(copy, footprints)
        obstacle = found if isinstance(found, Obstacle) else _elide(found, pressure(), accesses(), postponed, dominance)
        if obstacle:
            _explain(copy, obstacle)
        else:
            removed += 1
    postponed.retype()
    return removed


def _explain(copy: memref.CopyOp, obstacle: Obstacle) -> None:
    """If the copy's remedy is to compute its source in place, say instead why that was not done."""
    if (reason := copy.copy_reason) and reason.cure in ("build-in-place", "eliminate-empty-tensors"):
        remedy = _REMEDIES.get(obstacle)
        copy.copy_reason = reason._replace(remedy=remedy, cure="build-in-place", declined=obstacle.value)


def _candidate(copy: memref.CopyOp, footprints: ViewFootprints) -> Candidate | Obstacle:
    source, reshapes = copy.source, dict[Reshape, None]()
    while isinstance(view := source.op, Reshape) and view.src.type.has_static_shape and view not in reshapes:
        reshapes[view] = None
        source = view.src
    temporary, target = source.defined_by(memref.AllocOp), copy.target.type
    if (base := footprints.of(source).root) is footprints.of(copy.target).root:
        return Obstacle.SAME_BUFFER
    if temporary is None or temporary.block is not copy.block:
        if is_function_argument(base):
            return Obstacle.ARGUMENT
        return Obstacle.NOT_TEMPORARY if base is source else Obstacle.PART
    fits = isinstance(target, MemRefType) and target.replace(layout=None) is copy.source.type and target.strided
    return Candidate(copy, temporary, list(reshapes)) if fits else Obstacle.LAYOUT


def _elide(
    candidate: Candidate, pressure: Pressure, accesses: Accesses, postponed: Postponed, dominance: Dominance
) -> Obstacle | None:
    """Replace the temporary by the target, if that is affordable, fits its users, and can be named early enough."""
    copy, temporary, _ = candidate
    whole, layouts = accesses.footprints.of(copy.target).root, _layouts_backwards(candidate)
    if not pressure.ends_within(temporary, _LONGEST_LIFE):
        return Obstacle.LONG_LIFE
    if not pressure.affords(temporary, whole):
        return Obstacle.PEAK
    if not layouts or (types := view_types(temporary.memref, layouts[-1], postponed)) is None:
        return Obstacle.LAYOUT
    last_user = pressure.last_user(temporary)
    if (fills := _fills_to_hoist(candidate, last_user, accesses, dominance)) is None:
        return Obstacle.IN_USE
    captured = [value for fill in fills for op in fill.walk() for value in op.operands if not fill.defines(value)]
    late = late_definitions([copy.target, *captured], temporary, dominance, _may_move)
    if late is None:
        return Obstacle.LATE_TARGET

    pressure.merge(temporary, whole, [*late, *fills, temporary, copy])
    accesses.remove([temporary, copy, *late, *fills])
    changed = accesses.merge(temporary, accesses.footprints.of(copy.target))
    for op in *late, *fills:
        op.move_before(temporary)
    part = _reshaped_target(candidate, layouts)
    copy.erase()
    for view, type in types.items():
        view.set_type(type)
    if last_user is copy:
        postponed.offer(user.results[0] for user in temporary.memref.users if isinstance(user, ViewLike))
    temporary.memref.replace_all_uses_with(part)
    temporary.erase()
    accesses.add([*fills, *changed])
    return None


def _reshaped_target(candidate: Candidate, layouts: list[MemRefType]) -> Value:
    """The copy's target with each reshape undone, built in front of the temporary."""
    builder = Builder().move_before(candidate.temporary)
    part: Value = candidate.copy.target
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
    types = [candidate.copy.target.type_as(MemRefType)]
    for op in candidate.reshapes:
        if isinstance(op, memref.CollapseShapeOp):
            types.append(expanded_type(types[-1], op.src.type.shape, op.reassociation))
        elif collapsed := collapsed_type(types[-1], op.reassociation, strict=True):
            types.append(collapsed)
        else:
            return None
    return types


def _fills_to_hoist(
    candidate: Candidate, last_user: Operation, accesses: Accesses, dominance: Dominance
) -> list[Operation] | None:
    """The op that pads the target, if any, which has to run first. None if another access is in the way."""
    copy, temporary, _ = candidate
    source, part = temporary.memref, accesses.footprints.of(copy.target)
    fills, is_first = list[Operation](), True
    birth = part.root.op if part.root.block is copy.block else None
    for op, touches in accesses.suspects(temporary, copy, last_user, part):
        is_early = op.order < copy.order
        if op is copy or (birth and op.order < birth.order):
            continue
        if touches is None:
            return None
        for kind, touched in touches:
            if kind == "read" and not is_early:
                continue
            if touched.root is source:
                if not is_early:
                    return None
            elif touched.root is part.root or _may_alias(touched.root, part.root, dominance):
                if is_early and is_first and _is_fill(op):
                    fills.append(op)
                elif kind == "free" or not touched.is_disjoint_from(part):
                    return None
                is_first = False
    return fills


def _is_fill(op: Operation) -> bool:
    """Whether `op` writes one buffer without looking at any."""
    return isinstance(op, ElementwiseAccess) and [effect.kind for effect in effects_of(op) or ()] == ["write"]


def _may_alias(a: Value, b: Value, dominance: Dominance) -> bool:
    """An allocation is no other allocation, and nothing that existed before it. A donated `b` is no other argument."""

    def is_newer(new: Value, other: Value) -> bool:
        alloc = new.defined_by(memref.AllocOp)
        return alloc is not None and (isinstance(other.op, memref.AllocOp) or dominance.is_available(other, alloc))

    function = b.block.parent
    are_arguments = a.op is None and b.op is None and a.block is b.block and b.block.is_entry
    is_apart = are_arguments and isinstance(function, FunctionLike) and is_donated(function, b.index)
    return not (is_apart or is_newer(a, b) or is_newer(b, a))
