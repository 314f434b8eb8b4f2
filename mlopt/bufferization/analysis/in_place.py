"""Decides for each tensor operand whether its op may use the operand's own buffer.

Invariant: no alias class holds a hazard. Putting an operand in place merges its class with those of the op's results,
and may add a write, so only the pairs of a read and a write that this brings together need a test.
"""

from collections.abc import Collection, Hashable, Iterable, Iterator
from functools import cached_property
from itertools import chain, combinations, starmap
from typing import TYPE_CHECKING

from mlopt.analysis.manager import Analyses
from mlopt.bufferization.analysis.alias_class import AliasClass
from mlopt.bufferization.analysis.conflicts import ConflictTest
from mlopt.bufferization.analysis.dataflow import Dataflow
from mlopt.bufferization.analysis.hazards import Conflict, Hazard, ReadOnly, SharedByThreads, with_hints
from mlopt.bufferization.analysis.heuristics import analysis_order
from mlopt.diagnostics import DiagnosticError
from mlopt.dialects.bufferization.ops import ToBufferOp, ToTensorOp
from mlopt.interfaces.bufferization.accesses import Access, Alias, Subset
from mlopt.interfaces.bufferization.model import Context
from mlopt.interfaces.bufferization.tensors import has_static_shape
from mlopt.ir import Operation, RankedTensorType, RankedType, Use, Value

if TYPE_CHECKING:
    from mlopt.analysis.symbolic import SymbolicSizes


