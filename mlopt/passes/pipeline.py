"""Pipelines as trees, built from flags or from `--pass-pipeline` text."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from mlopt.diagnostics import DiagnosticError
from mlopt.interfaces import IsolatedFromAbove
from mlopt.ir import Operation
from mlopt.ods import find_op, ops_of
from mlopt.passes.base import Pass, PassPipeline
from mlopt.passes.option_text import group_end
from mlopt.passes.options import configure, spell_options
from mlopt.passes.table import PASSES, has_pass, load_pass
from mlopt.passes.upstream import refuse_if_upstream

_NAME = re.compile(r"([\w.-]+)\s*")
_TITLES = {
    "canonicalize": "Canonicalizer",
    "cse": "CSE",
    "inline": "Inliner",
    "loop-invariant-code-motion": "LoopInvariantCodeMotion",
    "loop-invariant-subset-hoisting": "LoopInvariantSubsetHoisting",
    "sccp": "SCCP",
    "scf-forall-to-for": "SCFForallToForLoop",
    "scf-forall-to-parallel": "SCFForallToParallelLoop",
    "strip-debuginfo": "StripDebugInfo",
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
        self.written = self
        """What the user wrote: this pass, or a named pipeline that holds it."""

    @property
    def title(self) -> str:
        """The name that mlir-opt gives the pass in IR dumps and reports."""
        return _TITLES.get(self.flag) or f"{type(self.configured).__name__}Pass"

    def follow(self, later: Pass) -> None:
        shared = [name for name in self.configured.follows_later if hasattr(later, name)]
        if given := {
            name: getattr(later, name) for name in shared if getattr(later, name) != getattr(type(later), name)
        }:
            self.configured = replace(self.configured, **given)

    @property
    def has_limit(self) -> bool:
        return self.without_limits().configured != self.configured

    def without_limits(self) -> "Step":
        defaults = {name: getattr(type(self.configured), name) for name in self.configured.limits}
        return Step(self.flag, replace(self.configured, **defaults)) if defaults else self

    def __str__(self) -> str:
        options = spell_options(self.configured)
        return f"{self.flag}{{{options}}}" if options else self.flag


class Pipeline(NamedTuple):
    """Steps to run on each op called `anchor`; `any` matches every isolated op that all its passes are for."""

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

    @property
    def all_steps(self) -> list[Step]:
        return [step for _, step in self.outline() if isinstance(step, Step)]

    @property
    def flags(self) -> set[str]:
        """Those of `all_steps`, and of the passes that they cover."""
        covered = Pipeline("any", [])
        covered.extend(",".join(step.configured.covers() for step in self.all_steps))
        return {step.flag for step in (*self.all_steps, *covered.all_steps)}

    @property
    def own_steps(self) -> list[Step]:
        return [step for step in self.steps if isinstance(step, Step)]

    def picks(self, op: Operation) -> bool:
        """Whether, as a nested pipeline, it runs on `op`."""
        if self.anchor != "any":
            return op.name == self.anchor
        wanted = {step.configured.anchor or step.configured.meant_for for step in self.own_steps}
        return isinstance(op, IsolatedFromAbove) and wanted <= {None, op.name}

    def rooted_at(self, name: str) -> "Pipeline":
        """A module's pipeline, for an op that stands in place of the module: what was nested for it runs on itself."""
        steps: list[Step | Pipeline] = []
        for step in self.steps:
            steps += step.steps if isinstance(step, Pipeline) and step.anchor == name != self.anchor else [step]
        return Pipeline(name, steps)

    def without_limits(self) -> "Pipeline":
        return Pipeline(self.anchor, [step.without_limits() for step in self.steps])

    def add(self, flag: str, options: str = "") -> None:
        """Append a pass, nested if it runs on another op."""
        configured = configure(flag, load_pass(check_flag(flag)), options)
        for step in self.own_steps if options else ():
            step.follow(configured)
        if isinstance(configured, PassPipeline):
            earlier = set(self.all_steps)
            self.extend(configured.pipeline())
            whole = Step(flag, configured)
            for step in self.all_steps:
                step.written = step.written if step in earlier else whole
        elif configured.anchor is None or self.anchor in (configured.anchor, "any"):
            self.steps.insert(self._place_for(configured), Step(flag, configured))
        elif self.anchor == "builtin.module":
            self._nest(configured.anchor).steps.append(Step(flag, configured))
        else:
            raise DiagnosticError(
                f"Can't add pass '{flag}' restricted to '{configured.anchor}' on a PassManager intended to run on "
                f"'{self.anchor}', did you intend to nest?"
            )

    def _place_for(self, configured: Pass) -> int:
        last = self.steps[-1] if self.steps else None
        if configured.goes_before and isinstance(last, Step) and last.written is not last:
            for step in self.own_steps:
                if step.written is last.written and step.flag == configured.goes_before:
                    return self.steps.index(step)
        return len(self.steps)

    def _nest(self, anchor: str) -> "Pipeline":
        """Adjacent pipelines on one kind of op are merged, so each op goes through all of them at once."""
        if self.steps and isinstance(last := self.steps[-1], Pipeline) and last.anchor == anchor != "any":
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

        def fault(message: str) -> DiagnosticError:
            return DiagnosticError(f"{message} '{text}'").hint(f"at column {position + 1}")

        stack, position, needs_comma = [self], 0, False
        while text[position:].strip():
            position = len(text) - len(text[position:].lstrip())
            if text[position] in ",)":
                needs_comma = text[position] == ")"
                if needs_comma and stack.pop() is self:
                    raise fault("encountered extra closing ')' creating unbalanced parentheses while parsing pipeline")
                position += 1
            elif needs_comma:
                raise fault("expected ',' after parsing pipeline")
            elif not (name := _NAME.match(text, position)):
                raise fault(f"unexpected '{text[position]}' in pipeline")
            elif text.startswith("(", name.end()):
                stack.append(stack[-1]._nest(name[1]))
                position = name.end() + 1
            elif end := group_end(text, name.end()) if text.startswith("{", name.end()) else name.end():
                options = text[name.end() : end][1:-1]
                refuse_if_upstream(name[1], options, [nested.anchor for nested in stack[1:]])
                stack[-1].add(name[1], options)
                position, needs_comma = end, True
            else:
                raise fault("missing closing '}' while processing pass options in pipeline")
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
