"""The fields of an op class. Each is a descriptor over the raw parts of an `Operation`."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise
from operator import attrgetter
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Literal, NamedTuple, Self, TypeVar, overload

from mlopt.ir import Attribute, Block, Operation, OpResult, Region, Type, Use, Value, element_type
from mlopt.limits import temporary_cache
from mlopt.ods.attr_kinds import AttrKind, Unit, kind_of
from mlopt.ods.constraints import Constraint, constraint_of

if TYPE_CHECKING:
    import typing_extensions

    T = typing_extensions.TypeVar("T", default=Type)
else:
    T = TypeVar("T")


class TypeRule(NamedTuple):
    """How a field's type follows from other fields. `summary` completes "failed to verify that"."""

    sources: tuple[str, ...]
    derive: Callable[..., Any] | None
    summary: str | None


class Options(NamedTuple):
    """What stands right of a field's `=`."""

    rule: TypeRule | None = None
    default: Any = None
    stored_name: str | None = None
    blocks: int | None = None
    header: bool = True


def same_type_as(source: str, summary: str | None = "") -> Any:
    """The type of another operand or result. A `summary` of None leaves the check to `verify`."""
    return Options(TypeRule((source,), None, summary))


def derived(derive: Callable[..., Any], *sources: str, summary: str | None = "") -> Any:
    """The type `derive(*sources)`.

    It gets a type for an operand or result, a list for a variadic one, and the value of an attribute.
    It returns a type, or a sequence for a variadic field, or None if the sources make no sense.
    """
    return Options(TypeRule(sources, derive, summary))


def element_of(source: str, summary: str | None = "") -> Any:
    return derived(element_type, source, summary=summary)


def optional(*, name: str | None = None) -> Any:
    """Lets the constructor's caller leave the field out. `name` is an attribute's name in the text."""
    return Options(stored_name=name)


def default(value: Any, *, name: str | None = None) -> Any:
    """An attribute's default. An `Attr` stores it; an `OptionalAttr` only reads as it."""
    return Options(default=value, stored_name=name)


def region(*, blocks: int | None = None, header: bool = True) -> Any:
    """A region with exactly `blocks` blocks. Without `header`, `$name` omits the entry block's arguments."""
    return Options(blocks=blocks, header=header)


class Field:
    """`position` counts among the fields of the same sort."""

    arity: ClassVar[Literal["one", "optional", "variadic"]] = "one"

    def __init__(self, name: str, hint: Any, options: Options) -> None:
        self.name = name
        self.options = options
        self.position = 0


class ValueField(Field):
    """A group of operands or results. The verifier, not mypy, makes sure that they have the declared types."""

    def __init__(self, name: str, hint: Any, options: Options) -> None:
        super().__init__(name, hint, options)
        self.constraint: Constraint = constraint_of(hint)
        self.span: slice | None = None
        """Where the group lies, or None if the op's `segments` say."""

    def values(self, op: Operation) -> Sequence[Value]:
        raise NotImplementedError


_value_of = attrgetter("value")


@temporary_cache
def _spans(segments: tuple[int, ...] | None) -> list[slice]:
    assert segments
    return [slice(*bounds) for bounds in pairwise(accumulate(segments, initial=0))]


class OperandField(ValueField):
    def slice_in(self, op: Operation) -> slice:
        return self.span or _spans(op.segments)[self.position]

    def uses(self, op: Operation) -> list[Use]:
        return op.operand_uses[self.span or _spans(op.segments)[self.position]]

    def values(self, op: Operation) -> list[Value[Any]]:
        return [*map(_value_of, op.operand_uses[self.span or _spans(op.segments)[self.position]])]

    def assign(self, op: Operation, values: Sequence[Value]) -> None:
        start, stop, _ = self.slice_in(op).indices(len(op.operand_uses))
        op.splice_operands(start, stop, values)
        if op.segments:
            op.segments = (*op.segments[: self.position], len(values), *op.segments[self.position + 1 :])


class Operand(OperandField, Generic[T]):
    @overload
    def __get__(self, op: None, owner: type) -> Self: ...
    @overload
    def __get__(self, op: Operation, owner: type) -> Value[T]: ...
    def __get__(self, op: Operation | None, owner: type) -> Self | Value[T]:
        return self if op is None else op.operand_uses[(self.span or self.slice_in(op)).start].value

    def __set__(self, op: Operation, value: Value) -> None:
        self.uses(op)[0].set(value)


class OptionalOperand(OperandField, Generic[T]):
    arity = "optional"

    @overload
    def __get__(self, op: None, owner: type) -> Self: ...
    @overload
    def __get__(self, op: Operation, owner: type) -> Value[T] | None: ...
    def __get__(self, op: Operation | None, owner: type) -> Self | Value[T] | None:
        return self if op is None else next(iter(self.values(op)), None)

    def __set__(self, op: Operation, value: Value | None) -> None:
        self.assign(op, [value] if value else [])


class Operands(OperandField, Generic[T]):
    arity = "variadic"

    @overload
    def __get__(self, op: None, owner: type) -> Self: ...
    @overload
    def __get__(self, op: Operation, owner: type) -> list[Value[T]]: ...
    def __get__(self, op: Operation | None, owner: type) -> Self | list[Value[T]]:
        return self if op is None else self.values(op)

    def __set__(self, op: Operation, values: Sequence[Value]) -> None:
        self.assign(op, values)


class ResultField(ValueField):
    """Reads as values. The constructor takes their types."""

    def values(self, op: Operation) -> tuple[OpResult[Any], ...]:
        assert self.span
        return op.results[self.span]


