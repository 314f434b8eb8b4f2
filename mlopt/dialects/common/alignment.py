"""The `alignment` of allocations, loads and stores."""

from typing import Annotated

from mlopt.ir import I64
from mlopt.ods import integer_that


def is_power_of_two(value: int) -> bool:
    return value > 0 and value.bit_count() == 1


Alignment = Annotated[
    int, integer_that(I64, "whose value is positive and whose value is a power of two > 0", is_power_of_two)
]
