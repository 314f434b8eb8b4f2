"""chlo's functions, on scalars. Those that the math dialect lacks are series, computed in f64 for every float type."""

from collections.abc import Callable, Sequence
from functools import reduce
from math import factorial, inf, log, nan, pi, prod, sqrt
from operator import add, mul

from mlopt.convert.stablehlo.arithmetic import Formula, library
from mlopt.convert.stablehlo.conversions import bits_of, convert, from_bits, widen
from mlopt.convert.stablehlo.scalars import Scalar
from mlopt.ir import F64, IntegerType

_BERNOULLI = {2: 1 / 6, 4: -1 / 30, 6: 1 / 42, 8: -1 / 30, 10: 5 / 66, 12: -691 / 2730, 14: 7 / 6}
_SHIFT = 10
"""From here on, an asymptotic series in those numbers is as precise as f64. A recurrence gets an argument there."""


def _polynomial(x: Scalar, coefficients: Sequence[float]) -> Scalar:
    """The constant term comes first."""
    return reduce(lambda total, coefficient: total * x + coefficient, coefficients[-2::-1], x.like(coefficients[-1]))


def _is_whole(x: Scalar) -> Scalar:
    return x.equals(x.function("floor"))


def _half_turns(x: Scalar) -> Scalar:
    """pi * x, less a multiple of pi."""
    return pi * (x - x.function("roundeven"))


def _lgamma(x: Scalar) -> Scalar:
    """Stirling's series, and Euler's reflection below one half."""
    reflects = x < 0.5
    y = reflects.choose(1 - x, x)
    is_small = y < _SHIFT
    z, skipped = is_small.choose(y + _SHIFT, y), is_small.choose(reduce(mul, (y + k for k in range(1, _SHIFT)), y), 1)
    series = _polynomial(1 / (z * z), [number / (n * (n - 1)) for n, number in _BERNOULLI.items()]) / z
    value = (z - 0.5) * z.function("log") - z + log(2 * pi) / 2 + series - skipped.function("log")
    value = reflects.choose(log(pi) - abs(_half_turns(x).function("sin")).function("log") - value, value)
    return abs(x).equals(inf).choose(inf, (x.equals(1) | x.equals(2)).choose(0, value))


def _digamma(x: Scalar) -> Scalar:
    reflects = x < 0
    y = reflects.choose(1 - x, x)
    z = y + _SHIFT
    series = _polynomial(1 / (z * z), [0, *(number / n for n, number in _BERNOULLI.items())])
    value = z.function("log") - 0.5 / z - series - reduce(add, (1 / (y + k) for k in range(_SHIFT)))
    value = reflects.choose(value - pi / _half_turns(x).function("tan"), value)
    return ((x <= 0) & _is_whole(x)).choose(nan, value)


def _zeta(s: Scalar, q: Scalar) -> Scalar:
    """The first terms, and Euler and Maclaurin's formula for the rest. That needs q to be above -_SHIFT."""
    z, exponent = q + 2 * _SHIFT, -s
    tail, rising = z / (s - 1) + 0.5, s / z
    for n, number in _BERNOULLI.items():
        tail += rising * (number / factorial(n))
        rising *= (s + (n - 1)) * (s + n) / (z * z)
    value = reduce(
        add, ((q + k).function("powf", exponent) for k in range(2 * _SHIFT)), z.function("powf", exponent) * tail
    )
    value = ((q <= 0) & _is_whole(q)).choose(_is_whole(s / 2).choose(inf, s.like(nan)), value)
    return s.equals(1).choose(inf, ((s < 1) | ((q <= 0) & ~_is_whole(s))).choose(nan, value))


def _polygamma(n: Scalar, x: Scalar) -> Scalar:
    size = _lgamma(n + 1).function("exp") * _zeta(n + 1, x)
    value = n.equals(0).choose(_digamma(x), _is_whole(n / 2).choose(-size, size))
    return ((n >= 0) & _is_whole(n)).choose(value, nan)


def _erf_inv(y: Scalar) -> Scalar:
    """Winitzki's estimate has three digits, and each step of Halley's method triples them."""
    size = abs(y)
    rest = 1 - size
    logarithm, shape = (rest * (1 + size)).function("log"), 0.147
    middle = 2 / (pi * shape) + logarithm / 2
    x = abs((middle * middle - logarithm / shape).function("sqrt") - middle).function("sqrt")
    is_central = size < 0.5
    for _ in range(3):
        excess = is_central.choose(x.function("erf") - size, rest - x.function("erfc"))
        step = excess * (x * x).function("exp") * (sqrt(pi) / 2)
        x -= step / (1 + x * step)
    return size.equals(1).choose(inf, x).function("copysign", y)


