"""Passes that are broken on purpose, and what the check says of each."""

import subprocess
import sys

import pytest

from mlopt.passes.cleanup import CSE
from tests.fuzz.check import check

PROGRAM = """
memref.global "private" @calls : memref<i32> = dense<0>
func.func @main(%t: tensor<2x3xi32>, %m: memref<i32>, %x: i32) -> tensor<2x3xi32> {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %r = tensor.insert %x into %t[%c1, %c2] : tensor<2x3xi32>
  memref.store %x, %m[] : memref<i32>
  %g = memref.get_global @calls : memref<i32>
  memref.copy %m, %g : memref<i32> to memref<i32>
  vector.print %x : i32
  return %r : tensor<2x3xi32>
}
"""

BUFFERS = """
func.func @main(%x: f32) -> f32 {
  %a = memref.alloc() : memref<f32>
  %b = memref.alloc() : memref<f32>
  memref.store %x, %a[] : memref<f32>
  %y = memref.load %a[] : memref<f32>
  memref.dealloc %a : memref<f32>
  memref.dealloc %b : memref<f32>
  return %y : f32
}
"""


def drop(op):
    for result in op.results:
        result.replace_all_uses_with(op.operands[1])
    op.erase()


def break_cse(monkeypatch, name, damage):
    monkeypatch.setattr(CSE, "run", lambda self, root, context: damage(next(o for o in root.walk() if o.name == name)))


@pytest.mark.parametrize(
    ("text", "name", "damage", "complaint"),
    [
        (PROGRAM, "tensor.insert", drop, " in result 0 at [1, 2]"),
        (PROGRAM, "memref.store", drop, " in argument 1"),
        (PROGRAM, "memref.copy", drop, " in the global @calls"),
        (PROGRAM, "vector.print", drop, "it now prints nothing instead of"),
        (PROGRAM, "func.func", drop, "it now is gone"),
        (BUFFERS, "memref.store", drop, "it now gives undefined instead of"),
        (BUFFERS, "memref.dealloc", drop, "leak: this buffer of 4 bytes"),
        (BUFFERS, "memref.dealloc", lambda op: op.move_before(op.prev), "use after free"),
    ],
    ids=["result", "argument", "global", "print", "function", "undefined", "leak", "fault"],
)
def test_the_broken_pass_is_named(monkeypatch, text, name, damage, complaint):
    break_cse(monkeypatch, name, damage)
    failure = check(text, ["--symbol-dce", "--cse", "--loop-invariant-code-motion"])
    assert "--cse (pass 2 of 3) changed the meaning of @main" in failure.message
    assert complaint in failure.message


def test_the_command_fails_and_prints_no_ir():
    script = """
from mlopt.cli import main
from mlopt.passes.cleanup import CSE
CSE.run = lambda self, root, context: next(op for op in root.walk() if op.name == "vector.print").erase()
main()
"""
    command = [sys.executable, "-c", script, "--cse", "--verify-semantics"]
    done = subprocess.run(command, input=PROGRAM, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (1, "")
    assert "<stdin>:3:1: error: --cse changed the meaning of @main: it now prints nothing" in done.stderr


def test_a_sum_may_round_differently():
    text = """
    func.func @main(%a: memref<2x40xf32>, %b: memref<40xf32>, %c: memref<2xf32>) {
      linalg.matvec ins(%a, %b : memref<2x40xf32>, memref<40xf32>) outs(%c : memref<2xf32>)
      return
    }"""
    assert check(text, ["--convert-linalg-to-loops"]) is None


@pytest.mark.filterwarnings("error")
def test_a_signalling_nan_equals_itself_without_a_warning():
    text = """
    func.func @main(%unused: i32) -> tensor<2xf32> {
      %t = arith.constant dense<[0x7FA00000, 1.0]> : tensor<2xf32>
      return %t : tensor<2xf32>
    }"""
    assert check(text, ["--one-shot-bufferize=bufferize-function-boundaries"]) is None


def test_results_may_become_out_parameters():
    text = """
    func.func @main(%x: i32) -> (i32, memref<i32>, i32) {
      %m = memref.alloc() : memref<i32>
      %y = arith.muli %x, %x : i32
      memref.store %y, %m[] : memref<i32>
      return %x, %m, %x : i32, memref<i32>, i32
    }"""
    assert check(text, ["--buffer-results-to-out-params=modify-public-functions"]) is None
