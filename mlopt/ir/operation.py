"""The untyped core of every op."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Self

from mlopt.diagnostics import DiagnosticError
from mlopt.ir.blocks import Block, Region
from mlopt.ir.changes import CLOCK
from mlopt.ir.interning import Attribute, Type
from mlopt.ir.locations import UNKNOWN_LOCATION, Location
from mlopt.ir.values import OpResult, OpT, Use, Value

CloneMap = dict[Any, Any]
"""Maps the values and blocks of an original to those of its clone."""


class Operation:
    """Operands, results, attributes, regions and successors.

    `attrs` holds inherent and discardable attributes alike. `segments` gives the size of each
    operand group, for ops where more than one group can vary.
    """

    __slots__ = (
        "attrs", "block", "changed_at", "loc", "next", "operand_uses", "order", "prev", "regions", "results",
        "segments", "successors",
    )  # fmt: skip

    if TYPE_CHECKING:
        __hash__: ClassVar[Callable[..., int]]  # Lets op classes be keys of `functools.cache`.

    name: str
    attrs: dict[str, Attribute]
    block: Block | None
    changed_at: int
    loc: Location
    next: Operation | None
    operand_uses: list[Use]
    order: int
    prev: Operation | None
    regions: tuple[Region, ...]
    results: tuple[OpResult, ...]
    segments: tuple[int, ...] | None
    successors: tuple[Block, ...]

    @classmethod
    def create(
        cls,
        operands: Iterable[Value] = (),
        result_types: Iterable[Type] = (),
        attrs: dict[str, Attribute] | None = None,
        regions: Iterable[Region] = (),
        successors: Sequence[Block] = (),
        segments: tuple[int, ...] | None = None,
        loc: Location = UNKNOWN_LOCATION,
    ) -> Self:
        """A detached op from its raw parts. It takes over `attrs` and the regions."""
        op = object.__new__(cls)
        op._assemble(operands, result_types, {} if attrs is None else attrs, regions, successors, segments, loc)
        return op

    def _assemble(
        self,
        operands: Iterable[Value],
        result_types: Iterable[Type],
        attrs: dict[str, Attribute],
        regions: Iterable[Region],
        successors: Sequence[Block],
        segments: tuple[int, ...] | None,
        loc: Location,
    ) -> None:
        self.operand_uses = [Use(self, index, value) for index, value in enumerate(operands)]
        self.results = tuple([OpResult(type, self, index) for index, type in enumerate(result_types)])
        self.attrs = attrs
        self.segments = segments
        self.loc = loc
        self.block = self.prev = self.next = None
        self.order = 0
        self.changed_at = CLOCK.now
        self.regions = tuple(regions)
        for region in self.regions:
            region.parent = self
        self.successors = ()
        if successors:
            self.set_successors(successors)

    def rebuild(
        self,
        operands: Iterable[Value],
        result_types: Iterable[Type],
        regions: Iterable[Region] = (),
        successors: Sequence[Block] = (),
    ) -> Self:
        """A detached op of the same kind, with the same attributes, segments and location."""
        return self.create(operands, result_types, dict(self.attrs), regions, successors, self.segments, self.loc)

    def clone(self, mapping: CloneMap | None = None) -> Self:
        """A detached deep copy. `mapping` substitutes operands, and gains every value copied."""
        mapping = {} if mapping is None else mapping
        copy = self._copy(mapping)
        if self.regions:
            # A use may come before its definition in block order.
            for op in copy.walk():
                for use in op.operand_uses:
                    if use.value in mapping and op is not copy:
                        use.set(mapping[use.value])
        return copy

    def _copy(self, mapping: CloneMap, nested: bool = False) -> Self:
        regions = []
        for region in self.regions:
            for block in region.blocks:
                mapping[block] = Block()
                mapping.update({arg: mapping[block].add_arg(arg.type, arg.loc) for arg in block.args})
            for block in region.blocks:
                for op in block:
                    mapping[block].insert(op._copy(mapping, nested=True))
            regions.append(Region(*(mapping[block] for block in region.blocks)))
        operands = self.operands if nested else [mapping.get(value, value) for value in self.operands]
        successors = [mapping.get(block, block) for block in self.successors]
        copy = self.rebuild(operands, self.result_types, regions, successors)
        mapping.update(zip(self.results, copy.results, strict=True))
        return copy

    # Changes

    def mark_changed(self) -> None:
        """The IR's mutators call this. So must code that assigns to `attrs`, `regions` or a value's `type` itself."""
        op: Operation | None = self
        now = CLOCK.now
        while op is not None and op.changed_at != now:
            op.changed_at = now
            op = op.parent

    def has_changed_since(self, time: int) -> bool:
        """Whether it, or an op inside it, changed after the `CLOCK.tick()` that gave `time`."""
        return self.changed_at >= time

    # Operands, results and successors

    @property
    def dialect(self) -> str:
        return self.name.partition(".")[0]

    @property
    def operands(self) -> list[Value]:
        return [use.value for use in self.operand_uses]

    @property
    def operand_types(self) -> tuple[Type, ...]:
        return tuple([use.value.type for use in self.operand_uses])

    @property
    def result_types(self) -> tuple[Type, ...]:
        return tuple([result.type for result in self.results])

    @property
    def is_used(self) -> bool:
        for result in self.results:  # noqa: SIM110 - a generator would triple the cost of a hot path
            if result.use_set:
                return True
        return False

    @property
    def users(self) -> list[Operation]:
        return [user for result in self.results for user in result.users]

    def splice_operands(self, start: int, stop: int, values: Iterable[Value]) -> None:
        """Replace a range of operands. The caller keeps `segments` right."""
        self.mark_changed()
        for use in self.operand_uses[start:stop]:
            del use.value.use_set[use]
        self.operand_uses[start:stop] = [Use(self, 0, value) for value in values]
        for index, use in enumerate(self.operand_uses):
            use.index = index

    def set_operands(self, values: Iterable[Value]) -> None:
        self.splice_operands(0, len(self.operand_uses), values)

    def set_successors(self, blocks: Sequence[Block]) -> None:
        self.mark_changed()
        for index, block in enumerate(self.successors):
            del block.incoming[self, index]
        self.successors = tuple(blocks)
        for index, block in enumerate(blocks):
            block.incoming[self, index] = None

    def set_successor(self, index: int, block: Block) -> None:
        self.mark_changed()
        del self.successors[index].incoming[self, index]
        self.successors = (*self.successors[:index], block, *self.successors[index + 1 :])
        block.incoming[self, index] = None

    # Position

    @property
    def region(self) -> Region | None:
        return self.block.region if self.block else None

    @property
    def parent(self) -> Operation | None:
        block = self.block
        return block.region.parent if block and block.region else None

    def ancestors(self) -> Iterator[Operation]:
        """The enclosing ops, innermost first."""
        op = self.parent
        while op is not None:
            yield op
            op = op.parent

    def enclosing(self, kind: type[OpT]) -> OpT | None:
        """The innermost enclosing op of this kind."""
        return next((op for op in self.ancestors() if isinstance(op, kind)), None)

    def contains(self, other: Operation) -> bool:
        """Whether `other` is this op or is nested in it."""
        current: Operation | None = other
        while current is not None and current is not self:
            current = current.parent
        return current is self

    def defines(self, value: Value) -> bool:
        """Whether `value` is defined inside one of this op's regions."""
        owner = value.block.parent
        return owner is not None and self.contains(owner)

    def is_before(self, other: Operation) -> bool:
        """Whether this op comes before `other` in their common block, in amortized constant time."""
        assert self.block
        assert self.block is other.block
        if not self.block.is_ordered:
            self.block.renumber()
        return self.order < other.order

    def walk(self) -> list[Operation]:
        """A snapshot of this op and all nested ones, each before the ops that it holds."""
        found, pending = [], [self]
        while pending:
            found.append(op := pending.pop())
            for region in op.regions[::-1]:
                for block in region.blocks[::-1]:
                    nested = block.last
                    while nested is not None:
                        pending.append(nested)
                        nested = nested.prev
        return found

    def walk_postorder(self) -> list[Operation]:
        """Like `walk`, but each op comes after the ops that it holds."""
        found, pending = [], [self]
        while pending:
            found.append(op := pending.pop())
            for region in op.regions:
                for block in region.blocks:
                    nested = block.first
                    while nested is not None:
                        pending.append(nested)
                        nested = nested.next
        return found[::-1]

    def find_all(self, kind: type[OpT]) -> list[OpT]:
        """The ops of this kind in `walk`."""
        return [op for op in self.walk() if isinstance(op, kind)]

    def detach(self) -> None:
        """Unlink the op from its block. It keeps its operands."""
        block, before, after = self.block, self.prev, self.next
        if block is None:
            return
        self.changed_at = CLOCK.now
        block.mark_changed()
        if before is None:
            block.first = after
        else:
            before.next = after
        if after is None:
            block.last = before
        else:
            after.prev = before
        self.block = self.prev = self.next = None

    def move_to(self, block: Block, before: Operation | None = None) -> None:
        if before is not self:
            self.detach()
            block.insert(self, before)

    def move_before(self, other: Operation) -> None:
        assert other.block
        self.move_to(other.block, other)

    def move_after(self, other: Operation) -> None:
        assert other.block
        self.move_to(other.block, other.next)

    def erase(self) -> None:
        """Unlink the op, and drop every use that it and its nested ops make."""
        self.detach()
        for op in self.walk() if self.regions else (self,):
            for use in op.operand_uses:
                use.value.use_set.pop(use, None)
            if op.successors:
                op.set_successors(())

    def error(self, message: str) -> DiagnosticError:
        """An error that starts with `'name' op`. For one without, use `op.loc.error`."""
        return self.loc.error(f"'{self.name}' op {message}")

    def __repr__(self) -> str:
        return f"<{self.name} at {self.loc.span}>"
