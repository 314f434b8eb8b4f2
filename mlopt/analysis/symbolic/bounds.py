"""The parameters of a function, and the bounds that its arguments state for them.

An argument's `mlopt.bound = array<i64: 4, 512>` is its largest shape, with -1 for a dimension that has no bound.
For an integer it holds the largest value.
"""

from collections.abc import Sequence

from mlopt.analysis.symbolic.formulas import Parameter
from mlopt.interfaces import FunctionLike
from mlopt.ir import I64, INDEX, DenseArrayAttr, MemRefType, RankedTensorType, Type

BOUND = "mlopt.bound"
_NO_BOUND = -1


def parameters_of(function: FunctionLike) -> list[Parameter]:
    """Each `?` of each argument, and each `index` or `i64` argument, in order."""
    found = []
    for index, type in enumerate(function.signature.inputs):
        bound = bound_of(function, index)
        if is_size_type(type):
            found.append(Parameter(index, None, bound[0] if bound else None))
        elif isinstance(type, RankedTensorType | MemRefType):
            found += [Parameter(index, dim, bound[dim] if bound else None) for dim in type.dynamic_dims]
    return found


def is_size_type(type: Type) -> bool:
    """An argument of a narrower type is data, since arithmetic on it may well wrap around."""
    return type is INDEX or type is I64


def bound_length(type: Type) -> int:
    """How many numbers bound an argument of this type."""
    return type.rank if isinstance(type, RankedTensorType | MemRefType) else int(is_size_type(type))


def bound_of(function: FunctionLike, argument: int) -> list[int | None] | None:
    """The largest size of each dimension, where one is stated."""
    if (attr := function.argument_attr(argument, BOUND)) is None:
        return None
    length = bound_length(function.signature.inputs[argument])
    if not isinstance(attr, DenseArrayAttr) or attr.element is not I64 or len(attr.values) != length:
        raise function.loc.error(f"'{BOUND}' of argument {argument} must be an array<i64> of length {length}")
    return [size if size >= 0 else None for size in attr.values]


def has_bounds(function: FunctionLike) -> bool:
    return any(parameter.bound is not None for parameter in parameters_of(function))


def set_bound(function: FunctionLike, argument: int, bound: Sequence[int | None]) -> None:
    sizes = DenseArrayAttr(I64, tuple(_NO_BOUND if size is None else size for size in bound))
    function.set_argument_attrs(BOUND, {argument: sizes})
