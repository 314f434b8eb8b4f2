"""Moving the users of a buffer to one with the same shape and another layout."""

from mlopt.dialects.memref import ops as memref
from mlopt.dialects.memref.layouts import collapsed_type, expanded_type, rank_reduced_subview_type
from mlopt.ir import MemRefType, Operation, Value

_TAKE_ANY_LAYOUT = (memref.CopyOp, memref.DimOp, memref.LoadOp, memref.StoreOp)


def view_types(buffer: Value, type: MemRefType) -> dict[Value, MemRefType] | None:
    """The types that `buffer` and its views would have in a buffer of `type`. None if some user needs the old one."""
    types, pending = {buffer: type}, [buffer]
    while pending:
        view = pending.pop()
        for user in view.users:
            if new := _view_type(user, types[view]):
                types[user.results[0]] = new
                pending.append(user.results[0])
            elif not _accepts(user, types[view]):
                return None
    return types


def _view_type(op: Operation, source: MemRefType) -> MemRefType | None:
    if isinstance(op, memref.SubViewOp):
        return rank_reduced_subview_type(op.result.type.shape, source, *op.slice)
    if isinstance(op, memref.ExpandShapeOp):
        return expanded_type(source, op.result.type.shape, op.reassociation)
    if isinstance(op, memref.CollapseShapeOp):
        return collapsed_type(source, op.reassociation, strict=True)
    return None


def _accepts(op: Operation, type: MemRefType) -> bool:
    if op.name in ("vector.transfer_read", "vector.transfer_write"):
        return type.strided is not None and type.strided.strides[-1:] in ((), (1,))
    return isinstance(op, _TAKE_ANY_LAYOUT) or op.dialect == "linalg"
