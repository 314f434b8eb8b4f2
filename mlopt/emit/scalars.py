"""The C expression for an op on numbers: a row of `operators`, a conversion or a constant."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from mlopt.emit.library import Library, integer_function, least_normal
from mlopt.emit.numbers import Number, UnsupportedError, number_of
from mlopt.emit.operators import COMPLEX, FLOAT, INTEGER
from mlopt.ir import F32, F64, ArrayAttr, Attribute, FloatAttr, FloatType, IntegerAttr, IntegerType


class Scalar(NamedTuple):
    text: str
    """A name, a literal or a call: it needs no parentheses, and may be repeated."""
    number: Number


def constant(library: Library, attr: Attribute | None, number: Number) -> str:
    """Anything but a number is poison, for which zero will do."""
    if number.is_complex:
        parts = attr.elements if isinstance(attr, ArrayAttr) else (None, None)
        return f"{library.helper('make', number)}({', '.join(constant(library, part, number.part) for part in parts)})"
    bits = attr.bits if isinstance(attr, IntegerAttr | FloatAttr) else 0
    text = number.literal(bits) or f"{library.helper('from_bits', number)}({bits:#x}u)"
    return f"({text})" if text.startswith("-") else text


def operate(library: Library, name: str, operands: Sequence[Scalar], results: Sequence[Number]) -> list[str]:
    """`name` is that of an op without its dialect, or the predicate of a comparison."""
    number = operands[0].number
    if name in _CONVERSIONS:
        return [_CONVERSIONS[name](library, operands[0], results[0])]
    table = INTEGER if number.is_integer else COMPLEX if number.is_complex else FLOAT
    if name not in table:
        raise UnsupportedError("it has no counterpart in C")
    if number.is_integer:
        return [_integer_call(library, name, operands, results, position) for position in range(len(results))]
    rows = table[name]
    given = {letter: widened(library, operand) for letter, operand in zip("abc", operands, strict=False)}
    if isinstance(number.type, FloatType):
        given["least_normal"] = least_normal(number.type)
    if name == "fma" and number.is_narrow_float:
        rows = "$odd_f64(fma($a, $b, $c))"
    values = [library.expand(row, number.computed_as, **given) for row in ([rows] if isinstance(rows, str) else rows)]
    return [rounded(library, value, result) for value, result in zip(values, results, strict=True)]


def _integer_call(library: Library, name: str, operands: Sequence[Scalar], results: Sequence[Number], at: int) -> str:
    number = operands[0].number
    function = library.helper(f"{name}{at or ''}", number, integer_function(name, number, results[at], at))
    return f"{function}({', '.join(operand.text for operand in operands)})"


def widened(library: Library, scalar: Scalar) -> str:
    """The number itself, in a type that C computes with."""
    text, number = scalar
    if number.is_narrow_float:
        return f"{library.helper('upper' if number.name == 'bf16' else 'value', number)}({text})"
    return number.signed(text) if number.is_integer else text


def rounded(library: Library, value: str, number: Number) -> str:
    """The inverse of `widened`."""
    return f"{library.helper('round', number)}({value})" if number.is_narrow_float else value


def _sign_extend(library: Library, source: Scalar, target: Number) -> str:
    return target.wrap(source.number.signed(source.text))


def _zero_extend(library: Library, source: Scalar, target: Number) -> str:
    return target.wrap(source.number.unsigned(source.text))


def _from_double(library: Library, value: str, target: Number) -> str:
    if target.is_narrow_float:
        return rounded(library, f"{library.helper('odd', number_of(F64))}({value})", target)
    return f"({target.c_type}){value}"


def _resize_float(library: Library, source: Scalar, target: Number) -> str:
    value = widened(library, source)
    return _from_double(library, value, target) if source.number.type is F64 else rounded(library, value, target)


def _to_float(is_signed: bool) -> "Conversion":
    def convert(library: Library, source: Scalar, target: Number) -> str:
        value = source.number.signed(source.text) if is_signed else source.number.unsigned(source.text)
        if target.is_narrow_float and source.number.width > F64.format.mantissa_bits:
            value = f"{library.helper('sticky', number_of(IntegerType(64, '' if is_signed else 'u')))}({value})"
        return _from_double(library, value, target)

    return convert


def _to_integer(is_signed: bool) -> "Conversion":
    """C leaves a number out of range undefined, where MLIR only gives poison."""

    def convert(library: Library, source: Scalar, target: Number) -> str:
        limit = f"{2.0 ** (target.width - is_signed)!r}$f"
        whole = target.wrap(f"({target.wide_unsigned.removeprefix('u' * is_signed)})a")
        outside = target.literal(1 << target.width - 1 if is_signed else 0)
        value = f"a > {f'-{limit}' if is_signed else -1} && a < {limit} ? {whole} : ({target.c_type}){outside}"
        name, template = f"to_{'su'[not is_signed]}{target.width}", f"{target.c_type} $own($T a) {{ return {value}; }}"
        return f"{library.helper(name, source.number.computed_as, template)}({widened(library, source)})"

    return convert


def _bitcast(library: Library, source: Scalar, target: Number) -> str:
    text, number = source
    if number.width != target.width:
        raise UnsupportedError(f"'{number.type}' and '{target.type}' differ in width")
    if number == target:
        return text
    if number.is_complex:
        text = library.expand("((uint64_t)$bits($a.im) << 32 | $bits($a.re))", _single_part(number), a=text)
    else:
        text = f"{library.helper('bits', number)}({text})" if number.type in (F32, F64) else number.unsigned(text)
    if target.is_complex:
        halves = "$make_complex($from_bits((uint32_t)$a), $from_bits((uint32_t)($a >> 32)))"
        return library.expand(halves, _single_part(target), a=text)
    return f"{library.helper('from_bits', target)}({text})" if target.type in (F32, F64) else target.wrap(text)


def _single_part(number: Number) -> Number:
    if number.part.type is not F32:
        raise UnsupportedError(f"C has no integer as wide as '{number.type}'")
    return number.part


Conversion = Callable[[Library, Scalar, Number], str]

_CONVERSIONS: dict[str, Conversion] = {
    **dict.fromkeys(["extsi", "trunci", "index_cast", "casts"], _sign_extend),
    **dict.fromkeys(["extui", "index_castui", "castu"], _zero_extend),
    **dict.fromkeys(["extf", "truncf"], _resize_float),
    "sitofp": _to_float(is_signed=True),
    "uitofp": _to_float(is_signed=False),
    "fptosi": _to_integer(is_signed=True),
    "fptoui": _to_integer(is_signed=False),
    "bitcast": _bitcast,
}
