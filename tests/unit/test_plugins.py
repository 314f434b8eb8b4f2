"""Plug-ins change the registries for good, so each test runs the command in a process of its own."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"
LOAD, PROGRAM = f"--load-plugin={EXAMPLES / 'dsp.py'}", EXAMPLES / "dsp.mlir"


def mlopt(*arguments, text="", site=""):
    command = [sys.executable, "-m", "mlopt", *arguments]
    return subprocess.run(command, input=text, capture_output=True, text=True, env={**os.environ, "PYTHONPATH": site})


def install(site, module):
    (metadata := site / f"{module}-1.0.dist-info").mkdir()
    (metadata / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {module}\nVersion: 1.0\n")
    (metadata / "entry_points.txt").write_text(f"[mlopt.plugins]\n{module} = {module}\n")


@pytest.mark.parametrize("passes", [[], ["--bufferize-pipeline"], ["--dsp-cancel-reversals"]])
def test_the_example_computes_the_same_at_every_stage(tmp_path, passes):
    np.savez(given := tmp_path / "in.npz", input_0=np.float32([1, 2, 4, 8, 16]))
    files = f"--run-inputs={given}", f"--run-outputs={tmp_path / 'out.npz'}"
    assert mlopt(LOAD, PROGRAM, *passes, "--run=symmetric_part", *files).stderr == ""
    assert np.load(tmp_path / "out.npz")["output_0"].tolist() == [17, 10, 8, 10, 17]


def test_an_elementwise_op_of_a_plugin_overwrites_a_dying_input():
    text = (EXAMPLES / "dsp-square.mlir").read_text()
    still_read = text.replace("return %fourths", "%sum = arith.addf %fourths, %squares : tensor<256xf32>\nreturn %sum")
    both = f"{text}// -----\n{still_read}"
    done = mlopt(LOAD, "--split-input-file", "--bufferize-pipeline", "--verify-semantics", text=both)
    assert done.stderr == ""
    assert [part.count("memref.alloc") for part in done.stdout.split("// -----")] == [1, 2]
    assert "memref.copy" not in done.stdout


def test_the_example_has_a_pass_with_an_option_and_a_verifier():
    assert mlopt(LOAD, LOAD, PROGRAM, "--dsp-cancel-reversals").stdout.count("= dsp.reverse %arg0 :") == 1
    assert "is not undone by another" in mlopt(LOAD, PROGRAM, "--dsp-cancel-reversals=strict").stderr
    flat = "func.func @f(%t: tensor<f32>) { %0 = dsp.reverse %t : tensor<f32> return }"
    assert "1:38: error: 'dsp.reverse' op expects a signal of rank 1" in mlopt(LOAD, text=flat).stderr


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ([PROGRAM], "dsp.reverse"),
        (["--dsp-cancel-reversals"], "module"),
        (["--pass-pipeline=builtin.module(func.func(dsp-cancel-reversals))"], "module"),
        (["--list-passes"], "Remove reversals"),
        (["--show-dialects"], ",dsp,"),
    ],
)
def test_an_entry_point_needs_no_flag(tmp_path, arguments, expected):
    shutil.copy(EXAMPLES / "dsp.py", tmp_path)
    install(tmp_path, "dsp")
    assert expected in mlopt(*arguments, site=tmp_path).stdout


def test_installed_plugins_load_only_for_a_name_that_mlopt_lacks(tmp_path):
    (tmp_path / "broken.py").write_text("\n1 / 0\n")
    install(tmp_path, "broken")
    assert mlopt("--pass-pipeline=any(cse)", text="func.func @f() { return }", site=tmp_path).returncode == 0
    failed = mlopt(PROGRAM, site=tmp_path)
    assert failed.returncode == 1
    assert "cannot load plug-in 'broken': ZeroDivisionError" in failed.stderr
    assert "broken.py:2" in failed.stderr


def test_the_facets_of_a_package_load_on_first_use(tmp_path):
    (package := tmp_path / "toy").mkdir()
    (package / "__init__.py").write_text("from mlopt.plugin import *\nregister_dialect('toy', __name__)")
    (package / "ops.py").write_text("from mlopt.plugin import *\nclass NopOp(Op, name='toy.nop'): syntax = 'attr-dict'")
    (package / "canonicalize.py").write_text("print('canonicalize loaded')")
    assert mlopt("--load-plugin=toy", text="toy.nop", site=tmp_path).stdout == "module {\n  toy.nop\n}\n\n"
    assert "canonicalize loaded" in mlopt("--load-plugin=toy", "--canonicalize", text="toy.nop", site=tmp_path).stdout


@pytest.mark.parametrize(
    ("source", "complaint"),
    [
        (None, "No such file"),
        ("def", "SyntaxError"),
        ("from mlopt.plugin import *\nregister_pass('cse')(Pass)", "already a pass called 'cse'"),
        ("from mlopt.plugin import *\nclass Add(Op, name='arith.addi'): pass", "already an op called 'arith.addi'"),
        ("raise SystemExit(0)", "bad.py': SystemExit"),
    ],
)
def test_a_bad_plugin_is_an_error_and_no_crash(tmp_path, source, complaint):
    if source:
        (tmp_path / "bad.py").write_text(source)
    failed = mlopt(f"--load-plugin={tmp_path / 'bad.py'}")
    assert failed.returncode == 1
    assert complaint in failed.stderr


def test_a_plugin_may_postpone_its_annotations(tmp_path):
    _, docstring, code = (EXAMPLES / "dsp.py").read_text().split('"""', 2)
    (plugin := tmp_path / "lazy.py").write_text(f'"""{docstring}"""\nfrom __future__ import annotations{code}')
    flags = (
        PROGRAM,
        "--dsp-cancel-reversals=strict=false",
        "--canonicalize",
        "--bufferize-pipeline",
        "--verify-semantics",
    )
    done = mlopt(f"--load-plugin={plugin}", *flags)
    assert (done.returncode, done.stdout) == (0, mlopt(LOAD, *flags).stdout)


