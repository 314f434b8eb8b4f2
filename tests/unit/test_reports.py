"""`--explain-copies` and `--memory-report`."""

import re

import pytest

from mlopt.passes.cleanup import CSE
from tests.fuzz.groups import group_names, load_group
from tests.fuzz.programs import generate

PROGRAM = """
func.func @helper(%io: memref<64xf32>) {
  %scratch = memref.alloc() : memref<64xf32>
  memref.copy %io, %scratch : memref<64xf32> to memref<64xf32>
  memref.dealloc %scratch : memref<64xf32>
  return
}
func.func @"NAME"(%data: i32) { %n = arith.index_cast %data : i32 to index
  %rows = memref.alloc(%n) : memref<?x2xf32> loc("NAME":9:0)
  %a = memref.alloc() : memref<64xf32>
  %b = memref.alloc() : memref<64xf32>
  affine.for %i = 0 to 3 {
    memref.copy %a, %b : memref<64xf32> to memref<64xf32>
  }
  memref.dealloc %a : memref<64xf32>
  call @helper(%b) : (memref<64xf32>) -> ()
  memref.dealloc %b : memref<64xf32>
  memref.dealloc %rows : memref<?x2xf32>
  return
}
"""


# Copies


def bufferizes(name):
    """A group with inputs of its own has flags that suit only its own programs."""
    group = load_group(name)
    return not group.inputs and any("bufferize" in flag for seed in range(12) for flag in group.flags(seed))


@pytest.mark.parametrize("name", list(filter(bufferizes, group_names())))
def test_no_copy_is_left_unexplained(mlopt, name):
    group, explained = load_group(name), 0
    for seed in range(12):
        text = generate(seed, group.extra, group.without)
        status, ir, errors = mlopt(text, *group.flags(seed), "--explain-copies=all", "--memory-report")
        assert status == 0 or any(re.search(refusal, errors) for refusal in group.refusals), errors
        assert "gave no reason" not in errors
        shown = len(re.findall(r"^  \S.* of memref<", errors, re.MULTILINE))
        assert shown == len(re.findall(r"memref\.copy|bufferization\.clone|linalg\.copy ins\([^)]*memref", ir))
        explained += shown
    assert explained


def test_reasons_do_not_show_in_the_ir(mlopt):
    flags = "--bufferize-pipeline", "--mlir-print-debuginfo"
    text = "// -----\n".join([PROGRAM, *map(generate, range(4))])
    plain = mlopt(text, "--split-input-file", *flags)
    assert plain[0] == 0
    assert mlopt(text, "--split-input-file", *flags, "--explain-copies", "--memory-report")[:2] == plain[:2]


RETURNS_ARGUMENT = "func.func private @f(%m: memref<4xf32>) -> memref<4xf32> { return %m : memref<4xf32> }"
GROWS = """func.func @f(%m: memref<4xf32>) -> memref<8xf32> {
  %r = memref.realloc %m : memref<4xf32> to memref<8xf32>
  return %r : memref<8xf32>
}"""
PASSES_A_SLICE = """func.func private @g(tensor<2xf32> {bufferization.access = "read"})
func.func @f(%t: tensor<4xf32>) {
  %s = tensor.extract_slice %t[0] [2] [2] : tensor<4xf32> to tensor<2xf32>
  call @g(%s) : (tensor<2xf32>) -> ()
  return
}"""
WRITES_ARGUMENT = """func.func @f(%t: tensor<4xf32>, %x: f32, %i: index) -> tensor<4xf32> {
  %r = tensor.insert %x into %t[%i] : tensor<4xf32>
  return %r : tensor<4xf32>
}"""


