"""The interpreter against plain Python and NumPy, and its entry points."""

import subprocess
import sys

import ml_dtypes
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mlopt.diagnostics import Source
from mlopt.interp import Unrunnable, execute
from mlopt.syntax import parse_source
from mlopt.verifier import verify


def parsed(text):
    module = parse_source(Source(text, "test.mlir"))
    verify(module)
    return module


def function(arguments, result, body):
    return parsed(f"func.func @main({arguments}) -> {result} {{\n%r = {body}\nreturn %r : {result}\n}}")


def signed(value, width):
    return (value + 2 ** (width - 1)) % 2**width - 2 ** (width - 1)


def toward_zero(a, b):
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


ON_SIGNED = {
    "addi": lambda a, b: a + b,
    "muli": lambda a, b: a * b,
    "minsi": min,
    "divsi": toward_zero,
    "remsi": lambda a, b: a - b * toward_zero(a, b),
    "floordivsi": lambda a, b: a // b,
    "ceildivsi": lambda a, b: -(-a // b),
}
ON_UNSIGNED = {
    "subi": lambda a, b: a - b,
    "maxui": max,
    "divui": lambda a, b: a // b,
    "remui": lambda a, b: a % b,
    "ceildivui": lambda a, b: -(-a // b),
    "shli": lambda a, b: a << b,
    "shrui": lambda a, b: a >> b,
}


@settings(max_examples=300)
@given(st.sampled_from([*ON_SIGNED, *ON_UNSIGNED]), st.sampled_from([1, 3, 8, 13, 32, 63, 64, 65, 128]), st.data())
def test_integers_have_exact_widths(name, width, data):
    a = data.draw(st.integers(0, 2**width - 1))
    b = data.draw(st.integers(0, width - 1) if name.startswith("sh") else st.integers(1, 2**width - 1))
    if name.endswith("divsi") and (signed(a, width), signed(b, width)) == (-(2 ** (width - 1)), -1):
        return
    wanted = ON_SIGNED[name](signed(a, width), signed(b, width)) if name in ON_SIGNED else ON_UNSIGNED[name](a, b)
    type = f"i{width}"
    body = f"%a = arith.constant {a} : {type}\n%b = arith.constant {b} : {type}\n%r = arith.{name} %a, %b : {type}"
    (got,) = execute(parsed(f"func.func @main() -> {type} {{\n{body}\nreturn %r : {type}\n}}"))
    assert int(got) % 2**width == wanted % 2**width


@pytest.mark.parametrize(
    ("mode", "wanted"),
    [
        ("to_nearest_even", [2048, -2048, 2052]),
        ("to_nearest_away", [2050, -2050, 2052]),
        ("upward", [2050, -2048, 2052]),
        ("downward", [2048, -2050, 2050]),
        ("toward_zero", [2048, -2048, 2050]),
    ],
)
def test_rounding_modes(mode, wanted):
    module = function("%x: vector<3xf32>", "vector<3xf16>", f"arith.truncf %x {mode} : vector<3xf32> to vector<3xf16>")
    assert execute(module, inputs=[[2049, -2049, 2051]])[0].tolist() == wanted


@pytest.mark.parametrize(("name", "dtype"), [("bf16", ml_dtypes.bfloat16), ("f8E5M2", ml_dtypes.float8_e5m2)])
def test_narrow_floats_round_after_each_op(name, dtype):
    type = f"memref<2x{name}>"
    body = f"linalg.mul ins(%m, %m : {type}, {type}) outs(%m : {type})\nreturn %m : {type}"
    given = np.array([1.75, 3.3], dtype)
    (got,) = execute(parsed(f"func.func @main(%m: {type}) -> {type} {{\n{body}\n}}"), inputs=[given])
    assert got.dtype == dtype
    assert got.tolist() == (given * given).tolist()


# The first size is summed in order, and the second by NumPy.
@pytest.mark.parametrize("size", [3, 37])
def test_reductions(size):
    random = np.random.default_rng(size)
    a, b, c = (random.integers(-(2**31), 2**31, shape, np.int32) for shape in [(2, size), (size, 4), (2, 4)])
    grid = "tensor<?x?xi32>"
    body = f"linalg.matmul ins(%a, %b : {grid}, {grid}) outs(%c : {grid}) -> {grid}"
    matmul = function(f"%a: {grid}, %b: {grid}, %c: {grid}", grid, body)
    assert np.array_equal(execute(matmul, inputs=[a, b, c])[0], a @ b + c)
    body = f"linalg.reduce {{ arith.maxsi }} ins(%a : {grid}) outs(%m : tensor<i32>) dimensions = [0, 1]"
    assert execute(function(f"%a: {grid}, %m: tensor<i32>", "tensor<i32>", body), inputs=[a, 0]) == [a.max()]


def test_a_convolution_takes_a_few_steps():
    image, window = np.arange(900.0).reshape(30, 30), np.arange(25.0).reshape(5, 5)
    grid = "tensor<?x?xf64>"
    body = f"linalg.conv_2d ins(%a, %b : {grid}, {grid}) outs(%c : {grid}) -> {grid}"
    module = function(f"%a: {grid}, %b: {grid}, %c: {grid}", grid, body)
    (got,) = execute(module, inputs=[image, window, np.zeros((26, 26))], max_steps=10)
    assert np.array_equal(got, (np.lib.stride_tricks.sliding_window_view(image, (5, 5)) * window).sum((2, 3)))


def test_a_payload_with_a_branch_runs_point_by_point():
    body = """linalg.map ins(%t : tensor<3xi32>) outs(%t : tensor<3xi32>) (%x: i32, %old: i32) {
      %zero = arith.constant 0 : i32
      %hundred = arith.constant 100 : i32
      %is_zero = arith.cmpi eq, %x, %zero : i32
      %y = scf.if %is_zero -> i32 { scf.yield %zero : i32 } else {
        %q = arith.divsi %hundred, %x : i32
        scf.yield %q : i32
      }
      linalg.yield %y : i32
    }"""
    module = function("%t: tensor<3xi32>", "tensor<3xi32>", body)
    assert execute(module, inputs=[[5, 0, -3]])[0].tolist() == [
        20,
        0,
        -33,
    ]


def test_softmax():
    type = "tensor<2x2xf32>"
    module = function(f"%t: {type}", type, f"linalg.softmax dimension(1) ins(%t : {type}) outs(%t : {type}) -> {type}")
    assert np.allclose(
        execute(module, inputs=[np.log([[1, 3], [5, 5]]) + 50])[0], [[0.25, 0.75], [0.5, 0.5]], atol=1e-5
    )


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ([], "takes 1 inputs, but 0 were given"),
        ([[1, 2, 3]], "input 0 has sizes 3, which do not fit 'tensor<2xi8>'"),
        ([[1.5, 2]], "input 0 holds float64"),
        ([[1, 300]], "input 0 holds numbers that do not fit"),
    ],
)
def test_wrong_inputs_are_refused(inputs, message):
    with pytest.raises(Unrunnable, match=message):
        execute(function("%t: tensor<2xi8>", "tensor<2xi8>", "arith.addi %t, %t : tensor<2xi8>"), inputs=inputs)


