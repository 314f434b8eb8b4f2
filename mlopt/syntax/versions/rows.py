"""The base class of a difference, and what its methods work on. Ops are built by name: dialects lie above."""

from collections.abc import Iterable
from typing import Any

from mlopt.diagnostics import DiagnosticError
from mlopt.ir import DYNAMIC, INDEX, Attribute, Builder, IntegerAttr, Operation, Value
from mlopt.ods import Op, find_op
from mlopt.syntax.versions import CURRENT


class GenericOp:
    """An op in generic form, before it is built. A row edits `attrs` in place."""

    def __init__(
        self, attrs: dict[str, Attribute], properties: dict[str, Attribute], num_operands: int, version: int
    ) -> None:
        self.attrs = attrs | properties
        self.properties = properties
        """As they were written. In 22, an entry of the dictionary that is no field is a mere annotation."""
        self.num_operands = num_operands
        self.version = version
        self.needs_foreign_class = False
        """Whether 22's op of this name cannot hold it, so that a `ForeignOp` must."""


class Declaration:
    """How another release declares an op: what a subclass of 22's class would change."""

    def __init__(self, op_class: type[Op]) -> None:
        self.op_class = op_class
        self.name = op_class.name
        self.syntax = op_class.syntax or ""
        self.members: dict[str, Any] = {}
        self.hints: dict[str, Any] = {}
        """The annotations of the fields that are declared anew."""
        self.discardable: set[str] = set()
        """The attributes that are not inherent in that release."""
        self.ignored: set[str] = set()
        """Its hints that 22 has no place for."""


class Difference:
    """One way in which some releases differ from 22, for the `ops` that have these names in 22.

    `release` made the change. If it is after 22, it and its successors differ; otherwise its predecessors do.
    A row without `ops` is about every op, and one without a `summary` only serves another row.
    """

    def __init__(self, release: int, ops: str, summary: str) -> None:
        self.release = release
        self.ops = ops.split()
        self.summary = summary

    def holds_in(self, version: int) -> bool:
        return version >= self.release if self.release > CURRENT else version < self.release

    def declare(self, declaration: Declaration) -> None:
        """Edit the op's declaration, from which both its parser and its printer follow."""

    def read_generic(self, op: GenericOp) -> None:
        """Bring the attributes of the generic form to 22's."""

    def write(self, op: Op, builder: Builder) -> None:
        """Edit or replace a valid op, so that the other releases give it the same meaning. May be inexpressible."""

    def write_generic(self, op: Op) -> None:
        """The inverse of `read_generic`, after `write`. The op need not stay valid."""


class InexpressibleError(Exception):
    """A release has no equivalent of an op. The argument, if any, says what about it."""


def no_equivalent(op: Operation, version: int, what: str = "") -> DiagnosticError:
    return op.error(f"{what} has no equivalent in MLIR {version}".lstrip())


def op_class(name: str) -> Any:
    found = find_op(name)
    assert found, name
    return found


def new(name: str, **fields: Any) -> Op:
    op: Op = op_class(name)(**fields)
    return op


def emit(builder: Builder, name: str, **fields: Any) -> Value:
    return builder.value(new(name, **fields))


def binary(builder: Builder, name: str, lhs: Value, rhs: Value, **fields: Any) -> Value:
    return emit(builder, name, lhs=lhs, rhs=rhs, **fields)


def constant(builder: Builder, value: int) -> Value:
    return emit(builder, "arith.constant", value=IntegerAttr(value, INDEX))


def mixed_values(builder: Builder, static: Iterable[int], dynamic: Iterable[Value]) -> list[Value]:
    """A value for each item of a mixed list."""
    operands = iter(dynamic)
    return [next(operands) if item == DYNAMIC else constant(builder, item) for item in static]


def replace(op: Operation, values: Iterable[Value]) -> None:
    for result, value in zip(op.results, values, strict=True):
        result.replace_all_uses_with(value)
    op.erase()
