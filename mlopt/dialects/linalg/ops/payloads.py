"""The scalar functions from which the payloads of named ops are built.

Ops are made by name, so that math and complex load only for payloads that need them, and unchecked,
so that ill-typed operands are the verifier's to report.
"""

from typing import NamedTuple

from mlopt.ir import (
    I1,
    INDEX,
    Attribute,
    Block,
    ComplexType,
    FloatAttr,
    FloatType,
    IntegerAttr,
    IntegerType,
    Location,
    Type,
    Value,
)
from mlopt.ods import find_op


class PayloadError(ValueError):
    """A scalar function is not defined on the types that it was given."""


class _Binary(NamedTuple):
    """The op for each kind of operand. A missing one is refused with `refusal`."""

    complex: str | None
    float: str | None
    integer: str | None
    bool: str | None
    refusal: str = "unsupported binary function"


UNARY = {
    "exp": "math.exp",
    "log": "math.log",
    "abs": "math.absf",
    "ceil": "math.ceil",
    "floor": "math.floor",
    "negf": "arith.negf",
    "reciprocal": "arith.divf",
    "round": "math.round",
    "sqrt": "math.sqrt",
    "rsqrt": "math.rsqrt",
    "square": "arith.mulf",
    "tanh": "math.tanh",
    "erf": "math.erf",
}

BINARY = {
    "add": _Binary("complex.add", "arith.addf", "arith.addi", "arith.ori"),
    "sub": _Binary("complex.sub", "arith.subf", "arith.subi", None, "unsupported operation: sub with bools"),
    "mul": _Binary("complex.mul", "arith.mulf", "arith.muli", "arith.andi"),
    "div": _Binary("complex.div", "arith.divf", "arith.divsi", None, "unsupported operation: div with bools"),
    "div_unsigned": _Binary(None, None, "arith.divui", None, "unsupported operation: unsigned div not on uint"),
    "max_signed": _Binary(None, "arith.maximumf", "arith.maxsi", "arith.maxsi"),
    "min_signed": _Binary(None, "arith.minimumf", "arith.minsi", "arith.minsi"),
    "max_unsigned": _Binary(None, None, "arith.maxui", None, "unsupported operation: unsigned max not on uint"),
    "min_unsigned": _Binary(None, None, "arith.minui", None, "unsupported operation: unsigned min not on uint"),
    "powf": _Binary(None, "math.powf", "math.powf", "math.powf"),
}

ARITY = dict.fromkeys(UNARY, 1) | dict.fromkeys(BINARY, 2) | {"select": 3}
"""Every function, in the order of `#linalg.elementwise_kind`."""


class PayloadBuilder:
    """Appends scalar computations to `block`."""

    def __init__(self, block: Block, loc: Location) -> None:
        self.block = block
        self.loc = loc

    def emit(self, name: str, type: Type, *operands: Value, **attrs: Attribute) -> Value:
        op_class = find_op(name)
        assert op_class, name
        op = op_class.create(operands, (type,), op_class.definition.defaults | attrs, loc=self.loc)
        self.block.insert(op)
        return op.results[0]

    def constant(self, value: IntegerAttr | FloatAttr) -> Value:
        return self.emit("arith.constant", value.type, value=value)

    def call(self, function: str, *operands: Value) -> Value:
        """Apply one of the functions in `ARITY`."""
        if function in UNARY:
            return self._unary(function, *operands)
        if function in BINARY:
            return self._binary(BINARY[function], *operands)
        return self.emit("arith.select", operands[1].type, *operands)

    def _unary(self, function: str, value: Value) -> Value:
        if not isinstance(value.type, FloatType):
            raise PayloadError("unsupported non numeric type")
        if function == "reciprocal":
            return self.emit(UNARY[function], value.type, self.constant(FloatAttr.of(1.0, value.type)), value)
        return self.emit(UNARY[function], value.type, *[value] * (2 if function == "square" else 1))

    def _binary(self, row: _Binary, lhs: Value, rhs: Value) -> Value:
        match lhs.type, rhs.type:
            case FloatType(), FloatType():
                name = row.float
            case IntegerType(), IntegerType():
                name = row.bool if lhs.type is rhs.type is I1 else row.integer
            case ComplexType(), ComplexType():
                name = row.complex
            case _:
                raise PayloadError(
                    "Cannot build binary Linalg operation: expects allComplex, allFloatingPoint, or allInteger, "
                    f"got '{lhs.type}' and '{rhs.type}'"
                )
        if name is None:
            raise PayloadError(row.refusal)
        return self.emit(name, lhs.type, lhs, rhs)

    def cast(self, value: Value, type: Type, unsigned: bool = False) -> Value:
        """`value` converted to `type`, or unchanged if there is no such conversion."""
        if value.type is type:
            return value
        if not isinstance(type, ComplexType):
            name = _conversion(value.type, type, "u" if unsigned else "s")
            return self.emit(name, type, value) if name else value
        if not isinstance(part := type.element, FloatType):
            return value
        if isinstance(value.type, ComplexType):
            halves = [self.emit(name, value.type.element, value) for name in ("complex.re", "complex.im")]
            return self.emit("complex.create", type, *[self.cast(half, part, unsigned) for half in halves])
        real = self.cast(value, part, unsigned)
        return self.emit("complex.create", type, real, self.constant(FloatAttr.of(0.0, part)))


def _conversion(source: Type, target: Type, sign: str) -> str | None:
    match source, target:
        case FloatType(), IntegerType():
            return f"arith.fpto{sign}i"
        case IntegerType(), FloatType():
            return f"arith.{sign}itofp"
        case IntegerType() as source, IntegerType() as target if source.width != target.width:
            return f"arith.ext{sign}i" if source.width < target.width else "arith.trunci"
        case FloatType() as source, FloatType() as target if source.width != target.width:
            return "arith.extf" if source.width < target.width else "arith.truncf"
    return "arith.index_cast" if source is INDEX and isinstance(target, IntegerType) else None
