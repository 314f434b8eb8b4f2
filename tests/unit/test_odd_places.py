"""Passes on dead blocks, graph regions, nested modules and code under a guard."""

import contextlib

import pytest

from mlopt.diagnostics import DiagnosticError, Source
from mlopt.passes.manager import run_pipeline
from mlopt.passes.table import PASSES
from mlopt.syntax import parse_source, print_op
from mlopt.syntax.print_options import PrintOptions
from mlopt.verifier import verify
from tests.fuzz.check import check
from tests.fuzz.groups import pipeline_of


def after(text, *flags, options=None):
    module = parse_source(Source(text, "input.mlir"), allow_unregistered=True)
    verify(module)
    run_pipeline(pipeline_of(flags), module)
    return print_op(module, options)


CYCLES = """
  %a = arith.addi %b, %c : index
  %b = arith.addi %a, %c : index
  %p = affine.apply affine_map<(d0) -> (d0 + 1)>(%p)
  %wide = memref.cast %narrow : memref<4xf32> to memref<?xf32>
  %narrow = memref.cast %wide : memref<?xf32> to memref<4xf32>
  %part = memref.subview %part[0] [4] [1] : memref<4xf32> to memref<4xf32>
  %new = memref.alloc() : memref<4xf32>
  memref.copy %new, %narrow : memref<4xf32> to memref<4xf32>
  %x = memref.load %part[%a] : memref<4xf32>
  memref.store %x, %wide[%p] : memref<?xf32>
"""
ONE = "%c = arith.constant 1 : index"


@pytest.mark.parametrize(
    "text", [f"func.func @f() {{ {ONE} return ^dead: {CYCLES} cf.br ^dead }}", ONE + CYCLES], ids=["dead", "graph"]
)
def test_every_pass_ends_on_values_that_depend_on_themselves(text):
    assert "arith.addi" in after(text, "--loop-invariant-code-motion")
    for flag in PASSES:
        # A pass may refuse such input; a crash is a PassCrashError.
        with contextlib.suppress(DiagnosticError):
            after(text, flag)


@pytest.mark.parametrize("order", ["top-down=true", "top-down=false"])
@pytest.mark.parametrize("latch_first", [False, True])
def test_a_loop_of_blocks_that_is_cut_off_goes(order, latch_first):
    blocks = [
        "^head(%n: i32): %more = arith.cmpi slt, %n, %x : i32 cf.cond_br %more, ^latch, ^done",
        "^latch: %half = arith.addi %n, %one : i32 %next = arith.addi %half, %one : i32 cf.br ^head(%next : i32)",
    ]
    text = f"""func.func @f(%x: i32) -> i32 {{
      %never = arith.constant false
      %one = arith.constant 1 : i32
      cf.cond_br %never, ^head(%x : i32), ^done
      {" ".join(blocks[::-1] if latch_first else blocks)}
      ^done: return %x : i32
    }}"""
    assert "-> i32 {\n    return %arg0 : i32\n  }" in after(text, f"--canonicalize={order} test-convergence")


def test_a_constant_loses_its_location_only_when_it_leaves_its_block():
    text = """func.func @f(%x: i32) {
      vector.print %x : i32
      %near = arith.constant 3 : i32 loc("near")
      affine.for %i = 0 to 2 {
        %far = arith.constant 4 : i32 loc("far")
        vector.print %near : i32
        vector.print %far : i32
      }
      return
    }"""
    output = after(text, "--canonicalize", options=PrintOptions(debuginfo=True, local_scope=True))
    assert 'arith.constant 3 : i32 loc("near")' in output
    assert "arith.constant 4 : i32 loc(unknown)" in output


NESTED = """module { module @device {
  func.func @f(%t: tensor<8xf32>, %x: f32) -> tensor<8xf32> {
    %empty = tensor.empty() : tensor<4xf32>
    %part = linalg.fill ins(%x : f32) outs(%empty : tensor<4xf32>) -> tensor<4xf32>
    %whole = tensor.insert_slice %part into %t[0] [4] [1] : tensor<4xf32> into tensor<8xf32>
    return %whole : tensor<8xf32>
  }
} }"""


