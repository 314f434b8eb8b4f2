"""Graph algorithms for control-flow and call graphs. None of them recurses."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import reduce
from typing import Generic, TypeVar

Node = TypeVar("Node", bound=Hashable)
Fact = TypeVar("Fact")


def postorder(roots: Iterable[Node], successors: Callable[[Node], Iterable[Node]]) -> list[Node]:
    """The nodes reachable from `roots`, each after those that the search entered from it."""
    order: list[Node] = []
    seen: set[Node] = set()
    for root in roots:
        _search(root, successors, seen, order)
    return order


def _search(root: Node, successors: Callable[[Node], Iterable[Node]], seen: set[Node], order: list[Node]) -> None:
    if root in seen:
        return
    seen.add(root)
    stack = [(root, iter(successors(root)))]
    while stack:
        for node in stack[-1][1]:
            if node not in seen:
                seen.add(node)
                stack.append((node, iter(successors(node))))
                break
        else:
            order.append(stack.pop()[0])


def reversed_edges(nodes: list[Node], successors: Callable[[Node], Iterable[Node]]) -> dict[Node, list[Node]]:
    found: dict[Node, list[Node]] = {node: [] for node in nodes}
    for node in nodes:
        for successor in successors(node):
            found[successor].append(node)
    return found


def strong_components(roots: Iterable[Node], successors: Callable[[Node], Iterable[Node]]) -> list[list[Node]]:
    """The strongly connected components, each before those that it has edges to."""
    order = postorder(roots, successors)
    predecessors = reversed_edges(order, successors)
    components: list[list[Node]] = []
    seen: set[Node] = set()
    for node in reversed(order):
        if node not in seen:
            components.append([])
            _search(node, predecessors.__getitem__, seen, components[-1])
    return components


def ordered_components(roots: Sequence[Node], successors: Callable[[Node], Iterable[Node]]) -> list[list[Node]]:
    """Like `strong_components`, with each in reverse postorder."""
    rank = {node: -index for index, node in enumerate(postorder(roots, successors))}
    return [sorted(component, key=rank.__getitem__) for component in strong_components(roots, successors)]


def leaves_first(nodes: list[Node], successors: Callable[[Node], list[Node]]) -> list[Node]:
    """The nodes that reach no cycle, each after its successors. Of those that are ready, the latest goes first."""
    predecessors = reversed_edges(nodes, successors)
    waiting = {node: len(successors(node)) for node in nodes}
    ready, order = [node for node in nodes if not waiting[node]], []
    while ready:
        order.append(ready.pop())
        for node in predecessors[order[-1]]:
            waiting[node] -= 1
            if not waiting[node]:
                ready.append(node)
    return order


class Joined(dict[Node, Fact]):
    """Maps a node to the join of the facts about all that it reaches. All lookups together take linear time."""

    def __init__(
        self, edges: Callable[[Node], Sequence[Node]], fact: Callable[[Node], Fact], join: Callable[[Fact, Fact], Fact]
    ) -> None:
        self._edges, self._fact, self._join = edges, fact, join

    def __missing__(self, root: Node) -> Fact:
        if not self._edges(root):
            return self.setdefault(root, self._fact(root))
        for component in reversed(strong_components([root], self._unsolved)) if self._unsolved(root) else [[root]]:
            beyond = [self[target] for node in component for target in self._edges(node) if target in self]
            self.update(dict.fromkeys(component, reduce(self._join, [*map(self._fact, component), *beyond])))
        return self[root]

    def _unsolved(self, node: Node) -> list[Node]:
        return [target for target in self._edges(node) if target not in self]


class DominatorTree(Generic[Node]):
    """Dominators of the nodes reachable from `root`, by the method of Cooper, Harvey and Kennedy."""

    def __init__(self, root: Node, successors: Callable[[Node], Iterable[Node]]) -> None:
        order = postorder([root], successors)
        predecessors = reversed_edges(order, successors)
        self._rank = {node: rank for rank, node in enumerate(order)}
        self.parent = {root: root}
        changed = True
        while changed:
            changed = False
            for node in order[-2::-1]:
                best, *others = (source for source in predecessors[node] if source in self.parent)
                for other in others:
                    best = self.common(best, other)
                changed |= self.parent.get(node) != best
                self.parent[node] = best
        self.children: dict[Node, list[Node]] = {node: [] for node in order}
        for node in order[-2::-1]:
            self.children[self.parent[node]].append(node)
        # A subtree is a contiguous range of the tree's postorder.
        self._range: dict[Node, tuple[int, int]] = {}
        for last, node in enumerate(postorder([root], self.children.__getitem__)):
            below = self.children[node]
            self._range[node] = (self._range[below[0]][0] if below else last, last)

    def __contains__(self, node: Node) -> bool:
        return node in self._rank

    def dominates(self, a: Node, b: Node) -> bool:
        """Every node dominates itself and all unreachable nodes."""
        if b not in self:
            return True
        return a in self and self._range[a][0] <= self._range[b][1] <= self._range[a][1]

    def common(self, a: Node, b: Node) -> Node:
        """The nearest node that dominates both."""
        while a != b:
            if self._rank[a] < self._rank[b]:
                a = self.parent[a]
            else:
                b = self.parent[b]
        return a
