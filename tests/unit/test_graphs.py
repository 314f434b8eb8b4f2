"""The graph algorithms, and dominance and liveness among blocks, against their definitions."""

from functools import cache
from itertools import product
from operator import or_
from random import Random

import mlopt
from mlopt.analysis.dominance import Dominance, PostDominance
from mlopt.analysis.graphs import DominatorTree, Joined, leaves_first, postorder, strong_components
from mlopt.analysis.liveness import Liveness
from mlopt.analysis.loops import Cycles
from mlopt.analysis.order import ProgramOrder
from mlopt.dialects.func.ops import FuncOp

NODES = range(7)
GRAPHS = [
    [[random.randrange(1, 7) for _ in range(random.choice([0, 1, 2, 2]))] for _ in NODES]
    for random in map(Random, range(40))
]
"""The successors of each node. No edge leads to the first."""


def reached(graph, starts, avoiding=None):
    found = set(starts) - {avoiding}
    for _ in graph:
        found |= {target for node in found for target in graph[node]} - {avoiding}
    return found


def dominators(graph, node):
    """Of an unreachable node, all are."""
    return {other for other in NODES if node not in reached(graph, [0], avoiding=other)}


def test_components_are_the_nodes_that_reach_each_other_and_edges_lead_to_later_ones():
    for graph in GRAPHS:
        assert sorted(postorder([0, 1], graph.__getitem__)) == sorted(reached(graph, [0, 1]))
        place = {node: n for n, nodes in enumerate(strong_components(NODES, graph.__getitem__)) for node in nodes}
        for a, b in product(NODES, NODES):
            if b in reached(graph, [a]):
                assert place[a] == place[b] if a in reached(graph, [b]) else place[a] < place[b]


def test_leaves_come_first_and_what_reaches_a_cycle_not_at_all():
    for graph in GRAPHS:
        on_cycles = {node for node in NODES if node in reached(graph, graph[node])}
        order = leaves_first(list(NODES), graph.__getitem__)
        assert sorted(order) == [node for node in NODES if not on_cycles & reached(graph, [node])]
        assert all({*graph[node]} <= {*order[:n]} for n, node in enumerate(order))


def test_a_joined_fact_covers_all_that_a_node_reaches():
    for graph in GRAPHS:
        joined = Joined(graph.__getitem__, lambda node: {node}, or_)
        assert [joined[node] for node in NODES[::-1]] == [reached(graph, [node]) for node in NODES[::-1]]


def test_a_dominator_is_on_every_path():
    for graph in GRAPHS:
        tree = DominatorTree(0, graph.__getitem__)
        for node in NODES:
            assert {other for other in NODES if tree.dominates(other, node)} == dominators(graph, node)


@cache
def blocks_of(number):
    """A function with the branches of that graph. Each choice uses the argument, and so does the last block."""
    lines = ["func.func @f(%c: i1) {"]
    for node, targets in enumerate(GRAPHS[number]):
        leave = ["return", "cf.br ^b{}", "cf.cond_br %c, ^b{}, ^b{}"][len(targets)].format(*targets)
        lines += [
            f"^b{node}:" * (node > 0),
            f"arith.constant {node} : i8",
            "arith.andi %c, %c : i1" * (node == 6),
            leave,
        ]
    (function,) = mlopt.parse("\n".join([*lines, "}"])).find_all(FuncOp)
    return function, function.body.blocks


def test_the_nearest_block_before_and_after_two_blocks():
    for number, graph in enumerate(GRAPHS[:15]):
        (_, blocks), dominance, post_dominance = blocks_of(number), Dominance(), PostDominance()
        live, exits = reached(graph, [0]), {node for node in NODES if not graph[node]}
        before = [dominators(graph, node) for node in NODES]
        after = [{it for it in NODES if not exits & reached(graph, [node], avoiding=it)} for node in NODES]
        ending = {node for node in NODES if exits & reached(graph, [node])}
        for a, b in product(NODES, NODES):
            assert dominance.properly_dominates(blocks[a].first, blocks[b].last) == (a in before[b])
            if a in live or b in live:
                nearest = max(before[a] & before[b], key=lambda node: len(before[node]))
                assert dominance.common(blocks[a], blocks[b]) is blocks[nearest]
            shared = after[a] & after[b] if {a, b} <= ending else {a} & {b}
            nearest = max(shared, key=lambda node: len(after[node]), default=None)
            assert post_dominance.common(blocks[a], blocks[b]) is (None if nearest is None else blocks[nearest])


def test_which_blocks_repeat():
    for number, graph in enumerate(GRAPHS[:15]):
        (function, blocks), cycles = blocks_of(number), Cycles()
        order = ProgramOrder(function)
        for a in NODES:
            cycle = {blocks[b] for b in reached(graph, graph[a]) if a in reached(graph, graph[b])}
            assert cycles.around(blocks[a]) == cycle
            ends = (min(map(order.start.get, cycle), default=None), max(map(order.end.get, cycle), default=None))
            assert (order.cycle_start.get(blocks[a]), order.cycle_end.get(blocks[a])) == ends
            assert all(blocks[b] in cycle or order.end[blocks[a]] < order.start[blocks[b]] for b in graph[a])
            for b in set(NODES) - {a}:
                assert cycles.repeats_without(blocks[a], blocks[b]) == (a in reached(graph, graph[a], avoiding=b))


def test_a_value_is_live_where_a_path_leads_to_its_use():
    for number, graph in enumerate(GRAPHS[:15]):
        _, blocks = blocks_of(number)
        liveness, users = Liveness(blocks[0].args), {node for node in NODES if node == 6 or graph[node][1:]}
        for node in NODES:
            assert bool(liveness.live_in(blocks[node])) == (node > 0 and bool(users & reached(graph, [node])))
