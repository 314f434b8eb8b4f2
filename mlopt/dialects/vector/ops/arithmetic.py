"""Products and reductions."""

from collections.abc import Sequence
from typing import Annotated, Any

from mlopt.dialects.arith.ops import FASTMATH, FastMath
from mlopt.dialects.vector.ops.base import (
    CombiningKind,
    Dim,
    Maskable,
    Vector,
    can_combine,
    check_same_element,
    dims_of,
    vector_of,
    vector_or_scalar,
    vector_type,
)
from mlopt.interfaces import Elementwise, Pure
from mlopt.ir import I1, ArrayAttr, Attribute, DictionaryAttr, IntegerType, StringAttr, Type, VectorType, element_type
from mlopt.ods import (
    Attr,
    Boolean,
    I64Array,
    Int64,
    MapList,
    Operand,
    OptionalOperand,
    Result,
    array_kind,
    default,
    dialect_enum,
    is_float,
    optional,
    same_type_as,
)
from mlopt.syntax import OpState, Printer

_ITERATORS = ("parallel", "reduction")
IteratorList = Annotated[
    Sequence[str],
    array_kind(
        dialect_enum("vector.iterator_type", "::mlir::vector::IteratorType", _ITERATORS),
        "Iterator type should be an enum.",
    ),
]
FloatVector = Annotated[VectorType, vector_of("vector of floating-point values", lambda t: is_float(t.element))]
_CONTRACTION_TRAIT = ("indexing_maps", "iterator_types", "kind")


class ContractionOp(Pure, Maskable, name="vector.contract"):
    """`acc` combined with the products of `lhs` and `rhs` over the reduction iterators."""

    lhs: Operand[Vector]
    rhs: Operand[Vector]
    acc: Operand
    indexing_maps: Attr[MapList]
    iterator_types: Attr[IteratorList]
    kind: Attr[CombiningKind] = default("add")
    result: Result = same_type_as("acc", summary=None)
    syntax = """
        custom<contraction>($indexing_maps, $iterator_types, $kind) attr-dict `:`
        custom<type_list> `into` type($result)
    """

    @property
    def iteration_dims(self) -> list[Dim]:
        dims: dict[int | None, Dim] = {}
        for map, operand in zip(self.indexing_maps, (self.lhs, self.rhs), strict=False):
            dims.update(zip(map.dim_positions, dims_of(operand.type), strict=True))
        return [dims[position] for position in range(len(self.iterator_types))]

    @property
    def mask_type(self) -> VectorType:
        return vector_type(I1, self.iteration_dims)

    @classmethod
    def parse_contraction(cls, state: OpState, *parts: Any) -> None:
        trait, lhs, rhs, acc, *masks = parts[len(_CONTRACTION_TRAIT) :]
        if not isinstance(trait, DictionaryAttr):
            raise state.error("invalid kind of attribute specified")
        state.attrs.update(trait.entries)
        iterators = trait.get("iterator_types")
        if not isinstance(iterators, ArrayAttr):
            raise state.error('expected "iterator_types" array attribute')
        state.set("iterator_types", [_iterator(state, attr) for attr in iterators.elements])
        if masks:
            raise state.error("expected zero or exactly 2 vector mask operands")
        state.operands.update(lhs=(lhs,), rhs=(rhs,), acc=(acc,))

    def print_contraction(self, printer: Printer, *fields: str) -> str:
        attrs = self.attrs | {"iterator_types": ArrayAttr(tuple(map(StringAttr, self.iterator_types)))}
        trait = printer.entries([(key, attrs[key]) for key in _CONTRACTION_TRAIT])
        return f"{trait.lstrip()} {printer.values(self.operands)}"

    @classmethod
    def parse_type_list(cls, state: OpState, *types: Type) -> None:
        """A third type, for `acc`, is allowed and ignored."""
        if len(types) < 2:
            raise state.error("requires two types")
        state.types.update(lhs=types[:1], rhs=types[1:2])

    def print_type_list(self, printer: Printer) -> str:
        return printer.types_of([self.lhs, self.rhs])

    def verify(self) -> None:
        lhs = self.lhs.type
        if lhs.element is not self.rhs.type.element:
            raise self.error("failed to verify that lhs and rhs have same element type")
        check_same_element(self, self.acc, "third operand acc")
        if isinstance(lhs.element, IntegerType) and not lhs.element.is_signless:
            raise self.error("only supports signless integer types")
        self._verify_maps()
        self._verify_shapes()
        if not can_combine(self.kind, element_type(self.result.type)):
            raise self.error("unsupported contraction type")

    def _verify_maps(self) -> None:
        if len(self.indexing_maps) != 3:
            raise self.error("expected an indexing map for each vector operand")
        for index, (map, type) in enumerate(zip(self.indexing_maps, self.operand_types, strict=True)):
            expected = f"expected indexing map {index} to"
            if map.num_symbols:
                raise self.error(f"{expected} have no symbols")
            if map.num_dims != len(self.iterator_types):
                raise self.error(f"{expected} have {len(self.iterator_types)} number of inputs")
            if len(map.results) != len(dims_of(type)):
                raise self.error(f"{expected} have {len(dims_of(type))} number of outputs")
            if not map.is_projected_permutation:
                raise self.error(f"{expected} be a projected permutation of its inputs")

    def _verify_shapes(self) -> None:
        lhs_map, rhs_map, acc_map = self.indexing_maps
        lhs = dict(zip(lhs_map.dim_positions, self.lhs.type.shape, strict=True))
        rhs = dict(zip(rhs_map.dim_positions, self.rhs.type.shape, strict=True))
        shared = {dim: kind for dim, kind in enumerate(self.iterator_types) if dim in lhs and dim in rhs}
        if "reduction" not in shared.values():
            raise self.error("expected at least one contracting dimension pair")
        for iterator, role in (("reduction", "contracting"), ("parallel", "batch")):
            if any(kind == iterator and lhs[dim] != rhs[dim] for dim, kind in shared.items()):
                raise self.error(f"invalid {role} dimension map")
        kept = [dim for dim in lhs | rhs if dim not in shared or shared[dim] == "parallel"]
        is_vector = [isinstance(type, VectorType) for type in (self.acc.type, self.result.type)]
        if any(is_vector) if not kept else not all(is_vector):
            raise self.error("invalid accumulator/result vector shape")
        if len(lhs | rhs) != len(self.iterator_types):
            raise self.error("expected all dimensions to be either a LHS or a RHS dimension")
        dims = self.iteration_dims
        wanted = vector_or_scalar(element_type(self.result.type), [dims[dim or 0] for dim in acc_map.dim_positions])
        if any(getattr(t, "shape", ()) != getattr(wanted, "shape", ()) for t in (self.acc.type, self.result.type)):
            raise self.error(f"invalid accumulator/result vector shape, expected: '{wanted}'")


