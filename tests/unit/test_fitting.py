"""`--fit-memory` on whole models, under limits, and in the report."""

import json
import re
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path

import pytest

import mlopt
from mlopt.diagnostics import DiagnosticError
from mlopt.dialects.func.ops import FuncOp
from mlopt.dialects.scf.ops import ForOp
from mlopt.fitting.costs import total, work_of
from mlopt.fitting.estimate import estimates_of
from mlopt.fitting.floor import footprint_floor
from mlopt.fitting.fuse import fuse_for_memory
from mlopt.fitting.recompute import recompute_for_memory
from mlopt.fitting.tiling import cover
from mlopt.fitting.tiling.repeats import Repeats
from mlopt.fitting.tiling.tiler import Allowance, Tiler
from mlopt.memory.reports.memory import accounts_of
from mlopt.passes.manager import run_pipeline
from mlopt.passes.pipeline import Pipeline
from tests.fuzz.fitting import check_graph

RESNET = Path(__file__).parents[2] / "examples/resnet.mlir"

BATCH = """
func.func @main(%x: tensor<2x64x4xf32>, %up: tensor<2x4x64xf32>, %down: tensor<2x64x4xf32>, %sum: tensor<f32>)
    -> tensor<f32> {
  %zero = arith.constant 0.0 : f32
  %e = tensor.empty() : tensor<2x64x64xf32>
  %z = linalg.fill ins(%zero : f32) outs(%e : tensor<2x64x64xf32>) -> tensor<2x64x64xf32>
  %h = linalg.batch_matmul ins(%x, %up : tensor<2x64x4xf32>, tensor<2x4x64xf32>)
    outs(%z : tensor<2x64x64xf32>) -> tensor<2x64x64xf32>
  %r = linalg.reduce { arith.addf } ins(%h : tensor<2x64x64xf32>) outs(%sum : tensor<f32>) dimensions = [0, 1, 2]
  return %r : tensor<f32>
}
"""
CALLER = """
func.func @outer(%x: tensor<2x64x4xf32>, %up: tensor<2x4x64xf32>, %sum: tensor<f32>)
    -> (tensor<f32>, tensor<2x64x4xf32>) {
  %y = math.exp %x : tensor<2x64x4xf32>
  %r = call @main(%y, %up, %y, %sum)
    : (tensor<2x64x4xf32>, tensor<2x4x64xf32>, tensor<2x64x4xf32>, tensor<f32>) -> tensor<f32>
  return %r, %y : tensor<f32>, tensor<2x64x4xf32>
}
"""
CACHE = """
func.func @main(%cache: tensor<1024xf32>, %new: tensor<4xf32>) -> tensor<1024xf32> {
  %r = tensor.insert_slice %new into %cache[8] [4] [1] : tensor<4xf32> into tensor<1024xf32>
  return %r : tensor<1024xf32>
}
"""
SLICES = """
func.func @main(%x: tensor<16x4xf32>, %w: tensor<4x128xf32>, %sum: tensor<f32>) -> tensor<f32> {
  %zero = arith.constant 0.0 : f32
  %e = tensor.empty() : tensor<16x128xf32>
  %z = linalg.fill ins(%zero : f32) outs(%e : tensor<16x128xf32>) -> tensor<16x128xf32>
  %both = linalg.matmul ins(%x, %w : tensor<16x4xf32>, tensor<4x128xf32>)
    outs(%z : tensor<16x128xf32>) -> tensor<16x128xf32>
  %a = tensor.extract_slice %both[0, 0] [16, 64] [1, 1] : tensor<16x128xf32> to tensor<16x64xf32>
  %b = tensor.extract_slice %both[0, 64] [16, 64] [1, 1] : tensor<16x128xf32> to tensor<16x64xf32>
  %s = linalg.reduce { arith.addf } ins(%a : tensor<16x64xf32>) outs(%sum : tensor<f32>) dimensions = [0, 1]
  %t = linalg.reduce { arith.addf } ins(%b : tensor<16x64xf32>) outs(%s : tensor<f32>) dimensions = [0, 1]
  return %t : tensor<f32>
}
"""


def fitted(text, *passes):
    module = mlopt.parse(text)
    mlopt.run_passes(module, *passes)
    return module


def footprint(text, *front):
    return max(it.footprint() for it in accounts_of(fitted(text, *front, "--bufferize-pipeline", "--plan-memory")))


def test_random_graphs_keep_their_bits_and_their_limits():
    seen = set().union(*map(check_graph, range(10)))
    assert seen >= {"carried halo", "several outputs", "cut sum", "tiled for a limit"}


