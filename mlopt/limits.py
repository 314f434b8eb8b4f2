"""The settings of the Python interpreter that large or deep IR needs, and the caches that last as long as they do."""

import gc
import sys
from collections.abc import Callable
from contextlib import ContextDecorator
from functools import cache
from threading import Lock
from typing import TypeVar, cast

_RECURSION_LIMIT = 20_000  # Room for regions, types and attributes that all nest as deep as they may.

FunctionT = TypeVar("FunctionT", bound=Callable[..., object])
_cache_clearers: list[Callable[[], None]] = []


def temporary_cache(function: FunctionT) -> FunctionT:
    """`functools.cache` for a function of types, attributes or the user's text, which must not outlive their module.

    It is emptied whenever a function of the Python API returns.
    """
    cached = cache(function)
    _cache_clearers.append(cached.cache_clear)
    return cast(FunctionT, cached)


def lift_limits() -> None:
    # IR is full of cycles and nearly all of it stays alive, so collecting would double the time for nothing.
    gc.disable()
    sys.setrecursionlimit(max(_RECURSION_LIMIT, sys.getrecursionlimit()))
    sys.set_int_max_str_digits(0)  # An integer type may be wider than Python likes to print.


class _LiftedLimits(ContextDecorator):
    """`lift_limits` for a while. The settings are the whole process's, so the last call to leave restores them.

    The collector resumes with the first call to leave: the calls of busy threads may overlap for ever.
    """

    def __init__(self) -> None:
        self._lock = Lock()
        self._calls = 0

    def __enter__(self) -> None:
        with self._lock:
            if not self._calls:
                self._saved = gc.isenabled(), sys.getrecursionlimit(), sys.get_int_max_str_digits()
                lift_limits()
            self._calls += 1

    def __exit__(self, *raised: object) -> None:
        for clear in _cache_clearers:
            clear()
        with self._lock:
            self._calls -= 1
            was_collecting, depth, digits = self._saved
            if was_collecting:
                gc.enable()
            if not self._calls:
                # A value that the program has set meanwhile stays.
                if sys.getrecursionlimit() == _RECURSION_LIMIT:
                    sys.setrecursionlimit(depth)
                if not sys.get_int_max_str_digits():
                    sys.set_int_max_str_digits(digits)


lifted_limits = _LiftedLimits()
