"""No run destroys a file, and whatever befalls the process is told in one line."""

import os
import signal
import subprocess
import sys
import zipfile

import numpy as np
import pytest

from mlopt.cli.command import run
from mlopt.cli.saving import replace_files
from mlopt.diagnostics import DiagnosticError

EMPTY = "module {\n}\n\n"
IDENTITY = "func.func @main(%x: tensor<512xf32>) -> tensor<512xf32> { return %x : tensor<512xf32> }"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty.mlir").touch()
    (tmp_path / "old").write_text("old")
    yield tmp_path
    assert not list(tmp_path.glob(".mlopt*"))


def command(prelude, *arguments):
    script = f"import os, sys\n{prelude}\nfrom mlopt.cli import main\nmain()"
    return subprocess.run([sys.executable, "-B", "-c", script, *arguments], capture_output=True, text=True)


def shell(line):
    return subprocess.run(f"{sys.executable} -m mlopt {line}", shell=True, capture_output=True, text=True)


@pytest.mark.parametrize("flags", [["-o", "in.mlir"], ["--run", "--run-inputs=in.npz", "--run-outputs=in.npz"]])
def test_a_write_error_spares_the_input_that_the_output_names(folder, flags):
    (folder / "in.mlir").write_text(IDENTITY)
    np.savez("in.npz", input_0=np.ones(512, np.float32))
    before = [(folder / name).read_bytes() for name in ("in.mlir", "in.npz")]
    done = command("import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (50, 50))", "in.mlir", *flags)
    assert done.returncode == 1
    assert done.stderr.endswith("': File too large\n")
    assert [(folder / name).read_bytes() for name in ("in.mlir", "in.npz")] == before


@pytest.mark.parametrize(("number", "word"), [(signal.SIGINT, "interrupted"), (signal.SIGTERM, "terminated")])
def test_a_signal_while_the_draft_is_open_spares_the_file(folder, number, word):
    prelude = f"os.chmod = lambda *_: os.kill(os.getpid(), {int(number)})"
    done = command(prelude, "empty.mlir", "-o", "old")
    assert (done.returncode, done.stderr) == (128 + number, f"mlopt: error: {word}\n")
    assert (folder / "old").read_text() == "old"


@pytest.mark.parametrize("module", ["mlopt.cli.process", "click"])
def test_ctrl_c_during_start_up(module):
    prelude = (
        f"sys.addaudithook(lambda event, it: event == 'import' and it[0] == '{module}' and os.kill(os.getpid(), 2))"
    )
    done = command(prelude, "empty.mlir")
    assert (done.returncode, done.stderr) == (130, "mlopt: error: interrupted\n")


@pytest.mark.parametrize(
    ("line", "status", "errors"),
    [
        ("<&-", 1, "mlopt: error: cannot open input file '<stdin>': standard input is closed\n"),
        ("empty.mlir >&-", 1, "mlopt: error: cannot write output file '-': standard output is closed\n"),
        ("empty.mlir -o new <&- >&- 2>&-", 0, ""),
        ("missing.mlir 2>&-", 1, ""),
    ],
)
def test_a_closed_standard_stream(line, status, errors):
    done = shell(line)
    assert (done.returncode, done.stdout, done.stderr) == (status, "", errors)


def test_a_link_stays_and_its_target_keeps_its_mode(folder):
    (folder / "link").symlink_to("old")
    (folder / "old").chmod(0o640)
    assert run(["empty.mlir", "-o", "link"]) == 0
    assert (folder / "link").is_symlink()
    assert ((folder / "old").read_text(), (folder / "old").stat().st_mode & 0o777) == (EMPTY, 0o640)


def test_pipes_and_open_descriptors_are_written_directly(folder):
    os.mkfifo("pipe")
    reading = os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)
    assert run(["empty.mlir", "-o", "pipe"]) == 0
    assert os.read(reading, 100) == EMPTY.encode()
    os.close(reading)
    assert shell("empty.mlir -o /dev/stdout >> old").returncode == 0
    assert (folder / "old").read_text() == f"old{EMPTY}"


@pytest.mark.parametrize("second", ["missing/file", ".", "slash/"])
def test_two_files_change_together_or_not_at_all(folder, second):
    with pytest.raises(DiagnosticError, match=f"cannot write output file '{second}'"):
        replace_files(dict.fromkeys(["old", second], lambda file: file.write(b"new")))
    assert (folder / "old").read_text() == "old"


def test_a_failed_rename_undoes_those_before_it(folder):
    writers = dict.fromkeys(["old", "new"], lambda file: file.write(b"new"))
    with pytest.raises(DiagnosticError, match="'late': Is a directory"):
        replace_files({**writers, "late": lambda file: os.mkdir("late")})
    assert (folder / "old").read_text() == "old"
    assert not (folder / "new").exists()


def test_a_damaged_npz_gets_one_line(folder, capfd):
    (folder / "in.mlir").write_text(IDENTITY)
    np.savez_compressed("whole.npz", input_0=np.arange(512, dtype=np.float32))
    whole = (folder / "whole.npz").read_bytes()
    directory = whole.index(b"PK\1\2")
    damaged = [whole[:at] + b"\xff" + whole[at + 1 :] for at in (0, 61, 300, directory + 8, directory + 10)]
    for member in b"no array", b"\x93NUMPY\1\0\4\0{'(\n":
        with zipfile.ZipFile("odd.npz", "w") as archive:
            archive.writestr("input_0.npy", member)
        damaged.append((folder / "odd.npz").read_bytes())
    for data in b"", whole[:200], *damaged:
        (folder / "in.npz").write_bytes(data)
        assert run(["in.mlir", "--run", "--run-inputs=in.npz"]) == 1
        (line,) = capfd.readouterr().err.splitlines()
        assert line.startswith("mlopt: error: 'in.npz' is not an .npz file of numbers: ")
