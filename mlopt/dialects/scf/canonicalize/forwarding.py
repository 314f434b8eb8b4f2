"""Patterns on the values that flow along the edges of any `RegionBranch` op.

An input is a result or block argument that some edge feeds.
"""

from collections.abc import Hashable

from mlopt.dialects.scf.canonicalize.editing import erase_inputs, erase_operands
from mlopt.interfaces import RegionBranch
from mlopt.ir import Use, Value
from mlopt.rewrite import Rewriter
from mlopt.rewrite.forwarding import forward_unchanged_values, input_sources


def make_region_branch_op_successor_inputs_dead(op: RegionBranch, rewriter: Rewriter) -> bool:
    """A pattern takes its label, and its place in the order, from where it is written."""
    return forward_unchanged_values(op, rewriter)


def remove_duplicate_successor_input_uses(op: RegionBranch, rewriter: Rewriter) -> bool:
    """Two results, or two arguments of a block, that get the same value on every edge -> the first"""
    first: dict[Hashable, Value] = {}
    changed = False
    for value, uses in input_sources(op).items():
        twin = first.setdefault((value.op or value.block, *(use.value for use in uses)), value)
        if twin is not value and value.is_used:
            rewriter.replace_uses(value, twin)
            changed = True
    return changed


def remove_dead_region_branch_op_successor_inputs(op: RegionBranch, rewriter: Rewriter) -> bool:
    """Erase the inputs that are unused and share no operand with a used one, and what feeds them."""
    sources = input_sources(op)
    live = [value for value in sources if value.is_used]
    if len(live) == len(sources):
        return False
    fed: dict[Use, list[Value]] = {}
    for value, uses in sources.items():
        for use in uses:
            fed.setdefault(use, []).append(value)
    while live:
        for use in sources.pop(live.pop(), ()):
            live += fed.pop(use, ())
    if not sources:
        return False
    with rewriter.modifying(op):
        erase_operands(rewriter, list(fed))
        erase_inputs(op, list(sources))
    return True


FORWARDING_PATTERNS = (
    make_region_branch_op_successor_inputs_dead,
    remove_duplicate_successor_input_uses,
    remove_dead_region_branch_op_successor_inputs,
)
