"""The rules for sizes that several dialects share. Each is for a family of ops."""

from collections.abc import Callable
from math import prod
from operator import add, mul, sub

from mlopt.analysis.symbolic import UNKNOWN, Facts, Formula, constant, size_rule
from mlopt.analysis.symbolic import operators as on
from mlopt.analysis.symbolic.facts import Shape
from mlopt.analysis.symbolic.operators import ONE, ZERO, equal, less
from mlopt.dialects.common.reshapes import CollapseLike, ExpandLike, ReshapeLike
from mlopt.dialects.common.sizes import DimLike

Binary = Callable[[Formula, Formula], Formula]

MAX_ELEMENTS = 16
"""A longer tensor or buffer is no list of sizes."""


def unsigned(function: Binary) -> Binary:
    """On numbers that are not negative, an unsigned op is the signed one."""
    return lambda a, b: function(a, b) if min(a.range.low, b.range.low) >= 0 else UNKNOWN


def _as_unsigned(ordering: Binary) -> Binary:
    """Numbers of different signs compare the other way round."""
    return lambda a, b: on.select(equal(less(a, ZERO), less(b, ZERO)), ordering(a, b), ordering(b, a))


_ORDERINGS: dict[str, Binary] = {
    "lt": less,
    "le": lambda a, b: less(a, b + 1),
    "gt": lambda a, b: less(b, a),
    "ge": lambda a, b: less(b, a + 1),
}
COMPARISONS: dict[str, Binary] = {
    "eq": equal,
    "ne": lambda a, b: ONE - equal(a, b),
    **{f"s{name}": function for name, function in _ORDERINGS.items()},
    **{f"u{name}": _as_unsigned(function) for name, function in _ORDERINGS.items()},
}


@size_rule
def dim(op: DimLike, facts: Facts) -> Formula:
    shape, index = facts.of(op.source), facts.integer(op.index).as_int
    return shape[index] if index is not None and 0 <= index < len(shape) else UNKNOWN


@size_rule
def collapse(op: CollapseLike, facts: Facts) -> Shape:
    shape = facts.of(op.src)
    return [prod((shape[dim] for dim in group), start=constant(1)) for group in op.reassociation]


@size_rule
def expand(op: ExpandLike, facts: Facts) -> Shape:
    return facts.integers(op.mixed_output_shape)


@size_rule
def reshape(op: ReshapeLike, facts: Facts) -> Shape:
    return facts.elements.get(op.shape, ())


ARITHMETIC: dict[str, Binary] = {
    "add": add,
    "sub": sub,
    "mul": mul,
    "divs": on.truncating_div,
    "divu": unsigned(on.floor_div),
    "floordivs": on.floor_div,
    "ceildivs": on.ceil_div,
    "ceildivu": unsigned(on.ceil_div),
    "rems": on.truncating_mod,
    "remu": unsigned(on.mod),
    "mins": on.minimum,
    "minu": unsigned(on.minimum),
    "maxs": on.maximum,
    "maxu": unsigned(on.maximum),
}
"""By the name of the index op. That of the arith op has an `i` at the end."""
