"""`linalg.pack` and `linalg.unpack`, which cut a tensor into tiles and put it together again."""

from collections.abc import Iterator, Sequence
from typing import Annotated

from mlopt.dialects.common.mixed import MixedLists
from mlopt.dialects.common.reify import ReifiedSizes
from mlopt.dialects.common.sizes import sizes_of
from mlopt.interfaces import DestinationStyle, Effect, HasEffects, HasPreconditions, Mixed, constant_int, join_mixed
from mlopt.ir import DYNAMIC, Builder, IndexType, MemRefType, RankedTensorType, RankedType, Type, Use, compatible_shapes
from mlopt.ods import (
    Attr,
    Constraint,
    I64Array,
    Operand,
    Operands,
    OptionalAttr,
    OptionalOperand,
    OptionalResult,
    default,
    derived,
    optional,
    reads_anywhere,
)

_LAYOUT = """
    (`outer_dims_perm` `=` $outer_dims_perm^)? `inner_dims_pos` `=` $inner_dims_pos
    `inner_tiles` `=` custom<mixed_list>($inner_tiles, $static_inner_tiles)
    `into` $dest attr-dict `:` type($source) `->` type($dest)
"""


Ranked = Annotated[
    RankedType,
    Constraint("ranked tensor of any type values", lambda type: isinstance(type, RankedTensorType | MemRefType)),
]


def _if_tensor(type: Type) -> list[Type]:
    return [type] if isinstance(type, RankedTensorType) else []


def _are_distinct_dims(dims: Sequence[int], rank: int) -> bool:
    return len(set(dims)) == len(dims) and all(0 <= dim < rank for dim in dims)


