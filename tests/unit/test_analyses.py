"""An analysis is kept for as long as its function stays as it is."""

import pytest

import mlopt
from mlopt.analysis.live_ranges import local_range
from mlopt.analysis.manager import Analyses
from mlopt.dialects.arith import ops as arith
from mlopt.dialects.func.ops import FuncOp
from mlopt.ir import I32, I64, Block, IntegerAttr

BODY = """(%c: i1, %x: i32) {
  scf.if %c {
    scf.if %c {
      %one = arith.constant 1 : i32
      %sum = arith.addi %x, %one : i32
    }
  }
  return
}
"""

CHANGES = {
    "operand": lambda add: add.operand_uses[0].set(add.rhs),
    "operands": lambda add: add.set_operands([add.rhs, add.lhs]),
    "attribute": lambda add: setattr(add.rhs.op, "value", IntegerAttr(2, I32)),
    "type": lambda add: add.result.set_type(I64),
    "insert": lambda add: add.block.insert(add.clone(), add),
    "move": lambda add: add.move_before(add.prev),
    "erase": lambda add: add.erase(),
    "argument": lambda add: add.block.add_arg(I32),
    "block": lambda add: add.region.add(Block()),
    "region": lambda add: add.region.take(),
}


def names(function, analyses):
    return [op.name for op in function.walk()]


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_drops_the_analyses_of_its_function_alone(change):
    module, analyses = mlopt.parse(f"func.func @f{BODY}func.func @g{BODY}"), Analyses()
    changed, other = module.find_all(FuncOp)
    before = {op: analyses.get(names, op) for op in (module, changed, other)}
    assert all(analyses.get(names, op) is result for op, result in before.items())
    CHANGES[change](changed.find_all(arith.AddIOp)[0])
    analyses.drop_stale()
    assert [analyses.get(names, op) is result for op, result in before.items()] == [False, False, True]


def test_asking_again_for_another_function_or_analysis_keeps_the_first_result():
    module, analyses = mlopt.parse(f"func.func @f{BODY}func.func @g{BODY}"), Analyses()
    first, second = module.find_all(FuncOp)
    kept = analyses.get(names, first)
    assert analyses.get(names, second) is not kept
    assert analyses.get(lambda op, analyses, suffix: op.sym_name + suffix, first, "!") == "f!"
    assert analyses.get(names, first) is kept


def test_an_outer_analysis_stands_until_its_pipeline_ends():
    module, analyses = mlopt.parse(f"func.func @f{BODY}"), Analyses()
    before = analyses.get_outer(names, module)
    module.find_all(arith.AddIOp)[0].erase()
    assert analyses.get_outer(names, module) is before
    analyses.drop_outer(module)
    assert "arith.addi" not in analyses.get_outer(names, module)


def test_each_later_change_is_seen_too():
    module, analyses = mlopt.parse(f"func.func @f{BODY}"), Analyses()
    (add,) = module.find_all(arith.AddIOp)
    for copies in range(1, 4):
        assert analyses.get(names, module).count("arith.addi") == copies
        add.block.insert(add.clone(), add)


def test_a_local_range_follows_views_and_ends_at_an_op_of_the_values_block():
    module = mlopt.parse("""func.func @f(%m: memref<4xf32>, %c: i1, %x: f32, %i: index) {
      %v = memref.cast %m : memref<4xf32> to memref<?xf32>
      scf.if %c { memref.store %x, %v[%i] : memref<?xf32> }
      return
    }""")
    body = module.find_all(FuncOp)[0].body.entry
    cast, branch, _ = body
    assert local_range(body.args[0], lambda op: False).last is cast
    assert local_range(body.args[0], lambda op: op is cast).last is branch