@pytest.mark.parametrize("flag", ["--one-shot-bufferize=bufferize-function-boundaries", "--eliminate-empty-tensors"])
def test_a_nested_module_is_left_alone(flag):
    assert after(NESTED, flag) == after(NESTED)


def test_the_pipeline_bufferizes_nested_modules():
    output = after(NESTED, "--bufferize-pipeline")
    assert "tensor" not in output
    assert "outs(%subview" in output


def test_no_tensor_is_computed_in_the_place_of_an_insertion_that_does_not_run():
    text = """func.func @main(%t: tensor<8xi32>, %x: i32, %fits: i1) -> tensor<8xi32> {
      %near = arith.constant 2 : index
      %far = arith.constant 100 : index
      %at = arith.select %fits, %near, %far : index
      %empty = tensor.empty() : tensor<4xi32>
      %part = linalg.fill ins(%x : i32) outs(%empty : tensor<4xi32>) -> tensor<4xi32>
      %result = scf.if %fits -> tensor<8xi32> {
        %whole = tensor.insert_slice %part into %t[%at] [4] [1] : tensor<4xi32> into tensor<8xi32>
        scf.yield %whole : tensor<8xi32>
      } else {
        scf.yield %t : tensor<8xi32>
      }
      return %result : tensor<8xi32>
    }"""
    assert check(text, ["--eliminate-empty-tensors"]) is None
    assert "extract_slice" in after(text.replace("%t[%at]", "%t[2]"), "--eliminate-empty-tensors")


@pytest.mark.parametrize(
    ("op", "option", "trips", "is_hoisted"),
    [
        ("alloca", "", "%n", False),
        ("alloca", "", "2", True),
        ("alloc", "prove-sizes", "%n", False),
        ("alloc", "prove-sizes", "2", True),
        ("alloc", "", "%n", True),
    ],
)
def test_hoisting_a_size_that_may_be_negative(op, option, trips, is_hoisted):
    text = f"""func.func @f(%n: index, %size: index) {{
      affine.for %i = 0 to {trips} {{ %buffer = memref.{op}(%size) : memref<?xf32> }}
      return
    }}"""
    output = after(text, f"--buffer-loop-hoisting={option}")
    assert (output.index("memref.alloc") < output.index("affine.for")) is is_hoisted


@pytest.mark.parametrize("order", ["bottom-up", "top-down"])
def test_a_payload_does_not_work_in_the_buffer_of_its_own_result(order):
    text = """func.func @main(%x: index) -> tensor<2xindex> {
      %empty = tensor.empty() : tensor<2xindex>
      %result = linalg.map outs(%empty : tensor<2xindex>) (%old: index) {
        %i = linalg.index 0 : index
        %scratch = linalg.fill ins(%x : index) outs(%empty : tensor<2xindex>) -> tensor<2xindex>
        %element = tensor.extract %scratch[%i] : tensor<2xindex>
        %square = arith.muli %element, %element : index
        %sum = arith.addi %square, %element : index
        linalg.yield %sum : index
      }
      return %result : tensor<2xindex>
    }"""
    assert check(text, [f"--one-shot-bufferize=bufferize-function-boundaries analysis-heuristic={order}"]) is None


def test_a_tiled_loop_reads_only_its_own_part_of_a_shared_output():
    text = """func.func @main(%t: tensor<2xi32>) -> tensor<2xi32> {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %result = gml_st.loop (%i) = (%c0) to (%c1) step (%c1) ins (%in = %t: tensor<2xi32>)
          outs (%out = %t: tensor<2xi32>) {
        %rows = scf.forall (%row) in (2) shared_outs(%shared = %in) -> tensor<2xi32> {
          %part = tensor.extract_slice %shared[%row] [1] [1] : tensor<2xi32> to tensor<1xi32>
          scf.forall.in_parallel {
            tensor.parallel_insert_slice %part into %shared[%row] [1] [1] : tensor<1xi32> into tensor<2xi32>
          }
        }
        gml_st.yield %rows : tensor<2xi32>
      }
      return %result : tensor<2xi32>
    }"""
    assert check(text, ["--computeop-and-func-bufferize", "--gml-tiled-loop-bufferize", "--final-bufferize"]) is None
