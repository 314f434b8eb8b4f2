"""Checks of the attributes that a dialect defines for any op, or for the arguments of any function."""

from collections.abc import Callable
from typing import Literal

from mlopt.ir import Attribute, Operation
from mlopt.ods.registry import load_facet

Place = Literal["op", "argument"]
Check = Callable[[Operation, str, Attribute], None]

_checks: dict[tuple[str, Place], Check] = {}


def register_check(dialect: str, place: Place, check: Check) -> None:
    """For a dialect's `attributes` module, which loads when an attribute has the dialect's prefix."""
    _checks[dialect, place] = check


def verify_dialect_attr(op: Operation, place: Place, name: str, attr: Attribute) -> None:
    dialect, has_prefix, _ = name.partition(".")
    if has_prefix:
        load_facet(dialect, "attributes")
        if check := _checks.get((dialect, place)):
            check(op, name, attr)
