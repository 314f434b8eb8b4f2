"""Pipelines as trees, built from flags or from `--pass-pipeline` text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mlopt.diagnostics import DiagnosticError
from mlopt.interfaces import IsolatedFromAbove
from mlopt.ods.registry import find_op, ops_of
from mlopt.passes.base import Pass, PassPipeline
from mlopt.passes.options import configure, spell_options
from mlopt.passes.table import PASSES, has_pass, load_pass

_ELEMENT = re.compile(r"\s*([\w.-]+)\s*(?:\{((?:[^{}]|\{[^{}]*\})*)\})?\s*")
_TITLES = {
    "canonicalize": "Canonicalizer",
    "cse": "CSE",
    "loop-invariant-code-motion": "LoopInvariantCodeMotion",
    "symbol-dce": "SymbolDCE",
}


def check_flag(flag: str) -> str:
    if not has_pass(flag):
        raise DiagnosticError(f"'{flag}' does not refer to a registered pass or pass pipeline").suggest(flag, [*PASSES])
    return flag


class Step:
    """One place in a pipeline where a pass runs."""

    def __init__(self, flag: str, configured: Pass) -> None:
        self.flag = flag
        self.configured = configured

    @property
    def title(self) -> str:
        """The name that mlir-opt gives the pass in IR dumps and reports."""
        return _TITLES.get(self.flag) or f"{type(self.configured).__name__}Pass"

    def __str__(self) -> str:
        options = spell_options(self.configured)
        return f"{self.flag}{{{options}}}" if options else self.flag


class Pipeline(NamedTuple):
    """Steps to run on each op called `anchor`; `any` matches every op that is isolated from above."""

    anchor: str
    steps: list["Step | Pipeline"]

    @property
    def title(self) -> str:
        return f"'{self.anchor}' Pipeline"

    def outline(self, depth: int = 0) -> Iterator[tuple[int, "Step | Pipeline"]]:
        """Every step and nested pipeline in order, with its depth."""
        for step in self.steps:
            yield depth, step
            if isinstance(step, Pipeline):
                yield from step.outline(depth + 1)

    def add(self, flag: str, options: str = "") -> None:
        """Append a pass, nested if it runs on another op."""
        configured = configure(flag, load_pass(check_flag(flag)), options)
        if isinstance(configured, PassPipeline):
            self.extend(configured.pipeline())
        elif configured.anchor is None or self.anchor in (configured.anchor, "any"):
            self.steps.append(Step(flag, configured))
        elif self.anchor == "builtin.module":
            self._nest(configured.anchor).steps.append(Step(flag, configured))
        else:
            raise DiagnosticError(
                f"Can't add pass '{flag}' restricted to '{configured.anchor}' on a PassManager intended to run on "
                f"'{self.anchor}'"
            )

    def _nest(self, anchor: str) -> "Pipeline":
        """Adjacent pipelines on one kind of op are merged, so each op goes through all of them at once."""
        if self.steps and isinstance(last := self.steps[-1], Pipeline) and last.anchor == anchor:
            return last
        op_class = find_op(anchor)
        if op_class and not issubclass(op_class, IsolatedFromAbove):
            raise DiagnosticError(f"trying to schedule a pass on '{anchor}', which is not 'IsolatedFromAbove'")
        if not op_class and anchor != "any" and (meant := [op.name for op in ops_of(anchor.partition(".")[0])]):
            raise DiagnosticError(f"pipeline is anchored on the unknown op '{anchor}'").suggest(anchor, meant)
        self.steps.append(nested := Pipeline(anchor, []))
        return nested

    def __str__(self) -> str:
        steps = ",\n".join(map(str, self.steps)).replace("\n", "\n  ")
        return f"{self.anchor}(\n  {steps}\n)" if steps else f"{self.anchor}()"

    def extend(self, text: str) -> None:
        """Append the passes of `a,b{x=1},func.func(c)`."""
        stack, position = [self], 0
        while text[position:].strip():
            if match := _ELEMENT.match(text, position):
                position = match.end()
                if text.startswith("(", position):
                    stack.append(stack[-1]._nest(match[1]))
                    position += 1
                else:
                    stack[-1].add(match[1], match[2] or "")
                continue
            position = len(text) - len(text[position:].lstrip())
            if text[position] == ")" and len(stack) > 1:
                stack.pop()
            elif text[position] != ",":
                raise DiagnosticError(f"unexpected '{text[position]}' at column {position + 1} of pipeline '{text}'")
            position += 1
        if len(stack) > 1:
            raise DiagnosticError(f"encountered unbalanced parentheses while parsing pipeline '{text}'")


def parse_pipeline(text: str) -> Pipeline:
    outer = Pipeline("any", [])
    outer.extend(text)
    if len(outer.steps) != 1 or not isinstance(outer.steps[0], Pipeline) or not text.rstrip().endswith(")"):
        raise DiagnosticError(
            "expected pass pipeline to be wrapped with the anchor operation type, e.g. 'builtin.module(...)'"
        )
    return outer.steps[0]
