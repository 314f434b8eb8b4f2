"""Removing the blocks, block arguments and ops that cannot matter.

A block stays if the entry reaches it. An op or an argument is dead until a side effect is found to need it, so
values that only feed each other go too. Each branch always passes one value for each argument of its successor.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Literal

from mlopt.analysis.graphs import postorder
from mlopt.interfaces import Branch, incoming_uses
from mlopt.interfaces.effects import NestedEffects
from mlopt.interfaces.rewriter import Rewriter
from mlopt.ir import Block, BlockArgument, Operation, Region, Value
from mlopt.rewrite.merging import is_reached_by_branches_only, merge_identical_blocks

Simplification = Literal["disabled", "normal", "aggressive"]


def simplify_regions(rewriter: Rewriter, scope: Region, level: Simplification) -> bool:
    """Simplify `scope` and the regions inside it. Returns whether anything changed."""
    if level == "disabled":
        return False
    ops = scope.walk()
    graphs = [region for region in (scope, *(r for op in ops for r in op.regions)) if len(region.blocks) > 1]
    if changed := erase_unreachable_blocks(rewriter, graphs):
        ops = scope.walk()
    changed |= _erase_dead_code(rewriter, ops, [block for region in graphs for block in region.blocks[1:]])
    if level == "aggressive":
        for region in graphs:
            changed |= merge_identical_blocks(rewriter, region)
            changed |= _drop_uniform_arguments(rewriter, region)
    return changed


def erase_unreachable_blocks(rewriter: Rewriter, regions: Iterable[Region]) -> bool:
    changed = False
    for region in regions:
        if len(region.blocks) < 2:
            continue
        reachable = set(postorder([region.entry], lambda block: block.successors))
        if len(reachable) < len(region.blocks):
            for block in region.blocks:
                if block not in reachable:
                    for op in reversed(block):
                        rewriter.erase(op)
            region.blocks = [block for block in region.blocks if block in reachable]
            changed = True
    return changed


def erase_block_arguments(args: Iterable[BlockArgument]) -> None:
    """Erase arguments of blocks that only branches reach, and what those pass to them."""
    doomed = defaultdict[Block, set[int]](set)
    for arg in args:
        doomed[arg.block].add(arg.index)
    passed = defaultdict[Branch, dict[int, list[Value]]](dict)
    for block, indices in doomed.items():
        for branch, edge in block.incoming:
            assert isinstance(branch, Branch)
            passed[branch][edge] = [
                use.value for at, use in enumerate(branch.successor_uses(edge)) if at not in indices
            ]
        block.erase_args(indices)
    for branch, by_edge in passed.items():
        branch.set_edge_operands(by_edge)


def _erase_dead_code(rewriter: Rewriter, ops: Sequence[Operation], blocks: Sequence[Block]) -> bool:
    blocks = [block for block in blocks if block.args and is_reached_by_branches_only(block)]
    dead_ops, dead_args = _find_dead(ops, blocks)
    erase_block_arguments(arg for block in blocks for arg in block.args if arg in dead_args)
    for op in reversed(ops) if dead_ops else ():
        if op in dead_ops:
            rewriter.erase(op)
    return bool(dead_ops or dead_args)


def _find_dead(ops: Sequence[Operation], blocks: Sequence[Block]) -> tuple[set[Operation], set[Value]]:
    """Those of `ops`, and of the arguments of `blocks`, that no op with a side effect depends on."""
    dead_args: set[Value] = {arg for block in blocks for arg in block.args}
    passed = {use for block in blocks for arg in block.args for use in incoming_uses(arg)}
    dead_ops: set[Operation] = set()
    needed: list[Value] = []
    effects = NestedEffects()
    for op in ops:
        if effects.is_removable(op):
            dead_ops.add(op)
        else:
            needed += [use.value for use in op.operand_uses if use not in passed]
    while needed:
        value = needed.pop()
        if value.op in dead_ops:
            dead_ops.remove(value.op)
            needed += value.op.operands
        elif value in dead_args:
            assert isinstance(value, BlockArgument)
            dead_args.remove(value)
            needed += [use.value for use in incoming_uses(value)]
    return dead_ops, dead_args


def _drop_uniform_arguments(rewriter: Rewriter, region: Region) -> bool:
    """An argument that gets the same value along every edge is that value."""
    uniform = []
    for arg in [arg for block in region.blocks[1:] if is_reached_by_branches_only(block) for arg in block.args]:
        values = {use.value for use in incoming_uses(arg)}
        if len(values) == 1 and arg not in values:
            rewriter.replace_uses(arg, values.pop())
            uniform.append(arg)
    erase_block_arguments(uniform)
    return bool(uniform)
