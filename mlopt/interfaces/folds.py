"""Folds, which simplify an op without creating one, and the constants that they ask for."""

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any, TypeVar

from mlopt.interfaces import Commutative, ConstantLike, constant_of
from mlopt.ir import Attribute, Builder, Operation, Type, Value
from mlopt.ods import RuleTable, annotated_roots
from mlopt.ods.registry import load_facet
from mlopt.ods.rules import precedence_of

Folded = Value | Attribute | Sequence[Value | Attribute] | None
"""What a fold returns: a value or constant per result, `IN_PLACE`, or None if it does not apply."""

IN_PLACE: Sequence[Value] = ()
"""The fold changed the op itself."""

FoldT = TypeVar("FoldT", bound=Callable[[Any], Folded])
Materializer = Callable[[Attribute, Type], Operation | None]

FOLDS = RuleTable[Callable[[Any], Folded]]("canonicalize")
_ONE_RESULT = (Value, Attribute)
_materializers: dict[str, Materializer] = {}


def add_fold(roots: Iterable[type], function: Callable[[Any], Folded]) -> None:
    FOLDS.add(roots, function, precedence_of(function))


def folder(function: FoldT) -> FoldT:
    """Declare a fold for the ops that its parameter is annotated with. It creates no op."""
    add_fold(annotated_roots(function), function)
    return function


def constant_materializer(dialect: str) -> Callable[[Materializer], Materializer]:
    """Declare how the constants that a dialect's folds return become ops. The default is arith's way."""

    def declare(function: Materializer) -> Materializer:
        _materializers[dialect] = function
        return function

    return declare


def materialize_constant(dialect: str, attr: Attribute, type: Type) -> Operation | None:
    for candidate in (dialect, "arith"):
        load_facet(candidate, "canonicalize")
        if candidate in _materializers and (op := _materializers[candidate](attr, type)):
            return op
    return None


def fold(op: Operation) -> Sequence[Value | Attribute] | None:
    """Try the op's folds. An empty answer means that it changed in place."""
    for attempt in FOLDS.all(op):
        outcome = attempt(op)
        if outcome is None:
            continue
        if isinstance(outcome, _ONE_RESULT):
            return IN_PLACE if outcome is op.results[0] else (outcome,)
        return outcome
    return _move_constants_last(op) if isinstance(op, Commutative) else None


def folded_values(
    builder: Builder, op: Operation, outcome: Sequence[Value | Attribute], dialects: Collection[str] = ()
) -> list[Value] | None:
    """The results that a fold stands for, with its constants added. `dialects`, if any, are the only ones allowed."""
    parts: list[Value | Operation] = []
    for part, result in zip(outcome, op.results, strict=True):
        if isinstance(part, Attribute):
            constant = materialize_constant(op.dialect, part, result.type)
            if constant is None or (dialects and constant.dialect not in dialects):
                return None
            parts.append(constant)
        elif part.type is result.type:
            parts.append(part)
        else:
            return None  # An elementwise op may know a size that its operand leaves dynamic.
    return [builder.value(part) if isinstance(part, Operation) else part for part in parts]


def _move_constants_last(op: Operation) -> Sequence[Value] | None:
    uses = op.operand_uses
    if len(uses) == 2 and not isinstance(uses[0].value.op, ConstantLike):
        return None
    operands = op.operands
    ordered = sorted(operands, key=lambda value: constant_of(value) is not None)
    if ordered == operands:
        return None
    op.set_operands(ordered)
    return IN_PLACE
