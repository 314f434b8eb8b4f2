"""Builtin types without a shape."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Literal

from mlopt.ir.floats import FLOAT_FORMATS, FloatFormat
from mlopt.ir.interning import Show, Type
from mlopt.ir.resources import Resource


class IntegerType(Type):
    """`i32` (signless), `si32` or `ui32`."""

    width: int
    signedness: Literal["", "s", "u"] = ""

    @property
    def is_signless(self) -> bool:
        return not self.signedness

    def render(self, show: Show) -> str:
        return f"{self.signedness}i{self.width}"


class IndexType(Type):
    """A machine word, which constants hold in 64 bits."""

    @property
    def width(self) -> int:
        return 64

    def render(self, show: Show) -> str:
        return "index"


class FloatType(Type):
    name: str

    @cached_property
    def format(self) -> FloatFormat:
        return FLOAT_FORMATS[self.name]

    @property
    def width(self) -> int:
        return self.format.width

    def render(self, show: Show) -> str:
        return self.name


class ComplexType(Type):
    element: Type

    def render(self, show: Show) -> str:
        return f"complex<{show(self.element)}>"


class NoneType(Type):
    def render(self, show: Show) -> str:
        return "none"


class TupleType(Type):
    members: tuple[Type, ...]

    def render(self, show: Show) -> str:
        return f"tuple<{', '.join(map(show, self.members))}>"


class FunctionType(Type):
    inputs: tuple[Type, ...]
    results: tuple[Type, ...]

    def render(self, show: Show) -> str:
        return render_signature(self.inputs, self.results, show)


class DialectType(Type):
    """Any type that is not builtin."""


class OpaqueType(DialectType):
    """A dialect's type, kept as the text after its `!`, with the resources that this text names."""

    text: str
    resources: tuple[Resource, ...] = ()

    def render(self, show: Show) -> str:
        return f"!{self.text}"


def render_results(results: Sequence[Type], show: Show) -> str:
    """What follows an arrow: parentheses go around all but a single type that has no arrow itself."""
    if len(results) == 1 and not isinstance(results[0], FunctionType):
        return show(results[0])
    return f"({', '.join(map(show, results))})"


def render_signature(inputs: Iterable[Type], results: Sequence[Type], show: Show) -> str:
    return f"({', '.join(map(show, inputs))}) -> {render_results(results, show)}"


def bit_width(type: Type) -> int:
    """The width of an integer, index, float or complex type."""
    if isinstance(type, ComplexType):
        return 2 * bit_width(type.element)
    assert isinstance(type, IntegerType | IndexType | FloatType), type
    return type.width


INDEX = IndexType()
NONE = NoneType()
I1 = IntegerType(1)
I8 = IntegerType(8)
I16 = IntegerType(16)
I32 = IntegerType(32)
I64 = IntegerType(64)
F16 = FloatType("f16")
F32 = FloatType("f32")
F64 = FloatType("f64")


def signless(type: Type) -> Type:
    return IntegerType(type.width) if isinstance(type, IntegerType) else type
