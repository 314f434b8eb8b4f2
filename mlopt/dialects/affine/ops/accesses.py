"""The ops that reach into a memref through a map."""

from collections.abc import Iterable, Sequence
from typing import Annotated, Self

from mlopt.dialects.affine.ops.spelling import spell_inline
from mlopt.dialects.affine.validity import verify_inputs
from mlopt.dialects.common.prefetch import HINTS, PrefetchHints
from mlopt.interfaces import Effect, HasEffects
from mlopt.ir import AffineMap, IndexType, MemRefType, Value, VectorType
from mlopt.ods import Attr, Op, Operand, Operands, Result, element_of, reads_anywhere
from mlopt.ods.constraints import narrowed
from mlopt.syntax import AffineSyntax, OpState, Printer

_SUBSCRIPTED = "$memref `` custom<subscripts>($map)"

Vector = Annotated[VectorType, narrowed(VectorType, "vector of any type values", lambda t: t.rank > 0)]


class AffineAccess(Op):
    """Names the element `memref[map(indices)]`."""

    memref: Operand[MemRefType]
    indices: Operands[IndexType]
    map: Attr[AffineMap]

    @classmethod
    def parse_subscripts(cls, state: OpState, field: str, *exprs: AffineSyntax) -> None:
        map, state.operands["indices"] = state.affine_map(exprs)
        state.set(field, map)

    def print_subscripts(self, printer: Printer, field: str) -> str:
        return f"[{spell_inline(printer, self.map, self.map.results, self.indices)}]"

    def verify_subscripts(self) -> None:
        if len(self.map.results) != self.memref.type.rank:
            raise self.error("affine map num results must equal memref rank")
        if self.map.num_inputs != len(self.indices):
            raise self.error("expects as many subscripts as affine map inputs")
        verify_inputs(self, self.indices, self.map.num_dims)

    def verify_vector(self, type: VectorType) -> None:
        self.verify_subscripts()
        if type.element is not self.memref.type.element:
            raise self.error("requires memref and vector types of the same elemental type")


class _Reads(AffineAccess, HasEffects):
    def effects(self) -> Iterable[Effect]:
        return [Effect("read", self.memref)]


class _Stored(Op):
    value: Operand


class _Writes(AffineAccess, HasEffects, _Stored):
    def effects(self) -> Iterable[Effect]:
        return [Effect("write", self.memref)]


class AffineLoadOp(_Reads, name="affine.load"):
    """The element of `memref` at the position that `map` gives."""

    result: Result = element_of("memref", summary=None)
    syntax = f"{_SUBSCRIPTED} attr-dict `:` type($memref)"

    @classmethod
    def of(cls, memref: Value, indices: Sequence[Value], map: AffineMap | None = None) -> Self:
        return cls(memref=memref, indices=indices, map=map or AffineMap.identity(len(indices)))

    @reads_anywhere
    def verify(self) -> None:
        if self.result.type is not self.memref.type.element:
            raise self.error("result type must match element type of memref")
        self.verify_subscripts()


class AffineStoreOp(_Writes, name="affine.store"):
    """Writes `value` to `memref` at the position that `map` gives."""

    value: Operand = element_of("memref", summary=None)
    syntax = f"$value `,` {_SUBSCRIPTED} attr-dict `:` type($memref)"

    @classmethod
    def of(cls, value: Value, memref: Value, indices: Sequence[Value], map: AffineMap | None = None) -> Self:
        return cls(value=value, memref=memref, indices=indices, map=map or AffineMap.identity(len(indices)))

    @reads_anywhere
    def verify(self) -> None:
        if self.value.type is not self.memref.type.element:
            raise self.error("value to store must have the same type as memref element type")
        self.verify_subscripts()


class AffineVectorLoadOp(_Reads, name="affine.vector_load"):
    """The vector that starts in `memref` at the position that `map` gives."""

    result: Result[Vector]
    syntax = f"{_SUBSCRIPTED} attr-dict `:` type($memref) `,` type($result)"

    @reads_anywhere
    def verify(self) -> None:
        self.verify_vector(self.result.type)


class AffineVectorStoreOp(_Writes, name="affine.vector_store"):
    """Writes a vector to `memref`, from the position that `map` gives."""

    value: Operand[Vector]
    syntax = f"$value `,` {_SUBSCRIPTED} attr-dict `:` type($memref) `,` type($value)"

    @reads_anywhere
    def verify(self) -> None:
        self.verify_vector(self.value.type)


class AffinePrefetchOp(AffineAccess, PrefetchHints, name="affine.prefetch"):
    """Hints that the element at the position that `map` gives will soon be accessed."""

    syntax = f"{_SUBSCRIPTED} `,` {HINTS} attr-dict `:` type($memref)"

    @reads_anywhere
    def verify(self) -> None:
        if len(self.map.results) != self.memref.type.rank:
            raise self.error("affine.prefetch affine map num results must equal memref rank")
        if self.map.num_inputs != len(self.indices):
            raise self.error("too few operands")
        verify_inputs(self, self.indices, self.map.num_dims)
