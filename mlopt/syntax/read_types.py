"""The actions of `grammar/types.lark`."""

import re
from typing import Any, Literal, NamedTuple

from mlopt.ir import (
    DYNAMIC,
    INDEX,
    NONE,
    AffineMap,
    Attribute,
    BaseMemRefType,
    ComplexType,
    DialectAttr,
    DialectType,
    DictionaryAttr,
    EnumAttr,
    FloatType,
    FunctionType,
    IndexType,
    IntegerAttr,
    IntegerType,
    MemRefType,
    OpaqueType,
    RankedTensorType,
    StridedLayout,
    StringAttr,
    TupleType,
    Type,
    UnrankedMemRefType,
    UnrankedTensorType,
    VectorType,
)
from mlopt.ir.floats import FLOAT_FORMATS
from mlopt.syntax.lexer import BANG, INTEGER, TYPE_WORD, Token, start_of, terminal
from mlopt.syntax.reader import Phrase, Reader

MAX_INTEGER_WIDTH = (1 << 24) - 1

TYPES = Phrase("types", r"(?:tensor|memref|vector|complex)<(?:[^<>\n]++|<(?:->|[^<>\n])*+>)*+>|\w+(?![\w$.<])")
_SIZE = re.compile(r"\s*(?:(\d{1,99})|\?|\[\s*(\d{1,99}(?:x\d{1,99})*)\s*(\])?)\s*(x)?", re.ASCII)
_SIGNEDNESS: dict[str, Literal["", "s", "u"]] = {"": "", "s": "s", "u": "u"}
_SCALARS = (IntegerType, IndexType, FloatType)


class Sizes(NamedTuple):
    shape: tuple[int, ...] = ()
    scalable: tuple[bool, ...] = ()


@terminal("TYPE", (TYPE_WORD, BANG, "("), "expected non-function type", rank=1)
def scan_type(reader: Reader, token: Token, context: Any) -> Type:
    if token.lastindex not in (TYPE_WORD, BANG) and not token[0].endswith("("):
        raise reader.error("expected non-function type", token.start())
    type: Type = reader.read(TYPES, token)
    return type


@terminal("SCALAR", (TYPE_WORD,), "expected non-function type")
def scan_scalar(reader: Reader, token: Token, context: Any) -> Type:
    word = token[TYPE_WORD]
    if word in ("index", "none"):
        return INDEX if word == "index" else NONE
    if word in FLOAT_FORMATS:
        return FloatType(word)
    sign, is_integer, width = word.partition("i")
    if not is_integer or sign not in _SIGNEDNESS:
        raise reader.fault("expected non-function type")
    if len(width) > 10 or int(width) >= 2**32:
        raise reader.fault("invalid integer width")
    if int(width) > MAX_INTEGER_WIDTH:
        raise reader.fault(f"integer bitwidth is limited to {MAX_INTEGER_WIDTH} bits")
    return IntegerType(int(width), _SIGNEDNESS[sign])


@terminal("BANG_NAME", (BANG,), "expected non-function type")
def scan_dialect_type(reader: Reader, token: Token, context: Any) -> Type:
    if reader.is_declared(token[BANG]):
        from mlopt.syntax.read_definitions import read_defined

        if isinstance(defined := read_defined(reader, token), Type):
            return defined
    name, body = token[BANG], reader.dialect_body()
    if body or "." in name:
        text = reader.dialect_symbol(name[1:], body)
        return OpaqueType(text, reader.resources_in(text))
    type: Type = reader.alias(name, start_of(token), scan_type)
    return type


@terminal("SIZES", (INTEGER, "?", "["), "expected dimension list")
def scan_sizes(reader: Reader, token: Token, context: Any) -> Sizes:
    reader.pos = start_of(token)
    shape, scalable = list[int](), list[bool]()
    while match := _SIZE.match(reader.text, reader.pos):
        fixed, scaled, closed, x = match.groups()
        reader.pos = match.end()
        if scaled and not closed:
            raise reader.error("missing ']' closing scalable dimension")
        if not x:
            raise reader.error("expected 'x' in dimension list")
        # Up to MLIR 16, one pair of brackets held all the scalable sizes: `[4x8]`.
        sizes = [int(size) for size in scaled.split("x")] if scaled else [int(fixed or DYNAMIC)]
        shape += sizes
        scalable += [bool(scaled)] * len(sizes)
    if not shape or max(shape) >= 2**63:
        raise reader.error("invalid dimension")
    return Sizes(tuple(shape), tuple(scalable))