FAULTY = """
from __future__ import annotations
from mlopt.plugin import *

class NopOp(Op, name="toy.nop"):
    syntax = "attr-dict"
    helper: OnlyForTypeCheckers

    def verify(self):
        assert "bad" not in self.attrs, "no good"

@canonicalization
def divide(op: NopOp, rewriter: OnlyForTypeCheckers) -> bool:
    return 1 / 0
"""


@pytest.mark.parametrize(
    ("text", "complaint"),
    [("toy.nop {bad}", "failed: AssertionError: no good"), ("toy.nop", "failed in pass 'canonicalize': ZeroDivision")],
)
def test_an_exception_in_a_rule_names_the_plugin(tmp_path, text, complaint):
    (tmp_path / "faulty.py").write_text(FAULTY)
    failed = mlopt("--load-plugin=faulty", "--canonicalize", text=text, site=tmp_path)
    assert failed.returncode == 1
    assert f"error: plug-in 'faulty' {complaint}" in failed.stderr
    assert "fault in mlopt" not in failed.stderr


def test_the_api_names_the_plugin_too_and_loads_it_once_it_is_mended(tmp_path):
    (tmp_path / "faulty.py").write_text(f"{FAULTY}\nimport os; os.environ['MENDED']")
    script = """
import contextlib, os, mlopt
with contextlib.suppress(mlopt.DiagnosticError):
    mlopt.load_plugin("faulty.py")
os.environ["MENDED"] = "yes"
mlopt.load_plugin("faulty.py")
mlopt.run_passes(mlopt.parse("toy.nop"), "canonicalize")
"""
    failed = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert failed.stderr.endswith("error: plug-in 'faulty.py' failed: ZeroDivisionError: division by zero\n")
