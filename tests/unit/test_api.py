"""The names that `import mlopt` gives. The sessions in docs/python-api.md cover their ordinary use."""

import gc
import subprocess
import sys

import numpy as np
import pytest

import mlopt
from mlopt import api
from mlopt.dialects.arith import ops as arith

DOUBLE = """
func.func @main(%x: memref<2xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %v = memref.load %x[%c0] : memref<2xi32>
  %w = arith.addi %v, %v : i32
  memref.store %w, %x[%c0] : memref<2xi32>
  vector.print %w : i32
  return %w : i32
}"""


def test_the_package_gives_the_api_and_no_more():
    assert sorted(mlopt.__all__) == sorted([*api.__all__, "__version__"]) == dir(mlopt)
    assert all(getattr(mlopt, name) is getattr(api, name) for name in api.__all__)
    assert not hasattr(mlopt, "parse_source")


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("import mlopt", "mlopt.ir"),
        ("import mlopt; mlopt.run_passes(mlopt.parse('func.func @f() { return }'), 'cse')", "numpy"),
        ("from mlopt.cli.command import run; run(['examples/dsp.mlir', '--version'])", "mlopt.api"),
    ],
)
def test_nothing_loads_before_it_is_needed(code, unwanted):
    subprocess.run([sys.executable, "-c", f"{code}; import sys; assert '{unwanted}' not in sys.modules"], check=True)


def test_deep_nesting_needs_no_setting_and_leaves_none():
    depth = 190
    type = "tuple<" * depth + "i1" + ">" * depth
    text = f"func.func @main(%c: i1) {{ {'scf.if %c { ' * depth} vector.print %c : i1 {'}' * depth} return }}"
    before = sys.getrecursionlimit()
    sys.setrecursionlimit(500)
    try:
        module, printed = mlopt.parse(f"{text} func.func private @f({type})"), []
        mlopt.run_passes(module, "cse", "bufferize-pipeline")
        mlopt.execute(module, inputs=[True], output=printed.append)
        assert "".join(printed) == "1\n"
        assert type in mlopt.to_text(module)
        with pytest.raises(mlopt.DiagnosticError):
            mlopt.parse(text[:-20])
        assert sys.getrecursionlimit() == 500
        assert gc.isenabled()
    finally:
        sys.setrecursionlimit(before)


def test_execute_leaves_its_inputs_alone():
    given, printed = np.array([21, 0], np.int32), []
    assert mlopt.execute(mlopt.parse(DOUBLE), inputs=[given], output=printed.append) == [42]
    assert given.tolist() == [21, 0]
    assert "".join(printed) == "42\n"


def test_a_fault_is_located_in_the_file(tmp_path):
    (path := tmp_path / "outside.mlir").write_text(DOUBLE.replace("constant 0", "constant 2"))
    with pytest.raises(mlopt.DiagnosticError) as raised:
        mlopt.execute(mlopt.parse_file(path), inputs=[[1, 2]])
    assert str(raised.value.diagnostics[0].span) == f"{path}:4:8"


@pytest.mark.parametrize("passes", ["cse", "func.func(cse)", " builtin.module(func.func(cse))"])
def test_the_outer_op_of_a_pipeline_is_optional(passes):
    module = mlopt.parse(DOUBLE.replace("%c0 =", "%dead = arith.constant 1 : index %c0 ="))
    mlopt.run_passes(module, passes)
    assert len(module.find_all(arith.ConstantOp)) == 1


def test_an_unknown_pass_changes_nothing():
    module = mlopt.parse("%0 = arith.constant 1 : i8")
    with pytest.raises(mlopt.DiagnosticError, match="did you mean 'canonicalize'"):
        mlopt.run_passes(module, "cse", "canonicalise")
    assert module.find_all(arith.ConstantOp)


def test_invalid_ir_prints_only_in_generic_form():
    module = mlopt.parse(DOUBLE)
    (add,) = module.find_all(arith.AddIOp)
    add.move_before(add.block.first)
    for use in mlopt.verify, mlopt.to_text, mlopt.run_passes, mlopt.execute:
        with pytest.raises(mlopt.DiagnosticError, match="does not dominate"):
            use(module)
    assert '"arith.addi"' in mlopt.to_text(module, mlopt.PrintOptions(generic=True))


def test_a_pass_may_be_written_as_a_flag():
    module = mlopt.parse("func.func @f(%t: tensor<2xi8>) { return }")
    options = "bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map"
    mlopt.run_passes(module, f"--one-shot-bufferize={options}", "-cse")
    assert "@f(%arg0: memref<2xi8>)" in mlopt.to_text(module)


def test_results_are_the_callers_own():
    module = mlopt.parse("""
        func.func @f(%t: tensor<2xi8>) -> (tensor<2xi8>, tensor<2xi8>) {
          %splat = arith.constant dense<7> : tensor<2xi8>
          return %t, %splat : tensor<2xi8>, tensor<2xi8>
        }""")
    same, splat = mlopt.execute(module, "@f", [given := np.int8([1, 2])])
    same[0] = splat[0] = 0
    assert (given.tolist(), splat.tolist()) == ([1, 2], [0, 7])


@pytest.mark.parametrize(("data", "kind"), [(b"ML\xefR\x0d", "bytecode"), ("module {}".encode("utf-16"), "UTF-16")])
def test_a_file_that_is_not_text_is_named_for_what_it_is(tmp_path, data, kind):
    (path := tmp_path / "input").write_bytes(data)
    with pytest.raises(mlopt.DiagnosticError, match=f"{kind}.* which mlopt does not read"):
        mlopt.parse_file(path)


def test_a_pattern_that_could_never_match_is_refused():
    def by_number(op: 3, rewriter):
        return False

    for pattern in by_number, lambda op, rewriter: False:
        with pytest.raises(TypeError, match="must be annotated with op classes"):
            mlopt.apply_patterns(mlopt.parse(DOUBLE), pattern)


def test_a_postponed_annotation_may_name_a_local_class():
    function_class, seen = mlopt.op_class("func.func"), []

    def look(op: "function_class", rewriter):
        seen.append(op.name)
        return False

    mlopt.apply_patterns(mlopt.parse(DOUBLE), look)
    assert set(seen) == {"func.func"}


def test_every_op_has_a_class():
    module = mlopt.parse("""func.func @f(%m: memref<2xi8>) {
        linalg.add ins(%m, %m : memref<2xi8>, memref<2xi8>) outs(%m : memref<2xi8>) return }""")
    assert [op.name for op in module.find_all(mlopt.op_class("linalg.add"))] == ["linalg.add"]
    assert mlopt.op_class("arith.addi") is arith.AddIOp
    with pytest.raises(mlopt.DiagnosticError, match=r"did you mean 'linalg\.matmul'"):
        mlopt.op_class("linalg.matmull")
