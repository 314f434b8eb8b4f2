"""Every operator gives in C what the interpreter gives, on the edge values of each type and under the sanitizers."""

import shutil

import ml_dtypes
import numpy as np
import pytest

from mlopt.emit import operators
from mlopt.interp import numbers_of
from mlopt.ir import FloatType, IntegerType
from tests.fuzz.native import QUICK, Case, fault, run_all

pytestmark = pytest.mark.skipif(not (shutil.which("cc") and shutil.which("c++")), reason="needs a C and a C++ compiler")

WIDTHS = (1, 8, 32, 37, 64)
NARROW = ("f16", "bf16", "f8E4M3FN", "f8E5M2FNUZ", "f4E2M1FN")
INTEGER_PREDICATES = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]
FLOAT_PREDICATES = [
    "false",
    "oeq",
    "ogt",
    "oge",
    "olt",
    "ole",
    "one",
    "ord",
    "ueq",
    "ugt",
    "uge",
    "ult",
    "ule",
    "une",
    "uno",
    "true",
]
PARTIAL = ["shli", "shrui", "shrsi", "divui", "remui", "ceildivui", "divsi", "remsi", "floordivsi", "ceildivsi"]


def mapped(type, a, b, rows, prelude="", **options):
    """A case that applies each row, an op on `%a` and `%b` with the type of its last result, to all pairs."""
    count, results = len(a), [result for _, result in rows]
    lines = [f"{'%x' + str(n) + ', ' if '_extended' in op else ''}%r{n} = {op}" for n, (op, _) in enumerate(rows)]
    tensors = ", ".join(f"tensor<{count}x{result}>" for result in results)
    numbered = lambda stem: ", ".join(f"%{stem}{n}" for n in range(len(rows)))  # noqa: E731
    text = f"""
    func.func @main(%as: tensor<{count}x{type}>, %bs: tensor<{count}x{type}>) -> ({tensors}) {{
      {" ".join(f"%e{n} = tensor.empty() : tensor<{count}x{result}>" for n, result in enumerate(results))}
      {numbered("t")} = linalg.generic {{iterator_types = ["parallel"],
          indexing_maps = [{", ".join(["affine_map<(i) -> (i)>"] * (2 + len(rows)))}]}}
          ins(%as, %bs : tensor<{count}x{type}>, tensor<{count}x{type}>) outs({numbered("e")} : {tensors}) {{
      ^bb0(%a: {type}, %b: {type}, {", ".join(f"%o{n}: {result}" for n, result in enumerate(results))}):
        {prelude}
        {chr(10).join(lines)}
        linalg.yield {numbered("r")} : {", ".join(results)}
      }} -> ({tensors})
      return {numbered("t")} : {tensors}
    }}"""
    return Case(text, [a, b], **options)


def all_pairs(values):
    return np.repeat(values, len(values)), np.tile(values, len(values))


def integers(width):
    top = 1 << width - 1
    values = [
        0,
        1,
        2,
        3,
        -1,
        -2,
        -7,
        width - 1,
        width,
        top - 1,
        -top,
        1 - top,
        0x5A5A_1234_0080_0001,
        2**60 + 2**52 + 1,
    ]
    return all_pairs(numbers_of(IntegerType(width)).wrap(np.array(values, object)))


def floats(name, values=()):
    numbers = numbers_of(FloatType(name))
    info = ml_dtypes.finfo(numbers.dtype)
    edges = [0.0, -0.0, 1, -1.5, 2.5, 0.3, -3, float(info.max), float(info.smallest_subnormal), float(info.tiny)]
    special = [np.inf, -np.inf, np.nan] * (name != "f4E2M1FN")
    with np.errstate(all="ignore"):
        return all_pairs(numbers.wrap(np.array(values or edges + special)))


