"""mlopt beside LLVM 22's own tools: the same text, and code that runs when they compile it."""

import re
import shutil
import subprocess
from pathlib import Path
from random import Random

import pytest

import mlopt
from tests.fuzz import stablehlo

pytestmark = pytest.mark.skipif(
    not (shutil.which("mlir-opt-22") and shutil.which("mlir-runner-22")), reason="needs mlir-opt-22 and mlir-runner-22"
)

ROOT = Path(__file__).parents[2]
DIALECTS = ROOT / "tests/lit/Dialect"
PROGRAMS = sorted(ROOT.glob("tests/lit/Integration/Dialect/Bufferization/CPU/*.mlir"))
# mlir-opt cannot bufferize a constant global of ml_program, or one with no value.
BUFFERIZABLE = [path for path in sorted(DIALECTS.glob("*/one-shot-bufferize.mlir")) if path.parent.name != "MLProgram"]

ONE_SHOT = "one-shot-bufferize{bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map}"
PIPELINES = {
    "round-trip": "",
    "clean-up": "canonicalize,cse",
    "one-shot": "one-shot-bufferize{bufferize-function-boundaries}",
    "stock": f"eliminate-empty-tensors,{ONE_SHOT},canonicalize,cse,buffer-deallocation-pipeline",
}
ANNOTATIONS = (
    "one-shot-bufferize{bufferize-function-boundaries allow-return-allocs-from-loops"
    " test-analysis-only dump-alias-sets}"
)
OWNERS = "OwnershipBasedBufferDeallocation/dealloc-owners"
DEALLOCATIONS = [
    "ownership-based-buffer-deallocation",
    "ownership-based-buffer-deallocation{private-function-dynamic-ownership},bufferization-lower-deallocations",
    "ownership-based-buffer-deallocation,canonicalize,buffer-deallocation-simplification",
    "buffer-deallocation-pipeline",
]
TO_LLVM = (
    "convert-bufferization-to-memref,convert-linalg-to-loops,scf-forall-to-for,func.func(lower-vector-mask),"
    "convert-vector-to-scf,expand-strided-metadata,memref-expand,lower-affine,convert-scf-to-cf,"
    "convert-vector-to-llvm,convert-to-llvm,reconcile-unrealized-casts"
)


def output_of(*command, text):
    return subprocess.run(command, input=text, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout


def upstream(text, pipeline):
    return output_of("mlir-opt-22", f"--pass-pipeline=builtin.module({pipeline})", text=text)


def ours(text, pipeline):
    module = mlopt.parse(text)
    mlopt.run_passes(module, pipeline)
    return mlopt.to_text(module)


def short_name(path):
    return f"{path.parent.name}/{path.stem}"


@pytest.mark.parametrize("pipeline", PIPELINES)
@pytest.mark.parametrize("path", [ROOT / "examples/resnet.mlir", *BUFFERIZABLE], ids=short_name)
def test_the_text_is_the_same(path, pipeline):
    text = path.read_text()
    assert ours(text, PIPELINES[pipeline]).rstrip() == upstream(text, PIPELINES[pipeline]).rstrip()


@pytest.mark.parametrize(
    ("name", "pipeline"),
    [
        ("build-in-place", "buffer-deallocation-pipeline,func.func(optimize-allocation-liveness)"),
        ("build-in-place", "func.func(promote-buffers-to-stack)"),
        ("choose-destinations", PIPELINES["stock"]),
        *((OWNERS, pipeline) for pipeline in DEALLOCATIONS),
        ("lower-deallocations-forms", "expand-realloc,bufferization-lower-deallocations"),
        ("one-shot-bufferize-boundaries", ANNOTATIONS),
        ("one-shot-bufferize-new-allocations", ANNOTATIONS),
        ("one-shot-bufferize-boundaries", PIPELINES["one-shot"]),
        ("one-shot-bufferize-create-deallocs", "one-shot-bufferize"),
        ("one-shot-bufferize-create-deallocs", PIPELINES["stock"]),
    ],
)
def test_buffers_are_placed_and_freed_the_same(name, pipeline):
    text = (DIALECTS / f"Bufferization/Transforms/{name}.mlir").read_text()
    assert ours(text, pipeline).rstrip() == upstream(text, pipeline).rstrip()


@pytest.mark.parametrize("path", PROGRAMS, ids=short_name)
def test_compiled_code_prints_what_the_interpreter_does(path):
    printed = []
    mlopt.execute(mlopt.parse_file(path), output=printed.append)
    lowered = upstream(ours(path.read_text(), "bufferize-pipeline,plan-memory"), TO_LLVM)
    library = next(Path(shutil.which("mlir-runner-22")).resolve().parents[1].glob("lib/libmlir_c_runner_utils.so*"))
    ran = output_of("mlir-runner-22", "-entry-point-result=void", f"-shared-libs={library}", text=lowered)
    assert ran == "".join(printed) != ""


def test_upstream_compiles_what_stablehlo_is_lowered_to():
    programs = [ours(stablehlo.generate(seed), "bufferize-pipeline,plan-memory") for seed in range(12)]
    passes = f"convert-complex-to-standard,convert-math-to-funcs,convert-math-to-llvm,convert-math-to-libm,{TO_LLVM}"
    flags = "--split-input-file", f"--pass-pipeline=builtin.module({passes})", "--mlir-print-op-generic"
    compiled = output_of("mlir-opt-22", *flags, text="\n// -----\n".join(programs))
    assert {name for name in re.findall(r'"([a-z]+\.[\w.]+)"\(', compiled) if not name.startswith("llvm.")} == {
        "builtin.module"
    }


def random_dealloc(seed):
    def some(names, least):
        return random.choices(names, k=random.randint(least, 3))

    def typed(values):
        return f"{', '.join(values)} : {', '.join(['memref<i8>'] * len(values))}"

    random, buffers = Random(seed), ["%a", "%b", "%new", "%other", "%view"]
    freed, retained = some(buffers, 1), some(buffers, 1)
    conditions = ", ".join(random.choice(["%c", "%d", "%true"]) for _ in freed)
    flags, types = ", ".join(f"%r{n}" for n in range(len(retained))), ", ".join(["i1"] * len(retained))
    return f"""func.func @f{seed}(%a: memref<i8>, %b: memref<i8>, %c: i1, %d: i1) -> ({types}) {{
      %true = arith.constant true
      %new = memref.alloc() : memref<i8>
      %other = memref.alloc() : memref<i8>
      %view = memref.reinterpret_cast %new to offset: [0], sizes: [], strides: [] : memref<i8> to memref<i8>
      {flags} = bufferization.dealloc ({typed(freed)}) if ({conditions}) retain ({typed(retained)})
      return {flags} : {types}
    }}"""


def test_random_deallocs_are_simplified_the_same():
    text, flag = "\n".join(map(random_dealloc, range(60))), "buffer-deallocation-simplification"
    assert ours(text, flag).rstrip() == upstream(text, flag).rstrip()
