"""Changing what an op with regions takes and gives. It is done in place, so the cost ignores the regions' size."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from mlopt.ir import Operation, OpResult, Use, Value
from mlopt.ods import Op
from mlopt.rewrite import Rewriter


@contextmanager
def recasting(rewriter: Rewriter, op: Op) -> Iterator[None]:
    """Wrap a change that makes `op` a different op, which its discardable attributes may no longer describe."""
    with rewriter.modifying(op):
        for key in op.discardable_attrs:
            del op.attrs[key]
        yield


def set_results(op: Operation, results: Iterable[OpResult]) -> None:
    op.results = tuple(results)
    op.mark_changed()
    for index, result in enumerate(op.results):
        result.index = index


def erase_inputs(op: Operation, inputs: Sequence[Value]) -> None:
    """Erase unused results of `op`, and unused arguments of its blocks."""
    doomed = set(inputs)
    set_results(op, [result for result in op.results if result not in doomed])
    for block in dict.fromkeys(value.block for value in inputs if value.op is None):
        block.erase_args([arg.index for arg in block.args if arg in doomed])


def erase_operands(rewriter: Rewriter, uses: Sequence[Use]) -> None:
    """Erase operands of ops that have no segments."""
    doomed = set(uses)
    for op in dict.fromkeys(use.op for use in uses):
        with rewriter.modifying(op):
            op.set_operands([use.value for use in op.operand_uses if use not in doomed])
    # A producer that lost a user may now shed a result too. Waking it spares a sweep for each link of a chain.
    for use in uses:
        if use.value.op and use.value.op.regions and not use.value.is_used:
            rewriter.on_modify(use.value.op)
