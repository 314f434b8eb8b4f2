"""What an assertion says about sizes."""

from mlopt.analysis.symbolic import Facts, size_rule
from mlopt.dialects.cf.ops import AssertOp
from mlopt.interfaces import FunctionLike


@size_rule
def assertion(op: AssertOp, facts: Facts) -> None:
    if op.block and op.block.is_entry and isinstance(op.parent, FunctionLike):
        facts.assume(facts.integer(op.arg))
