"""A run pays only for what it meets. Start-up time is mostly imports, so these pin what may load."""

import subprocess
import sys

import pytest

from benchmarks.rows import PIPELINES
from mlopt.ods import Op, find_op, ops_of
from mlopt.ods.op import deferred_family
from mlopt.ods.registry import OPS

PROGRAM = """
func.func @main(%a: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<4x4xf32>
  %init = linalg.fill ins(%zero : f32) outs(%empty : tensor<4x4xf32>) -> tensor<4x4xf32>
  %square = linalg.matmul ins(%a, %a : tensor<4x4xf32>, tensor<4x4xf32>) outs(%init : tensor<4x4xf32>)
      -> tensor<4x4xf32>
  %result = linalg.exp ins(%square : tensor<4x4xf32>) outs(%empty : tensor<4x4xf32>) -> tensor<4x4xf32>
  return %result : tensor<4x4xf32>
}
"""
SCRIPT = """
import sys
before = set(sys.modules)
from mlopt.cli.command import run
assert run(sys.argv[1:]) == 0
print(*sys.modules.keys() - before)
"""

CORE = "analysis blobs cli diagnostics dialects interfaces ir limits ods passes progress syntax verifier version"
ON_TENSORS = "arith builtin common func linalg math tensor"
NEVER = {
    "difflib", "hashlib", "importlib.metadata", "mlopt.cli.listings", "mlopt.cli.reports", "mlopt.ods.plugins",
    "mlopt.syntax.versions.reading", "mlopt.syntax.versions.writing", "pathlib", "tempfile", "traceback",
}  # fmt: skip


def loaded_by(mlopt_arguments, text, folder):
    """The modules of a run that finds its parser's tables in the cache."""
    command = [sys.executable, "-c", SCRIPT, *mlopt_arguments, "-o", folder / "out.mlir"]
    modules = subprocess.check_output(command, input=text, text=True).split()
    return set(subprocess.check_output(command, input=text, text=True).split() if "lark" in modules else modules)


def children(modules, package):
    return {name.removeprefix(package).partition(".")[0] for name in modules if name.startswith(package)}


@pytest.mark.parametrize(
    ("text", "pipeline", "packages", "dialects", "facets"),
    [
        ("", "round-trip", CORE, "builtin", "ops"),
        (PROGRAM, "round-trip", CORE, ON_TENSORS, "ops"),
        (
            PROGRAM,
            "stock",
            f"{CORE} bufferization memory rewrite transforms",
            f"{ON_TENSORS} bufferization cf memref scf ub",
            "ops bufferize canonicalize",
        ),
    ],
    ids=["empty", "round-trip", "stock"],
)
def test_a_run_loads_only_what_it_uses(text, pipeline, packages, dialects, facets, tmp_path):
    modules = loaded_by(PIPELINES[pipeline], text, tmp_path)
    assert children(modules, "") - sys.stdlib_module_names <= {"click", "mlopt"}
    assert children(modules, "mlopt.") == {*packages.split()}
    assert children(modules, "mlopt.dialects.") <= {*dialects.split()}
    parts = {part for dialect in dialects.split() for part in children(modules, f"mlopt.dialects.{dialect}.")}
    assert parts & {"ops", "bufferize", "canonicalize", "formulas", "semantics"} == {*facets.split()}
    assert not modules & NEVER


def test_a_deferred_op_is_made_when_it_is_asked_for(monkeypatch):
    ops_of("ub")
    monkeypatch.setattr("mlopt.ods.registry.OPS", ops := dict(OPS))
    for name in "ub.second", "ub.first", "ub.taken":
        deferred_family(Op, name)
    assert "ub.second" not in ops
    assert find_op("ub.second") is ops["ub.second"]
    with pytest.raises(ValueError, match=r"already an op called 'ub\.taken'"):
        type("Rival", (Op,), {"__module__": "mlopt.rival"}, name="ub.taken")
    assert {"ub.first", "ub.second", "ub.taken"} <= {op.name for op in ops_of("ub")}
