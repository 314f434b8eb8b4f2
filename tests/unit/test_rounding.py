"""The interpreter rounds once. The folds' exact encoder, with which it shares nothing, gives the right bits."""

import math
import random
from fractions import Fraction

import numpy as np
import pytest

import mlopt
from mlopt.interp import numbers_of
from mlopt.ir import FloatType
from mlopt.ir.floats import FLOAT_FORMATS

NARROW = ["f32", "f16", "bf16", "f8E5M2", "f8E4M3FN", "f8E4M3FNUZ", "f6E3M2FN", "f4E2M1FN"]


def run(op, types, result, *columns):
    """The elementwise `op`, in generic form, on these columns."""
    tensors = [f"tensor<?x{type}>" for type in types]
    names, out = [f"%a{n}" for n in range(len(types))], f"tensor<?x{result}>"
    name, _, attrs = op.partition(" ")
    module = mlopt.parse(f"""
        func.func @main({", ".join(map(": ".join, zip(names, tensors, strict=True)))}) -> {out} {{
          %r = "{name}"({", ".join(names)}) {attrs} : ({", ".join(tensors)}) -> {out}
          return %r : {out}
        }}""")
    return mlopt.execute(module, "main", columns)[0]


def bits_of(array):
    return array.view(f"u{array.itemsize}").tolist()


def nearest(type, number):
    return FLOAT_FORMATS[type].encode_ratio(number < 0, *abs(number).as_integer_ratio())


def neighbours(type):
    """Pairs of adjacent positive numbers."""
    format, rng = FLOAT_FORMATS[type], random.Random(0)
    drawn = [0, *(rng.randrange(format.sign_bit - 1) for _ in range(60))]
    return [(format.decode(bits), format.decode(bits + 1)) for bits in drawn if format.is_finite(bits + 1)]


@pytest.mark.parametrize("type", NARROW)
def test_a_double_next_to_a_tie(type):
    ties = [sign * (low + high) / 2 for low, high in neighbours(type) for sign in (1, -1)]
    values = [math.nextafter(tie, goal) for tie in ties for goal in (-math.inf, tie, math.inf)]
    assert bits_of(run("arith.truncf", ["f64"], type, values)) == [nearest(type, value) for value in values]


@pytest.mark.parametrize("type", ["bf16", "f32", "f64"])
@pytest.mark.parametrize(("op", "width"), [("sitofp", 32), ("sitofp", 64), ("uitofp", 64), ("sitofp", 128)])
def test_an_integer_next_to_a_tie(op, width, type):
    digits, signed = FLOAT_FORMATS[type].mantissa_bits + 1, op == "sitofp"
    top = width - 1 - signed
    ties = [(1 << top) + (odd << max(top - digits, 0)) for odd in (1, 3)]
    values = [sign * (tie + step) for tie in ties for step in (-1, 0, 1) for sign in (1, -1)[: 1 + signed]]
    module = mlopt.parse(f"""
        func.func @main() -> tensor<{len(values)}x{type}> {{
          %n = arith.constant dense<{values}> : tensor<{len(values)}xi{width}>
          %r = arith.{op} %n : tensor<{len(values)}xi{width}> to tensor<{len(values)}x{type}>
          return %r : tensor<{len(values)}x{type}>
        }}""")
    assert bits_of(mlopt.execute(module)[0]) == [nearest(type, value) for value in values]


@pytest.mark.parametrize("type", NARROW)
def test_rounding_modes(type):
    pairs = neighbours(type)
    lows, highs = (np.array(side) for side in zip(*pairs, strict=True))
    ties = (lows + highs) / 2
    for mode, positive, negative in ((1, lows, highs), (2, highs, lows), (3, lows, lows), (4, highs, highs)):
        result = run(f"arith.truncf <{{roundingmode = {mode} : i32}}>", ["f64"], type, [*ties, *-ties])
        assert result.astype(np.float64).tolist() == [*positive, *-negative]


@pytest.mark.parametrize(("type", "largest"), [("f16", 65504), ("f8E4M3FN", 448), ("f4E2M1FN", 6)])
def test_overflow_toward_zero_stops_at_the_largest_number(type, largest):
    result = run("arith.truncf <{roundingmode = 3 : i32}>", ["f64"], type, [1e300, -1e9])
    assert result.astype(np.float64).tolist() == [largest, -largest]


@pytest.mark.parametrize("type", ["f16", "bf16", "f32", "f64"])
def test_fma_next_to_a_tie(type):
    digits = FLOAT_FORMATS[type].mantissa_bits
    step = 2.0**-digits
    rows = [(1 + step, sign * (1 - step), 2.0 ** (digits + 1) + 2 * odd) for sign in (1, -1) for odd in range(1, 5)]
    rows += [(1 + step, 1 + step, -1 - 2 * step), (1 + 2 * step, 1.25, step**2), (1 + 2 * step, 1.25, -(step**2))]
    columns = [numbers_of(FloatType(type)).wrap(column) for column in zip(*rows, strict=True)]
    expected = [nearest(type, Fraction(a) * Fraction(b) + Fraction(c)) for a, b, c in rows]
    assert bits_of(run("math.fma", [type] * 3, type, *columns)) == expected


@pytest.mark.parametrize(("type", "huge"), [("f32", 2.0**127), ("f64", 2.0**1023)])
def test_fma_of_special_numbers(type, huge):
    inf = math.inf
    rows = [(huge, 2, -huge), (huge, huge, -inf), (huge, -huge, 1), (inf, 0, 1), (-0.0, 1, -0.0), (2, 3, -6)]
    result = run("math.fma", [type] * 3, type, *zip(*rows, strict=True))
    assert list(map(str, result.tolist())) == list(map(str, [huge, -inf, -inf, math.nan, -0.0, 0.0]))


def test_a_format_includes_another_if_every_value_survives():
    for narrow in (format for format in FLOAT_FORMATS.values() if format.width <= 8):
        values = [narrow.decode(bits) for bits in range(1 << narrow.width)]
        for wide in (format for format in FLOAT_FORMATS.values() if narrow.width < format.width <= 32):
            survives = all(wide.decode(wide.encode(value)).hex() == value.hex() for value in values)
            assert wide.includes(narrow) == survives, (narrow, wide)
