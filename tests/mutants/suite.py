"""The lit and unit tests as functions of one warm process, and their runs in forks of it."""

import gc
import os
import pickle
import resource
import subprocess
import tempfile
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from itertools import takewhile
from math import inf
from multiprocessing import RawValue
from pathlib import Path
from pkgutil import walk_packages
from time import process_time
from unittest.mock import patch

import pytest
from _pytest.runner import runtestprotocol
from hypothesis import Phase, settings
from lit.discovery import find_tests_for_inputs
from lit.LitConfig import LitConfig

import mlopt
from mlopt.diagnostics import DiagnosticError, Source
from mlopt.syntax import parse_source, print_op
from mlopt.verifier import verify
from tests.forking import become

_MEMORY_LIMIT = 2 << 30


@dataclass(eq=False)
class Test:
    name: str
    passes: Callable[[], bool]
    seconds: float = 0
    reached: bytes = b""


def with_tests(paths, use):
    """Call `use` with the tests under `paths`. Unit tests can run only during a session of pytest."""
    lit_paths = [path for path in paths if Path("tests/lit").resolve() in (path.resolve(), *path.resolve().parents)]
    unit_paths = [str(path) for path in paths if path not in lit_paths]
    tests, results = _lit_tests(lit_paths), []
    _warm_up()
    if not unit_paths:
        return use(tests)

    class Plugin:
        def pytest_sessionstart(self):
            settings.register_profile("unshrunk", settings.default, phases=[Phase.explicit, Phase.generate])
            settings.load_profile("unshrunk")

        def pytest_runtestloop(self, session):
            if not session.testsfailed:
                results.append(use(tests + [Test(item.nodeid, partial(_unit_passes, item)) for item in session.items]))
            return True

    with tempfile.TemporaryDirectory() as scratch:
        pytest.main(
            ["-qq", "--tb=no", "--disable-warnings", f"--basetemp={scratch}/tests", *unit_paths], plugins=[Plugin()]
        )
    if not results:
        raise SystemExit("the unit tests did not run")
    return results[0]


def _lit_tests(paths):
    config = LitConfig("lit", [], "error", False, False, [], False, False, False, "lexical", {})

    def passes(test):
        return not test.config.test_format.execute(test, config).code.isFailure

    found = find_tests_for_inputs(config, list(map(str, paths)))
    found.sort(key=lambda test: test.getFullName())
    return [Test(test.getFullName(), partial(passes, test)) for test in found]


def _unit_passes(item):
    start = subprocess.Popen.__init__

    def start_with_mutant(process, command, *rest, **options):
        if command[1:3] == ["-m", "mlopt"]:
            options["preexec_fn"] = partial(
                become, ["mlopt", *map(str, command[3:])], {**options.get("env", os.environ)}
            )
        elif not str(command[0]).startswith("mlir-"):
            pytest.skip("a new process has no mutant")
        start(process, command, *rest, **options)

    with patch.object(subprocess.Popen, "__init__", start_with_mutant):
        return not any(report.failed for report in runtestprotocol(item, log=False))


def _warm_up():
    """Load every module and most parser tables, so that no fork has to."""
    for module in walk_packages(mlopt.__path__, "mlopt."):
        if not module.name.endswith("__main__"):
            import_module(module.name)
    for path in sorted(Path("tests/lit").rglob("*.mlir")):
        with suppress(DiagnosticError):
            module = parse_source(Source(path.read_text("utf-8", "replace")), allow_unregistered=True)
            verify(module)
            print_op(module)


def measure(tests, probes):
    """Note what each test costs and reaches, and return those that fail with no mutant."""

    def run(test):
        start = cpu_seconds()
        return test.passes(), cpu_seconds() - start, probes.take()

    with probes.installed():
        outcomes = in_fork(lambda: list(map(run, tests)))
        # One may fail only since another has run in the same process.
        outcomes = [it if it[0] else in_fork(partial(run, test)) for test, it in zip(tests, outcomes, strict=True)]
    for test, (_, seconds, reached) in zip(tests, outcomes, strict=True):
        test.seconds, test.reached = seconds, reached
    return [test for test, (passed, *_) in zip(tests, outcomes, strict=True) if not passed]


def first_failure(tests, seconds=inf):
    """Run the tests in one fork, for about so many CPU-seconds. The position of the first that fails, or None.

    A test that takes many times its usual time, or all memory, fails: a mutant may never end.
    """
    position = RawValue("i")

    def limit(kind, most):
        resource.setrlimit(kind, (most, resource.getrlimit(kind)[1]))

    def run():
        limit(resource.RLIMIT_CORE, 0)
        limit(resource.RLIMIT_DATA, _MEMORY_LIMIT)
        for position.value, test in enumerate(takewhile(lambda _: cpu_seconds() < seconds, tests)):
            limit(resource.RLIMIT_CPU, 3 + int(process_time() + 5 * test.seconds))
            if not test.passes():
                return False
        return True

    return None if in_fork(run) else position.value


def passes_alone(test):
    return first_failure([test]) is None


def in_fork(function):
    """Its result, or None if the fork died."""
    reader, writer = os.pipe()
    if not (child := os.fork()):
        try:
            gc.freeze()  # Collecting the objects of the parent would copy all its pages.
            with open(writer, "wb") as pipe:
                pickle.dump(function(), pipe)
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(0)
    os.close(writer)
    with open(reader, "rb") as pipe:
        data = pipe.read()
    os.waitpid(child, 0)
    return pickle.loads(data) if data else None


def cpu_seconds():
    return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
