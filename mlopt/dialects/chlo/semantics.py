"""What the ops of the chlo dialect do."""

from itertools import dropwhile, groupby
from math import prod

from mlopt.dialects.chlo.ops import MinimumBroadcastShapesOp
from mlopt.interp import Machine, Runtime, index_data, semantics


@semantics
def minimum_broadcast_shapes(op: MinimumBroadcastShapesOp, run: Machine) -> list[Runtime]:
    shapes = [run.array(shape, "a size").tolist() for shape in op.shapes]
    rank = max(map(len, shapes))
    padded = ([1] * (rank - len(shape)) + shape for shape in shapes)
    columns = [column for column in zip(*padded, strict=True) if set(column) != {1}]
    if any(len(set(column) - {1}) > 1 for column in columns):
        return run.all(op.shapes)
    groups = [list(group) for _, group in groupby(columns, lambda column: [size == 1 for size in column])]
    merged = ([prod(column[at] for column in group) for group in groups] for at in range(len(shapes)))
    return [index_data(list(dropwhile(lambda size: size == 1, shape))) for shape in merged]
