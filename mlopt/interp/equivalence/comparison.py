"""The first difference between two runs. An element that was undefined may become anything."""

import re
from collections.abc import Iterator
from itertools import zip_longest
from math import isclose

import numpy as np

from mlopt.interp.data import Data
from mlopt.interp.equivalence.observation import Observation
from mlopt.interp.faults import spell_index, spell_shape
from mlopt.interp.numbers import Array

_DESCRIPTOR = re.compile(r"base@ = \w+ | offset = -?\d+| strides = \[.*?\]")
_FRACTION = re.compile(r"(-?\d+(?:\.\d+(?:e[-+]\d+)?|e[-+]\d+))")
_PRINTED_TOLERANCE = 1e-4


def differences(before: Observation, after: Observation, frees_tensors: bool) -> Iterator[str]:
    """Each completes "@function now ...". `frees_tensors` allows a tensor argument to be freed."""
    yield from _result_differences(before, after)
    for position in sorted(before.freed ^ after.freed):
        if not frees_tensors or position in before.freed or position in before.buffers:
            yield f"{'frees' if position in after.freed else 'does not free'} argument {position}"
    for position, contents in before.buffers.items():
        if position in after.buffers and position not in before.lent:
            yield from _compare(f"argument {position}", contents, after.buffers[position], "leaves")
    for name, (initial, _) in (after.globals | before.globals).items():
        old, new = (run.globals[name][1] if name in run.globals else initial for run in (before, after))
        yield from _compare(f"the global @{name}", old, new, "leaves")
    yield from _printed_differences(before.printed, after.printed)


def _result_differences(before: Observation, after: Observation) -> list[str]:
    """A result may have become an out-parameter, or been dropped from a private function as equal to an argument.

    Those signatures do not say which, so this takes the reading with the fewest differences.
    """
    spare = len(before.results) - len(after.results) - len(after.out_params)
    readings: dict[tuple[int, int], list[str]] = {(0, 0): []}
    for position, wanted in enumerate(before.results):
        name, options = f"result {position}", []
        for (returned, passed), found in readings.items():
            if returned < len(after.results):
                options.append(((returned + 1, passed), found + _compare(name, wanted, after.results[returned])))
            if passed < len(after.out_params):
                options.append(((returned, passed + 1), found + _compare(name, wanted, after.out_params[passed])))
            if position - returned - passed < spare:
                is_kept = not after.is_public and any(not _compare(name, wanted, it) for it in after.buffers.values())
                options.append(((returned, passed), found if is_kept else [*found, f"does not return {name}"]))
        readings = dict(sorted(options, key=lambda option: -len(option[1])))
    return min(readings.values(), key=len)


def _compare(name: str, wanted: Data, got: Data, verb: str = "gives") -> list[str]:
    if wanted.shape != got.shape:
        return [f"{verb} {name} the sizes {spell_shape(got.shape)} instead of {spell_shape(wanted.shape)}"]
    if wanted.array.dtype != got.array.dtype:
        return [f"{verb} {name} another element type"]
    wrong = ~_close(wanted, got.array)
    if got.marks is not None:
        wrong = wrong | (got.marks != 0)
    if wanted.marks is not None:
        wrong = wrong & (wanted.marks == 0)
    if not (count := np.count_nonzero(wrong)):
        return []
    first = np.unravel_index(np.argmax(wrong), wanted.shape)
    value = "undefined" if got.all_marks[first] else got.array[first]
    where = f" at {spell_index(map(int, first))}" if first else ""
    extent = f" ({count} of {wanted.array.size} elements differ)" if count > 1 else ""
    return [f"{verb} {value!s} instead of {wanted.array[first]!s} in {name}{where}{extent}"]


def _close(wanted: Data, got: Array) -> Array:
    """Floats may differ in the lower half of their digits, as a pass may reorder a sum."""
    same: Array = np.asarray(wanted.array == got)
    if got.dtype.kind in "biuO" or same.all():
        return same
    one = np.ones((), got.real.dtype)
    tolerance = (float(np.nextafter(one, one + one)) - 1) ** 0.5 / 4
    with np.errstate(all="ignore"):
        old, new = (np.asarray(array, complex if got.dtype.kind == "c" else float) for array in (wanted.array, got))
        finite = abs(old[np.isfinite(old) & (wanted.all_marks == 0)])
        typical = np.median(finite) if finite.size else 0
        near = np.isfinite(old) & (abs(old - new) <= tolerance * (abs(old) + typical))
    return np.asarray(same | near | (np.isnan(old) & np.isnan(new)))


def _printed_differences(before: str, after: str) -> Iterator[str]:
    lines = (_DESCRIPTOR.sub("", text).replace("-nan", "nan").splitlines() for text in (before, after))
    for number, (old, new) in enumerate(zip_longest(*lines), 1):
        if old != new and (old is None or new is None or not _same_line(old, new)):
            shown = ["nothing" if line is None else repr(line[:100]) for line in (new, old)]
            yield f"prints {shown[0]} instead of {shown[1]} on line {number}"


def _same_line(old: str, new: str) -> bool:
    old_parts, new_parts = _FRACTION.split(old), _FRACTION.split(new)
    pairs = zip(old_parts[1::2], new_parts[1::2], strict=True)
    return old_parts[::2] == new_parts[::2] and all(
        isclose(float(a), float(b), rel_tol=_PRINTED_TOLERANCE) for a, b in pairs
    )
