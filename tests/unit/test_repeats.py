"""Copying a repeated op gives exactly what parsing it would."""

import pytest

from mlopt.diagnostics import DiagnosticError, Source
from mlopt.ir.changes import PARSED
from mlopt.syntax import PrintOptions, parse_source, print_op
from mlopt.syntax.repeats import Repeats
from mlopt.verifier import verify

LOOP = """%{0} = scf.for %{1} = %n to %n step %n iter_args(%{2} = %x) -> (f32) {{
  %{3} = arith.addf %{2}, %{4} : f32
  scf.yield %{3} : f32
}}
"""
FILL = 'linalg.fill ins(%x : f32) outs(%m : memref<4xf32>) loc("{}")\n'
WEIGHT = "%{} = arith.constant dense_resource<{}> : tensor<2xf32>\n"

BODIES = {
    "names of other lengths": LOOP.format(*"abcdy") + LOOP.format("longer", "i", "carried", "sum", "a"),
    "a repeat inside a repeat": "%e = arith.addf %x, %y : f32\n%f = arith.addf %x, %x : f32\n"
    + "".join(LOOP.format(name, *"bcd", other) for name, other in zip("ghijk", "yefcc", strict=True)),
    "locations": FILL.format("first") + FILL.format("second"),
    "a name in a string": '"t.op"(%x) {a = "%x"} : (f32) -> ()\n"t.op"(%y) {a = "%y"} : (f32) -> ()',
    "repeated names": "%a = affine.load %w[%n, %k] : memref<4x4xf32>\n%b = affine.load %w[%n, %n] : memref<4x4xf32>",
    "result numbers": '%a:2 = "t.two"() : () -> (i1, i1)\n%b:2 = "t.two"() : () -> (i1, i1)\n'
    '"t.use"(%a#1) : (i1) -> ()\n"t.use"(%b#1) : (i1) -> ()\n"t.use"(%b#1) : (i1) -> ()\n"t.end"() : () -> ()',
    "a line that goes on": "%a = arith.negf %x\n: f32\n%b = arith.negf %y\nfastmath<fast> : f32",
    "an older op": "%a = vector.extractelement %v[%j : i8] : vector<4xf32>\n"
    "%b = vector.extractelement %v[%j : i8] : vector<4xf32>\n%c = arith.negf %x : f32",
    "a wrong type": "%a = arith.negf %x : f32\n%b = arith.negf %n : f32\n%c = arith.negf %x : f32",
    "weights": "".join(WEIGHT.format(name, name) for name in ("a", "b", "f32", "c.d")) + WEIGHT.format("e", "a"),
    "a name defined twice": "%a = arith.negf %x : f32\n%b = arith.negf %x : f32\n%a = arith.negf %x : f32",
    "a name for no result": FILL.format("first") + FILL.format("second") + "%a = " + FILL.format("third"),
    "a name in use": LOOP.format(*"abcdy") + LOOP.format(*"ebcay") + "%z = arith.negf %x : f32",
}


def outcome(body):
    arguments = (
        "%x: f32, %y: f32, %n: index, %k: index, %j: i8, %v: vector<4xf32>, %m: memref<4xf32>, %w: memref<4x4xf32>"
    )
    text = f'func.func @f({arguments}) {{ \n{body}\n%last = "t.last"() : () -> i1\n}}'
    try:
        return print_op(parse_source(Source(text), True), PrintOptions(generic=True, debuginfo=True))
    except DiagnosticError as error:
        return str(error)


@pytest.mark.parametrize("name", BODIES)
def test_a_copy_equals_a_parse(name, monkeypatch):
    copied = outcome(BODIES[name])
    monkeypatch.setattr(Repeats, "copy", lambda self, sighting: None)
    assert copied == outcome(BODIES[name])


@pytest.mark.parametrize("name", ["names of other lengths", "locations", "result numbers", "weights"])
def test_repeats_are_copied(name, monkeypatch):
    copies, copy = [], Repeats.copy
    monkeypatch.setattr(Repeats, "copy", lambda self, sighting: copies.append(copy(self, sighting)) or copies[-1])
    outcome(BODIES[name])
    assert any(copies)


def test_a_fault_that_is_repeated_is_reported_where_it_first_stands():
    ops = "".join(f"%r{number} = arith.addf %n, %n : index\n" for number in range(3))
    module = parse_source(Source(f"func.func @f(%n: index) {{ \n{ops}%c = arith.constant 0 : i8\nreturn\n}}"))
    with pytest.raises(DiagnosticError) as raised:
        verify(module, PARSED)
    assert raised.value.diagnostics[0].span.line == 2


def test_a_copy_must_still_suit_its_place():
    inner = "%{0} = linalg.index 0 : index\n%{0}1 = arith.addi %{0}, %{0} : index\n"
    text = f"""func.func @f(%m: memref<4xindex>) {{
      linalg.generic {{indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}}
          outs(%m : memref<4xindex>) {{
      ^bb0(%out: index):
        {inner.format("a")} linalg.yield %a1 : index
      }}
      {inner.format("b")} return
    }}"""
    with pytest.raises(DiagnosticError, match="expected parent op with LinalgOp interface"):
        verify(parse_source(Source(text)), PARSED)
