"""Binary floating-point formats: exact rounding, decoding and LLVM's decimal spelling."""

import math
from typing import Literal, NamedTuple


class FloatFormat(NamedTuple):
    """A format's bit layout. `special` says how it encodes what is not finite."""

    exponent_bits: int
    mantissa_bits: int
    bias: int
    special: Literal["ieee", "nan_all_ones", "nan_negative_zero", "finite"] = "ieee"
    signed: bool = True
    explicit_one: bool = False

    @property
    def width(self) -> int:
        return self.signed + self.exponent_bits + self.explicit_one + self.mantissa_bits

    @property
    def sign_bit(self) -> int:
        return self.signed << (self.width - 1)

    @property
    def _top_exponent(self) -> int:
        return ((1 << self.exponent_bits) - 1) << self.mantissa_bits

    @property
    def _largest(self) -> int:
        """The magnitude of the largest finite number."""
        all_ones = (1 << (self.exponent_bits + self.mantissa_bits)) - 1
        return {"ieee": self._top_exponent - 1, "nan_all_ones": all_ones - 1}.get(self.special, all_ones)

    def _magnitude(self, bits: int) -> int:
        """Exponent and mantissa as one integer, which orders as the absolute values do."""
        bits &= ~self.sign_bit
        if self.explicit_one:
            return bits >> (self.mantissa_bits + 1) << self.mantissa_bits | bits % (1 << self.mantissa_bits)
        return bits

    def _bits(self, negative: bool, magnitude: int) -> int:
        if self.explicit_one:
            exponent, mantissa = divmod(magnitude, 1 << self.mantissa_bits)
            magnitude = (exponent << 1 | (exponent > 0)) << self.mantissa_bits | mantissa
        if self.special == "nan_negative_zero" and not magnitude:
            return 0
        return magnitude | (self.sign_bit if negative else 0)

    def _nan(self, negative: bool) -> int:
        if self.special == "nan_negative_zero":
            return self.sign_bit
        if self.special == "ieee":
            return self._bits(negative, self._top_exponent | 1 << (self.mantissa_bits - 1))
        return self._bits(negative, self._largest + (self.special != "finite"))

    def _infinity(self, negative: bool) -> int:
        return self._bits(negative, self._top_exponent) if self.special == "ieee" else self._nan(negative)

    def is_finite(self, bits: int) -> bool:
        if self.special == "nan_negative_zero":
            return bits != self.sign_bit
        return self._magnitude(bits) <= self._largest

    def _parts(self, bits: int) -> tuple[int, int]:
        """(significand, exponent) such that the absolute value is significand * 2**exponent."""
        exponent, mantissa = divmod(self._magnitude(bits), 1 << self.mantissa_bits)
        if exponent or not self.mantissa_bits:
            return mantissa | 1 << self.mantissa_bits, exponent - self.bias - self.mantissa_bits
        return mantissa, 1 - self.bias - self.mantissa_bits

    def includes(self, other: "FloatFormat") -> bool:
        """Whether each value of `other` is one of this format too, be it a zero, an infinity or a NaN."""
        extremes = (
            other._parts(other._bits(False, magnitude)) for magnitude in (other.mantissa_bits > 0, other._largest)
        )
        specials = (other.decode(other.encode(special)) for special in (-0.0, math.inf, math.nan))
        return (
            self.mantissa_bits >= other.mantissa_bits
            and all(self.holds(*parts) for parts in extremes)
            and all(self.decode(self.encode(special)).hex() == special.hex() for special in specials)
        )

    def holds(self, significand: int, exponent: int = 0) -> bool:
        """Whether significand * 2**exponent, which is not negative, is a number of this format."""
        bits = self.encode_ratio(False, significand << max(exponent, 0), 1 << max(-exponent, 0))
        own, own_exponent = self._parts(bits)
        least = min(exponent, own_exponent)
        return self.is_finite(bits) and own << (own_exponent - least) == significand << (exponent - least)

    def decode(self, bits: int) -> float:
        """The nearest Python float: exact for every format up to f64."""
        if self.is_finite(bits):
            significand, exponent = self._parts(bits)
            too_large = significand.bit_length() + exponent > 1024
            value = math.inf if too_large else math.ldexp(significand, exponent)
        elif self.special == "ieee" and self._magnitude(bits) == self._top_exponent:
            value = math.inf
        else:
            value = math.nan
        return -value if bits & self.sign_bit else value

    def encode(self, value: float) -> int:
        """The bits of `value` (a float, or an int of any size), rounded to nearest even."""
        if isinstance(value, int):
            return self.encode_ratio(value < 0, abs(value), 1)
        negative = math.copysign(1, value) < 0
        if not math.isfinite(value):
            return self._nan(negative) if math.isnan(value) else self._infinity(negative)
        return self.encode_ratio(negative, *abs(value).as_integer_ratio())

    def encode_ratio(self, negative: bool, numerator: int, denominator: int) -> int:
        """The bits of an exact fraction, rounded once."""
        if not numerator:
            return self._bits(negative, 0)
        power = numerator.bit_length() - denominator.bit_length()
        power -= numerator << max(-power, 0) < denominator << max(power, 0)
        power = max(power, (self.mantissa_bits > 0) - self.bias)
        shift = self.mantissa_bits - power
        divisor = denominator << max(-shift, 0)
        significand, rest = divmod(numerator << max(shift, 0), divisor)
        significand += 2 * rest + (significand & 1) > divisor
        # A carry out of the mantissa lands in the exponent, where it belongs.
        magnitude = max(((power + self.bias - 1) << self.mantissa_bits) + significand, 0)
        return self._infinity(negative) if magnitude > self._largest else self._bits(negative, magnitude)

    def spell(self, bits: int) -> str:
        """Six digits if they read back the same, else all digits, else hexadecimal."""
        if self.is_finite(bits):
            negative = bool(bits & self.sign_bit)
            sign = "-" * negative
            significand, exponent = self._parts(bits)
            if not significand:
                return f"{sign}0.000000e+00"
            digits, power = _decimal(significand, exponent, 6)
            if self.encode_ratio(negative, int(digits) * 10 ** max(power, 0), 10 ** max(-power, 0)) == bits:
                return f"{sign}{digits[0]}.{digits[1:]:0<6}e{power + len(digits) - 1:+03}"
            precision = 2 + (self.mantissa_bits + 1) * 59 // 196
            if "." in (text := _shortest_layout(*_decimal(significand, exponent, precision), precision)):
                return sign + text
        return f"0x{bits:X}"