@pytest.mark.parametrize(
    ("text", "flags", "cause"),
    [
        (RETURNS_ARGUMENT, "--buffer-deallocation-pipeline --convert-bufferization-to-memref", "may not own"),
        (RETURNS_ARGUMENT, "--ownership-based-buffer-deallocation --canonicalize --cse", "may not own"),
        (RETURNS_ARGUMENT, "--buffer-results-to-out-params", "into its out parameter"),
        (GROWS, "--expand-realloc --canonicalize", "memref.realloc moves"),
        (PASSES_A_SLICE, "--bufferize-pipeline", "needs a layout"),
        (WRITES_ARGUMENT, "--one-shot-bufferize", "argument that is not writable"),
        (WRITES_ARGUMENT, "--tensor-bufferize", "without an analysis"),
    ],
)
def test_each_pass_gives_its_own_cause(mlopt, text, flags, cause):
    status, _, errors = mlopt(text, *flags.split(), "--explain-copies")
    assert status == 0
    assert re.search(f"^1. 1 copy of .*{cause}", errors, re.MULTILINE)


PADS = """func.func @f(%t: tensor<4xf32>, %x: f32) -> tensor<6xf32> {
  %r = tensor.pad %t low[1] high[1] { ^bb0(%i: index): tensor.yield %x : f32 } : tensor<4xf32> to tensor<6xf32>
  return %r : tensor<6xf32>
}"""
STATIC_OUT = "--buffer-results-to-out-params=hoist-static-allocs"


@pytest.mark.parametrize(
    ("text", "flags", "advice"),
    [
        (WRITES_ARGUMENT, "--one-shot-bufferize", "remedy: try --one-shot-bufferize=bufferize-function-boundaries\n"),
        (PASSES_A_SLICE, "--bufferize-pipeline", "remedy: pass a whole tensor instead of a slice\n"),
        (
            RETURNS_ARGUMENT.replace("private", ""),
            "--bufferize-pipeline",
            "a view of one; try --bufferize-pipeline=donate-arguments\n",
        ),
        (RETURNS_ARGUMENT, "--buffer-deallocation-pipeline", "a view of one\n"),
        (RETURNS_ARGUMENT, STATIC_OUT, "allocation; try --buffer-results-to-out-params=hoist-dynamic-allocs\n"),
        (PADS, "--one-shot-bufferize", "in a slice of the result; try --build-in-place\n"),
        (
            PADS,
            "--bufferize-pipeline",
            "already in it\n  tried:  --build-in-place leaves it, since the source is an arg",
        ),
    ],
    ids=range(7),
)
def test_a_remedy_is_one_that_this_user_can_apply(mlopt, text, flags, advice):
    assert advice in mlopt(text, flags, "--explain-copies")[2]


def test_a_pass_that_gives_no_reason_is_named(mlopt, monkeypatch):
    def copy_twice(self, module, context):
        copy = next(op for op in module.walk() if op.name == "memref.copy")
        copy.block.insert(copy.create(copy.operands, loc=module.loc), copy)

    monkeypatch.setattr(CSE, "run", copy_twice)
    assert "1 copy of 256 B: --cse made this copy and gave no reason" in mlopt(PROGRAM, "--cse", "--explain-copies")[2]


def test_many_copies_are_summed_up(mlopt):
    copies = "memref.copy %a, %b : memref<4xf32> to memref<4xf32>\n" * 100
    errors = mlopt(f"func.func @f(%a: memref<4xf32>, %b: memref<4xf32>) {{\n{copies}return\n}}", "--explain-copies")[2]
    assert errors.count("\n") < 20
    assert "and 94 copies of 1.5 KiB, which --explain-copies=all shows" in errors


def test_names_cannot_steer_a_terminal(mlopt):
    errors = mlopt(PROGRAM.replace("NAME", r"\1B[2J\0A[/red]"), "--explain-copies", "--memory-report")[2]
    assert "\x1b" not in errors
    assert errors.count("@?[2J?[/red]") == 2


# Figures


