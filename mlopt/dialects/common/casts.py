"""Casts that change only what a type says about a tensor or memref, and looking through them."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

from mlopt.dialects.common.lookup import op_for
from mlopt.interfaces import CastLike, DestinationStyle, HasPreconditions, Pure
from mlopt.interfaces.destinations import Reshaping
from mlopt.ir import (
    DYNAMIC,
    Builder,
    InsertPoint,
    MemRefType,
    Operation,
    RankedTensorType,
    RankedType,
    TensorType,
    Type,
    Use,
    Value,
)
from mlopt.ir.operation import TypeT
from mlopt.ods import Operand, Result

if TYPE_CHECKING:
    from mlopt.rewrite import Rewriter  # A run without passes loads this module too.


class Conversion(CastLike, Pure):
    source: Operand
    dest: Result
    syntax = "$source attr-dict `:` type($source) `to` type($dest)"


class ShapeCast(Conversion, HasPreconditions, Reshaping):
    """`tensor.cast` or `memref.cast`."""

    result_name = "cast"

    @property
    def only_forgets(self) -> bool:
        """Whether the source's type says all that the result's does, so that a user can take the source instead."""
        return is_refinement(self.source.type, self.dest.type)

    @property
    def only_refines(self) -> bool:
        """Whether the result's type says all that the source's does, so that the producer can take it on."""
        return is_refinement(self.dest.type, self.source.type)

    @property
    def preconditions_hold(self) -> bool:
        return self.only_forgets or not isinstance(self.dest.type, RankedType)


def _facts(type: Type) -> tuple[int, ...] | None:
    """The sizes, strides and offset of a type that has them."""
    if isinstance(type, MemRefType):
        return (*type.shape, *type.strided.strides, type.strided.offset) if type.strided else None
    return type.shape if isinstance(type, RankedType) else None


def is_refinement(precise: Type, vague: Type) -> bool:
    """Whether both types are ranked, and `precise` is static wherever `vague` is."""
    known, wanted = _facts(precise), _facts(vague)
    if known is None or wanted is None or len(known) != len(wanted):
        return False
    if isinstance(precise, RankedTensorType) and precise.encoding is not getattr(vague, "encoding", None):
        return False
    return all(b in (a, DYNAMIC) for a, b in zip(known, wanted, strict=True))


def uncast(value: Value[TypeT]) -> Value[TypeT]:
    """The source of the cast that defines `value` if that cast only forgets; otherwise `value`."""
    cast = value.op
    source: Value[Any] = cast.source if isinstance(cast, ShapeCast) and cast.only_forgets else value
    return source


def fold_tensor_casts(uses: Iterable[Use]) -> bool:
    """Make each use bypass a cast that only forgets. Tells whether any did."""
    bypassing = [(use, source) for use in uses if (source := uncast(use.value)) is not use.value]
    for use, source in bypassing:
        use.set(source)
    return bool(bypassing)


def fold_memref_casts(uses: Iterable[Use]) -> bool:
    """Make each use bypass a `memref.cast` of a ranked buffer. Tells whether any did."""
    changed = False
    for use in uses:
        cast = use.value.op
        if isinstance(cast, ShapeCast) and isinstance(cast.source.type, MemRefType):
            use.set(cast.source)
            changed = True
    return changed


def cast_to(builder: Builder, value: Value, type: Type) -> Value:
    """`value` as a `type`, through a `tensor.cast` or `memref.cast` unless it is one already."""
    if value.type is type:
        return value
    return builder.value(op_for(type, "cast")(source=value, dest=type))


def replace_with_cast(rewriter: "Rewriter", op: Operation, new: Operation | Value) -> None:
    """Replace `op`, which has one result, by something whose type may differ by a cast."""
    value = new if isinstance(new, Value) else rewriter.value(new)
    rewriter.replace(op, cast_to(rewriter, value, op.results[0].type))


def with_shape(builder: Builder, value: Value, shape: Sequence[int]) -> Value:
    return cast_to(builder, value, value.type.replace(shape=tuple(shape)))


def replace_operands(rewriter: "Rewriter", op: DestinationStyle, operands: Sequence[Value]) -> Sequence[Value]:
    """Replace `op` by the same op on `operands`. Returns the new results, before they are cast back."""
    types = [type for init in op.init_uses if isinstance(type := operands[init.index].type, TensorType)]
    new = rewriter.add(op.rebuild(operands, types, [region.take() for region in op.regions]))
    rewriter.replace(op, [cast_to(rewriter, new.results[old.index], old.type) for old in op.results])
    return new.results


def refine_type(rewriter: "Rewriter", value: Value, type: Type, point: InsertPoint) -> None:
    """Give `value` a more precise tensor type. Its users get a cast to the old one, at `point`."""
    uses, old = value.uses, value.type
    value.set_type(type)
    with rewriter.at(point):
        cast = cast_to(rewriter, value, old)
    for use in uses:
        rewriter.set_operand(use, cast)
