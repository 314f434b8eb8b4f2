"""Reading and writing the elements of buffers."""

from collections.abc import Iterable
from typing import Annotated

from mlopt.dialects.arith.ops.flags import ATOMIC_KINDS
from mlopt.dialects.common.alignment import Alignment
from mlopt.dialects.common.prefetch import HINTS, PrefetchHints
from mlopt.dialects.memref.ops.constraints import AnyMemRef, memref_that
from mlopt.interfaces import (
    Effect,
    HasEffects,
    HasParent,
    Pure,
    ReturnLike,
    SingleBlock,
    is_effect_free,
)
from mlopt.interfaces.copy_reasons import CopyLike
from mlopt.interfaces.destinations import AnyLayout
from mlopt.ir import IndexType, MemRefType, Type, compatible_shapes
from mlopt.ods import (
    Attr,
    Body,
    Boolean,
    Constraint,
    Op,
    Operand,
    Operands,
    OptionalAttr,
    Result,
    default,
    element_of,
    integer_enum,
    is_float,
    is_signless,
    optional,
    reads_parent,
    region,
    same_type_as,
)


def _is_number(type: Type) -> bool:
    return is_signless(type) or is_float(type)


AtomicKind = Annotated[str, integer_enum("kind", ATOMIC_KINDS)]
Number = Annotated[Type, Constraint("signless integer or floating-point", _is_number)]
NumberMemRef = Annotated[
    MemRefType, memref_that("memref of signless integer or floating-point values", lambda t: _is_number(t.element))
]


class ElementAccess(HasEffects):
    """Touches the element of `memref` at `indices`."""

    memref: Operand[MemRefType]
    indices: Operands[IndexType]

    @property
    def has_all_indices(self) -> bool:
        return len(self.indices) == self.memref.type.rank


class HasValue(Op):
    """Listed after `ElementAccess` among the bases, it puts `value` first among the operands."""

    value: Operand


class PlainAccess(ElementAccess, AnyLayout):
    nontemporal: OptionalAttr[Boolean] = default(False)
    alignment: OptionalAttr[Alignment] = optional()


class LoadOp(PlainAccess, name="memref.load"):
    """The element of `memref` at `indices`."""

    result: Result = element_of("memref", "result type matches element type of 'memref'")
    syntax = "$memref `[` $indices `]` attr-dict `:` type($memref)"

    def effects(self) -> Iterable[Effect]:
        return (Effect("read", self.memref),)

    def verify(self) -> None:
        if not self.has_all_indices:
            raise self.error(
                f"incorrect number of indices for load, expected {self.memref.type.rank} but got {len(self.indices)}"
            )


class StoreOp(PlainAccess, HasValue, name="memref.store"):
    """Writes `value` to `memref` at `indices`."""

    value: Operand = element_of("memref", "type of 'value' matches element type of 'memref'")
    syntax = "$value `,` $memref `[` $indices `]` attr-dict `:` type($memref)"

    def effects(self) -> Iterable[Effect]:
        return (Effect("write", self.memref),)

    def verify(self) -> None:
        if not self.has_all_indices:
            raise self.error("store index operand count not equal to memref rank")


class CopyOp(HasEffects, CopyLike, AnyLayout, name="memref.copy"):
    """Writes the elements of `source` to `target`, which has the same shape."""

    source: Operand[AnyMemRef]
    target: Operand[AnyMemRef]
    syntax = "$source `,` $target attr-dict `:` type($source) `to` type($target)"

    def effects(self) -> Iterable[Effect]:
        return Effect("read", self.source), Effect("write", self.target)

    def verify(self) -> None:
        if self.source.type.element is not self.target.type.element:
            raise self.error("requires the same element type for all operands")
        if not compatible_shapes(self.operand_types):
            raise self.error("requires the same shape for all operands")


class PrefetchOp(ElementAccess, PrefetchHints, name="memref.prefetch"):
    """Hints that the element at `indices` will soon be accessed."""

    syntax = f"$memref `[` $indices `]` `,` {HINTS} attr-dict `:` type($memref)"

    def effects(self) -> Iterable[Effect]:
        # It changes nothing, but would be erased as dead if it only read.
        return (Effect("write", self.memref),)

    def verify(self) -> None:
        if not self.has_all_indices:
            raise self.error("too few indices")


class AtomicAccess(ElementAccess):
    memref: Operand[NumberMemRef]

    def effects(self) -> Iterable[Effect]:
        return Effect("read", self.memref), Effect("write", self.memref)

    def verify(self) -> None:
        if not self.has_all_indices:
            raise self.error("expects the number of subscripts to be equal to memref rank")


class AtomicRMWOp(AtomicAccess, HasValue, name="memref.atomic_rmw"):
    """Combines an element with `value`, and gives what the element was."""

    kind: Attr[AtomicKind]
    value: Operand[Number] = element_of("memref", "value type matches element type of memref")
    result: Result[Number] = same_type_as("value")
    syntax = """
        $kind $value `,` $memref `[` $indices `]` attr-dict
        `:` `(` type($value) `,` type($memref) `)` `->` type($result)
    """

    def verify(self) -> None:
        wants_float = self.kind.endswith("f")
        if self.kind != "assign" and wants_float != is_float(self.value.type):
            wanted = "a floating-point" if wants_float else "an integer"
            raise self.error(f"with kind '{self.kind}' expects {wanted} type")


class AtomicYieldOp(HasParent, ReturnLike, Pure, name="memref.atomic_yield"):
    """Ends the body of `memref.generic_atomic_rmw`, with the new element."""

    value: Operand
    syntax = "$value attr-dict `:` type($value)"
    parents = ("memref.generic_atomic_rmw",)

    @reads_parent
    def verify(self) -> None:
        assert self.parent
        (wanted,) = self.parent.result_types
        if self.value.type is not wanted:
            raise self.error(f"types mismatch between yield op: '{self.value.type}' and its parent: '{wanted}'")


class GenericAtomicRMWOp(SingleBlock, AtomicAccess, name="memref.generic_atomic_rmw"):
    """Replaces an element by what `atomic_body` computes from it."""

    result: Result[Number] = element_of("memref", "result type matches element type of memref")
    atomic_body: Body = region(blocks=1)
    syntax = "$memref `[` $indices `]` `:` type($memref) $atomic_body attr-dict"
    implicit_terminator = AtomicYieldOp

    def verify(self) -> None:
        args = self.atomic_body.entry.args
        if len(args) != 1:
            raise self.error("expected single number of entry block arguments")
        if args[0].type is not self.result.type:
            raise self.error("expected block argument of the same type result type")

    def verify_regions(self) -> None:
        for op in self.atomic_body.ops():
            if not is_effect_free(op):
                raise op.loc.error(f"body of '{self.name}' should contain only operations with no side effects")
