"""The formulas that are found for the shapes and integers of a function."""

from itertools import product
from operator import ge, gt, le, lt

import pytest

import mlopt
from mlopt.analysis.manager import Analyses
from mlopt.analysis.symbolic import SymbolicSizes, value_at
from mlopt.interfaces import FunctionLike

ARGUMENTS = """%a: tensor<?xi8>, %b: tensor<?xi8>, %small: tensor<?xi8> {mlopt.bound = array<i64: 127>},
    %k: index, %data: memref<index>, %flag: i1"""
PROLOGUE = """
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %a, %c0 : tensor<?xi8>
  %m = tensor.dim %b, %c0 : tensor<?xi8>
  %s = tensor.dim %small, %c0 : tensor<?xi8>
  %loaded = memref.load %data[] : memref<index>
"""
NAMES = {"arg0.dim0": "n", "arg1.dim0": "m", "arg2.dim0": "s", "arg3": "k"}


def analysed(body, before=""):
    """The sizes of a function with this body, and the operands of its "test.ask"."""
    text = f"!t = tensor<?xi8> {before} func.func @f({ARGUMENTS}) {{ {PROLOGUE} {body} \n return }}"
    module = mlopt.parse(text, allow_unregistered=True)
    asked = [value for op in module.walk() if op.name == "test.ask" for value in op.operands]
    return SymbolicSizes(module, Analyses()), asked


def spelled(formula):
    return formula.spell(lambda atom: NAMES.get(str(atom), "?"))


def found(body, before=""):
    sizes, asked = analysed(body, before)
    return [" x ".join(map(spelled, sizes.shape(value))) for value in asked]


def returned_shapes(text):
    module = mlopt.parse(text)
    sizes, returned = SymbolicSizes(module, Analyses()), module.find_all(FunctionLike)[-1].returns[0].values
    return [" x ".join(map(str, sizes.shape(value))) for value in returned]


def test_shapes_of_tensors():
    text = """
    func.func @twice(%t: tensor<?xi8>) -> tensor<?xi8> {
      %r = tensor.concat dim(0) %t, %t : (tensor<?xi8>, tensor<?xi8>) -> tensor<?xi8>
      return %r : tensor<?xi8>
    }
    func.func @f(%a: tensor<?x3xi8>, %b: tensor<?xi8>, %x: i8) -> (tensor<?xi8>, tensor<?xi8>, tensor<?xi8>, tensor<?xi8>, tensor<?xi8>, tensor<?xi8>) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %n = tensor.dim %a, %c0 : tensor<?x3xi8>
      %m = tensor.dim %b, %c0 : tensor<?xi8>
      %flat = tensor.collapse_shape %a [[0, 1]] : tensor<?x3xi8> into tensor<?xi8>
      %padded = tensor.pad %flat low[1] high[%m] { ^bb0(%i: index): tensor.yield %x : i8 } : tensor<?xi8> to tensor<?xi8>
      %loop:2 = scf.for %i = %c0 to %n step %c1 iter_args(%p = %b, %q = %b) -> (tensor<?xi8>, tensor<?xi8>) {
        %same = tensor.insert %x into %p[%i] : tensor<?xi8>
        %longer = func.call @twice(%q) : (tensor<?xi8>) -> tensor<?xi8>
        scf.yield %same, %longer : tensor<?xi8>, tensor<?xi8>
      }
      %before = call @twice(%b) : (tensor<?xi8>) -> tensor<?xi8>
      %equal = arith.cmpi eq, %n, %m : index
      cf.assert %equal, "mismatched size for broadcast"
      %after = call @twice(%b) : (tensor<?xi8>) -> tensor<?xi8>
      %count = arith.index_cast %x : i8 to index
      %data = tensor.empty(%count) : tensor<?xi8>
      return %padded, %loop#0, %loop#1, %before, %after, %data : tensor<?xi8>, tensor<?xi8>, tensor<?xi8>, tensor<?xi8>, tensor<?xi8>, tensor<?xi8>
    }"""  # noqa: E501
    padded = "3 * arg0.dim0 + arg1.dim0 + 1"
    assert returned_shapes(text) == [padded, "arg1.dim0", "?", "2 * arg1.dim0", "2 * arg0.dim0", "?"]