def integer_case(width):
    t = f"i{width}"
    rows = [
        (f"arith.{op} %a, %b : {t}", t)
        for op in ["addi", "subi", "muli", "andi", "ori", "xori", "maxsi", "minsi", "maxui", "minui"]
    ]
    rows += [(f"arith.cmpi {predicate}, %a, %b : {t}", "i1") for predicate in INTEGER_PREDICATES]
    rows += [(f"math.{op} %a : {t}", t) for op in ("absi", "ctlz", "cttz", "ctpop")]
    rows += [(f"arith.{op} %a, %amount : {t}", t) for op in PARTIAL[:3]]
    rows += [(f"arith.{op} %a, %divisor : {t}", t) for op in PARTIAL[3:] if width > 1]
    rows += [(f"arith.mul{sign}i_extended %a, %b : {t}", t) for sign in "su"]
    rows += [(f"arith.addui_extended %a, %b : {t}, i1", "i1"), (f"math.ipowi %divisor, %b : {t}", t)]
    rows += [(f"arith.{sign}itofp %a : {t} to {to}", to) for sign in "su" for to in ("f32", "f64", "bf16", "f16")]
    rows += [(f"arith.ext{sign}i %a : {t} to i{to}", f"i{to}") for sign in "su" for to in WIDTHS if to > width]
    rows += [(f"arith.trunci %a : {t} to i{to}", f"i{to}") for to in WIDTHS if to < width]
    rows += [(f"arith.index_cast{sign} %a : {t} to index", "index") for sign in ("", "ui")]
    prelude = f"""
        %zero = arith.constant 0 : {t}  %one = arith.constant 1 : {t}  %least = arith.constant {-1 << width - 1} : {t}
        %most = arith.constant {width - 1} : {t}  %amount = arith.minui %b, %most : {t}
        %is_zero = arith.cmpi eq, %b, %zero : {t}  %is_least = arith.cmpi eq, %a, %least : {t}
        %minus = arith.constant -1 : {t}  %is_minus = arith.cmpi eq, %b, %minus : {t}
        %overflows = arith.andi %is_least, %is_minus : i1  %traps = arith.ori %is_zero, %overflows : i1
        %divisor = arith.select %traps, %one, %b : {t}"""
    return mapped(t, *integers(width), rows, prelude)


def exact_float_case(t):
    binary = ["addf", "subf", "mulf", "divf", "remf", "maximumf", "minimumf", "maxnumf", "minnumf"]
    rows = [(f"arith.{op} %a, %b : {t}", t) for op in binary if t != "f4E2M1FN" or op not in ("divf", "remf")]
    rows += [(f"arith.cmpf {predicate}, %a, %b : {t}", "i1") for predicate in FLOAT_PREDICATES]
    rows += [(f"math.{op} %a : {t}", t) for op in ["absf", "ceil", "floor", "round", "roundeven", "trunc"]]
    rows += [(f"math.{op} %a : {t}", "i1") for op in ["isnan", "isinf", "isfinite", "isnormal"]]
    rows += [(f"arith.negf %a : {t}", t), (f"math.fma %a, %b, %a : {t}", t), (f"math.copysign %a, %a : {t}", t)]
    width = FloatType(t).width
    rows += [(f"arith.extf %a : {t} to f64", "f64")] * (t != "f64")
    rows += [(f"arith.truncf %a : {t} to {to}", to) for to in ("f32", *NARROW[:4]) if FloatType(to).width < width]
    return mapped(t, *floats(t), rows)


def rounding_case():
    """Ties of each narrow type, and the doubles next to them, which a detour through f32 would round wrongly."""
    ties = np.array(
        [
            m * 2.0**e
            for m in (1 + 2.0**-11, 1 + 3 * 2.0**-11, 1 + 2.0**-8, 1.0625, 1.5, 1.9375)
            for e in (-134, -25, -15, -10, 0, 8, 15)
        ]
    )
    values = np.concatenate([ties, np.nextafter(ties, 0), np.nextafter(ties, np.inf), -ties, [65520, 65519.99, 464]])
    return mapped("f64", values, values, [(f"arith.truncf %a : f64 to {to}", to) for to in ("f32", *NARROW)])


def to_integer_case(t):
    rows = [(f"arith.fptosi %a : {t} to {to}", to) for to in ("i8", "i37", "i64")]
    rows += [(f"arith.fptoui %size : {t} to {to}", to) for to in ("i8", "i32", "i64")]
    rows += [(f"arith.bitcast %a : {t} to i{FloatType(t).width}", f"i{FloatType(t).width}")]
    return mapped(t, *floats(t, [0.0, -0.9, 127.5, -128.0, 3.99]), rows, f"%size = math.absf %a : {t}")


