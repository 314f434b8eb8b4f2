"""Ops, values, blocks and regions. Each refers to the others, so they are one structure in one module.

An op holds regions, a region holds blocks, and a block holds ops in an intrusive list. Every link has its inverse:
a value knows its uses, a block its incoming edges, and each part its parent. The mutators keep both sides.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self, TypeVar, cast

from mlopt.diagnostics import DiagnosticError
from mlopt.ir.changes import CLOCK
from mlopt.ir.interning import Attribute, Type
from mlopt.ir.locations import UNKNOWN_LOCATION, Location
from mlopt.ir.shaped import RankedType

if TYPE_CHECKING:
    import typing_extensions

    T_co = typing_extensions.TypeVar("T_co", covariant=True, default=Type)
else:
    T_co = TypeVar("T_co", covariant=True)

TypeT = TypeVar("TypeT", bound=Type)
OpT = TypeVar("OpT", bound="Operation")

CloneMap = dict[Any, Any]
"""Maps the values and blocks of an original to those of its clone."""

# Ops are numbered with gaps, so that an insertion rarely disturbs the cached order.
_ORDER_GAP = 1 << 40
_ORDER_STEP = 1 << 20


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
        # Every op is made here, and most have so few parts that a comprehension would cost more than they do.
        uses: list[Use] = []
        for value in operands:
            uses.append(Use(self, len(uses), value))
        results: list[OpResult] = []
        for type in result_types:
            results.append(OpResult(type, self, len(results)))
        self.operand_uses = uses
        self.results = tuple(results)
        self.attrs = attrs
        self.segments = segments
        self.loc = loc
        self.block = self.prev = self.next = None
        self.order = 0
        self.changed_at = CLOCK.now
        self.regions = regions = tuple(regions)
        for region in regions:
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
        op = object.__new__(type(self))
        op._assemble(operands, result_types, self.attrs.copy(), regions, successors, self.segments, self.loc)
        return op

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

    def add_results(self, types: Iterable[Type]) -> tuple[OpResult, ...]:
        self.mark_changed()
        added = tuple(OpResult(type, self, index) for index, type in enumerate(types, len(self.results)))
        self.results += added
        return added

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
        op = self.parent
        while op is not None and not isinstance(op, kind):
            op = op.parent
        return op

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
        return _preorder([self], self.regions) if self.regions else [self]

    def walk_postorder(self) -> list[Operation]:
        """Like `walk`, but each op comes after the ops that it holds."""
        found, pending = [self], [block.last for region in self.regions for block in region.blocks]
        while pending:
            op = pending.pop()
            while op is not None:
                found.append(op)
                if op.regions:
                    pending.append(op.prev)
                    for region in op.regions:
                        for block in region.blocks:
                            pending.append(block.last)
                    break
                op = op.prev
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


class Use:
    """Operand number `index` of `op`."""

    __slots__ = ("index", "op", "value")

    def __init__(self, op: Operation, index: int, value: Value) -> None:
        self.op = op
        self.index = index
        self.value = value
        value.use_set[self] = None

    def __reduce__(self) -> tuple[Any, ...]:
        return _reduce_part(self, self.op, "operand_uses")

    def set(self, value: Value) -> None:
        del self.value.use_set[self]
        self.value = value
        value.use_set[self] = None
        self.op.mark_changed()


class Value(Generic[T_co]):
    """An op's result or a block's argument. `op` is the defining op, if there is one."""

    __slots__ = ("index", "op", "type", "use_set")

    def __init__(self, type: T_co, op: Operation | None = None, index: int = 0) -> None:
        self.type = type
        self.op = op
        self.index = index
        self.use_set: dict[Use, None] = {}

    @property
    def block(self) -> Block:
        """The block that defines the value."""
        raise NotImplementedError

    @property
    def loc(self) -> Location:
        raise NotImplementedError

    @property
    def uses(self) -> list[Use]:
        """A snapshot, newest first as in MLIR: the order in which rewrites visit users depends on it."""
        return list(reversed(self.use_set))

    @property
    def users(self) -> list[Operation]:
        """The op of each use, with repeats."""
        return [use.op for use in reversed(self.use_set)]

    @property
    def is_used(self) -> bool:
        return bool(self.use_set)

    @property
    def has_one_use(self) -> bool:
        return len(self.use_set) == 1

    def type_as(self, kind: type[TypeT]) -> TypeT:
        """The type, where the verifier or the caller has made sure that it is a `kind`."""
        assert isinstance(self.type, kind), f"{self.type} is no {kind.__name__}"
        return self.type

    @property
    def shape(self) -> tuple[int, ...]:
        """The sizes of a value whose type is ranked."""
        return self.type_as(RankedType).shape

    @property
    def rank(self) -> int:
        return len(self.shape)

    def defined_by(self, kind: type[OpT]) -> OpT | None:
        """The defining op, if it is a `kind`."""
        return self.op if isinstance(self.op, kind) else None

    def set_type(self, type: Type) -> None:
        """Change the type in place, which is a change to the op that defines the value and to each that uses it."""
        self.type = cast(T_co, type)
        (self.op or self.block).mark_changed()
        for use in self.use_set:
            use.op.mark_changed()

    def replace_all_uses_with(self, other: Value) -> None:
        for use in self.uses:
            use.set(other)


class OpResult(Value[T_co]):
    __slots__ = ()
    op: Operation

    def __reduce__(self) -> tuple[Any, ...]:
        return _reduce_part(self, self.op, "results")

    @property
    def block(self) -> Block:
        assert self.op.block, "the defining op is in no block"
        return self.op.block

    @property
    def loc(self) -> Location:
        return self.op.loc


class BlockArgument(Value[T_co]):
    __slots__ = ("block", "own_loc")
    block: Block

    def __init__(self, type: T_co, block: Block, index: int, loc: Location) -> None:
        Value.__init__(self, type, None, index)
        self.block = block
        self.own_loc = loc

    def __reduce__(self) -> tuple[Any, ...]:
        return _reduce_part(self, self.block, "args")

    @property
    def loc(self) -> Location:
        """Its own location, or for an argument that a pass made, that of the enclosing op."""
        owner = self.block.parent
        return owner.loc if owner and not self.own_loc.source else self.own_loc

    @loc.setter
    def loc(self, loc: Location) -> None:
        self.own_loc = loc


def types_of(values: Iterable[Value]) -> tuple[Type, ...]:
    return tuple([value.type for value in values])


class Block:
    __slots__ = ("args", "first", "incoming", "is_ordered", "last", "region")

    def __init__(self, arg_types: Iterable[Type] = (), ops: Iterable[Operation] = ()) -> None:
        self.args: list[BlockArgument] = []
        self.first: Operation | None = None
        self.last: Operation | None = None
        self.region: Region | None = None
        self.is_ordered = True
        self.incoming: dict[tuple[Operation, int], None] = {}
        """The edges that lead here, each as a branch and the index of its successor."""
        for type in arg_types:
            self.add_arg(type)
        for op in ops:
            self.insert(op)

    def __reduce__(self) -> tuple[Any, ...]:
        return _reduce_part(self, self.region, "blocks")

    @property
    def parent(self) -> Operation | None:
        return self.region.parent if self.region else None

    @property
    def is_entry(self) -> bool:
        return self.region is not None and self.region.blocks[0] is self

    @property
    def terminator(self) -> Operation:
        assert self.last, "the block is empty"
        return self.last

    @property
    def successors(self) -> tuple[Block, ...]:
        return self.last.successors if self.last else ()

    @property
    def predecessors(self) -> list[Block]:
        """The source of each incoming edge, newest first."""
        return [branch.block for branch, _ in reversed(self.incoming) if branch.block]

    def __iter__(self) -> Iterator[Operation]:
        """The ops in order. The current one may be erased or moved meanwhile."""
        op = self.first
        while op is not None:
            following = op.next
            yield op
            op = following

    def __reversed__(self) -> Iterator[Operation]:
        op = self.last
        while op is not None:
            preceding = op.prev
            yield op
            op = preceding

    def mark_changed(self) -> None:
        if self.region and (parent := self.region.parent) and parent.changed_at != CLOCK.now:
            parent.mark_changed()

    def add_arg(self, type: Type, loc: Location = UNKNOWN_LOCATION, index: int | None = None) -> BlockArgument:
        """Add an argument, at the end unless `index` is given."""
        self.mark_changed()
        arg = BlockArgument(type, self, len(self.args), loc)
        if index is None:
            self.args.append(arg)
        else:
            self.args.insert(index, arg)
            self._renumber_args()
        return arg

    def erase_args(self, indices: Iterable[int]) -> None:
        self.mark_changed()
        doomed = set(indices)
        self.args = [arg for arg in self.args if arg.index not in doomed]
        self._renumber_args()

    def _renumber_args(self) -> None:
        for index, arg in enumerate(self.args):
            arg.index = index

    def insert(self, op: Operation, before: Operation | None = None) -> None:
        """Link a detached op in front of `before`, or at the end."""
        assert op.block is None, "the op is already in a block"
        op.changed_at = CLOCK.now
        self.mark_changed()
        after = self.last if before is None else before.prev
        op.block, op.prev, op.next = self, after, before
        if after is None:
            self.first = op
            op.order = 0 if before is None else before.order - _ORDER_GAP
        else:
            after.next = op
            step = _ORDER_GAP if before is None else min((before.order - after.order) // 2, _ORDER_STEP)
            op.order = after.order + step
            if step <= 0:
                self.is_ordered = False
        if before is None:
            self.last = op
        else:
            before.prev = op

    def renumber(self) -> None:
        """Make `order` increase along the block again."""
        for position, op in enumerate(self):
            op.order = position * _ORDER_GAP
        self.is_ordered = True

    def split_before(self, op: Operation | None) -> Block:
        """Move `op` and all after it to a new block that follows this one."""
        assert self.region
        tail = self.region.add(Block(), self.region.blocks.index(self) + 1)
        while op is not None:
            moved = op
            op = op.next
            moved.move_to(tail)
        return tail

    def ancestor_of(self, op: Operation) -> Operation | None:
        """The op of this block that is `op` or holds it."""
        current: Operation | None = op
        while current is not None and current.block is not self:
            current = current.parent
        return current

    def detach(self) -> None:
        assert self.region
        self.mark_changed()
        self.region.blocks.remove(self)
        self.region = None


class Region:
    __slots__ = ("blocks", "parent")

    def __init__(self, *blocks: Block) -> None:
        self.parent: Operation | None = None
        self.blocks = list(blocks)
        for block in blocks:
            block.region = self

    def __reduce__(self) -> tuple[Any, ...]:
        return _reduce_part(self, self.parent, "regions")

    @property
    def entry(self) -> Block:
        return self.blocks[0]

    @property
    def index(self) -> int:
        assert self.parent
        return self.parent.regions.index(self)

    def mark_changed(self) -> None:
        if self.parent:
            self.parent.mark_changed()

    def add(self, block: Block, index: int | None = None) -> Block:
        """Adopt a detached block, at the end unless `index` is given."""
        self.mark_changed()
        block.region = self
        self.blocks.insert(len(self.blocks) if index is None else index, block)
        return block

    def take(self) -> Region:
        """Move all blocks into a new region, to hand to a new op."""
        self.mark_changed()
        blocks, self.blocks = self.blocks, []
        return Region(*blocks)

    def ops(self) -> Iterator[Operation]:
        """The ops directly in this region."""
        for block in self.blocks:
            yield from block

    def walk(self) -> list[Operation]:
        """All ops at any depth, each before the ops that it holds."""
        return _preorder([], (self,))

    def ancestor_of(self, op: Operation) -> Operation | None:
        """The op directly in this region that is `op` or holds it."""
        current: Operation | None = op
        while current and (block := current.block) and (region := block.region):
            if region is self:
                return current
            current = region.parent
        return None

    def contains(self, block: Block) -> bool:
        """Whether `block` is in this region, at any depth."""
        parent = block.parent
        return block.region is self or (parent is not None and self.ancestor_of(parent) is not None)


def _preorder(found: list[Operation], regions: Sequence[Region]) -> list[Operation]:
    """Add the ops of `regions` to `found`. The stack holds the op at which each open block goes on."""
    pending = []
    for region in regions[::-1]:
        for block in region.blocks[::-1]:
            pending.append(block.first)
    while pending:
        op = pending.pop()
        while op is not None:
            found.append(op)
            if op.regions:
                pending.append(op.next)
                for region in op.regions[::-1]:
                    for block in region.blocks[::-1]:
                        pending.append(block.first)
                break
            op = op.next
    return found


def _reduce_part(part: object, owner: object, group: str) -> tuple[Any, ...]:
    """A value, use, block or region is copied with its owner, and then found again in the owner's `group`."""
    if owner is None:
        raise TypeError(f"cannot copy or pickle a {type(part).__name__} that belongs to no op")
    return _part, (owner, group, getattr(owner, group).index(part))


def _part(owner: object, group: str, index: int) -> object:
    return getattr(owner, group)[index]
