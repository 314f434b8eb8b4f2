"""A canonicalization for any op with regions, from its declared control flow alone."""

from mlopt.interfaces import RegionBranch
from mlopt.interfaces.rewriter import Rewriter
from mlopt.ir import Use, Value


def forward_unchanged_values(op: RegionBranch, rewriter: Rewriter) -> bool:
    """A result or region argument that can only ever be one value from outside `op` -> that value"""
    changed = False
    for value, origin in _sole_origins(input_sources(op)).items():
        if origin and value.is_used and origin.block.parent is not op:
            rewriter.replace_uses(value, origin)
            changed = True
    return changed


def input_sources(op: RegionBranch) -> dict[Value, list[Use]]:
    """The operands that feed each result or region argument, in the order of the edges."""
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
