"""`linalg.generic`, which spells out its maps, iterators and payload."""

from collections.abc import Sequence
from typing import Annotated, Self

from mlopt.dialects.linalg.ops.indexing import Maps
from mlopt.dialects.linalg.ops.structured import (
    INS,
    OUTS,
    IteratorKind,
    Iterators,
    SegmentedOp,
    add_attrs,
    tensor_types,
)
from mlopt.ir import (
    AffineConstant,
    AffineDim,
    AffineMap,
    ArrayAttr,
    Attribute,
    Block,
    DictionaryAttr,
    Region,
    StringAttr,
    Use,
    Value,
    types_of,
)
from mlopt.limits import temporary_cache
from mlopt.ods import Attr, MapList, OptionalAttr, String, optional
from mlopt.ods.attr_kinds import AttrKind, array_kind, dialect_enum, kind_of
from mlopt.syntax import OpState, Printer

_KINDS = ("parallel", "reduction")
_ITERATOR = dialect_enum("linalg.iterator_type", "::mlir::utils::IteratorType", _KINDS)


def _remembering(kind: AttrKind) -> AttrKind:
    """Models repeat a few maps thousands of times, and every analysis asks for them."""
    return kind._replace(accepts=temporary_cache(kind.accepts), unwrap=temporary_cache(kind.unwrap))


IndexingMaps = Annotated[Maps, _remembering(kind_of(MapList))]
IteratorList = Annotated[Iterators, _remembering(array_kind(_ITERATOR, "Iterator type should be an enum."))]

_TRAITS = ("doc", "indexing_maps", "iterator_types", "library_call")


@temporary_cache
def _stored_iterators(written: ArrayAttr) -> ArrayAttr:
    """The custom form has strings where the op stores enumerators."""
    words = [attr.value if isinstance(attr, StringAttr) else str(attr) for attr in written.elements]
    for word in words:
        if word not in _KINDS:
            raise ValueError(f"unexpected iterator_type ({word})")
    return ArrayAttr(tuple(map(_ITERATOR.wrap, words)))


@temporary_cache
def _written_traits(*stored: Attribute | None) -> DictionaryAttr:
    """The custom form of an op that stores these for `_TRAITS`."""
    traits = {key: attr for key, attr in zip(_TRAITS, stored, strict=True) if attr is not None}
    iterators = traits["iterator_types"]
    assert isinstance(iterators, ArrayAttr)
    traits["iterator_types"] = ArrayAttr(tuple(StringAttr(_ITERATOR.unwrap(attr)) for attr in iterators.elements))
    return DictionaryAttr(tuple(traits.items()))


class GenericOp(SegmentedOp, name="linalg.generic"):
    """Runs its payload at each point of a loop nest, on the elements that `indexing_maps` pick."""

    indexing_maps: Attr[IndexingMaps]
    iterator_types: Attr[IteratorList]
    doc: OptionalAttr[String] = optional()
    library_call: OptionalAttr[String] = optional()
    syntax = f"custom<traits> ({INS})? ({OUTS})? custom<extra_attrs> $body custom<tensor_results>"

    @classmethod
    def of(
        cls,
        inputs: Sequence[Value],
        inits: Sequence[Value],
        maps: Sequence[AffineMap],
        iterators: Sequence[IteratorKind],
        payload: Block,
    ) -> Self:
        """`payload` is a detached block, such as `empty_payload` makes."""
        return cls(
            ins=inputs,
            outs=inits,
            result_tensors=tensor_types(types_of(inits)),
            body=Region(payload),
            indexing_maps=tuple(maps),
            iterator_types=tuple(iterators),
        )

    @property
    def maps(self) -> Maps:
        return self.indexing_maps

    def can_be_elementwise(self, read: Use, write: Use) -> bool:
        """Front ends index a dimension of size one with a constant zero."""
        rows = enumerate(zip(self.maps[read.index].results, read.value.shape, strict=True))
        is_aligned = all(at is AffineDim(dim) or (size == 1 and at is AffineConstant(0)) for dim, (at, size) in rows)
        return is_aligned and self.is_elementwise(write, write)

    def make_elementwise(self, read: Use, write: Use) -> None:
        self.indexing_maps = (*self.maps[: read.index], self.maps[write.index], *self.maps[read.index + 1 :])

    @property
    def iterators(self) -> Iterators:
        return self.iterator_types

    def argument_names(self, region: Region) -> Sequence[str]:
        inits = self.num_inits
        return ("in",) * (len(self.operand_uses) - inits) + ("out",) * inits

    @classmethod
    def parse_traits(cls, state: OpState, traits: Attribute, *more: DictionaryAttr | None) -> None:
        if not isinstance(traits, DictionaryAttr):
            raise state.error("invalid kind of attribute specified")
        add_attrs(state, traits, *more)
        written = state.attrs.get("iterator_types")
        if not isinstance(written, ArrayAttr):
            raise state.error('expected "iterator_types" array attribute')
        try:
            state.attrs["iterator_types"] = _stored_iterators(written)
        except ValueError as error:
            raise state.error(str(error)) from None

    def print_traits(self, printer: Printer) -> str:
        return printer.show(_written_traits(*map(self.attrs.get, _TRAITS)))

    @classmethod
    def parse_extra_attrs(cls, state: OpState, extra: DictionaryAttr | None) -> None:
        add_attrs(state, extra)

    def print_extra_attrs(self, printer: Printer) -> str:
        extra = printer.attr_dict(self, _TRAITS)
        return extra and f"attrs = {extra}"
