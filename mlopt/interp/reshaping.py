"""The sizes that reshaping ops give, for tensors and memrefs alike."""

from collections.abc import Iterable, Sequence
from math import prod

from mlopt.interp.faults import Fault, spell_shape

Groups = Iterable[Sequence[int]]


def collapsed(shape: Sequence[int], groups: Groups) -> list[int]:
    sizes = [prod(shape[dim] for dim in group) for group in groups]
    require_same_count(shape, sizes)
    return sizes


def require_expansion(shape: Sequence[int], expanded: Sequence[int], groups: Groups) -> None:
    if min(expanded, default=0) < 0 or collapsed(expanded, groups) != list(shape):
        raise Fault(f"sizes disagree: {spell_shape(shape)} does not expand to {spell_shape(expanded)}")


def require_same_count(shape: Sequence[int], reshaped: Sequence[int]) -> None:
    if min(reshaped, default=0) < 0 or prod(shape) != prod(reshaped):
        raise Fault(f"sizes disagree: {spell_shape(shape)} does not reshape to {spell_shape(reshaped)}")


def require_sizes(shape: Sequence[int]) -> None:
    if min(shape, default=0) < 0:
        raise Fault(f"negative size in {spell_shape(shape)}")
