"""Transfers between vectors and slices of a tensor or memref."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Self

from mlopt.dialects.vector.ops.base import (
    UNIT_DIM,
    Mask,
    Maskable,
    dims_of,
    is_vector_element,
    row_bits,
    vector_type,
)
from mlopt.interfaces import DestinationStyle, Effect, HasEffects, HasPreconditions, data_layout, is_at_least, is_within
from mlopt.interfaces.destinations import AnyLayout
from mlopt.interfaces.effects import EffectKind
from mlopt.ir import (
    I1,
    AffineConstant,
    AffineMap,
    DictionaryAttr,
    IndexType,
    MemRefType,
    RankedTensorType,
    RankedType,
    ShapedType,
    Type,
    Use,
    Value,
    VectorType,
)
from mlopt.ods import (
    Attr,
    Boolean,
    Constraint,
    Operand,
    Operands,
    OptionalOperand,
    OptionalResult,
    Result,
    array_kind,
    kind_of,
    optional,
    reads_anywhere,
)
from mlopt.syntax import OpState, Printer

BoolList = Annotated[Sequence[bool], array_kind(kind_of(Boolean), "1-bit boolean array attribute")]
Base = Annotated[RankedType, Constraint("shaped of any type values", lambda type: isinstance(type, ShapedType))]

BROADCAST = AffineConstant(0)
"""A result of a permutation map for a vector dimension that repeats one element."""


def default_map(base: RankedType, vector: VectorType) -> AffineMap | None:
    """The map onto the innermost dimensions of `base`, if it has enough."""
    if not base.rank and vector.shape == (1,):
        return AffineMap(0, 0, (BROADCAST,))
    rank = vector.rank - len(dims_of(base.element))
    return AffineMap.minor_identity(base.rank, rank) if 0 <= rank <= base.rank else None


def transfer_mask_type(vector: VectorType, map: AffineMap) -> VectorType:
    """A mask follows the order of the base's dimensions, and leaves out broadcasts."""
    by_position = dict(zip(map.dim_positions, dims_of(vector), strict=False))
    dims = [by_position[position] for position in range(map.num_dims) if position in by_position]
    return vector_type(I1, dims or [UNIT_DIM])


def _is_minor_identity(map: AffineMap) -> bool:
    return len(map.results) <= map.num_dims and map is AffineMap.minor_identity(map.num_dims, len(map.results))


