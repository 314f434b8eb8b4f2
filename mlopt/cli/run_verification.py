"""`--verify-semantics`: check that the passes kept the meaning of every function."""

from mlopt.cli.extensions import Extension
from mlopt.cli.run_arrays import read_inputs
from mlopt.interp.entry import defined_functions, find_entry
from mlopt.interp.equivalence.baseline import DEFAULT_MAX_STEPS, Baseline
from mlopt.ir import Operation
from mlopt.passes.blame import require_same_meaning
from mlopt.progress import activity


class VerifySemantics(Extension):
    def before_passes(self, module: Operation) -> None:
        settings, given = self.settings, {}
        if settings.run_inputs:
            names = list(defined_functions(module))
            entry = (settings.run or (names[0] if len(names) == 1 else "main")).removeprefix("@")
            find_entry(module, entry)
            given[entry] = read_inputs(settings.run_inputs)
        self._original = module.clone()
        self._baseline = Baseline(self._original, settings.max_steps or DEFAULT_MAX_STEPS)
        with activity(lambda: f"before the passes: {self._baseline.activity}"):
            self._baseline.record(given)

    def after_passes(self, module: Operation) -> None:
        try:
            with activity(lambda: f"after the passes: {self._baseline.activity}"):
                require_same_meaning(self._baseline, self._original, self.pipeline, module)
        finally:
            for gap in dict.fromkeys(self._baseline.gaps):
                self.report(gap)
