"""The example model beyond this process: as C on a Cortex-M, and as MLIR through upstream's tools."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import mlopt

ROOT = Path(__file__).parents[2]


def needs(*tools):
    return pytest.mark.skipif(not all(map(shutil.which, tools)), reason=f"needs {' and '.join(tools)}")


@pytest.fixture
def run_section(tmp_path):
    """Runs the commands that the manual gives under a heading."""
    shutil.copytree(ROOT / "examples", tmp_path / "examples")

    def run(heading):
        section = (ROOT / "docs/emit-c.md").read_text().partition(f"## {heading}\n")[2]
        commands = re.search(r"```sh\n(.*?)```", section, re.DOTALL)[1]
        script = f'mlopt() {{ "{sys.executable}" -m mlopt "$@"; }}\n{commands}'
        done = subprocess.run(["bash", "-ec", script], cwd=tmp_path, capture_output=True, text=True, timeout=300)
        assert not done.returncode, done.stderr
        return done.stdout

    return run


def assert_scores(printed):
    image = (np.arange(32 * 32) % 7 - 3).astype(np.float32).reshape(1, 1, 32, 32)
    (scores,) = mlopt.execute(mlopt.parse_file(ROOT / "examples/resnet.mlir"), "main", [image])
    np.testing.assert_allclose(np.array(printed.split(), float), scores[0], atol=1e-4)


@needs("cc")
def test_the_model_runs_on_the_host(run_section):
    assert_scores(run_section("From PyTorch to a running program"))


@needs("arm-none-eabi-gcc", "qemu-system-arm")
def test_the_model_runs_on_a_cortex_m(run_section, tmp_path):
    assert_scores(run_section("On a microcontroller"))
    sizes = subprocess.check_output(["arm-none-eabi-size", "resnet.o"], cwd=tmp_path, text=True)
    flash, data, zeroed = map(int, sizes.splitlines()[1].split()[:3])
    assert flash > 5000
    assert data == zeroed == 0


@needs("mlir-opt-22", "mlir-translate-22")
def test_upstream_takes_the_output_to_llvm(run_section, tmp_path):
    run_section("Through LLVM instead")
    code = (tmp_path / "resnet.ll").read_text()
    assert "define void @main(ptr %0, ptr %1, ptr align 64 %2)" in code
    assert "@malloc" not in code
