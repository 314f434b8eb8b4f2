"""The flags and predicates of arithmetic ops."""

from collections.abc import Callable, Sequence
from typing import Annotated

from mlopt.ir import I32
from mlopt.ods import dialect_enum, integer_enum

_FAST = ("reassoc", "nnan", "ninf", "nsz", "arcp", "contract", "afn")
_OVERFLOW = ("nsw", "nuw")

ATOMIC_KINDS = (
    "addf", "addi", "andi", "assign", "maximumf", "maxnumf", "maxs", "maxu", "minimumf", "minnumf", "mins", "minu",
    "mulf", "muli", "ori", "xori",
)  # fmt: skip
INTEGER_PREDICATES = ("eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge")
INVERSE_PREDICATES = dict(
    zip(INTEGER_PREDICATES, ("ne", "eq", "sge", "sgt", "sle", "slt", "uge", "ugt", "ule", "ult"), strict=True)
)
FLOAT_PREDICATES = (
    "false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "ueq", "ugt", "uge", "ult", "ule", "une", "uno", "true",
)  # fmt: skip
ROUNDING_MODES = ("to_nearest_even", "downward", "upward", "toward_zero", "to_nearest_away")


def _joined(order: Sequence[str], separator: str) -> Callable[[set[str]], str]:
    return lambda flags: separator.join(flag for flag in order if flag in flags) or "none"


def spell_fastmath(flags: set[str]) -> str:
    return "fast" if "fast" in flags or flags >= set(_FAST) else _joined(_FAST, ",")(flags)


spell_overflow = _joined(_OVERFLOW, ", ")

FastMath = Annotated[
    str,
    dialect_enum("arith.fastmath", "::mlir::arith::FastMathFlags", ("none", *_FAST, "fast"), spell_fastmath),
]
Overflow = Annotated[
    str,
    dialect_enum("arith.overflow", "::mlir::arith::IntegerOverflowFlags", ("none", *_OVERFLOW), spell_overflow),
]
IntegerPredicate = Annotated[str, integer_enum("predicate", INTEGER_PREDICATES)]
FloatPredicate = Annotated[str, integer_enum("predicate", FLOAT_PREDICATES)]
RoundingMode = Annotated[str, integer_enum("roundingmode", ROUNDING_MODES, I32)]

FASTMATH = "(`fastmath` `` $fastmath^)?"
OVERFLOW = "(`overflow` `` $overflow_flags^)?"


def allows(fastmath: str | None, *flags: str) -> bool:
    """Whether all these fast-math flags are set."""
    return fastmath == "fast" or set(flags) <= set((fastmath or "").split(","))
