"""A plug-in's types, attributes and interfaces, used as its author would use them."""

import copy
import pickle
from pathlib import Path

import numpy as np
import pytest

import mlopt
from mlopt.ir import DYNAMIC, F32
from mlopt.plugin import AttrDef, TypeDef
from tests.unit.dialect_plugin import GridType, PlaceAttr

EXAMPLES = Path(__file__).parents[2] / "examples"
mlopt.load_plugin(EXAMPLES / "flow.py")


def holding(text):
    return mlopt.parse(f"module attributes {{toy.it = {text}}} {{}}")


def after(text, *passes):
    module = mlopt.parse(text)
    mlopt.run_passes(module, *passes)
    printed = mlopt.to_text(module)
    assert mlopt.to_text(mlopt.parse(printed)) == printed
    return module, printed


@pytest.mark.parametrize(
    "text",
    [
        "!toy.token",
        "!toy.grid<4x?xf32>",
        "!toy.grid<i8, #toy.place<bank = 1>>",
        "!toy.record<()>",
        "!toy.record<(!toy.token, (i32) -> !toy.record<(f32)>) packed = true>",
        "tensor<2x!toy.token, #toy.place<bank = 0, speed = fast>>",
        "memref<2x!toy.grid<2xf16>, #toy.place<bank = 3>>",
        "tuple<vector<2x!toy.token>>",
        '#toy.plain<[1, -2], "a\\22>b">',
        '[#toy.plain<[], "", {a = !toy.token}>]',
    ],
)
def test_types_and_attributes_print_as_they_are_read_and_are_interned(text):
    module = holding(text)
    attr = module.attrs["toy.it"]
    assert f"toy.it = {text}}}" in mlopt.to_text(module)
    assert attr is holding(text).attrs["toy.it"] is pickle.loads(pickle.dumps(attr)) is copy.deepcopy(attr)


def test_other_spellings_give_the_same_object():
    assert holding("#toy.place< speed=slow , bank=2 >").attrs["toy.it"] is PlaceAttr(2) is PlaceAttr(bank=2)
    assert holding("!toy<grid<4 x ? x f32>>").attrs["toy.it"].value is GridType((4, DYNAMIC), F32)
    with pytest.raises(ValueError, match="banks count from 0"):
        PlaceAttr(-1)


def test_aliases_and_symbols_inside_an_attribute_count():
    _, printed = after(
        """module attributes {toy.a = #toy.plain<[], "", affine_map<(i) -> (i + 1)>>} {
          func.func private @kept()
          func.func private @dead()
          func.func @f() attributes {toy.b = #toy.plain<[], "", @kept>} { return }
        }""",
        "symbol-dce",
    )
    assert '#toy.plain<[], "", #map>' in printed
    assert "private @kept" in printed
    assert "@dead" not in printed


@pytest.mark.parametrize(
    ("text", "column", "message"),
    [
        ("!toy.gird<f32>", 1, "unknown type `gird` in dialect `toy`.*did you mean 'grid'"),
        ("#toy.token", 1, "unknown attribute `token`"),
        ("!toy.grid<4xf32", 16, "expected '>'"),
        ("!toy.grid<4xindex>", 18, "expected 'element' to be of the kind FloatType or IntegerType"),
        ("!toy.grid<[4]xf32>", 15, "only a vector has scalable sizes"),
        ("!toy.record<() packed = yes>", 25, "expected 'packed' to be one of: true, false"),
        ("#toy.place<bank = -1>", 1, "banks count from 0"),
        ("#toy.place<bnak = 1>", 12, "unknown parameter 'bnak', expected one of: bank, speed"),
        ("#toy.place<speed = fast>", 24, "expected the parameter 'bank'"),
        ("#toy.place<bank = 1, bank = 1>", 30, "duplicate parameter 'bank'"),
        ("#toy.plain<[1], 2>", 16, "expected string"),
        ("!toy.record<(" * 300, None, "nest at most 200 deep"),
    ],
)
def test_a_slip_is_an_error_at_its_place(text, column, message):
    with pytest.raises(mlopt.DiagnosticError, match=f"(?s){message}") as raised:
        holding(f"\n{text}")
    span = raised.value.diagnostics[0].span
    assert (span.line, span.column) == (2, column or span.column)


