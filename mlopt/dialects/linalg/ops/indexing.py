"""How indexing maps tie operand shapes to loops. Everything here is cached on interned maps and types."""

from collections.abc import Sequence
from typing import NamedTuple

from mlopt.ir import (
    DYNAMIC,
    AffineConstant,
    AffineMap,
    BaseMemRefType,
    MemRefType,
    RankedTensorType,
    TensorType,
    Type,
)
from mlopt.limits import temporary_cache

Maps = tuple[AffineMap, ...]
_INDEXED = (RankedTensorType, MemRefType)
_ZERO = AffineConstant(0)


class OperandDim(NamedTuple):
    operand: int
    dim: int


def shape_of(type: Type) -> tuple[int, ...]:
    """The shape that an indexing map addresses. A vector or an unranked memref counts as one element."""
    return type.shape if isinstance(type, _INDEXED) else ()


def payload_type(type: Type) -> Type:
    """What the payload sees of an operand."""
    return type.element if isinstance(type, _INDEXED) else type


@temporary_cache
def loop_sources(maps: Maps) -> tuple[OperandDim, ...] | None:
    """For each loop, the first operand dimension that it alone indexes; None if some loop has none."""
    found: dict[int | None, OperandDim] = {}
    for operand, indexing in enumerate(maps):
        for dim, loop in enumerate(indexing.dim_positions):
            found.setdefault(loop, OperandDim(operand, dim))
    loops = range(max((indexing.num_dims for indexing in maps), default=0))
    return tuple(found[loop] for loop in loops) if all(loop in found for loop in loops) else None


@temporary_cache
def static_loop_sizes(maps: Maps, types: tuple[Type, ...]) -> tuple[int, ...]:
    return tuple(shape_of(types[operand])[dim] for operand, dim in loop_sources(maps) or ())


@temporary_cache
def indexing_fault(maps: Maps, types: tuple[Type, ...], num_loops: int) -> str | None:
    """Why operands of these types cannot be indexed so, if they cannot."""
    if types and any(isinstance(t, TensorType) for t in types) == any(isinstance(t, BaseMemRefType) for t in types):
        return "expected to have pure tensor or buffer semantics"
    if len(maps) != len(types):
        return (
            f"expected the number of indexing_map ({len(maps)}) "
            f"to be equal to the number of input/output operands ({len(types)})"
        )
    for index, (indexing, type) in enumerate(zip(maps, types, strict=True)):
        if fault := _operand_fault(index, indexing, type):
            return fault
    if loop_sources(maps) is None:
        results = tuple(expr for indexing in maps for expr in indexing.results)
        joined = AffineMap(max(indexing.num_dims for indexing in maps), 0, results)
        return f"invalid indexing maps are non-invertible: ({joined.body})"
    sizes = static_loop_sizes(maps, types)
    if DYNAMIC not in sizes and (fault := _bounds_fault(maps, types, sizes)):
        return fault
    for index, indexing in enumerate(maps):
        if indexing.num_dims != num_loops:
            return f"expected indexing_map #{index} to have {num_loops} dim(s) to match the number of loops"
    return None


def _operand_fault(index: int, indexing: AffineMap, type: Type) -> str | None:
    if indexing.num_symbols:
        return f"unexpected symbols in indexing_map #{index}"
    if isinstance(type, TensorType) and not type.has_rank:
        return f"operand #{index} must be ranked, but got '{type}'"
    if (rank := len(shape_of(type))) != (wanted := len(indexing.results)):
        return f"expected operand #{index} rank ({rank}) to match the result rank of indexing_map ({wanted})"
    return None


def _bounds_fault(maps: Maps, types: Sequence[Type], sizes: Sequence[int]) -> str | None:
    """Checks the accesses of the first and the last iteration."""
    for index, (indexing, type) in enumerate(zip(maps, types, strict=True)):
        for dim, (expr, size) in enumerate(zip(indexing.results, shape_of(type), strict=True)):
            loop = indexing.dim_positions[dim]
            if size in (DYNAMIC, 0) or (loop is not None and sizes[loop] == size) or expr is _ZERO:
                continue
            corners = [_ZERO] * len(sizes), [AffineConstant(size - 1) for size in sizes]
            ends = [end.value for corner in corners if isinstance(end := expr.substitute(corner), AffineConstant)]
            if not ends:
                return f"division by zero at expression #{dim} in {indexing.body}"
            if min(ends) < 0:
                return f"unexpected result less than 0 at expression #{dim} in {indexing.body}"
            needed, is_loop = max(ends) + 1, loop is not None
            if needed > size or (is_loop and needed != size):
                return (
                    f"inferred input/output operand #{index} has shape's dimension #{dim} to be "
                    f"{'' if is_loop else 'greater than or equal to '}{needed}, but found {size}"
                )
    return None