def test_a_cnn_shrinks_fivefold_with_no_extra_work():
    text = RESNET.read_text()
    module = fitted(text, "--fit-memory=extra-work=0")
    assert total(work_of, module) == total(work_of, mlopt.parse(text))
    assert footprint(mlopt.to_text(module)) * 5 < footprint(text)


def test_tiles_are_cut_again_when_one_dimension_is_too_short():
    loops = fitted(BATCH, "--fit-memory").find_all(ForOp)
    assert any(isinstance(loop.parent, ForOp) for loop in loops)


def test_slices_of_one_product_are_computed_apart():
    assert "16x128" not in mlopt.to_text(fitted(SLICES, "--fit-memory=limit=4200"))


def test_a_callee_that_fits_shrinks_for_its_caller():
    limit = footprint(BATCH)
    assert footprint(BATCH + CALLER) > limit
    assert footprint(BATCH + CALLER, f"--fit-memory=limit={limit}") <= limit


def test_a_refusal_changes_nothing_and_names_a_limit_that_holds():
    module = mlopt.parse(BATCH)
    before = mlopt.to_text(module)
    with pytest.raises(DiagnosticError, match="does not fit in 16 bytes") as refusal:
        mlopt.run_passes(module, "--fit-memory=limit=16")
    assert mlopt.to_text(module) == before
    least = int(re.search(r"found is (\d+)", str(refusal.value))[1])
    assert footprint(BATCH, f"--fit-memory=limit={least}") == least


def test_it_expects_the_options_of_later_passes():
    fitted(CACHE, "--fit-memory=limit=0", "--bufferize-pipeline=donate-arguments")
    with pytest.raises(DiagnosticError, match="found is 4096 bytes"):
        fitted(CACHE, "--fit-memory=limit=0", "--bufferize-pipeline")


def test_what_cannot_be_bufferized_is_still_fitted():
    text = BATCH.replace("  return", '  "other.op"(%r) : (tensor<f32>) -> ()\n  return')
    module = mlopt.parse(text, allow_unregistered=True)
    mlopt.run_passes(module, "--fit-memory")
    assert module.find_all(ForOp)


def test_every_new_op_has_the_place_of_an_old_one():
    module = fitted(BATCH, "--fit-memory")
    assert {op.loc.span.line for op in module.walk() if op.name == "linalg.batch_matmul"} == {7}
    assert all(op.loc.span for loop in module.find_all(ForOp) for op in loop.walk())


def test_the_report_says_what_was_done_and_saved(tmp_path):
    command = [
        sys.executable,
        "-m",
        "mlopt",
        RESNET,
        "--fit-memory=limit=16384",
        "--bufferize-pipeline",
        "--plan-memory",
    ]
    subprocess.run([*command, f"--memory-report={tmp_path / 'r.json'}"], check=True, capture_output=True)
    (function,) = json.loads((tmp_path / "r.json").read_text())["functions"]
    fitting = function["fitting"]
    assert fitting["before"]["bytes"] == footprint(RESNET.read_text())
    assert fitting["after"]["bytes"] == function["footprint_bytes"] <= 16384
    assert {change["kind"] for change in fitting["changes"]} == {"tiled", "fused"}
    table = subprocess.run([*command, "--memory-report"], check=True, capture_output=True, text=True).stderr
    assert re.search(r"saved .* footprint from 40.1 KiB to", table)


def test_no_version_is_kept_that_could_not_be_bufferized():
    """Delaying the transposed read of %dest until after the write would be a conflict that no copy may resolve."""
    text = """
    func.func @main(%dest: tensor<8x8xf32>, %x: tensor<8x8xf32>) -> (tensor<8x8xf32>, tensor<8x8xf32>) {
      %e = tensor.empty() : tensor<8x8xf32>
      %old = linalg.transpose ins(%dest : tensor<8x8xf32>) outs(%e : tensor<8x8xf32>) permutation = [1, 0]
      %new = bufferization.materialize_in_destination %x in %dest
        : (tensor<8x8xf32>, tensor<8x8xf32>) -> tensor<8x8xf32>
      %sum = arith.addf %old, %new : tensor<8x8xf32>
      return %sum, %new : tensor<8x8xf32>, tensor<8x8xf32>
    }"""
    assert footprint(text, "--fit-memory") <= footprint(text)
    assert "linalg.transpose" in mlopt.to_text(fitted(text, "--fit-memory"))


