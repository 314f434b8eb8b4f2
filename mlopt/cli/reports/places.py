"""Places as a report shows them: in the input, and in the program that the input was exported from."""

import re
from typing import NamedTuple

from mlopt.diagnostics import Span
from mlopt.ir.locations import CallSiteLoc, FileLoc, FusedLoc, Location, LocationAttr, NameLoc

_FRAMEWORK = re.compile(r"(^|[/\\])(torch|torch_mlir|jax|flax|tensorflow|keras)[/\\]")
_LINE_BREAK_OR_TAB = re.compile(r"\s")


class Excerpt(NamedTuple):
    text: str
    column: int
    """Where the span is in `text`, from 0."""


def excerpt(span: Span, width: int) -> Excerpt:
    """The span's line without its indentation, in at most `width` characters."""
    line, column = span.line_text, span.column - 1
    before, after = line[max(column - width, 0) : column].lstrip(), line[column : column + width + 1]
    if len(before) > width // 2:
        before = "..." + before[-width // 3 :]
    text = _LINE_BREAK_OR_TAB.sub(" ", before + after)
    return Excerpt(text if len(text) <= width else text[: width - 3] + "...", len(before))


def call_stack(loc: Location) -> list[FileLoc]:
    """The file positions in the written location, innermost first."""
    found: dict[LocationAttr, None] = {}
    pending = [loc.written] if loc.written else []
    while pending:
        if (part := pending.pop()) not in found:
            found[part] = None
            pending += reversed(_parts_of(part))
    return [part for part in found if isinstance(part, FileLoc)]


def _parts_of(location: LocationAttr) -> tuple[LocationAttr, ...]:
    if isinstance(location, CallSiteLoc):
        return location.callee, location.caller
    if isinstance(location, NameLoc):
        return (location.child,)
    return location.parts if isinstance(location, FusedLoc) else ()


def users_line(loc: Location) -> str | None:
    """The innermost line that is not a framework's, and after it the framework's line that it reached."""
    if not (stack := call_stack(loc)):
        return None
    own = next((frame for frame in stack if not _FRAMEWORK.search(frame.file)), stack[0])
    return _spell(own) if own is stack[0] else f"{_spell(own)} (in {_spell(stack[0])})"


def _spell(frame: FileLoc) -> str:
    return f"{frame.file}:{frame.line}" + (f":{frame.column}" if frame.column else "")
