"""Orders the steps of a block so that fewer bytes are live at once.

Every order keeps the dependences: a step follows those whose results it reads, steps with effects keep their order,
and a step that may fault follows the effects before it, since one of them may be its guard. Of a few such orders the
one with the least estimate wins, and the block's own is among them.
"""

from collections import defaultdict
from collections.abc import Sequence

from mlopt.analysis.graphs import postorder
from mlopt.fitting.estimate import Estimate
from mlopt.fitting.graph import Graph, Step, graphs_of
from mlopt.interfaces import is_speculatable, may_fault
from mlopt.ir import Operation, Value

Dependences = dict[Step, list[Step]]


def reorder_for_memory(function: Operation) -> None:
    for graph in graphs_of(function):
        needs = _dependences(graph)
        lazy = [_growth_last(graph, needs), _depth_first(graph, needs)]
        orders = [graph.steps, *lazy, *(_freeing_first(graph, needs, order) for order in lazy)]
        best = min((Estimate(graph, order) for order in orders), key=lambda it: (it.footprint, sum(it.during)))
        if best.steps != graph.steps:
            graph.arrange(best.steps)


def _dependences(graph: Graph) -> Dependences:
    needs: Dependences = {}
    last_effect: list[Step] = []
    for step in graph.steps[:-1]:
        needs[step] = [graph.producer[value] for value in step.inputs if value in graph.producer]
        if step.has_effects or (last_effect and not _may_run_early(step, graph)):
            needs[step] += last_effect
        if step.has_effects:
            last_effect = [step]
    return needs


def _may_run_early(step: Step, graph: Graph) -> bool:
    """Its floating operands go along, and a view or an empty tensor whose sizes are not static may fault too."""
    return is_speculatable(step.op) and not may_fault(step.op) and not graph.may_fault(step.op.operands + step.captured)


def _growth_last(graph: Graph, needs: Dependences) -> list[Step]:
    """The block's order, but a step that depends on nothing larger than its results waits for its first reader."""
    waiting: set[Step] = set()
    for step in graph.steps[:-1]:
        held = sum(graph.bytes[it] for it in step.inputs if it in graph.bytes and graph.producer[it] not in waiting)
        if not step.has_effects and held < sum(graph.bytes[result] for result in step.op.results):
            waiting.add(step)
    eager = [step for step in needs if step not in waiting]
    return [*postorder([*eager, *needs], needs.__getitem__), graph.steps[-1]]


def _depth_first(graph: Graph, needs: Dependences) -> list[Step]:
    """Each step as late as can be. Of its inputs, the one with the longest way behind it is computed first."""
    depth: dict[Step, int] = {}
    for step, earlier in needs.items():
        depth[step] = 1 + max((depth[it] for it in earlier), default=0)
    end = graph.steps[-1]
    results = [graph.producer[value] for value in end.inputs if value in graph.producer]

    def deepest_first(steps: Sequence[Step]) -> list[Step]:
        return sorted(steps, key=lambda step: -depth[step])

    return [*postorder([*deepest_first(results), *needs], lambda step: deepest_first(needs[step])), end]


def _freeing_first(graph: Graph, needs: Dependences, order: Sequence[Step]) -> list[Step]:
    """`order`, but a step that frees more than it makes runs as soon as it can."""
    readers: defaultdict[Value, dict[Step, None]] = defaultdict(dict)
    followers: defaultdict[Step, list[Step]] = defaultdict(list)
    for step in order:
        for value in step.inputs:
            readers[value][step] = None
        for earlier in needs.get(step, ()):
            followers[earlier].append(step)
    missing = {step: len(earlier) for step, earlier in needs.items()}

    def pays(step: Step) -> bool:
        freed = sum(graph.bytes.get(value, 0) for value in step.inputs if len(readers[value]) == 1)
        return freed > sum(graph.bytes[result] for result in step.op.results)

    done: dict[Step, None] = {}
    pending = list(reversed(order[:-1]))
    while pending:
        if (step := pending.pop()) in done:
            continue
        done[step] = None
        affected = list(followers[step])
        for follower in affected:
            missing[follower] -= 1
        for value in step.inputs:
            del readers[value][step]
            if len(readers[value]) == 1:
                affected += readers[value]
        pending += (it for it in affected if missing.get(it) == 0 and pays(it))
    return [*done, order[-1]]
