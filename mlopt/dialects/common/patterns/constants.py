"""Moving constant operands into static sizes, offsets and strides."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from mlopt.dialects.common.mixed import inline_constants, is_stride
from mlopt.dialects.common.slices import SliceOp, out_of_bounds
from mlopt.interfaces import ConstantLike, Slice, join_mixed, split_mixed
from mlopt.ir import Operation, RankedType, Value

RankedT = TypeVar("RankedT", bound=RankedType)


def has_constant_operand(op: Operation) -> bool:
    return any(isinstance(use.value.op, ConstantLike) for use in op.operand_uses)


def with_constant_sizes(type: RankedT, sizes: Sequence[Value]) -> tuple[RankedT, list[Value]] | None:
    """`type` with the constants among its dynamic `sizes` made static, and the other sizes. None if there are none."""
    if not sizes:
        return None
    shape, remaining = split_mixed(inline_constants(join_mixed(type.shape, sizes)))
    return (type.replace(shape=shape), remaining) if len(remaining) < len(sizes) else None


def constant_slice(op: SliceOp, accepts_stride: Callable[[int], bool] = is_stride) -> Slice | None:
    """The op's slice with constants made static, or None if nothing changes.

    Offsets go first, then sizes, then strides, for as long as the slice stays in bounds: the verifier rejects a
    static slice that does not, even in code that never runs.
    """
    if not has_constant_operand(op):
        return None
    original = slice = op.slice
    offsets, sizes = inline_constants(original.offsets), inline_constants(original.sizes)
    strides = inline_constants(original.strides, accepts_stride)
    for candidate in (
        Slice(offsets, original.sizes, original.strides),
        Slice(offsets, sizes, original.strides),
        Slice(offsets, sizes, strides),
    ):
        if out_of_bounds(op.whole_type.shape, candidate):
            break
        slice = candidate
    return None if slice == original else slice