class Analysis:
    """Runs on construction. Afterwards, `copies` holds each operand that is not in place, with the hazard."""

    def __init__(self, root: Operation, context: Context) -> None:
        self.flow = flow = Dataflow(root, context)
        self.options, self.scratch = context.options, context.scratch
        self.copies: dict[Use, Hazard] = {}
        self._test = ConflictTest(flow)
        self._may_race = context.options.check_parallel_regions and flow.order.has_parallel_loop
        self._classes = {value: AliasClass(value, value in flow.writable) for value in flow.values}
        self._leaders: dict[Value, Value] = {}

        self._check_boundaries()
        self._record_reads()
        self._place_pinned()
        self._decide_the_rest(root)
        self._find_equivalences()
        for op, model in flow.modelled:
            model.check(op, self, context.options)

    def _check_boundaries(self) -> None:
        """The analysis cannot follow data through memrefs, so it needs promises where they meet tensors."""
        for op, _ in self.flow.modelled:
            if isinstance(op, ToTensorOp) and not op.restrict and op.is_used:
                raise op.error("to_tensor ops without `restrict` are not supported by One-Shot Analysis").hint(
                    "add `restrict` if no other to_tensor exposes the same memory"
                )
            if isinstance(op, ToBufferOp) and self.flow.context.options.strict_boundaries:
                raise op.loc.error("to_memref ops are not supported by One-Shot Analysis")

    def _record_reads(self) -> None:
        for use in self.flow.accesses:
            if use.value not in self._classes:
                self._classes[use.value] = AliasClass(use.value, is_writable=False)
        for use, definitions in self.flow.needed.items():
            owner = self._classes[use.value]
            owner.is_read = True
            for first, last in self._test.spans(use.op, definitions):
                owner.reads.add(first, last, use)
        for op, model in self.flow.modelled:
            for a, b in model.shared_results(op, self.flow.context):
                self._merge(a, b)

    def _place_pinned(self) -> None:
        for access in [access for access in self.flow.accesses.values() if access.pinned]:
            if hazard := self._why_not_in_place(access):
                cause = (
                    "would write to read-only buffer" if isinstance(hazard, ReadOnly) else "cannot avoid RaW conflict"
                )
                raise with_hints(access.use.op.error(f"not bufferizable under the given constraints: {cause}"), hazard)
            self._place(access)

    def _decide_the_rest(self, root: Operation) -> None:
        flow = self.flow
        undecided = {use: access for use, access in flow.accesses.items() if not access.pinned}
        # An unranked tensor is costly to copy, so those go first.
        unranked = [
            use for use in undecided if not isinstance(use.value.type, RankedType) and flow.context.model_of(use.op)
        ]
        for use in chain(unranked, *[op.operand_uses for op in analysis_order(root, flow)]):
            if access := undecided.pop(use, None):
                if hazard := self._why_not_in_place(access):
                    self.copies[use] = hazard
                else:
                    self._place(access)

    # One decision. `classes` are those that the access would merge.

    def _why_not_in_place(self, access: Access) -> Hazard | None:
        """What forbids the operand to share its buffer with the values that alias it."""
        if not access.writes and not access.aliases and not access.exclusive:
            return None
        classes = {self._classes[access.use.value]: None}
        for alias in access.aliases:
            classes[self._classes[alias.value]] = None
        if (write := _some_write(access, classes)) is None:
            return None
        return (
            _write_to_read_only(write, classes)
            or self._write_shared_by_iterations(access, classes)
            or self._write_during_exclusive_access(access, classes)
            or self._read_after_write(access, classes)
        )

    def _write_shared_by_iterations(self, access: Access, classes: Collection[AliasClass]) -> SharedByThreads | None:
        if not self._may_race:
            return None
        own = [access.use] if access.writes and self.races(access.use) else []
        racing = own or [each.racing for each in classes if each.racing]
        return SharedByThreads(racing[0]) if racing and any(each.is_read for each in classes) else None

    def _write_during_exclusive_access(self, access: Access, classes: Collection[AliasClass]) -> Conflict | None:
        if access.exclusive:
            first, last = self._test.duration(access)
            for each in classes:
                for write in each.writes.within(first, last):
                    return Conflict(self.flow.origins(access.use.value)[0], write, access.use)
        return None

    def _read_after_write(self, access: Access, classes: Collection[AliasClass]) -> Conflict | None:
        return next(filter(None, starmap(self._test.between, self._new_pairs(access, classes))), None)

    def _new_pairs(self, access: Access, classes: Collection[AliasClass]) -> Iterator[tuple[Use, Use]]:
        """The reads and writes that overlap in time, and are not in one class yet."""
        if access.writes:
            point = self.flow.order.end[access.use.op]
            for each in classes:
                for read in each.reads.covering(point):
                    yield read, access.use
        for smaller, larger in combinations(sorted(classes, key=AliasClass.size), 2):
            yield from smaller.overlaps(larger, self._test.is_spared_below)

    def races(self, write: Use) -> bool:
        """Whether the write is in a parallel loop and its buffer comes from outside that loop."""
        if not self._may_race:
            return False
        assert write.op.block
        region_of = self.flow.order.parallel_region
        region = region_of(write.op.block)
        return any(region_of(origin.block) is not region for origin in self.flow.origins(write.value))

    def _place(self, access: Access) -> None:
        use = access.use
        for alias in access.aliases:
            below, above = self._classes[alias.value].top, self._classes[use.value].top
            hangs_below = below is alias.value and below.op is not None and len(self.flow.sources[below]) == 1
            self._merge(alias.value, use.value, above if hangs_below else None)
        owner = self._classes[use.value]
        if access.exclusive:
            first, last = self._test.exclusive_spans[use] = self._test.duration(access)
            owner.reads.add(first, last, use)
        if access.writes:
            owner.writes.add(self.flow.order.end[use.op], use)
            if not owner.racing and self.races(use):
                owner.racing = use

    def _merge(self, a: Value, b: Value, top: Value | None = None) -> None:
        first, second = self._classes[a], self._classes[b]
        if first is not second:
            smaller, larger = (first, second) if first.size() < second.size() else (second, first)
            larger.absorb(smaller, in_front=smaller is first)
            larger.top = top
            for member in smaller.members:
                self._classes[member] = larger

    # Equivalence: being the very same buffer

    def _find_equivalences(self) -> None:
        for value in self.flow.values:
            if value.op and (sources := self.flow.sources.get(value)) and (source := self._same_buffer(sources)):
                self._leaders[value] = self._leader(source)

    def _same_buffer(self, sources: list[tuple[Use, Alias]]) -> Value | None:
        """A result is an operand that it definitely aliases, or the one buffer that all its choices are."""
        choices = []
        for use, alias in sources:
            if use not in self.copies and self.holds(alias):
                if alias.definite:
                    return use.value
                choices.append(self._leader(use.value))
        return choices[0] if len(choices) == len(sources) and len(set(choices)) == 1 else None

    def holds(self, alias: Alias) -> bool:
        """Whether the alias is an equivalence, given what the loops turned out to yield."""
        return alias.equivalent and all(starmap(self.are_equivalent, alias.provided))

    def _leader(self, value: Value) -> Value:
        return self._leaders.get(value, value)

    # Facts

    def access_of(self, use: Use) -> Access:
        return self.flow.accesses[use]

    def are_equivalent(self, a: Value, b: Value) -> bool:
        return self._leader(a) is self._leader(b)

    def may_alias(self, a: Value, b: Value) -> bool:
        return self._classes[a] is self._classes[b]

    def class_of(self, value: Value) -> Hashable:
        return self._classes[value]

    def aliases_of(self, value: Value) -> Iterable[Value]:
        return self._classes[value].members

    def have_same_shape(self, a: Value, b: Value) -> bool:
        """Of two tensors of one type: whether that is certain."""
        if has_static_shape(a) or not isinstance(a.type, RankedTensorType):
            return has_static_shape(a)
        shape = self._sizes.shape(a)
        return shape == self._sizes.shape(b) and all(size.is_known for size in shape)

    @cached_property
    def _sizes(self) -> "SymbolicSizes":
        from mlopt.analysis.symbolic import SymbolicSizes  # Only a loop of dynamic shape needs it.

        return SymbolicSizes(self.flow.order.root, Analyses())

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
                return with_hints(error.hint("this op cannot work in place", use.op.loc.span), self.copies[use])
        return error.hint("the value's buffer comes from here", leader.loc.span)


def _some_write(access: Access, classes: Collection[AliasClass]) -> Use | None:
    """A write that the merged class would hold. Without one, there is no hazard."""
    if access.writes:
        return access.use
    return next((each.writes.entries[0][1] for each in classes if each.writes.entries), None)


def _write_to_read_only(write: Use, classes: Collection[AliasClass]) -> ReadOnly | None:
    for each in classes:
        if each.read_only:
            return ReadOnly(each.read_only, write)
    return None
