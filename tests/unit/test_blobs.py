"""Weights that stay in the input file give what weights in the text give."""

import copy
import gc
import io
import os
import pickle
import subprocess
import sys
import weakref
from random import Random

import pytest

import mlopt
from mlopt.blobs import BLOCK_BYTES, MIN_BYTES, Blob, HexBlob
from mlopt.cli.files import split_source
from mlopt.diagnostics import DiagnosticError, Source, loading
from mlopt.diagnostics.decoding import decode_source
from mlopt.ir import DenseElementsAttr
from mlopt.limits import lifted_limits
from mlopt.syntax import PrintOptions, parse_source, print_op, print_pieces
from mlopt.syntax.pieces import encoded

DATA = Random(1).randbytes(4096)
HEX, OTHER = DATA.hex().upper(), (DATA[:-1] + b"\0").hex().upper()


def dense(digits=HEX, type="1024xf32"):
    return f'"a.b"() {{x = dense<"0x{digits}"> : tensor<{type}>}} : () -> ()\n'


def resource(digits="04000000" + HEX, section="dialect_resources", owner="builtin"):
    use = '"a.b"() {x = dense_resource<w> : tensor<1024xf32>} : () -> ()'
    return f'{use}\n{{-# {section}: {{{owner}: {{w: "0x{digits}"}}}} #-}}\n'


GOOD = {
    "dense": dense(),
    "resource": resource(),
    "lower case": dense(HEX.lower()) + resource("04000000" + HEX.lower()),
    "repeated": dense() * 2 + dense(OTHER) + dense(),
    "splat": dense("0000803F" * 1024),
    "nearly a splat": dense("00" * (3 * BLOCK_BYTES - 1) + "01", f"{BLOCK_BYTES}xi24"),
    "one wide element": dense(type="3xi32768"),
    "bits": dense(type="32767xi1"),
    "nibbles": dense(type="4096xi4"),
    "complex": dense(type="512xcomplex<f32>"),
    "strings": dense(HEX.lower(), "2x!a.s") + f'"a.b"() {{x = dense<["0x{HEX}", "b"]> : tensor<2x!a.s>}} : () -> ()',
    "sparse": f'"a.b"() {{x = sparse<[[0], [2]], "0x{HEX}"> : tensor<3xi16384>}} : () -> ()',
    "string": f'"a.b"() {{x = "0x{HEX.lower()}", y = "\\"0x{HEX}", "0x{HEX}"}} : () -> ()',
    "other dialect": f'"a.b"() {{x = #a.c<dense<"0x{HEX}"> : tensor<1024xf32>>}} : () -> ()',
    "alias": f'#w = dense<"0x{HEX}"> : tensor<1024xf32>\n"a.b"() {{x = [#w], y = distinct[0]<#w>}} : () -> ()',
    "comment": f'// "0x{HEX}" é\n{dense()}',
    "external": resource(section="external_resources", owner="tool"),
    "one line": (dense() + dense(OTHER) + dense()).replace("\n", " "),
    "as Windows saves it": "\ufeff// caf\udce9\r\n" + (dense() + resource()).replace("\n", "\r\n").rstrip(),
}
BAD = {
    "digit": dense(HEX[:-9] + "G" + HEX[-8:]),
    "digit in a resource": dense() + resource("04000000" + HEX[:-1] + "x"),
    "space": dense(HEX[:3000] + "  " + HEX[3000:]),
    "odd length": dense(HEX[:-1]),
    "size": dense(type="1023xf32"),
    "alignment": resource("03000000" + HEX),
    "in a list": f'"a.b"() {{x = dense<["0x{HEX}"]> : tensor<1xi8>}} : () -> ()',
    "cut off": dense() + dense()[:5000],
    "later in the line": "// é\n" + dense().rstrip() + dense(type="1024xf33"),
    "on a later line": dense() + "\n  oops",
}
OPTIONS = [
    PrintOptions(debuginfo=True),
    PrintOptions(local_scope=True),
    PrintOptions(max_elements=16, max_resource_length=len(HEX) + 11),
    PrintOptions(max_resource_length=len(HEX) + 12),
]


@pytest.fixture(autouse=True)
def small_files_count_as_large(monkeypatch):
    monkeypatch.setattr(loading, "MAX_HELD_BYTES", 100)


def both_ways(text):
    data = text.encode(errors="surrogateescape")
    return loading.load_source(io.BytesIO(data), "in"), decode_source(data, "in")


@lifted_limits
def printed(source, options=None):
    return b"".join(encoded(print_pieces(parse_source(source, True), options)))


@pytest.mark.parametrize("name", GOOD)
def test_the_output_is_the_same(name):
    abridged, whole = both_ways(GOOD[name])
    assert len(abridged.text) < MIN_BYTES
    assert abridged.as_written(0, len(abridged.text)) == whole.text
    for options in OPTIONS:
        assert printed(abridged, options) == printed(whole, options)


