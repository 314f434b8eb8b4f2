"""Statements on the floats that break algebra: signed zeros, infinities and NaNs, also as parts of complex numbers."""

from tests.fuzz.writer import I1, I32, Value, statement

F32, COMPLEX = Value("", "f32"), Value("", "complex<f32>")

SPECIAL = ["0.0", "0.0", "-0.0", "-0.0", "1.0", "1.0", "-1.0", "2.5", "0x7F800000", "0xFF800000", "0x7FC00000"]
PREDICATES = ["oeq", "one", "olt", "ole", "ogt", "oge", "ord", "ueq", "une", "ult", "ule", "ugt", "uge", "uno"]


def _literal(w):
    return w.emit(F32, f"arith.constant {w.random.choice(SPECIAL)} : f32", keep=False)


def _float(w):
    """An old value, a constant, or one of two constants that only the run chooses between."""
    old = w.pick(lambda value: value.type == F32.type)
    if old and w.chance(0.4):
        return old
    if w.chance(0.5):
        return _literal(w)
    return w.emit(F32, f"arith.select {w.condition()}, {_literal(w)}, {_literal(w)} : f32")


def _complex(w):
    old = w.pick(lambda value: value.type == COMPLEX.type)
    if old and w.chance(0.5):
        return old
    if w.chance(0.5):
        parts = ", ".join(f"{part} : f32" for part in w.random.choices(SPECIAL, k=2))
        return w.emit(COMPLEX, f"complex.constant [{parts}] : {COMPLEX.type}")
    return w.emit(COMPLEX, f"complex.create {_float(w)}, {_float(w)} : {COMPLEX.type}")


def _observe(w, value):
    """The reciprocal tells the two zeros apart. The sign and payload of a NaN mean nothing, and stay unseen."""
    one = w.emit(F32, "arith.constant 1.0 : f32", keep=False)
    for shown in value, w.emit(F32, f"arith.divf {one}, {value} : f32", keep=False):
        w.line(f"vector.print {shown} : f32")


@statement(2)
def float_arithmetic(w):
    for _ in range(w.random.randint(1, 3)):
        if w.chance(0.6):
            name = w.random.choice(["addf", "subf", "mulf", "divf", "remf", "maximumf", "minimumf"])
            value = w.emit(F32, f"arith.{name} {_float(w)}, {_float(w)} : f32")
        elif w.chance(0.6):
            name = w.random.choice(["arith.negf", "math.absf", "math.sqrt", "math.floor", "math.ceil", "math.round"])
            value = w.emit(F32, f"{name} {_float(w)} : f32")
        else:
            lhs, rhs = _float(w), _float(w)
            holds = w.emit(I1, f"arith.cmpf {w.random.choice(PREDICATES)}, {lhs}, {rhs} : f32")
            w.emit(I32, f"arith.extui {holds} : i1 to i32")
            value = w.emit(F32, f"arith.select {holds}, {lhs}, {rhs} : f32")
    _observe(w, value)


@statement(1)
def complex_arithmetic(w):
    for _ in range(w.random.randint(1, 3)):
        name = w.random.choice(["add", "sub", "mul", "div", "neg", "conj"])
        operands = f"{_complex(w)}" if name in ("neg", "conj") else f"{_complex(w)}, {_complex(w)}"
        value = w.emit(COMPLEX, f"complex.{name} {operands} : {COMPLEX.type}")
    for part in "re", "im":
        _observe(w, w.emit(F32, f"complex.{part} {value} : {COMPLEX.type}"))
