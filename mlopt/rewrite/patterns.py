"""Declaring folds and canonicalization patterns. They live in each dialect's `canonicalize` facet."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from mlopt.interfaces import Commutative, ConstantLike, constant_of
from mlopt.ir import Attribute, Operation, Type, Value
from mlopt.ods import RuleTable, annotated_roots
from mlopt.ods.registry import load_facet

if TYPE_CHECKING:
    from mlopt.rewrite.rewriter import Rewriter

Folded = Value | Attribute | Sequence[Value | Attribute] | None
"""What a fold returns: a value or constant per result, `IN_PLACE`, or None if it does not apply."""

IN_PLACE: Sequence[Value] = ()
"""The fold changed the op itself."""

FoldT = TypeVar("FoldT", bound=Callable[[Any], Folded])
Rewrite = Callable[[Any, "Rewriter"], bool]
RewriteT = TypeVar("RewriteT", bound=Rewrite)
Materializer = Callable[[Attribute, Type], Operation | None]


class Pattern(NamedTuple):
    """`rewrite(op, rewriter)` changes the IR and returns True, or changes nothing and returns False."""

    rewrite: Rewrite
    label: str


Patterns = Callable[[Operation], Sequence[Pattern]]
"""Gives the patterns to try on an op, in order."""


FOLDS = RuleTable[Callable[[Any], Folded]]("canonicalize")
CANONICALIZATIONS = RuleTable[Pattern]("canonicalize")
_ONE_RESULT = (Value, Attribute)
_materializers: dict[str, Materializer] = {}

canonical_patterns: Patterns = CANONICALIZATIONS.all


def load_patterns(dialects: Iterable[str]) -> None:
    """Do this before the first lookup: a dialect may have patterns for the ops of another that use its results."""
    for dialect in sorted(dialects):
        load_facet(dialect, "canonicalize")


def pattern_set(patterns: Patterns | Iterable[Callable[[Any, Any], bool]]) -> Patterns:
    """Each plain function applies to the ops that its first parameter is annotated with."""
    if callable(patterns):
        return patterns
    table = RuleTable[Pattern]("ops")
    for rewrite in patterns:
        table.add(annotated_roots(rewrite), Pattern(rewrite, rewrite.__name__))
    return table.all


def add_fold(roots: Iterable[type], function: Callable[[Any], Folded]) -> None:
    FOLDS.add(roots, function)


def folder(function: FoldT) -> FoldT:
    """Declare a fold for the ops that its parameter is annotated with. It creates no op."""
    add_fold(annotated_roots(function), function)
    return function


def add_canonicalization(roots: Iterable[type], rewrite: Rewrite, label: str = "", first: bool = False) -> None:
    """Declare a pattern. Its label defaults to the function's name in CamelCase."""
    CANONICALIZATIONS.add(roots, Pattern(rewrite, label or rewrite.__name__.title().replace("_", "")), first)


def canonicalization(function: RewriteT) -> RewriteT:
    """Declare a pattern for the ops that its first parameter is annotated with.

    The rewriter starts in front of the op, with its location. Patterns are tried in the order declared.
    """
    add_canonicalization(annotated_roots(function), function)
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


def _move_constants_last(op: Operation) -> Sequence[Value] | None:
    operands = op.operands
    if not any(isinstance(value.op, ConstantLike) for value in operands[:-1]):
        return None
    ordered = sorted(operands, key=lambda value: constant_of(value) is not None)
    if ordered == operands:
        return None
    op.set_operands(ordered)
    return IN_PLACE
