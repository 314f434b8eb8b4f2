"""The operand types that several memref ops share."""

from collections.abc import Callable
from typing import Annotated

from mlopt.ir import BaseMemRefType, MemRefType
from mlopt.ods import Constraint
from mlopt.ods.constraints import narrowed


def memref_that(summary: str, accepts: Callable[[MemRefType], object]) -> Constraint:
    return narrowed(MemRefType, summary, accepts)


AnyMemRef = Annotated[
    BaseMemRefType,
    Constraint("ranked or unranked memref of any type values", lambda type: isinstance(type, BaseMemRefType)),
]
StridedMemRef = Annotated[MemRefType, memref_that("strided memref of any type values", lambda type: type.strided)]
