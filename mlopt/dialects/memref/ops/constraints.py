"""The operand types that several memref ops share."""

from collections.abc import Callable
from typing import Annotated

from mlopt.ir import BaseMemRefType, MemRefType
from mlopt.ods import Constraint


def memref_that(summary: str, accepts: Callable[[MemRefType], object]) -> Constraint:
    return Constraint(summary, lambda type: isinstance(type, MemRefType) and accepts(type), kind=MemRefType)


AnyMemRef = Annotated[
    BaseMemRefType,
    Constraint("ranked or unranked memref of any type values", lambda type: isinstance(type, BaseMemRefType)),
]
StridedMemRef = Annotated[MemRefType, memref_that("strided memref of any type values", lambda type: type.strided)]
