"""Reading and writing buffers."""

import numpy as np

from mlopt.dialects.memref import ops
from mlopt.dialects.memref.ops.dma import Element
from mlopt.interp import Array, Data, Fault, Machine, Runtime, lanewise, require_same_shape, semantics
from mlopt.interp.data import Index
from mlopt.interp.indexing import element_index, out_of_bounds
from mlopt.interp.memory import cells_at
from mlopt.interp.reductions import Combiner
from mlopt.ir import MemRefType


@semantics
@lanewise
def load(op: ops.LoadOp, run: Machine) -> Runtime:
    buffer = run.buffer(op.memref)
    return run.element(buffer.read(element_index(run, buffer, op.indices)), op.result.type)


@semantics
def store(op: ops.StoreOp, run: Machine) -> None:
    buffer = run.buffer(op.memref)
    buffer.write(element_index(run, buffer, op.indices), run.storable(op.value))


@semantics
def copy(op: ops.CopyOp, run: Machine) -> None:
    source, target = run.buffer(op.source), run.buffer(op.target)
    require_same_shape("the source and the target", source.shape, target.shape)
    if source.is_same_view(target):
        return
    if source.overlaps(target):
        raise source.allocation.fault("the source and the target of the copy overlap")
    target.write(..., source.read())


@semantics
def atomic_update(op: ops.AtomicRMWOp | ops.GenericAtomicRMWOp, run: Machine) -> Data:
    buffer = run.buffer(op.memref)
    index = element_index(run, buffer, op.indices)
    old = buffer.read(index, "atomic update")
    if isinstance(op, ops.AtomicRMWOp):
        new = Combiner(run, op.kind, run.numbers(op.result.type))(old, run.data(op.value))
    else:
        run.run(op.atomic_body.entry, [old])
        new = run.data(op.atomic_body.entry.terminator.operands[0])
    buffer.write(index, new, "atomic update")
    return old


@semantics
def hint(op: ops.PrefetchOp | ops.DmaWaitOp, run: Machine) -> None:
    """A transfer is complete as soon as it starts, so there is nothing to wait for."""


def _run_from(run: Machine, start: Element, steps: Array) -> Index:
    buffer = run.buffer(start.memref)
    positions = cells_at(buffer.shape, element_index(run, buffer, start.indices)) + steps
    if np.any((positions < 0) | (positions >= np.prod(buffer.shape))):
        raise out_of_bounds(buffer, f"a transfer of {steps.size} elements")
    return np.unravel_index(positions, buffer.shape) if buffer.shape else ()


@semantics
def dma_start(op: ops.DmaStartOp, run: Machine) -> None:
    """A stride applies to the side in the slower memory space, which has the lower number."""
    transfer = op.transfer
    steps = [np.arange(run.index(transfer.num_elements, "a size"))] * 2
    if transfer.striding:
        stride, length = run.indices(transfer.striding, "a size")
        if length <= 0:
            raise Fault(f"{length} elements per stride")
        spaces = (end.memref.type_as(MemRefType).space for end in (transfer.source, transfer.target))
        source, target = (getattr(space, "value", 0) for space in spaces)
        steps[target < source] = steps[0] // length * stride + steps[0] % length
    if steps[0].size:
        data = run.buffer(transfer.source.memref).read(_run_from(run, transfer.source, steps[0]))
        run.buffer(transfer.target.memref).write(_run_from(run, transfer.target, steps[1]), data)