def _bessel_i1e(x: Scalar) -> Scalar:
    """The power series up to 20, and from there Hankel's asymptotic one."""
    size = abs(x)
    series = _polynomial(size * size / 4, [1 / (factorial(k) * factorial(k + 1)) for k in range(34)])
    hankel = [prod(((2 * j - 1) ** 2 - 4) / (8 * j) for j in range(1, k + 1)) for k in range(18)]
    far = _polynomial(1 / size, hankel) * (2 * pi * size).function("rsqrt")
    return (size <= 20).choose(size / 2 * series * (-size).function("exp"), far).function("copysign", x)


def _in_f64(formula: Formula) -> Formula:
    return lambda *operands: convert(formula(*(convert(x, F64) for x in operands)), operands[0].type)


def _next_after(x: Scalar, y: Scalar) -> Scalar:
    bits, sign = bits_of(x), 1 << x.width - 1
    stepped = ((x < y) ^ (x < 0)).choose(bits + 1, bits - 1)
    moved = from_bits(x.equals(0).choose(bits_of(y) & sign | 1, stepped), x.type)
    return x.equals(y).choose(y, ((x < y) | (x > y)).choose(moved, x + y))


def _upper_product(x: Scalar, y: Scalar) -> Scalar:
    double = IntegerType(2 * x.width)
    extend = "arith.extsi" if x.category == "signed" else "arith.extui"
    product = x.apply(extend, type=double).apply("arith.muli", y.apply(extend, type=double))
    return product.apply("arith.shrui", x.width).apply("arith.trunci", type=x.type)


# The inverse functions of a complex number are Kahan's, which keep the sign of a zero on each branch cut.


def _roots(z: Scalar) -> tuple[Scalar, Scalar]:
    """sqrt(1 - z) and sqrt(1 + z)"""
    x, y = z.real, z.imag
    return (1 - x).with_imag(-y).function("sqrt"), (1 + x).with_imag(y).function("sqrt")


def _height(below: Scalar, above: Scalar) -> Scalar:
    return (below.real * above.imag - below.imag * above.real).function("asinh")


def _asin(z: Scalar) -> Scalar:
    below, above = _roots(z)
    return z.real.function("atan2", below.real * above.real - below.imag * above.imag).with_imag(_height(below, above))


def _acos(z: Scalar) -> Scalar:
    below, above = _roots(z)
    return (2 * below.real.function("atan2", above.real)).with_imag(-_height(below, above))


def _acosh(z: Scalar) -> Scalar:
    angle = _acos(z)
    return abs(angle.imag).with_imag(angle.real.function("copysign", z.imag))


def _atanh(z: Scalar) -> Scalar:
    x, y = abs(z.real), z.imag
    real = (4 * x / ((1 - x) * (1 - x) + y * y)).function("log1p") / 4
    return real.function("copysign", z.real).with_imag((2 * y).function("atan2", (1 - x) * (1 + x) - y * y) / 2)


def _mirrored(formula: Formula) -> Formula:
    """Swapping the parts before and after turns asin into asinh, and atanh into atan."""

    def swapped(z: Scalar) -> Scalar:
        return z.imag.with_imag(z.real)

    return lambda z: swapped(formula(swapped(z)))


def _hyperbolic(with_cosine: str, with_sine: str) -> Formula:
    def formula(z: Scalar) -> Scalar:
        x, y = z.real, z.imag
        return (x.function(with_cosine) * y.function("cos")).with_imag(x.function(with_sine) * y.function("sin"))

    return formula


_OF_COMPLEX: dict[str, Formula] = {
    "acos": _acos,
    "acosh": _acosh,
    "asin": _asin,
    "asinh": _mirrored(_asin),
    "atan": _mirrored(_atanh),
    "atanh": _atanh,
    "cosh": _hyperbolic("cosh", "sinh"),
    "sinh": _hyperbolic("sinh", "cosh"),
}


def _real_or_complex(name: str) -> Formula:
    return lambda x: _OF_COMPLEX[name](x) if x.category == "complex" else x.function(name)


_SERIES: dict[str, Callable[..., Scalar]] = {
    "bessel_i1e": _bessel_i1e,
    "digamma": _digamma,
    "erf_inv": _erf_inv,
    "lgamma": _lgamma,
    "polygamma": _polygamma,
    "zeta": _zeta,
}

FORMULAS: dict[str, Formula] = {
    **{name: _real_or_complex(name) for name in _OF_COMPLEX},
    **{name: library(name) for name in ("erf", "erfc", "tan")},
    **{name: _in_f64(formula) for name, formula in _SERIES.items()},
    "conj": lambda x: x.function("conj") if x.category == "complex" else x,
    "is_inf": lambda x: abs(widen(x)).equals(inf),
    "is_neg_inf": lambda x: widen(x).equals(-inf),
    "is_pos_inf": lambda x: widen(x).equals(inf),
    "mulhi": _upper_product,
    "next_after": _next_after,
    "square": lambda x: x * x,
}
