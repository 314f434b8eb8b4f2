"""Settling at compile time the alias checks that `bufferization.dealloc` would make at run time.

Invariant: a check goes only if `OriginAnalysis` knows its outcome, so every run frees what it did before.
"""

from collections.abc import Container
from itertools import compress
from operator import not_

from mlopt.analysis.aliases import BufferFlow
from mlopt.analysis.manager import Analyses
from mlopt.analysis.origins import BufferGroup, OriginAnalysis
from mlopt.dialects.arith.ops import OrIOp, bool_value
from mlopt.dialects.bufferization.canonicalize.deallocs import set_entries
from mlopt.dialects.bufferization.ops import DeallocOp
from mlopt.interfaces import constant_int
from mlopt.ir import InsertPoint, Operation, Value
from mlopt.rewrite import GreedyConfig, Pattern, Rewriter, apply_patterns, canonical_patterns


def simplify_deallocs(root: Operation, analyses: Analyses, new: Container[Value] = ()) -> None:
    """`new` holds results of calls that are known to be allocations of their own."""
    own = _Simplifier(OriginAnalysis(analyses.get(BufferFlow, root), new)).patterns

    def patterns(op: Operation) -> list[Pattern]:
        return [*own, *canonical_patterns(op)] if isinstance(op, DeallocOp) else []

    # Merging blocks would change the flow of buffers under the analysis.
    apply_patterns(root, patterns, GreedyConfig(simplification="normal"))


class _Simplifier:
    def __init__(self, origins: OriginAnalysis) -> None:
        self.origins = origins
        rewrites = (self.drop_retained_entries, self.drop_unrelated_retained, self.split, self.settle_owned_retained)
        self.patterns = [Pattern(rewrite, rewrite.__name__) for rewrite in rewrites]

    def _matches(self, retained: BufferGroup, buffer: Value, tolerant: bool) -> list[int]:
        """Where `buffer` surely is among the retained. Unless `tolerant`, nowhere if any answer is open."""
        found = set()
        for index, other in retained.candidates(buffer):
            is_same = self.origins.same_allocation(other, buffer)
            if is_same:
                found.add(index)
            elif is_same is None and not tolerant:
                return []
        return sorted(found)

    def drop_retained_entries(self, op: DeallocOp, rewriter: Rewriter) -> bool:
        """r = dealloc(m, n) if (c, d) retain (m) -> r = c | dealloc(n) if (d) retain (m)"""
        if not op.results or len(set(op.retained)) != len(op.results):
            return False
        retained, remaining = BufferGroup(self.origins, op.retained), []
        for buffer, condition in op.entries:
            matches = self._matches(retained, buffer, tolerant=False)
            if not matches:
                remaining.append((buffer, condition))
            rewriter.point = InsertPoint.after(op)
            for index in matches:
                uses = op.results[index].uses
                either = rewriter.value(OrIOp(lhs=op.results[index], rhs=condition))
                for use in uses:
                    rewriter.set_operand(use, either)
        return set_entries(op, remaining, rewriter)

    def drop_unrelated_retained(self, op: DeallocOp, rewriter: Rewriter) -> bool:
        """r = dealloc(m) retain (n) -> dealloc(m); r = false, if n cannot alias m"""
        if not op.results:
            return False
        memrefs = BufferGroup(self.origins, op.memrefs)
        is_related = [memrefs.may_alias(buffer) for buffer in op.retained]
        if all(is_related):
            return False
        unowned = [None if related else bool_value(rewriter, False) for related in is_related]
        retained = list(compress(op.retained, is_related))
        flags = iter(rewriter.add(DeallocOp(memrefs=op.memrefs, conditions=op.conditions, retained=retained)).results)
        rewriter.replace(op, [constant or next(flags) for constant in unowned])
        return True

    def split(self, op: DeallocOp, rewriter: Rewriter) -> bool:
        """dealloc(m, n) -> dealloc(m); dealloc(n), if m can alias no other entry"""
        entries, retained = op.entries, op.retained
        if len(entries) < 2:
            return False
        memrefs = BufferGroup(self.origins, op.memrefs)
        is_tangled = [memrefs.may_alias(buffer, skipping=index) for index, (buffer, _) in enumerate(entries)]
        if all(is_tangled):
            return False
        group, singles = BufferGroup(self.origins, retained), []
        for buffer, condition in compress(entries, map(not_, is_tangled)):
            # Each retains only what it may be, or a wide op would become as many wide ones.
            related = group.aliases_of(buffer)
            single = DeallocOp(memrefs=[buffer], conditions=[condition], retained=[retained[at] for at in related])
            singles.append((related, rewriter.add(single)))
        rest = list(compress(entries, is_tangled))
        last = DeallocOp(memrefs=[m for m, _ in rest], conditions=[c for _, c in rest], retained=retained)
        flags: list[Value] = [*rewriter.add(last).results]
        for related, single in singles:
            for index, flag in zip(related, single.results, strict=True):
                flags[index] = rewriter.value(OrIOp(lhs=flags[index], rhs=flag))
        rewriter.replace(op, flags)
        return True

    def settle_owned_retained(self, op: DeallocOp, rewriter: Rewriter) -> bool:
        """r = dealloc(m, n) if (true, d) retain (m) -> dealloc(n) if (d) retain (m); r = true"""
        retained, remaining = BufferGroup(self.origins, op.retained), []
        settled: set[int] = set()
        for buffer, condition in op.entries:
            matches = self._matches(retained, buffer, tolerant=True) if constant_int(condition) else []
            if not matches:
                remaining.append((buffer, condition))
            for index in matches:
                rewriter.replace_uses(op.results[index], condition)
            settled.update(matches)
        return len(settled) == len(op.results) and set_entries(op, remaining, rewriter)