def test_a_stencil_keeps_one_temporary_instead_of_copying_what_it_reads():
    text = """
    func.func @main(%grid: tensor<66xf32> {tf.aliasing_output = 0 : i32}) -> tensor<66xf32> {
      %left = tensor.extract_slice %grid[0] [64] [1] : tensor<66xf32> to tensor<64xf32>
      %right = tensor.extract_slice %grid[2] [64] [1] : tensor<66xf32> to tensor<64xf32>
      %sum = arith.addf %left, %right : tensor<64xf32>
      %new = tensor.insert_slice %sum into %grid[1] [64] [1] : tensor<64xf32> into tensor<66xf32>
      return %new : tensor<66xf32>
    }"""
    assert mlopt.to_text(fitted(text, "--bufferize-pipeline")).count("memref.copy") == 1
    assert footprint(text) == 256


def test_a_tensor_that_fusion_rewrote_keeps_its_size_at_the_bounds():
    text = """
    func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> {
      %a = math.exp %x : tensor<?xf32>
      %b = math.exp %a : tensor<?xf32>
      %c = math.exp %b : tensor<?xf32>
      return %c : tensor<?xf32>
    }"""
    lowering = "--convert-elementwise-to-linalg=empty-destinations"
    module = fitted(text, "--bound-arguments=shapes=1000", lowering, "--resolve-shaped-type-result-dims")
    assert [gone.bytes for gone in fuse_for_memory(module.find_all(FuncOp)[0])] == [4000, 4000]


@pytest.mark.parametrize(("data", "floor"), [("dense_resource<elided>", 64), ("dense<1.0>", 0)])
def test_the_floor_counts_only_transposes_that_cannot_be_folded(data, floor):
    text = f"""
    func.func @main() -> tensor<2x8xf32> {{
      %weights = arith.constant {data} : tensor<8x2xf32>
      %e = tensor.empty() : tensor<2x8xf32>
      %t = linalg.transpose ins(%weights : tensor<8x2xf32>) outs(%e : tensor<2x8xf32>) permutation = [1, 0]
      return %t : tensor<2x8xf32>
    }}"""
    assert footprint_floor(mlopt.parse(text).find_all(FuncOp)[0]) == floor <= footprint(text)


@pytest.mark.parametrize(
    ("visibility", "read", "floor"),
    [
        ("", "linalg.reduce { arith.addf } ins(%big : !big) outs(%zeros : !row) dimensions = [0]", 4096 + 128),
        ("private", "linalg.reduce { arith.addf } ins(%big : !big) outs(%zeros : !row) dimensions = [0]", 4096),
        ("", "tensor.extract_slice %big[0, 0] [1, 32] [1, 1] : !big to !row", 4096),
        ("private", "tensor.extract_slice %big[0, 0] [1, 32] [1, 1] : !big to !row", 0),
    ],
)
def test_the_floor_adds_a_result_only_if_it_surely_lies_beside_the_arena(visibility, read, floor):
    text = f"""
    !big = tensor<32x32xf32>
    !row = tensor<32xf32>
    func.func {visibility} @main(%x: f32) -> !row {{
      %e = tensor.empty() : !big
      %z = linalg.fill ins(%x : f32) outs(%e : !big) -> !big
      %w = arith.constant dense<1.0> : !big
      %big = linalg.matmul ins(%w, %w : !big, !big) outs(%z : !big) -> !big
      %f = tensor.empty() : !row
      %zeros = linalg.fill ins(%x : f32) outs(%f : !row) -> !row
      %r = {read}
      return %r : !row
    }}"""
    assert footprint_floor(mlopt.parse(text).find_all(FuncOp)[0]) == floor <= footprint(text)


@pytest.mark.parametrize(
    ("later", "is_skipped"),
    [("bufferize-pipeline,plan-memory", True), ("cse,bufferize-pipeline", False), ("lower-front-ends", False)],
)
def test_the_measured_copy_stands_only_for_the_very_passes_that_made_it(later, is_skipped):
    module, pipeline, ran = mlopt.parse(BATCH), Pipeline("builtin.module", []), []
    pipeline.extend(f"fit-memory,{later}")
    run_pipeline(pipeline, module, [lambda step, *_: nullcontext(ran.append(step))], skips_rehearsed=True)
    steps = pipeline.all_steps
    assert ran == ([steps[0], steps[-1]] if is_skipped else steps)
    assert mlopt.to_text(module) == mlopt.to_text(fitted(BATCH, "--fit-memory", later))


