"""Turns out-of-place decisions into `bufferization.alloc_tensor` ops.

Invariant: afterwards every operand may be in place, so no model ever has to ask what the analysis decided.
"""

from collections.abc import Iterable
from typing import NamedTuple

from mlopt.bufferization.analysis.dataflow import Dataflow
from mlopt.bufferization.analysis.hazards import SharedByThreads
from mlopt.bufferization.analysis.in_place import Analysis
from mlopt.bufferization.rewrite.causes import describe
from mlopt.dialects.tensor import ops as tensor
from mlopt.interfaces.bufferization.accesses import Access
from mlopt.interfaces.bufferization.model import BufferBuilder
from mlopt.interfaces.bufferization.tensors import with_wrapper
from mlopt.interfaces.copy_reasons import CopyReason
from mlopt.ir import Block, InsertPoint, RankedTensorType, Use, Value


class Copy(NamedTuple):
    """A new buffer for an operand, or for the view of it that the op returns if `view` is set."""

    use: Use
    reason: CopyReason
    keeps_contents: bool = True
    view: Value | None = None


def planned_copies(analysis: Analysis) -> list[Copy]:
    flow = analysis.flow
    copies = []
    for use, access in flow.accesses.items():
        if hazard := analysis.copies.get(use):
            view = _lone_view(access, flow)
            has_contents = bool(flow.definitions(view or use.value))
            copies.append(Copy(use, describe(hazard, use.op, flow), has_contents and use in flow.needed, view))
        elif access.writes and not access.pinned and analysis.races(use):
            # The analysis lets this pass, as mlir-opt's does, since nothing reads the buffer. It is a race still.
            copies.append(Copy(use, describe(SharedByThreads(use), use.op, flow), keeps_contents=False))
    for op, model in flow.modelled:
        for use, why in model.extra_copies(op, analysis):
            copies.append(Copy(use, CopyReason(why)))
    return copies


def copies_before_writes(flow: Dataflow) -> list[Copy]:
    """With no analysis, every write gets a buffer of its own, unless its only purpose is its effect."""
    reason = CopyReason(
        "without an analysis, every write goes to a new buffer",
        "use --bufferize-pipeline, or --one-shot-bufferize without copy-before-write",
    )
    copies = []
    overwritten: set[tuple[Block | None, Value]] = set()
    for use, access in flow.accesses.items():
        if access.writes and (access.aliases or not access.pinned):
            copies.append(Copy(use, reason, use in flow.needed))
        elif access.writes:
            overwritten.add((use.op.block, use.value))
        elif overwritten and access.reads and any((use.op.block, v) in overwritten for v in flow.origins(use.value)):
            copies.append(Copy(use, CopyReason("an earlier insertion of this iteration overwrites the source")))
    return copies


def _lone_view(access: Access, flow: Dataflow) -> Value | None:
    """The result to copy instead of the operand. It may be much smaller."""
    if access.writes or len(access.aliases) != 1:
        return None
    view = access.aliases[0].value
    fits = view.op is access.use.op and len(flow.sources[view]) == 1 and isinstance(view.type, RankedTensorType)
    return view if fits else None


def insert_copies(copies: Iterable[Copy], builder: BufferBuilder) -> None:
    for use, reason, keeps_contents, view in copies:
        op = use.op
        if builder.context.model_of(op) is None:
            continue
        builder.loc = op.loc
        if view:
            readers = [reader for reader in view.uses if not isinstance(reader.op, tensor.DimOp)]
            builder.point = InsertPoint.after(op)
        else:
            readers = [use]
            builder.point = InsertPoint.before(with_wrapper(op))
        copy = builder.tensor_like(view or use.value, keeps_contents, reason)
        for reader in readers:
            reader.set(copy)
