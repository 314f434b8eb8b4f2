"""Patterns on the values that flow along the edges of any `RegionBranch` op.

An input is a result or block argument that some edge feeds.
"""

from collections.abc import Hashable

from mlopt.dialects.scf.canonicalize.editing import erase_inputs, erase_operands
from mlopt.interfaces import RegionBranch
from mlopt.ir import Use, Value
from mlopt.rewrite import Rewriter


def _sources(op: RegionBranch) -> dict[Value, list[Use]]:
    """The operands that feed each input, in the order of the edges."""
    sources: dict[Value, list[Use]] = {}
    for use, target in op.flows():
        sources.setdefault(target, []).append(use)
    return sources


def _sole_origins(sources: dict[Value, list[Use]]) -> dict[Value, Value | None]:
    """For each input, the one value other than an input that reaches it, or None if there are several."""
    readers: dict[Value, list[Value]] = {}
    for target, uses in sources.items():
        for use in uses:
            readers.setdefault(use.value, []).append(target)
    origins: dict[Value, Value | None] = {}
    pending: list[tuple[Value, Value | None]] = [(value, value) for value in readers if value not in sources]
    while pending:
        value, origin = pending.pop()
        for reader in readers.get(value, ()):
            merged = origin if origins.get(reader, origin) is origin else None
            if reader not in origins or origins[reader] is not merged:
                origins[reader] = merged
                pending.append((reader, merged))
    return origins


def make_region_branch_op_successor_inputs_dead(op: RegionBranch, rewriter: Rewriter) -> bool:
    """An input that only one outside value reaches -> that value"""
    changed = False
    for value, origin in _sole_origins(_sources(op)).items():
        if origin and value.is_used and origin.block.parent is not op:
            rewriter.replace_uses(value, origin)
            changed = True
    return changed


def remove_duplicate_successor_input_uses(op: RegionBranch, rewriter: Rewriter) -> bool:
    """Two results, or two arguments of a block, that get the same value on every edge -> the first"""
    first: dict[Hashable, Value] = {}
    changed = False
    for value, uses in _sources(op).items():
        twin = first.setdefault((value.op or value.block, *(use.value for use in uses)), value)
        if twin is not value and value.is_used:
            rewriter.replace_uses(value, twin)
            changed = True
    return changed


def remove_dead_region_branch_op_successor_inputs(op: RegionBranch, rewriter: Rewriter) -> bool:
    """Erase the inputs that are unused and share no operand with a used one, and what feeds them."""
    sources = _sources(op)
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
