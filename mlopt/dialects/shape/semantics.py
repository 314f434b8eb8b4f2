"""What the ops of the shape dialect compute.

A shape is held as a tensor of extents, a size as an index, and a witness as an i1. No value stands for an
error: the op that would make one faults.
"""

from collections.abc import Sequence
from itertools import zip_longest
from math import prod

from mlopt.dialects.shape import ops
from mlopt.interp import Data, Fault, Machine, Runtime, Unrunnable, bool_data, index_data, numbers_of, semantics
from mlopt.interp.faults import spell_index
from mlopt.interp.indexing import checked, dimension
from mlopt.ir import INDEX, Operation, ShapedType, Value


def _extents(run: Machine, shape: Value) -> list[int]:
    return [int(extent) for extent in run.array(shape, "a shape")]


def _all_extents(op: Operation, run: Machine) -> list[list[int]]:
    return [_extents(run, shape) for shape in op.operands]


def _broadcast(shapes: Sequence[Sequence[int]]) -> list[int] | None:
    columns = [set(column) - {1} for column in zip_longest(*map(reversed, shapes), fillvalue=1)]
    return None if any(len(column) > 1 for column in columns) else [min(c, default=1) for c in reversed(columns)]


def _holds(op: Operation, run: Machine) -> bool:
    shapes = _all_extents(op, run)
    if isinstance(op, ops.ShapeEqOp | ops.CstrEqOp):
        return all(shape == shapes[0] for shape in shapes)
    return _broadcast(shapes) is not None


def _disagreement(op: Operation, run: Machine) -> Fault:
    return Fault(f"the shapes {' and '.join(map(spell_index, _all_extents(op, run)))} disagree")


@semantics
def constant_shape(op: ops.ConstShapeOp, run: Machine) -> Data:
    return run.constant(op.attrs["shape"])


@semantics
def constant_size(op: ops.ConstSizeOp, run: Machine) -> Data:
    return index_data(op.value)


@semantics
def constant_witness(op: ops.ConstWitnessOp, run: Machine) -> Data:
    return bool_data(op.passing)


@semantics
def shape_of(op: ops.ShapeOfOp, run: Machine) -> Data:
    if not isinstance(op.arg.type, ShapedType):
        raise Unrunnable(f"cannot take the shape of a '{op.arg.type}'")
    return index_data(run.shape(op.arg))


@semantics
def same_shape(op: ops.ToExtentTensorOp | ops.AnyOp, run: Machine) -> Data:
    if not op.operands:
        raise Fault("there is no shape to choose from")
    return run.data(op.operands[0])


@semantics
def rank(op: ops.RankOp, run: Machine) -> Data:
    return index_data(run.data(op.shape).shape[0])


@semantics
def num_elements(op: ops.NumElementsOp, run: Machine) -> Data:
    return Data(numbers_of(INDEX).wrap(prod(_extents(run, op.shape))))


@semantics
def get_extent(op: ops.GetExtentOp, run: Machine) -> Data:
    shape = run.data(op.shape)
    return shape.read(checked(shape, [run.index(op.dim)]))


@semantics
def dim(op: ops.DimOp, run: Machine) -> Data:
    return dimension(run, op.value, op.index)


@semantics
def broadcast(op: ops.BroadcastOp, run: Machine) -> Data:
    if (extents := _broadcast(_all_extents(op, run))) is None:
        raise _disagreement(op, run)
    return index_data(extents)


@semantics
def predicate(op: ops.ShapeEqOp | ops.IsBroadcastableOp, run: Machine) -> Data:
    return bool_data(_holds(op, run))


@semantics
def constraint(op: ops.CstrEqOp | ops.CstrBroadcastableOp, run: Machine) -> Data:
    if not _holds(op, run):
        raise _disagreement(op, run)
    return bool_data(True)


@semantics
def require(op: ops.CstrRequireOp, run: Machine) -> Data:
    if not run.condition(op.pred):
        raise Fault(f"assertion failed: {op.msg}")
    return bool_data(True)


@semantics
def assuming_all(op: ops.AssumingAllOp, run: Machine) -> Data:
    return bool_data(all(map(run.condition, op.inputs)))


@semantics
def assuming(op: ops.AssumingOp, run: Machine) -> list[Runtime]:
    if not run.condition(op.witness):
        raise Fault("the assumed constraint does not hold")
    return run.run(op.do_region.entry)
