"""The time and memory of whole processes."""

import os
import signal
import sys
from collections.abc import Sequence
from tempfile import TemporaryFile
from threading import Timer
from time import perf_counter
from typing import Literal, NamedTuple

_MAX_RUNS = 20
_ENOUGH_SECONDS = 6.0
_RSS_UNIT = 1 if sys.platform == "darwin" else 1024


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    outcome: Literal["done", "stopped", "failed"]
    complaint: str = ""
    """The first line of a failed run's errors."""

    def __str__(self) -> str:
        if self.outcome == "done":
            return f"{self.seconds:.{3 if self.seconds < 1 else 2}f} s, {self.megabytes:.0f} MB"
        return f"over {self.seconds:.3g} s" if self.outcome == "stopped" else "fails"


class Command(NamedTuple):
    words: Sequence[str]
    limit: float
    """It is stopped after this many seconds."""
    counts_cpu: bool = False
    """Whether its cost is CPU time, which other processes hardly change, rather than wall time."""

    def run(self) -> Cost:
        with open(os.devnull, "wb") as nowhere, TemporaryFile("w+", errors="replace") as errors:
            redirections = [(os.POSIX_SPAWN_DUP2, nowhere.fileno(), 1), (os.POSIX_SPAWN_DUP2, errors.fileno(), 2)]
            start = perf_counter()
            process = os.posix_spawn(self.words[0], list(self.words), os.environ, file_actions=redirections)
            watchdog = Timer(self.limit, os.kill, (process, signal.SIGKILL))
            watchdog.daemon = True
            watchdog.start()
            _, status, usage = os.wait4(process, 0)
            seconds, megabytes = perf_counter() - start, usage.ru_maxrss * _RSS_UNIT / 1e6
            watchdog.cancel()
            if status and seconds >= self.limit:
                return Cost(self.limit, megabytes, "stopped")
            if self.counts_cpu:
                seconds = usage.ru_utime + usage.ru_stime
            errors.seek(0)
            return Cost(seconds, megabytes, "failed" if status else "done", errors.readline().strip())


def side_by_side(*commands: Command | None) -> list[Cost | None]:
    """The fastest run of each command. They take turns, so that a noisy moment falls on all alike."""
    runs: list[list[Cost]] = [[] for _ in commands]
    for _ in range(_MAX_RUNS):
        for command, costs in zip(commands, runs, strict=True):
            has_enough = sum(cost.seconds for cost in costs) >= _ENOUGH_SECONDS
            if command and not has_enough and all(cost.outcome == "done" for cost in costs):
                costs.append(command.run())
    return [min(costs, key=lambda cost: (cost.outcome == "done", cost.seconds), default=None) for costs in runs]
