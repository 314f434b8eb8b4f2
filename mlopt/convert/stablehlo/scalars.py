"""Single numbers with Python's operators, each of which adds the op that suits the type.

Tensors keep their unsigned element types, so no signature changes and nothing is copied. arith takes only signless
integers, so a `Scalar` holds a signless value and remembers its type. A cast, which is free, joins the two.
"""

from __future__ import annotations

from collections.abc import Sequence

from mlopt.dialects.arith.ops import ConstantOp
from mlopt.dialects.builtin.ops import UnrealizedConversionCastOp
from mlopt.dialects.stablehlo.ops import category_of
from mlopt.interfaces import Mixed, constant_of
from mlopt.ir import (
    I1,
    INDEX,
    ArrayAttr,
    Attribute,
    Block,
    Builder,
    ComplexType,
    FloatAttr,
    FloatType,
    IndexType,
    InsertPoint,
    IntegerAttr,
    IntegerType,
    Operation,
    Type,
    Value,
    bit_width,
)
from mlopt.ir.elements import scalar_type
from mlopt.ir.operation import OpT
from mlopt.ir.types import signless
from mlopt.ods import find_op
from mlopt.rewrite import fold

_COLUMNS = {"boolean": 0, "signed": 1, "unsigned": 2, "float": 3, "complex": 4, None: 5}
_OPERATORS = {
    "+": ("arith.ori", "arith.addi", "arith.addi", "arith.addf", "complex.add"),
    "-": ("arith.xori", "arith.subi", "arith.subi", "arith.subf", "complex.sub"),
    "*": ("arith.andi", "arith.muli", "arith.muli", "arith.mulf", "complex.mul"),
    "/": ("arith.divui", "arith.divsi", "arith.divui", "arith.divf", "complex.div"),
    "%": ("arith.remui", "arith.remsi", "arith.remui", "arith.remf"),
    "max": ("arith.ori", "arith.maxsi", "arith.maxui", "arith.maximumf"),
    "min": ("arith.andi", "arith.minsi", "arith.minui", "arith.minimumf"),
}


class ScalarBuilder(Builder):
    """Makes each constant once, at the start of the function. `added` has all that it has made."""

    def __init__(self, entry: Block) -> None:
        super().__init__()
        self.added: set[Operation] = set()
        self._entry = entry
        self._constants: dict[Attribute, Value] = {}

    def add(self, op: OpT) -> OpT:
        self.added.add(op)
        return super().add(op)

    def constant(self, number: complex | Attribute, type: Type) -> Scalar:
        attr = _attribute(number, signless(type))
        if attr not in self._constants:
            with self.at(InsertPoint.start_of(self._entry)):
                name = "complex.constant" if isinstance(type, ComplexType) else ConstantOp.name
                self._constants[attr] = self.value(_new_op(name, (), signless(type), value=attr))
        return Scalar(self, self._constants[attr], type)

    def scalar(self, stored: Value) -> Scalar:
        """An element that was read from a tensor."""
        type, cast = stored.type, stored.defined_by(UnrealizedConversionCastOp)
        if signless(type) is type:
            return Scalar(self, stored, type)
        if cast and cast.operand_types == (signless(type),):
            return Scalar(self, cast.inputs[0], type)
        return Scalar(self, self.value(UnrealizedConversionCastOp(inputs=[stored], outputs=[signless(type)])), type)

    def index(self, size: Size) -> Scalar:
        return size if isinstance(size, Scalar) else self.constant(size, INDEX)

    def compute(self, name: str, operands: Sequence[Scalar], type: Type, **attrs: str) -> Scalar:
        """Integer constants fold, so that indices and sizes stay static where they can."""
        op = _new_op(name, [operand.value for operand in operands], signless(type), **attrs)
        if all(operand.known is not None for operand in operands) and isinstance(type, IntegerType | IndexType):
            match fold(op):
                case [IntegerAttr() as folded]:
                    op.erase()
                    return self.constant(folded, type)
        return Scalar(self, self.value(op), type)


def _new_op(name: str, operands: Sequence[Value], type: Type, **attrs: object) -> Operation:
    op_class = find_op(name)
    assert op_class, name
    op = op_class.create(operands, [type], dict(op_class.definition.defaults))
    for field, value in attrs.items():
        setattr(op, field, value)
    return op


def _attribute(number: complex | Attribute, type: Type) -> Attribute:
    if isinstance(number, Attribute):
        return number.replace(type=type) if isinstance(number, IntegerAttr) else number
    if isinstance(type, ComplexType):
        return ArrayAttr((_attribute(number.real, type.element), _attribute(number.imag, type.element)))
    if isinstance(type, FloatType):
        return FloatAttr.of(float(number.real), type)
    assert isinstance(type, IntegerType | IndexType)
    return IntegerAttr(int(number.real), type)