def test_an_integer_that_may_wrap_around_is_unknown():
    body = """
      %most = arith.index_cast %s : index to i8
      %next = arith.addi %s, %c1 : index
      %over = arith.index_cast %next : index to i8
      %negative = arith.subi %c0, %next : index
      %least = arith.index_cast %negative : index to i8
      %lower = arith.subi %negative, %c1 : index
      %under = arith.index_cast %lower : index to i8
      %narrow = arith.index_cast %n : index to i31
      %wide = arith.index_cast %n : index to i32
      %square = arith.muli %wide, %wide : i32
      %fourth = arith.muli %square, %square : i32
      %c2 = arith.constant 2 : index
      %few = arith.minsi %n, %c2 : index
      %bit = arith.index_cast %few : index to i1
      "test.ask"(%most, %over, %least, %under, %narrow, %square, %fourth, %bit) : (i8, i8, i8, i8, i31, i32, i32, i1) -> ()
    """  # noqa: E501
    assert found(body) == ["s", "?", "-s - 1", "?", "?", "n^2", "?", "?"]


def test_the_data_layout_says_when_an_index_wraps_around():
    text = """module attributes {dlti.dl_spec = #dlti.dl_spec<index = 16 : i32>} {
      func.func @f(%n: index) -> (index, index) {
        %twice = arith.addi %n, %n : index
        %square = arith.muli %n, %n : index
        return %twice, %square : index, index
      }
    }"""
    assert returned_shapes(text) == ["2 * arg0", "?"]


def test_formulas_stop_growing():
    def last_two_of(step, count):
        steps = "\n".join(step.format(old=f"%v{n}" if n else "%s", new=f"%v{n + 1}", n=n) for n in range(count))
        sizes, asked = analysed(f'{steps} "test.ask"(%v{count - 1}, %v{count}) : (index, index) -> ()')
        return [sizes.integer(value).is_known for value in asked]

    bit = "%is = arith.cmpi slt, %n, %m : index  %bit = arith.index_castui %is : i1 to index"
    powers = "\n".join(f"%p{n + 1} = arith.muli %p{n}, %bit : index" for n in range(13))
    body = f'{bit} %p0 = arith.constant 1 : index {powers} "test.ask"(%p12, %p13) : (index, index) -> ()'
    assert found(body) == ["(m - n > 0)^12", "?"]
    term = "%d{n} = arith.constant 1{n} : index  %q{n} = arith.divui %n, %d{n} : index"
    assert last_two_of(term + " {new} = arith.addi {old}, %q{n} : index", 32) == [True, False]
    assert last_two_of("{new} = arith.divui {old}, %m : index", 65) == [True, False]


def test_a_list_of_sizes_gives_its_elements_at_constant_places():
    body = """
      %c2 = arith.constant 2 : index
      %minus = arith.constant -1 : index
      %list = tensor.from_elements %n, %m : tensor<2xindex>
      %first = tensor.extract %list[%c0] : tensor<2xindex>
      %second = tensor.extract %list[%c1] : tensor<2xindex>
      %beyond = tensor.extract %list[%c2] : tensor<2xindex>
      %before = tensor.extract %list[%minus] : tensor<2xindex>
      %any = tensor.extract %list[%k] : tensor<2xindex>
      "test.ask"(%first, %second, %beyond, %before, %any) : (index, index, index, index, index) -> ()
    """
    assert found(body) == ["n", "m", "?", "?", "?"]


def test_a_type_has_the_last_word_on_its_static_sizes():
    body = """
      %any = tensor.empty(%n, %m) : tensor<?x?xi8>
      %three = tensor.cast %any : tensor<?x?xi8> to tensor<3x?xi8>
      %unranked = tensor.cast %any : tensor<?x?xi8> to tensor<*xi8>
      %again = tensor.cast %unranked : tensor<*xi8> to tensor<?x5xi8>
      %foreign = "test.make"() : () -> tensor<2x?xi8>
      "test.ask"(%three, %again, %foreign) : (tensor<3x?xi8>, tensor<?x5xi8>, tensor<2x?xi8>) -> ()
    """
    assert found(body) == ["3 x m", "? x 5", "2 x ?"]


