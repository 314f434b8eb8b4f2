"""The terminals that are one token or little more."""

from typing import Any, NamedTuple

from mlopt.ir import SymbolRefAttr
from mlopt.syntax.lexer import (
    AT,
    CARET,
    FLOAT,
    INTEGER,
    QUOTE,
    TYPE_WORD,
    VALUE,
    WORD,
    Scanner,
    Token,
    start_of,
    terminal,
    text_of,
)

_MAX_DIGITS = 4000  # Python refuses to convert much longer decimals, which takes quadratic time.


class ValueRef:
    """A `%name` in the text, not yet looked up."""

    __slots__ = ("name", "offset")

    def __init__(self, name: str, offset: int) -> None:
        self.name = name
        self.offset = offset


class BlockRef(NamedTuple):
    name: str
    offset: int


class Number(NamedTuple):
    """A literal, whose value depends on the type that follows it."""

    negative: bool
    digits: str
    offset: int

    @property
    def is_float(self) -> bool:
        return "." in self.digits

    @property
    def is_hex(self) -> bool:
        return self.digits.startswith("0x")

    @property
    def magnitude(self) -> int:
        return int(self.digits, 16 if self.is_hex else 10)


@terminal("VALUE", (VALUE,), "expected SSA operand")
def scan_value(scanner: Scanner, token: Token, context: Any) -> ValueRef:
    return ValueRef(token[VALUE], token.start(VALUE))


@terminal("BLOCK", (CARET,), "expected block name")
def scan_block(scanner: Scanner, token: Token, context: Any) -> BlockRef:
    return BlockRef(token[CARET], token.start(CARET))


@terminal("KEYWORD", (WORD, TYPE_WORD), "expected valid keyword", rank=2)
def scan_keyword(scanner: Scanner, token: Token, context: Any) -> str:
    return text_of(token)


@terminal("STRING", (QUOTE,), "expected string")
def scan_string(scanner: Scanner, token: Token, context: Any) -> str:
    return scanner.rest_of_string()


@terminal("SYMBOL", (AT,), "expected valid '@'-identifier for symbol name")
def scan_symbol(scanner: Scanner, token: Token, context: Any) -> str:
    if name := token[AT][1:]:
        return name
    if not scanner.text.startswith('"', scanner.pos):
        raise scanner.error("@ identifier expected to start with letter or '_'")
    scanner.pos += 1
    return scanner.rest_of_string()


@terminal("SYMBOL_PATH", (AT,), "expected nested symbol reference identifier")
def scan_symbol_path(scanner: Scanner, token: Token, context: Any) -> SymbolRefAttr:
    names = [scan_symbol(scanner, token, context)]
    while scanner.text.startswith("::", start := start_of(scanner.peek())):
        scanner.pos = start + 2
        if (token := scanner.take()).lastindex != AT:
            raise scanner.error("expected nested symbol reference identifier", start_of(token))
        names.append(scan_symbol(scanner, token, context))
    return SymbolRefAttr(names[0], tuple(names[1:]))


@terminal("NUMBER", (INTEGER, FLOAT, "-"), "expected element literal of primitive type")
def scan_number(scanner: Scanner, token: Token, context: Any) -> Number:
    if negative := text_of(token) == "-":
        token = scanner.take()
        if token.lastindex not in (INTEGER, FLOAT):
            raise scanner.error("expected constant integer or floating point value", token.start())
    if len(digits := text_of(token)) > _MAX_DIGITS:
        raise scanner.error(f"a number may have at most {_MAX_DIGITS} digits", start_of(token))
    return Number(negative, digits, start_of(token))


@terminal("NAT", (INTEGER,), "expected integer value")
@terminal("INT", (INTEGER, "-"), "expected integer value")
def scan_integer(scanner: Scanner, token: Token, context: Any) -> int:
    number = scan_number(scanner, token, context)
    if number.is_float:
        raise scanner.error("expected integer value", number.offset)
    if number.magnitude >= 2**63 + number.negative:
        raise scanner.error("integer value too large", number.offset)
    return -number.magnitude if number.negative else number.magnitude
