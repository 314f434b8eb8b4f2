"""Flags that must know of each other."""

from pathlib import Path

import numpy as np
import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"
DYNAMIC = (EXAMPLES / "dynamic.mlir").read_text()
LATE_READ = (EXAMPLES / "late-read.mlir").read_text()


@pytest.fixture
def emit_c(tmp_path):
    return f"--emit-c={tmp_path / 'model.c'}"


def test_c_is_planned_with_the_effort_that_was_asked_for(mlopt, emit_c, monkeypatch):
    from mlopt.memory.planning import arenas

    efforts, lay_out = [], arenas.lay_out
    monkeypatch.setattr(arenas, "lay_out", lambda *given: efforts.append(given[-1]) or lay_out(*given))
    assert mlopt(LATE_READ, "--bufferize-pipeline", "--plan-memory=effort=high", emit_c)[0] == 0
    assert efforts == ["high"]


def test_a_limit_of_zero_holds_for_c(mlopt, emit_c):
    status, _, errors = mlopt(LATE_READ, "--bufferize-pipeline", "--plan-memory=limit=0", emit_c)
    assert status == 1
    assert "needs 16 bytes, over the limit of 0" in errors


def test_c_needs_a_file(mlopt):
    status, output, errors = mlopt(LATE_READ, "--emit-c=")
    assert (status, output) == (1, "")
    assert "option '--emit-c' requires a value" in errors


def test_no_remedy_names_a_pass_that_ran_on_the_way_to_c(mlopt, emit_c):
    errors = mlopt(DYNAMIC, emit_c, "--explain-copies")[2]
    assert "--build-in-place leaves it, since the source is an argument" in errors
    assert "try --build-in-place" not in errors


def test_bounds_that_come_too_late_for_a_limit_get_a_hint(mlopt):
    errors = mlopt(DYNAMIC, "--fit-memory=limit=100", "--bound-arguments=shapes=64x16")[2]
    assert "--bound-arguments, ahead of the other passes" in errors


def test_an_implicit_module_comes_from_no_line(mlopt, emit_c):
    errors = mlopt("", emit_c)[2]
    assert "there is no public function" in errors
    assert "comes from" not in errors


COPIED_RESULTS = """
func.func private @pick(%t: tensor<4xf32>, %c: i1) -> (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) {
  %e = math.exp %t : tensor<4xf32>
  %r = scf.if %c -> tensor<4xf32> {
    %n = arith.negf %t : tensor<4xf32>
    scf.yield %n : tensor<4xf32>
  } else {
    scf.yield %t : tensor<4xf32>
  }
  return %e, %e, %r : tensor<4xf32>, tensor<4xf32>, tensor<4xf32>
}
func.func @main(%t: tensor<4xf32>, %c: i1) -> (tensor<4xf32>, tensor<4xf32>) {
  %r:3 = call @pick(%t, %c) : (tensor<4xf32>, i1) -> (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>)
  %sum = arith.addf %r#0, %r#2 : tensor<4xf32>
  return %sum, %r#1 : tensor<4xf32>, tensor<4xf32>
}"""


@pytest.mark.parametrize("options", ["", "modify-public-functions", "modify-public-functions hoist-static-allocs"])
def test_a_result_that_is_copied_to_its_parameter_is_freed(mlopt, options):
    flags = "--bufferize-pipeline", f"--buffer-results-to-out-params={options}", "--verify-semantics"
    status, output, errors = mlopt(COPIED_RESULTS, *flags)
    assert (status, errors) == (0, "")
    assert "memref.dealloc" in output.partition("@main")[0]
    assert "extract_aligned_pointer" not in output


def test_the_pipeline_that_is_dumped_ends_with_the_way_to_c(mlopt, emit_c):
    assert "prepare-for-c{" in mlopt(LATE_READ, emit_c, "--dump-pass-pipeline")[2]


def test_a_reproducer_is_written_as_c(mlopt, emit_c, tmp_path):
    mlopt(LATE_READ, "--cse", f"--mlir-generate-reproducer={tmp_path / 'stored.mlir'}")
    assert mlopt((tmp_path / "stored.mlir").read_text(), "--run-reproducer", emit_c) == (0, "", "")
    assert "MODEL_UPDATE_ARENA_BYTES 16" in (tmp_path / "model.h").read_text()


@pytest.mark.parametrize("bounds", ["-", "64x16"])
def test_a_run_supplies_the_arena(mlopt, tmp_path, bounds):
    np.savez(tmp_path / "in.npz", input_0=np.ones((3, 16)))
    passes = f"--bound-arguments=shapes={bounds}", "--bufferize-pipeline", "--plan-memory=arena-argument"
    status, output, errors = mlopt(DYNAMIC, *passes, "--run", f"--run-inputs={tmp_path / 'in.npz'}")
    assert (status, errors) == (0, "")
    assert float(output) == 96


def test_the_way_out_for_a_public_result_works(mlopt):
    errors = mlopt(COPIED_RESULTS, "--bufferize-pipeline", "--plan-memory=arena-argument")[2]
    advice = "--buffer-results-to-out-params=modify-public-functions"
    assert f"run {advice} first" in errors
    status, _, errors = mlopt(COPIED_RESULTS, "--bufferize-pipeline", advice, "--plan-memory=arena-argument")
    assert status == 0
    assert "it is returned" not in errors


def test_bounds_need_a_function(mlopt):
    assert "there is no function with a body" in mlopt("func.func private @main()", "--bound-arguments")[2]


def test_a_limit_on_dynamic_buffers_does_not_pass_in_silence(mlopt):
    status, _, errors = mlopt(DYNAMIC, "--bufferize-pipeline", "--fit-memory=limit=10")
    assert status == 0
    assert "warning: the limit of 10 bytes does not cover" in errors
