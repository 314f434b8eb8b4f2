"""Which ops may remain after a conversion."""

from collections.abc import Callable
from typing import Any

from mlopt.ir import Operation

Selector = str | type[Operation]
"""A dialect's name, an op's name, or a class: an op's own, or a trait."""


class ConversionTarget:
    """The most specific declaration decides: the op's name, its class, its traits, its dialect, and last `Operation`.

    An op that none covers is unknown: a partial conversion lets it stay, and a full one does not.
    """

    def __init__(self) -> None:
        self._rules: dict[Selector, Callable[[Any], bool]] = {}

    def legal(self, *selectors: Selector, when: Callable[[Any], bool] = lambda _: True) -> None:
        """With `when`, the ops are dynamically legal: illegal wherever it does not hold."""
        self._rules.update(dict.fromkeys(selectors, when))

    def illegal(self, *selectors: Selector) -> None:
        self.legal(*selectors, when=lambda _: False)

    def is_legal(self, op: Operation) -> bool | None:
        """None for an unknown op."""
        classes = (kind for kind in type(op).__mro__ if kind is not Operation)
        selectors: list[Selector] = [op.name, *classes, op.dialect, Operation]
        for selector in selectors:
            if rule := self._rules.get(selector):
                return rule(op)
        return None
