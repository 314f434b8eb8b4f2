"""Fusion and the dropping of unit dimensions under other policies than their passes', and on long chains."""

import pytest

import mlopt
from benchmarks.shapes import program
from mlopt.dialects.linalg.ops import GenericOp, StructuredOp
from mlopt.passes import structured
from mlopt.rewrite import Rewriter
from mlopt.transforms.linalg.elementwise import FusionPolicy, fuse_elementwise_ops
from mlopt.transforms.linalg.unit_dims import UnitDimsPolicy, fold_unit_extent_dims
from tests.fuzz.check import check_seed
from tests.fuzz.groups import load_group

COUNT = 24


class FuseAll(FusionPolicy):
    keeps_inits = False

    def fuses(self, use):
        return True


class FuseAndCollapse(FuseAll):
    def expands(self, use):
        return False

    def collapses(self, use):
        return use.value.has_one_use


class NamedOpsToo(UnitDimsPolicy):
    def droppable(self, op):
        return range(len(op.iterators)) if isinstance(op, StructuredOp) else super().droppable(op)


@pytest.mark.parametrize("policy", [FuseAll, FuseAndCollapse])
def test_any_policy_keeps_meaning(policy, monkeypatch):
    monkeypatch.setattr(structured, "FusionPolicy", policy)
    monkeypatch.setattr(structured, "UnitDimsPolicy", NamedOpsToo)
    group = load_group("fusion")
    assert not {seed: failure for seed in range(COUNT) if (failure := check_seed(group, seed)[1])}


def test_a_transpose_fuses_into_a_contraction_that_keeps_its_loops_and_location():
    module = mlopt.parse("""
      func.func @f(%x: tensor<2x3xf32>, %w: tensor<4x3xf32>, %y: tensor<2x4xf32>) -> tensor<2x4xf32> {
        %e = tensor.empty() : tensor<3x4xf32>
        %t = linalg.transpose ins(%w : tensor<4x3xf32>) outs(%e : tensor<3x4xf32>) permutation = [1, 0]
        %r = linalg.matmul ins(%x, %t : tensor<2x3xf32>, tensor<3x4xf32>) outs(%y : tensor<2x4xf32>)
          -> tensor<2x4xf32> loc("model.py":7:1)
        return %r : tensor<2x4xf32>
      }""")
    fuse_elementwise_ops(module, FuseAll())
    (fused,) = module.find_all(StructuredOp)
    assert [indexing.dim_positions for indexing in fused.maps] == [(0, 2), (1, 2), (0, 1)]
    assert fused.iterators == ("parallel", "parallel", "reduction")
    assert fused.loc.origin.line == 7


@pytest.mark.parametrize(("iterators", "loops"), [('"reduction", "reduction"', 1), ('"parallel", "reduction"', 2)])
@pytest.mark.parametrize("order", ["i, j", "j, i"])
def test_loops_are_joined_only_in_the_order_of_the_sum(order, iterators, loops):
    module = mlopt.parse(f"""
      func.func @f(%x: tensor<4xf32>, %y: tensor<f32>) -> tensor<f32> {{
        %e = tensor.expand_shape %x [[0, 1]] output_shape [2, 2] : tensor<4xf32> into tensor<2x2xf32>
        %r = linalg.generic {{indexing_maps = [affine_map<(i, j) -> ({order})>, affine_map<(i, j) -> ()>],
          iterator_types = [{iterators}]}} ins(%e : tensor<2x2xf32>) outs(%y : tensor<f32>) {{
        ^bb0(%a: f32, %sum: f32):
          %next = arith.addf %sum, %a : f32
          linalg.yield %next : f32
        }} -> tensor<f32>
        return %r : tensor<f32>
      }}""")
    fuse_elementwise_ops(module, FuseAndCollapse())
    (op,) = module.find_all(GenericOp)
    assert len(op.iterators) == (loops if order == "i, j" else 2)


def test_a_copy_whose_operands_lose_different_dimensions_becomes_generic():
    module = mlopt.parse("""
      func.func @f(%x: tensor<4x1xi8>, %y: tensor<4x?xi8>) -> tensor<4x?xi8> {
        %r = linalg.copy ins(%x : tensor<4x1xi8>) outs(%y : tensor<4x?xi8>) -> tensor<4x?xi8>
        return %r : tensor<4x?xi8>
      }""")
    fold_unit_extent_dims(module, NamedOpsToo())
    (op,) = module.find_all(GenericOp)
    assert [indexing.body for indexing in op.maps] == ["(d0) -> (d0)", "(d0) -> (d0, 0)"]


def test_a_long_chain_becomes_one_op():
    module, printed = mlopt.parse("".join(program("weights", 300))), []
    mlopt.run_passes(module, "linalg-fuse-elementwise-ops")
    mlopt.execute(module, output=printed.append)
    assert len(module.find_all(GenericOp)) == 1
    assert "".join(printed) == "301\n"


@pytest.mark.parametrize(
    ("flag", "shape"),
    [
        ("linalg-fuse-elementwise-ops", "weights"),
        ("linalg-fuse-elementwise-ops", "ladder"),
        ("linalg-fold-unit-extent-dims", "rows"),
        ("resolve-shaped-type-result-dims", "rows"),
    ],
)
def test_rewrites_grow_in_step_with_the_chain(flag, shape, monkeypatch):
    changes, counts = [], []
    for name in ("add", "move", "set_operand"):
        method = getattr(Rewriter, name)
        monkeypatch.setattr(Rewriter, name, lambda *args, method=method: changes.append(None) or method(*args))
    for length in (100, 300):
        changes.clear()
        mlopt.run_passes(mlopt.parse("".join(program(shape, length))), flag)
        counts.append(len(changes))
    assert counts[1] < 4 * counts[0]
