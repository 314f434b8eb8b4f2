"""Giving a buffer another type: by a cast where that cannot fail at run time, else by a copy."""

from mlopt.dialects.bufferization.ops import ToBufferOp, ToTensorOp
from mlopt.dialects.common.sizes import dynamic_sizes_of
from mlopt.dialects.memref import ops as memref
from mlopt.interfaces.copy_reasons import CopyReason, add_explained
from mlopt.ir import DYNAMIC, BaseMemRefType, Builder, MemRefType, Value
from mlopt.ir.layouts import contiguous_layout
from mlopt.rewrite import Rewriter

_OTHER_LAYOUT = CopyReason(
    "a call, a return or another op needs a layout that the buffer may not have",
    "pass a whole tensor instead of a slice",
    options=("function-boundary-type-conversion=infer-layout-map",),
)


def always_casts(source: BaseMemRefType, target: BaseMemRefType) -> bool:
    """Whether the cast is valid, and claims no stride or offset that `source` leaves open."""
    if not memref.CastOp.can_cast(source, target):
        return False
    if not isinstance(target, MemRefType):
        return True
    if not isinstance(source, MemRefType) or source.strided is None or target.strided is None:
        return False
    if target.layout is None and source.layout and DYNAMIC in target.strided.strides:
        # The identity layout's dynamic strides are not open: they follow from the sizes.
        return source.strided is contiguous_layout(source.shape) and DYNAMIC not in source.strided.strides
    known, claimed = ((layout.offset, *layout.strides) for layout in (source.strided, target.strided))
    return all(have != DYNAMIC or want == DYNAMIC for have, want in zip(known, claimed, strict=True))


def cast_or_copy(builder: Builder, buffer: Value, type: BaseMemRefType, alignment: int | None = None) -> Value | None:
    """`buffer`, or a copy of it, as a `type`. None if neither way leads there; then nothing was built."""
    source = buffer.type_as(BaseMemRefType)
    if source is type:
        return buffer
    if always_casts(source, type):
        return builder.value(memref.CastOp(source=buffer, dest=type))
    if not (isinstance(source, MemRefType) and isinstance(type, MemRefType)):
        return None
    if source.element is not type.element or source.rank != type.rank:
        return None
    # An allocation cannot leave its strides or its offset open.
    plain = type.replace(layout=None)
    allocated = plain if type.layout and type.strided and always_casts(plain, type) else type
    if allocated.layout and allocated.strided and DYNAMIC in (allocated.strided.offset, *allocated.strided.strides):
        return None
    sizes = dynamic_sizes_of(builder, buffer, type)
    copy = builder.value(memref.AllocOp(dynamic_sizes=sizes, alignment=alignment or None, memref=allocated))
    add_explained(builder, memref.CopyOp(source=buffer, target=copy), _OTHER_LAYOUT)
    return copy if allocated is type else builder.value(memref.CastOp(source=copy, dest=type))


def fold_round_trip(op: ToBufferOp, rewriter: Rewriter, alignment: int | None = None) -> bool:
    """to_buffer(to_tensor(m)) -> m, cast or copied to the wanted type"""
    to_tensor = op.tensor.defined_by(ToTensorOp)
    if to_tensor is None or not isinstance(wanted := op.buffer.type, BaseMemRefType):
        return False
    buffer = cast_or_copy(rewriter.move_before(op), to_tensor.buffer, wanted, alignment)
    if buffer is None:
        return False
    rewriter.replace(op, buffer)
    return True
