"""Spells types and attributes for the printer, and collects the aliases and resources they need."""

from mlopt.ir import (
    UNIT,
    AffineMap,
    DenseElementsAttr,
    DenseResourceAttr,
    DistinctAttr,
    ElementsAttr,
    IntegerSet,
    Interned,
    LocationAttr,
    OpaqueAttr,
    OpaqueType,
    Resource,
    TupleType,
    Type,
)
from mlopt.ir.elements import is_packed
from mlopt.ir.interning import Show
from mlopt.ir.location_attrs import spell_pretty
from mlopt.syntax.foreign import renumber_distinct
from mlopt.syntax.pieces import Placeholders
from mlopt.syntax.print_options import PrintOptions


def _alias_stem(item: Interned) -> str | None:
    if isinstance(item, AffineMap):
        return "#map"
    if isinstance(item, IntegerSet):
        return "#set"
    if isinstance(item, DistinctAttr) and item.referenced is not UNIT:
        return "#distinct"
    if isinstance(item, LocationAttr):
        return "#loc"
    return "!tuple" if isinstance(item, TupleType) and len(item.members) > 16 else None


class Speller(dict[Interned, str]):
    """Maps each type or attribute to its text, which it works out on first sight.

    Aliases are numbered as they are met. Where mlir-opt's numbering differs, which is only when aliases
    nest, `renumber` says so and the text must be printed again.
    """

    def __init__(self, options: PrintOptions) -> None:
        self._options = options
        self._aliases: dict[Interned, str] = {}
        self._counts: dict[str, int] = {}
        self._depths: dict[Interned, int] = {}
        self._needed_early: set[Interned] = set()
        self._spelt_in_place: set[Interned] = set()
        self._distinct_numbers: dict[int | DistinctAttr, int] = {}
        """The printed numbers, by those read. If two files gave one number, the later attribute is the key."""
        self._first_distinct: dict[int, DistinctAttr] = {}
        self.resources: dict[Resource, None] = {}
        self.placeholders = Placeholders()

    def __missing__(self, item: Interned) -> str:
        if isinstance(item, DenseResourceAttr):
            self.resources[item.resource] = None
        stem = _alias_stem(item) if not self._options.local_scope else None
        if stem and item not in self._aliases:
            self._aliases[item] = self._next_alias(stem)
        text = self._spell_out(item)
        self._depths[item] = self._depths[item] or bool(stem)
        self[item] = text = self._aliases[item] if stem else text
        return text

    def _next_alias(self, stem: str) -> str:
        count = self._counts[stem] = self._counts.get(stem, -1) + 1
        return f"{stem}{count or ''}"

    def _spell_out(self, item: Interned) -> str:
        depths = self._depths
        depths.setdefault(item, 0)

        def show(part: Interned) -> str:
            text = self[part]
            if depths[part]:
                depths[item] = max(depths[item], depths[part] + 1)
            return text

        if isinstance(item, DistinctAttr):
            is_first = self._first_distinct.setdefault(item.number, item) is item
            return item.render_numbered(show, self._distinct_number(item.number if is_first else item))
        if self._options.pretty_debuginfo and isinstance(item, LocationAttr):
            return spell_pretty(item, show)
        return self._elements(item, show) if isinstance(item, ElementsAttr) else self._render(item, show)

    def _distinct_number(self, key: int | DistinctAttr) -> int:
        return self._distinct_numbers.setdefault(key, len(self._distinct_numbers))

    def _render(self, item: Interned, show: Show) -> str:
        if isinstance(item, OpaqueAttr | OpaqueType):
            self.resources.update(dict.fromkeys(item.resources))
            item = item.replace(text=renumber_distinct(item.text, self._distinct_number))
        return item.render(show)

    def _elements(self, attr: ElementsAttr, show: Show) -> str:
        if isinstance(attr, DenseResourceAttr) or attr.is_splat:
            return attr.render(show)
        limit = self._options.max_elements
        if limit is not None and attr.type.num_elements > limit:
            return f"dense_resource<__elided__> : {show(attr.type)}"
        is_hex = attr.type.num_elements > self._options.max_listed_elements >= 0
        if is_hex and isinstance(attr, DenseElementsAttr) and attr.blob and not is_packed(attr.type.element):
            return f"dense<{self.placeholders.spell(attr.blob)}> : {show(attr.type)}"
        return attr.render_listing(show, self._options.max_listed_elements)

    def without_new_aliases(self, item: Interned) -> str:
        """For the attributes of an argument, where mlir-opt uses an alias only if something else asks for it."""
        if item in self._aliases:
            return self._aliases[item]
        if isinstance(item, ElementsAttr | DistinctAttr):
            return self[item]
        self._spelt_in_place.add(item)
        return self._render(item, self.without_new_aliases)

    def unaliased(self, item: Interned) -> str:
        """The text of `item` itself, once it has been shown."""
        return self._spell_out(item)

    def in_full(self, item: Interned) -> str:
        """The text of `item` itself rather than its alias. Its aliases get defined ahead of the module."""
        self[item]
        self._needed_early.add(item)
        return self._spell_out(item)

    def _in_order(self) -> list[Interned]:
        return sorted(
            self._aliases,
            key=lambda item: (self._depths[item], not isinstance(item, Type), _alias_stem(item)),
        )

    def renumber(self) -> bool:
        self._counts = {}
        final = {item: self._next_alias(_alias_stem(item) or "") for item in self._in_order()}
        if changed := final != self._aliases or bool(self._distinct_numbers):
            self.clear()
        self._aliases = final
        if self._distinct_numbers:
            # They count in the order of the printed text, where alias definitions come first.
            self._distinct_numbers.clear()
            for item in final:
                self._spell_out(item)
        return changed or not self._spelt_in_place.isdisjoint(final)

    def definitions(self, deferrable: set[Interned]) -> tuple[str, str]:
        """The lines that go before and after the module. Only the locations of ops may come after."""
        early = {item for item in self if item not in deferrable} | self._needed_early
        pending = list(early)

        def visit(part: Interned) -> str:
            if part not in early:
                early.add(part)
                pending.append(part)
            return ""

        while deferrable and pending:
            if not isinstance(item := pending.pop(), ElementsAttr):
                item.render(visit)
        lines = {item: f"{name} = {self._spell_out(item)}\n" for item, name in self._aliases.items()}
        before = "".join(line for item, line in lines.items() if item in early)
        return before, "".join(line for item, line in lines.items() if item not in early)