def _decimal(significand: int, exponent: int, precision: int) -> tuple[str, int]:
    """(digits, power of ten). LLVM truncates to a few spare bits first, then rounds half up."""
    zeros = (significand & -significand).bit_length() - 1
    significand, exponent = significand >> zeros, exponent + zeros
    number = significand << exponent if exponent >= 0 else significand * 5**-exponent
    dropped = max(number.bit_length() - (precision * 196 + 58) // 59, 0) * 59 // 196
    digits, power = str(number // 10**dropped), min(exponent, 0) + dropped
    if len(digits) > precision:
        power += len(digits) - precision
        digits = str(int(digits[:precision]) + (digits[precision] >= "5"))
    stripped = digits.rstrip("0")
    return stripped, power + len(digits) - len(stripped)


def _shortest_layout(digits: str, power: int, precision: int) -> str:
    """Positional notation if it pads with at most three zeros, else scientific."""
    leading = power + len(digits) - 1
    if power > 3 or leading < -3 or (power >= 0 and leading >= precision):
        return f"{digits[0]}.{digits[1:] or '0'}E{leading:+}"
    if power >= 0:
        return digits + "0" * power
    if leading >= 0:
        return f"{digits[: leading + 1]}.{digits[leading + 1 :]}"
    return "0." + "0" * (-leading - 1) + digits


FLOAT_FORMATS = {
    "f4E2M1FN": FloatFormat(2, 1, 1, "finite"),
    "f6E2M3FN": FloatFormat(2, 3, 1, "finite"),
    "f6E3M2FN": FloatFormat(3, 2, 3, "finite"),
    "f8E3M4": FloatFormat(3, 4, 3),
    "f8E4M3": FloatFormat(4, 3, 7),
    "f8E4M3FN": FloatFormat(4, 3, 7, "nan_all_ones"),
    "f8E4M3FNUZ": FloatFormat(4, 3, 8, "nan_negative_zero"),
    "f8E4M3B11FNUZ": FloatFormat(4, 3, 11, "nan_negative_zero"),
    "f8E5M2": FloatFormat(5, 2, 15),
    "f8E5M2FNUZ": FloatFormat(5, 2, 16, "nan_negative_zero"),
    "f8E8M0FNU": FloatFormat(8, 0, 127, "nan_all_ones", signed=False),
    "bf16": FloatFormat(8, 7, 127),
    "f16": FloatFormat(5, 10, 15),
    "tf32": FloatFormat(8, 10, 127),
    "f32": FloatFormat(8, 23, 127),
    "f64": FloatFormat(11, 52, 1023),
    "f80": FloatFormat(15, 63, 16383, explicit_one=True),
    "f128": FloatFormat(15, 112, 16383),
}
