"""What types an operand or result may have.

`Operand[RankedTensorType]` constrains by class. For anything finer, annotate an alias with a
`Constraint`; its summary is the one that mlir-opt's errors use.
"""

from collections.abc import Callable
from typing import Annotated, Any, NamedTuple, TypeVar, get_args, get_origin

from mlopt.ir import (
    I1,
    INDEX,
    BaseMemRefType,
    FloatType,
    IndexType,
    IntegerType,
    MemRefType,
    RankedTensorType,
    ShapedType,
    TensorType,
    Type,
    VectorType,
)

KindT = TypeVar("KindT", bound=Type)


class Constraint(NamedTuple):
    """`only` is set if just one type is accepted, so that the syntax can leave it out.

    `kind` is a class that the parser itself insists on, before the verifier has its say.
    """

    summary: str
    accepts: Callable[[Any], object]
    only: Type | None = None
    kind: type[Type] = Type


def exactly(type: Type, summary: str) -> Constraint:
    return Constraint(summary, lambda candidate: candidate is type, type)


def narrowed(kind: type[KindT], summary: str, accepts: Callable[[KindT], object]) -> Constraint:
    """The types of one class that `accepts` approves."""
    return Constraint(summary, lambda type: isinstance(type, kind) and accepts(type), kind=kind)


def is_signless(type: Type) -> bool:
    return isinstance(type, IntegerType) and type.is_signless


def is_signless_or_index(type: Type) -> bool:
    return type is INDEX or is_signless(type)


def is_float(type: Type) -> bool:
    return isinstance(type, FloatType)


def like(summary: str, accepts: Callable[[Type], bool]) -> Constraint:
    """A scalar that `accepts` approves, or a vector or tensor of such."""
    return Constraint(summary, lambda t: accepts(t.element if isinstance(t, VectorType | TensorType) else t))


_CLASS_SUMMARIES: dict[type, str] = {
    BaseMemRefType: "ranked or unranked memref of any type values",
    FloatType: "floating-point",
    IntegerType: "integer",
    MemRefType: "memref of any type values",
    RankedTensorType: "ranked tensor of any type values",
    ShapedType: "shaped of any type values",
    TensorType: "tensor of any type values",
    VectorType: "vector of any type values",
}


def constraint_of(hint: Any) -> Constraint:
    """The constraint that a field's type argument stands for."""
    if get_origin(hint) is Annotated:
        constraint: Constraint = get_args(hint)[-1]
        return constraint
    if hint is IndexType:
        return exactly(INDEX, "index")
    kind = Type if hint is Any else hint
    return Constraint(_CLASS_SUMMARIES.get(kind, kind.__name__), lambda type: isinstance(type, kind), kind=kind)


Bool = Annotated[IntegerType, exactly(I1, "1-bit signless integer")]
BoolLike = Annotated[Type, like("bool-like", lambda type: type is I1)]
FloatLike = Annotated[Type, like("floating-point-like", is_float)]
IntegerLike = Annotated[Type, like("signless-integer-like", is_signless_or_index)]
IntegerOrIndex = Annotated[Type, Constraint("signless integer or index", is_signless_or_index)]
