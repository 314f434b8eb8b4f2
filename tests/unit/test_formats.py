import pytest

from mlopt.ods import find_op, ops_of
from mlopt.ods.registry import BUILTIN_DIALECTS
from mlopt.syntax.format_parser import automaton_for


@pytest.mark.parametrize("dialect", BUILTIN_DIALECTS)
def test_every_format_compiles_without_conflicts(dialect):
    ops = ops_of(dialect)
    assert ops
    for op in ops:
        assert op.syntax is None or automaton_for(op).table.rows


@pytest.mark.parametrize("dialect", BUILTIN_DIALECTS)
def test_every_op_says_in_one_line_what_it_computes(dialect):
    assert [op.name for op in ops_of(dialect) if not (op.__doc__ or "").partition("\n")[0].endswith(".")] == []


def test_a_named_linalg_op_is_described_by_its_row():
    assert find_op("linalg.matvec").__doc__ == "`init[m] += lhs[m, k] * rhs[k]`."
    assert find_op("linalg.conv_1d").__doc__ == "`init[w] += lhs[w + W] * rhs[W]`."
