"""Loads and stores of vectors, and the view of a memref as one of vectors."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Annotated, ClassVar

from mlopt.dialects.common.alignment import Alignment
from mlopt.dialects.vector.ops.base import FixedMask, Mask, Maskable, Vector, vector_of
from mlopt.interfaces import Effect, HasEffects, Pure, ViewLike
from mlopt.interfaces.effects import EffectKind
from mlopt.ir import (
    I1,
    INDEX,
    IndexType,
    IntegerType,
    MemRefType,
    RankedTensorType,
    RankedType,
    Type,
    Value,
    VectorType,
    contiguous_layout,
    element_type,
)
from mlopt.ods import (
    Boolean,
    Constraint,
    Operand,
    Operands,
    OptionalAttr,
    OptionalResult,
    Result,
    default,
    optional,
)
from mlopt.ods.constraints import narrowed

TensorOrMemRef = Annotated[
    RankedType,
    Constraint("Tensor or MemRef of any type values", lambda t: isinstance(t, RankedTensorType | MemRefType)),
]
IndexVector = Annotated[
    VectorType,
    vector_of(
        "vector of integer or index values",
        lambda t: t.rank and (t.element is INDEX or isinstance(t.element, IntegerType)),
    ),
]
StaticMemRef = Annotated[
    MemRefType, narrowed(MemRefType, "statically shaped memref of any type values", lambda type: type.has_static_shape)
]


def has_unit_stride(type: Type) -> bool:
    """Whether `type` is a memref whose innermost elements are adjacent."""
    return isinstance(type, MemRefType) and type.strided is not None and type.strided.strides[-1:] in ((), (1,))


class AccessOp(HasEffects):
    """Reads its result from `base`, or writes its `value_to_store` there."""

    effect: ClassVar[EffectKind]
    alignment: OptionalAttr[Alignment] = optional()

    if TYPE_CHECKING:  # Its place among the operands varies.
        base: Operand[RankedType]

    @property
    def accessed_type(self) -> VectorType:
        """The vector that is read or written."""
        if self.effect == "read":
            return self.results[0].type_as(VectorType)
        return self.operand_uses[0 if isinstance(self, StoreOp) else -1].value.type_as(VectorType)

    @property
    def _noun(self) -> str:
        return "result" if self.effect == "read" else "valueToStore"

    def effects(self) -> Iterator[Effect]:
        if isinstance(self.base.type, MemRefType):
            yield Effect(self.effect, self.base)

    def _verify_base(self, indices: Sequence[Value]) -> None:
        if self.accessed_type.element is not element_type(self.base.type.element):
            plural = "s" * isinstance(self, LoadOp)
            raise self.error(f"base and {self._noun} element type{plural} should match")
        if len(indices) != self.base.type.rank:
            raise self.error(f"requires {self.base.type.rank} indices")

    def _verify_lanes(self, other: Value, name: str, what: str = "dim") -> None:
        if self.accessed_type.shape != other.shape:
            raise self.error(f"expected {self._noun} {what} to match {name} {what}")

    def _verify_pass_thru(self, pass_thru: Value) -> None:
        if pass_thru.type is not self.accessed_type:
            raise self.error("expected pass_thru of same type as result type")


class UnmaskedAccessOp(AccessOp):
    nontemporal: OptionalAttr[Boolean] = default(False)

    def _verify_layout(self, too_few_dims: str) -> None:
        base, vector = self.base.type, self.accessed_type
        is_scalar = not vector.is_scalable and vector.num_elements == 1
        if not is_scalar and not has_unit_stride(base):
            raise self.error("most minor memref dim must have unit stride")
        if isinstance(base.element, VectorType):
            if base.element is not vector:
                raise self.error(f"base memref and {self._noun} vector types should match")
        elif base.rank < vector.rank:
            raise self.error(too_few_dims)


class LoadOp(UnmaskedAccessOp, name="vector.load"):
    """The vector that starts in `base` at `indices`."""

    base: Operand[MemRefType]
    indices: Operands[IndexType]
    result: Result[VectorType]
    syntax = "$base `[` $indices `]` attr-dict `:` type($base) `,` type($result)"
    effect = "read"

    def verify(self) -> None:
        self._verify_layout("destination memref has lower rank than the result vector")
        self._verify_base(self.indices)


class StoreOp(UnmaskedAccessOp, name="vector.store"):
    """Writes a vector to `base`, from `indices` on."""

    value_to_store: Operand[VectorType]
    base: Operand[MemRefType]
    indices: Operands[IndexType]
    syntax = "$value_to_store `,` $base `[` $indices `]` attr-dict `:` type($base) `,` type($value_to_store)"
    effect = "write"

    def verify(self) -> None:
        self._verify_layout("source memref has lower rank than the vector to store")
        self._verify_base(self.indices)


class LoadUnderMaskOp(AccessOp):
    """The lanes that `mask` clears come from `pass_thru`."""

    base: Operand[MemRefType]
    indices: Operands[IndexType]
    mask: Operand[Mask]
    pass_thru: Operand[Vector]
    result: Result[Vector]
    syntax = """
        $base `[` $indices `]` `,` $mask `,` $pass_thru attr-dict `:`
        type($base) `,` type($mask) `,` type($pass_thru) `into` type($result)
    """
    effect = "read"

    def verify(self) -> None:
        self._verify_base(self.indices)
        self._verify_lanes(self.mask, "mask", "shape" if isinstance(self, MaskedLoadOp) else "dim")
        self._verify_pass_thru(self.pass_thru)


class MaskedLoadOp(LoadUnderMaskOp, name="vector.maskedload"):
    """Each lane i that `mask` sets reads element i from `indices` on. The rest are `pass_thru`."""


class ExpandLoadOp(LoadUnderMaskOp, name="vector.expandload"):
    """The lanes that are set read consecutive elements."""

    mask: Operand[FixedMask]


class StoreUnderMaskOp(AccessOp):
    """The lanes that `mask` clears are not written."""

    base: Operand[MemRefType]
    indices: Operands[IndexType]
    mask: Operand[Mask]
    value_to_store: Operand[Vector]
    syntax = """
        $base `[` $indices `]` `,` $mask `,` $value_to_store attr-dict `:`
        type($base) `,` type($mask) `,` type($value_to_store)
    """
    effect = "write"

    def verify(self) -> None:
        self._verify_base(self.indices)
        self._verify_lanes(self.mask, "mask", "shape" if isinstance(self, MaskedStoreOp) else "dim")


class MaskedStoreOp(StoreUnderMaskOp, name="vector.maskedstore"):
    """Each lane i that `mask` sets writes element i from `indices` on."""


class CompressStoreOp(StoreUnderMaskOp, name="vector.compressstore"):
    """The lanes that are set write consecutive elements."""

    mask: Operand[FixedMask]


class IndexedAccessOp(AccessOp):
    """Lane i accesses the element `indices[i]` places after `offsets`, if `mask` sets it."""

    base: Operand[TensorOrMemRef]
    offsets: Operands[IndexType]
    indices: Operand[IndexVector]
    mask: Operand[Mask]

    def verify(self) -> None:
        self._verify_base(self.offsets)
        self._verify_lanes(self.indices, "indices")
        self._verify_lanes(self.mask, "mask")


_INDEXED = """
    $base `[` $offsets `]` `[` $indices `]` `,` $mask `,` ${0} attr-dict `:`
    type($base) `,` type($indices) `,` type($mask) `,` type(${0})
