"""Printing the parts that an op's format names: values, types and attributes."""

from collections.abc import Callable, Container, Iterable, Sequence
from operator import attrgetter

from mlopt.interfaces import Mixed
from mlopt.ir import (
    AffineDim,
    AffineExpr,
    AffineSymbol,
    Attribute,
    Block,
    BlockArgument,
    Interned,
    Operation,
    Region,
    Type,
    Value,
)
from mlopt.ir.attributes import render_entries
from mlopt.ir.types import render_results, render_signature
from mlopt.ods import Op
from mlopt.syntax.aliases import Speller
from mlopt.syntax.naming import Names
from mlopt.syntax.print_options import PrintOptions

_type_of = attrgetter("type")


class PartPrinter:
    """Each method returns text. Regions hold whole ops, so they are left to `Printer`."""

    def __init__(self, root: Operation, options: PrintOptions) -> None:
        self.options = options
        self.speller = Speller(options)
        self.show: Callable[[Interned], str] = self.speller.__getitem__
        """The text of a type or attribute."""
        self.newline = "\n"
        """A line break, and the indentation of the op being printed."""
        self.op_locations: set[Interned] = set()
        self._names = Names(root, options)
        self._default_dialect = "builtin"

    # Values and types

    def value(self, value: Value) -> str:
        return self._names.values[value]

    def values(self, values: Iterable[Value]) -> str:
        return ", ".join(map(self._names.values.__getitem__, values))

    def block(self, block: Block) -> str:
        return self._names.blocks.get(block, "^INVALIDBLOCK")

    def types(self, types: Iterable[Type]) -> str:
        return ", ".join(map(self.show, types))

    def types_of(self, values: Iterable[Value]) -> str:
        return ", ".join(map(self.show, map(_type_of, values)))

    def arrow_types(self, types: Sequence[Type]) -> str:
        """`-> f32` or `-> (f32, i32)`, and nothing for no types."""
        return f"-> {render_results(types, self.show)}" if types else ""

    def signature(self, inputs: Iterable[Type], results: Sequence[Type]) -> str:
        return render_signature(inputs, results, self.show)

    def mixed(self, items: Iterable[Mixed]) -> str:
        """`%i, 4`, without brackets."""
        return ", ".join([str(item) if isinstance(item, int) else self.value(item) for item in items])

    def assignments(self, args: Iterable[Value], inits: Iterable[Value]) -> str:
        """`(%iter = %init, ...)`."""
        return f"({', '.join(f'{self.value(a)} = {self.value(b)}' for a, b in zip(args, inits, strict=True))})"

    def affine_exprs(self, exprs: Iterable[AffineExpr], dims: Sequence[Value], symbols: Sequence[Value]) -> str:
        """`%i + symbol(%n), %j`, without brackets."""

        def name(leaf: AffineExpr) -> str:
            if isinstance(leaf, AffineDim):
                return self.value(dims[leaf.position])
            assert isinstance(leaf, AffineSymbol)
            return f"symbol({self.value(symbols[leaf.position])})"

        return ", ".join(expr.spell(name) for expr in exprs)

    def argument(self, arg: BlockArgument, attrs: Sequence[tuple[str, Attribute]] = ()) -> str:
        """`%name: type {attrs} loc(...)`."""
        text = f"{self._names.values[arg]}: {self.speller[arg.type]}"
        if attrs:
            text += f" {render_entries(attrs, self.speller.without_new_aliases)}"
        return f"{text} {self.speller.in_full(arg.loc.attr)}" if self.options.debuginfo else text

    # Attribute dictionaries

    def entries(self, entries: Sequence[tuple[str, Attribute]]) -> str:
        """` {a = 1}` with its leading space, or nothing."""
        return f" {render_entries(entries, self.show)}" if entries else ""

    def attr_dict(self, op: Op, omit: Container[str] = (), keyword: bool = False) -> str:
        """Like `entries`, for the op's attributes that are not omitted and not at their default."""
        kept = []
        for key, attr in op.attrs.items():
            if key not in omit and op.definition.elided.get(key) is not attr:
                kept.append((key, attr))
        return " attributes" * keyword + self.entries(sorted(kept)) if kept else ""

    def region(self, region: Region, header: bool = True) -> str:
        raise NotImplementedError