@pytest.mark.parametrize(
    ("conditions", "shapes"),
    [
        (["eq, %n, %m"], ["n", "n", "s"]),
        (["eq, %n, %s"], ["s", "m", "s"]),  # The one with the bound is kept.
        (["eq, %n, %m", "eq, %m, %s"], ["s", "s", "s"]),
        (["eq, %m, %c1"], ["n", "1", "s"]),
        (["eq, %m, %twice"], ["n", "2 * n", "s"]),
        (["eq, %n, %twice"], ["n", "m", "s"]),
        (["ne, %n, %m"], ["n", "m", "s"]),
        (["slt, %n, %m"], ["n", "m", "s"]),
    ],
)
def test_an_asserted_equation_holds_for_what_comes_later(conditions, shapes):
    checks = "\n".join(f'%is{n} = arith.cmpi {it} : index  cf.assert %is{n}, ""' for n, it in enumerate(conditions))
    body = f"""
      %twice = arith.addi %n, %n : index
      {checks}
      %x = tensor.empty(%n) : !t
      %y = tensor.empty(%m) : !t
      %z = tensor.empty(%s) : !t
      "test.ask"(%x, %y, %z, %b) : (!t, !t, !t, !t) -> ()
    """
    assert found(body) == [*shapes, "m"]


@pytest.mark.parametrize(
    ("claim", "is_used"),
    [
        ("sge, %less, %c0", True),
        ("sle, %negatives, %c0", True),
        ("sle, %negatives, %c1", False),
        ("sge, %n, %c0", False),
    ],
)
def test_an_asserted_sign_settles_the_size_that_a_view_infers(claim, is_used):
    body = f"""
      %less = arith.subi %n, %c1 : index
      %is_negative = arith.cmpi slt, %less, %c0 : index
      %negatives = arith.index_castui %is_negative : i1 to index
      %holds = arith.cmpi {claim} : index
      cf.assert %holds, ""
      %known = arith.select %is_negative, %c1, %less : index
      %all = arith.addi %less, %less : index
      %inferred = arith.divsi %all, %known : index
      "test.ask"(%inferred) : (index) -> ()
    """
    sizes, (inferred,) = analysed(body)
    assert sizes.integer(inferred).is_known
    assert (sizes.integer(inferred).as_int == 2) is is_used


@pytest.mark.parametrize(("predicate", "compare"), [("ult", lt), ("ule", le), ("ugt", gt), ("uge", ge)])
def test_an_unsigned_comparison_takes_a_negative_number_as_a_large_one(predicate, compare):
    body = f"""
      %less = arith.subi %n, %m : index
      %holds = arith.cmpi {predicate}, %less, %k : index
      "test.ask"(%holds) : (i1) -> ()
    """
    sizes, (holds,) = analysed(body)
    for n, k in product(range(5), range(-2, 3)):
        arguments = n, 2, 0, k
        found = value_at(sizes.integer(holds), lambda it, arguments=arguments: arguments[it.argument])
        assert found == compare((n - 2) % 2**64, k % 2**64)


def test_ops_with_no_rule_of_their_own_pass_shapes_on():
    body = """
      %less = arith.cmpi slt, %n, %m : index
      %shorter = arith.select %less, %a, %b : !t
      %either = arith.select %flag, %a, %b : !t
      %mask = "test.make"() : () -> tensor<?xi1>
      %mixed = arith.select %mask, %b, %b : tensor<?xi1>, !t
      %sum = linalg.add ins(%a, %a : !t, !t) outs(%b : !t) -> !t
      %absolute = math.absi %a : !t
      "test.ask"(%shorter, %either, %mixed, %sum, %absolute) : (!t, !t, !t, !t, !t) -> ()
    """
    assert found(body) == ["min(m, n)", "?", "m", "m", "n"]


def test_control_flow_gives_what_all_paths_agree_on():
    body = """
      %if:2 = scf.if %flag -> (!t, !t) { scf.yield %a, %a : !t, !t } else { scf.yield %a, %b : !t, !t }
      %all = scf.forall (%i) in (%n) shared_outs(%shared = %b) -> !t {
        "test.ask"(%shared, %i) : (!t, index) -> ()
        scf.forall.in_parallel {}
      }
      cf.br ^loop(%a, %a : !t, !t)
    ^done:
      %late = math.absi %same : !t
      "test.ask"(%if#0, %if#1, %all, %late, %changing) : (!t, !t, !t, !t, !t) -> ()
      return
    ^loop(%same: !t, %changing: !t):
      cf.cond_br %flag, ^loop(%same, %b : !t, !t), ^done
    ^dead:
    """
    assert found(body) == ["m", "(0 .. n - 1)", "n", "?", "m", "n", "?"]


