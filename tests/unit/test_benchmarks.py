"""The benchmark's programs and its harness. No test here judges a time."""

import subprocess
import sys

import pytest

import mlopt
from benchmarks.measure import Command, side_by_side
from benchmarks.shapes import SHAPES, program

PRINTED = {
    "inserts": 2, "tiles": 2, "shared_empty": 10, "residual": 14, "fresh_empty": 10, "loops": 10, "ifs": 2,
    "conflicts": 2, "calls": 2,
}  # fmt: skip


@pytest.mark.parametrize("shape", SHAPES)
def test_a_shape_prints_its_number_once_bufferized(shape):
    module, printed = mlopt.parse("".join(program(shape, 9))), []
    mlopt.run_passes(module, "bufferize-pipeline")
    mlopt.execute(module, output=printed.append)
    assert "".join(printed) == f"{PRINTED[shape]}\n"


def test_most_writes_of_the_conflicting_shape_need_a_copy():
    module = mlopt.parse("".join(program("conflicts", 20)))
    mlopt.run_passes(module, "one-shot-bufferize{bufferize-function-boundaries}")
    assert mlopt.to_text(module).count("memref.copy") == 19


def test_a_failed_or_stopped_run_is_no_figure():
    failing = Command([sys.executable, "-c", "raise SystemExit('no good')"], 60)
    endless = Command([sys.executable, "-c", "import signal; signal.pause()"], 0.1)
    failed, stopped, absent = side_by_side(failing, endless, None)
    assert (failed.outcome, failed.complaint, stopped.outcome, absent) == ("failed", "no good", "stopped", None)


def test_rows_are_chosen_by_the_start_of_their_names():
    listed = subprocess.check_output([sys.executable, "-m", "benchmarks", "--list", "stock"], text=True)
    assert listed.split() == ["stock/resnet50", "stock/llama_32l"]