@pytest.mark.parametrize(
    ("name", "members", "message"),
    [
        ("toy.token", {}, "already a definition"),
        ("shape.mine", {}, "one of mlopt's own dialects"),
        ("toy", {}, "not of the form"),
        ("toy.bad", {"__annotations__": {"x": float}}, "'x' is a <class 'float'>"),
        ("toy.bad", {"__annotations__": {"x": int}, "syntax": "`<` `>`"}, "leaves out the parameter 'x'"),
        ("toy.bad", {"__annotations__": {"x": int}, "syntax": "`<` $y `>`"}, r"unexpected '\$y'"),
        ("toy.bad", {"__annotations__": {"x": int}, "syntax": "(`<` $x^ `>`)?"}, "defaults for its parameters"),
    ],
)
def test_a_wrong_definition_is_refused_at_once(name, members, message):
    with pytest.raises((ValueError, TypeError), match=message):
        type("Bad", (TypeDef,), members, name=name)


def test_an_ambiguous_syntax_is_blamed_on_its_type():
    members = {"__annotations__": {"x": tuple[int, ...], "y": int}, "syntax": "`<` $x `,` $y `>`"}
    type("Unclear", (TypeDef,), members | {"__module__": __name__}, name="toy.unclear")
    with pytest.raises(mlopt.DiagnosticError, match=r"the syntax of '!toy\.unclear' cannot be read"):
        holding("!toy.unclear<1, 2>")


def test_a_type_and_an_attribute_may_share_a_name():
    attribute = type("Row", (AttrDef,), {"__module__": __name__}, name="toy.row")
    assert holding("#toy.row").attrs["toy.it"] is attribute()


COUNTERS = """
!c = !toy.counter<true>
func.func private @bump(%c: !c) -> !c {
  %d = toy.bump %c : (!c) -> !c
  return %d : !c
}
func.func @main(%n: index, %p: i1) -> (i64, i64, i64, i64) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %nine = arith.constant 9 : i64
  %first = toy.new 1 : !c
  %looped = scf.for %i = %c0 to %n step %c1 iter_args(%c = %first) -> !c {
    %d = func.call @bump(%c) : (!c) -> !c
    scf.yield %d : !c
  }
  %chosen = scf.if %p -> !c {
    %d = toy.bump %looped : (!c) -> !c
    scf.yield %d : !c
  } else {
    scf.yield %first : !c
  }
  %picked = arith.select %p, %first, %looped : !c
  cf.br ^last(%picked : !c)
^last(%arg: !c):
  %last = scf.while (%c = %arg) : (!c) -> !c {
    %now = toy.get %c : !c -> i64
    %more = arith.cmpi slt, %now, %nine : i64
    scf.condition(%more) %c : !c
  } do {
  ^bb0(%c: !c):
    %d = toy.bump %c : (!c) -> !c
    scf.yield %d : !c
  }
  %0 = toy.get %first : !c -> i64
  %1 = toy.get %looped : !c -> i64
  %2 = toy.get %chosen : !c -> i64
  %3 = toy.get %last : !c -> i64
  return %0, %1, %2, %3 : i64, i64, i64, i64
}"""


@pytest.mark.parametrize(
    "passes",
    [
        ["one-shot-bufferize{bufferize-function-boundaries}"],
        ["one-shot-bufferize{bufferize-function-boundaries copy-before-write}"],
        ["bufferize-pipeline", "plan-memory"],
    ],
)
def test_own_tensors_become_own_buffers_through_calls_and_control_flow(passes):
    module, printed = after(COUNTERS, *passes)
    assert "toy.counter" not in printed
    assert "@bump(%arg0: !toy.cell)" in printed
    assert mlopt.execute(module, "main", [3, True]) == [1, 4, 5, 9]
    assert mlopt.execute(module, "main", [2, False]) == [1, 3, 1, 9]


def test_own_tensors_cross_a_boundary_that_is_not_bufferized():
    _, printed = after(COUNTERS, "one-shot-bufferize{allow-return-allocs-from-loops}", "canonicalize")
    assert "bufferization.to_buffer %arg0 : !toy.counter<true> to !toy.cell" in printed
    with pytest.raises(mlopt.DiagnosticError, match=r"expects '!toy\.cell' as the buffer of"):
        mlopt.parse(
            "!c = !toy.counter<true> func.func @f(%c: !c) { bufferization.to_buffer %c : !c to memref<i1>\nreturn }"
        )


