"""Reading annotations, which are strings in a module that has `from __future__ import annotations`."""

import sys
from collections.abc import Mapping
from types import FrameType
from typing import Any


def resolved(hint: Any, module: str, fallback: Mapping[str, Any] = {}) -> Any:
    """What an annotation written in `module` stands for. `fallback` has the names of the class body that it is in.

    `typing.get_type_hints` would also evaluate the annotations that mlopt never reads, which may name what only a type
    checker imports, and it cannot see a class that is local to a function.
    """
    if not isinstance(hint, str):
        return hint
    names = {**fallback, **(vars(sys.modules[module]) if module in sys.modules else {})}
    frame: FrameType | None = sys._getframe(1)
    scopes = []
    while frame:
        if frame.f_globals.get("__name__") == module:
            scopes += [frame.f_locals, frame.f_globals]
        frame = frame.f_back
    for scope in reversed(scopes):
        names.update(scope)
    while isinstance(hint, str):
        hint = eval(hint, names)
    return hint


def is_class_variable(hint: Any) -> bool:
    return isinstance(hint, str) and hint.partition("[")[0].endswith("ClassVar")