@terminal("UNRANKED", ("*",), "expected non-function type", rank=2)
def scan_unranked(reader: Reader, token: Token, context: Any) -> None:
    reader.pos = start_of(reader.peek())
    if not reader.text.startswith("x", reader.pos):
        raise reader.error("expected 'x' in dimension list")
    reader.pos += 1


def _fixed_shape(reader: Reader, sizes: Sizes | None) -> tuple[int, ...]:
    if sizes and any(sizes.scalable):
        raise reader.fault("expected non-function type")
    return sizes.shape if sizes else ()


def _tensor_element(reader: Reader, element: Type) -> Type:
    if not isinstance(element, (*_SCALARS, ComplexType, VectorType, DialectType)):
        raise reader.fault("invalid tensor element type")
    return element


def _memref_parts(reader: Reader, element: Type, attrs: tuple[Attribute, ...]) -> tuple[Any, Attribute | None]:
    """The layout and the memory space."""
    if not isinstance(element, (*_SCALARS, ComplexType, VectorType, BaseMemRefType, DialectType)):
        raise reader.fault("invalid memref element type")
    layout = space = None
    for attr in attrs:
        is_layout = isinstance(attr, AffineMap | StridedLayout)
        if space and is_layout:
            raise reader.fault("expected memory space to be last in memref type")
        if space:
            raise reader.fault("multiple memory spaces specified in memref type")
        layout, space = (attr, None) if is_layout else (layout, attr)
    if space and not isinstance(space, IntegerAttr | StringAttr | DictionaryAttr | EnumAttr | DialectAttr):
        raise reader.fault("unsupported memory space Attribute")
    return layout, space


@TYPES.action
def tensor_type(reader: Reader, sizes: Sizes | None, element: Type, encoding: Attribute | None) -> Type:
    if isinstance(encoding, StridedLayout):
        raise reader.fault("expected '>' in tensor type").hint("only a memref has a layout")
    return RankedTensorType(_tensor_element(reader, element), _fixed_shape(reader, sizes), encoding)


@TYPES.action
def unranked_tensor_type(reader: Reader, star: None, element: Type, encoding: Attribute | None) -> Type:
    if encoding:
        raise reader.fault("cannot apply encoding to unranked tensor")
    return UnrankedTensorType(_tensor_element(reader, element))


@TYPES.action
def memref_type(reader: Reader, sizes: Sizes | None, element: Type, *attrs: Attribute) -> Type:
    shape = _fixed_shape(reader, sizes)
    layout, space = _memref_parts(reader, element, attrs)
    if isinstance(layout, AffineMap) and layout.num_dims != len(shape):
        raise reader.fault(f"memref layout mismatch between rank and affine map: {len(shape)} != {layout.num_dims}")
    if isinstance(layout, StridedLayout) and len(layout.strides) != len(shape):
        raise reader.fault("expected the number of strides to match the rank")
    return MemRefType(element, shape, layout, space)


@TYPES.action
def unranked_memref_type(reader: Reader, star: None, element: Type, *attrs: Attribute) -> Type:
    layout, space = _memref_parts(reader, element, attrs)
    if layout:
        raise reader.fault("cannot have affine map for unranked memref type")
    return UnrankedMemRefType(element, space)


@TYPES.action
def vector_type(reader: Reader, sizes: Sizes | None, element: Type) -> Type:
    shape, scalable = sizes or Sizes()
    if DYNAMIC in shape:
        raise reader.fault("expected non-function type")
    if not isinstance(element, (*_SCALARS, DialectType)):
        raise reader.fault("failed to verify 'elementType': VectorElementTypeInterface instance")
    if 0 in shape:
        raise reader.fault(f"vector types must have positive constant sizes but got {', '.join(map(str, shape))}")
    return VectorType(element, shape, scalable)


@TYPES.action
def complex_type(reader: Reader, element: Type) -> Type:
    if not isinstance(element, IntegerType | FloatType):
        raise reader.fault("invalid element type for complex")
    return ComplexType(element)


@TYPES.action
def tuple_type(reader: Reader, members: list[Type]) -> Type:
    return TupleType(tuple(members))


@TYPES.action
def function_type(reader: Reader, inputs: list[Type], results: list[Type]) -> Type:
    return FunctionType(tuple(inputs), tuple(results))