@pytest.mark.parametrize("name", BAD)
def test_an_error_is_the_same_and_in_the_same_place(name):
    errors = set()
    for source in both_ways(BAD[name]):
        with pytest.raises(DiagnosticError) as raised:
            parse_source(source, True)
        errors.add(str(raised.value))
    assert len(errors) == 1


def test_a_blob_is_found_at_any_distance_from_the_last():
    for padding in range(16370, 16390):
        for text in (" " * padding + f'"0x{HEX}"', " " * (padding + 2 * MIN_BYTES) + f'"0x{HEX}"'):
            assert [gap.blob.read() for gap in both_ways(text)[0].gaps] == [DATA]


def test_each_chunk_keeps_its_blobs():
    sources = both_ways("// -----\n".join([dense(), "// é\n" + dense(OTHER), resource()]))
    abridged, whole = ([printed(chunk, OPTIONS[0]) for chunk in split_source(it, "// -----")] for it in sources)
    assert abridged == whole
    assert OTHER.encode() in abridged[1]


def test_equal_data_is_one_attribute_wherever_it_lies():
    attr = parse_source(both_ways(dense(HEX.lower()))[0], True).walk()[1].attrs["x"]
    assert DenseElementsAttr(attr.type, DATA) is attr is attr.replace(data=DATA)
    assert (attr.read(5, 9), attr.at(1023).bits, attr.data) == (DATA[5:9], int.from_bytes(DATA[-4:], "little"), DATA)
    twin = Blob(DATA[::-1])
    twin.checksum = attr.blob.checksum
    assert twin != attr.blob


def test_passes_and_the_printer_decode_no_blob(tmp_path, monkeypatch):
    (path := tmp_path / "in.mlir").write_text(f"""
    func.func @f() -> (tensor<1024xf32>, tensor<1024xi32>) {{
      %a = arith.constant dense_resource<w> : tensor<1024xf32>
      %b = arith.constant dense<"0x{HEX}"> : tensor<1024xi32>
      return %a, %b : tensor<1024xf32>, tensor<1024xi32>
    }}
    {{-# dialect_resources: {{builtin: {{w: "0x04000000{HEX}"}}}} #-}}""")
    module = mlopt.parse_file(path)
    monkeypatch.setattr(HexBlob, "read", None)
    mlopt.run_passes(module, "canonicalize", "cse", "bufferize-pipeline", "--plan-memory")
    assert mlopt.to_text(module).count(HEX) == 2
    monkeypatch.undo()
    assert [result.tobytes() for result in mlopt.execute(module, "f")] == [DATA, DATA]


def test_a_module_outlives_its_file_and_is_freed_with_its_copy_of_it(tmp_path):
    (path := tmp_path / "in.mlir").write_text(dense(OTHER[::-1]) + resource())
    gc.collect()
    descriptors = os.listdir("/dev/fd")
    module = mlopt.parse_file(path, allow_unregistered=True)
    text = print_op(module)
    path.write_text("")
    twins = [module, copy.deepcopy(module), pickle.loads(pickle.dumps(module))]
    assert [print_op(twin) for twin in twins] == [text] * 3
    assert module.walk()[2].attrs["x"].resource.text == f'"0x04000000{HEX}"'
    blob = weakref.ref(module.loc.source.gaps[0].blob)
    del module, twins
    gc.collect()
    assert (blob(), os.listdir("/dev/fd")) == (None, descriptors)


@pytest.mark.parametrize("new_text", ["", resource("04000000" + OTHER)], ids=["shorter", "as long"])
def test_a_borrowed_file_that_changes_is_an_error(tmp_path, new_text):
    (path := tmp_path / "in.mlir").write_text(resource())
    os.utime(path, (0, 0))
    with path.open("rb") as file:
        source = loading.load_source(file, "in", may_borrow=True)
    assert printed(source) == printed(Source(resource()))
    path.write_text(new_text)
    with pytest.raises(DiagnosticError, match="input file 'in' changed while mlopt was reading it"):
        printed(source)


def test_the_command_on_a_large_file(tmp_path):
    text = "module {\n  " + dense(HEX * 2100, f"{1024 * 2100}xf32") + "}\n\n"
    (path := tmp_path / "in.mlir").write_text(text.lower())
    command = [sys.executable, "-m", "mlopt", "--allow-unregistered-dialect"]
    subprocess.run([*command, path, "-o", path], check=True)
    with path.open("a") as end:
        subprocess.run([*command, path], stdout=end, check=True)
    is_doubled = path.read_text() == text * 2
    assert is_doubled
    failed = subprocess.run(command, input=text.replace("xf32>", "xf32> ?"), capture_output=True, text=True)
    place, line, caret = failed.stderr.splitlines()
    assert place.startswith(f"<stdin>:2:{text.splitlines()[1].index('}') + 1}: error: ")
    assert f'{HEX[:32]}... blob 1">' in line
    assert line[len(caret) - 1 :].startswith(" ?")
