import pytest

from mlopt.ods import ops_of
from mlopt.ods.registry import BUILTIN_DIALECTS
from mlopt.syntax.format_parser import automaton_for


@pytest.mark.parametrize("dialect", BUILTIN_DIALECTS)
def test_every_format_compiles_without_conflicts(dialect):
    ops = ops_of(dialect)
    assert ops
    for op in ops:
        assert op.syntax is None or automaton_for(op).table.rows
