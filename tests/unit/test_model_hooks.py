"""Each hook of a plug-in's model takes effect. One process bufferizes every case, with its override off and on."""

import subprocess
import sys
from pathlib import Path

import pytest

UPDATE = '%r = "hooks.update"(%t) {HOOK} : (T) -> T\n'
UPDATE_FROM = '%r = "hooks.update"(%{}, %{}) {{HOOK}} : (T, T) -> T\n'.format
INSERT = "%i = tensor.insert %x into %{}[%n] : T\n".format
READ = "tensor.extract %{}[%n] : T\n".format
FILL = "%e = tensor.empty() : T\n%f = linalg.fill ins(%x : f32) outs(%e : T) -> T\n"
PAIR = '%a, %b = "hooks.update"(%t, %u) {HOOK} : (T, T) -> (T, T)\n'
REGION = '"hooks.region"() ({\n' + INSERT("t") + '"hooks.end"() : () -> ()\n}) {HOOK} : () -> ()\n'

# For each hook: a body, a text, and how often that is in the output without the override and with it.
CASES = {
    "accesses": (UPDATE + READ("t"), "memref.copy", 1, 0),
    "bufferize": (UPDATE, "memref.copy", 0, 1),
    "buffer_type": (UPDATE + READ("r"), "memref.cast", 0, 1),
    "is_writable": (UPDATE + INSERT("r"), "memref.copy", 0, 2),
    "defines_contents": (UPDATE + INSERT("r") + READ("r"), "memref.copy", 1, 0),
    "shared_results": (PAIR + INSERT("a") + READ("b"), "memref.copy", 0, 3),
    "repeats": (REGION, "memref.copy", 1, 0),
    "is_elementwise": (UPDATE_FROM("t", "t"), "memref.copy", 1, 0),
    "cannot_conflict": (INSERT("t") + UPDATE_FROM("t", "u"), "memref.copy", 1, 0),
    "subset": (FILL + UPDATE_FROM("f", "t"), "linalg.fill ins(%arg2 : f32) outs(%arg0", 0, 1),
    "extra_copies": (UPDATE, "memref.copy", 0, 1),
    "check": (UPDATE, "func.func", 1, 0),
}


def run(programs, *passes):
    plugin = f"--load-plugin={Path(__file__).with_name('hooks_plugin.py')}"
    command = [sys.executable, "-m", "mlopt", plugin, "--split-input-file", *passes]
    done = subprocess.run(command, input="\n// -----\n".join(programs), capture_output=True, text=True)
    return done.stdout.split("// -----"), done.stderr


def program(body, hook):
    text = f"!t = tensor<4xf32>\nfunc.func @f(%t: T, %u: T, %x: f32, %n: index) {{\n{body}return\n}}"
    return text.replace("HOOK", f'hook = "{hook}"').replace("T", "!t")


@pytest.fixture(scope="module")
def outputs():
    programs = [program(body, name) for hook, (body, *_) in CASES.items() for name in ("none", hook)]
    options = "bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map"
    parts, errors = run(programs, "--eliminate-empty-tensors", f"--one-shot-bufferize={options}")
    assert errors.count("error:") == errors.count("'hooks.update' op refuses to be in place") == 1
    return dict(zip(CASES, zip(parts[::2], parts[1::2], strict=True), strict=True))


@pytest.mark.parametrize("hook", CASES)
def test_an_override_takes_effect(outputs, hook):
    _, text, *counts = CASES[hook]
    assert [output.count(text) for output in outputs[hook]] == counts


def test_only_an_op_that_takes_any_layout_is_built_in_a_slice():
    text = """
    func.func @f(%whole: memref<4x8xf32>) {
      %temporary = memref.alloc() : memref<4x4xf32>
      "hooks.NAME"(%temporary) : (memref<4x4xf32>) -> ()
      %part = memref.subview %whole[0, 0] [4, 4] [1, 1] : memref<4x8xf32> to memref<4x4xf32, strided<[8, 1]>>
      memref.copy %temporary, %part : memref<4x4xf32> to memref<4x4xf32, strided<[8, 1]>>
      return
    }"""
    parts, _ = run([text.replace("NAME", name) for name in ("flat_write", "strided_write")], "--build-in-place")
    assert [part.count("memref.copy") for part in parts] == [1, 0]
    assert "hooks.strided_write" in parts[1]
