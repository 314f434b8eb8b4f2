"""What each function of a module did before any pass ran."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from mlopt.diagnostics import Diagnostic, DiagnosticError
from mlopt.interfaces import FunctionLike, symbol_name
from mlopt.interp.data import Data
from mlopt.interp.entry import typed_inputs
from mlopt.interp.equivalence.comparison import differences
from mlopt.interp.equivalence.observation import Observation, OnlyForCallers, observe
from mlopt.interp.equivalence.samples import TRIALS, SeededWeights, sample_inputs
from mlopt.interp.faults import Fault, Stop, Unrunnable, spell_shape
from mlopt.interp.machine import Machine, frees_buffers
from mlopt.interp.printing import spell_result
from mlopt.ir import Operation, TensorLikeType

DEFAULT_MAX_STEPS = 1_000_000

# A run below both limits is cheap enough to repeat on other inputs.
_CHEAP_STEPS, _CHEAP_BYTES = 20_000, 2**18

Key = tuple[str, int]
"""A function's name, and how many earlier functions in other modules have it too."""


class Mismatch(Exception):
    """A function no longer does what it did. The message completes "@function now ..."."""

    def __init__(self, key: Key, function: Operation, message: str, notes: Iterable[Diagnostic] = ()) -> None:
        super().__init__(message)
        self.key = key
        self.function = function
        self.notes = tuple(notes)

    def error(self, culprit: str) -> DiagnosticError:
        error = self.function.loc.error(f"{culprit} changed the meaning of @{self.key[0]}: it now {self}")
        for note in self.notes:
            error.hint(note.message, note.span)
        return error


class _Trial(NamedTuple):
    inputs: list[Data]
    observation: Observation


class Baseline:
    """`record` runs the functions of the original module, and `compare` those of a later one.

    `entry` and `max_trials` save time, by leaving out the other functions and the later sets of inputs.
    """

    def __init__(
        self,
        module: Operation,
        max_steps: int = DEFAULT_MAX_STEPS,
        entry: str | None = None,
        max_trials: int = TRIALS,
    ) -> None:
        self.gaps: list[Diagnostic] = []
        """A warning for everything that cannot be compared."""
        self.trials: dict[Key, list[_Trial]] = {}
        self._max_steps = max_steps
        self._weights = SeededWeights()
        self._max_trials = max_trials
        self._functions = {key: function for key, function in _functions(module).items() if entry in (None, key[0])}
        self._public = {key for key, function in self._functions.items() if function.visibility == "public"}
        self._frees = frees_buffers(module)
        # Bufferizing a module that frees already adds buffers that only a later pass would free.
        self._may_leak = self._frees and any(
            isinstance(type, TensorLikeType) for op in module.walk() for type in op.operand_types
        )
        self._current: tuple[str, Machine] | None = None

    @property
    def activity(self) -> str:
        return f"running @{self._current[0]}, {self._current[1].steps:,} steps" if self._current else "starting"

    def _observe(self, function: FunctionLike, inputs: list[Data], before: Observation | None = None) -> Observation:
        printed: list[str] = []
        run = Machine(function, printed.append, self._max_steps, self._weights)
        self._current = symbol_name(function) or "", run
        return observe(run, printed, function, inputs, before)

    def record(self, given: Mapping[str, Sequence[ArrayLike]] | None = None) -> None:
        """`given` holds the inputs of the functions that are not to get seeded ones."""
        for key, function in self._functions.items():
            inputs = typed_inputs(function, given[key[0]]) if given and key[0] in given else None
            self._record(key, function, inputs)

    def _record(self, key: Key, function: FunctionLike, given: list[Data] | None) -> None:
        trials: list[_Trial] = []
        stops: list[Stop] = []
        try:
            for count, inputs in enumerate(sample_inputs(function) if given is None else [given], 1):
                try:
                    trials.append(_Trial(inputs, self._observe(function, inputs)))
                except Fault as fault:
                    stops.append(fault)
                if trials and (count >= self._max_trials or self._is_costly(trials[-1])):
                    break
        except Unrunnable as stop:
            stops.insert(0, stop)
        if not trials:
            how = "faults" if isinstance(stops[0], Fault) else "cannot be run"
            self._gap(function, f"@{key[0]} was not checked: it {how} before the passes", stops[0])
            return
        self.trials[key] = trials
        for blind_spot in _blind_spots([trial.observation for trial in trials]):
            self._gap(function, f"@{key[0]} was not fully checked: {blind_spot}")
        if self._frees and (leak := next((t.observation.leak for t in trials if t.observation.leak), None)):
            self._gap(function, f"@{key[0]} was not checked for leaks: it has one before the passes", leak)

    def _is_costly(self, trial: _Trial) -> bool:
        size = self._weights.bytes + sum(data.array.nbytes for data in trial.inputs)
        return trial.observation.steps > _CHEAP_STEPS or size > _CHEAP_BYTES

    def _gap(self, function: Operation, message: str, stop: Stop | None = None) -> None:
        self.gaps.append(Diagnostic("warning", message, function.loc.span, hints=_notes(stop) if stop else ()))

    def compare(self, module: Operation, only: Key | None = None) -> None:
        """Raise `Mismatch` for the first function that differs in `module`. This may add to `gaps`."""
        functions, checks_leaks = _functions(module), not self._may_leak and frees_buffers(module)
        for key in [only] if only else self.trials:
            if key not in functions:
                if key in self._public:
                    raise Mismatch(key, self._functions[key], "is gone")
                continue
            try:
                for trial in self.trials[key]:
                    self._compare(key, functions[key], trial, checks_leaks)
            except OnlyForCallers:
                continue
            except Unrunnable as stop:
                self._gap(functions[key], f"@{key[0]} was not checked: it cannot be run after the passes", stop)

    def _compare(self, key: Key, function: FunctionLike, trial: _Trial, checks_leaks: bool) -> None:
        inputs, before = trial
        try:
            after = self._observe(function, inputs, before)
            for difference in differences(before, after, frees_tensors=self._may_leak):
                raise Mismatch(key, function, difference, _input_notes(inputs))
            if checks_leaks and after.leak and not (self._frees and before.leak):
                raise after.leak
        except Fault as fault:
            raise Mismatch(key, function, "faults", (*_notes(fault), *_input_notes(inputs))) from None


def _functions(module: Operation) -> dict[Key, FunctionLike]:
    seen: Counter[str] = Counter()
    functions = {}
    for op in module.walk():
        if isinstance(op, FunctionLike) and not op.is_declaration:
            name = symbol_name(op) or ""
            functions[name, seen[name]] = op
            seen[name] += 1
    return functions


def _notes(stop: Stop) -> tuple[Diagnostic, ...]:
    cause = stop.diagnostics[0]
    return (Diagnostic("note", cause.message, cause.span), *cause.hints)


def _input_notes(inputs: Sequence[Data]) -> list[Diagnostic]:
    spelled = [f"<{spell_shape(data.shape)}>" if data.array.size > 8 else spell_result(data.array) for data in inputs]
    return [Diagnostic("note", f"the inputs were {', '.join(spelled)}")] if inputs else []


def _blind_spots(observations: list[Observation]) -> Iterator[str]:
    for position, results in enumerate(zip(*(observation.results for observation in observations), strict=True)):
        if all(result.marks is not None and result.marks.any() for result in results):
            yield f"result {position} has undefined elements"
        elif all(_is_all_nan(result) for result in results):
            yield f"result {position} is all NaN"


def _is_all_nan(data: Data) -> bool:
    return data.array.size > 0 and bool(np.all(data.array != data.array))
