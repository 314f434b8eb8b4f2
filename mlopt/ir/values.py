"""SSA values and their uses."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Generic, TypeVar, cast

from mlopt.ir.interning import Type
from mlopt.ir.locations import Location
from mlopt.ir.pickling import reduce_part
from mlopt.ir.shaped import RankedType

if TYPE_CHECKING:
    import typing_extensions

    from mlopt.ir.blocks import Block
    from mlopt.ir.operation import Operation

    T_co = typing_extensions.TypeVar("T_co", covariant=True, default=Type)
else:
    T_co = TypeVar("T_co", covariant=True)

TypeT = TypeVar("TypeT", bound=Type)
OpT = TypeVar("OpT", bound="Operation")


class Use:
    """Operand number `index` of `op`."""

    __slots__ = ("index", "op", "value")

    def __init__(self, op: Operation, index: int, value: Value) -> None:
        self.op = op
        self.index = index
        self.value = value
        value.use_set[self] = None

    def __reduce__(self) -> tuple[Any, ...]:
        return reduce_part(self, self.op, "operand_uses")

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
        return reduce_part(self, self.op, "results")

    @property
    def block(self) -> Block:
        assert self.op.block, "the defining op is in no block"
        return self.op.block

    @property
    def loc(self) -> Location:
        return self.op.loc


class BlockArgument(Value[T_co]):
    __slots__ = ("_block", "own_loc")

    def __init__(self, type: T_co, block: Block, index: int, loc: Location) -> None:
        super().__init__(type, None, index)
        self._block = block
        self.own_loc = loc

    def __reduce__(self) -> tuple[Any, ...]:
        return reduce_part(self, self._block, "args")

    @property
    def block(self) -> Block:
        return self._block

    @property
    def loc(self) -> Location:
        """Its own location, or for an argument that a pass made, that of the enclosing op."""
        owner = self._block.parent
        return owner.loc if owner and not self.own_loc.source else self.own_loc


def types_of(values: Iterable[Value]) -> tuple[Type, ...]:
    return tuple([value.type for value in values])