@pytest.mark.parametrize(("length", "steady"), [(4, "n"), (5, "?")])
def test_a_change_is_followed_round_a_loop_only_so_often(length, steady):
    """The shape of %b takes a trip for each step from the last argument to the first."""
    names = [f"%v{n}" for n in range(length)]
    types = ", ".join(["!t"] * (length + 1))
    body = f"""
      %r:{length + 1} = scf.for %i = %c0 to %n step %c1
          iter_args(%steady = %a, {", ".join(f"{it} = %a" for it in names)}) -> ({types}) {{
        "test.ask"(%steady, %v0) : (!t, !t) -> ()
        scf.yield %steady, {", ".join(names[1:])}, %b : {types}
      }}
    """
    assert found(body) == [steady, "?"]


def test_two_loops_count_apart():
    body = """
      scf.for %i = %c0 to %n step %c1 {
        scf.for %j = %c0 to %n step %c1 {
          %gap = arith.subi %i, %j : index
          "test.ask"(%gap) : (index) -> ()
        }
      }
    """
    sizes, (gap,) = analysed(body)
    assert len(sizes.integer(gap).terms) == 2


def test_a_call_gives_what_every_return_of_its_callee_agrees_on():
    callees = """
      func.func private @external(index) -> index
      func.func @columns(%t: tensor<?x?xi8>, %c: i1) -> (index, index) {
        %c0 = arith.constant 0 : index
        %c1 = arith.constant 1 : index
        %rows = tensor.dim %t, %c0 : tensor<?x?xi8>
        %columns = tensor.dim %t, %c1 : tensor<?x?xi8>
        cf.cond_br %c, ^one, ^other
      ^one:
        return %columns, %rows : index, index
      ^other:
        return %columns, %columns : index, index
      }
      func.func @double(%x: index) -> index {
        %y = arith.addi %x, %x : index
        return %y : index
      }
      func.func @through(%x: index) -> index {
        %y = call @double(%x) : (index) -> index
        return %y : index
      }
      func.func @recursive(%x: index) -> index {
        %y = call @recursive(%x) : (index) -> index
        return %y : index
      }
    """
    body = """
      %t = tensor.empty(%n, %m) : tensor<?x?xi8>
      %r:2 = call @columns(%t, %flag) : (tensor<?x?xi8>, i1) -> (index, index)
      %x = call @through(%m) : (index) -> index
      %y = call @through(%loaded) : (index) -> index
      %z = call @recursive(%n) : (index) -> index
      %e = call @external(%n) : (index) -> index
      "test.ask"(%r#0, %r#1, %x, %y, %z, %e) : (index, index, index, index, index, index) -> ()
    """
    assert found(body, callees) == ["m", "?", "2 * m", "?", "?", "?"]


def test_bytes_now_in_any_trip_and_at_the_bounds():
    body = """
      %static = memref.alloc() : memref<3x5xi16>
      %bounded = memref.alloc(%s) : memref<?x2xf32>
      %signed = memref.alloc(%k) : memref<?xi8>
      %handles = memref.alloc(%s) : memref<?xmemref<i8>>
      %scalable = memref.alloc(%s) : memref<?xvector<[4]xi8>>
      scf.for %i = %c0 to %s step %c1 {
        %tile = memref.alloc(%i) : memref<?xi16>
        "test.ask"(%static, %bounded, %signed, %handles, %scalable, %tile) : (memref<3x5xi16>, memref<?x2xf32>,
            memref<?xi8>, memref<?xmemref<i8>>, memref<?xvector<[4]xi8>>, memref<?xi16>) -> ()
      }
    """
    sizes, asked = analysed(body)
    assert [(spelled(sizes.bytes(it)), spelled(sizes.most_bytes(it)), sizes.bytes_at_bounds(it)) for it in asked] == [
        ("30", "30", 30),
        ("8 * s", "8 * s", 1016),
        ("max(k, 0)", "max(k, 0)", None),
        ("?", "?", None),
        ("?", "?", None),
        ("2 * (0 .. s - 1)", "2 * s - 2", 252),
    ]
