"""The command line, for what a lit test cannot set up or observe."""

import os
import subprocess
import sys

import pytest

from mlopt.cli.command import run
from mlopt.passes.table import PASSES, load_pass

EMPTY = "module {\n}\n\n"


@pytest.fixture
def mlopt(tmp_path, capfd):
    def call(text, *flags):
        path = tmp_path / "in.mlir"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        status = run([str(path), *flags])
        return status, *capfd.readouterr()

    return call


@pytest.mark.parametrize(
    "data", [b"", b"module {\r\n}\r\n", b"\xef\xbb\xbfmodule {}", b"// caf\xe9\nmodule {}", b"// old Mac\rmodule {}"]
)
def test_text_as_editors_save_it(mlopt, data):
    named = data.replace(b"module", b"module @m")
    assert mlopt(named) == (0, EMPTY.replace("module", "module @m") if data else EMPTY, "")


@pytest.mark.parametrize(
    ("data", "kind", "way_out"),
    [
        ("module {}".encode("utf-16"), "UTF-16", "iconv -f UTF-16 "),
        ("module {}".encode("utf-16-be"), "UTF-16", "iconv -f UTF-16BE"),
        (b"ML\xefR\x0d", "bytecode", "mlir-opt"),
        (b"ML\xefR\x0dMLIR22\0builtin\0torch\0module\0", "bytecode", 'output_type="linalg-on-tensors"'),
        (b"\x1c\0\0\0\x08\0ML\xefR\x0dStableHLO_v1\0builtin\0vhlo\0", "bytecode", "exported.mlir_module()"),
        (b"%0 = torch.constant.int 1", "torch-mlir's own dialect", 'output_type="linalg-on-tensors"'),
        (b'"tosa.yield"() : () -> ()', "TOSA", "tosa-to-linalg"),
        (b"util.func public @f() { util.return }", "IREE", "as_text(debug_info=True)"),
    ],
)
def test_other_formats_are_named(mlopt, data, kind, way_out):
    status, _, errors = mlopt(data)
    assert status == 1
    assert kind in errors
    assert way_out in errors


def test_colour_codes_are_named(mlopt):
    status, _, errors = mlopt("module {\x1b[0m}")
    assert status == 1
    assert ":1:9: error: unexpected character: the text has a terminal's colour codes" in errors


def test_a_failed_run_leaves_the_output_file(mlopt, tmp_path):
    output = tmp_path / "out.mlir"
    output.write_text("precious")
    assert mlopt("module {}\n// -----\noops", "--split-input-file", "-o", str(output))[0] == 1
    assert output.read_text() == "precious"
    assert mlopt("", f"-o={output}")[0] == 0
    assert output.read_text() == EMPTY


def test_a_usage_error_has_status_one(mlopt):
    status, _, errors = mlopt("", "--mlir-elide-elementsattrs-if-larger=many")
    assert status == 1
    assert "'many'" in errors


def test_a_crash_names_the_pass_and_the_function(mlopt, monkeypatch):
    def crash(self, module, context):
        last = module.walk()[-1]
        raise KeyError(last.name)

    monkeypatch.setattr(load_pass("cse"), "run", crash)
    status, _, errors = mlopt("func.func @fine() { return }\nfunc.func @cursed() { return }", "--cse")
    assert status == 2
    assert "in.mlir:2:1: error: internal error in pass 'cse' on function @cursed: KeyError" in errors
    assert "Traceback" not in errors


def test_a_long_line_is_cut_around_the_caret(mlopt):
    _, line, caret = mlopt(f'module attributes {{a.b = "{"x" * 9000}", a.c = $}} {{}}')[2].splitlines()
    assert len(line) < 300
    assert line[caret.index("^")] == "$"


@pytest.mark.parametrize(
    ("text", "flag", "complaint"),
    [
        ("oops // expected-error {{is unknown}}", "all", None),
        ("oops\n// expected-error@-1 {{is unknown}}", "all", None),
        ("oops\n// expected-error-re @above {{op '{{o+}}ps' is}}", "all", None),
        ("oops", "only-expected", None),
        ("oops", "all", "unexpected error: custom op 'oops' is unknown"),
        ("oops // expected-warning {{is unknown}}", "all", "'error' diagnostic emitted when expecting a 'warning'"),
        ("// expected-remark {{fine}}", "only-expected", 'expected remark "fine" was not produced'),
        ("// expected-error-re {{a {{(}} b}}", "all", "invalid regex"),
    ],
)
def test_verify_diagnostics(mlopt, text, flag, complaint):
    status, _, errors = mlopt(text, f"--verify-diagnostics={flag}")
    assert status == bool(complaint)
    assert complaint in errors if complaint else not errors


@pytest.mark.parametrize(
    "text",
    [
        "module {" * 5000,
        "#a = " + "[" * 5000,
        "!a = " + "tuple<" * 5000,
        "#a = loc(" + '"n"(' * 5000,
        "#a0 = 1\n" + "".join(f"#a{n + 1} = [#a{n}]\n" for n in range(5000)),
        f"#a = affine_map<(i) -> (i{' mod 3' * 5000})>",
    ],
    ids=["regions", "attributes", "types", "locations", "aliases", "affine"],
)
def test_limits(mlopt, text):
    status, _, errors = mlopt(text)
    assert status == 1
    assert " at most " in errors


@pytest.mark.parametrize("flag", PASSES)
def test_every_pass_takes_regions_100_deep(mlopt, flag):
    opening = "".join(f"scf.for %i{n} = %n to %m step %n {{\nscf.if %c {{\n" for n in range(50))
    body = "%a = memref.alloc() : memref<f32>\nmemref.copy %a, %out : memref<f32> to memref<f32>\n"
    header = "func.func @f(%c: i1, %n: index, %m: index, %out: memref<f32>) {\n"
    status, output, errors = mlopt(f"{header}{opening}{body}{'}' * 100}\nreturn }}", f"--{flag}")
    assert (status, errors) == (0, "")
    assert "@f" in output


def test_a_closed_pipe_and_an_unwritable_cache_are_quiet(tmp_path):
    (blocked := tmp_path / "file").touch()
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run(
        [sys.executable, "-m", "mlopt"],
        input=b"// caf\xc3\xa9",
        stdout=writing,
        stderr=subprocess.PIPE,
        env=os.environ | {"XDG_CACHE_HOME": str(blocked), "LC_ALL": "C"},
    )
    os.close(writing)
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_warm_run_loads_no_heavy_library():
    script = (
        "import sys; from mlopt.cli.command import run; run([]); print({'lark', 'numpy', 'rich'} & set(sys.modules))"
    )
    outputs = [subprocess.check_output([sys.executable, "-c", script], input="", text=True) for _ in range(2)]
    assert outputs[1] == EMPTY + "set()\n"
