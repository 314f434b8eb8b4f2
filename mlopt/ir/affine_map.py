"""Affine maps and integer sets. Both are attributes."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property

from mlopt.ir.affine_expr import AffineConstant, AffineDim, AffineExpr, AffineSymbol
from mlopt.ir.interning import Attribute, Show


def _variables(num_dims: int, num_symbols: int) -> str:
    dims = ", ".join(f"d{i}" for i in range(num_dims))
    symbols = ", ".join(f"s{i}" for i in range(num_symbols))
    return f"({dims})[{symbols}]" if symbols else f"({dims})"


class AffineMap(Attribute):
    num_dims: int
    num_symbols: int
    results: tuple[AffineExpr, ...]

    @staticmethod
    def of_dims(num_dims: int, positions: Iterable[int]) -> AffineMap:
        """The map that picks the dimensions at `positions`."""
        return AffineMap(num_dims, 0, tuple(map(AffineDim, positions)))

    @staticmethod
    def identity(rank: int) -> AffineMap:
        return AffineMap.of_dims(rank, range(rank))

    @staticmethod
    def minor_identity(num_dims: int, num_results: int) -> AffineMap:
        return AffineMap.of_dims(num_dims, range(num_dims - num_results, num_dims))

    @staticmethod
    def constant(*values: int) -> AffineMap:
        return AffineMap(0, 0, tuple(map(AffineConstant, values)))

    @property
    def num_inputs(self) -> int:
        return self.num_dims + self.num_symbols

    @cached_property
    def dim_positions(self) -> tuple[int | None, ...]:
        """For each result, its position if it is a plain dimension."""
        return tuple(expr.position if isinstance(expr, AffineDim) else None for expr in self.results)

    @cached_property
    def is_identity(self) -> bool:
        return self.dim_positions == tuple(range(self.num_dims))

    @cached_property
    def is_projected_permutation(self) -> bool:
        """Whether the results are distinct dimensions."""
        positions = self.dim_positions
        return not self.num_symbols and None not in positions and len(set(positions)) == len(positions)

    @property
    def is_permutation(self) -> bool:
        return self.is_projected_permutation and len(self.results) == self.num_dims

    @cached_property
    def used_dims(self) -> frozenset[int]:
        leaves = (leaf for result in self.results for leaf in result.walk())
        return frozenset(leaf.position for leaf in leaves if isinstance(leaf, AffineDim))

    def substitute(
        self, dims: Sequence[AffineExpr], symbols: Sequence[AffineExpr], num_dims: int, num_symbols: int
    ) -> AffineMap:
        """This map over new variables, given what each old one stands for."""
        return AffineMap(num_dims, num_symbols, tuple(expr.substitute(dims, symbols) for expr in self.results))

    def compose(self, inner: AffineMap) -> AffineMap:
        """self(inner(...)). The symbols of `inner` come after this map's."""
        total = self.num_symbols + inner.num_symbols
        shifted = [AffineSymbol(position) for position in range(self.num_symbols, total)]
        return self.substitute([e.substitute((), shifted) for e in inner.results], (), inner.num_dims, total)

    def inverse_permutation(self) -> AffineMap | None:
        """The map from results back to dimensions, if each dimension is a result."""
        if not set(range(self.num_dims)) <= set(self.dim_positions):
            return None
        return AffineMap.of_dims(len(self.results), map(self.dim_positions.index, range(self.num_dims)))

    @property
    def body(self) -> str:
        return f"{_variables(self.num_dims, self.num_symbols)} -> ({', '.join(map(str, self.results))})"

    def render(self, show: Show) -> str:
        return f"affine_map<{self.body}>"


class IntegerSet(Attribute):
    """The points where each constraint is zero (if its flag in `equalities` is set) or else non-negative."""

    num_dims: int
    num_symbols: int
    constraints: tuple[AffineExpr, ...]
    equalities: tuple[bool, ...]

    @property
    def num_inputs(self) -> int:
        return self.num_dims + self.num_symbols

    def render(self, show: Show) -> str:
        pairs = zip(self.constraints, self.equalities, strict=True)
        body = ", ".join(f"{expr} {'==' if equal else '>='} 0" for expr, equal in pairs)
        return f"affine_set<{_variables(self.num_dims, self.num_symbols)} : ({body})>"
