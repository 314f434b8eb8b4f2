"""A map together with its operands, and the canonical form of that pair."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from mlopt.dialects.affine.flatten import simplify_map
from mlopt.dialects.affine.validity import is_valid_dim, is_valid_symbol
from mlopt.interfaces import Mixed, constant_int
from mlopt.ir import AffineBinary, AffineConstant, AffineDim, AffineExpr, AffineMap, AffineSymbol, Value
from mlopt.ir.affine_expr import combine
from mlopt.ir.attributes import to_signed


class Inputs:
    """The operands of a map that is being built."""

    def __init__(self, dims: Iterable[Value] = (), symbols: Iterable[Value] = ()) -> None:
        self.dims, self.symbols = list(dims), list(symbols)

    def add(self, value: Value, is_symbol: bool) -> AffineExpr:
        """A new variable that stands for `value`."""
        group = self.symbols if is_symbol else self.dims
        group.append(value)
        return AffineSymbol(len(group) - 1) if is_symbol else AffineDim(len(group) - 1)

    def adopt(self, other: Applied) -> tuple[AffineExpr, ...]:
        """The results of `other`, over new variables."""
        dims = [self.add(value, is_symbol=False) for value in other.dims]
        symbols = [self.add(value, is_symbol=True) for value in other.symbols]
        return tuple(expr.substitute(dims, symbols) for expr in other.map.results)

    def apply(self, results: Iterable[AffineExpr]) -> Applied:
        return Applied(AffineMap(len(self.dims), len(self.symbols), tuple(results)), [*self.dims, *self.symbols])


class Applied(NamedTuple):
    map: AffineMap
    operands: Sequence[Value]

    @staticmethod
    def of_mixed(map: AffineMap, operands: Sequence[Mixed]) -> Applied:
        """Static operands become constants of the map."""
        inputs = Inputs()
        variables = [
            AffineConstant(operand) if isinstance(operand, int) else inputs.add(operand, index >= map.num_dims)
            for index, operand in enumerate(operands)
        ]
        dims, symbols = variables[: map.num_dims], variables[map.num_dims :]
        return inputs.apply(expr.substitute(dims, symbols) for expr in map.results)

    @property
    def dims(self) -> Sequence[Value]:
        return self.operands[: self.map.num_dims]

    @property
    def symbols(self) -> Sequence[Value]:
        return self.operands[self.map.num_dims :]

    def operand_of(self, expr: AffineExpr) -> Value | None:
        """The operand that `expr` is, if it is a plain variable."""
        if isinstance(expr, AffineDim | AffineSymbol):
            return self.operands[expr.position + self.map.num_dims * expr.is_symbolic]
        return None

    def with_results(self, results: Iterable[AffineExpr]) -> Applied:
        return Applied(AffineMap(self.map.num_dims, self.map.num_symbols, tuple(results)), self.operands)

    def simplified(self) -> Applied:
        return Applied(simplify_map(self.map), self.operands)

    def evaluate(self, expr: AffineExpr) -> int | None:
        """The value of `expr` if its operands are constants. Raises `ZeroDivisionError` if it is undefined."""
        if isinstance(expr, AffineConstant):
            return expr.value
        if not isinstance(expr, AffineBinary):
            return constant_int(self.operand_of(expr) or 0)
        if (lhs := self.evaluate(expr.lhs)) is None or (rhs := self.evaluate(expr.rhs)) is None:
            return None
        if expr.kind == "mod" and rhs < 1:
            raise ZeroDivisionError
        return to_signed(_ARITHMETIC[expr.kind](lhs, rhs) % 2**64, 64)

    def evaluated(self) -> Applied:
        """With a constant for each result that has a defined one."""

        def settle(expr: AffineExpr) -> AffineExpr:
            try:
                value = self.evaluate(expr)
            except ZeroDivisionError:
                return expr
            return expr if value is None else AffineConstant(value)

        return self.with_results(map(settle, self.map.results))

    @property
    def constants(self) -> list[int] | None:
        """The results, if all are constants."""
        values = [expr.value for expr in self.map.results if isinstance(expr, AffineConstant)]
        return values if len(values) == len(self.map.results) else None

    def without_repeats(self) -> Applied:
        return self.with_results(dict.fromkeys(self.map.results))

    def canonical(self) -> Applied:
        """Each operand is a symbol if it may be, occurs once, is used, and is no constant."""
        if not self.operands:
            return self
        moved = self._moved(False, is_valid_symbol)
        return moved._moved(True, lambda value: is_valid_dim(value) and not is_valid_symbol(value))._compacted()

    def _moved(self, from_symbols: bool, moves: Callable[[Value], bool]) -> Applied:
        """With some dimensions turned into symbols, or the reverse."""
        group = self.symbols if from_symbols else self.dims
        flags = [moves(value) for value in group]
        if not any(flags):
            return self
        inputs = Inputs(dims=self.dims) if from_symbols else Inputs(symbols=self.symbols)
        variables = [inputs.add(value, flag != from_symbols) for value, flag in zip(group, flags, strict=True)]
        dims, symbols = ((), variables) if from_symbols else (variables, ())
        moved = inputs.apply(expr.substitute(dims, symbols) for expr in self.map.results)
        return moved if all(map(is_affine, moved.map.results)) else self

    def _compacted(self) -> Applied:
        used = {leaf for expr in self.map.results for leaf in expr.walk()}
        inputs = Inputs()
        seen: dict[tuple[Value, bool], AffineExpr] = {}

        def variable(old: AffineExpr, value: Value) -> AffineExpr:
            if old not in used:
                return old
            if (constant := constant_int(value)) is not None:
                return AffineConstant(constant)
            if (key := (value, old.is_symbolic)) not in seen:
                seen[key] = inputs.add(*key)
            return seen[key]

        dims = [variable(AffineDim(position), value) for position, value in enumerate(self.dims)]
        symbols = [variable(AffineSymbol(position), value) for position, value in enumerate(self.symbols)]
        return inputs.apply([expr.substitute(dims, symbols) for expr in self.map.results])


_ARITHMETIC: dict[str, Callable[[int, int], int]] = {
    "+": int.__add__,
    "*": int.__mul__,
    "mod": int.__mod__,
    "floordiv": int.__floordiv__,
    "ceildiv": lambda lhs, rhs: -(-lhs // rhs),
}


def is_affine(expr: AffineExpr) -> bool:
    """Whether no dimension is a divisor or multiplies another, which the parser would refuse."""
    return all(
        node.kind == "+" or node.rhs.is_symbolic or (node.kind == "*" and node.lhs.is_symbolic)
        for node in expr.walk()
        if isinstance(node, AffineBinary)
    )


def replace_in(expr: AffineExpr, replacements: dict[AffineExpr, AffineExpr]) -> AffineExpr:
    """Replace whole subexpressions, outermost first."""
    if expr in replacements or not isinstance(expr, AffineBinary):
        return replacements.get(expr, expr)
    lhs, rhs = replace_in(expr.lhs, replacements), replace_in(expr.rhs, replacements)
    return expr if lhs is expr.lhs and rhs is expr.rhs else combine(expr.kind, lhs, rhs)
