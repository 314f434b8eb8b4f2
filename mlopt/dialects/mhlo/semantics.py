"""What the ops of the mhlo dialect do. A custom call is opaque: a function that reaches one cannot be run."""

from mlopt.dialects.mhlo import ops
from mlopt.interp import Data, Fault, Machine, semantics
from mlopt.interp.faults import spell_shape
from mlopt.interp.reshaping import require_same_count, require_sizes
from mlopt.ir import Value


def _sizes(shape: Value, run: Machine) -> tuple[int, ...]:
    sizes = tuple(run.array(shape, "a size").tolist())
    require_sizes(sizes)
    return sizes


@semantics
def dynamic_broadcast_in_dim(op: ops.DynamicBroadcastInDimOp, run: Machine) -> Data:
    data, sizes, targets = run.data(op.operand), _sizes(op.output_dimensions, run), op.targets
    shape = run.shape(op.operand)
    placed = dict(zip(targets, shape, strict=False))
    is_placed = len(placed) == len(targets) == len(shape) and all(0 <= target < len(sizes) for target in targets)
    if not is_placed or any(size not in (1, sizes[target]) for target, size in placed.items()):
        raise Fault(f"cannot broadcast {spell_shape(shape)} to {spell_shape(sizes)}")
    order, lanes = sorted(range(len(shape)), key=targets.__getitem__), data.shape[len(shape) :]
    aligned = data.transpose([*order, *range(len(shape), len(data.shape))])
    return aligned.reshape([*(placed.get(dim, 1) for dim in range(len(sizes))), *lanes]).broadcast(sizes + lanes)


@semantics
def reshape(op: ops.ReshapeOp | ops.DynamicReshapeOp, run: Machine) -> Data:
    sizes = op.result.type.shape if isinstance(op, ops.ReshapeOp) else _sizes(op.output_shape, run)
    data, shape = run.data(op.operand), run.shape(op.operand)
    require_same_count(shape, sizes)
    return data.reshape(sizes + data.shape[len(shape) :])