def _iterator(state: OpState, attr: Attribute) -> str:
    name = attr.value if isinstance(attr, StringAttr) else str(attr)
    if name not in _ITERATORS:
        raise state.error(f"unexpected iterator_type ({name})")
    return name


class OuterProductOp(Pure, Maskable, name="vector.outerproduct"):
    """Each element of `lhs` times `rhs`, which is a vector or a scalar, combined with `acc`."""

    lhs: Operand[Vector]
    rhs: Operand
    acc: OptionalOperand[Vector] = optional()
    kind: Attr[CombiningKind] = default("add")
    result: Result[Vector]
    syntax = "custom<some_values> custom<attributes> `:` custom<type_list>"

    @property
    def mask_type(self) -> VectorType:
        return self.result.type.replace(element=I1)

    @classmethod
    def parse_some_values(cls, state: OpState, *refs: Any) -> None:
        if len(refs) < 2:
            raise state.error("expected at least 2 operands")
        state.operands.update(lhs=refs[:1], rhs=refs[1:2], acc=refs[2:])

    def print_some_values(self, printer: Printer) -> str:
        return printer.values(self.operands)

    @classmethod
    def parse_attributes(cls, state: OpState, attrs: DictionaryAttr | None) -> None:
        state.attrs.update(attrs.entries if attrs else ())

    def print_attributes(self, printer: Printer) -> str:
        return (printer.entries(sorted(self.attrs.items())) if self.acc else "").lstrip()

    @classmethod
    def parse_type_list(cls, state: OpState, *types: Type) -> None:
        if len(types) != 2:
            raise state.error("requires two types")
        lhs, rhs = types
        if not isinstance(lhs, VectorType) or not lhs.rank:
            raise state.error("expected vector type for operand #1")
        result = vector_type(lhs.element, dims_of(lhs)[:1] + dims_of(rhs)[:1])
        state.types.update(lhs=(lhs,), rhs=(rhs,), acc=(result,) * len(state.operands["acc"]), result=(result,))

    def print_type_list(self, printer: Printer) -> str:
        return printer.types_of([self.lhs, self.rhs])

    def verify(self) -> None:
        check_same_element(self, self.lhs, "lhs operand")
        check_same_element(self, self.rhs, "rhs operand")
        lhs, rhs, result = self.lhs.type, self.rhs.type, self.result.type
        factors = [lhs, rhs] if isinstance(rhs, VectorType) else [lhs]
        for number, factor in enumerate(factors, 1):
            if factor.rank != 1:
                raise self.error(f"expected 1-d vector for operand #{number}")
        if result.rank != len(factors):
            raise self.error(f"expected {len(factors)}-d vector result")
        for number, factor in enumerate(factors, 1):
            if factor.shape[0] != result.shape[number - 1]:
                raise self.error(f"expected #{number} operand dim to match result dim #{number}")
        if lhs.is_scalable and not factors[-1].is_scalable:
            raise self.error("expected either both or only #2 operand dim to be scalable")
        if self.acc and self.acc.type is not result:
            raise self.error("expected operand #3 of same type as result type")
        if not can_combine(self.kind, result.element):
            raise self.error("unsupported outerproduct type")