class TransferOp(Maskable, HasEffects, DestinationStyle, HasPreconditions, AnyLayout):
    """Moves a vector from or to `base` at `indices`. Vector dimension i runs along `permutation_map.results[i]`."""

    effect: ClassVar[EffectKind]

    if TYPE_CHECKING:  # The two ops order these fields differently.
        base: Operand[Base]
        indices: Operands[IndexType]
        mask: OptionalOperand[Mask] = optional()
        permutation_map: Attr[AffineMap]
        in_bounds: Attr[BoolList]

    def accepts_layout(self, type: MemRefType) -> bool:
        return type.strided is not None and type.strided.strides[-1:] in ((), (1,))

    @property
    def vector_type(self) -> VectorType:
        raise NotImplementedError

    @property
    def mask_type(self) -> VectorType:
        return transfer_mask_type(self.vector_type, self.permutation_map)

    @property
    def is_masked(self) -> bool:
        """Whether it has a mask operand or stands in a `vector.mask`."""
        return self.mask is not None or self.masking_op is not None

    @property
    def is_in_bounds(self) -> bool:
        return all(self.in_bounds)

    @property
    def has_minor_identity_map(self) -> bool:
        return _is_minor_identity(self.permutation_map)

    @property
    def is_speculatable(self) -> bool:
        return self.has_tensor_semantics

    def effects(self) -> Iterator[Effect]:
        if isinstance(self.base.type, MemRefType):
            yield Effect(self.effect, self.base)

    @property
    def preconditions_hold(self) -> bool:
        """No index may be negative, and only a vector dimension that is not `in_bounds` may run past the end."""
        lanes = zip(self.permutation_map.dim_positions, self.vector_type.shape, self.in_bounds, strict=False)
        widths = {dim: width if in_bounds else None for dim, width, in_bounds in lanes}
        return not self.vector_type.is_scalable and all(
            is_at_least(index, 0) if (width := widths.get(dim, 1)) is None else is_within(index, size, width)
            for dim, (index, size) in enumerate(zip(self.indices, self.base.type.shape, strict=True))
        )

    @classmethod
    def parse_attributes(cls, state: OpState, attrs: DictionaryAttr | None) -> None:
        state.attrs.update(attrs.entries if attrs else ())

    def print_attributes(self, printer: Printer) -> str:
        implied = {"permutation_map": self.has_minor_identity_map, "in_bounds": not any(self.in_bounds)}
        return printer.attr_dict(self, [key for key, omit in implied.items() if omit]).lstrip()

    @classmethod
    def _infer_from_types(cls, state: OpState, base: Type, vector: Type) -> None:
        if not isinstance(base, MemRefType | RankedTensorType):
            raise state.error("requires memref or ranked tensor type")
        if not isinstance(vector, VectorType):
            raise state.error("requires vector type")
        map = state.get("permutation_map") or default_map(base, vector)
        if map is None:
            raise state.error("expected a custom permutation_map when rank(source) != rank(destination)")
        state.set("permutation_map", map)
        if "in_bounds" not in state.attrs:
            state.set("in_bounds", [False] * len(map.results))
        state.types["base"] = (base,)
        if state.operands.get("mask"):
            if isinstance(base.element, VectorType):
                raise state.error("does not support masks with vector element type")
            if vector.rank != len(map.results):
                raise state.error("expected the same rank for the vector and the results of the permutation map")
            state.types["mask"] = (transfer_mask_type(vector, map),)

    def _verify_indices(self) -> None:
        base = self.base.type
        if not isinstance(base, MemRefType | RankedTensorType):
            raise self.error("requires source to be a memref or ranked tensor type")
        if len(self.indices) != base.rank:
            raise self.error(f"requires {base.rank} indices")

    def _verify_types(self) -> None:
        base, vector, map = self.base.type, self.vector_type, self.permutation_map
        nested = isinstance(base.element, VectorType)
        if "masked" in self.attrs:
            raise self.error("masked attribute has been removed. Use in_bounds instead.")
        layout = data_layout(self)
        if row_bits(vector, layout) % max(row_bits(base.element, layout), 1):
            unit = "minor 1-D vector of the source" if nested else "source element type"
            raise self.error(
                "requires the bitwidth of the minor 1-D vector to be an integral multiple "
                f"of the bitwidth of the {unit}"
            )
        rank = vector.rank - len(dims_of(base.element))
        if rank < 0:
            raise self.error("requires source vector element and vector result ranks to match.")
        if len(map.results) != rank:
            raise self.error("requires a permutation_map with result dims of the same rank as the vector type")
        if nested and self.mask:
            raise self.error("does not support masks with vector element type")
        if map.num_symbols:
            raise self.error("requires permutation_map without symbols")
        if map.num_dims != base.rank:
            raise self.error("requires a permutation_map with input dims of the same rank as the source type")
        if self.mask and self.mask.type is not self.mask_type:
            raise self.error(
                f"inferred mask type ('{self.mask_type}') and mask operand type ('{self.mask.type}') don't match"
            )
        if len(self.in_bounds) != rank:
            raise self.error(
                f"expects the in_bounds attr of same rank as permutation_map results: {map} "
                f"vs inBounds of size: {len(self.in_bounds)}"
            )

    def _verify_map(self) -> None:
        map = self.permutation_map
        for index, (expr, position) in enumerate(zip(map.results, map.dim_positions, strict=True)):
            if position is None and expr is not BROADCAST:
                raise self.error(
                    "requires a projected permutation_map "
                    "(at most one dim or the zero constant can appear in each result)"
                )
            if position is not None and position in map.dim_positions[:index]:
                raise self.error("requires a permutation_map that is a permutation (found one dim used more than once)")


def _two_types(state: OpState, types: Sequence[Type]) -> Sequence[Type]:
    if len(types) != 2:
        raise state.error("requires two types")
    return types


