import json
import signal
import sys

import pytest
from hypothesis import settings

from mlopt.cli.command import run
from tests.fuzz import collect_seldom

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
sys.setrecursionlimit(20_000)
collect_seldom()

# A background job or `nohup` ignores these, and so would the processes that the tests send them to.
signal.signal(signal.SIGINT, signal.default_int_handler)
if hasattr(signal, "SIGHUP"):
    signal.signal(signal.SIGHUP, signal.SIG_DFL)


@pytest.fixture
def no_plugins(monkeypatch):
    """A plug-in that an earlier test loaded would turn off all skipping of unchanged IR."""
    for module in ("mlopt.analysis.settled", "mlopt.passes.manager"):
        monkeypatch.setattr(f"{module}.PLUGINS", ())


@pytest.fixture
def report(mlopt, tmp_path):
    """The JSON memory report of a text."""

    def call(text, *flags):
        status, _, errors = mlopt(text, *flags, f"--memory-report={tmp_path / 'report.json'}")
        assert status == 0, errors
        return json.loads((tmp_path / "report.json").read_text())

    return call


@pytest.fixture
def mlopt(tmp_path, capfd):
    """Runs the command on a text. Gives its status, its output and its errors."""

    def call(text, *flags):
        (tmp_path / "in.mlir").write_text(text)
        return run([str(tmp_path / "in.mlir"), *flags]), *capfd.readouterr()

    return call
