"""What a pass is."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple

from mlopt.analysis.manager import Analyses
from mlopt.diagnostics import Diagnostic
from mlopt.ir import Operation
from mlopt.ods.hints import is_class_variable, resolved


class Help(NamedTuple):
    """An option's line in `--help`."""

    text: str


class Check(NamedTuple):
    """A condition on an option's value. `summary` completes "must be"."""

    summary: str
    accepts: Callable[[Any], bool]


PowerOfTwo = Check("a power of two", lambda value: value > 0 and value & (value - 1) == 0)


class Rehearsal(NamedTuple):
    """What `passes`, which report nothing, made of a copy of the module as a pass leaves it."""

    passes: str
    result: Operation


@dataclass(eq=False, repr=False)
class PassContext:
    """What one pass reports besides the changed IR, and the analyses that it shares with the other passes.

    An error is raised instead of reported, as `DiagnosticError`.
    """

    statistics: Counter[str] = field(default_factory=Counter)
    diagnostics: list[Diagnostic] = field(default_factory=list)
    findings: list[object] | None = None
    """Records of what the pass did. They may take time to make, so a report asks for them by putting a list here."""
    analyses: Analyses = field(default_factory=Analyses)
    rehearsal: Rehearsal | None = None
    """If just its passes come next, they need not run a second time."""


@dataclass(frozen=True, kw_only=True)
class Pass:
    """A frozen dataclass whose fields are its options: `max_iterations` is `max-iterations`.

    A field is `Annotated[T, Help(...)]` with a default, where T is bool, int, str, a `Literal` of
    strings, or a tuple of those. The docstring's first line describes the pass in `--help`.
    A pass without options needs no decorator, and loads faster without it.
    """

    anchor: ClassVar[str | None] = None
    """The name of the op that it runs on, or None for any. A flag nests it under the module as needed."""

    meant_for: ClassVar[str | None] = None
    """The only op that `any(...)` picks for a pass without an anchor: the one that mlir-opt's pass is anchored on."""

    follows_later: ClassVar[tuple[str, ...]] = ()
    """Options that it shares with passes for which it prepares. It takes the value that a later one is given."""

    goes_before: ClassVar[str | None] = None
    """The flag of a pass that must come later. Given right after a named pipeline with that pass, it runs inside."""

    limits: ClassVar[tuple[str, ...]] = ()
    """Options that make it fail if the program needs too much memory."""

    def __init_subclass__(cls) -> None:
        # Options are read from their annotations, whose names may be out of scope by then.
        for name, hint in cls.__annotations__.items():
            if not is_class_variable(hint):
                cls.__annotations__[name] = resolved(hint, cls.__module__, vars(cls))

    def covers(self) -> str:
        """The passes whose work it does itself, in the syntax of `--pass-pipeline`. No report suggests those."""
        return ""

    def run(self, op: Operation, context: PassContext) -> None:
        raise NotImplementedError


class PassPipeline(Pass):
    """A flag that stands for several passes."""

    def pipeline(self) -> str:
        """The passes in the syntax of `--pass-pipeline`, without the outer op."""
        raise NotImplementedError