def test_a_flag_that_watches_the_passes_sees_them_all():
    flags = ["--fit-memory", "--bufferize-pipeline", "--mlir-print-ir-after=one-shot-bufferize"]
    done = subprocess.run([sys.executable, "-m", "mlopt", *flags], input=BATCH, capture_output=True, text=True)
    assert "IR Dump After OneShotBufferize" in done.stderr


def test_repeated_layers_are_searched_once_and_get_the_same_loops(monkeypatch):
    def least():
        chains.clear()
        return Tiler(estimates).least(Allowance()), len(chains)

    layer = """
      %h{i} = linalg.matmul ins(%v{i}, %up : !narrow, tensor<4x64xf32>) outs(%wide : !wide) -> !wide
      %d{i} = linalg.matmul ins(%h{i}, %down : !wide, tensor<64x4xf32>) outs(%v{skip} : !narrow) -> !narrow
      %v{next} = linalg.softmax dimension(0) ins(%d{i} : !narrow) outs(%d{i} : !narrow) -> !narrow"""
    # One layer adds an earlier tensor than the others do, though the types are the same.
    text = f"""
    !narrow = tensor<64x4xf32>
    !wide = tensor<64x64xf32>
    func.func @main(%v0: !narrow, %up: tensor<4x64xf32>, %down: tensor<64x4xf32>, %x: f32) -> !narrow {{
      %e = tensor.empty() : !wide
      %wide = linalg.fill ins(%x : f32) outs(%e : !wide) -> !wide
      {"".join(layer.format(i=i, next=i + 1, skip=i - (i == 10)) for i in range(20))}
      return %v20 : !narrow
    }}"""
    estimates, chains, chain = estimates_of(mlopt.parse(text).find_all(FuncOp)[0]), [], cover.Chain
    monkeypatch.setattr(cover, "Chain", lambda *arguments: chains.append(None) or chain(*arguments))
    tiling, grown = least()
    monkeypatch.setattr(Repeats, "find", lambda *_: None)
    wanted, grown_for_each = least()
    assert tiling == wanted
    assert grown * 2 < grown_for_each


def test_tiles_that_divide_their_extent_are_preferred():
    text = BATCH.replace("2x", "1x")
    (estimate,) = estimates = estimates_of(mlopt.parse(text).find_all(FuncOp)[0])
    # A third of the rows would fit.
    ((loop,),) = Tiler(estimates).within(estimate.estimate.peak * 0.36).choices
    assert loop.size == 16


def test_a_tensor_is_computed_again_after_every_peak():
    layer = """
      %big{i} = linalg.broadcast ins(%v{i} : !row) outs(%wide : !big) dimensions = [0]
      %sum{i} = linalg.reduce {{ arith.addf }} ins(%big{i} : !big) outs(%v{i} : !row) dimensions = [0]
      %v{next} = linalg.add ins(%sum{i}, %mask : !row, !row) outs(%sum{i} : !row) -> !row"""
    text = f"""
    !big = tensor<4x32xf32>
    !row = tensor<32xf32>
    func.func @main(%v0: !row, %x: tensor<f32>) -> !row {{
      %wide = tensor.empty() : !big
      %e = tensor.empty() : !row
      %mask = linalg.broadcast ins(%x : tensor<f32>) outs(%e : !row) dimensions = [0]
      {"".join(layer.format(i=i, next=i + 1) for i in range(8))}
      return %v8 : !row
    }}"""
    assert len(recompute_for_memory(mlopt.parse(text).find_all(FuncOp)[0], 0)) == 7


def test_a_long_chain_stays_one_loop_if_two_would_need_a_tensor_between_them():
    rows, weights = "tensor<64x8xf32>", "tensor<8x8xf32>"
    layers = "".join(
        f"%v{i + 1} = linalg.matmul ins(%v{i}, %w : {rows}, {weights}) outs(%zeros : {rows}) -> {rows}\n"
        for i in range(40)
    )
    text = f"""
    func.func @main(%v0: {rows}, %w: {weights}) -> {rows} {{
      %zero = arith.constant 0.0 : f32
      %e = tensor.empty() : {rows}
      %zeros = linalg.fill ins(%zero : f32) outs(%e : {rows}) -> {rows}
      {layers}
      return %v40 : {rows}
    }}"""
    assert len(fitted(text, "--fit-memory=limit=2600").find_all(ForOp)) == 1


def test_the_figure_in_a_refusal_does_not_depend_on_the_refused_limit():
    """Under its first limit, this graph has a version that no other limit leads to."""
    assert "tiled for a limit" in check_graph(2550)
