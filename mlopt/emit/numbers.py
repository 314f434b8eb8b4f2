"""How C holds the numbers of each type.

An integer fills the smallest fixed-width type that has room for it, and is extended by its sign. `i1` is 0 or 1.
A float of under 32 bits is held as its bits, and computed with as a `float`. A complex number is a struct.
"""

import math
from typing import NamedTuple

from mlopt.ir import F32, F64, ComplexType, FloatAttr, FloatType, IndexType, IntegerType, Type
from mlopt.ir.attributes import to_signed


class UnsupportedError(Exception):
    """Something that C cannot express. Whoever knows the op at fault turns it into a diagnostic."""


class Number(NamedTuple):
    type: IntegerType | FloatType | ComplexType
    name: str
    """Its part in the name of a helper. It also names the C type for memory, which may alias any other."""
    c_type: str
    size: int

    @property
    def width(self) -> int:
        return 8 * self.size if isinstance(self.type, ComplexType) else self.type.width

    @property
    def is_integer(self) -> bool:
        return isinstance(self.type, IntegerType)

    @property
    def is_complex(self) -> bool:
        return isinstance(self.type, ComplexType)

    @property
    def is_narrow_float(self) -> bool:
        return isinstance(self.type, FloatType) and self.size < 4

    @property
    def has_spare_bits(self) -> bool:
        return self.width < 8 * self.size

    @property
    def part(self) -> "Number":
        """Each half of a complex number, and any other number itself."""
        return number_of(self.type.element) if isinstance(self.type, ComplexType) else self

    @property
    def computed_as(self) -> "Number":
        return number_of(F32) if self.is_narrow_float else self

    @property
    def zero(self) -> str:
        return "{0, 0}" if self.is_complex else "0"

    # Integers

    @property
    def wide_unsigned(self) -> str:
        """A type in which arithmetic wraps around: anything narrower would be promoted to `int`."""
        return "uint64_t" if self.size == 8 else "uint32_t"

    def signed(self, value: str) -> str:
        return f"(-(int32_t){value})" if self.width == 1 else value

    def unsigned(self, value: str) -> str:
        wide = f"({self.wide_unsigned}){value}"
        return wide if self.width in (1, 32, 64) else f"({wide} & {(1 << self.width) - 1:#x}u)"

    def wrap(self, value: str) -> str:
        """The low bits of any integer expression."""
        value = value if value.isidentifier() else f"({value})"
        if self.has_spare_bits:
            value = f"(({self.wide_unsigned}){value} & {(1 << self.width) - 1:#x}u)"
            if not self.c_type.startswith("u"):
                sign = f"{1 << self.width - 1:#x}u"
                value = f"(({value} ^ {sign}) - {sign})"
        return f"({self.c_type}){value}"

    def literal(self, bits: int) -> str | None:
        """A constant expression for a real number with these bits. No NaN has one."""
        if self.is_narrow_float:
            return f"{bits:#x}"
        if isinstance(self.type, FloatType):
            return _float_literal(FloatAttr(bits, self.type))
        bits %= 1 << self.width
        if self.c_type.startswith("u"):
            return f"{bits}u" if bits >= 2**31 else str(bits)
        value = to_signed(bits, self.width)
        return "INT64_MIN" if value == -(2**63) else str(value)


def number_of(type: Type, index_width: int = 64) -> Number:
    if isinstance(type, IndexType):
        type = IntegerType(index_width)
    if isinstance(type, IntegerType) and 1 <= type.width <= 64:
        size = _bytes_for(type.width)
        is_unsigned = type.signedness == "u" or type.width == 1
        return Number(type, str(type), f"{'u' * is_unsigned}int{8 * size}_t", size)
    if isinstance(type, FloatType):
        if type in (F32, F64):
            return Number(type, type.name, "float" if type is F32 else "double", type.width // 8)
        if type.width <= 16 and type.format.signed:
            return Number(type, type.name, f"uint{8 * _bytes_for(type.width)}_t", _bytes_for(type.width))
    if isinstance(type, ComplexType) and isinstance(part := type.element, FloatType) and part in (F32, F64):
        return Number(type, f"c{part}", f"c{part}", part.width // 4)
    raise UnsupportedError(f"C has no type for '{type}'")


def _bytes_for(width: int) -> int:
    return next(size for size in (1, 2, 4, 8) if width <= 8 * size)


def _float_literal(attr: FloatAttr) -> str | None:
    """The fewest digits that read back as the same number."""
    value = attr.value
    if not math.isfinite(value):
        return None if math.isnan(value) else "-INFINITY" if value < 0 else "INFINITY"
    if attr.type is F64:
        return repr(value)
    candidates = (float(f"{value:.{digits}g}") for digits in (6, 7, 8, 9))
    return f"{next(short for short in candidates if FloatAttr.of(short, F32) is attr)!r}f"
