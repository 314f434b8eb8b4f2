"""A result that leaves in an argument: the signature says so, and all that runs or reports on the function reads it."""

import json
import random
import subprocess
import sys

import numpy as np
import pytest

import mlopt
from mlopt.interfaces import FunctionLike, symbol_name
from mlopt.interfaces.donation import results_in_arguments
from mlopt.interp.equivalence import Baseline
from mlopt.interp.equivalence.baseline import Mismatch
from mlopt.ir import DictionaryAttr, IntegerAttr, RankedTensorType
from tests.fuzz.programs import generate

T = "tensor<4xf32>"
A, B = np.float32([1, 2, 3, 4]), np.float32([10, 20, 30, 40])
PIPELINE, DONATING = "--bufferize-pipeline", "--bufferize-pipeline=donate-arguments"
OUT_PARAMS = "--buffer-results-to-out-params=hoist-static-allocs modify-public-functions"


def pin(result):
    return f"{{tf.aliasing_output = {result} : i32}}"


def program(returned, a="", b=""):
    types = ", ".join("f32" if name == "%first" else T for name in returned.split(", "))
    return f"""func.func @main(%a: {T} {a}, %b: {T} {b}) -> ({types}) {{
      %c0 = arith.constant 0 : index
      %first = tensor.extract %b[%c0] : {T}
      %product = arith.mulf %a, %b : {T}
      %sum = arith.addf %a, %b : {T}
      return {returned} : {types}
    }}"""


def main_of(module):
    return next(op for op in module.find_all(FunctionLike) if symbol_name(op) == "main")


def compiled(text, *passes):
    """Read back from its text, which is all that a caller has."""
    module = mlopt.parse(text)
    baseline = Baseline(module, entry="main", max_trials=1)
    baseline.record()
    mlopt.run_passes(module, *passes)
    module = mlopt.parse(mlopt.to_text(module))
    baseline.compare(module)
    assert not baseline.gaps
    return module


VALUES = {"%a": A, "%b": B, "%sum": A + B, "%product": A * B, "%first": B[0]}


@pytest.mark.parametrize(
    ("returned", "a", "b", "pipeline", "records"),
    [
        ("%sum", "", "", PIPELINE, {}),
        ("%sum", "", "", DONATING, {0: 0}),
        ("%sum", "", pin(0), PIPELINE, {0: 1}),
        ("%sum", "", pin(0), DONATING, {0: 1}),
        ("%sum", "", "{jax.buffer_donor = true}", PIPELINE, {0: 1}),
        ("%sum", "{jax.buffer_donor = false}", "", PIPELINE, {}),
        ("%sum, %product", pin(0), "", PIPELINE, {0: 0}),
        ("%sum, %product", pin(1), pin(0), PIPELINE, {0: 1, 1: 0}),
        ("%first, %product, %sum", pin(2), "", PIPELINE, {2: 0}),
        ("%b, %a", pin(0), pin(1), PIPELINE, {0: 0, 1: 1}),
        ("%a, %sum", pin(1), "", DONATING, {1: 0}),
        ("%a, %a", pin(1), "", PIPELINE, {1: 0}),
        ("%sum, %sum", "", "", DONATING, {0: 0}),
        ("%sum, %sum", pin(0), pin(1), PIPELINE, {0: 0, 1: 1}),
    ],
)
def test_results_come_back_in_their_order(returned, a, b, pipeline, records):
    module = compiled(program(returned, a, b), pipeline)
    assert results_in_arguments(main_of(module)) == records
    results = mlopt.execute(module, inputs=[A, B])
    assert [result.tolist() for result in results] == [VALUES[name].tolist() for name in returned.split(", ")]


def test_later_signature_changes_keep_the_numbers():
    passes = PIPELINE, PIPELINE, OUT_PARAMS, "--plan-memory=arena-argument"
    module = compiled(program("%product, %sum, %first", a=pin(1)), *passes)
    assert results_in_arguments(main_of(module)) == {0: 2, 1: 0}
    product, total, first = mlopt.execute(module, inputs=[A, B, np.zeros(4)])
    assert (product.tolist(), total.tolist(), first) == ((A * B).tolist(), (A + B).tolist(), 10)


def test_a_request_that_no_pass_has_met_is_not_read_as_a_record():
    boundaries = "bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map"
    one_shot = "--convert-elementwise-to-linalg=empty-destinations", f"--one-shot-bufferize={boundaries}"
    module = compiled(program("%sum", a=pin(0)), *one_shot)
    assert [result.tolist() for result in mlopt.execute(module, inputs=[A, B])] == [(A + B).tolist()]
    assert results_in_arguments(main_of(compiled(program("%sum", a=pin(0)), *one_shot, OUT_PARAMS))) == {0: 2}


