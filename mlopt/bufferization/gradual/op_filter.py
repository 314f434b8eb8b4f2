"""Choosing the ops that a bufferization may touch."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

from mlopt.ir import Operation

Rule = str | Callable[[Operation], bool]
"""The name of a dialect or of an op, or a predicate."""


@dataclass(frozen=True)
class OpFilter:
    """A predicate on ops. A denial wins over an allowance; with no allowance at all, whatever is not denied passes."""

    allowed: tuple[Rule, ...] = ()
    denied: tuple[Rule, ...] = ()

    def allow(self, *rules: Rule) -> Self:
        return replace(self, allowed=self.allowed + rules)

    def deny(self, *rules: Rule) -> Self:
        return replace(self, denied=self.denied + rules)

    def __call__(self, op: Operation) -> bool:
        return (not self.allowed or _matches(self.allowed, op)) and not _matches(self.denied, op)


def _matches(rules: tuple[Rule, ...], op: Operation) -> bool:
    names = op.dialect, op.name
    return any(rule in names if isinstance(rule, str) else rule(op) for rule in rules)
