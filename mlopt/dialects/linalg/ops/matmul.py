"""Matrix products whose maps may transpose or broadcast an operand, and the general contraction."""

from collections import Counter
from collections.abc import Sequence
from typing import ClassVar

from mlopt.dialects.linalg.ops.contractions import BATCH_MATMUL, MATMUL, Contraction, MultiplyAdd, maps_of
from mlopt.dialects.linalg.ops.indexing import Maps
from mlopt.dialects.linalg.ops.named import NAMED_SYNTAX, Attrs, CustomMapsOp, TypeFunction
from mlopt.dialects.linalg.ops.structured import Iterators, iterators_writing
from mlopt.ir import AffineMap, Attribute, RankedType, Type
from mlopt.ods import OptionalAttr, optional
from mlopt.syntax import OpState


class MatmulLike(MultiplyAdd, CustomMapsOp, Contraction):
    cast: OptionalAttr[TypeFunction] = optional()
    syntax = f"custom<explicit_maps> {NAMED_SYNTAX}"
    row: ClassVar[str]

    @classmethod
    def default_maps(cls, types: Sequence[Type], attrs: Attrs) -> Maps:
        return maps_of(cls.row)

    @property
    def iterators(self) -> Iterators:
        return iterators_writing(maps_of(self.row)[-1])


def _is_within(given: AffineMap, default: AffineMap) -> bool:
    return given.num_dims == default.num_dims and set(given.results) <= set(default.results)


class MatmulOp(MatmulLike, name="linalg.matmul"):
    """`init[m, n] += lhs[m, k] * rhs[k, n]`, unless its maps transpose or broadcast the inputs."""

    row = MATMUL

    def verify(self) -> None:
        for given, default in zip(self.maps, maps_of(self.row)[:2], strict=False):
            if not _is_within(given, default):
                raise self.error("Unexpected dim expression in map result.")
            if len(given.results) < 2 and given.dim_positions != (2,):
                raise self.error("Invalid broadcast requested, should be (d2).")


class BatchedMatmul(MatmulLike):
    _BROADCASTS = ({(3,), (0, 3), (1, 3)}, {(3,), (0, 3), (3, 2)})
    """The loops that a broadcast left and right operand may keep."""

    def verify(self) -> None:
        if len(self.maps) != 3:
            raise self.error("Indexing_map attribute must have 3 affine maps.")
        defaults = maps_of(self.row)
        for given, default, broadcasts in zip(self.maps, defaults, self._BROADCASTS, strict=False):
            if not _is_within(given, default):
                raise self.error("Unexpected result dim expression (outside the set of default result dims).")
            if len(given.results) > 3:
                raise self.error("no. of result dim expressions exceeds 3.")
            if len(given.results) < 3 and given.dim_positions not in broadcasts:
                raise self.error("Invalid broadcast requested.")
            if len(given.results) == 3 and given.dim_positions[0] != 0:
                raise self.error("Invalid batch dimension expression.")
        given, default = self.maps[2], defaults[2]
        if len(given.results) != len(default.results):
            raise self.error(f"expects {len(default.results)} dims, but got ({len(given.results)}).")
        if given.results != default.results:
            raise self.error("Invalid output map result dimension.")


class BatchMatmulOp(BatchedMatmul, name="linalg.batch_matmul"):
    """`init[b, m, n] += lhs[b, m, k] * rhs[b, k, n]`, unless its maps transpose or broadcast the inputs."""

    row = BATCH_MATMUL


class BatchReduceMatmulOp(BatchedMatmul, name="linalg.batch_reduce_matmul"):
    """`init[m, n] += lhs[b, m, k] * rhs[b, k, n]`, unless its maps transpose or broadcast the inputs."""

    row = "bmnk: bmk, bkn -> mn"


class ContractOp(MultiplyAdd, CustomMapsOp, Contraction, name="linalg.contract"):
    """A product of two operands with any projected permutations as maps."""

    cast: OptionalAttr[TypeFunction] = optional()
    syntax = MatmulLike.syntax

    @classmethod
    def default_maps(cls, types: Sequence[Type], attrs: Attrs) -> Maps:
        return ()

    @classmethod
    def parse_explicit_maps(cls, state: OpState, maps: Attribute | None) -> None:
        if maps is None:
            raise state.error("expected 'indexing_maps' attribute")
        super().parse_explicit_maps(state, maps)

    def verify(self) -> None:
        maps = self.indexing_maps
        if maps is None:
            raise self.error("requires attribute 'indexing_maps'")
        for indexing, type in zip(maps, self.operand_types, strict=False):
            if not indexing.is_projected_permutation:
                raise self.loc.error("provided affine_map is not a projected permutation")
            if isinstance(type, RankedType) and type.rank != len(indexing.results):
                raise self.loc.error("ranks of shaped operand and results of corresponding affine_map differ")
            if not isinstance(type, RankedType) and indexing.results:
                raise self.loc.error("affine_map specifies shaped access while operand has non-shaped type")
            if indexing.num_dims != maps[0].num_dims:
                raise self.loc.error("iteration spaces of provided affine_maps differ")
        if len(maps) == 3:
            self._verify_loops(*maps)

    def _verify_loops(self, lhs: AffineMap, rhs: AffineMap, init: AffineMap) -> None:
        reads = Counter(lhs.dim_positions + rhs.dim_positions)
        summed = [loop for loop in range(init.num_dims) if loop not in init.used_dims]
        for loop in summed:
            if reads[loop] == 0:
                raise self.loc.error(f"iteration space dim at index {loop} not used to access any operand")
            if reads[loop] == 1:
                raise self.loc.error(
                    f"iteration space dim at index {loop} is neither a contracting dim nor of parallel iteration type"
                )
        if not summed:
            raise self.loc.error("'indexing_maps' do not specify a contracting dimension")