_FMA_TYPES = "all of {lhs, rhs, acc, result} have same type"


class FMAOp(Pure, Elementwise, name="vector.fma"):
    """`lhs * rhs + acc`, rounded once."""

    lhs: Operand[FloatVector]
    rhs: Operand[FloatVector] = same_type_as("lhs", _FMA_TYPES)
    acc: Operand[FloatVector] = same_type_as("lhs", _FMA_TYPES)
    result: Result[FloatVector] = same_type_as("lhs", _FMA_TYPES)
    syntax = "$lhs `,` $rhs `,` $acc attr-dict `:` type($lhs)"


class ReductionOp(Pure, Maskable, name="vector.reduction"):
    """The elements of a vector of rank one, and `acc`, combined by `kind`."""

    kind: Attr[CombiningKind]
    vector: Operand[VectorType]
    acc: OptionalOperand = same_type_as("dest", "dest and acc have the same type")
    fastmath: Attr[FastMath] = default("none")
    dest: Result
    syntax = f"$kind `,` $vector (`,` $acc^)? {FASTMATH} attr-dict `:` type($vector) `into` type($dest)"

    @property
    def mask_type(self) -> VectorType:
        return self.vector.type.replace(element=I1)

    def verify(self) -> None:
        check_same_element(self, self.vector, "source operand")
        if self.vector.type.rank > 1:
            raise self.error(f"unsupported reduction rank: {self.vector.type.rank}")
        if not can_combine(self.kind, self.dest.type):
            raise self.error(f"unsupported reduction type '{self.dest.type}' for kind '{self.kind}'")


class MultiDimReductionOp(Pure, Maskable, name="vector.multi_reduction"):
    """`acc` combined by `kind` with `source` along `reduction_dims`."""

    kind: Attr[CombiningKind]
    source: Operand[Vector]
    acc: Operand
    reduction_dims: Attr[I64Array]
    dest: Result = same_type_as("acc", "all of {dest, acc} have same type")
    syntax = "$kind `,` $source `,` $acc attr-dict $reduction_dims `:` type($source) `to` type($dest)"

    @property
    def mask_type(self) -> VectorType:
        return self.source.type.replace(element=I1)

    def verify(self) -> None:
        check_same_element(self, self.source, "source operand")
        source = self.source.type
        kept = [dim for index, dim in enumerate(dims_of(source)) if index not in self.reduction_dims]
        if self.dest.type is not vector_or_scalar(source.element, kept):
            raise self.error(f"destination type '{self.dest.type}' is incompatible with source type '{source}'")


class ScanOp(Pure, name="vector.scan"):
    """The running reduction along one dimension, and its last value."""

    kind: Attr[CombiningKind]
    source: Operand[Vector]
    initial_value: Operand[VectorType]
    reduction_dim: Attr[Int64]
    inclusive: Attr[Boolean]
    dest: Result[Vector] = same_type_as("source")
    accumulated_value: Result[VectorType] = same_type_as("initial_value")
    syntax = "$kind `,` $source `,` $initial_value attr-dict `:` type($source) `,` type($initial_value)"

    def result_names(self) -> Sequence[str]:
        return ("dest", "accumulated_value")

    def verify(self) -> None:
        source, initial, dim = self.source.type, self.initial_value.type, self.reduction_dim
        if not 0 <= dim < source.rank:
            raise self.error(f"reduction dimension {dim} has to be less than {source.rank}")
        if initial.rank != source.rank - 1:
            raise self.error(f"initial value rank {initial.rank} has to be equal to {source.rank - 1}")
        if initial.shape != source.shape[:dim] + source.shape[dim + 1 :]:
            raise self.error("incompatible input/initial value shapes")
        if not can_combine(self.kind, source.element):
            raise self.error(f"unsupported reduction type '{source.element}' for kind '{self.kind}'")
