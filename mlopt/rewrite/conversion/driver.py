"""Legalizes each op in turn, outer ones first, and then the ops that its pattern made.

A pattern that applies is final: nothing is rolled back, so the IR is of no use after an error.
"""

from collections.abc import Iterable

from mlopt.diagnostics import DiagnosticError
from mlopt.ir import Operation
from mlopt.rewrite.conversion.rewriter import ConversionPattern, ConversionRewriter
from mlopt.rewrite.conversion.target import ConversionTarget
from mlopt.rewrite.conversion.type_converter import TypeConverter
from mlopt.rewrite.patterns import Pattern, Patterns, pattern_set


def apply_partial_conversion(
    root: Operation, target: ConversionTarget, patterns: Iterable[ConversionPattern], converter: TypeConverter
) -> None:
    """Convert what the patterns can. It is an error if an illegal op remains."""
    _Conversion(root, target, pattern_set(patterns), converter, is_full=False).run()


def apply_full_conversion(
    root: Operation, target: ConversionTarget, patterns: Iterable[ConversionPattern], converter: TypeConverter
) -> None:
    """Like a partial conversion, but it is also an error if an unknown op remains."""
    _Conversion(root, target, pattern_set(patterns), converter, is_full=True).run()


class _Conversion:
    def __init__(
        self, root: Operation, target: ConversionTarget, patterns: Patterns, converter: TypeConverter, is_full: bool
    ) -> None:
        self._root = root
        self._target = target
        self._patterns = patterns
        self._rewriter = ConversionRewriter(converter)
        self._is_full = is_full

    def run(self) -> None:
        for op in self._root.walk():
            if not self._legalize(op):
                raise self._failure(op)
        for op in self._rewriter.materialize():
            if self._target.is_legal(op) is False:
                error = self._failure(op)
                raise error.hint("this op needs it", op.users[0].loc.span) if op.is_used else error

    def _legalize(self, first: Operation) -> bool:
        # No pattern is tried on what came of its own work, so patterns that undo each other cannot loop.
        pending: list[tuple[Operation, tuple[Pattern, ...]]] = [(first, ())]
        while pending:
            op, history = pending.pop()
            is_erased = op.block is None and op is not self._root
            if is_erased or (is_legal := self._target.is_legal(op)):
                continue
            self._rewriter.created = []
            if pattern := self._apply(op, history):
                pending += [(each, (*history, pattern)) for each in reversed([op, *self._rewriter.created])]
            elif self._is_full or is_legal is False:
                return False
        return True

    def _apply(self, op: Operation, history: tuple[Pattern, ...]) -> Pattern | None:
        self._rewriter.loc = op.loc
        if op.block:
            self._rewriter.move_before(op)
        untried = (pattern for pattern in self._patterns(op) if pattern not in history)
        return next((pattern for pattern in untried if pattern.rewrite(op, self._rewriter)), None)

    def _failure(self, op: Operation) -> DiagnosticError:
        why = "" if self._is_full else " that was explicitly marked illegal"
        return op.loc.error(f"failed to legalize operation '{op.name}'{why}")
