"""Where ops and block arguments come from."""

from __future__ import annotations

from typing import Any, SupportsIndex, TypeVar

from mlopt.diagnostics import DiagnosticError, Source, Span
from mlopt.ir.interning import Attribute, Show
from mlopt.ir.strings import quote

LocationT = TypeVar("LocationT", bound="LocationAttr")


class LocationAttr(Attribute):
    """What `loc(...)` holds."""

    def body(self, show: Show) -> str:
        """The text inside `loc(...)`."""
        raise NotImplementedError

    def render(self, show: Show) -> str:
        return f"loc({self.body(show)})"


def _nested(location: LocationAttr, show: Show) -> str:
    text = show(location)
    return text[len("loc(") : -1] if text.startswith("loc(") else text


class UnknownLoc(LocationAttr):
    def body(self, show: Show) -> str:
        return "unknown"


class FileLoc(LocationAttr):
    """A point in a file, or a range if `end` holds its last line and column."""

    file: str
    line: int
    column: int
    end: tuple[int, int] | None = None

    def body(self, show: Show) -> str:
        start = f"{quote(self.file)}:{self.line}:{self.column}"
        if self.end in (None, (self.line, self.column)):
            return start
        assert self.end
        line, column = self.end
        return f"{start} to {'' if line == self.line else line}:{column}"


class NameLoc(LocationAttr):
    name: str
    child: LocationAttr = UnknownLoc()

    def body(self, show: Show) -> str:
        child = _nested(self.child, show) if self.child is not UnknownLoc() else ""
        return f"{quote(self.name)}({child})" if child else quote(self.name)


class CallSiteLoc(LocationAttr):
    callee: LocationAttr
    caller: LocationAttr

    def body(self, show: Show) -> str:
        return f"callsite({_nested(self.callee, show)} at {_nested(self.caller, show)})"


class FusedLoc(LocationAttr):
    parts: tuple[LocationAttr, ...]
    metadata: Attribute | None = None

    def body(self, show: Show) -> str:
        metadata = f"<{show(self.metadata)}>" if self.metadata else ""
        return f"fused{metadata}[{', '.join(_nested(part, show) for part in self.parts)}]"


def spell_pretty(location: LocationAttr, show: Show) -> str:
    """The form of `--mlir-pretty-debuginfo`."""
    match location:
        case UnknownLoc():
            return "[unknown]"
        case FileLoc(file):
            return file + location.body(show).removeprefix(quote(file))
        case CallSiteLoc(callee, caller):
            gap = "" if isinstance(callee, NameLoc) and isinstance(caller, FileLoc) else "\n"
            return f"{show(callee)}{gap} at {show(caller)}"
    return location.body(show).removeprefix("fused")


class Location:
    """A place in the input text, and the `loc(...)` that was written there, if any.

    Errors point into the input, which the user has at hand. Lines are only counted on demand.
    """

    __slots__ = ("offset", "source", "written")

    def __init__(self, source: Source | None = None, offset: int = 0) -> None:
        self.source = source
        self.offset = offset
        self.written: LocationAttr | None = None

    def __reduce_ex__(self, protocol: SupportsIndex) -> str | tuple[Any, ...]:
        return "UNKNOWN_LOCATION" if self is UNKNOWN_LOCATION else super().__reduce_ex__(2)  # Slots need protocol 2.

    @property
    def span(self) -> Span | None:
        return Span(self.source, self.offset) if self.source else None

    @property
    def attr(self) -> LocationAttr:
        """What `--mlir-print-debuginfo` shows."""
        if self.written:
            return self.written
        span = self.span
        return FileLoc(span.source.name, span.line, span.column) if span else UnknownLoc()

    @property
    def origin(self) -> FileLoc | None:
        """The first file position in the written location: the line in the user's own program."""
        return self.find(FileLoc)

    def find(self, kind: type[LocationT]) -> LocationT | None:
        """The first part of the written location that is a `kind`."""
        pending, seen = [self.written], set()
        while pending:
            if (location := pending.pop()) in seen:
                continue
            seen.add(location)
            if isinstance(location, kind):
                return location
            match location:
                case NameLoc(_, child):
                    pending.append(child)
                case CallSiteLoc(callee, caller):
                    pending += (caller, callee)
                case FusedLoc(parts):
                    pending += reversed(parts)
        return None

    def error(self, message: str) -> DiagnosticError:
        error = DiagnosticError(message, self.span)
        origin = self.origin
        return error.hint(f"this comes from {origin.body(str)}") if origin else error


UNKNOWN_LOCATION = Location()
