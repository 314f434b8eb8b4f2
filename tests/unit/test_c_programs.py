"""Whole programs give in C what they give in the interpreter, and the flag refuses what it cannot write."""

import shutil
import subprocess
import sys

import numpy as np
import pytest

import mlopt
from mlopt.diagnostics import DiagnosticError
from mlopt.emit.program import Program
from tests.fuzz.in_c import check_seeds
from tests.fuzz.native import QUICK, WARNINGS, Case, fault, run_all

needs_compilers = pytest.mark.skipif(not (shutil.which("cc") and shutil.which("c++")), reason="needs C and C++")


def noise(*shape):
    return np.random.default_rng(sum(shape)).normal(size=shape).astype(np.float32)


def matmul(m, k, n, *inputs, **options):
    a, b, c = f"tensor<{m}x{k}xf32>", f"tensor<{k}x{n}xf32>", f"tensor<{m}x{n}xf32>"
    text = f"""func.func @main(%a: {a}, %b: {b}, %c: {c}) -> {c} {{
      %t = linalg.matmul ins(%a, %b : {a}, {b}) outs(%c : {c}) -> {c}
      %r = linalg.add ins(%t, %c : {c}, {c}) outs(%c : {c}) -> {c}
      return %r : {c}
    }}"""
    return Case(text, inputs, **options)


def sum_in_order(sizes, shape, **options):
    a, b, c = noise(*shape[:2]), noise(*shape[1:]), noise(shape[0], shape[2])
    total = c.copy()
    for k in range(shape[1]):
        total += a[:, k : k + 1] * b[k]
    return matmul(*sizes, a, b, c, wanted=[total + c], **options)


