"""The exact test of one read against one write, and the spans that say which pairs are worth testing.

Whether a pair conflicts does not depend on any in-place decision. That is what lets the analysis test
each pair at most once per merge, instead of once per operand.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache

from mlopt.bufferization.analysis.dataflow import Dataflow
from mlopt.bufferization.analysis.disjoint import Footprints
from mlopt.bufferization.analysis.hazards import Conflict
from mlopt.bufferization.analysis.order import Case
from mlopt.dialects.bufferization.ops import ToTensorOp
from mlopt.interfaces import CastLike, Terminator
from mlopt.interfaces.bufferization.accesses import Access, Subset
from mlopt.interfaces.views import shared_uses
from mlopt.ir import Block, Operation, Region, Use, Value

_SMALL_REGION = 32
"""Up to this many blocks, blocks that do not dominate each other count as unordered, as in mlir-opt."""


class ConflictTest:
    def __init__(self, flow: Dataflow) -> None:
        self._flow = flow
        self._order = flow.order
        self._subset = cache(flow.context.subset_of)
        self._footprints = Footprints(flow) if flow.context.options.compare_slices else None
        self.exclusive_spans: dict[Use, tuple[int, int]] = {}
        """The exclusive accesses that are in place, with their durations."""
        self._descendants: dict[Value, dict[Value, bool]] = {}
        self._inside: dict[Callable[[Value], bool], set[Value]] = {}
        """By the test for a subset's extraction, the values that are known to lie in that subset."""

    # Which writes matter to a read

    def spans(self, op: Operation, definitions: Sequence[Value]) -> Iterator[tuple[int, int]]:
        """Ranges that hold the end of every op whose write could keep `op` from reading one of the definitions."""
        order = self._order
        last, cases = order.end[op], set[Case]()
        for definition in definitions:
            if (home := definition.block) is op.block and home.region and len(home.region.blocks) == 1:
                continue
            for block, region, is_last in order.levels(op, definition):
                if block is not definition.block and block in order.cycle_end:
                    is_small = len(region.blocks) <= _SMALL_REGION
                    last = max(last, order.cycle_end[block] if is_small else order.last_before(block, definition.block))
                if not is_last and region.parent and (order.repeats(region) or self._writes(region.parent)):
                    last = max(last, order.end[region.parent])
                if not is_last and (case := order.case_of_region(region)):
                    cases.add(case)
                if len(region.blocks) > _SMALL_REGION and (case := order.case_of_block(block)):
                    cases.add(case)
                if definition.op and 1 < len(region.blocks) <= _SMALL_REGION:
                    yield from self._unordered_blocks(region, definition.block, block)
        if definitions:
            first = min(map(order.position, definitions))
            yield from _without_other_cases(first, last, cases) if cases else [(first, last)]

    def duration(self, access: Access) -> tuple[int, int]:
        """The range in which an exclusive access has the buffer to itself."""
        order, op = self._order, access.use.op
        last = order.end[op]
        if memref := access.lent_as:
            for use in shared_uses(memref, lambda user: not isinstance(user, ToTensorOp)):
                # The memory is not followed through a terminator, or back into tensors.
                user = order.root if isinstance(use.op, Terminator | ToTensorOp) else use.op
                last = max(last, order.end.get(user, 0), order.last_repeat(user, memref))
        return order.start[op], last

    def _writes(self, op: Operation) -> bool:
        accesses = self._flow.accesses
        return any(use in accesses and accesses[use].writes for use in op.operand_uses)

    def _unordered_blocks(self, region: Region, defining: Block, reading: Block) -> Iterator[tuple[int, int]]:
        order, dominates = self._order, self._order.dominance.block_dominates
        for block in region.blocks:
            if not dominates(block, defining) and not dominates(reading, block):
                yield order.start[block], order.end[block]

    # The exact test

    def between(self, read: Use, write: Use) -> Conflict | None:
        """The conflict that the two would have if they shared a buffer."""
        flow, order = self._flow, self._order
        span = self.exclusive_spans.get(read)
        if span and write is not read and span[0] <= order.end[write.op] <= span[1]:
            return Conflict(flow.origins(read.value)[0], write, read)
        definitions = flow.needed.get(read, ())
        in_one_trip = not order.can_alternate(read.op, write.op, definitions)
        if in_one_trip and self._is_read_first(read, write):
            return None
        for definition in definitions:
            if self._overwrites(write, definition, read):
                return None if self._are_disjoint(read, write, in_one_trip) else Conflict(definition, write, read)
        return None

    def _is_read_first(self, read: Use, write: Use) -> bool:
        if read.op is not write.op:
            return self._order.happens_before(read.op, write.op) or self._order.are_exclusive(read.op, write.op)
        if read is write:
            return True
        model = self._flow.context.model_of(read.op)
        if not model or not model.is_elementwise(read.op, read, write):
            return False
        return self._descends_from(read.value, write.value) or self._descends_from(write.value, read.value)

    def _overwrites(self, write: Use, definition: Value, read: Use) -> bool:
        """Whether `write` may come after `definition`, without being the write that makes it."""
        order, op = self._order, definition.op
        if op is None:
            block = definition.block
            return order.holds(block, write.op) or order.can_intervene(block, write.op, read.op)
        if op is write.op:
            aliases = self._flow.accesses[write].aliases
            return len(aliases) != 1 or aliases[0].value is not definition
        return op not in order.start or not (order.happens_before(write.op, op) or order.holds(op, write.op))

    def _descends_from(self, value: Value, ancestor: Value) -> bool:
        """Whether `value` is `ancestor` after a chain of same-shaped updates and casts."""
        position, floor = self._order.position, self._order.position(ancestor)
        known = self._descendants.setdefault(ancestor, {ancestor: True})
        pending = [value]
        while pending:
            current = pending[-1]
            parents = [] if current in known or position(current) < floor else self._same_buffer_sources(current)
            if unknown := [parent for parent in parents if parent not in known]:
                pending += unknown
            else:
                known.setdefault(pending.pop(), any(known[parent] for parent in parents))
        return known[value]

    def _same_buffer_sources(self, value: Value) -> list[Value]:
        return [
            use.value
            for use, alias in (self._flow.sources.get(value, ()) if value.op else ())
            if alias.equivalent
            and all(a is b for a, b in alias.provided)
            and (use.value.type is value.type or isinstance(value.op, CastLike))
        ]

    # Subsets

    def is_spared_below(self, read: Use, top: Value) -> bool:
        """Whether `read` inserts into the very part that `top` is, so that no write inside `top` can matter to it."""
        subset = self._subset(read.op)
        if not subset or read is not subset.dest or read in self.exclusive_spans or not subset.is_extracted_by(top):
            return False
        return self._is_invariant(subset) or not any(
            self._order.may_repeat(read.op, definition) for definition in self._flow.definitions(read.value)
        )

    def _are_disjoint(self, read: Use, write: Use, in_one_trip: bool) -> bool:
        """Whether the write cannot change what the read needs, though they overlap in time."""
        model = self._flow.context.model_of(read.op)
        if model and model.cannot_conflict(read.op, read, write):
            return True
        if self._footprints and self._footprints.are_disjoint(read, write, in_one_trip):
            return True
        return self._writes_replaced_part(read, write, in_one_trip) or self._copies_part_onto_itself(read, write)

    def _writes_replaced_part(self, read: Use, write: Use, in_one_trip: bool) -> bool:
        """An insertion does not read the part that it overwrites. In another trip that part may be elsewhere."""
        subset = self._subset(read.op)
        if not subset or read is not subset.dest or not (in_one_trip or self._is_invariant(subset)):
            return False
        return self.lies_in(write.value, subset._replace(is_extracted_by=subset.is_replaced or subset.is_extracted_by))

    def _copies_part_onto_itself(self, read: Use, write: Use) -> bool:
        subset = self._subset(write.op)
        if not subset or write is not subset.dest or read.value is not subset.source.value:
            return False
        return self.lies_in(read.value, subset)

    def _is_invariant(self, subset: Subset) -> bool:
        floor = self._order.position(subset.dest.value)
        return all(
            self._order.position(value) <= floor or (value.op and not value.op.operand_uses and not value.op.regions)
            for value in subset.needs
        )

    def lies_in(self, value: Value, subset: Subset) -> bool:
        """Whether every path up from `value` ends at an extraction of the subset."""
        floor = self._order.position(subset.dest.value)
        inside = self._inside.setdefault(subset.is_extracted_by, set())
        seen, pending = {value}, [value]
        while pending:
            current = pending.pop()
            if current in inside or subset.is_extracted_by(current):
                continue
            sources = self._flow.sources.get(current) if current.op else None
            if not sources or self._order.position(current) <= floor:
                return False
            fresh = {use.value for use, _ in sources} - seen
            seen |= fresh
            pending += fresh
        inside |= seen
        return True


def _without_other_cases(first: int, last: int, cases: set[Case]) -> Iterator[tuple[int, int]]:
    """A range that stays within a case of a switch is in one run of it, so the earlier cases do not matter."""
    for case in sorted(cases):
        if first < case.switch and last < case.end:
            yield first, case.switch
            first = case.start
    yield first, last
