"""After a pass only what changed is verified. Each kind of fault is still found, and in the same words."""

from dataclasses import dataclass
from pathlib import Path

import pytest

import mlopt
from mlopt.dialects.arith import ops as arith
from mlopt.dialects.func.ops import FuncOp
from mlopt.dialects.linalg.ops.structured import StructuredOp
from mlopt.ir import F32, I32, INDEX, Block, FunctionType, IntegerAttr, StringAttr, TypeAttr
from mlopt.ir.changes import CLOCK
from mlopt.ods import Op
from mlopt.ods.checks import Reach, hooks_by_reach, reach_of
from mlopt.passes.base import Pass
from mlopt.passes.manager import run_pipeline
from mlopt.passes.pipeline import Pipeline, Step, parse_pipeline
from mlopt.verifier import verify

PROGRAM = """
func.func private @callee(i32) -> i32
func.func @caller(%x: i32) -> i32 {
  %0 = call @callee(%x) : (i32) -> i32
  cf.br ^next(%0 : i32)
^next(%y: i32):
  return %y : i32
}
func.func @loops(%t: tensor<4xf32>, %m: memref<4xf32>, %n: index) -> tensor<4xf32> {
  %step = arith.constant 1 : index
  %scale = arith.constant 2.0 : f32
  %r = linalg.map ins(%t : tensor<4xf32>) outs(%t : tensor<4xf32>) (%a: f32, %b: f32) {
    %p = arith.mulf %a, %scale : f32
    linalg.yield %p : f32
  }
  scf.parallel (%i) = (%n) to (%n) step (%step) {
    %at = affine.apply affine_map<(d) -> (d + 1)>(%n)
    scf.execute_region {
      %v = affine.load %m[%at] : memref<4xf32>
      scf.yield
    }
  }
  return %r : tensor<4xf32>
}
"""


class Ops:
    """`ops["arith.constant", 1]` is the second op of that name."""

    def __init__(self, module):
        self._ops = module.walk()

    def __getitem__(self, key):
        name, index = key if isinstance(key, tuple) else (key, 0)
        return [op for op in self._ops if op.name == name][index]


def set_attr(op, name, attr):
    op.attrs[name] = attr
    op.mark_changed()


def rehouse_payload(ops):
    """The ops inside move with their block, and so are not marked."""
    old = ops["linalg.map"]
    new = mlopt.op_class("scf.execute_region").create(regions=[old.regions[0].take()])
    new.regions[0].entry.args[0].replace_all_uses_with(ops["arith.constant", 1].results[0])
    new.regions[0].entry.erase_args([0, 1])
    old.results[0].replace_all_uses_with(old.operands[0])
    new.move_before(old)
    old.erase()


def retype_function(function, inputs, results):
    set_attr(function, "function_type", TypeAttr(FunctionType(inputs, results)))


FAULTS = {
    "does not dominate this use": lambda ops: ops["arith.constant", 1].move_after(ops["linalg.map"]),
    "defined by an op that was erased": lambda ops: ops["arith.constant", 1].erase(),
    "using value defined outside the region": lambda ops: ops["arith.constant", 1].move_before(ops["func.func"]),
    "block with no terminator": lambda ops: ops["scf.yield"].erase(),
    "must be the last operation": lambda ops: arith.ConstantOp(value=IntegerAttr(1)).move_after(ops["linalg.yield"]),
    "expected parent op with LinalgOp interface": rehouse_payload,
    "type of return operand 0": lambda ops: retype_function(ops["func.func", 1], (I32,), (F32,)),
    "operand type mismatch": lambda ops: retype_function(ops["func.func"], (F32,), (I32,)),
    "does not reference a valid function": lambda ops: ops["func.func"].erase(),
    "redefinition of symbol": lambda ops: set_attr(ops["func.func", 2], "sym_name", StringAttr("caller")),
    "but target block has 2": lambda ops: ops["cf.br"].successors[0].add_arg(I32),
    "must be floating-point-like": lambda ops: ops["arith.mulf"].results[0].set_type(I32),
    "step operand must be positive": lambda ops: setattr(ops["arith.constant"], "value", IntegerAttr(0, INDEX)),
    "cannot be used as a dimension id": lambda ops: ops["affine.apply"].set_operands(
        ops["scf.parallel"].body.entry.args
    ),
    "expects region #0 to have 0 or 1 blocks": lambda ops: ops["scf.parallel"].body.add(Block()),
}


