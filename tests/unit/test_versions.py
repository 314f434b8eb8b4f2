import numpy as np
import pytest

import mlopt
from mlopt.ods import find_op
from mlopt.syntax.format_printer import printer_for
from mlopt.syntax.versions import READABLE
from mlopt.syntax.versions.table import DIFFERENCES, FOREIGN_OPS, class_in

ATOMIC = """
func.func @f(%x: f32, %m: memref<f32>) {
  // Printed by MLIR 19, with operand_segment_sizes.
  %0 = "memref.atomic_rmw"(%x, %m) <{kind = 3}> : (f32, memref<f32>) -> f32
  return
}
"""
FLOATS = np.array([1.5, -0.0, 0.0, np.nan, -np.inf, -1e-40], np.float32)
T = "tensor<6xf32>"


def function(body, result=T):
    return f"func.func @main(%x: {T}, %y: {T}) -> {result} {{\n{body}\nreturn %r : {result}\n}}"


def run(text):
    return mlopt.execute(mlopt.parse(text), inputs=[FLOATS, np.roll(FLOATS, 1)])[0]


def test_every_row_fits_its_ops():
    for name in {name for row in DIFFERENCES for name in row.ops} - FOREIGN_OPS.keys():
        for version in READABLE:
            assert printer_for(class_in(find_op(name), version))


@pytest.mark.parametrize(("version", "kind"), [(17, "maximumf"), (21, "maximumf"), (22, "assign"), (24, "assign")])
def test_the_input_version_settles_the_number_of_a_kind(version, kind):
    assert f"atomic_rmw {kind} " in mlopt.to_text(mlopt.parse(ATOMIC, input_version=version))


@pytest.mark.parametrize(("version", "kind"), [(None, "maximumf"), (16, "maximumf"), (22, "assign")])
def test_a_function_without_properties_is_from_15_or_16_unless_the_caller_knows_better(version, kind):
    text = """"func.func"() ({
    ^bb0(%x: f32, %m: memref<f32>):
      %0 = "memref.atomic_rmw"(%x, %m) {kind = 3} : (f32, memref<f32>) -> f32
      %1 = "memref.atomic_rmw"(%x, %m) {kind = 3} : (f32, memref<f32>) -> f32
      %2 = "memref.atomic_rmw"(%x, %m) {kind = 3} : (f32, memref<f32>) -> f32
      "func.return"() : () -> ()
    }) {function_type = (f32, memref<f32>) -> (), sym_name = "f"} : () -> ()"""
    assert mlopt.to_text(mlopt.parse(text, input_version=version)).count(f"atomic_rmw {kind} ") == 3


def test_a_kind_is_renumbered_for_an_older_release_and_the_module_is_left_alone():
    module, generic = mlopt.parse(ATOMIC), mlopt.PrintOptions(generic=True)
    assert "kind = 2 " in mlopt.to_text(module, generic, output_version=19)
    assert "kind = 3 " in mlopt.to_text(module, generic)


def test_an_annotation_with_the_name_of_a_later_hint_stays():
    text = 'func.func @f(%i: i8) {{ %0 = "arith.extui"(%i) {} : (i8) -> i32 return }}'
    assert "nonNeg" in mlopt.to_text(mlopt.parse(text.format("{nonNeg}")))
    assert "nonNeg" not in mlopt.to_text(mlopt.parse(text.format("<{nonNeg}>")))


def test_an_unknown_version_is_refused():
    with pytest.raises(ValueError, match="from 15 to 24"):
        mlopt.parse("", input_version=14)
    with pytest.raises(ValueError, match="from 19 to 24"):
        mlopt.to_text(mlopt.parse(""), output_version=18)


@pytest.mark.parametrize(
    ("op", "expected"),
    [
        ("arith.maximumnumf %x, %y", [1.5, 1.5, 0.0, 0.0, -np.inf, -1e-40]),
        ("arith.minimumnumf %x, %y", [-1e-40, -0.0, -0.0, 0.0, -np.inf, -np.inf]),
        ("arith.flush_denormals %x", [1.5, -0.0, 0.0, np.nan, -np.inf, -0.0]),
    ],
)
def test_a_later_op_is_lowered_to_the_same_bits(op, expected):
    assert run(function(f"%r = {op} : {T}")).tobytes() == np.array(expected, np.float32).tobytes()


def test_an_extended_subtraction_borrows():
    text = """func.func @main(%a: i8, %b: i8) -> (i8, i1) {
      %difference, %borrow = arith.subui_extended %a, %b : i8, i1
      return %difference, %borrow : i8, i1
    }"""
    assert mlopt.execute(mlopt.parse(text), inputs=[np.int8(1), np.int8(-1)]) == [2, True]


def test_a_rounding_mode_is_not_folded_away():
    module = mlopt.parse("""func.func @f() -> f32 {
      %one = arith.constant 1.0 : f32
      %tiny = arith.constant 1.0e-30 : f32
      %r = arith.addf %one, %tiny upward : f32
      return %r : f32
    }""")
    mlopt.run_passes(module, "--canonicalize", "--sccp", "--cse")
    assert "upward" in mlopt.to_text(module)
    with pytest.raises(mlopt.DiagnosticError, match="no equivalent in MLIR 22"):
        mlopt.to_text(module, output_version=22)


def test_a_rounding_mode_counts_in_a_short_payload():
    body = f"%r = linalg.map {{ arith.addf {{roundingmode = 2 : i32}} }} ins(%x, %y : {T}, {T}) outs(%x : {T})"
    module = mlopt.parse(function(body))
    mlopt.run_passes(module, "--linalg-generalize-named-ops")
    assert "arith.addf %in, %in_0 upward" in mlopt.to_text(module)


@pytest.mark.parametrize(
    ("body", "result"),
    [
        *((f"%r = math.{name} %x : {T}", "tensor<6xi1>") for name in ("isnan", "isinf", "isfinite")),
        (f"%r = math.clampf %x to [%y, %y] : {T}", T),
        (f"%s, %r = math.sincos %x : {T}", T),
        (f"%r = linalg.elementwise <sub> ins(%x, %y : {T}, {T}) outs(%x : {T}) -> {T}", T),
        ("%i = arith.constant 2 : index\n%r = affine.linearize_index [%i, %i, %i] by (3, 5) : index", "index"),
        ("%i = arith.constant 23 : index\n%r, %s = affine.delinearize_index %i into (5) : index, index", "index"),
    ],
)
def test_what_is_written_for_19_computes_the_same(body, result):
    text = function(body, result)
    written = mlopt.to_text(mlopt.parse(text), output_version=19)
    assert written != mlopt.to_text(mlopt.parse(text))
    np.testing.assert_array_equal(run(written), run(text))
