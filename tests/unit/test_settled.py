"""The clean-ups pass over the functions in which they last found nothing, and give the same text for it."""

import pytest

import mlopt
from mlopt.analysis.manager import Analyses
from mlopt.ir import UNIT
from mlopt.passes.base import PassContext
from mlopt.passes.cleanup import CSE, Canonicalize
from mlopt.rewrite import greedy
from mlopt.transforms import cse

pytestmark = pytest.mark.usefixtures("no_plugins")

PROGRAM = """
memref.global @table : memref<1xi32> = dense<7>
func.func @quiet(%a: i32, %b: i32) -> i32 {
  %0 = arith.muli %a, %b : i32
  return %0 : i32
}
func.func @busy(%a: i32, %b: i32) -> (i32, i32) {
  %0 = arith.subi %a, %b : i32
  %1 = arith.subi %b, %a : i32
  return %0, %1 : i32, i32
}
func.func @reader() -> i32 {
  %table = memref.get_global @table : memref<1xi32>
  %0 = affine.load %table[0] : memref<1xi32>
  return %0 : i32
}
"""


def named(module, name):
    return [op for op in module.walk() if op.name == name]


@pytest.mark.parametrize(
    ("clean_up", "home", "visit"),
    [(Canonicalize(), greedy, "fold"), (CSE(), cse, "rough_key")],
    ids=["folds", "cse"],
)
def test_only_the_changed_function_is_visited_again(clean_up, home, visit, monkeypatch):
    module, context = mlopt.parse(PROGRAM), PassContext(analyses=Analyses())
    clean_up.run(module, context)
    first, second = named(module, "arith.subi")
    for op in first, second:
        op.set_operands([first.block.args[0]] * 2)
    visited, real = set(), getattr(home, visit)
    monkeypatch.setattr(home, visit, lambda op: visited.add(op.name) or real(op))
    clean_up.run(module, context)
    assert "arith.subi" in visited
    assert "arith.muli" not in visited
    assert len(named(module, "arith.subi")) < 2


DEAD_OP = """
%x = arith.addi %a, %a : i32
%y = arith.muli %x, %x : i32
return %a, %a : i32, i32
"""
NESTED_REPEAT = """
%x = scf.for %i = %a to %a step %a iter_args(%c = %a) -> i32 : i32 {
  %p = arith.addi %a, %a : i32
  %q = arith.addi %a, %a : i32
  %r = arith.muli %p, %q : i32
  scf.yield %r : i32
}
%y = scf.for %i = %a to %a step %a iter_args(%c = %a) -> i32 : i32 {
  %p = arith.addi %a, %a : i32
  %r = arith.muli %p, %p : i32
  scf.yield %r : i32
}
return %x, %y : i32, i32
"""


@pytest.mark.parametrize(
    ("body", "left"), [(DEAD_OP, "arith.addi"), (NESTED_REPEAT, "arith.muli")], ids=["dead", "nested"]
)
def test_cse_comes_back_for_what_it_has_exposed(body, left):
    module = mlopt.parse(f"func.func @f(%a: i32) -> (i32, i32) {{ {body} }}")
    context = PassContext(analyses=Analyses())
    CSE().run(module, context)
    count = len(named(module, left))
    CSE().run(module, context)
    assert len(named(module, left)) == count - 1


def test_a_changed_global_unsettles_the_functions():
    module, context = mlopt.parse(PROGRAM), PassContext(analyses=Analyses())
    Canonicalize().run(module, context)
    assert named(module, "affine.load")
    (table,) = named(module, "memref.global")
    table.attrs["constant"] = UNIT
    table.mark_changed()
    Canonicalize().run(module, context)
    assert "arith.constant 7" in mlopt.to_text(module)


def test_other_options_start_afresh():
    module = mlopt.parse(PROGRAM.replace("muli %a, %b", "subi %a, %a"))
    mlopt.run_passes(module, "canonicalize{max-num-rewrites=0}", "canonicalize")
    assert "arith.constant 0" in mlopt.to_text(module)