STRIDED_CONVOLUTION = """
func.func @main(%x: tensor<1x2x15x15xf32>, %w: tensor<9x2x2x2xf32>, %y: tensor<1x9x7x7xf32>) -> tensor<1x9x7x7xf32> {
  %r = linalg.conv_2d_nchw_fchw {strides = dense<2> : vector<2xi64>}
      ins(%x, %w : tensor<1x2x15x15xf32>, tensor<9x2x2x2xf32>) outs(%y : tensor<1x9x7x7xf32>) -> tensor<1x9x7x7xf32>
  return %r : tensor<1x9x7x7xf32>
}"""
LARGE_TRANSPOSE = """
func.func @main(%x: tensor<70x66xf32>) -> tensor<66x70xf32> {
  %e = tensor.empty() : tensor<66x70xf32>
  %r = linalg.transpose ins(%x : tensor<70x66xf32>) outs(%e : tensor<66x70xf32>) permutation = [1, 0]
  return %r : tensor<66x70xf32>
}"""
OVERLAPPING_OPERANDS = """
func.func @main(%x: memref<9xf32>) -> memref<9xf32> {
  %low = memref.subview %x[0] [8] [1] : memref<9xf32> to memref<8xf32, strided<[1]>>
  %high = memref.subview %x[1] [8] [1] : memref<9xf32> to memref<8xf32, strided<[1], offset: 1>>
  linalg.add ins(%low, %high : memref<8xf32, strided<[1]>>, memref<8xf32, strided<[1], offset: 1>>)
      outs(%high : memref<8xf32, strided<[1], offset: 1>>)
  return %x : memref<9xf32>
}"""
DIVIDING_MAPS = """
func.func @main(%x: tensor<3x4xf32>, %y: tensor<12xf32>) -> tensor<12xf32> {
  %r = linalg.generic {iterator_types = ["parallel"],
      indexing_maps = [affine_map<(i) -> (i floordiv 4, (11 - i) mod 4)>, affine_map<(i) -> (i)>]}
      ins(%x : tensor<3x4xf32>) outs(%y : tensor<12xf32>) {
  ^bb0(%a: f32, %b: f32):
    linalg.yield %a : f32
  } -> tensor<12xf32>
  return %r : tensor<12xf32>
}"""
SOFTMAX_AND_PACK = """
func.func @main(%x: tensor<5x6xf32>) -> (tensor<3x2x2x4xf32>, tensor<5x6xf32>) {
  %pad = arith.constant 7.0 : f32
  %s = linalg.softmax dimension(0) ins(%x : tensor<5x6xf32>) outs(%x : tensor<5x6xf32>) -> tensor<5x6xf32>
  %e = tensor.empty() : tensor<3x2x2x4xf32>
  %p = linalg.pack %s padding_value(%pad : f32) inner_dims_pos = [0, 1] inner_tiles = [2, 4] into %e
      : tensor<5x6xf32> -> tensor<3x2x2x4xf32>
  %u = linalg.unpack %p inner_dims_pos = [0, 1] inner_tiles = [2, 4] into %x : tensor<3x2x2x4xf32> -> tensor<5x6xf32>
  return %p, %u : tensor<3x2x2x4xf32>, tensor<5x6xf32>
}"""
CARRIED_BUFFERS = """
func.func @main(%x: memref<4xf32>) -> memref<4xf32> {
  %last:2 = affine.for %i = 0 to 7 iter_args(%a = %x, %b = %x) -> (memref<4xf32>, memref<4xf32>) {
    %c = memref.alloc() : memref<4xf32>
    linalg.copy ins(%b : memref<4xf32>) outs(%c : memref<4xf32>)
    linalg.add ins(%a, %c : memref<4xf32>, memref<4xf32>) outs(%c : memref<4xf32>)
    affine.yield %b, %c : memref<4xf32>, memref<4xf32>
  }
  return %last#0 : memref<4xf32>
}"""
RECURSION_AND_BRANCHES = """
memref.global "private" @calls : memref<i32> = dense<100>
func.func private @fibonacci(%n: i32) -> i32 {
  %one = arith.constant 1 : i32
  %calls = memref.get_global @calls : memref<i32>
  %before = memref.atomic_rmw addi %one, %calls[] : (i32, memref<i32>) -> i32
  cf.switch %n : i32, [default: ^deeper, 0: ^done(%n : i32), 1: ^done(%one : i32)]
^done(%result: i32):
  return %result : i32
^deeper:
  %m = arith.subi %n, %one : i32
  %l = arith.subi %m, %one : i32
  %a = call @fibonacci(%m) : (i32) -> i32
  %b = call @fibonacci(%l) : (i32) -> i32
  %sum = arith.addi %a, %b : i32
  cf.br ^done(%sum : i32)
}
func.func @main(%n: i32) -> (i32, memref<i32>) {
  %r = call @fibonacci(%n) : (i32) -> i32
  %calls = memref.get_global @calls : memref<i32>
  return %r, %calls : i32, memref<i32>
}"""
COUNTER_AT_ITS_LIMIT = """
func.func @main(%from: i32, %to: i32, %step: i32) -> (i32, i32) {
  %r:2 = scf.for %i = %from to %to step %step iter_args(%a = %step, %b = %to) -> (i32, i32) : i32 {
    %c = arith.xori %a, %i : i32
    scf.yield %b, %c : i32, i32
  }
  return %r#0, %r#1 : i32, i32
}"""
VECTORS = """
func.func @main(%x: tensor<3x5xf32>, %n: index) -> (tensor<3x5xf32>, f32) {
  %c0 = arith.constant 0 : index
  %pad = arith.constant 2.0 : f32
  %v = vector.transfer_read %x[%c0, %n], %pad : tensor<3x5xf32>, vector<4x4xf32>
  %t = vector.transpose %v, [1, 0] : vector<4x4xf32> to vector<4x4xf32>
  %p = vector.contract {iterator_types = ["parallel", "parallel", "reduction"], indexing_maps = [
      affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>]}
      %v, %t, %v : vector<4x4xf32>, vector<4x4xf32> into vector<4x4xf32>
  %row = vector.extract %p[1] : vector<4xf32> from vector<4x4xf32>
  %sums = vector.multi_reduction <add>, %p, %row [0] : vector<4x4xf32> to vector<4xf32>
  %outer = vector.outerproduct %row, %sums, %t : vector<4xf32>, vector<4xf32>
  %with = vector.insert %sums, %outer[2] : vector<4xf32> into vector<4x4xf32>
  %flat = vector.shape_cast %with : vector<4x4xf32> to vector<2x8xf32>
  %part = vector.extract_strided_slice %flat {offsets = [0, 3], sizes = [2, 2], strides = [1, 1]}
      : vector<2x8xf32> to vector<2x2xf32>
  %wide = vector.broadcast %row : vector<4xf32> to vector<4x4xf32>
  %mixed = vector.insert_strided_slice %part, %wide {offsets = [1, 0], strides = [1, 1]}
      : vector<2x2xf32> into vector<4x4xf32>
  %mask = vector.create_mask %n, %n : vector<4x4xi1>
  %w = vector.mask %mask { vector.transfer_write %mixed, %x[%c0, %n] : vector<4x4xf32>, tensor<3x5xf32> }
      : vector<4x4xi1> -> tensor<3x5xf32>
  %most = vector.reduction <maximumf>, %sums : vector<4xf32> into f32
  return %w, %most : tensor<3x5xf32>, f32
}"""