"""


class GatherOp(IndexedAccessOp, Maskable, name="vector.gather"):
    """For each lane that `mask` sets, the element at its index past `offsets`. The rest are `pass_thru`."""

    pass_thru: Operand[Vector]
    result: Result[Vector]
    syntax = _INDEXED.format("pass_thru") + "`into` type($result)"
    effect = "read"

    @property
    def mask_type(self) -> VectorType:
        return self.indices.type.replace(element=I1)

    def verify(self) -> None:
        self._verify_pass_thru(self.pass_thru)


class ScatterOp(IndexedAccessOp, name="vector.scatter"):
    """Writes each lane that `mask` sets to the element at its index past `offsets`."""

    value_to_store: Operand[Vector]
    result: OptionalResult[RankedTensorType] = optional()
    syntax = _INDEXED.format("value_to_store") + "(`->` type($result)^)?"
    effect = "write"


def _flat_shape(type: MemRefType) -> tuple[int, ...]:
    return type.shape + (type.element.shape if isinstance(type.element, VectorType) else ())


class TypeCastOp(Pure, ViewLike, name="vector.type_cast"):
    """The same memory, with inner dimensions moved into a vector element."""

    memref: Operand[StaticMemRef]
    result: Result[MemRefType]
    syntax = "$memref attr-dict `:` type($memref) `to` type($result)"

    def verify(self) -> None:
        source, result = self.memref.type, self.result.type
        if source.strided is not contiguous_layout(source.shape):
            raise self.error("expects operand to be a memref with identity layout")
        if result.layout:
            raise self.error("expects result to be a memref with identity layout")
        if result.space is not source.space:
            raise self.error("expects result in same memory space")
        if element_type(source.element) is not element_type(result.element):
            raise self.error(f"expects result and operand with same underlying scalar type: '{result}'")
        if _flat_shape(source) != _flat_shape(result):
            raise self.error(f"expects concatenated result and operand shapes to be equal: '{result}'")
