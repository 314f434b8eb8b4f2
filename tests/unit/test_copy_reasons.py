"""The reason for a copy is data on the op."""

import copy
import pickle

import pytest

import mlopt
from mlopt.dialects.func import ops as func
from mlopt.dialects.memref import ops as memref
from mlopt.ir import Location

OVERWRITES_WHAT_IT_RETURNS = """
func.func @f(%t: tensor<4xf32>, %x: f32, %i: index) -> (tensor<4xf32>, tensor<4xf32>) {
  %u = tensor.insert %x into %t[%i] : tensor<4xf32>
  return %t, %u : tensor<4xf32>, tensor<4xf32>
}"""

LOOP = """
func.func @f(%t: tensor<4xf32>, %x: f32, %n: index) {
  scf.for %i = %n to %n step %n {
    %old = tensor.extract %t[%i] : tensor<4xf32>
    %u = tensor.insert %x into %t[%i] : tensor<4xf32>
  }
  return
}"""


def the_copy(module):
    (op,) = module.find_all(memref.CopyOp)
    return op


def bufferized(module, *then):
    mlopt.run_passes(module, "--one-shot-bufferize=bufferize-function-boundaries", *then)
    return module


@pytest.mark.parametrize("duplicate", [lambda op: op.clone(), copy.deepcopy, lambda op: pickle.loads(pickle.dumps(op))])
def test_it_survives_later_passes_and_duplication(duplicate):
    module = duplicate(bufferized(mlopt.parse(OVERWRITES_WHAT_IT_RETURNS), "canonicalize", "cse"))
    reason = the_copy(module).copy_reason
    assert reason.why == "a write would destroy a tensor that is also returned"
    assert [(role, loc.span.line) for role, loc in reason.witnesses] == [("defined", 2), ("written", 3), ("read", 4)]


def test_it_is_in_neither_the_text_nor_the_location():
    module = bufferized(mlopt.parse(OVERWRITES_WHAT_IT_RETURNS))
    assert type(the_copy(module).loc) is Location
    text = mlopt.to_text(module)
    the_copy(module).copy_reason = None
    assert mlopt.to_text(module) == text


def test_it_survives_the_lowering_of_a_clone():
    module = mlopt.parse("func.func @f(%m: memref<4xf32>) -> memref<4xf32> { return %m : memref<4xf32> }")
    mlopt.run_passes(module, "buffer-deallocation-pipeline", "convert-bufferization-to-memref")
    assert the_copy(module).copy_reason.why.startswith("the caller frees what a function returns")


def test_it_follows_the_order_of_the_ops_and_not_of_the_text():
    module = mlopt.parse(LOOP)
    (read,) = (op for op in module.walk() if op.name == "tensor.extract")
    read.loc = read.enclosing(func.FuncOp).returns[0].loc
    reason = the_copy(bufferized(module)).copy_reason
    assert reason.why == "a write in a loop would destroy a tensor that the next trip reads"
    assert [(role, loc.span.line) for role, loc in reason.witnesses] == [("defined", 2), ("written", 5), ("read", 7)]
