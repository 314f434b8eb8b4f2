"""The ops of the chlo dialect. Any other passes through in generic form."""

from collections.abc import Sequence
from typing import Annotated, ClassVar

from mlopt.interfaces import Pure
from mlopt.ir import (
    DYNAMIC,
    I1,
    I32,
    INDEX,
    ComplexType,
    FloatType,
    IntegerType,
    RankedTensorType,
    TensorType,
    Type,
    compatible_shapes,
    element_type,
)
from mlopt.ods import Attr, Constraint, Int64, Operand, Operands, Result, Results, allow_unknown_ops, family

allow_unknown_ops("chlo")

Extents = Annotated[
    RankedTensorType,
    Constraint(
        "1D tensor of index values", lambda t: isinstance(t, RankedTensorType) and t.rank == 1 and t.element is INDEX
    ),
]


class MinimumBroadcastShapesOp(Pure, name="chlo.minimum_broadcast_shapes"):
    """The shapes of least rank that broadcast as `shapes` do. Shapes that do not broadcast stay as they are."""

    shapes: Operands[Extents]
    reduced: Results[Extents]
    syntax = "$shapes attr-dict `:` type($shapes) `->` type($reduced)"

    def verify(self) -> None:
        given, returned = len(self.shapes), len(self.reduced)
        if given != returned:
            raise self.error(f"number of operand shapes ({given}) does not match number of result shapes ({returned})")
        if given < 2:
            raise self.error(f"number of operand shapes ({given}) should be >= 2")


class FunctionOp(Pure):
    """Applies a function to each element. Its operands and, unless it is a test, its result have one type."""

    result: Result[TensorType]
    elements: ClassVar[tuple[type[Type], ...]]

    @property
    def function(self) -> str:
        return self.name.removeprefix("chlo.")

    def verify(self) -> None:
        element = element_type(self.operands[0].type)
        if not isinstance(element, self.elements) or any(
            element_type(value.type) is not element for value in self.operands
        ):
            raise self.error(f"cannot take operands of type {', '.join(f'{type}' for type in self.operand_types)}")
        wanted = I1 if self.function.startswith("is_") else element
        if self.result.type.element is not wanted or not compatible_shapes(self.operand_types + self.result_types):
            raise self.error(f"requires one shape for its operands and its result, and a result of '{wanted}'")


class UnaryOp(FunctionOp):
    operand: Operand[TensorType]
    syntax = "$operand attr-dict `:` type($operand) `->` type($result)"


class BinaryOp(FunctionOp):
    lhs: Operand[TensorType]
    rhs: Operand[TensorType]
    syntax = "$lhs `,` $rhs attr-dict `:` type($lhs) `,` type($rhs) `->` type($result)"


_REAL, _INEXACT = (FloatType,), (FloatType, ComplexType)
_FUNCTIONS: dict[str, tuple[type[FunctionOp], tuple[type[Type], ...], str]] = {
    "acos": (UnaryOp, _INEXACT, "The inverse cosine."),
    "acosh": (UnaryOp, _INEXACT, "The inverse hyperbolic cosine."),
    "asin": (UnaryOp, _INEXACT, "The inverse sine."),
    "asinh": (UnaryOp, _INEXACT, "The inverse hyperbolic sine."),
    "atan": (UnaryOp, _INEXACT, "The inverse tangent."),
    "atanh": (UnaryOp, _INEXACT, "The inverse hyperbolic tangent."),
    "bessel_i1e": (UnaryOp, _REAL, "The modified Bessel function of order 1, times e ** -abs(x)."),
    "conj": (UnaryOp, _INEXACT, "The complex conjugate."),
    "cosh": (UnaryOp, _INEXACT, "The hyperbolic cosine."),
    "digamma": (UnaryOp, _REAL, "The derivative of `lgamma`."),
    "erf": (UnaryOp, _REAL, "The error function."),
    "erf_inv": (UnaryOp, _REAL, "The inverse of the error function."),
    "erfc": (UnaryOp, _REAL, "1 - erf(x)."),
    "is_inf": (UnaryOp, _REAL, "Whether it is infinite."),
    "is_neg_inf": (UnaryOp, _REAL, "Whether it is negative infinity."),
    "is_pos_inf": (UnaryOp, _REAL, "Whether it is positive infinity."),
    "lgamma": (UnaryOp, _REAL, "The logarithm of the magnitude of the gamma function."),
    "mulhi": (BinaryOp, (IntegerType,), "The upper half of the full product."),
    "next_after": (BinaryOp, _REAL, "The neighbour of lhs in the direction of rhs."),
    "polygamma": (BinaryOp, _REAL, "Derivative number lhs of `digamma`, at rhs."),
    "sinh": (UnaryOp, _INEXACT, "The hyperbolic sine."),
    "square": (UnaryOp, (IntegerType, *_INEXACT), "x * x."),
    "tan": (UnaryOp, _INEXACT, "The tangent."),
    "zeta": (BinaryOp, _REAL, "Hurwitz's zeta function: the sum of (rhs + k) ** -lhs over all k from 0."),
}
for _name, (_base, _elements, _meaning) in _FUNCTIONS.items():
    family(_base, f"chlo.{_name}", elements=_elements, __doc__=_meaning)


class TopKOp(Pure, name="chlo.top_k"):
    """The `k` largest elements of each row, in order, and their indices. Of equal ones the first wins."""

    operand: Operand[RankedTensorType]
    k: Attr[Int64]
    values: Result[RankedTensorType]
    indices: Result[RankedTensorType]
    syntax = """
        `(` $operand `,` `k` `=` $k `)` attr-dict `:` type($operand) `->` `(` type($values) `,` type($indices) `)`
    """

    def result_names(self) -> Sequence[str]:
        return "values", "indices"

    def verify(self) -> None:
        type = self.operand.type
        if not type.rank or not isinstance(type.element, IntegerType | FloatType):
            raise self.error(f"expects rows of integers or floats, but got '{type}'")
        if self.k < 0 or DYNAMIC != type.shape[-1] < self.k:
            raise self.error(f"cannot take {self.k} elements from each row of '{type}'")
        wanted = type.replace(shape=(*type.shape[:-1], self.k))
        elements = self.values.type.element, self.indices.type.element
        if elements != (type.element, I32) or not compatible_shapes([wanted, *self.result_types]):
            raise self.error(f"expects its results to be '{wanted}', '{wanted.replace(element=I32)}'")