def _layout(base: Value, vector: VectorType, map: AffineMap | None, in_bounds: Sequence[bool] | None) -> dict[str, Any]:
    map = map or default_map(base.type_as(RankedType), vector)
    assert map
    return {"permutation_map": map, "in_bounds": in_bounds or [False] * len(map.results)}


class TransferReadOp(TransferOp, name="vector.transfer_read"):
    """A vector read from `base` at `indices`. Lanes that are masked off or out of bounds hold `padding`."""

    base: Operand[Base]
    indices: Operands[IndexType]
    permutation_map: Attr[AffineMap]
    padding: Operand
    mask: OptionalOperand[Mask] = optional()
    in_bounds: Attr[BoolList]
    vector: Result[VectorType]
    syntax = "$base `[` $indices `]` `,` $padding (`,` $mask^)? custom<attributes> `:` custom<type_list>"
    effect = "read"

    @classmethod
    def of(
        cls,
        type: VectorType,
        base: Value,
        indices: Sequence[Value],
        padding: Value,
        map: AffineMap | None = None,
        in_bounds: Sequence[bool] | None = None,
    ) -> Self:
        return cls(base=base, indices=indices, padding=padding, vector=type, **_layout(base, type, map, in_bounds))

    @property
    def vector_type(self) -> VectorType:
        return self.vector.type

    @property
    def init_uses(self) -> list[Use]:
        return []

    @classmethod
    def parse_type_list(cls, state: OpState, *types: Any) -> None:
        base, vector = _two_types(state, types)
        cls._infer_from_types(state, base, vector)
        state.types.update(padding=(types[0].element,), vector=(vector,))

    def print_type_list(self, printer: Printer) -> str:
        return printer.types_of([self.base, self.vector])

    @reads_anywhere
    def verify(self) -> None:
        self._verify_indices()
        self._verify_types()
        element, padding = self.base.type.element, self.padding.type
        if isinstance(element, VectorType):
            if padding is not element:
                raise self.error("requires source element type and padding type to match.")
        elif not is_vector_element(padding) and padding is not self.vector_type.element:
            raise self.error("requires valid padding vector elemental type")
        elif padding is not element:
            raise self.error("requires formal padding and source of the same elemental type")
        self._verify_map()


class TransferWriteOp(TransferOp, name="vector.transfer_write"):
    """Writes a vector to `base` at `indices`, except for lanes that are masked off or out of bounds.

    A tensor `base` gives a result.
    """

    value_to_store: Operand[VectorType]
    base: Operand[Base]
    indices: Operands[IndexType]
    permutation_map: Attr[AffineMap]
    mask: OptionalOperand[Mask] = optional()
    in_bounds: Attr[BoolList]
    result: OptionalResult[RankedTensorType] = optional()
    syntax = "$value_to_store `,` $base `[` $indices `]` (`,` $mask^)? custom<attributes> `:` custom<type_list>"
    effect = "write"

    @classmethod
    def of(
        cls,
        vector: Value,
        base: Value,
        indices: Sequence[Value],
        map: AffineMap | None = None,
        in_bounds: Sequence[bool] | None = None,
        mask: Value | None = None,
    ) -> Self:
        result = base.type if isinstance(base.type, RankedTensorType) else None
        layout = _layout(base, vector.type_as(VectorType), map, in_bounds)
        return cls(value_to_store=vector, base=base, indices=indices, mask=mask, result=result, **layout)

    @property
    def vector_type(self) -> VectorType:
        return self.value_to_store.type

    @property
    def init_uses(self) -> list[Use]:
        return self.uses(TransferWriteOp.base)

    @classmethod
    def parse_type_list(cls, state: OpState, *types: Type) -> None:
        vector, base = _two_types(state, types)
        if not isinstance(vector, VectorType):
            raise state.error("requires vector type")
        cls._infer_from_types(state, base, vector)
        state.types.update(value_to_store=(vector,), result=(base,) * isinstance(base, RankedTensorType))

    def print_type_list(self, printer: Printer) -> str:
        return printer.types_of([self.value_to_store, self.base])

    @reads_anywhere
    def verify(self) -> None:
        self._verify_indices()
        if BROADCAST in self.permutation_map.results:
            raise self.error("should not have broadcast dimensions")
        self._verify_types()
        self._verify_map()
