"""Known values, which the interpreter and the lowering must both give. Random programs only compare the two."""

import subprocess
import sys
from math import inf, log, nan, pi

import numpy as np
import pytest

import mlopt

EULER = 0.5772156649015329
ZETA_3 = 1.2020569031595942
DTYPES = {"i8": np.int8, "ui8": np.uint8, "ui64": np.uint64, "f16": np.float16, "f32": np.float32, "f64": np.float64}

# An op, the elements of its operands and of its result, the operands, and the result.
VALUES = [
    ("stablehlo.divide", "i8", "i8", [[7, -7, 5, -128], [2, 2, 0, -1]], [3, -3, -1, -128]),
    ("stablehlo.divide", "ui8", "ui8", [[200, 5], [3, 0]], [66, 255]),
    ("stablehlo.remainder", "i8", "i8", [[7, -7, 5, -128], [-2, 2, 0, -1]], [1, -1, 5, 0]),
    ("stablehlo.power", "i8", "i8", [[3, 0, -1, 2, 0], [5, -1, -3, -1, 0]], [-13, 0, -1, 0, 1]),
    ("stablehlo.power", "ui8", "ui8", [[3, 2], [200, 128]], [pow(3, 200, 256), 0]),
    ("stablehlo.shift_left", "i8", "i8", [[1, 1, 1], [7, 8, -1]], [-128, 0, 0]),
    ("stablehlo.shift_right_arithmetic", "ui8", "ui8", [[128, 128, 64], [1, 200, 8]], [192, 255, 0]),
    ("stablehlo.shift_right_logical", "i8", "i8", [[-128, -1], [1, 8]], [64, 0]),
    ("stablehlo.count_leading_zeros", "i8", "i8", [[0, 1, -1]], [8, 7, 0]),
    ("stablehlo.convert", "f32", "i8", [[nan, 300, -inf, -1.9]], [0, 127, -128, -1]),
    ("stablehlo.convert", "f16", "ui64", [[inf, -3, 65504]], [2**64 - 1, 0, 65504]),
    ("stablehlo.convert", "ui8", "f32", [[255, 1]], [255, 1]),
    ("stablehlo.minimum", "f32", "f32", [[0.0, -0.0, nan], [-0.0, 0.0, 1]], [-0.0, -0.0, nan]),
    ("stablehlo.sign", "f32", "f32", [[-0.0, -3, nan]], [-0.0, -1, nan]),
    ("stablehlo.round_nearest_afz", "f32", "f32", [[2.5, -0.5, 0.49999997]], [3, -1, 0]),
    ("chlo.mulhi", "i8", "i8", [[-128, 100], [3, 100]], [-2, 39]),
    ("chlo.next_after", "f16", "f16", [[0, 1, -1, inf], [-1, 2, 0, 0]], [-(2**-24), 1 + 2**-10, 2**-11 - 1, 65504]),
    ("chlo.lgamma", "f64", "f64", [[0.5, 1, 21, -0.5, -2]], [log(pi) / 2, 0, 42.335616460753485, log(4 * pi) / 2, inf]),
    ("chlo.digamma", "f64", "f64", [[1, -0.5, -3]], [-EULER, 2 - EULER - log(4), nan]),
    ("chlo.zeta", "f64", "f64", [[2, 3, 1, 0.5], [0.5, 1, 1, 1]], [pi**2 / 2, ZETA_3, inf, nan]),
    ("chlo.polygamma", "f64", "f64", [[0, 1, 2, 1], [1, 1, 1, -0.5]], [-EULER, pi**2 / 6, -2 * ZETA_3, pi**2 / 2 + 4]),
    ("chlo.erf_inv", "f64", "f64", [[0.5, -1, 1e-20, 2]], [0.4769362762044699, -inf, 1e-20 * pi**0.5 / 2, nan]),
    ("chlo.bessel_i1e", "f64", "f64", [[1, -100, 0]], [0.2079104153497085, -0.03974415302513025, 0]),
]


@pytest.mark.parametrize("passes", [[], ["--bufferize-pipeline"]], ids=["interpreted", "lowered"])
@pytest.mark.parametrize(("name", "source", "target", "operands", "expected"), VALUES, ids=[row[0] for row in VALUES])
def test_values(name, source, target, operands, expected, passes):
    given, result = (f"tensor<{len(expected)}x{element}>" for element in (source, target))
    names = [f"%x{number}" for number in range(len(operands))]
    module = mlopt.parse(f"""
        func.func @main({", ".join(f"{name}: {given}" for name in names)}) -> {result} {{
          %r = "{name}"({", ".join(names)}) : ({", ".join([given] * len(names))}) -> {result}
          return %r : {result}
        }}
    """)
    mlopt.run_passes(module, *passes)
    (found,) = mlopt.execute(module, "main", [np.array(operand, DTYPES[source]) for operand in operands])
    wanted = np.array(expected, DTYPES[target])
    if target == "f64":
        np.testing.assert_allclose(found, wanted, rtol=1e-12)
    else:
        assert str(found.tolist()) == str(wanted.tolist())  # This tells the two zeros apart.


def test_a_failed_shape_assertion_gives_its_message():
    module = mlopt.parse("""
        func.func @main(%ok: tensor<i1>, %b: tensor<i32>) {
          stablehlo.custom_call @shape_assertion(%ok, %b) {error_message = "b is {0}"} : (tensor<i1>, tensor<i32>) -> ()
          return
        }
    """)
    with pytest.raises(mlopt.DiagnosticError, match="b is 7"):
        mlopt.execute(module, "main", [False, 7])


def test_other_programs_do_not_load_the_dialects():
    code = (
        "import sys, mlopt; mlopt.run_passes(mlopt.parse('func.func private @f()'), '--bufferize-pipeline');"
        "assert not [name for name in sys.modules if any(part in name for part in ('stablehlo', 'chlo', 'sdy'))]"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
