"""The benchmark's programs and its harness. No test here judges a time."""

import subprocess
import sys

import pytest

import mlopt
from benchmarks import memory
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


def test_the_meter_reads_the_report(tmp_path):
    (path := tmp_path / "copy.mlir").write_text("""
        func.func @main(%t: tensor<32xf32>, %x: f32, %i: index) -> (tensor<32xf32>, f32) {
          %u = tensor.insert %x into %t[%i] : tensor<32xf32>
          %old = tensor.extract %t[%i] : tensor<32xf32>
          return %u, %old : tensor<32xf32>, f32
        }""")
    assert memory.usage(path, ["--bufferize-pipeline", "--plan-memory"]) == (128, 128, 128, 1, 0)


def test_only_what_iree_allocates_in_main_counts():
    stream = """
        util.initializer {
          %c8 = arith.constant 8 : index
          %0:2 = stream.resource.alloca uninitialized : !stream.resource<transient>{%c8} => !stream.timepoint
        }
        util.func public @main() {
          %c40 = arith.constant 40 : index
          %c600 = arith.constant 600 : index
          %0:2 = stream.resource.alloca uninitialized : !stream.resource<external>{%c40} => !stream.timepoint
          %1:2 = stream.resource.alloca uninitialized : !stream.resource<transient>{%c600} => !stream.timepoint
          %2 = stream.resource.dealloca %1#0 : !stream.resource<transient>{%c600} => !stream.timepoint
        }"""
    assert memory.allocated_by_main(stream) == 640


def test_rows_are_chosen_by_the_start_of_their_names():
    listed = subprocess.check_output([sys.executable, "-m", "benchmarks", "--list", "stock"], text=True)
    assert listed.split() == ["stock/resnet50", "stock/llama_32l"]