def test_a_caller_in_the_module_keeps_its_tensor():
    caller = f"""func.func @main(%x: {T}, %y: {T}) -> ({T}, {T}) {{
      %r = call @step(%x, %y) : ({T}, {T}) -> {T}
      return %r, %x : {T}, {T}
    }}"""
    module = compiled(program("%sum", a=pin(0)).replace("@main", "@step") + caller, PIPELINE)
    assert [result.tolist() for result in mlopt.execute(module, inputs=[A, B])] == [(A + B).tolist(), A.tolist()]


@pytest.mark.parametrize("wrong", ["", "{tf.aliasing_output = 0 : i32}"])
def test_verification_believes_only_the_signature(wrong):
    baseline = Baseline(mlopt.parse(program("%sum")))
    baseline.record()
    text = mlopt.to_text(compiled(program("%sum", a=pin(0)), PIPELINE))
    text = text.replace(pin(0), "").replace("%arg1: memref<4xf32>", f"%arg1: memref<4xf32> {wrong}")
    with pytest.raises(Mismatch, match="result 0"):
        baseline.compare(mlopt.parse(text))


@pytest.mark.parametrize(
    ("a", "b", "message"),
    [
        (pin(2), "", "names result 2, which does not exist"),
        (pin(-1), "", "must be the number of a result"),
        ('{tf.aliasing_output = "x"}', "", "must be the number of a result"),
        (pin(0), pin(0), "argument 1 of @main names result 0, as argument 0 does"),
        (pin(1), "", "their types are 'f32' and 'tensor<4xf32>'"),
        ("{tf.aliasing_output = 0, bufferization.writable = false}", "", "not writable"),
    ],
)
def test_a_request_that_cannot_be_met_is_refused(a, b, message):
    with pytest.raises(mlopt.DiagnosticError, match=message):
        mlopt.run_passes(mlopt.parse(program("%sum, %first", a, b)), PIPELINE)


def test_the_command_reports_and_writes_the_result(tmp_path):
    (tmp_path / "in.mlir").write_text(program("%sum, %product", b=pin(0)))
    np.savez(tmp_path / "in.npz", input_0=A, input_1=B)

    def run(*flags):
        command = [sys.executable, "-m", "mlopt", "in.mlir", PIPELINE, *flags]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stderr

    run("--run", "--run-inputs=in.npz", "--run-outputs=out.npz", "--memory-report=report.json")
    with np.load(tmp_path / "out.npz") as outputs:
        assert [outputs[f"output_{n}"].tolist() for n in (0, 1)] == [(A + B).tolist(), (A * B).tolist()]
    (function,) = json.loads((tmp_path / "report.json").read_text())["functions"]
    assert function["results_in_arguments"] == [
        {"result": 0, "argument": 1, "type": "memref<4xf32>", "bytes": 16, "dynamic": None}
    ]
    assert "leaves in argument 1" in run("--memory-report")


def with_random_pins(seed):
    """A random program, in which most results are pinned to some argument of their type."""
    module, chance = mlopt.parse(generate(seed, ["elementwise"])), random.Random(seed)
    function, pins = main_of(module), {}
    types = function.signature
    attrs = [dict(each.entries) for each in function.arg_attrs or [DictionaryAttr()] * len(types.inputs)]
    for result, type in enumerate(types.results):
        free = [n for n, given in enumerate(types.inputs) if given is type and not attrs[n]]
        if free and isinstance(type, RankedTensorType) and type.has_static_shape and chance.random() < 0.8:
            pins[result] = chance.choice(free)
            attrs[pins[result]]["tf.aliasing_output"] = IntegerAttr(result)
    function.arg_attrs = [DictionaryAttr.of(each) for each in attrs]
    return module, pins


def check_random_pins(seed):
    module, pins = with_random_pins(seed)
    if pins:
        baseline = Baseline(module, entry="main", max_trials=2)
        baseline.record()
        mlopt.run_passes(module, DONATING if seed % 2 else PIPELINE)
        baseline.compare(module)
        assert pins.items() <= results_in_arguments(main_of(module)).items()
    return len(pins)


def test_random_programs_keep_their_meaning_under_pins():
    assert sum(map(check_random_pins, range(25))) > 5