def weights():
    large = noise(300)
    large[:2] = np.nan, -np.inf
    values = {
        "300xf32": "dense_resource<blob>",
        "3xf32": "dense<[0x7FC00001, -0.0, 1.0e-45]>",
        "2xf64": "dense<[0.1, 0xFFF0000000000000]>",
        "70000xi32": "dense<1234567890>",
        "400xi24": "dense<-5>",
        "2xi64": "dense<[-9223372036854775808, 9223372036854775807]>",
        "2xui64": "dense<[0, 18446744073709551615]>",
        "2xbf16": "dense<[1.5, -2.0]>",
        "2xcomplex<f32>": "dense<[(1.0, 2.0), (3.0, -4.0)]>",
        "200xcomplex<f64>": "dense<(1.0, 2.0)>",
        "2xcomplex<f64>": "dense<(0.0, 0.0)>",
        "0xf32": "dense<>",
    }
    types = ", ".join(f"tensor<{type}>" for type in values)
    lines = [f"%w{n} = arith.constant {value} : tensor<{type}>" for n, (type, value) in enumerate(values.items())]
    body = "\n".join([*lines, f"return {', '.join(f'%w{n}' for n in range(len(values)))} : {types}"])
    blob = f'{{-# dialect_resources: {{ builtin: {{ blob: "0x04000000{large.tobytes().hex()}" }} }} #-}}'
    return Case(f"func.func @main() -> ({types}) {{\n{body}\n}}\n{blob}", [])


@pytest.fixture(scope="module")
def cases():
    counting = np.arange(9, dtype=np.float32)
    bounded = ("bound-arguments{shapes=9x40,40x21,9x21}",)
    exact = {
        "a sum with remainders": sum_in_order((7, 40, 21), (7, 40, 21)),
        "a dynamic sum": sum_in_order("???", (7, 40, 21)),
        "a bounded sum": sum_in_order("???", (5, 33, 18), flags=bounded),
        "an empty sum": sum_in_order("???", (3, 0, 2)),
        "large transpose": Case(LARGE_TRANSPOSE, [noise(70, 66)]),
        "overlapping operands": Case(OVERLAPPING_OPERANDS, [counting], wanted=[counting.cumsum()]),
        "dividing maps": Case(DIVIDING_MAPS, [noise(3, 4), noise(12)]),
        "carried buffers": Case(CARRIED_BUFFERS, [counting[:4]], wanted=[21 * counting[:4]]),
        "recursion": Case(RECURSION_AND_BRANCHES, [np.int32(9)]),
        "a counter at its limit": Case(COUNTER_AT_ITS_LIMIT, np.array([2**31 - 20, 2**31 - 1, 8], np.int32)),
        "weights": weights(),
    }
    close = {
        "strided convolution": Case(STRIDED_CONVOLUTION, [noise(1, 2, 15, 15), noise(9, 2, 2, 2), noise(1, 9, 7, 7)]),
        "softmax and pack": Case(SOFTMAX_AND_PACK, [noise(5, 6)]),
        "vectors": Case(VECTORS, [noise(3, 5), np.int64(3)]),
    }
    return exact, close, sum_in_order("???", (10, 2, 2), flags=bounded)


@needs_compilers
def test_programs_keep_their_meaning(cases):
    exact, close, over_its_bound = cases
    *outcomes, refusal = run_all([*exact.values(), *close.values(), over_its_bound], QUICK, as_cpp_too=True)
    pairs = zip((exact | close).items(), outcomes, strict=True)
    faults = {name: fault(case, outcome, 1e-5 * (name in close)) for (name, case), outcome in pairs}
    assert not {name: text for name, text in faults.items() if text}
    header = b"".join(Program(over_its_bound.module, "model").header()).decode()
    assert f"/* Code {refusal.status}: dimension 0 of argument 0 is over its bound of 9 */" in header
    assert "arena_bytes" not in header


@needs_compilers
def test_random_programs_keep_their_meaning():
    assert [verdict for _, verdict, _ in check_seeds(range(2), ["cc", "-std=c99"])] == ["right"] * 2


