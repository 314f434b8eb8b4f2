"""A canonicalization for any op with regions, from its declared control flow alone."""

from collections import defaultdict

from mlopt.analysis.graphs import postorder
from mlopt.interfaces import RegionBranch
from mlopt.interfaces.rewriter import Rewriter
from mlopt.ir import Value


def forward_unchanged_values(op: RegionBranch, rewriter: Rewriter) -> bool:
    """A result or region argument that can only ever be one value from outside `op` -> that value"""
    sources: defaultdict[Value, list[Value]] = defaultdict(list)
    for use, target in op.flows():
        sources[target].append(use.value)
    changed = False
    for target in [target for target in sources if target.is_used]:
        origins = [value for value in postorder([target], lambda value: sources.get(value, ())) if value not in sources]
        if len(origins) == 1 and not any(region.contains(origins[0].block) for region in op.regions):
            rewriter.replace_uses(target, origins[0])
            changed = True
    return changed