def run_tool(folder, *flags, mode="--run=twice"):
    text = "func.func @twice(%t: tensor<?xf32>) -> tensor<?xf32> {\n%r = arith.addf %t, %t : tensor<?xf32>\n"
    text += "return %r : tensor<?xf32>\n}"
    command = [sys.executable, "-m", "mlopt", mode, *flags]
    return subprocess.run(command, input=text, capture_output=True, text=True, cwd=folder)


def test_arrays_come_from_and_go_to_files(tmp_path):
    np.savez(tmp_path / "in.npz", input_0=np.float32([1, 2.5]))
    assert run_tool(tmp_path, "--run-inputs=in.npz").stdout == "[2, 5]\n"
    assert run_tool(tmp_path, "--run-inputs=in.npz", "--run-outputs=out.npz", "--verify-semantics").stdout == ""
    assert np.load(tmp_path / "out.npz")["output_0"].tolist() == [2, 5]


def test_the_only_function_is_verified_on_the_given_inputs(tmp_path):
    np.savez(tmp_path / "in.npz", input_0=np.float32([np.nan]))
    done = run_tool(tmp_path, "--run-inputs=in.npz", "--cse", mode="--verify-semantics")
    assert done.returncode == 0
    assert "result 0 is all NaN" in done.stderr


def test_a_file_that_is_no_archive_is_refused(tmp_path):
    (tmp_path / "in.npz").write_text("1 2 3")
    done = run_tool(tmp_path, "--run-inputs=in.npz")
    assert done.returncode == 1
    assert "'in.npz' is not an .npz file" in done.stderr
