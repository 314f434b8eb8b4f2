"""The actions of `grammar/attributes.lark` and `grammar/dictionary.lark`."""

from typing import Any

from mlopt.diagnostics import DiagnosticError, Source
from mlopt.ir import (
    DYNAMIC,
    F64,
    I1,
    I64,
    NONE,
    UNIT,
    AffineConstant,
    AffineMap,
    ArrayAttr,
    Attribute,
    DenseArrayAttr,
    DenseResourceAttr,
    DictionaryAttr,
    DistinctAttr,
    EnumAttr,
    FloatAttr,
    FloatType,
    IndexType,
    IntegerAttr,
    IntegerSet,
    IntegerType,
    OpaqueAttr,
    ShapedType,
    StridedLayout,
    StringAttr,
    Type,
    TypeAttr,
)
from mlopt.ods.registry import find_attribute_reader
from mlopt.syntax import read_literals
from mlopt.syntax.lexer import (
    AT,
    BANG,
    FLOAT,
    HASH,
    INTEGER,
    QUOTE,
    TYPE_WORD,
    Token,
    start_of,
    terminal,
    text_of,
)
from mlopt.syntax.read_affine import AffineSyntax, bind_names
from mlopt.syntax.read_types import scan_type
from mlopt.syntax.reader import Phrase, Reader
from mlopt.syntax.terminals import Number
from mlopt.syntax.versions.repairs import FOREIGN_CASES

ATTRIBUTES = Phrase("attributes", r"affine_map<(?:->|[^<>\n])*+>|\[[^\[\]\n]{0,500}\]")
DICTIONARY = Phrase("dictionary", r"\{[^{}\n]{0,2000}\}", levels=0)

_WORDS = (
    "affine_map",
    "affine_set",
    "array",
    "dense",
    "dense_resource",
    "distinct",
    "false",
    "loc",
    "opaque",
    "sparse",
    "strided",
    "true",
    "unit",
)
_FIRST = (*_WORDS, AT, BANG, FLOAT, HASH, INTEGER, QUOTE, TYPE_WORD, "(", "-", "[", "{")


@terminal("ATTR", _FIRST, "expected attribute value", rank=4)
def scan_attribute(reader: Reader, token: Token, context: Any) -> Attribute:
    if token.lastindex not in _FIRST and text_of(token) not in _FIRST:
        raise reader.error("expected attribute value", token.start())
    attr: Attribute = reader.read(ATTRIBUTES, token)
    return attr


@terminal("DICT", ("{",), "expected '{' in attribute dictionary", rank=1)
def scan_dictionary(reader: Reader, token: Token, context: Any) -> DictionaryAttr:
    attr: DictionaryAttr = reader.read(DICTIONARY, token)
    return attr


def parse_attribute(text: str) -> Attribute:
    """The attribute that is all of `text`. Raises `ValueError`."""
    reader = Reader(Source(text))
    try:
        attr = scan_attribute(reader, reader.take(), None)
    except DiagnosticError as error:
        raise ValueError(error.diagnostics[0].message) from None
    if text_of(reader.peek()):
        raise ValueError(f"unexpected text after the attribute in '{text}'")
    return attr


@terminal("HASH_NAME", (HASH,), "expected attribute value")
def scan_dialect_attribute(reader: Reader, token: Token, context: Any) -> Attribute:
    if reader.is_declared(token[HASH]):
        from mlopt.syntax.read_definitions import read_defined

        if isinstance(defined := read_defined(reader, token), Attribute):
            return defined
    name, body = token[HASH], reader.dialect_body()
    if not body and "." not in name:
        attr: Attribute = reader.alias(name, start_of(token), scan_attribute)
        return attr
    if (read := find_attribute_reader(name[1:])) is None:
        text = reader.dialect_symbol(name[1:], body)
        name, bracket, rest = f"#{text}".partition("<")
        body, read = bracket + rest, find_attribute_reader(name[1:])
    if body[1:-1] in FOREIGN_CASES.get(name[1:], ()):
        return EnumAttr(name[1:], body[1:-1])
    if read:
        try:
            attr = read(body[1:-1], parse_attribute)
        except ValueError as error:
            raise reader.error(str(error), start_of(token)) from None
        if isinstance(attr, OpaqueAttr) and text_of(reader.peek()) == ":":  # It knows its type already.
            reader.take()
            scan_type(reader, reader.take(), None)
        return attr
    type: Type = NONE
    if text_of(reader.peek()) == ":":
        reader.take()
        type = scan_type(reader, reader.take(), None)
    return OpaqueAttr(name[1:] + body, type, reader.resources_in(body))


@terminal("DIALECT_BODY", ("<",), "expected '<'")
def scan_dialect_body(reader: Reader, token: Token, context: Any) -> str:
    reader.pos = start_of(token)
    return reader.dialect_body()


@DICTIONARY.action
def dictionary(reader: Reader, *entries: tuple[str, Attribute | None]) -> Attribute:
    found: dict[str, Attribute] = {}
    for name, value in entries:
        if not name:
            raise reader.fault("expected valid attribute name")
        if name in found:
            raise reader.fault(f"duplicate key '{name}' in dictionary attribute")
        found[name] = value or UNIT
    return DictionaryAttr.of(found)


