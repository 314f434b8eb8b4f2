"""What vector ops share: constraints, attribute kinds and a few checks."""

from collections.abc import Callable, Sequence
from typing import Annotated

from mlopt.interfaces import DataLayout, Masking
from mlopt.ir import (
    I1,
    INDEX,
    ComplexType,
    FloatType,
    IntegerType,
    Operation,
    Type,
    Value,
    VectorType,
    element_type,
)
from mlopt.ods import Constraint, Op, dialect_enum
from mlopt.ods.constraints import narrowed

Dim = tuple[int, bool]
"""A vector dimension: its size, and whether that is a multiple of vscale."""

UNIT_DIM: Dim = (1, False)
POISON_INDEX = -1

_INTEGER_KINDS = ("minui", "minsi", "maxui", "maxsi", "and", "or", "xor")
_FLOAT_KINDS = ("minnumf", "maxnumf", "maximumf", "minimumf")
COMBINING_KINDS = (
    "add", "mul", "minui", "minsi", "minnumf", "maxui", "maxsi", "maxnumf", "and", "or", "xor", "maximumf", "minimumf",
)  # fmt: skip
CombiningKind = Annotated[str, dialect_enum("vector.kind", "::mlir::vector::CombiningKind", COMBINING_KINDS)]


def vector_of(summary: str, accepts: Callable[[VectorType], object]) -> Constraint:
    return narrowed(VectorType, summary, accepts)


_MASKS = "vector of 1-bit signless integer values"
Vector = Annotated[VectorType, vector_of("vector of any type values", lambda t: t.rank)]
"""A vector with at least one dimension."""
FixedVector = Annotated[VectorType, vector_of("fixed-length vector of any type values", lambda t: not t.is_scalable)]
AnyMask = Annotated[VectorType, vector_of(_MASKS, lambda t: t.element is I1)]
Mask = Annotated[VectorType, vector_of(_MASKS, lambda t: t.rank and t.element is I1)]
FixedMask = Annotated[
    VectorType, vector_of(f"fixed-length {_MASKS}", lambda t: t.rank and t.element is I1 and not t.is_scalable)
]


def dims_of(type: Type) -> tuple[Dim, ...]:
    """The dimensions of a vector. A scalar has none."""
    return tuple(zip(type.shape, type.scalable, strict=True)) if isinstance(type, VectorType) else ()


def vector_type(element: Type, dims: Sequence[Dim]) -> VectorType:
    return VectorType(element, tuple(size for size, _ in dims), tuple(scalable for _, scalable in dims))


def vector_or_scalar(element: Type, dims: Sequence[Dim]) -> Type:
    return vector_type(element, dims) if dims else element


def is_vector_element(type: Type) -> bool:
    return type is INDEX or isinstance(type, IntegerType | FloatType)


def row_bits(type: Type, layout: DataLayout) -> int:
    """The width of a scalar, or of the innermost dimension of a vector."""
    if isinstance(type, VectorType):
        return row_bits(type.element, layout) * (type.shape[-1] if type.rank else 1)
    return layout.bit_width(type) if is_vector_element(type) or isinstance(type, ComplexType) else INDEX.width


def can_combine(kind: str, element: Type) -> bool:
    if isinstance(element, FloatType):
        return kind not in _INTEGER_KINDS
    return is_vector_element(element) and kind not in _FLOAT_KINDS


def check_same_element(op: Operation, operand: Value, subject: str) -> None:
    if element_type(operand.type) is not element_type(op.results[0].type):
        raise op.error(f"failed to verify that {subject} and result have same element type")


class Maskable(Op):
    """May be the one op inside a `vector.mask`."""

    @property
    def mask_type(self) -> VectorType:
        """The type of a mask for this op."""
        raise NotImplementedError

    @property
    def masking_op(self) -> Operation | None:
        """The enclosing `vector.mask`, if there is one."""
        parent = self.parent
        return parent if isinstance(parent, Masking) else None