def function_case(t):
    names = [name for name, row in operators.FLOAT.items() if row == f"{name}$f($a)"]
    rows = [(f"math.{op} %a : {t}", t) for op in (*names, "rsqrt")]
    rows += [(f"math.{op} %a, %b : {t}", t) for op in ("atan2", "powf")]
    rows += [(f"math.fpowi %a, %n : {t}, i32", t), (f"math.clampf %a to [%low, %high] : {t}", t)]
    prelude = f"%n = arith.constant -3 : i32  %low = arith.constant -1.0 : {t}  %high = arith.constant 2.0 : {t}"
    return mapped(t, *floats(t), rows, prelude)


def complex_case(part):
    t, values = f"complex<{part}>", [1 + 2j, -0.5 + 0.25j, -3 - 0.5j, 1e-4 - 2e-4j, 4, -2 + 0j]
    unary = ["neg", "conj", "cos", "exp", "expm1", "log", "log1p", "rsqrt", "sign", "sin", "sqrt", "tan", "tanh"]
    rows = [(f"complex.{op} %a : {t}", t) for op in unary]
    rows += [(f"complex.{op} %a, %b : {t}", t) for op in ("add", "sub", "mul", "div", "pow")]
    rows += [(f"complex.{op} %a : {t}", part) for op in ("re", "im", "abs", "angle")]
    rows += [(f"complex.{op} %a, %b : {t}", "i1") for op in ("eq", "neq")]
    rows += [
        (f"complex.atan2 %a, %c : {t}", t),
        (f"complex.powi %a, %n : {t}, i32", t),
        (f"complex.create %p, %p : {t}", t),
    ]
    rows += [(f"complex.bitcast %a : {t} to i64", "i64")] * (part == "f32")
    prelude = f"""%c = complex.constant [7.0 : {part}, -1.0 : {part}] : {t}
        %n = arith.constant 3 : i32  %p = complex.im %b : {t}"""
    return mapped(t, *all_pairs(np.array(values, "c8" if part == "f32" else "c16")), rows, prelude)


def undefined_cases():
    """MLIR gives these no meaning for some operands. C may give anything, but must stay defined."""
    for width in (8, 32, 64):
        a, b = integers(width)
        rows = [(f"arith.{op} %a, %b : i{width}", f"i{width}") for op in PARTIAL]
        yield mapped(f"i{width}", a, b, rows, wanted=[a] * len(rows))
    a, b = floats("f32", [np.nan, np.inf, -1.0, 2.0**31, -(2.0**63), 2.0**64])
    rows = [(f"arith.fpto{sign}i %a : f32 to i{to}", f"i{to}") for to in (32, 64) for sign in "su"]
    yield mapped("f32", a, b, rows, wanted=[a, a, a.astype(float), a.astype(float)])


@pytest.fixture(scope="module")
def groups():
    exact = {f"i{width}": integer_case(width) for width in WIDTHS}
    exact |= {type: exact_float_case(type) for type in ("f32", "f64", *NARROW)}
    exact |= {"rounding": rounding_case(), **{f"{t} to integers": to_integer_case(t) for t in ("f16", "f32", "f64")}}
    close = {f"math on {type}": function_case(type) for type in ("f32", "f64")}
    close |= {f"complex<{part}>": complex_case(part) for part in ("f32", "f64")}
    return exact, close, list(undefined_cases())


def test_operators_agree_with_the_interpreter(groups):
    exact, close, undefined = groups
    outcomes = iter(run_all([*exact.values(), *close.values(), *undefined], QUICK, as_cpp_too=True))
    faults = {name: fault(case, next(outcomes), tolerance=0) for name, case in exact.items()}
    faults |= {name: fault(case, next(outcomes)) for name, case in close.items()}
    assert not {name: text for name, text in faults.items() if text}
    assert [(outcome.status, outcome.errors) for outcome in outcomes] == [(0, "")] * len(undefined)