ATTRIBUTES.actions.update(
    array_attr=lambda reader, *elements: ArrayAttr(elements),
    bool_attr=lambda reader, value: IntegerAttr(int(value), I1),
    complex_literal=lambda reader, *parts: parts,
    dynamic=lambda reader: DYNAMIC,
    false=lambda reader: False,
    list_literal=lambda reader, leading, *rest: [*leading, *rest],
    string_attr=lambda reader, text, type: StringAttr(text, type or NONE),
    strided_attr=lambda reader, strides, offset: StridedLayout(tuple(strides), offset or 0),
    true=lambda reader: True,
    type_attr=lambda reader, type: TypeAttr(type),
    unit_attr=lambda reader: UNIT,
)


@ATTRIBUTES.action
def number_attr(reader: Reader, number: Number, type: Type | None) -> Attribute:
    type = type or (F64 if number.is_float else I64)
    if isinstance(type, FloatType):
        return FloatAttr(read_literals.float_bits(reader, number, type), type)
    if number.is_float:
        raise reader.fault("floating point value not valid for specified type")
    if not isinstance(type, IntegerType | IndexType):
        raise reader.fault("integer literal not valid for specified type")
    if number.negative and read_literals.is_unsigned(type):
        raise reader.fault("negative integer literal not valid for unsigned integer type")
    if (value := read_literals.integer_value(number, type)) is None:
        raise reader.fault("integer constant out of range for attribute")
    return IntegerAttr(value, type)


@ATTRIBUTES.action
def dense_array_attr(reader: Reader, element: Type, *literals: Number | bool) -> Attribute:
    if not isinstance(element, IntegerType | FloatType):
        raise reader.fault(f"expected integer or float type, got: '{element}'")
    if element.width != 1 and element.width % 8:
        raise reader.fault("element type bitwidth must be a multiple of 8")
    for literal in literals if isinstance(element, IntegerType) else ():
        if isinstance(literal, Number) and literal.is_float:
            raise reader.error("expected integer literal", literal.offset)
        if isinstance(literal, Number) and element.width == 1:
            raise reader.error("expected 'true' or 'false' values for i1 type", literal.offset)
    values = [read_literals.scalar_bits(reader, literal, element) for literal in literals]
    if isinstance(element, IntegerType):
        values = [IntegerAttr(int(value), element).value for value in values]
    return DenseArrayAttr(element, tuple(values))


@ATTRIBUTES.action
def dense_attr(reader: Reader, literal: Any, type: Type | None) -> Attribute:
    return read_literals.dense_elements(reader, literal, read_literals.elements_type(reader, type))


@ATTRIBUTES.action
def resource_attr(reader: Reader, name: str, type: Type | None) -> Attribute:
    if type and not isinstance(type, ShapedType):
        raise reader.error("`dense_resource` expected a shaped type")
    return DenseResourceAttr(read_literals.elements_type(reader, type), reader.resource(name))


@ATTRIBUTES.action
def sparse_attr(reader: Reader, indices: Any, values: Any, type: Type | None) -> Attribute:
    return read_literals.sparse_elements(reader, indices, values, read_literals.elements_type(reader, type))


@ATTRIBUTES.action
def opaque_elements_attr(reader: Reader, owner: str, data: str, type: Type | None) -> Attribute:
    """MLIR 15 spelt an elided constant this way."""
    if owner not in ("_", "elided_large_const"):
        raise reader.fault(f"cannot decode opaque elements of the dialect '{owner}'")
    return resource_attr(reader, "__elided__", type)


@ATTRIBUTES.action
def distinct_attr(reader: Reader, number: int, referenced: Attribute | None) -> Attribute:
    attr = DistinctAttr(number, referenced or UNIT)
    if (first := reader.distinct_attrs.setdefault(number, attr)) is not attr:
        raise reader.fault(f"referenced attribute does not match previous definition: {first.referenced}")
    return attr


@ATTRIBUTES.action
def affine_map_attr(reader: Reader, variables: list[Any], exprs: list[AffineSyntax]) -> Attribute:
    dims, symbols = variables[0], variables[1] or []
    resolve = bind_names(reader, dims, symbols)
    return AffineMap(len(dims), len(symbols), tuple(expr.build(reader, resolve) for expr in exprs))


@ATTRIBUTES.action
def integer_set_attr(reader: Reader, variables: list[Any], constraints: list[Any]) -> Attribute:
    dims, symbols = variables[0], variables[1] or []
    resolve = bind_names(reader, dims, symbols)
    exprs, equalities = [], []
    for left, (relation, _), right in constraints:
        lhs, rhs = left.build(reader, resolve), right.build(reader, resolve)
        exprs.append(rhs - lhs if relation == "<" else lhs - rhs)
        equalities.append(relation == "=")
    return IntegerSet(len(dims), len(symbols), tuple(exprs or [AffineConstant(0)]), tuple(equalities or [True]))
