"""Tables of per-op rules, one table for each concern."""

from bisect import insort
from collections.abc import Callable, Iterable
from types import UnionType
from typing import Any, Generic, TypeVar, Union, get_args, get_origin

from mlopt.ir import Operation
from mlopt.ods.hints import resolved
from mlopt.ods.registry import PLUGINS, dialects_of, load_facet

Rule = TypeVar("Rule")
Precedence = tuple[bool, str]
"""Whether a rule is a plug-in's, and the name of that plug-in or of the dialect that declares it."""


class RuleTable(Generic[Rule]):
    """Rules by op class. A rule for a trait or family applies to all its ops.

    Looking up an op loads its dialect's `facet`, which fills the table.
    """

    def __init__(self, facet: str) -> None:
        self._facet = facet
        self._declared: dict[type, list[tuple[Precedence, Rule]]] = {}
        self._found: dict[type, tuple[Rule, ...]] = {}

    def add(self, roots: Iterable[type], rule: Rule, precedence: Precedence = (False, "")) -> None:
        for root in roots:
            insort(self._declared.setdefault(root, []), (precedence, rule), key=lambda entry: entry[0])
        self._found = {}  # A lookup that another thread has under way fills the old dictionary.

    def all(self, op: Operation) -> tuple[Rule, ...]:
        """The op's own rules first, then those of its bases; each by precedence, and then as declared."""
        rules = self._found.get(type(op))
        if rules is None:
            for dialect in (op.dialect, *dialects_of(type(op))):
                load_facet(dialect, self._facet)
            found = self._found
            rules = tuple(rule for base in type(op).__mro__ for _, rule in self._declared.get(base, ()))
            found[type(op)] = rules
        return rules

    def first(self, op: Operation) -> Rule | None:
        rules = self._found.get(type(op)) or self.all(op)
        return rules[0] if rules else None


def precedence_of(function: Callable[..., object]) -> Precedence:
    """Depends on where a rule is written, and so not on what happened to load first."""
    package, *path = function.__module__.split(".")
    return (False, ".".join(path[:2])) if package == "mlopt" else (True, PLUGINS.get(package, package))


def classes_in(hint: Any) -> tuple[type, ...]:
    """The class, or the members of the union, that a hint names."""
    return get_args(hint) if get_origin(hint) in (UnionType, Union) else (hint,)


def annotated_roots(function: Callable[..., object]) -> tuple[type, ...]:
    """The op classes that a function's first parameter is annotated with."""
    return classes_in(resolved(next(iter(function.__annotations__.values())), function.__module__))
