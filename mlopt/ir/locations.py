"""Where ops and block arguments come from."""

from typing import Any, SupportsIndex, TypeVar

from mlopt.diagnostics import Diagnostic, DiagnosticError, Source, Span
from mlopt.ir.location_attrs import CallSiteLoc, FileLoc, FusedLoc, LocationAttr, NameLoc, UnknownLoc
from mlopt.ir.provenance import Provenance, provenance_of

LocationT = TypeVar("LocationT", bound=LocationAttr)
ErrorT = TypeVar("ErrorT", bound=DiagnosticError)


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
    def provenance(self) -> Provenance:
        return provenance_of(self.written) if self.written else Provenance()

    @property
    def origin(self) -> FileLoc | None:
        """The line in the user's own program."""
        return self.provenance.line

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
        return self.blame(DiagnosticError(message))

    def blame(self, error: ErrorT) -> ErrorT:
        """Point an error that has no place at this one."""
        first = error.diagnostics[0]
        error.diagnostics[0] = first._replace(span=self.span, hints=(*self._origin_hints(), *first.hints))
        return error

    def warning(self, message: str, *hints: Diagnostic) -> Diagnostic:
        return Diagnostic("warning", message, self.span, hints=(*self._origin_hints(), *hints))

    def note(self, message: str) -> Diagnostic:
        """One of a list of places, so the user's line is part of its message."""
        provenance = str(self.provenance)
        return Diagnostic("note", f"{message}, from {provenance}" if provenance else message, self.span)

    def hint(self, error: DiagnosticError, message: str) -> None:
        """Add such a note to `error`."""
        error.hint(self.note(message).message, self.span)

    def _origin_hints(self) -> list[Diagnostic]:
        if (origin := self.origin) and not origin.line:  # Such as that of an implicit module.
            return []
        provenance = str(self.provenance)
        return [Diagnostic("note", f"this comes from {provenance}")] if provenance else []


UNKNOWN_LOCATION = Location()