def test_figures_on_the_heap(report):
    document = report(PROGRAM)
    helper, main = document["functions"]
    assert (document["format_version"], helper["peak"]["bytes"]) == (1, 256)
    assert {"count": 3, "bytes": 512, "num_dynamic": 1}.items() <= main["allocations"].items()
    assert main["copied"] == {"count": 1, "bytes": 768, "num_dynamic": 0}
    assert (main["peak"]["bytes"], main["peak"]["num_dynamic"], main["peak"]["source"]["line"]) == (512, 1, 11)
    assert [main["buffers"][number]["source"]["line"] for number in main["peak"]["live"]] == [9, 10, 11]
    rows = main["buffers"][0]
    assert (rows["bytes"], rows["dynamic"]) == (None, {"factor": 8, "unknowns": 1})
    assert rows["source"]["origin"] == "NAME:9"


def test_the_peak_includes_what_a_callee_holds(report):
    main = report(PROGRAM.replace("  memref.dealloc %a : memref<64xf32>\n", ""))["functions"][1]
    assert (main["peak"]["bytes"], main["peak"]["op"]) == (768, "func.call")


@pytest.mark.parametrize(("option", "footprint"), [("", 768), ("arena-argument", 512)])
def test_figures_of_an_arena(report, option, footprint):
    main = report(PROGRAM, f"--plan-memory={option}")["functions"][1]
    assert main["arenas"] == [{"bytes": 512, "peak_bytes": 512, "gap_bytes": 0, "is_argument": bool(option)}]
    assert (main["peak"]["bytes"], main["footprint_bytes"]) == (512, footprint)
    assert {buffer["offset"] for buffer in main["buffers"] if buffer["home"] == "arena"} == {0, 256}


def test_a_buffer_has_the_line_of_the_op_that_computes_it(report):
    text = """func.func @f(%t: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
      %shared = tensor.empty() : tensor<4xf32>
      %a = linalg.exp ins(%t : tensor<4xf32>) outs(%shared : tensor<4xf32>) -> tensor<4xf32>
      %b = linalg.abs ins(%t : tensor<4xf32>) outs(%shared : tensor<4xf32>) -> tensor<4xf32>
      return %a, %b : tensor<4xf32>, tensor<4xf32>
    }"""
    (function,) = report(text, "--bufferize-pipeline")["functions"]
    assert [buffer["source"]["line"] for buffer in function["buffers"]] == [3, 4]


# Files


@pytest.mark.parametrize(
    ("text", "flags", "message"),
    [
        (PROGRAM + "// -----\noops", "--split-input-file --memory-report=old.json -o old.mlir", "oops"),
        (PROGRAM, "--plan-memory=limit=1 --memory-report=old.json", "over the limit"),
        (PROGRAM, "--memory-report=old.json -o missing/out.mlir", "cannot write"),
        (PROGRAM, "--memory-report=missing/report.json -o old.mlir", "cannot write"),
        (PROGRAM, "--memory-report=old.mlir", "must end in .json or .html"),
        (PROGRAM, "--memory-report=old.json -o ./old.json", "would overwrite"),
    ],
    ids=["chunk", "pass", "output", "report", "suffix", "same"],
)
def test_a_failure_leaves_all_files_as_they_were(tmp_path, mlopt, monkeypatch, text, flags, message):
    monkeypatch.chdir(tmp_path)
    for name in ("old.json", "old.mlir"):
        (tmp_path / name).write_text("precious")
    status, _, errors = mlopt(text, *flags.split())
    assert status == 1
    assert message in errors
    files = {path.name: path.read_text() for path in tmp_path.iterdir()}
    assert files == {"in.mlir": text, "old.json": "precious", "old.mlir": "precious"}


def test_a_returned_buffer_is_held_until_the_return(report):
    text = """func.func @f() -> memref<4xf32> {
      %a = memref.alloc() : memref<4xf32>
      %x = arith.constant 0 : index
      return %a : memref<4xf32>
    }"""
    (function,) = report(text)["functions"]
    assert [(buffer["first"], buffer["last"]) for buffer in function["buffers"]] == [(0, 2)]
