"""Merging blocks that do the same. The values in which they differ become block arguments.

Blocks merge only if they have the same ops and successors, and nothing that they define is used outside them. Each
edge then passes the values that its old target took from outside, so every path computes what it did before.
"""

from collections import defaultdict
from collections.abc import Hashable, Sequence

from mlopt.interfaces import Branch
from mlopt.interfaces.rewriter import Rewriter
from mlopt.ir import Block, Region, Value
from mlopt.rewrite.equivalence import op_kind


def is_reached_by_branches_only(block: Block) -> bool:
    """Whether it is known what each incoming edge passes."""
    return all(isinstance(op, Branch) for op, _ in block.incoming)


def merge_identical_blocks(rewriter: Rewriter, region: Region) -> bool:
    position = {block: index for index, block in enumerate(region.blocks)}
    by_successors: dict[tuple[Block, ...], list[Block]] = {}
    for block in region.blocks[1:]:
        by_successors.setdefault(block.successors, []).append(block)
    pending, changed = list(by_successors.values())[::-1], False
    while pending:
        clusters: dict[Hashable, list[Block]] = {}
        for block in pending.pop():
            if block.region and not block.is_entry and (signature := _signature(block)):
                clusters.setdefault(signature, []).append(block)
        for cluster in clusters.values():
            if len(cluster) > 1 and _merge(rewriter, cluster):
                # Its predecessors may have become alike.
                pending.append(sorted(set(cluster[0].predecessors), key=position.__getitem__))
                changed = True
    return changed


def _signature(block: Block) -> Hashable:
    """All about a block but the values that it takes from outside, or None if it must stay apart."""
    local: dict[Value, int] = {arg: arg.index for arg in block.args}
    rows = []
    for op in block:
        if any(region.blocks for region in op.regions):
            return None
        rows.append((op_kind(op), tuple(local.get(value, value.type) for value in op.operands)))
        for result in op.results:
            local[result] = len(local)
    if any(use.op.block is not block for value in local for use in value.use_set):
        return None
    return tuple(arg.type for arg in block.args), tuple(rows), block.successors


def _merge(rewriter: Rewriter, blocks: Sequence[Block]) -> bool:
    leader = blocks[0]
    columns = zip(*([use for op in block for use in op.operand_uses] for block in blocks), strict=True)
    differing = [
        (uses[0], values)
        for uses in columns
        if len(set(values := tuple(use.value for use in uses))) > 1 and values[0].block is not leader
    ]
    if differing and not all(map(is_reached_by_branches_only, blocks)):
        return False
    arguments: dict[tuple[Value, ...], Value] = {}
    for use, values in differing:
        if values not in arguments:
            arguments[values] = leader.add_arg(use.value.type, use.value.loc)
        use.set(arguments[values])
    passed = defaultdict[Branch, dict[int, list[Value]]](dict)
    for number, block in enumerate(blocks):
        for branch, index in list(block.incoming):
            if arguments:
                assert isinstance(branch, Branch)
                own = [use.value for use in branch.successor_uses(index)]
                passed[branch][index] = own + [values[number] for values in arguments]
            branch.set_successor(index, leader)
    for branch, by_edge in passed.items():
        branch.set_edge_operands(by_edge)
    for block in blocks[1:]:
        rewriter.erase_block(block)
    return True
