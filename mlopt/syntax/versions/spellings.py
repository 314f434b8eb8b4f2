"""Custom forms that changed. Each row edits the op's format."""

from collections.abc import Sequence
from math import prod
from typing import Any, NamedTuple

from mlopt.ir import (
    I64,
    UNIT,
    Attribute,
    BaseMemRefType,
    Builder,
    DictionaryAttr,
    IntegerAttr,
    MemRefType,
    RankedTensorType,
    StringAttr,
    Type,
    UnrankedTensorType,
    VectorType,
)
from mlopt.ir.attributes import render_entries
from mlopt.ods import Op, Operand, Result, derived
from mlopt.ods.registry import find_attribute_reader
from mlopt.syntax.op_state import OpState
from mlopt.syntax.versions.rows import Declaration, Difference, InexpressibleError


class Respelled(Difference):
    """The other releases have `theirs` in the format, where 22 has `ours`."""

    def __init__(self, release: int, ops: str, summary: str, ours: str, theirs: str) -> None:
        super().__init__(release, ops, summary)
        self.ours = ours
        self.theirs = theirs

    def declare(self, declaration: Declaration) -> None:
        assert self.ours in declaration.syntax, (declaration.name, self.ours)
        declaration.syntax = declaration.syntax.replace(self.ours, self.theirs)


class Inferred(Respelled):
    """The type of `field` was not written, but followed from `rule`."""

    def __init__(self, release: int, ops: str, ours: str, field: str, sort: Any, rule: Any) -> None:
        super().__init__(release, ops, f"The type of `{field}` is not written", ours, "")
        self.field, self.sort, self.rule = field, sort, rule

    def declare(self, declaration: Declaration) -> None:
        super().declare(declaration)
        declaration.hints[self.field], declaration.members[self.field] = self.sort, self.rule

    def write(self, op: Op, builder: Builder) -> None:
        types: Any = {field.name: [value.type for value in field.values(op)] for field in op.definition.values}
        if [op.definition.apply(self.rule.rule, types, op.attrs)] != types[self.field]:
            raise InexpressibleError(f"with the type '{types[self.field][0]}'")


def tensor_like(type: BaseMemRefType) -> Type:
    if isinstance(type, MemRefType):
        return RankedTensorType(type.element, type.shape)
    return UnrankedTensorType(type.element)


def _extracted(source: VectorType, position: Sequence[int]) -> Type:
    skip = len(position)
    if skip >= source.rank:
        return source.element
    return VectorType(source.element, source.shape[skip:], source.scalable[skip:])


def _doubled(type: VectorType) -> Type:
    return VectorType(type.element, (*type.shape[:-1], 2 * prod(type.shape[-1:])), type.scalable)


class Style(NamedTuple):
    """How clauses are written. In the grammar, an `own_clause` gives a key and its value, or a dictionary of them."""

    grammar: str
    clause: str = "{} = {}"
    separator: str = " "
    around: str = "{}"


_ASSIGNED = Style('own_clauses: own_clause*\nown_clause: KEYWORD "=" (INT | STRING | ATTR)\n')
_LISTED = Style('own_clauses: (own_clause ("," own_clause)*)?\nown_clause: KEYWORD "=" (INT | ATTR)\n', separator=", ")
_CALLED = Style('own_clauses: own_clause*\nown_clause: KEYWORD "(" (INT | ATTR) ")"\n', clause="{}({})")
_PROPERTIES = Style(
    'own_clauses: ("<" own_clause ("," own_clause)* ">")?\nown_clause: DICT | KEYWORD ["=" ATTR]\n',
    separator=", ",
    around="<{}>",
)


def _attribute(value: Attribute | int | str | None) -> Attribute:
    """A number or a string is read bare, since as an attribute it would take the op's `: type` for its own."""
    if isinstance(value, int):
        return IntegerAttr(value)
    return StringAttr(value) if isinstance(value, str) else value or UNIT