class Result(ResultField, Generic[T]):
    @overload
    def __get__(self, op: None, owner: type) -> Self: ...
    @overload
    def __get__(self, op: Operation, owner: type) -> OpResult[T]: ...
    def __get__(self, op: Operation | None, owner: type) -> Self | OpResult[T]:
        return self if op is None else self.values(op)[0]

    if TYPE_CHECKING:

        def __set__(self, op: Operation, type: Type) -> None: ...


class OptionalResult(ResultField, Generic[T]):
    arity = "optional"

    @overload
    def __get__(self, op: None, owner: type) -> Self: ...
    @overload
    def __get__(self, op: Operation, owner: type) -> OpResult[T] | None: ...
    def __get__(self, op: Operation | None, owner: type) -> Self | OpResult[T] | None:
        return self if op is None else next(iter(self.values(op)), None)

    if TYPE_CHECKING:

        def __set__(self, op: Operation, type: Type | None) -> None: ...


class Results(ResultField, Generic[T]):
    arity = "variadic"

    @overload
    def __get__(self, op: None, owner: type) -> Self: ...
    @overload
    def __get__(self, op: Operation, owner: type) -> tuple[OpResult[T], ...]: ...
    def __get__(self, op: Operation | None, owner: type) -> Self | tuple[OpResult[T], ...]:
        return self if op is None else self.values(op)

    if TYPE_CHECKING:

        def __set__(self, op: Operation, types: Sequence[Type]) -> None: ...


class AttrField(Field):
    """An inherent attribute, stored in `attrs` under `key`."""

    def __init__(self, name: str, hint: Any, options: Options) -> None:
        super().__init__(name, hint, options)
        self.kind: AttrKind = kind_of(hint)
        self.key = options.stored_name or name
        self.default = None if options.default is None else self.kind.wrap(options.default)

    def read(self, attrs: dict[str, Attribute]) -> Any:
        attr = attrs.get(self.key, self.default)
        return None if attr is None else self.kind.unwrap(attr)

    def write(self, attrs: dict[str, Attribute], value: Any) -> None:
        if value is None:
            attrs.pop(self.key, None)
        else:
            attrs[self.key] = self.kind.wrap(value)


class Attr(AttrField, Generic[T]):
    @overload
    def __get__(self, op: None, owner: type) -> Self: ...
    @overload
    def __get__(self, op: Operation, owner: type) -> T: ...
    def __get__(self, op: Operation | None, owner: type) -> Any:
        return self if op is None else self.kind.unwrap(op.attrs[self.key])

    def __set__(self, op: Operation, value: T) -> None:
        self.write(op.attrs, value)
        op.mark_changed()


class OptionalAttr(AttrField, Generic[T]):
    arity = "optional"

    @overload
    def __get__(self, op: None, owner: type) -> Self: ...
    @overload
    def __get__(self, op: Operation, owner: type) -> T | None: ...
    def __get__(self, op: Operation | None, owner: type) -> Any:
        return self if op is None else self.read(op.attrs)

    def __set__(self, op: Operation, value: T | None) -> None:
        self.write(op.attrs, value)
        op.mark_changed()


class Flag(AttrField):
    """A unit attribute, read as whether it is there."""

    arity = "optional"

    def __init__(self, name: str, hint: Any, options: Options) -> None:
        super().__init__(name, Unit, options)

    def write(self, attrs: dict[str, Attribute], value: Any) -> None:
        super().write(attrs, value or None)

    @overload
    def __get__(self, op: None, owner: type) -> Self: ...
    @overload
    def __get__(self, op: Operation, owner: type) -> bool: ...
    def __get__(self, op: Operation | None, owner: type) -> Self | bool:
        return self if op is None else self.key in op.attrs

    def __set__(self, op: Operation, value: bool) -> None:
        self.write(op.attrs, value)
        op.mark_changed()


class RegionField(Field):
    """A variadic one must come last."""

    def regions(self, op: Operation) -> tuple[Region, ...]:
        return op.regions[self.position : None if self.arity == "variadic" else self.position + 1]


class Body(RegionField):
    """One region."""

    @overload
    def __get__(self, op: None, owner: type) -> Self: ...
    @overload
    def __get__(self, op: Operation, owner: type) -> Region: ...
    def __get__(self, op: Operation | None, owner: type) -> Self | Region:
        return self if op is None else op.regions[self.position]

    if TYPE_CHECKING:

        def __set__(self, op: Operation, region: Region) -> None: ...


class Bodies(RegionField):
    arity = "variadic"

    @overload
    def __get__(self, op: None, owner: type) -> Self: ...
    @overload
    def __get__(self, op: Operation, owner: type) -> tuple[Region, ...]: ...
    def __get__(self, op: Operation | None, owner: type) -> Self | tuple[Region, ...]:
        return self if op is None else self.regions(op)

    if TYPE_CHECKING:

        def __set__(self, op: Operation, regions: Sequence[Region]) -> None: ...


class SuccessorField(Field):
    """A variadic one must come last."""


class Successor(SuccessorField):
    @overload
    def __get__(self, op: None, owner: type) -> Self: ...
    @overload
    def __get__(self, op: Operation, owner: type) -> Block: ...
    def __get__(self, op: Operation | None, owner: type) -> Self | Block:
        return self if op is None else op.successors[self.position]

    def __set__(self, op: Operation, block: Block) -> None:
        op.set_successor(self.position, block)


class Successors(SuccessorField):
    arity = "variadic"

    @overload
    def __get__(self, op: None, owner: type) -> Self: ...
    @overload
    def __get__(self, op: Operation, owner: type) -> tuple[Block, ...]: ...
    def __get__(self, op: Operation | None, owner: type) -> Self | tuple[Block, ...]:
        return self if op is None else op.successors[self.position :]

    def __set__(self, op: Operation, blocks: Sequence[Block]) -> None:
        op.set_successors([*op.successors[: self.position], *blocks])