class Scalar:
    """The other operand of an operator is a scalar of the same type, or a Python number."""

    __slots__ = ("builder", "type", "value")

    def __init__(self, builder: ScalarBuilder, value: Value, type: Type) -> None:
        self.builder = builder
        self.value = value
        self.type = type

    @property
    def category(self) -> str | None:
        return category_of(self.type)

    @property
    def width(self) -> int:
        return bit_width(self.type)

    @property
    def known(self) -> int | None:
        """The value of an integer constant."""
        attr = constant_of(self.value)
        if not isinstance(attr, IntegerAttr):
            return None
        return attr.signed if self.category == "signed" else attr.bits

    def stored(self) -> Value:
        """As an element of a tensor."""
        if self.value.type is self.type:
            return self.value
        cast = self.value.defined_by(UnrealizedConversionCastOp)
        if cast and cast.operand_types == (self.type,):
            return cast.inputs[0]
        return self.builder.value(UnrealizedConversionCastOp(inputs=[self.value], outputs=[self.type]))

    def like(self, other: Operand) -> Scalar:
        return other if isinstance(other, Scalar) else self.builder.constant(other, self.type)

    def viewed_as(self, type: Type) -> Scalar:
        """The same bits, as an integer of another signedness."""
        return Scalar(self.builder, self.value, type)

    def apply(self, name: str, *others: Operand, type: Type | None = None, **attrs: str) -> Scalar:
        """The op of this name. Its result has this scalar's type, unless `type` is given."""
        return self.builder.compute(name, [self, *map(self.like, others)], type or self.type, **attrs)

    def function(self, name: str, *others: Operand) -> Scalar:
        """The op of the math or the complex dialect."""
        return self.apply(f"{'complex' if self.category == 'complex' else 'math'}.{name}", *others)

    def combine(self, operator: str, other: Operand) -> Scalar:
        return self.apply(_OPERATORS[operator][_COLUMNS[category_of(self.type)]], other)

    def compare(self, relation: str, other: Operand) -> Scalar:
        """`relation` is `eq`, `lt` and so on. Only `ne` holds of a NaN."""
        if self.category == "float":
            return self.apply("arith.cmpf", other, type=I1, predicate="une" if relation == "ne" else f"o{relation}")
        prefix = "" if relation in ("eq", "ne") else "s" if self.category == "signed" else "u"
        return self.apply("arith.cmpi", other, type=I1, predicate=prefix + relation)

    def choose(self, if_true: Operand, if_false: Operand) -> Scalar:
        """At least one of the two is a scalar."""
        model = if_true if isinstance(if_true, Scalar) else if_false
        assert isinstance(model, Scalar)
        if self.known is not None:
            return model.like(if_true if self.known else if_false)
        return self.apply("arith.select", model.like(if_true), model.like(if_false), type=model.type)

    @property
    def real(self) -> Scalar:
        return self.apply("complex.re", type=scalar_type(self.type)) if self.category == "complex" else self

    @property
    def imag(self) -> Scalar:
        return self.apply("complex.im", type=scalar_type(self.type)) if self.category == "complex" else self.like(0)

    def with_imag(self, imaginary: Operand) -> Scalar:
        return self.apply("complex.create", imaginary, type=ComplexType(self.type))

    def _is_neutral(self, other: Operand, neutral: int) -> bool:
        return self.type is INDEX and other == neutral

    def __add__(self, other: Operand) -> Scalar:
        return self if self._is_neutral(other, 0) else self.combine("+", other)

    def __sub__(self, other: Operand) -> Scalar:
        return self if self._is_neutral(other, 0) else self.combine("-", other)

    def __mul__(self, other: Operand) -> Scalar:
        return self if self._is_neutral(other, 1) else self.combine("*", other)

    def __truediv__(self, other: Operand) -> Scalar:
        return self if self._is_neutral(other, 1) else self.combine("/", other)

    __radd__, __rmul__ = __add__, __mul__
    __floordiv__ = __truediv__  # For sizes, which are not negative.

    def __rsub__(self, other: complex) -> Scalar:
        return self.like(other) - self

    def __rtruediv__(self, other: complex) -> Scalar:
        return self.like(other) / self

    __rfloordiv__ = __rtruediv__

    def __mod__(self, other: Operand) -> Scalar:
        return self.combine("%", other)

    def __neg__(self) -> Scalar:
        name = {"float": "arith.negf", "complex": "complex.neg"}.get(self.category or "")
        return self.apply(name) if name else 0 - self

    def __abs__(self) -> Scalar:
        if self.category == "complex":
            return self.apply("complex.abs", type=scalar_type(self.type))
        return self.function("absf" if self.category == "float" else "absi")

    def __and__(self, other: Operand) -> Scalar:
        for first, second in ((self, self.like(other)), (self.like(other), self)) if self.type is I1 else ():
            if first.known is not None:
                return second if first.known else first
        return self.apply("arith.andi", other)

    def __or__(self, other: Operand) -> Scalar:
        return self.apply("arith.ori", other)

    def __xor__(self, other: Operand) -> Scalar:
        return self.apply("arith.xori", other)

    def __invert__(self) -> Scalar:
        return self ^ -1

    def __lshift__(self, other: Operand) -> Scalar:
        return self.apply("arith.shli", other)

    def __rshift__(self, other: Operand) -> Scalar:
        return self.apply("arith.shrsi" if self.category == "signed" else "arith.shrui", other)

    def __lt__(self, other: Operand) -> Scalar:
        return self.compare("lt", other)

    def __le__(self, other: Operand) -> Scalar:
        return self.compare("le", other)

    def __gt__(self, other: Operand) -> Scalar:
        return self.compare("gt", other)

    def __ge__(self, other: Operand) -> Scalar:
        return self.compare("ge", other)

    def equals(self, other: Operand) -> Scalar:
        return self.compare("eq", other)


Operand = Scalar | complex | float | int
Size = int | Scalar
"""A size or an index: static, or a scalar of type index."""


def _extreme(operator: str, a: Size, b: Size) -> Size:
    if isinstance(a, Scalar):
        return a.combine(operator, b)
    return b.combine(operator, a) if isinstance(b, Scalar) else {"min": min, "max": max}[operator](a, b)


def least(a: Size, b: Size) -> Size:
    return _extreme("min", a, b)


def greatest(a: Size, b: Size) -> Size:
    return _extreme("max", a, b)


def clamped(index: Size, last: Size) -> Size:
    """The nearest index from 0 up to `last`."""
    return 0 if last == 0 else least(greatest(index, 0), last)


def mixed(sizes: Sequence[Size]) -> list[Mixed]:
    return [size.value if isinstance(size, Scalar) else size for size in sizes]
