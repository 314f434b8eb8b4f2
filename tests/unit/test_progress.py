"""The line of progress, on a pseudo-terminal."""

import os
import re
import signal
import subprocess
import sys

import pytest

from mlopt.progress import Traffic, activity, current_activities

pty = pytest.importorskip("pty")

# Each pass waits until the test has seen what it wants, and sends a line.
SCRIPT = """
import sys
from mlopt.cli import main, progress_line
from mlopt.passes import manager
progress_line.PATIENCE_SECONDS = progress_line.REFRESH_SECONDS = 0.01
run_pass = manager._Manager._run_pass
def slowly(*args):
    exec(sys.stdin.readline())
    run_pass(*args)
manager._Manager._run_pass = slowly
main()
"""


def screen(output):
    """What a terminal is left showing."""
    lines = re.sub(r"\x1b\[(\?7[hl]|\d*m)", "", output).split("\r\n")
    return "\n".join(line.rpartition("\r\x1b[K")[2] for line in lines)


class Session:
    def __init__(self, tmp_path, *flags, term="xterm"):
        (path := tmp_path / "in.mlir").write_text("module {}")
        self.terminal, other_end = pty.openpty()
        self.process = subprocess.Popen(
            [sys.executable, "-c", SCRIPT, path, *flags],
            stdin=subprocess.PIPE,
            stdout=other_end,
            stderr=other_end,
            env={**os.environ, "TERM": term},
            bufsize=0,
        )
        os.close(other_end)
        self.output = ""

    def wait_for(self, text):
        while text not in self.output:
            self.output += os.read(self.terminal, 4096).decode()

    def send(self, statement=""):
        self.process.stdin.write(f"{statement}\n".encode())

    def finish(self):
        with pytest.raises(OSError, match="Input/output error"):
            self.wait_for("the end of the output")
        os.close(self.terminal)
        self.process.communicate()
        return screen(self.output)


pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="other systems end a terminal's output differently")


def test_each_pass_shows_and_only_the_output_remains(tmp_path):
    session = Session(tmp_path, "--cse", "--canonicalize")
    session.wait_for(" s] --cse")
    session.send("print('one'); print('two', end='', flush=True); import time; time.sleep(0.1); print()")
    session.wait_for(" s] --canonicalize")
    session.send()
    assert session.finish() == "one\ntwo\nmodule {\n}\n\n"


def test_an_error_stands_alone(tmp_path):
    session = Session(tmp_path, "--cse")
    session.wait_for(" s] --cse")
    session.send("raise manager.DiagnosticError('no')")
    assert session.finish() == "mlopt: error: no\n"


def test_an_interruption_stands_alone(tmp_path):
    session = Session(tmp_path, "--cse")
    session.wait_for(" s] --cse")
    # Short waits, since a signal that comes just before a blocking read is handled only after it.
    session.send("[__import__('time').sleep(0.01) for _ in range(3000)]")
    session.process.send_signal(signal.SIGINT)
    assert session.finish() == "mlopt: error: interrupted\n"


def test_a_dumb_terminal_and_a_pipe_get_none(tmp_path):
    pause = "import time; time.sleep(0.1)"
    session = Session(tmp_path, "--cse", term="dumb")
    session.send(pause)
    session.finish()
    assert session.output == "module {\r\n}\r\n\r\n"
    piped = subprocess.run(session.process.args, input=pause, capture_output=True, text=True)
    assert (piped.stdout, piped.stderr) == ("module {\n}\n\n", "")


def test_traffic_shows_only_while_it_moves():
    with activity("writing"), activity(traffic := Traffic("written")):
        traffic.bytes += 2_500_000
        assert [current_activities(), current_activities()] == [["writing", "2 MB written"], ["writing"]]
    assert current_activities() == []
