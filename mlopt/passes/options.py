"""Reads `a b=c d=1,2` into a pass's fields."""

import re
from dataclasses import fields
from typing import Any, Literal, get_args, get_origin

from mlopt.diagnostics import DiagnosticError
from mlopt.passes.base import Check, Pass

_OPTION = re.compile(r"""([^\s=]+)(?:=("[^"]*"|'[^']*'|\{[^}]*\}|\S*))?""")
_BOOLEANS = {"": True, "1": True, "true": True, "0": False, "false": False}


def configure(flag: str, pass_class: type[Pass], text: str) -> Pass:
    hints = {field.name.replace("_", "-"): field.type for field in fields(pass_class)}
    values = {}
    for name, written in _OPTION.findall(text):
        if name not in hints:
            raise DiagnosticError(f"pass '{flag}' has no option '{name}'")
        hint, *notes = get_args(hints[name])
        try:
            value = _convert(hint, written.strip("\"'{}"))
            for check in notes:
                if isinstance(check, Check) and not check.accepts(value):
                    raise ValueError(check.summary)
        except ValueError as wanted:
            raise DiagnosticError(f"option '{name}' of '{flag}' must be {wanted}, not '{written}'") from None
        values[name.replace("-", "_")] = value
    return pass_class(**values)


def _convert(hint: Any, text: str) -> Any:
    """Raises `ValueError` with a description of what would do."""
    if get_origin(hint) is tuple:
        return tuple(_convert(get_args(hint)[0], item.strip()) for item in text.split(",") if item.strip())
    if get_origin(hint) is Literal and text not in get_args(hint):
        raise ValueError(f"one of {', '.join(filter(None, get_args(hint)))}")
    if hint is bool:
        if text.lower() not in _BOOLEANS:
            raise ValueError("true or false")
        return _BOOLEANS[text.lower()]
    if hint is int:
        if not re.fullmatch(r"-?[0-9]{1,20}", text):
            raise ValueError("an integer")
        return int(text)
    return text
