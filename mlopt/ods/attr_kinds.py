"""What attributes an op may hold, and the Python values that stand for them.

`Attr[I64Array]` reads and writes a tuple of ints, and `Attr[AffineMap]` the attribute itself.
"""

from collections.abc import Callable, Sequence
from typing import Annotated, Any, NamedTuple, get_args, get_origin

from mlopt.ir import (
    I1,
    I32,
    I64,
    INDEX,
    UNIT,
    AffineMap,
    ArrayAttr,
    Attribute,
    DenseArrayAttr,
    DictionaryAttr,
    EnumAttr,
    IndexType,
    IntegerAttr,
    IntegerSet,
    IntegerType,
    StringAttr,
    SymbolRefAttr,
    Type,
    TypeAttr,
    bool_attr,
)
from mlopt.ir.strings import quote, spell_symbol
from mlopt.limits import temporary_cache
from mlopt.ods.registry import register_attribute


def _same(value: Any) -> Any:
    return value


class Spelling(NamedTuple):
    """A short form for `$name` in a format.

    `rule` is a Lark expansion. `read` turns what it matched into the Python value, or raises
    `ValueError` with a message for the user. `write` turns that value back into text.
    """

    rule: str
    read: Callable[..., Any]
    write: Callable[[Any], str]


class AttrKind(NamedTuple):
    """Without a `spelling`, `$name` is the whole attribute."""

    summary: str
    accepts: Callable[[Any], object]
    wrap: Callable[[Any], Attribute] = _same
    unwrap: Callable[[Any], Any] = _same
    spelling: Spelling | None = None


def _instance_of(kind: type) -> Callable[[Attribute], bool]:
    return lambda attr: isinstance(attr, kind)


def _value(attr: Any) -> Any:
    return attr.value


def integer_kind(type: IntegerType | IndexType, summary: str = "") -> AttrKind:
    return AttrKind(
        summary or f"{type.width}-bit signless integer attribute",
        lambda a: isinstance(a, IntegerAttr) and a.type is type,
        lambda value: IntegerAttr(value, type),
        _value,
        Spelling("INT", _same, str),
    )


def integer_that(type: IntegerType, condition: str, accepts: Callable[[int], bool]) -> AttrKind:
    plain = integer_kind(type)
    return plain._replace(
        summary=f"{plain.summary} {condition}", accepts=lambda attr: plain.accepts(attr) and accepts(attr.value)
    )


_INT_LIST = Spelling('"[" (INT ("," INT)*)? "]"', lambda *values: values, lambda values: str(list(values)))


def dense_array_kind(element: IntegerType) -> AttrKind:
    return AttrKind(
        f"{element} dense array attribute",
        lambda attr: isinstance(attr, DenseArrayAttr) and attr.element is element,
        lambda values: DenseArrayAttr(element, tuple(values)),
        lambda attr: attr.values,
        _INT_LIST,
    )


def array_kind(element: AttrKind, summary: str) -> AttrKind:
    """An `ArrayAttr` that reads as a tuple of the element kind's values."""
    return AttrKind(
        summary,
        lambda attr: isinstance(attr, ArrayAttr) and all(map(element.accepts, attr.elements)),
        lambda values: ArrayAttr(tuple(map(element.wrap, values))),
        temporary_cache(lambda attr: tuple(map(element.unwrap, attr.elements))),
    )


def type_kind(kind: type[Type], summary: str) -> AttrKind:
    return AttrKind(summary, lambda a: isinstance(a, TypeAttr) and isinstance(a.value, kind), TypeAttr, _value)


def integer_enum(name: str, cases: Sequence[str], type: IntegerType = I64) -> AttrKind:
    """A keyword that is stored as its position in `cases`."""

    def read(word: str) -> str:
        if word not in cases:
            raise ValueError(
                "expected string or keyword containing one of the following enum values "
                f"for attribute '{name}' [{', '.join(cases)}]"
            )
        return word

    return AttrKind(
        f"allowed {type.width}-bit signless integer cases: {', '.join(map(str, range(len(cases))))}",
        lambda attr: isinstance(attr, IntegerAttr) and attr.type is type and 0 <= attr.value < len(cases),
        lambda word: IntegerAttr(cases.index(word), type),
        lambda attr: cases[attr.value],
        Spelling("KEYWORD | STRING", read, str),
    )


def dialect_enum(
    mnemonic: str, title: str, cases: Sequence[str], join: Callable[[set[str]], str] | None = None
) -> AttrKind:
    """`#mnemonic<case>`, spelt `<case>` in a format. `title` names the enumeration in errors.

    With `join`, several cases may be given as flags; it spells a set of them.
    """

    def read(*words: str) -> str:
        if not set(words) <= set(cases) or (len(words) > 1 and not join):
            raise ValueError(f"expected {title} to be one of: {', '.join(cases)}")
        return join(set(words)) if join else words[0]

    register_attribute(mnemonic, lambda body, _: EnumAttr(mnemonic, read(*map(str.strip, body.split(",")))))
    return AttrKind(
        f"{mnemonic} attribute",
        lambda attr: isinstance(attr, EnumAttr) and attr.mnemonic == mnemonic,
        lambda value: EnumAttr(mnemonic, value),
        _value,
        Spelling('"<" KEYWORD ("," KEYWORD)* ">"', read, "<{}>".format),
    )


_CLASS_SUMMARIES: dict[type, str] = {
    AffineMap: "AffineMap attribute",
    ArrayAttr: "array attribute",
    DictionaryAttr: "dictionary of named attribute values",
    IntegerSet: "IntegerSet attribute",
}


def kind_of(hint: Any) -> AttrKind:
    """The kind that a field's type argument stands for."""
    if get_origin(hint) is Annotated:
        kind: AttrKind = get_args(hint)[-1]
        return kind
    return AttrKind(_CLASS_SUMMARIES.get(hint, hint.__name__), _instance_of(hint))


_STRING = AttrKind("string attribute", _instance_of(StringAttr), StringAttr, _value, Spelling("STRING", _same, quote))
_SYMBOL = Spelling("SYMBOL", _same, spell_symbol)

Boolean = Annotated[
    bool,
    AttrKind(
        "bool attribute",
        lambda a: isinstance(a, IntegerAttr) and a.type is I1,
        bool_attr,
        lambda a: a.value == 1,
    ),
]
Unit = Annotated[bool, AttrKind("unit attribute", lambda attr: attr is UNIT, lambda _: UNIT, lambda _: True)]
Int32 = Annotated[int, integer_kind(I32)]
Int64 = Annotated[int, integer_kind(I64)]
IndexInt = Annotated[int, integer_kind(INDEX, "index attribute")]
I32Array = Annotated[Sequence[int], dense_array_kind(I32)]
I64Array = Annotated[Sequence[int], dense_array_kind(I64)]
I64List = Annotated[Sequence[int], array_kind(integer_kind(I64), "64-bit integer array attribute")]
MapList = Annotated[Sequence[AffineMap], array_kind(kind_of(AffineMap), "AffineMap array attribute")]
DictionaryList = Annotated[
    Sequence[DictionaryAttr], array_kind(kind_of(DictionaryAttr), "Array of dictionary attributes")
]
String = Annotated[str, _STRING]
SymbolName = Annotated[str, _STRING._replace(spelling=_SYMBOL)]
SymbolRef = Annotated[
    str,
    AttrKind(
        "flat symbol reference attribute",
        lambda attr: isinstance(attr, SymbolRefAttr) and not attr.nested,
        SymbolRefAttr,
        lambda attr: attr.root,
        _SYMBOL,
    ),
]