def fault_in(module, valid_at=0):
    with pytest.raises(mlopt.DiagnosticError) as caught:
        verify(module, valid_at)
    return str(caught.value)


@pytest.mark.parametrize("message", FAULTS)
def test_a_planted_fault_is_found(message):
    module = mlopt.parse(PROGRAM)
    verify(module)
    valid_at = CLOCK.tick()
    FAULTS[message](Ops(module))
    assert message in fault_in(module, valid_at)
    assert fault_in(module, valid_at) == fault_in(module)


def test_an_op_that_has_not_changed_is_not_checked_again(monkeypatch):
    module = mlopt.parse(PROGRAM)
    valid_at, ops = CLOCK.tick(), Ops(module)
    monkeypatch.setattr(StructuredOp, "payload", property(lambda op: pytest.fail("checked again")))
    ops["scf.parallel"].move_before(ops["linalg.map"])
    verify(module, valid_at)


def step_of(change):
    @dataclass(frozen=True, kw_only=True)
    class Change(Pass):
        def run(self, op, context):
            change(op)

    return Step("change", Change())


def test_a_pass_from_outside_need_not_mark_what_it_writes():
    def retype(module):
        Ops(module)["arith.mulf"].results[0].type = I32

    with pytest.raises(mlopt.DiagnosticError, match="must be floating-point-like"):
        run_pipeline(Pipeline("builtin.module", [step_of(retype)]), mlopt.parse(PROGRAM))


def test_a_signature_that_a_nested_pass_changes_is_checked_with_the_next_pass_on_the_module():
    def retype(function):
        if isinstance(function, FuncOp) and function.is_declaration:
            retype_function(function, (F32,), (I32,))

    pipeline = parse_pipeline("builtin.module(reconcile-unrealized-casts)")
    pipeline.steps.insert(0, Pipeline("func.func", [step_of(retype)]))
    with pytest.raises(mlopt.DiagnosticError, match="operand type mismatch"):
        run_pipeline(pipeline, mlopt.parse(PROGRAM))


def cut_off(op):
    """A copy that raises `AttributeError` at any look outside itself."""
    outer = {value for nested in op.walk() for value in nested.operands if not op.defines(value)}
    stand_ins = {value: mlopt.Value(value.type) for value in outer}
    copy = op.clone(dict(stand_ins))
    for value in stand_ins.values():
        del value.op, value.use_set
    for result in copy.results:
        del result.use_set
    del copy.block, copy.prev, copy.next
    return copy


def run_local_hooks(module):
    for op in module.walk():
        if isinstance(op, Op) and not op.successors and (hooks := hooks_by_reach(type(op))[Reach.OP]):
            copy = cut_off(op)
            for hook in (hook for group in hooks for hook in group if reach_of(hook, type(op)) is Reach.OP):
                hook(copy)


DIALECT_TESTS = Path(__file__).parents[1] / "lit" / "Dialect"
EVERY_OP = sorted([*DIALECT_TESTS.glob("*/ops.mlir"), *DIALECT_TESTS.glob("*/roundtrip.mlir")])


@pytest.mark.parametrize("path", EVERY_OP, ids=lambda path: path.parent.name)
def test_a_hook_that_looks_outside_its_op_says_so(path):
    for chunk in path.read_text().split("// -----"):
        if "expected-error" not in chunk:
            run_local_hooks(mlopt.parse(chunk, allow_unregistered=True))


def test_all_of_the_helper_function_that_lowering_adds_counts_as_changed():
    module = mlopt.parse("""
      func.func @f(%a: memref<2xf32>, %b: memref<2xf32>, %c: i1) {
        bufferization.dealloc (%a, %b : memref<2xf32>, memref<2xf32>) if (%c, %c)
        return
      }
    """)
    start = CLOCK.tick()
    mlopt.run_passes(module, "bufferization-lower-deallocations")
    _, helper = module.find_all(FuncOp)
    assert all(op.has_changed_since(start) for op in helper.walk())
