"""Strided memref layouts, and arithmetic on sizes that may be dynamic."""

from collections.abc import Iterable, Sequence

from mlopt.ir.affine_expr import AffineBinary, AffineConstant, AffineDim, AffineExpr
from mlopt.ir.affine_map import AffineMap
from mlopt.ir.interning import Attribute, Show

DYNAMIC = -(2**63)
"""A size, stride or offset known only at run time. Attributes hold this very number."""


def spell_size(size: int) -> str:
    return "?" if size == DYNAMIC else str(size)


def add_sizes(a: int, b: int) -> int:
    return DYNAMIC if DYNAMIC in (a, b) else a + b


def multiply_sizes(a: int, b: int) -> int:
    if 0 in (a, b):
        return 0
    return DYNAMIC if DYNAMIC in (a, b) else a * b


def row_major_position(indices: Iterable[object], shape: Sequence[int]) -> int | None:
    """The position of an element, if each index is an `int` and in bounds."""
    position = 0
    for index, size in zip(indices, shape, strict=True):
        if not isinstance(index, int) or not 0 <= index < size:
            return None
        position = position * size + index
    return position


class StridedLayout(Attribute):
    strides: tuple[int, ...]
    offset: int = 0

    def render(self, show: Show) -> str:
        offset = f", offset: {spell_size(self.offset)}" if self.offset else ""
        return f"strided<[{', '.join(map(spell_size, self.strides))}]{offset}>"


def contiguous_layout(shape: Sequence[int]) -> StridedLayout:
    """The row-major strides of `shape`. As in MLIR, those outside an empty dimension are dynamic."""
    strides, running = [], 1
    for size in reversed(shape):
        strides.append(running)
        running = multiply_sizes(running, size) if size else DYNAMIC
    return StridedLayout(tuple(reversed(strides)))


def dynamic_layout(rank: int) -> StridedLayout:
    """The layout that every strided memref of this rank can be cast to."""
    return StridedLayout((DYNAMIC,) * rank, DYNAMIC)


def strided_form(layout: AffineMap) -> StridedLayout | None:
    """The strides and offset of a map that is linear in its dimensions."""
    if len(layout.results) != 1:
        return None
    strides, offset = [0] * layout.num_dims, 0
    terms: list[tuple[AffineExpr, int]] = [(layout.results[0], 1)]
    while terms:
        term, factor = terms.pop()
        if isinstance(term, AffineDim):
            strides[term.position] = add_sizes(strides[term.position], factor)
        elif isinstance(term, AffineBinary) and term.kind == "+":
            terms += [(term.lhs, factor), (term.rhs, factor)]
        elif isinstance(term, AffineBinary) and term.kind == "*":
            scaled, scale = (term.lhs, term.rhs) if term.rhs.is_symbolic else (term.rhs, term.lhs)
            terms.append((scaled, multiply_sizes(factor, _static_value(scale))))
        elif isinstance(term, AffineBinary):
            return None
        else:
            offset = add_sizes(offset, multiply_sizes(factor, _static_value(term)))
    return StridedLayout(tuple(strides), offset)


def _static_value(expr: AffineExpr) -> int:
    return expr.value if isinstance(expr, AffineConstant) else DYNAMIC
