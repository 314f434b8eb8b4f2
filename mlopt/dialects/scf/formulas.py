"""The ranges of the loops' counters."""

from mlopt.analysis.symbolic import Facts, size_rule
from mlopt.dialects.scf.ops import ForallOp, ForOp, ParallelOp


@size_rule
def loop(op: ForOp, facts: Facts) -> None:
    start, stop = facts.integers((op.lower_bound, op.upper_bound))
    if not op.unsigned_cmp or min(start.range.low, stop.range.low) >= 0:
        facts.define_counter(op.induction_variable, start, stop)


@size_rule
def parallel_loop(op: ForallOp | ParallelOp, facts: Facts) -> None:
    for counter, (start, stop, _) in zip(op.induction_variables, op.dimensions, strict=True):
        facts.define_counter(counter, facts.integer(start), facts.integer(stop))
    if isinstance(op, ForallOp):
        for result, init in zip(op.results, op.outputs, strict=True):
            facts.define(result, facts.of(init))
