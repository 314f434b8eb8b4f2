"""Decides for each tensor operand whether its op may use the operand's own buffer.

Putting an operand in place merges its alias class with those of the op's results, and may add a
write. Every class is free of conflicts, so only pairs that the merge brings together need a test.
"""

from collections.abc import Iterable, Iterator
from itertools import chain, combinations

from mlopt.bufferization.analysis.alias_class import AliasClass
from mlopt.bufferization.analysis.conflicts import ConflictTest
from mlopt.bufferization.analysis.dataflow import Dataflow
from mlopt.bufferization.analysis.heuristics import analysis_order
from mlopt.diagnostics import DiagnosticError
from mlopt.dialects.bufferization.ops import ToBufferOp, ToTensorOp
from mlopt.interfaces.bufferization.accesses import Access, Alias, Subset
from mlopt.interfaces.bufferization.model import Context
from mlopt.interfaces.bufferization.reasons import Conflict, ReadOnly, Reason, SharedByThreads
from mlopt.ir import Operation, Use, Value


class Analysis:
    """Runs on construction. Afterwards, `copies` holds each operand that is not in place, with the reason."""

    def __init__(self, root: Operation, context: Context) -> None:
        self.flow = flow = Dataflow(root, context)
        self.copies: dict[Use, Reason] = {}
        self._test = ConflictTest(flow)
        self._classes = {value: AliasClass(value, flow.is_writable(value)) for value in flow.values}
        self._leaders: dict[Value, Value] = {}
        self.modelled = [(op, model) for op in flow.order.postorder if (model := context.model_of(op))]

        self._check_boundaries()
        self._record_reads()
        self._place_pinned()
        undecided = {use: access for use, access in flow.accesses.items() if not access.pinned}
        # An unranked tensor is costly to copy, so those get the first claim.
        unranked = [use for use in undecided if not use.value.type.has_rank and context.model_of(use.op)]
        for use in chain(unranked, (use for op in analysis_order(root, flow) for use in op.operand_uses)):
            if access := undecided.pop(use, None):
                self._decide(access)
        self._find_equivalences()
        for op, model in self.modelled:
            model.check(op, self, context.options)

    def _check_boundaries(self) -> None:
        """The analysis cannot follow data through memrefs, so it needs promises where they meet tensors."""
        for op, _ in self.modelled:
            if isinstance(op, ToTensorOp) and not op.restrict and op.is_used:
                raise op.error("to_tensor ops without `restrict` are not supported by One-Shot Analysis").hint(
                    "add `restrict` if no other to_tensor exposes the same memory"
                )
            if isinstance(op, ToBufferOp) and self.flow.context.options.strict_boundaries:
                raise op.loc.error("to_memref ops are not supported by One-Shot Analysis")

    def _record_reads(self) -> None:
        for use, access in self.flow.accesses.items():
            if use.value not in self._classes:
                self._classes[use.value] = AliasClass(use.value, is_writable=False)
            owner = self._classes[use.value]
            owner.is_read |= self.flow.needs_contents(access)
            for first, last in self._test.spans(access):
                owner.reads.add(first, last, use)
        for op, model in self.modelled:
            for a, b in model.shared_results(op, self.flow.context):
                self._merge(a, b)

    def _place_pinned(self) -> None:
        pinned = [access for access in self.flow.accesses.values() if access.pinned]
        for access in pinned:
            if reason := self._obstacle(access):
                raise _unavoidable(access.use.op, reason)
            self._place(access)

    # Deciding

    def _decide(self, access: Access) -> None:
        if reason := self._obstacle(access):
            self.copies[access.use] = reason
        else:
            self._place(access)

    def _obstacle(self, access: Access) -> Reason | None:
        use = access.use
        if not access.writes and not access.aliases and not access.exclusive:
            return None
        classes = list({self._classes[v]: None for v in (use.value, *(alias.value for alias in access.aliases))})
        write = use if access.writes else next((c.writes.entries[0][1] for c in classes if c.writes.entries), None)
        if write is None:
            return None
        if read_only := next((c.read_only for c in classes if c.read_only), None):
            return ReadOnly(read_only, write)
        racing = use if access.writes and self.races(use) else next((c.racing for c in classes if c.racing), None)
        if racing and any(c.is_read for c in classes):
            return SharedByThreads(racing)
        if access.exclusive and (rival := next(self._writes_during(access, classes), None)):
            return Conflict(self.flow.origins(use.value)[0], rival, use)
        conflicts = (self._test.between(*pair) for pair in self._new_pairs(access, classes))
        return next(filter(None, conflicts), None)

    def _writes_during(self, access: Access, classes: list[AliasClass]) -> Iterator[Use]:
        first, last = self._test.duration(access)
        for each in classes:
            yield from each.writes.within(first, last)

    def _new_pairs(self, access: Access, classes: list[AliasClass]) -> Iterator[tuple[Use, Use]]:
        if access.writes:
            point = self.flow.order.end[access.use.op]
            for each in classes:
                for read in each.reads.covering(point):
                    yield read, access.use
        for smaller, larger in combinations(sorted(classes, key=lambda each: each.size), 2):
            yield from smaller.overlaps(larger)

    def races(self, write: Use) -> bool:
        """Whether the write is in a parallel loop and its buffer comes from outside that loop."""
        if not self.flow.context.options.check_parallel_regions:
            return False
        assert write.op.block
        region_of = self.flow.order.parallel_region
        region = region_of(write.op.block)
        return any(region_of(origin.block) is not region for origin in self.flow.origins(write.value))

    def _place(self, access: Access) -> None:
        use = access.use
        for alias in access.aliases:
            self._merge(alias.value, use.value)
        owner = self._classes[use.value]
        if access.exclusive:
            first, last = self._test.claims[use] = self._test.duration(access)
            owner.reads.add(first, last, use)
        if access.writes:
            owner.writes.add(self.flow.order.end[use.op], use)
            if not owner.racing and self.races(use):
                owner.racing = use

    def _merge(self, a: Value, b: Value) -> None:
        first, second = self._classes[a], self._classes[b]
        if first is not second:
            smaller, larger = (first, second) if first.size < second.size else (second, first)
            larger.absorb(smaller, in_front=smaller is first)
            for member in smaller.members:
                self._classes[member] = larger

    # Equivalence: being the very same buffer

    def _find_equivalences(self) -> None:
        for value in self.flow.values:
            sources = self.flow.sources.get(value) if value.op else None
            if not sources:
                continue
            same = [(use.value, alias) for use, alias in sources if use not in self.copies and self.holds(alias)]
            source = next((source for source, alias in same if alias.definite), None)
            if source is None and len(same) == len(sources) and len({self._leader(v) for v, _ in same}) == 1:
                source = same[0][0]
            if source:
                self._leaders[value] = self._leader(source)

    def holds(self, alias: Alias) -> bool:
        """Whether the alias is an equivalence, given what the loops turned out to yield."""
        return alias.equivalent and all(self.are_equivalent(a, b) for a, b in alias.provided)

    def _leader(self, value: Value) -> Value:
        return self._leaders.get(value, value)

    # Facts

    def are_equivalent(self, a: Value, b: Value) -> bool:
        return self._leader(a) is self._leader(b)

    def may_alias(self, a: Value, b: Value) -> bool:
        return self._classes[a] is self._classes[b]

    def aliases_of(self, value: Value) -> Iterable[Value]:
        return self._classes[value].members

    def is_written(self, value: Value) -> bool:
        return bool(self._classes[value].writes.entries)

    def is_writable(self, value: Value) -> bool:
        return self._classes[value].read_only is None

    def lies_in(self, value: Value, subset: Subset) -> bool:
        return self._test.lies_in(value, subset)

    def explain_origin(self, value: Value, error: DiagnosticError) -> DiagnosticError:
        """Add to `error` why `value` is in a buffer of its own."""
        leader = self._leader(value)
        for use, _ in self.flow.sources.get(leader, ()):
            if use in self.copies:
                return _explained(error.hint("this op cannot work in place", use.op.loc.span), self.copies[use])
        return error.hint("the value's buffer comes from here", leader.loc.span)


def _explained(error: DiagnosticError, reason: Reason) -> DiagnosticError:
    match reason:
        case Conflict(definition, write, read):
            error.hint("the tensor defined here", definition.loc.span)
            error.hint("would be overwritten here", write.op.loc.span)
            return error.hint("and is still read here", read.op.loc.span)
        case ReadOnly(value, _):
            return error.hint("it would write to this tensor, which is read-only", value.loc.span)
    return error.hint("the iterations of a parallel loop would write to one buffer")


def _unavoidable(op: Operation, reason: Reason) -> DiagnosticError:
    cause = "would write to read-only buffer" if isinstance(reason, ReadOnly) else "cannot avoid RaW conflict"
    return _explained(op.error(f"not bufferizable under the given constraints: {cause}"), reason)
