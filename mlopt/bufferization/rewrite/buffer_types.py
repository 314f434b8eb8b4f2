"""Infers the memref type that a tensor will have, before its op is bufferized.

Each model gives a rule per value. The rules behind one value form a graph, with cycles through loops,
which is solved optimistically: a join keeps its layout until two of its sources differ.
"""

from collections.abc import Callable, Sequence

from mlopt.analysis.graphs import postorder
from mlopt.interfaces.bufferization.tensors import owner_of
from mlopt.interfaces.bufferization.type_rules import Derived, Joined, TypeRule, memref_like
from mlopt.ir import BaseMemRefType, Operation, ShapedType, Value


class BufferTypes:
    def __init__(self, rule_for: Callable[[Value], TypeRule], remembers_results: bool = False) -> None:
        self._rule_for = rule_for
        self._remembers_results = remembers_results
        self._known: dict[Value, BaseMemRefType] = {}
        """Each use of a block argument would otherwise walk the whole loop again."""

    def forget(self, op: Operation) -> None:
        """The op's regions have been rewritten, so its arguments' types may be known better now."""
        for region in op.regions:
            for block in region.blocks:
                for arg in block.args:
                    self._known.pop(arg, None)

    def of(self, value: Value) -> BaseMemRefType:
        rule = self._known.get(value) or self._rule_for(value)
        types = {value: rule} if isinstance(rule, BaseMemRefType) else self._solve(value, rule)
        for node, type in types.items():
            if self._remembers_results or not node.op:
                self._known[node] = type
        return types[value]

    def _solve(self, value: Value, own: TypeRule) -> dict[Value, BaseMemRefType]:
        """The types of `value` and of all that its rule depends on."""
        rules: dict[Value, TypeRule] = {}

        def sources(node: Value) -> Sequence[Value]:
            rule = rules[node] = own if node is value else self._known.get(node) or self._rule_for(node)
            return () if isinstance(rule, BaseMemRefType) else rule.sources

        order = postorder([value], sources)
        # A cycle passes through a join. Without one, each node comes after its sources, and one round is enough.
        may_cycle = len(order) > 1 and Joined in map(type, rules.values())
        types: dict[Value, BaseMemRefType] = {}
        changed = True
        while changed:
            changed = False
            for node in order:
                found = _apply(rules[node], node, types)
                if found and found is not types.get(node):
                    types[node], changed = found, may_cycle
        if value not in types:
            culprit = next(node for node in order if node not in types)
            raise owner_of(culprit).error("could not infer buffer type of block argument")
        return types


def _apply(rule: TypeRule, value: Value, types: dict[Value, BaseMemRefType]) -> BaseMemRefType | None:
    if isinstance(rule, BaseMemRefType):
        return rule
    known = [types[source] for source in rule.sources if source in types]
    if isinstance(rule, Derived):
        return rule.derive(*known) if len(known) == len(rule.sources) else None
    assert isinstance(rule, Joined)
    # Counting its own earlier answer makes a join only ever widen, so the iteration ends.
    candidates = set(known) | ({types[value]} if value in types else set())
    if len(candidates) <= 1:
        return next(iter(candidates), None)
    if len({type.space for type in candidates}) > 1:
        raise rule.mismatch()
    return memref_like(value.type_as(ShapedType), known[0].space, dynamic=True)