class Clauses(Difference):
    """Inherent attributes left the dictionary for clauses ahead of it, which may come in any order."""

    def __init__(self, release: int, ops: str, keys: str, style: Style) -> None:
        self.keys = keys.split()
        self.style = style
        example = style.around.format(style.separator.join(style.clause.format(key, "...") for key in self.keys))
        super().__init__(release, ops, f"`{example}` in place of dictionary entries")

    def declare(self, declaration: Declaration) -> None:
        names = {field.key: field.name for field in declaration.op_class.definition.attrs}
        fields = ", ".join(f"${names[key]}" for key in self.keys)
        declaration.syntax = declaration.syntax.replace("attr-dict", f"custom<own_clauses>({fields}) attr-dict")
        declaration.members.update(
            grammar=self.style.grammar,
            parse_own_clauses=lambda state, *parts: self._parse(state, parts[len(self.keys) :], declaration.ignored),
            print_own_clauses=lambda op, printer, *_: self._print(op, printer.show),
        )

    def _parse(self, state: OpState, clauses: Sequence[Sequence[Any]], ignored: set[str]) -> None:
        for clause in clauses:
            for key, value in clause[0].entries if isinstance(clause[0], DictionaryAttr) else [clause]:
                if key in ignored:
                    continue
                if key not in self.keys or key in state.attrs:
                    raise state.error(f"does not expect '{key}' here")
                state.attrs[key] = _attribute(value)

    def _print(self, op: Op, show: Any) -> str:
        def clause(key: str, attr: Attribute) -> str:
            value = attr.value if isinstance(attr, IntegerAttr) and attr.type is I64 else show(attr)
            return key if attr is UNIT else self.style.clause.format(key, value)

        elided = op.definition.elided
        entries = [(key, op.attrs[key]) for key in self.keys if op.attrs.get(key) not in (None, elided.get(key))]
        if not entries:
            return ""
        if self.style is _DICTIONARY:
            return f"<{render_entries(entries, show)}>"
        return self.style.around.format(self.style.separator.join(clause(*entry) for entry in entries))


class ShortKind(Respelled):
    """`<add>` for `kind=#linalg.elementwise_kind<add>`."""

    def declare(self, declaration: Declaration) -> None:
        super().declare(declaration)
        declaration.members.update(
            grammar="short_kind: KEYWORD\n",
            parse_short_kind=self._parse,
            print_short_kind=lambda op, printer, field: op.kind,
        )

    @staticmethod
    def _parse(state: OpState, field: str, case: str) -> None:
        read = find_attribute_reader("linalg.elementwise_kind")
        assert read
        try:
            state.attrs[field] = read(case, StringAttr)  # A case holds no attribute to parse.
        except ValueError as error:
            raise state.error(str(error)) from None


_DICTIONARY = _PROPERTIES._replace(around="<{{{}}}>")
_MASKED = "vector.maskedload vector.maskedstore vector.expandload vector.compressstore vector.gather vector.scatter"
_TENSOR = derived(tensor_like, "buffer")

ROWS = (
    Inferred(
        18, "vector.extract", "type($result) `from`", "result", Result, derived(_extracted, "source", "static_position")
    ),
    Inferred(19, "vector.interleave", "`->` type($result)", "result", Result, derived(_doubled, "lhs")),
    Inferred(20, "bufferization.to_tensor", "`to` type($result)", "result", Result, _TENSOR),
    Inferred(20, "bufferization.to_buffer", "type($tensor) `to`", "tensor", Operand, _TENSOR),
    Clauses(24, f"memref.alloc memref.alloca memref.realloc {_MASKED}", "alignment", _ASSIGNED),
    Respelled(
        24,
        "memref.global",
        "`alignment = ...` in place of a dictionary entry",
        "attr-dict",
        "(`alignment` `=` $alignment^)? attr-dict",
    ),
    Clauses(24, "memref.load memref.store", "alignment nontemporal", _CALLED),
    Clauses(24, "vector.load vector.store", "alignment nontemporal", _ASSIGNED),
    Clauses(24, "vector.extract_strided_slice", "offsets sizes strides", _LISTED),
    Clauses(24, "vector.insert_strided_slice", "offsets strides", _LISTED),
    Clauses(24, "vector.scan", "reduction_dim inclusive", _LISTED),
    Clauses(24, "func.call_indirect", "arg_attrs res_attrs", _LISTED),
    Clauses(24, "shape.broadcast", "error", _ASSIGNED),
    Clauses(24, "func.call", "arg_attrs res_attrs no_inline", _PROPERTIES),
    Clauses(24, "builtin.module", "sym_visibility", _PROPERTIES),
    Clauses(24, "bufferization.alloc_tensor", "memory_space", _DICTIONARY),
    Respelled(
        24,
        "math.isfinite math.isinf math.isnan math.isnormal",
        "`fastmath<...>` in place of a dictionary entry",
        "attr-dict",
        "(`fastmath` `` $fastmath^)? attr-dict",
    ),
    ShortKind(
        24,
        "linalg.elementwise",
        "`<add>` for `kind=#linalg.elementwise_kind<add>`",
        "`kind` `` `=` `` custom<function>($kind)",
        "` ` `<` custom<short_kind>($kind) `>`",
    ),
)
