"""Canonicalizing a random scalar expression never changes what the interpreter computes."""

import numpy as np
import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st

from mlopt.diagnostics import Source
from mlopt.interp import Fault, execute
from mlopt.passes.base import PassContext
from mlopt.passes.cleanup import CSE, Canonicalize
from mlopt.syntax import parse_source
from mlopt.verifier import verify

INTEGERS = {"i1": 1, "i8": 8, "i32": 32, "i64": 64}
FLOATS = {"f16": np.float16, "f32": np.float32, "f64": np.float64}
WIDTHS = INTEGERS | {name: int(name[1:]) for name in FLOATS} | {"index": 64}
SHARED = "add sub mul and or xor maxs maxu mins minu divs divu ceildivs ceildivu floordivs rems remu shl shrs shru"
INTEGER_BINARY = [f"arith.{name}i" for name in SHARED.split()]
INDEX_BINARY = [f"index.{name}" for name in SHARED.split()]
INTEGER_UNARY = ["math.absi", "math.ctlz", "math.cttz", "math.ctpop"]
FLOAT_BINARY = [f"arith.{name}f" for name in ["add", "sub", "mul", "div", "rem", "maximum", "minimum"]] + [
    "math.copysign"
]
FLOAT_UNARY = ["arith.negf"] + [
    f"math.{name}" for name in ["absf", "ceil", "floor", "round", "roundeven", "trunc", "sqrt"]
]
INTEGER_PREDICATES = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"]
FLOAT_PREDICATES = ["oeq", "ogt", "oge", "olt", "ole", "one", "ord", "ueq", "ugt", "uge", "ult", "ule", "une", "uno"]
FLOAT_SAMPLES = [0.0, -0.0, 1.0, 0.1, 2.5, -1.5, 127.5, 6e4, 1e-7, np.inf, -np.inf, np.nan]


class Expression:
    """A function whose leaves are constants and arguments, with a value for each argument."""

    def __init__(self, random, type):
        self.pick = random.choice
        self.random = random
        self.lines, self.parameters, self.inputs = [], [], []
        self.known = {name: [] for name in WIDTHS}
        result = self.operation(type, depth=2)
        body = "\n".join([*self.lines, f"return {result} : {type}"])
        self.text = f"func.func @main({', '.join(self.parameters)}) -> {type} {{\n{body}\n}}"

    def emit(self, type, text):
        self.known[type].append(name := f"%v{len(self.lines)}")
        self.lines.append(f"{name} = {text}")
        return name

    def sample(self, type):
        if type in FLOATS:
            return FLOATS[type](self.pick(FLOAT_SAMPLES))
        half = 1 << (WIDTHS[type] - 1)
        return self.pick([0, 1] if type == "i1" else [0, 1, -1, 2, 3, -7, 24, half - 1, -half])

    def value(self, type, depth):
        kind = self.random.random()
        if kind < 0.2 and self.known[type]:
            return self.pick(self.known[type])
        if kind < 0.6 and depth:
            return self.operation(type, depth - 1)
        number = self.sample(type)
        if self.random.random() < 0.65:
            literal = hex(number.view(f"u{number.itemsize}")) if type in FLOATS else number
            return self.emit(type, f"arith.constant {literal} : {type}")
        self.known[type].append(name := f"%arg{len(self.inputs)}")
        self.parameters.append(f"{name}: {type}")
        self.inputs.append(number)
        return name

    def operation(self, type, depth):
        def operands(count, of=type):
            return ", ".join(self.value(of, depth) for _ in range(count))

        kind, other = self.random.random(), self.pick(list(WIDTHS))
        if kind < 0.1:
            text = f"arith.select {operands(1, 'i1')}, {operands(2)} : {type}"
        elif kind < 0.7 and type == "i1":
            name, predicates = ("cmpf", FLOAT_PREDICATES) if other in FLOATS else ("cmpi", INTEGER_PREDICATES)
            text = f"arith.{name} {self.pick(predicates)}, {operands(2, other)} : {other}"
        elif kind < 0.4 and (names := casts(other, type)):
            text = f"arith.{self.pick(names)} {operands(1, other)} : {other} to {type}"
        elif kind < 0.5:
            text = f"{self.pick(FLOAT_UNARY if type in FLOATS else INTEGER_UNARY)} {operands(1)} : {type}"
        elif kind < 0.8 and type == "index":
            text = f"{self.pick(INDEX_BINARY)} {operands(2)}"
        else:
            text = f"{self.pick(FLOAT_BINARY if type in FLOATS else INTEGER_BINARY)} {operands(2)} : {type}"
        return self.emit(type, text)


def casts(source, target):
    if "index" in (source, target):
        return ["index_cast", "index_castui"] if source in INTEGERS or target in INTEGERS else []
    if source == target:
        return ["bitcast"]
    if (source in FLOATS) != (target in FLOATS):
        return ["fptosi", "fptoui"] if source in FLOATS else ["sitofp", "uitofp"]
    if WIDTHS[source] < WIDTHS[target]:
        return ["extf"] if source in FLOATS else ["extsi", "extui"]
    return ["truncf" if source in FLOATS else "trunci"]


@pytest.mark.parametrize("type", WIDTHS)
@settings(max_examples=100)
@given(random=st.randoms(use_true_random=True))
def test_result_is_unchanged(type, random):
    expression = Expression(random, type)
    module = parse_source(Source(expression.text))
    try:
        (before,) = execute(module, inputs=expression.inputs)
    except Fault:
        reject()
    Canonicalize(test_convergence=True).run(module, PassContext())
    CSE().run(module, PassContext())
    verify(module)
    (after,) = execute(module, inputs=expression.inputs)
    # The spelling tells the two zeros apart, and makes all NaNs equal.
    assert repr(after.item()) == repr(before.item()), f"{expression.text}\non {expression.inputs}"
