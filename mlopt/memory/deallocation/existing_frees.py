"""Dividing the buffers between the program, which may free or keep some itself, and a deallocation pass.

Invariant: afterwards, no op frees a buffer that the pass owns, and nothing stores its handle.
"""

from operator import and_, or_

from mlopt.analysis.aliases import (
    BufferFlow,
    buffers_among,
    is_buffer,
    is_function_argument,
    is_heap_allocation,
    stored_buffers,
    view_base,
)
from mlopt.analysis.manager import Analyses
from mlopt.dialects.bufferization import ops as bufferization
from mlopt.dialects.memref.ops import DeallocOp
from mlopt.interfaces import CallLike, FunctionLike, ViewLike
from mlopt.interfaces.control_flow import FunctionReturn
from mlopt.ir import Operation, Value
from mlopt.rewrite import Rewriter

MANUAL = "bufferization.manual_deallocation"
"""Marks an allocation or a free that deallocation must leave alone."""
IF_OWNED = "mlopt.if_owned"
"""Marks a free of a merged value that runs only if the buffer is one that `needs_free`."""


def needs_free(value: Value) -> bool:
    """Whether `value` is a new buffer that its function must free or return."""
    if isinstance(value.op, CallLike):
        return is_buffer(value)
    return value.op is not None and MANUAL not in value.op.attrs and is_heap_allocation(value)


def take_over_frees(
    root: Operation, analyses: Analyses, calls_allocate: bool = True, trusts: bool = True
) -> set[Value]:
    """Erase the frees that deallocation will place anew. Returns the buffers that stay the program's concern.

    Those are the ones that it stores, passes to a function that frees them, or, if the pass `trusts`
    it, frees exactly once on every path.
    """
    flow = analyses.get(BufferFlow, root)
    frees, conditional = _frees_in(flow)
    kept = flow.flowing_to(stored_buffers, calls_allocate)
    _refuse_stored_results(flow, kept)
    kept |= flow.flowing_to(_consumed, calls_allocate)
    if trusts:
        kept |= _freed_once(flow, frees)

    def is_not_ours(origin: Value) -> bool:
        return origin in kept or not (needs_free(origin) or is_function_argument(origin))

    stays = flow.over_origins(is_not_ours, and_, True)
    for op in frees:
        if not stays[op.memref]:
            op.erase()
    for dealloc in conditional:
        _stop_freeing(dealloc, [buffer for buffer in dealloc.memrefs if not stays[buffer]])
    return kept


def _frees_in(flow: BufferFlow) -> tuple[list[DeallocOp], list[bufferization.DeallocOp]]:
    plain = [op for op in flow.ops if isinstance(op, DeallocOp) and MANUAL not in op.attrs]
    return plain, [op for op in flow.ops if isinstance(op, bufferization.DeallocOp)]


def _consumed(flow: BufferFlow) -> list[Value]:
    """The buffers that a function frees though it did not make them.

    A guarded free of a merged value does not count: deallocation itself leaves those, under a flag that is never set.
    """
    frees, conditional = _frees_in(flow)
    guarded = [buffer for op in conditional for buffer in op.maybe_freed]
    guarded += [op.memref for op in frees if not isinstance(op.parent, FunctionLike)]
    freed = [buffer for buffer in guarded if view_base(buffer) not in flow.forwarded]
    freed += [op.memref for op in frees if isinstance(op.parent, FunctionLike)]
    may_be_new = flow.over_origins(needs_free, or_, False)
    return [buffer for buffer in freed if not may_be_new[buffer]]


def _freed_once(flow: BufferFlow, frees: list[DeallocOp]) -> set[Value]:
    """The buffers that are freed in their own block, and that no value shares with another buffer."""

    def is_shared(value: Value) -> bool:
        if isinstance(value.op, CallLike):
            return len(buffers_among(value.op.results)) > 1
        return value in flow.forwarded and is_buffer(value) and not isinstance(value.op, ViewLike)

    bases = [base for op in frees if needs_free(base := view_base(op.memref)) and base.block is op.block]
    shared = flow.over_aliases(is_shared, or_)
    return {base for base in bases if not shared[base]}


def _stop_freeing(op: bufferization.DeallocOp, buffers: list[Value]) -> None:
    """The results may steer the program, so the op stays. It frees nothing that it retains."""
    rewriter = Rewriter().move_before(op)
    new = bufferization.DeallocOp(memrefs=op.memrefs, conditions=op.conditions, retained=op.retained + buffers)
    rewriter.replace(op, rewriter.add(new).results[: len(op.results)])


def _refuse_stored_results(flow: BufferFlow, stored: set[Value]) -> None:
    """The caller would free the buffer under the stored handle, and a copy would not see writes through it."""
    is_stored = flow.over_origins(lambda value: value in stored and needs_free(value), or_, False)
    for op in flow.ops if stored else ():
        if isinstance(op, FunctionReturn) and any(is_stored[buffer] for buffer in buffers_among(op.operands)):
            raise op.loc.error("cannot return a buffer whose handle is also stored in memory").hint(
                f"the caller would free it too early; mark its allocation with {MANUAL} to return a copy"
            )
