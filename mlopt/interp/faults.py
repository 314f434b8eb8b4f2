"""Why a run stops early. The machine places each at the op that it was executing."""

from collections.abc import Iterable

from mlopt.diagnostics import DiagnosticError, Span


class Stop(DiagnosticError):
    def place(self, span: Span | None) -> None:
        """For plug-ins: point it at `span`, unless it has a place. Else it gets that of the running op."""
        if self.diagnostics[0].span is None:
            self.diagnostics[0] = self.diagnostics[0]._replace(span=span)

    @property
    def message(self) -> str:
        return self.diagnostics[0].message


class Fault(Stop):
    """The program did something that has no defined meaning."""


class Leak(Fault):
    """The program ran to its end, and left a buffer that nothing can free."""


class Unrunnable(Stop):
    """The program may be right, but the interpreter cannot run it."""


class OutOfSteps(Unrunnable):
    pass


def spell_shape(shape: Iterable[int]) -> str:
    return "x".join(map(str, shape)) or "()"


def spell_index(index: Iterable[int]) -> str:
    return f"[{', '.join(map(str, index))}]"


def require_same_shape(what: str, first: tuple[int, ...], second: tuple[int, ...]) -> None:
    if first != second:
        raise Fault(f"sizes of {what} disagree: {spell_shape(first)} and {spell_shape(second)}")
