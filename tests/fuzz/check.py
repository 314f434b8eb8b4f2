"""One program through one pipeline."""

import re
import traceback
from typing import NamedTuple

from mlopt.diagnostics import DiagnosticError, Source
from mlopt.interp.equivalence import Baseline
from mlopt.passes.blame import require_same_meaning
from mlopt.passes.manager import PassCrashError, run_pipeline
from mlopt.syntax import parse_source
from mlopt.verifier import verify
from tests.fuzz.changes import verifying_in_full
from tests.fuzz.groups import pipeline_of

TRIALS = 2
"""The second set of inputs negates every condition of the first."""

AUDIT_PERIOD = 11
"""Checking the marks of change costs as much as the passes do. A prime period meets every pipeline of a group."""


class Failure(NamedTuple):
    """`kind` is `generator`, `refused`, `error`, `crash` or `wrong`."""

    kind: str
    message: str


def check_seed(group, seed):
    """The program of this seed, and its failure if it has one."""
    text = group.program(seed)
    return text, check(text, group.flags(seed), group.refusals, group.inputs, audits=seed % AUDIT_PERIOD == 0)


def check(text, flags, refusals=(), inputs=None, audits=True):
    """`inputs` gives sets of arguments for a program, in place of seeded ones."""
    try:
        original = parse_source(Source(text, "program.mlir"))
        verify(original)
    except DiagnosticError as error:
        return Failure("generator", str(error))
    baseline = _record(original, inputs and inputs(text))
    if baseline.gaps or any(len(trials) < TRIALS for trials in baseline.trials.values()):
        return Failure("generator", "\n".join(map(str, baseline.gaps)) or "the program faults on some inputs")
    module, pipeline = original.clone(), pipeline_of(flags)
    try:
        run_pipeline(pipeline, module, [verifying_in_full] if audits else [])
    except AssertionError as error:
        return Failure("crash", str(error))
    except PassCrashError as crash:
        return Failure("crash", f"{crash}\n{''.join(traceback.format_exception(crash.__cause__, limit=-4))}")
    except DiagnosticError as error:
        is_allowed = any(re.search(pattern, str(error)) for pattern in refusals)
        return Failure("refused" if is_allowed else "error", str(error))
    try:
        require_same_meaning(baseline, original, pipeline, module)
    except DiagnosticError as error:
        return Failure("wrong", str(error))
    return Failure("wrong", str(baseline.gaps[0])) if baseline.gaps else None


def _record(module, inputs):
    baseline, trials = Baseline(module, max_trials=TRIALS, entry="main"), []
    for given in [{"main": arguments} for arguments in inputs] if inputs else [None]:
        baseline.record(given)
        trials += baseline.trials.pop(("main", 0), [])
    if trials:
        baseline.trials["main", 0] = trials
    return baseline
