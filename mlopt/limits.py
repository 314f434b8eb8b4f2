"""The settings of the Python interpreter that large or deep IR needs."""

import gc
import sys
from contextlib import ContextDecorator
from threading import Lock

_RECURSION_LIMIT = 20_000  # Room for regions, types and attributes that all nest as deep as they may.


def lift_limits() -> None:
    # IR is full of cycles and nearly all of it stays alive, so collecting would double the time for nothing.
    gc.disable()
    sys.setrecursionlimit(max(_RECURSION_LIMIT, sys.getrecursionlimit()))
    sys.set_int_max_str_digits(0)  # An integer type may be wider than Python likes to print.


class _LiftedLimits(ContextDecorator):
    """`lift_limits` for a while. The settings are the whole process's, so the last call to leave restores them."""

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
        with self._lock:
            self._calls -= 1
            if not self._calls:
                was_collecting, depth, digits = self._saved
                sys.setrecursionlimit(depth)
                sys.set_int_max_str_digits(digits)
                if was_collecting:
                    gc.enable()


lifted_limits = _LiftedLimits()
