"""The operand types and attributes that several memref ops share."""

from collections.abc import Callable
from typing import Annotated, Any

from mlopt.ir import I64, BaseMemRefType, IntegerAttr, IntegerType, MemRefType
from mlopt.ods import AttrKind, Constraint, integer_kind


def memref_that(summary: str, accepts: Callable[[MemRefType], object]) -> Constraint:
    return Constraint(summary, lambda type: isinstance(type, MemRefType) and accepts(type), kind=MemRefType)


def integer_that(type: IntegerType, condition: str, accepts: Callable[[int], bool]) -> AttrKind:
    plain = integer_kind(type)
    return plain._replace(
        summary=f"{plain.summary} {condition}",
        accepts=lambda attr: isinstance(attr, IntegerAttr) and attr.type is type and accepts(attr.value),
    )


def is_power_of_two(value: int) -> bool:
    return value > 0 and value.bit_count() == 1


AnyMemRef = Annotated[
    Any, Constraint("ranked or unranked memref of any type values", lambda type: isinstance(type, BaseMemRefType))
]
StridedMemRef = Annotated[MemRefType, memref_that("strided memref of any type values", lambda type: type.strided)]
Alignment = Annotated[
    int, integer_that(I64, "whose value is positive and whose value is a power of two > 0", is_power_of_two)
]
