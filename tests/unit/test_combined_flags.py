"""Flags that must know of each other."""

from pathlib import Path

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
