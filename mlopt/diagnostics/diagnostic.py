"""A message with its place, and the exception that carries one."""

from collections.abc import Iterable
from typing import Literal, NamedTuple, Self

from mlopt.diagnostics.source import Span
from mlopt.diagnostics.suggestions import closest

Severity = Literal["error", "warning", "remark", "note"]


class Diagnostic(NamedTuple):
    """One message.

    `notes` are the ones that mlir-opt gives too, so `--verify-diagnostics` demands them.
    `hints` are mlopt's own: they are shown, and a test need not expect them.
    """

    severity: Severity
    message: str
    span: Span | None = None
    notes: tuple["Diagnostic", ...] = ()
    hints: tuple["Diagnostic", ...] = ()

    def __str__(self) -> str:
        place = f"{self.span}: " if self.span else ""
        return "\n".join([f"{place}{self.severity}: {self.message}", *map(str, self.notes + self.hints)])


class DiagnosticError(Exception):
    """A fault in the user's input or flags, as opposed to one in mlopt."""

    def __init__(self, message: str, span: Span | None = None) -> None:
        super().__init__(message)
        self.diagnostics = [Diagnostic("error", message, span)]

    def note(self, message: str, span: Span | None = None) -> Self:
        """Attach a note that mlir-opt gives too."""
        last = self.diagnostics[-1]
        self.diagnostics[-1] = last._replace(notes=(*last.notes, Diagnostic("note", message, span)))
        return self

    def hint(self, message: str, span: Span | None = None) -> Self:
        """Attach a note of mlopt's own: a cause or a way out."""
        last = self.diagnostics[-1]
        self.diagnostics[-1] = last._replace(hints=(*last.hints, Diagnostic("note", message, span)))
        return self

    def suggest(self, name: str, known: Iterable[str]) -> Self:
        """Hint at the known name that `name` is a likely slip for, if there is one."""
        meant = closest(name, known)
        return self.hint(f"did you mean '{meant}'?") if meant else self

    def then(self, other: "DiagnosticError") -> Self:
        """Report `other` after this error."""
        self.diagnostics += other.diagnostics
        return self

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))
