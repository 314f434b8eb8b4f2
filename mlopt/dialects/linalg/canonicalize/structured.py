"""What applies to any structured op: dead ops, identities and more static shapes."""

from mlopt.dialects.common.casts import ShapeCast, cast_to, fold_memref_casts, replace_operands, with_shape
from mlopt.dialects.linalg.ops import (
    BroadcastOp,
    CopyOp,
    GenericOp,
    IndexOp,
    NamedOp,
    SoftmaxOp,
    StructuredOp,
    shape_of,
)
from mlopt.dialects.tensor.ops import CastOp
from mlopt.ir import DYNAMIC, MemRefType, RankedTensorType, Type, index_attr
from mlopt.limits import temporary_cache
from mlopt.rewrite import IN_PLACE, Folded, Rewriter, canonicalization, folder


@folder
def bypass_memref_casts(op: GenericOp | NamedOp | SoftmaxOp) -> Folded:
    casts = [use for use in op.operand_uses if isinstance(use.value.op, ShapeCast)]
    if casts and fold_memref_casts(use for use in casts if isinstance(use.value.type, MemRefType)):
        return IN_PLACE
    return None


@folder
def index_of_unit_loop(op: IndexOp) -> Folded:
    owner = op.parent
    return index_attr(0) if isinstance(owner, StructuredOp) and owner.static_loop_sizes[op.dim] == 1 else None


@canonicalization
def erase_dead_linalg_op(op: StructuredOp, rewriter: Rewriter) -> bool:
    """An op on a buffer without elements does nothing."""
    for use in op.operand_uses:
        if isinstance(type := use.value.type, MemRefType) and 0 in type.shape:
            rewriter.erase(op)
            return True
    return False


@canonicalization
def infer_static_shape_of_operands(op: StructuredOp, rewriter: Rewriter) -> bool:
    """op(a: 2x3, b: ?x?) -> op(a, cast(b): 2x3), where one loop runs over a static and a dynamic size"""
    if not op.results or not _has_dynamic_size(types := op.operand_types):
        return False
    if not all(m.is_projected_permutation for m in op.maps):
        return False
    shapes = [*map(shape_of, types)]
    indexed = [list(zip(m.dim_positions, shape, strict=True)) for m, shape in zip(op.maps, shapes, strict=True)]
    known = {loop: size for dims in reversed(indexed) for loop, size in dims if size != DYNAMIC}
    refined = [tuple(known.get(loop, size) if size == DYNAMIC else size for loop, size in dims) for dims in indexed]
    if refined == shapes:
        return False
    pairs = zip(op.operands, refined, strict=True)
    replace_operands(rewriter, op, [with_shape(rewriter, value, shape) if shape else value for value, shape in pairs])
    return True


@temporary_cache
def _has_dynamic_size(types: tuple[Type, ...]) -> bool:
    return any(DYNAMIC in shape_of(type) for type in types)


@canonicalization
def fold_tensor_cast_consumer_op(cast: CastOp, rewriter: Rewriter) -> bool:
    """cast(op(outs = x)) -> op(outs = cast(x)), for a cast to a more static type"""
    op, result = cast.source.defined_by(StructuredOp), cast.source
    # A cast that runs only under some condition may be wrong where that does not hold.
    if op is None or op.block is not cast.block or not cast.only_refines:
        return False
    operands, init = op.operands, op.tied_init(result)
    rewriter.move_before(op)
    operands[init.index] = cast_to(rewriter, init.value, cast.dest.type)
    rewriter.replace(cast, replace_operands(rewriter, op, operands)[result.index])
    return True


@canonicalization
def erase_self_copy(op: CopyOp, rewriter: Rewriter) -> bool:
    """copy(x, x) -> x"""
    if op.inputs != op.inits:
        return False
    rewriter.replace(op, op.inputs if op.results else ())
    return True


@canonicalization
def erase_identity_linalg_op(op: GenericOp | BroadcastOp, rewriter: Rewriter) -> bool:
    """op(x, y) { yield x } -> x, if all operands are indexed alike"""
    payload = op.payload
    if payload.first is not payload.last or len(set(op.maps)) != 1:
        return False
    yielded = payload.terminator.operands
    if any(value.op or value.block is not payload for value in yielded):
        return False
    sources = [op.operand_uses[arg.index].value for arg in yielded]
    if not op.results:
        if len(op.inputs) != 1 or op.inputs != op.inits:
            return False
    elif not _visits_every_element(op) or not all(
        isinstance(source.type, RankedTensorType)
        and source.type.encoding is result.type_as(RankedTensorType).encoding
        and CastOp.can_cast(source.type, result.type)
        for source, result in zip(sources, op.results, strict=True)
    ):
        return False
    rewriter.replace(op, [cast_to(rewriter, sources[result.index], result.type) for result in op.results])
    return True


def _visits_every_element(op: StructuredOp) -> bool:
    """A map such as `(i) -> (i, i)` leaves the rest of the init as it was."""
    loops = op.maps[0].dim_positions
    partial = [dim for dim, loop in enumerate(loops) if loop is None or loops.count(loop) > 1]
    return all(shape_of(type)[dim] == 1 for type in op.operand_types for dim in partial)
