"""The pipeline's result without ownership flags, for a function in which no buffer changes its owner.

There every ownership flag is a constant and every alias check is settled, so building them only to fold them away is
wasted work. What is left is the same: each block ends by freeing, in order, the buffers that it allocated.
"""

from mlopt.analysis.aliases import allocation_of, buffers_among, is_buffer, view_base, view_chain
from mlopt.dialects.bufferization import ops as bufferization
from mlopt.dialects.func.ops import ReturnOp
from mlopt.dialects.memref.ops import DeallocOp, GetGlobalOp
from mlopt.interfaces import CallLike, ConstantLike, FunctionLike, RegionBranch, Terminator, ViewLike, constant_int
from mlopt.interfaces.copy_reasons import NOT_OWNED, add_explained
from mlopt.ir import I1, Block, Builder, Operation, Value
from mlopt.memory.deallocation.existing_frees import MANUAL, needs_free
from mlopt.memory.deallocation.functions import checked_regions

_NOT_STATIC = (bufferization.CloneOp, bufferization.DeallocOp)


def free_statically(function: FunctionLike, flagged: set[Operation], kept: set[Value]) -> bool:
    """Free the buffers of `function`. If one changes its owner, do nothing and return False."""
    owned = None if function in flagged else _static_owners(function, flagged, kept)
    if owned is None:
        return False
    entry = function.code.entry
    escaping = set(map(view_base, buffers_among(entry.terminator.operands)))
    if not all(_needs_no_alias_check(buffers, escaping) for buffers in owned.values()):
        return False
    _hoist_flag_constants(entry, kept)
    ours, builder = set(owned[entry]), Builder().move_before(entry.terminator)
    for use in entry.terminator.operand_uses:
        if is_buffer(use.value) and view_base(use.value) not in ours:
            use.set(add_explained(builder, bufferization.CloneOp(input=use.value), NOT_OWNED).output)
    for block, buffers in owned.items():
        for buffer in buffers:
            if buffer not in escaping:
                builder.move_before(block.terminator).add(DeallocOp(memref=buffer))
    return True


def _static_owners(
    function: FunctionLike, flagged: set[Operation], kept: set[Value]
) -> dict[Block, list[Value]] | None:
    """The buffers that each block must free. None if a flag would have to tell."""
    owned: dict[Block, list[Value]] = {}
    for region in checked_regions(function):
        for block in region.blocks:
            if len(region.blocks) > 1 or (buffers := _owned_by(block, flagged, kept)) is None:
                return None
            owned[block] = buffers
    last = function.code.entry.last
    return owned if isinstance(last, ReturnOp) and all(map(_has_one_source, buffers_among(last.values))) else None


def _needs_no_alias_check(owned: list[Value], returned: set[Value]) -> bool:
    """A call's result takes a check against any other buffer, so it must be alone, and be all that is returned."""
    return not any(isinstance(buffer.op, CallLike) for buffer in owned) or (len(owned) == 1 and {*owned} == returned)


def _owned_by(block: Block, flagged: set[Operation], kept: set[Value]) -> list[Value] | None:
    """The buffers that `block` must free, or None if it may own one that is not new."""
    owned: list[Value] = []
    for op in block:
        if MANUAL in op.attrs or isinstance(op, _NOT_STATIC):
            return None
        for result in buffers_among(op.results):
            if allocation_of(result):
                owned += [result] if needs_free(result) and result not in kept else []
            elif isinstance(op, CallLike) and result not in kept and op not in flagged:
                owned.append(result)
            elif not isinstance(op, ViewLike | GetGlobalOp | bufferization.ToBufferOp):
                return None
    has_buffer_args = buffers_among(block.args) and not isinstance(block.parent, FunctionLike)
    return None if has_buffer_args or (owned and not isinstance(block.last, Terminator)) else owned


def _has_one_source(buffer: Value) -> bool:
    """A view that also takes its shape from a buffer has no one flag."""
    return all(len(buffers_among(view.operands)) <= 1 for view in view_chain(buffer))


def _hoist_flag_constants(entry: Block, kept: set[Value]) -> None:
    """Flags would start the function and absorb its own `true` and `false`, so those move to the start here too."""
    constants: dict[int | None, Operation] = {
        constant_int(op.results[0]): op for op in entry if isinstance(op, ConstantLike) and op.results[0].type is I1
    }
    if not constants:
        return
    flags = [False] if buffers_among(entry.args) else []
    for op in entry:
        flags += [False] if isinstance(op, RegionBranch) else []
        flags += [needs_free(new) and new not in kept for new in buffers_among(op.results) if allocation_of(new)]
    for flag in flags:
        if flag in constants:
            constants[flag].move_to(entry, entry.first)
