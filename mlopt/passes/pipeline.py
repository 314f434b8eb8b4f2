"""Pipelines as trees, built from flags or from `--pass-pipeline` text."""

import re
from typing import NamedTuple

from mlopt.diagnostics import DiagnosticError
from mlopt.passes.base import Pass, PassPipeline
from mlopt.passes.options import configure
from mlopt.passes.table import PASSES, load_pass

_ELEMENT = re.compile(r"\s*([\w.-]+)\s*(?:\{((?:[^{}]|\{[^{}]*\})*)\})?\s*")


class Step(NamedTuple):
    flag: str
    configured: Pass


class Pipeline(NamedTuple):
    """Steps to run on each op called `anchor`; `any` matches every op that is isolated from above."""

    anchor: str
    steps: list["Step | Pipeline"]

    def add(self, flag: str, options: str = "") -> None:
        """Append a pass, nested if it runs on another op."""
        if flag not in PASSES:
            raise DiagnosticError(f"'{flag}' does not refer to a registered pass or pass pipeline")
        configured = configure(flag, load_pass(flag), options)
        if isinstance(configured, PassPipeline):
            self.extend(configured.pipeline())
        elif configured.anchor in (None, self.anchor):
            self.steps.append(Step(flag, configured))
        else:
            self.steps.append(Pipeline(configured.anchor or "any", [Step(flag, configured)]))

    def extend(self, text: str) -> None:
        """Append the passes of `a,b{x=1},func.func(c)`."""
        stack, position = [self], 0
        while text[position:].strip():
            if match := _ELEMENT.match(text, position):
                position = match.end()
                if text.startswith("(", position):
                    stack[-1].steps.append(nested := Pipeline(match[1], []))
                    stack.append(nested)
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
