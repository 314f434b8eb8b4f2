"""Structured ops. The result is that of the loops run in order, but one run of the payload covers many points."""

from math import prod

import numpy as np

from mlopt.dialects.linalg.ops import CopyOp, IndexOp, StructuredOp
from mlopt.dialects.linalg.semantics.nest import Nest, Point
from mlopt.dialects.linalg.semantics.reductions import reduce_at_once
from mlopt.interp import (
    Buffer,
    Data,
    Machine,
    Runtime,
    is_lanewise,
    lanewise,
    numbers_of,
    require_same_shape,
    semantics,
)
from mlopt.interp.data import require_room
from mlopt.interp.faults import Unrunnable
from mlopt.interp.indexing import grid
from mlopt.ir import BaseMemRefType, UnrankedMemRefType, element_type


@semantics
@lanewise
def index(op: IndexOp, run: Machine) -> Data:
    """The nest has bound it already."""
    return run.data(op.result)


@semantics
def structured(op: StructuredOp, run: Machine) -> list[Runtime]:
    if isinstance(op, CopyOp) and isinstance(op.operands[0].type, UnrankedMemRefType):
        return _copy_without_rank(op, run)
    nest = Nest(op, run)
    if 0 not in nest.sizes:
        _run_nest(nest)
    return nest.results()


def _run_nest(nest: Nest) -> None:
    """All points at once if it can, else as one long reduction, else one run for each point of the other loops."""
    in_lanes = _loops_in_lanes(nest)
    in_order = [loop for loop in range(len(nest.sizes)) if loop not in (in_lanes or ())]
    if nest.payload.first is not nest.payload.last:
        require_room(prod(nest.sizes[loop] for loop in in_lanes or ()), np.dtype(np.float32))
    if in_lanes is not None and not in_order:
        _run_payload(nest, None)
    elif in_lanes is None or not reduce_at_once(nest, in_order):
        _run_in_order(nest, in_order, in_lanes or [])


def _run_in_order(nest: Nest, in_order: list[int], in_lanes: list[int]) -> None:
    lanes = dict(zip(in_lanes, grid([nest.sizes[loop] for loop in in_lanes]), strict=True))
    for position in np.ndindex(*(nest.sizes[loop] for loop in in_order)):
        point = lanes | dict(zip(in_order, position, strict=True))
        _run_payload(nest, [point[loop] for loop in range(len(point))])


def _copy_without_rank(op: CopyOp, run: Machine) -> list[Runtime]:
    source, target = op.operands
    if element_type(source.type) is not element_type(target.type):
        raise Unrunnable("cannot convert the elements of an unranked memref")
    data, buffer = run.buffer(source).read(), run.buffer(target)
    require_same_shape("the input and the output", data.shape, buffer.shape)
    buffer.write(..., data)
    return []


def _run_payload(nest: Nest, point: Point) -> None:
    nest.run.run(nest.payload, nest.arguments(point))
    for number, value in zip(nest.inits, nest.payload.terminator.operands, strict=True):
        nest.write(number, point, nest.run.storable(value))


def _loops_in_lanes(nest: Nest) -> list[int] | None:
    """The loops whose points can run at once, as they write different elements. None if the payload forbids it."""
    payload = nest.payload
    if not is_lanewise(payload) or not all(numbers_of(arg.type).width for arg in payload.args):
        return None
    if any(_is_read_elsewhere(nest, number) for number in nest.inits):
        return None
    return [loop for loop in range(len(nest.sizes)) if all(loop in nest.maps[n].dim_positions for n in nest.inits)]


def _is_read_elsewhere(nest: Nest, init: int) -> bool:
    """Whether a point may touch what another point writes to this init, through some other operand."""
    target = nest.operands[init]
    if not isinstance(target, Buffer):
        return False
    for number, operand in enumerate(nest.operands):
        if number != init and isinstance(operand, Buffer) and operand.overlaps(target):
            map = nest.maps[init]
            if not (nest.maps[number] is map and map.is_permutation and operand.is_same_view(target)):
                return True
    loaded = (value for op in nest.payload for value in op.operands if isinstance(value.type, BaseMemRefType))
    return any(nest.run.buffer(value).overlaps(target) for value in loaded)
