"""Patterns for `scf.for`."""

from collections.abc import Sequence

from mlopt.dialects.common.casts import ShapeCast, refine_type, uncast
from mlopt.dialects.scf.ops import ForOp
from mlopt.dialects.scf.trivial import only_yields
from mlopt.dialects.tensor.ops import CastOp
from mlopt.interfaces import DestinationStyle, Elementwise, RegionBranch
from mlopt.ir import InsertPoint, TensorType, Value
from mlopt.rewrite import Rewriter, canonicalization

_FEW_RESULTS = 16
"""Up to this many, one cast is folded at each visit, as in mlir-opt. A visit looks at all of them."""


@canonicalization
def simplify_trivial_loops(op: ForOp, rewriter: Rewriter) -> bool:
    """A loop of no trip -> its inits; of one trip -> its body; that only yields outside values -> those"""
    trips, block = op.trip_count, op.body.entry
    if trips == 0:
        rewriter.replace(op, op.init_args)
    elif trips == 1:
        rewriter.replace_with_block(op, block, [op.lower_bound, *op.init_args])
    elif trips and only_yields(block) and all(use.value.block is not block for use in op.yielded_uses):
        rewriter.replace(op, block.terminator.operands)
    else:
        return False
    return True


@canonicalization
def for_op_tensor_cast_folder(op: ForOp, rewriter: Rewriter) -> bool:
    """for iter_args(cast(t)) -> cast(for iter_args(t)), if no trip changes the shape"""
    changed = False
    for init, arg, yielded, result in zip(op.init_uses, op.iter_args, op.yielded_uses, op.results, strict=True):
        source = uncast(init.value)
        if not isinstance(source.type, TensorType) or source.type is arg.type or not result.has_one_use:
            continue
        if not _has_shape_of(yielded.value, [arg, source]):
            continue
        rewriter.set_operand(init, source)
        refine_type(rewriter, arg, source.type, InsertPoint.start_of(arg.block))
        with rewriter.at(InsertPoint.before(yielded.op)):
            rewriter.set_operand(yielded, rewriter.value(CastOp(source=yielded.value, dest=source.type)))
        refine_type(rewriter, result, source.type, InsertPoint.after(op))
        changed = True
        if len(op.results) <= _FEW_RESULTS:
            break
    return changed


def _has_shape_of(value: Value, models: Sequence[Value]) -> bool:
    """Whether `value` is sure to have the shape that the `models` share."""
    known = models[-1].type
    seen, pending = set(models), [value]
    while pending:
        if (current := pending.pop()) in seen or current.type is known:
            continue
        seen.add(current)
        if not (origins := _shape_origins(current)):
            return False
        pending += origins
    return True


def _shape_origins(value: Value) -> Sequence[Value]:
    """The values that `value` may take its shape from. There are none if it could have any."""
    op = value.op
    if isinstance(op, DestinationStyle):
        return [op.tied_init(value).value]
    if isinstance(op, ShapeCast | Elementwise):
        return [operand for operand in op.operands if isinstance(operand.type, TensorType)]
    owner = op or value.block.parent
    return [use.value for use, target in owner.flows() if target is value] if isinstance(owner, RegionBranch) else ()