def main_of(body, signature="()"):
    return f"func.func @main{signature} {{\n{body}\nreturn\n}}"


COPY = "%g = memref.get_global @g : memref<2xf32>\nmemref.copy %g, %x : memref<2xf32> to memref<2xf32>"
READS_GLOBAL = main_of(COPY, "(%x: memref<2xf32>)")
DATA_SIZED = """%n = memref.load %x[] : memref<index>
%a = memref.alloc(%n) : memref<?xindex>
memref.store %n, %a[%n] : memref<?xindex>
%m = memref.load %a[%n] : memref<?xindex>
memref.store %m, %x[] : memref<index>"""


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        (main_of("vector.print %x : i32", "(%x: i32)"), 2, "'vector.print' op cannot be written as C"),
        (main_of("", "(%x: i65)"), 1, "C has no type for 'i65'"),
        (main_of("", "(%x: memref<4xf32, strided<[2]>>)"), 1, "must be dense and row-major"),
        (main_of("", "(%x: memref<*xf32>)"), 1, "C has no type for 'memref<*xf32>'"),
        (main_of("call @f() : () -> ()") + "func.func private @f()", 2, "@f has no body"),
        (main_of(DATA_SIZED, "(%x: memref<index>)"), 3, "no place in the arena, since its size depends on data"),
        ("memref.global @g : memref<2xf32>\n" + READS_GLOBAL, 1, "@g has no data"),
        ("memref.global @g : memref<2xf32> = dense_resource<w>\n" + READS_GLOBAL, 1, "the weight 'w' has no data"),
    ],
)
def test_what_c_cannot_hold_is_an_error_at_its_op(text, line, message):
    module = mlopt.parse(text)
    with pytest.raises(DiagnosticError) as caught:
        mlopt.run_passes(module, "prepare-for-c")
        Program(module, "model")
    (error,) = caught.value.diagnostics
    assert message in error.message
    assert error.span.line == line


def command(folder, text, *flags):
    (folder / "in.mlir").write_text(text)
    words = [sys.executable, "-m", "mlopt", "in.mlir", *flags]
    return subprocess.run(words, cwd=folder, capture_output=True, text=True)


@needs_compilers
def test_names_and_locations_stay_text(tmp_path):
    evil = r"*/ #error ??/\0A/* \E2\80\AE\\"
    function = """func.func @"{name}"(%x: memref<2xi1>, %ok: i1) {{
      cf.assert %ok, "{evil}"
      %g = memref.get_global @"g{evil}" : memref<2xi1>
      memref.copy %g, %x : memref<2xi1> to memref<2xi1> loc("{evil}":1:1)
      return
    }}"""
    text = "\n".join(
        function.format(name=name, evil=evil) for name in ("t", "a.b", "a-b", "A_B", "a_b_arena_bytes", evil)
    )
    text += f'\nmemref.global "private" constant @"g{evil}" : memref<2xi1> = dense<true>'
    done = command(tmp_path, text, "--emit-c=int32.c")
    assert done.stdout + done.stderr == ""
    subprocess.run(["cc", "-std=c99", *WARNINGS, "-c", "int32.c"], cwd=tmp_path, check=True)
    declared = [
        line[4 : line.index("(")] for line in (tmp_path / "int32.h").read_text().splitlines() if line[:4] == "int "
    ]
    assert declared == [
        "int32_t_2",
        "int32_a_b",
        "int32_a_b_2",
        "int32_A_B_3",
        "int32_a_b_arena_bytes_2",
        "int32_error",
    ]


def test_a_limit_holds_for_the_whole_arena_and_a_failure_changes_no_file(tmp_path):
    (tmp_path / "model.c").write_text("old")
    done = command(tmp_path, CARRIED_BUFFERS, "--plan-memory=limit=40", "--emit-c=model.c")
    assert "needs 48 bytes in C, over the limit of 40" in done.stderr
    assert (tmp_path / "model.c").read_text() == "old"
    assert not (tmp_path / "model.h").exists()


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--emit-c=model.h"], "must end in .c"),
        (['--emit-c=a"b.c'], "cannot include a header"),
        (["--emit-c=model.c", "-o", "model.h"], "would overwrite"),
    ],
)
def test_a_bad_name_is_refused(tmp_path, flags, message):
    assert message in command(tmp_path, main_of(""), *flags).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["in.mlir"]
