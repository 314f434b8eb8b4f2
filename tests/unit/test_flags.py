"""mlir-opt's spellings of flags, options, pipelines and expectations."""

import json
from pathlib import Path

import pytest

from mlopt.cli.command import run
from mlopt.passes.pipeline import parse_pipeline
from mlopt.passes.table import load_pass

TWICE = """func.func @f(%x: i32) -> (i32, i32) {
  %a = arith.muli %x, %x : i32
  %b = arith.muli %x, %x : i32
  return %a, %b : i32, i32
}"""
BAD_RETURN = "func.func @f() -> i32 {\n  return\n}"
CELL = "func.func @f() {\n  %cell = memref.alloc() : memref<f32>\n  return\n}"


@pytest.fixture
def mlopt(tmp_path, capfd, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def call(text, *flags):
        Path("in.mlir").write_text(text)
        return run(["in.mlir", *flags]), *capfd.readouterr()

    return call


@pytest.mark.parametrize(
    "flags",
    [
        ["-p", "builtin.module(func.func(cse))"],
        ["-p=any(cse)", "--verify-each=", "--mlir-elide-elementsattrs-if-larger=0x10"],
        ["--no-implicit-module", "-p", "func.func(cse)", "--verify-roundtrip"],
        ["--no-implicit-module", "--buffer-hoisting", "--cse"],
        ["@outer"],
    ],
)
def test_ways_to_ask_for_a_pass(mlopt, flags):
    Path("outer").write_bytes(b"\xef\xbb\xbf--verify-each\r\n@inner\r\n")
    Path("inner").write_text("-p 'builtin.module( cse )'")
    status, output, _ = mlopt(TWICE, *flags)
    assert (status, output.count("muli"), "module" in output) == (0, 1, "--no-implicit-module" not in flags)


@pytest.mark.parametrize(
    ("text", "flags", "complaint"),
    [
        ("", ["@loop"], "recursive expansion of: 'loop'"),
        ("", ["--emit-bytecode"], "writes no bytecode"),
        ("", ["--no-implicit-module"], "single top-level operation, found: 0"),
        ("%0 = arith.constant true", ["--no-implicit-module", "--cse"], "not marked as 'IsolatedFromAbove'"),
        (TWICE, ["--no-implicit-module", "-p=builtin.module(cse)"], "can't run 'builtin.module' pass manager"),
        (TWICE, ["--no-implicit-module", "--buffer-results-to-out-params"], "on an unsupported operation"),
        ("", ["-p=builtin.module(cse))"], "extra closing ')'"),
        ("", ["-p=builtin.module(any(cse)cse)"], "expected ',' after parsing pipeline"),
        ("", ["-p=builtin.module(canonicalize{top-down)"], "missing closing '}'"),
    ],
)
def test_refusals(mlopt, text, flags, complaint):
    Path("loop").write_text("@loop")
    status, _, errors = mlopt(text, *flags)
    assert status == 1
    assert complaint in errors


@pytest.mark.parametrize(
    ("written", "items"),
    [
        ('a,"b"', ("a", "b")),
        ("{a},{b}", ("a", "b")),
        ("{{a,b}, 'c d'}", ("a,b", "c d")),
        ('"a, b"', ("a", "b")),
        ('{"a,b"}', ("a,b",)),
        ("f(a,b),c", ("f(a,b)", "c")),
        ("{}", ()),
    ],
)
def test_list_options_are_read_and_spelt_back(written, items):
    pipeline = parse_pipeline(f"any(canonicalize{{disable-patterns={written} max-iterations=010}})")
    for read in pipeline, parse_pipeline(str(pipeline)):
        assert (read.steps[0].configured.disable_patterns, read.steps[0].configured.max_iterations) == (items, 8)


def test_any_runs_only_where_all_its_passes_can(mlopt):
    _, output, _ = mlopt(f"{CELL} module {{ {CELL} }}", "-p=builtin.module(any(promote-buffers-to-stack))")
    assert output.index("memref.alloca()") < output.index("memref.alloc()")
    nested = f"module {{ {TWICE} }}"
    assert mlopt(nested * 2, "-p=builtin.module(any(cse,buffer-hoisting))")[1].count("muli") == 4
    assert mlopt(nested * 2, "-p=builtin.module(any(cse),any(buffer-hoisting))")[1].count("muli") == 2


@pytest.mark.parametrize(
    ("location", "expectation", "status"),
    [
        ("loc(unknown)", "expected-error @unknown {{0 operands}}", 0),
        ('loc("name")', "expected-error @unknown {{0 operands}}", 0),
        ("", "expected-error @unknown {{0 operands}}", 1),
        ('loc("in.mlir":1:1)', "expected-error {{0 operands}}", 0),
        ("", "expected-error-re @+2 {{has {{[[:digit:]]+[^[:alpha:][:punct:]]}}operands{{[],]}}}}", 0),
        ("", "expected-error-re @+2 {{has {{[[:upper:]]}}}}", 1),
    ],
)
def test_expectations(mlopt, location, expectation, status):
    text = f"// {expectation}\n" + BAD_RETURN.replace("return", f"return {location}")
    assert mlopt(text, "--verify-diagnostics")[0] == status


def test_what_a_diagnostic_shows(mlopt):
    note = 'in.mlir:2:3: note: see current operation: "func.return"() : () -> ()'
    assert note in mlopt(BAD_RETURN, "--mlir-print-op-on-diagnostic")[2]
    assert note not in mlopt(BAD_RETURN, "--mlir-print-op-on-diagnostic=false")[2]
    assert "\x1b[31m" in mlopt(BAD_RETURN, "--color")[2]
    assert '"func.return"()' in mlopt(BAD_RETURN, "--mlir-very-unsafe-disable-verifier-on-parsing")[1]


@pytest.mark.parametrize(("level", "shown"), [("errors", 0), ("warnings", 1), ("remarks", 2)])
def test_verbosity(mlopt, monkeypatch, level, shown):
    def chatter(self, op, context):
        said = op.error("chatter").diagnostics[0]
        context.diagnostics += [said._replace(severity=severity) for severity in ("warning", "remark", "note")]

    monkeypatch.setattr(load_pass("cse"), "run", chatter)
    errors = mlopt("", "--cse", f"--mlir-diagnostic-verbosity-level={level}", "--mlir-disable-diagnostic-notes")[2]
    assert errors.count("chatter") == shown


def test_a_reproducer_repeats_the_run(mlopt):
    flags = "--canonicalize=disable-patterns={'a b'}", "--cse", "--mlir-generate-reproducer=again.mlir"
    first = mlopt(TWICE, *flags)
    assert Path("again.mlir").read_text().count("muli") == 2
    assert mlopt(Path("again.mlir").read_text(), "--run-reproducer") == first


@pytest.mark.parametrize(("local", "products"), [("false", 2), ("true", 1)])
def test_a_failed_pass_leaves_a_reproducer(mlopt, monkeypatch, local, products):
    monkeypatch.setattr(load_pass("buffer-hoisting"), "run", lambda *_: 1 / 0)
    flags = "--mlir-pass-pipeline-crash-reproducer=crash.mlir", f"--mlir-pass-pipeline-local-reproducer={local}"
    assert mlopt(TWICE, "--cse", "--buffer-hoisting", *flags)[0] == 2
    assert Path("crash.mlir").read_text().count("muli") == products
    assert "ZeroDivisionError" in mlopt(Path("crash.mlir").read_text(), "--run-reproducer")[2]


def test_dumps_in_a_tree_of_folders(mlopt):
    flags = "-p=builtin.module(cse,func.func(cse,cse))", "--mlir-print-ir-after-all", "--mlir-print-ir-tree-dir=tree"
    assert mlopt(TWICE.replace("@f", '@"../f"'), *flags)[2] == ""
    root = Path("tree/builtin_module_no-symbol-name")
    found = sorted(str(path.relative_to(root)) for path in root.rglob("*.mlir"))
    assert found == ["0_cse.mlir", "func_func_.._f/0_0_cse.mlir", "func_func_.._f/0_1_cse.mlir"]


def test_reports_summed_by_pass(mlopt):
    passes = "-p=builtin.module(cse,func.func(cse))"
    times = json.loads(
        mlopt(TWICE, passes, "--mlir-timing", "--mlir-timing-display=list", "--mlir-output-format=json")[2]
    )
    assert [row["name"] for row in times].count("CSE") == 1
    assert mlopt(TWICE, passes, "--mlir-pass-statistics", "--mlir-pass-statistics-display=list")[2].count("CSE") == 1