def test_a_copy_that_the_buffer_cannot_make_is_an_error():
    with pytest.raises(mlopt.DiagnosticError, match=r"'!toy\.port' is no CopyableBufferType"):
        after(COUNTERS.replace("<true>", "<false>"), "bufferize-pipeline")


def test_a_memref_inside_an_own_buffer_is_neither_freed_early_nor_overlapped():
    text = """
    func.func private @cell(%x: i64) -> !toy.cell {
      %memory = memref.alloc() : memref<i64>
      memref.store %x, %memory[] : memref<i64>
      %cell = toy.wrap %memory : (memref<i64>) -> !toy.cell
      return %cell : !toy.cell
    }
    func.func @main(%x: i64, %y: i64) -> i64 {
      %first = func.call @cell(%x) : (i64) -> !toy.cell
      %second = func.call @cell(%y) : (i64) -> !toy.cell
      toy.bump %second : (!toy.cell) -> ()
      %held = toy.get %first : !toy.cell -> i64
      return %held : i64
    }"""
    for first in ("inline", "cse"):
        module, _ = after(text, first, "bufferize-pipeline", "optimize-allocation-liveness", "plan-memory")
        assert mlopt.execute(module, "main", [3, 7]) == [3]


def test_own_tensors_in_memrefs_are_copied_freed_and_planned():
    text = """
    !r = !toy.row<2>
    func.func @main(%a: !r {bufferization.writable = false}, %n: index) -> !r {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %b = toy.negate %a into %a : !r
      %c = scf.for %i = %c0 to %n step %c1 iter_args(%x = %b) -> !r {
        %y = toy.negate %x into %b : !r
        %z = toy.negate %y into %x : !r
        scf.yield %z : !r
      }
      return %c : !r
    }"""
    module, printed = after(text, "bufferize-pipeline", "plan-memory")
    assert "toy.row" not in printed
    assert "memref.view" in printed
    for stage in (mlopt.parse(text), module):
        assert mlopt.execute(stage, "main", [np.float32([1, 2]), 3])[0].tolist() == [-1, -2]


@pytest.mark.parametrize(
    "passes",
    [
        ["bufferize-pipeline", "plan-memory"],
        ["inline", "bufferize-pipeline"],
        ["one-shot-bufferize{bufferize-function-boundaries}", "buffer-deallocation-pipeline"],
        [
            "one-shot-bufferize{bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map}",
            "buffer-results-to-out-params",
            "buffer-deallocation-pipeline{private-function-dynamic-ownership}",
            "plan-memory",
        ],
    ],
)
def test_ops_with_interfaces_keep_their_meaning_and_leak_nothing(passes):
    module, printed = after((EXAMPLES / "flow.mlir").read_text(), *passes)
    assert "memref.dealloc" in printed
    assert [mlopt.execute(module, "main", [1.5, grow]) for grow in (True, False)] == [[12], [1.5]]


def test_ops_with_interfaces_need_no_copy():
    _, printed = after((EXAMPLES / "flow.mlir").read_text(), "bufferize-pipeline")
    assert (printed.count("memref.alloc("), printed.count("memref.copy"), printed.count("memref.dealloc")) == (1, 0, 1)


SCRATCH = """
toy.proc @main : (f32) -> f32 {
^bb0(%x: f32):
  %sum = flow.repeat 2 times(%x) : (f32) -> f32 {
  ^bb0(%y: f32):
    %scratch = memref.alloc() : memref<f32>
    %view = flow.alias %scratch : memref<f32>
    memref.store %y, %scratch[] : memref<f32>
    %z = memref.load %view[] : memref<f32>
    %twice = arith.addf %z, %z : f32
    flow.yield %twice : f32
  }
  toy.done %sum : f32
}"""


def test_an_allocation_leaves_a_loop_and_is_freed_in_any_function():
    module, printed = after(SCRATCH, "buffer-loop-hoisting", "buffer-deallocation-pipeline")
    assert printed.index("memref.alloc") < printed.index("flow.repeat") < printed.index("flow.yield")
    assert printed.index("flow.yield") < printed.index("memref.dealloc")
    assert mlopt.execute(module, "main", [1]) == [4]
