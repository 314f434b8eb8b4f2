"""The ways to write a map together with its operands."""

from collections.abc import Sequence

from mlopt.ir import AffineExpr, AffineMap, IntegerSet, Value
from mlopt.syntax import OpState, Printer, ValueRef

Inputs = tuple[Sequence[ValueRef], Sequence[ValueRef] | None]
"""A parsed `(%dim, ...)[%symbol, ...]`."""


def checked_inputs(state: OpState, attr: AffineMap | IntegerSet, inputs: Inputs) -> list[ValueRef]:
    dims, symbols = inputs[0], inputs[1] or ()
    noun = "affine map" if isinstance(attr, AffineMap) else "integer set"
    for kind, given, wanted in (("dim", dims, attr.num_dims), ("symbol", symbols, attr.num_symbols)):
        if len(given) != wanted:
            raise state.error(f"{kind} operand count and {noun} {kind} count must match")
    return [*dims, *symbols]


def spell_applied(printer: Printer, attr: AffineMap | IntegerSet, operands: Sequence[Value]) -> str:
    """`#map(%dim)[%symbol]`."""
    dims, symbols = operands[: attr.num_dims], operands[attr.num_dims :]
    return f"{printer.show(attr)}({printer.values(dims)})" + (f"[{printer.values(symbols)}]" if symbols else "")


def spell_inline(printer: Printer, map: AffineMap, exprs: Sequence[AffineExpr], operands: Sequence[Value]) -> str:
    """Some results of `map`, as `%dim + symbol(%n), ...`."""
    return printer.affine_exprs(exprs, operands[: map.num_dims], operands[map.num_dims :])
