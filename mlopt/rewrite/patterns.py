"""Declaring canonicalization patterns. They live in each dialect's `canonicalize` facet.

An op tries the patterns for its own class, and then those for each base class. Those for one class go by the name of
the dialect that defines them, with plug-ins' last and by name, and then in the order of declaration. So do folds.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

from mlopt.interfaces.rewriter import Rewriter
from mlopt.ir import Operation
from mlopt.ods import RuleTable, annotated_roots
from mlopt.ods.registry import load_facet
from mlopt.ods.rules import precedence_of

Rewrite = Callable[[Any, Rewriter], bool]
RewriteT = TypeVar("RewriteT", bound=Rewrite)


class Pattern(NamedTuple):
    """`rewrite(op, rewriter)` changes the IR and returns True, or changes nothing and returns False."""

    rewrite: Rewrite
    label: str


Patterns = Callable[[Operation], Sequence[Pattern]]
"""Gives the patterns to try on an op, in order."""


CANONICALIZATIONS = RuleTable[Pattern]("canonicalize")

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


def add_canonicalization(roots: Iterable[type], rewrite: Rewrite, label: str = "") -> None:
    """Declare a pattern. Its label defaults to the function's name in CamelCase."""
    label = label or rewrite.__name__.title().replace("_", "")
    CANONICALIZATIONS.add(roots, Pattern(rewrite, label), precedence_of(rewrite))


def canonicalization(function: RewriteT) -> RewriteT:
    """Declare a pattern for the ops that its first parameter is annotated with.

    The rewriter starts in front of the op, with its location.
    """
    add_canonicalization(annotated_roots(function), function)
    return function