class RelayoutOp(DestinationStyle, HasEffects, MixedLists, ReifiedSizes, HasPreconditions):
    """The packed tensor has the tile counts, in the order `outer_dims_perm`, and then the dimensions of a tile.

    Tile dimension `i` is a piece of size `tiles[i]` of dimension `inner_dims_pos[i]` of the unpacked tensor.
    On memrefs there is no result.
    """

    source: Operand[Ranked]
    dest: Operand[Ranked]
    outer_dims_perm: OptionalAttr[I64Array] = default(())
    inner_dims_pos: Attr[I64Array]
    static_inner_tiles: Attr[I64Array]
    result: OptionalResult[RankedTensorType] = derived(_if_tensor, "dest", summary="result type matches type of dest")

    @property
    def packed_type(self) -> RankedType:
        raise NotImplementedError

    @property
    def unpacked_type(self) -> RankedType:
        raise NotImplementedError

    @property
    def init_uses(self) -> list[Use]:
        return self.operand_uses[1:2]

    @property
    def _dynamic_tile_uses(self) -> list[Use]:
        return self.operand_uses[len(self.operand_uses) - self.segments[-1] if self.segments else 2 :]

    @property
    def tiles(self) -> list[Mixed]:
        return join_mixed(self.static_inner_tiles, (use.value for use in self._dynamic_tile_uses))

    @property
    def outer_order(self) -> Sequence[int]:
        """The unpacked dimension behind each outer dimension."""
        return self.outer_dims_perm or tuple(range(self.unpacked_type.rank))

    @property
    def has_constant_tiling(self) -> bool:
        """Whether the tiles and the dimensions that they cut all have known sizes."""
        shape = self.packed_type.shape
        sizes = shape[len(shape) - len(self.inner_dims_pos) :]
        return DYNAMIC not in sizes and all(constant_int(tile) is not None for tile in self.tiles)

    @property
    def is_speculatable(self) -> bool:
        return self.has_tensor_semantics and self.has_constant_tiling

    def effects(self) -> Iterator[Effect]:
        if isinstance(self.dest.type, MemRefType):
            yield Effect("read", self.source)
            yield Effect("write", self.dest)

    def inferred_packed_shape(self) -> tuple[int, ...]:
        outer = list(self.unpacked_type.shape)
        for dim, tile in zip(self.inner_dims_pos, self.static_inner_tiles, strict=True):
            outer[dim] = DYNAMIC if DYNAMIC in (tile, outer[dim]) else -(-outer[dim] // tile)
        return *(outer[dim] for dim in self.outer_order), *self.static_inner_tiles

    def result_sizes(self, builder: Builder) -> list[list[Mixed]]:
        return [sizes_of(builder, self.dest)]

    @property
    def preconditions_hold(self) -> bool:
        return self.has_constant_tiling and self.source.type.has_static_shape and self.dest.type.has_static_shape

    @reads_anywhere
    def verify(self) -> None:
        if not self.has_tensor_semantics and not self.has_buffer_semantics:
            raise self.error("mixing tensor and buffer semantics is not allowed")
        if (wanted := self.static_inner_tiles.count(DYNAMIC)) != len(self._dynamic_tile_uses):
            raise self.error(f"expected {wanted} dynamic inner_tiles values")
        if fault := self._tiling_fault() or self._shape_fault():
            raise self.loc.error(fault)

    def _tiling_fault(self) -> str | None:
        tiles, rank, order = self.tiles, self.unpacked_type.rank, self.outer_dims_perm or ()
        if any(constant_int(tile) == 0 for tile in tiles):
            return "invalid zero tile factor"
        if not _are_distinct_dims(self.inner_dims_pos, rank):
            return "invalid inner_dims_pos vector"
        if not _are_distinct_dims(order, rank):
            return "invalid outer_dims_perm vector"
        if order and len(order) != rank:
            return "outer_dims_perm must be a permutation or empty"
        if len(tiles) > rank:
            return "tiling factors must be less than or equal to the input rank for pack or output rank for unpack"
        if len(tiles) != len(self.inner_dims_pos):
            return "tiling factors must equal the number of dimensions to tile"
        return None

    def _shape_fault(self) -> str | None:
        packed, unpacked = self.packed_type, self.unpacked_type
        expected = type(unpacked)(unpacked.element, self.inferred_packed_shape())
        if packed.rank != expected.rank:
            return f"packed rank != (unpacked rank + num tiling factors), got {packed.rank} != {expected.rank}"
        if packed.shape[unpacked.rank :] != tuple(self.static_inner_tiles):
            return "mismatch in inner tile sizes specified and shaped of tiled dimension in the packed type"
        if not compatible_shapes([expected, packed]):
            return f"expected '{expected}' for the packed domain value, got '{packed}'"
        return None


class PackOp(RelayoutOp, name="linalg.pack"):
    """Cuts `source` into tiles, which become the innermost dimensions of `dest`.

    `padding_value` fills the last tile of a dimension that the tile size does not divide.
    """

    padding_value: OptionalOperand = optional()
    inner_tiles: Operands[IndexType] = optional()
    syntax = f"$source (`padding_value` `(` $padding_value^ `:` type($padding_value) `)`)? {_LAYOUT}"
    result_name = "pack"

    @property
    def packed_type(self) -> RankedType:
        return self.dest.type

    @property
    def unpacked_type(self) -> RankedType:
        return self.source.type

    @property
    def is_speculatable(self) -> bool:
        return self.has_tensor_semantics and (self.padding_value is not None or self.has_constant_tiling)

    @property
    def has_partial_tile(self) -> bool:
        """Whether some tile is known to reach past the end of the source."""
        counts = dict(zip(self.outer_order, self.dest.type.shape, strict=False))
        for dim, tile in zip(self.inner_dims_pos, self.tiles, strict=True):
            size, divisor = self.source.type.shape[dim], constant_int(tile) or counts[dim]
            if DYNAMIC not in (size, divisor) and divisor and size % divisor:
                return True
        return False

    @reads_anywhere
    def verify(self) -> None:
        padding, element = self.padding_value, self.source.type.element
        if padding and padding.type is not element:
            raise self.error(f"expected padding_value has '{element}' but got: '{padding.type}'")
        if not padding and self.has_partial_tile:
            raise self.error(
                "invalid tile factor or output size provided. "
                "Only full tiles are supported when padding_value is not set"
            )


class UnPackOp(RelayoutOp, name="linalg.unpack"):
    """Joins the tiles of `source` in `dest`, and drops their padding: the inverse of `linalg.pack`."""

    inner_tiles: Operands[IndexType] = optional()
    syntax = f"$source {_LAYOUT}"
    result_name = "unpack"

    @property
    def packed_type(self) -> RankedType:
        return self.source.type

    @property
    def unpacked_type(self) -> RankedType:
        return self.dest.type
