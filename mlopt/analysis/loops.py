"""Loops, whether they are ops or are made of branches."""

from mlopt.analysis.dominance import enclosing_blocks
from mlopt.analysis.graphs import ordered_components, postorder
from mlopt.interfaces import HasEffects, LoopLike, MayAbort, ParallelLoop, RegionBranch, is_repetitive
from mlopt.ir import Block, Operation, Region
from mlopt.limits import temporary_cache


@temporary_cache
def is_loop(op: Operation) -> bool:
    return isinstance(op, LoopLike) or any(map(is_repetitive, op.regions))


def is_sequential_loop(op: Operation) -> bool:
    return is_loop(op) and not isinstance(op, ParallelLoop)


def has_known_control_flow(op: Operation) -> bool:
    return isinstance(op, LoopLike | RegionBranch)


def may_end_program(op: Operation) -> bool:
    """Whether it is an assertion, or an op of which nothing is known, such as a call."""
    return isinstance(op, MayAbort) or not isinstance(op, HasEffects)


def ops_surely_reached(block: Block) -> set[Operation]:
    """The ops of `block` that run whenever it does."""
    reached = set()
    for op in block:
        reached.add(op)
        if any(map(may_end_program, op.walk())):
            break
    return reached


def is_entered_with(block: Block, other: Block) -> bool:
    """Whether `block` runs whenever `other` does: it holds `other`, or is the body of loops that do and always run."""
    entered = {block}
    while block is not other:
        loop, region = block.parent, block.region
        if not (isinstance(loop, LoopLike) and loop.block and region and block.is_entry and loop.always_enters(region)):
            return not entered.isdisjoint(enclosing_blocks(other))
        entered.add(block := loop.block)
    return True


def block_components(region: Region) -> list[list[Block]]:
    """The region's strongly connected components in topological order, each in reverse postorder."""
    if len(region.blocks) <= 1:
        return [region.blocks] if region.blocks else []
    return ordered_components(region.blocks, lambda block: block.successors)


def is_cycle(component: list[Block]) -> bool:
    return len(component) > 1 or component[0] in component[0].successors


class Cycles:
    """The loops made of branches. Valid as long as no branch changes."""

    def __init__(self) -> None:
        self._components: dict[Region, dict[Block, frozenset[Block]]] = {}
        self._avoiding: dict[tuple[Block, Block], bool] = {}

    def around(self, block: Block) -> frozenset[Block]:
        """The blocks on the cycles through `block`; none if it is on no cycle."""
        region = block.region
        assert region
        if region not in self._components:
            cycles = map(frozenset, filter(is_cycle, block_components(region)))
            self._components[region] = {member: cycle for cycle in cycles for member in cycle}
        return self._components[region].get(block, frozenset())

    def repeats_without(self, block: Block, other: Block) -> bool:
        """Whether `block` can run twice with no run of `other` between."""
        cycle = self.around(block)
        if other not in cycle:
            return bool(cycle)
        if (block, other) not in self._avoiding:

            def sources(node: Block) -> list[Block]:
                return [source for source in node.predecessors if source in cycle and source is not other]

            self._avoiding[block, other] = block in postorder(sources(block), sources)
        return self._avoiding[block, other]
