"""Symbols, the tables that hold them, functions and calls."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import count

from mlopt.interfaces.traits import IsolatedFromAbove
from mlopt.ir import ArrayAttr, Attribute, DictionaryAttr, FunctionType, Operation, Region, StringAttr, Use
from mlopt.ods import Op, UnregisteredOp, reads_parent


def symbol_name(op: Operation) -> str | None:
    name = op.attrs.get("sym_name")
    return name.value if isinstance(name, StringAttr) else None


class Symbol(Op):
    """Has a `sym_name`, and may have a `sym_visibility`."""

    @property
    def visibility(self) -> str:
        visibility = self.attrs.get("sym_visibility")
        return visibility.value if isinstance(visibility, StringAttr) else "public"

    @property
    def is_declaration(self) -> bool:
        return False

    @reads_parent
    def verify(self) -> None:
        if symbol_name(self) is None:
            return
        if self.visibility not in ("public", "private", "nested"):
            raise self.error(
                'visibility expected to be one of ["public", "private", "nested"], '
                f"but got {self.attrs['sym_visibility']}"
            )
        if self.is_declaration and self.visibility == "public":
            raise self.error("symbol declaration cannot have public visibility")
        if self.parent and not isinstance(self.parent, SymbolTable | UnregisteredOp):
            raise self.error("symbol's parent must have the SymbolTable trait")


class SymbolTable(Op):
    """Its one block holds symbols with distinct names."""

    def verify_regions(self) -> None:
        seen: dict[str, Operation] = {}
        for op in self.regions[0].ops():
            if (name := symbol_name(op)) is not None and (first := seen.setdefault(name, op)) is not op:
                error = op.loc.error(f"redefinition of symbol named '{name}'")
                raise error.note("see existing symbol definition here", first.loc.span)


class Symbols:
    """Looks symbols up in constant time. It does not see later changes, unless told by `add`."""

    def __init__(self) -> None:
        self._tables: dict[Operation, dict[str, Operation]] = {}
        self._suffixes: dict[Operation, Iterator[int]] = defaultdict(count)

    def table(self, owner: Operation) -> dict[str, Operation]:
        if owner not in self._tables:
            named = ((symbol_name(op), op) for op in reversed(list(owner.regions[0].ops())))
            self._tables[owner] = {name: op for name, op in named if name is not None}
        return self._tables[owner]

    def lookup(self, user: Operation, name: str) -> Operation | None:
        """The symbol of this name in the nearest table around `user`."""
        owner = user.enclosing(SymbolTable)
        return self.table(owner).get(name) if owner else None

    def add(self, symbol: Operation) -> None:
        """Enter a symbol that was just inserted, adding a number to its name if that is taken."""
        assert symbol.parent
        table, stem = self.table(symbol.parent), symbol_name(symbol)
        assert stem is not None
        name = stem
        while table.setdefault(name, symbol) is not symbol:
            name = f"{stem}_{next(self._suffixes[symbol.parent])}"
        symbol.attrs["sym_name"] = StringAttr(name)
        symbol.mark_changed()


class SymbolUser(Op):
    def verify_symbols(self, symbols: Symbols) -> None:
        """Like `verify`, once every symbol has been verified."""


class FunctionLike(Symbol, IsolatedFromAbove):
    """A named region with a signature, and optional `arg_attrs` and `res_attrs`."""

    @property
    def signature(self) -> FunctionType:
        raise NotImplementedError

    @property
    def code(self) -> Region:
        return self.regions[0]

    @property
    def is_declaration(self) -> bool:
        return not self.code.blocks

    def argument_attr(self, index: int, name: str) -> Attribute | None:
        dictionaries: Sequence[DictionaryAttr] = getattr(self.attrs.get("arg_attrs"), "elements", ())
        return dictionaries[index].get(name) if dictionaries else None

    def set_argument_attrs(self, name: str, values: Mapping[int, Attribute]) -> None:
        """Give each of some arguments an attribute of this name."""
        if values:
            blank = [DictionaryAttr()] * len(self.signature.inputs)
            attrs = list(getattr(self.attrs.get("arg_attrs"), "elements", blank))
            for index, value in values.items():
                attrs[index] = DictionaryAttr.of({**dict(attrs[index].entries), name: value})
            self.attrs["arg_attrs"] = ArrayAttr(tuple(attrs))
            self.mark_changed()


class CallLike(Op):
    @property
    def callee_name(self) -> str | None:
        """None for an indirect call."""
        raise NotImplementedError

    @property
    def argument_uses(self) -> list[Use]:
        raise NotImplementedError
