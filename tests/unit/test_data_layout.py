"""The width that a module gives `index` holds in folds, in the interpreter and in sizes."""

import itertools

import pytest

import mlopt
from mlopt.analysis.sizes import byte_size
from mlopt.interfaces import data_layout
from mlopt.interp import Unrunnable
from mlopt.ir import I16, I32, INDEX

BINARY = "add sub mul maxs maxu mins minu divs divu ceildivu floordivs rems remu shl shrs shru"


def module_with(spec, body=""):
    return f"module attributes {{dlti.dl_spec = #dlti.dl_spec<{spec}>}} {{\n{body}\n}}"


@pytest.mark.parametrize(
    ("text", "width"),
    [
        ("module {}", 64),
        (module_with(""), 64),
        (module_with("index = 32"), 32),
        (module_with('"dlti.endianness" = "little", index = 0x10 : i32'), 16),
        (module_with("#dlti.dl_entry<i64, dense<[32, 64]> : vector<2xi64>>, #dlti.dl_entry<index, 32 : i32>"), 32),
        ("#index = #dlti.dl_entry<index, 16>\n" + module_with("#index"), 16),
        (module_with('"note" = "a, index = 8, b", "more" = #dlti.map<i8 = 1, index = 8>'), 64),
        (module_with("index = 32", "module {}"), 32),
        (module_with("index = 32", module_with("i8 = dense<8> : vector<2xi64>")), 32),
        (module_with("index = 32", module_with("index = 16")), 16),
    ],
)
def test_the_width_of_index(text, width):
    assert data_layout(mlopt.parse(text).walk()[-1]).index_width == width


def test_sizes():
    layout = data_layout(mlopt.parse(module_with("index = 24, i16 = dense<[64, 64]> : vector<2xi64>")))
    assert [byte_size(type, layout) for type in (INDEX, I16, I32)] == [4, 8, 4]


def results_before_and_after_folding(width, lines, inputs=()):
    """Each line defines `%r`, an index, from the constants and the argument `%x`."""
    body = [line.replace("%r", f"%r{n}").replace("%t", f"%t{n}") for n, line in enumerate(lines)]
    body += [f"%wide{n} = arith.index_cast %r{n} : index to i64" for n in range(len(lines))]
    names, types = ", ".join(f"%wide{n}" for n in range(len(lines))), ", ".join(["i64"] * len(lines))
    function = (
        f"func.func @main({'%x: index' * len(inputs)}) -> ({types}) {{ {' '.join(body)} return {names} : {types} }}"
    )
    module = mlopt.parse(module_with(f"index = {width}", function))
    before = [int(result) for result in mlopt.execute(module, "main", inputs)]
    mlopt.run_passes(module, "canonicalize")
    return before, [int(result) for result in mlopt.execute(module, "main", inputs)]


@pytest.mark.parametrize("width", [16, 32])
@pytest.mark.parametrize("spelling", ["arith.{}i %ta, %tb : index", "index.{} %ta, %tb"])
def test_folds_wrap_as_the_interpreter_does(width, spelling):
    half = 1 << (width - 1)
    cases = itertools.product(BINARY.split(), (-7, half - 1, half, 2 * half + 5), (3, 2 * half + 2))
    lines = [
        f"%ta = arith.constant {a} : index %tb = arith.constant {b} : index %r = {spelling.format(name)}"
        for name, a, b in cases
    ]
    before, after = results_before_and_after_folding(width, lines)
    assert before == after
    assert all(-half <= number < half for number in before)


def test_casts_comparisons_and_loops():
    lines = [
        "%r = index.sizeof",
        "%ta = arith.constant 0x100000005 : i64 %r = arith.index_cast %ta : i64 to index",
        """%ta = arith.index_cast %x : index to i64 %tb = arith.muli %ta, %ta : i64
           %r = arith.index_cast %tb : i64 to index""",
        """%ta = arith.constant 0x80000000 : index %tb = arith.cmpi slt, %ta, %x : index
           %r = arith.select %tb, %x, %ta : index""",
        """%ta = arith.constant -1 : index %tb = arith.index_castui %ta : index to i64
           %tc = arith.constant 16 : i64 %td = arith.shrui %tb, %tc : i64 %r = arith.index_cast %td : i64 to index""",
        """%ta = arith.constant 0xFFFFFFFF : index %tb = arith.constant 1 : index
           %r = scf.for %ti = %ta to %tb step %tb iter_args(%ts = %x) -> index {
             %tn = arith.addi %ts, %tb : index
             scf.yield %tn : index
           }""",
    ]
    before, after = results_before_and_after_folding(32, lines, [65537])
    assert before == after == [32, 5, 131073, 65537, 65535, 65539]


def test_a_width_that_the_interpreter_lacks():
    with pytest.raises(Unrunnable, match="index of 128 bits"):
        results_before_and_after_folding(128, ["%r = index.sizeof"])
