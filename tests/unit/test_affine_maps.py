from hypothesis import given
from hypothesis import strategies as st

from mlopt.dialects.affine.compose import composed_apply
from mlopt.dialects.affine.flatten import simplify_expr
from mlopt.ir import INDEX, AffineConstant, AffineDim, AffineMap, AffineSymbol, Block, Builder, InsertPoint
from mlopt.ir.affine_expr import combine

D0, D1, S0, S1 = AffineDim(0), AffineDim(1), AffineSymbol(0), AffineSymbol(1)

leaves = st.sampled_from([D0, D1, S0, S1]) | st.builds(AffineConstant, st.integers(-9, 9))
divisors = st.sampled_from([S0, S1]) | st.builds(AffineConstant, st.integers(1, 8))
exprs = st.recursive(
    leaves,
    lambda inner: (
        st.builds(lambda a, b: a + b, inner, inner)
        | st.builds(lambda a, b: a - b, inner, inner)
        | st.builds(combine, st.sampled_from(["*", "mod", "floordiv", "ceildiv"]), inner, divisors)
    ),
    max_leaves=8,
)
dims = st.lists(st.builds(AffineConstant, st.integers(-40, 40)), min_size=2, max_size=2)
symbols = st.lists(st.builds(AffineConstant, st.integers(1, 9)), min_size=2, max_size=2)


@given(exprs, dims, symbols)
def test_simplifying_keeps_the_value(expr, dims, symbols):
    assert simplify_expr(expr, 2, 2).substitute(dims, symbols) is expr.substitute(dims, symbols)


def test_composition_builds_an_op_only_when_nothing_folds():
    block = Block([INDEX])
    builder, (n,) = Builder(InsertPoint.end_of(block)), block.args
    add = AffineMap(2, 0, (D0 + D1,))
    assert composed_apply(builder, add, [3, 4]) == 7
    assert block.first is None

    shifted = composed_apply(builder, add, [n, 5])
    assert composed_apply(builder, add, [shifted, -5]) is n
    assert (str(shifted.op.map), shifted.op.operands) == ("affine_map<(d0) -> (d0 + 5)>", [n])
