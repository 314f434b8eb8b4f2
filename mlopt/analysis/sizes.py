"""How many bytes a value takes in memory."""

from mlopt.interfaces import DataLayout, data_layout
from mlopt.ir import (
    ComplexType,
    FloatType,
    IndexType,
    IntegerType,
    MemRefType,
    RankedTensorType,
    Type,
    Value,
    VectorType,
)


def size_of(value: Value) -> int | None:
    """Its `byte_size` under the data layout around it."""
    return byte_size(value.type, data_layout(value))


def byte_size(type: Type, layout: DataLayout) -> int | None:
    """Of the elements of a memref or a tensor, or of one element with its padding. None if only the run can tell.

    As in LLVM, a number and a vector's row are padded to a power of two, and a number to its alignment.
    """
    if isinstance(type, IntegerType | FloatType | IndexType):
        return max(_next_power_of_two((layout.bit_width(type) + 7) // 8), layout.alignments.get(str(type), 1))
    if isinstance(type, ComplexType):
        count: int | None = 2
    elif isinstance(type, VectorType) and not type.is_scalable:
        row = type.shape[-1] if type.shape else 1
        count = type.num_elements // row * _next_power_of_two(row)
    elif isinstance(type, MemRefType | RankedTensorType) and not isinstance(type.element, MemRefType):
        count = type.num_elements if type.has_static_shape else None
    else:
        return None
    size = byte_size(type.element, layout)
    return None if count is None or size is None else count * size


def natural_alignment(element: Type, layout: DataLayout) -> int:
    """What a load of one `element` may assume."""
    if isinstance(element, VectorType):
        element = VectorType(element.element, element.shape[-1:])
    return byte_size(element, layout) or 1


def _next_power_of_two(number: int) -> int:
    return 1 << max(number - 1, 0).bit_length()
