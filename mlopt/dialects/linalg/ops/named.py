"""Named ops, whose payload follows from their name and types, and those of them that work element by element."""

from collections.abc import Sequence
from typing import Annotated, ClassVar, Self

from mlopt.dialects.linalg.ops.generic import IndexingMaps
from mlopt.dialects.linalg.ops.indexing import Maps, payload_type, shape_of
from mlopt.dialects.linalg.ops.payloads import ARITY, BINARY, UNARY, PayloadBuilder, PayloadError
from mlopt.dialects.linalg.ops.structured import (
    INS,
    OUTS,
    Iterators,
    SegmentedOp,
    YieldOp,
    add_attrs,
    iterators_writing,
    tensor_types,
)
from mlopt.interfaces.copy_reasons import CopyLike
from mlopt.interfaces.destinations import FillLike
from mlopt.ir import (
    F64,
    I32,
    INDEX,
    UNKNOWN_LOCATION,
    AffineMap,
    ArrayAttr,
    Attribute,
    Block,
    DictionaryAttr,
    EnumAttr,
    FloatAttr,
    IntegerAttr,
    Location,
    Region,
    ShapedType,
    Type,
    Value,
    element_type,
    types_of,
)
from mlopt.limits import temporary_cache
from mlopt.ods import Attr, OptionalAttr, optional
from mlopt.ods.attr_kinds import dialect_enum
from mlopt.ods.op import deferred_family
from mlopt.syntax import OpState, Printer

Attrs = dict[str, Attribute]

MEMOIZED_MAPS = "linalg.memoized_indexing_maps"
"""mlir-opt shows the maps of some named ops under this key in the generic form. They are never read from it."""

NAMED_SYNTAX = f"custom<shown_attrs> ({INS})? ({OUTS} custom<trailing_attrs>)? custom<tensor_results>"

TypeFunction = Annotated[
    str, dialect_enum("linalg.type_fn", "::mlir::linalg::TypeFn", ("cast_signed", "cast_unsigned"))
]
_KIND = dialect_enum("linalg.elementwise_kind", "::mlir::linalg::ElementwiseKind", tuple(ARITY))
ElementwiseKind = Annotated[str, _KIND._replace(spelling=None)]
dialect_enum("linalg.unary_fn", "::mlir::linalg::UnaryFn", tuple(UNARY))
dialect_enum("linalg.binary_fn", "::mlir::linalg::BinaryFn", tuple(BINARY))


def casts_unsigned(attrs: Attrs) -> bool:
    return attrs.get("cast") is EnumAttr("linalg.type_fn", "cast_unsigned")


class NamedOp(SegmentedOp):
    """Holds a payload like any structured op, though its custom form does not show it."""

    syntax = NAMED_SYNTAX
    hidden_attrs: ClassVar[tuple[str, ...]] = (MEMOIZED_MAPS,)

    @classmethod
    def num_inputs(cls, attrs: Attrs) -> int:
        return 1

    @classmethod
    def compute(cls, builder: PayloadBuilder, args: Sequence[Value], attrs: Attrs) -> Value:
        """Build what the payload yields."""
        raise NotImplementedError

    @classmethod
    def implied_attrs(cls, types: Sequence[Type], attrs: Attrs) -> Attrs:
        """The attributes that the custom form leaves out."""
        return {}

    @classmethod
    def make_body(cls, types: Sequence[Type], attrs: Attrs, loc: Location) -> Region:
        block = Block(map(payload_type, types))
        result = cls.compute(PayloadBuilder(block, loc), block.args, attrs)
        block.insert(YieldOp.create((result,), loc=loc))
        return Region(block)

    @classmethod
    def over(cls, inputs: Sequence[Value], init: Value) -> Self:
        types = types_of([*inputs, init])
        body = cls.make_body(types, {}, UNKNOWN_LOCATION)
        attrs = cls.implied_attrs(types, {})
        return cls.create([*inputs, init], tensor_types([init.type]), attrs, [body], segments=(len(inputs), 1))

    @classmethod
    def parse_shown_attrs(cls, state: OpState, *dictionaries: DictionaryAttr | None) -> None:
        add_attrs(state, *dictionaries)

    def print_shown_attrs(self, printer: Printer) -> str:
        return printer.attr_dict(self, self.hidden_attrs).lstrip() if self.attrs else ""

    parse_trailing_attrs = parse_shown_attrs

    def print_trailing_attrs(self, printer: Printer) -> str:
        """Attributes may be written after the operands, but are printed before them."""
        return ""

    @classmethod
    def finish_parse(cls, state: OpState) -> None:
        # A malformed attribute must be refused before the payload and the maps rely on it.
        for field in reversed(cls.definition.attrs):
            state.get(field.name)
        types = [*state.types.get("ins", ()), *state.types.get("outs", ())]
        if len(types) != (wanted := cls.num_inputs(state.attrs) + 1):
            raise state.error(
                f"[parseNamedStructuredOpRegion] ods-gen generated region expects {wanted} args, got {len(types)}"
            )
        try:
            state.regions["body"] = [cls.make_body(types, state.attrs, state.loc)]
        except PayloadError as error:
            raise state.error(str(error)) from None
        state.attrs = cls.implied_attrs(types, state.attrs) | state.attrs


class CustomMapsOp(NamedOp):
    """A named op whose default maps the user may replace."""

    indexing_maps: OptionalAttr[IndexingMaps] = optional()
    hidden_attrs = (MEMOIZED_MAPS, "indexing_maps", "kind")

    @classmethod
    def default_maps(cls, types: Sequence[Type], attrs: Attrs) -> Maps:
        raise NotImplementedError

    @classmethod
    def implied_attrs(cls, types: Sequence[Type], attrs: Attrs) -> Attrs:
        return {"indexing_maps": ArrayAttr(cls.default_maps(types, attrs))}

    @property
    def maps(self) -> Maps:
        return self.indexing_maps or self.default_maps(self.operand_types, self.attrs)

    @property
    def has_default_maps(self) -> bool:
        return self.maps == self.default_maps(self.operand_types, self.attrs)

    @classmethod
    def parse_explicit_maps(cls, state: OpState, maps: Attribute | None) -> None:
        if maps is None:
            return
        if not isinstance(maps, ArrayAttr):
            raise state.error("invalid kind of attribute specified")
        if not all(isinstance(element, AffineMap) for element in maps.elements):
            raise state.error("element of indexing_maps array is not an affine_map")
        state.attrs["indexing_maps"] = maps

    def print_explicit_maps(self, printer: Printer) -> str:
        return "" if self.has_default_maps else f"indexing_maps = {printer.show(ArrayAttr(self.maps))}"


@temporary_cache
def identity_maps(rank: int, count: int) -> Maps:
    return (AffineMap.identity(rank),) * count


class PointwiseOp(NamedOp):
    """Has a parallel loop for each dimension of its init. An input of rank 0 is broadcast."""

    @property
    def maps(self) -> Maps:
        return _pointwise_maps(self.operand_types, self.num_inputs(self.attrs))


@temporary_cache
def _pointwise_maps(types: tuple[Type, ...], num_inputs: int) -> Maps:
    rank = len(shape_of(types[-1])) if types else 0
    maps = tuple(AffineMap.of_dims(rank, range(rank) if shape_of(type) else ()) for type in types)
    return maps if len(maps) == num_inputs + 1 else identity_maps(rank, num_inputs + 1)


class FillOp(PointwiseOp, FillLike, name="linalg.fill"):
    """Sets every element of the init to one scalar."""

    @classmethod
    def of(cls, value: Value, init: Value) -> Self:
        return cls.over([value], init)

    @property
    def value(self) -> Value:
        return self.operand_uses[0].value

    @property
    def init(self) -> Value:
        return self.operand_uses[1].value

    @classmethod
    def compute(cls, builder: PayloadBuilder, args: Sequence[Value], attrs: Attrs) -> Value:
        return builder.cast(args[0], args[1].type)

    def verify(self) -> None:
        if self.segments != (1, 1):
            raise self.loc.error("expected op with 1 input and 1 output")
        if isinstance(self.value.type, ShapedType) and payload_type(self.value.type) is not self.value.type:
            raise self.loc.error("expected op with scalar input")
        if self.value.type is not (element := element_type(self.init.type)):
            raise self.error(
                f"expected fill value type ('{self.value.type}') to match output element type ('{element}')"
            )


class CopyOp(PointwiseOp, CopyLike, name="linalg.copy"):
    """Sets each element of the init to that of the input, cast to its type."""

    cast: OptionalAttr[TypeFunction] = optional()

    @classmethod
    def of(cls, source: Value, init: Value) -> Self:
        return cls.over([source], init)

    @classmethod
    def compute(cls, builder: PayloadBuilder, args: Sequence[Value], attrs: Attrs) -> Value:
        return builder.cast(args[0], args[1].type, casts_unsigned(attrs))


class FunctionOp(PointwiseOp):
    """Applies one scalar function, without casts."""

    function: ClassVar[str]

    @classmethod
    def num_inputs(cls, attrs: Attrs) -> int:
        return ARITY[cls.function]

    @classmethod
    def compute(cls, builder: PayloadBuilder, args: Sequence[Value], attrs: Attrs) -> Value:
        return builder.call(cls.function, *args[:-1])


for _function in ARITY:
    if _function not in ("max_unsigned", "min_unsigned"):
        _summary = f"Sets each element of the init to `{_function}` of the inputs' elements."
        deferred_family(FunctionOp, f"linalg.{_function.removesuffix('_signed')}", function=_function, __doc__=_summary)


class ElementwiseOp(CustomMapsOp, name="linalg.elementwise"):
    """Applies the scalar function `kind`, to operands that its maps may transpose or broadcast."""

    kind: Attr[ElementwiseKind]
    syntax = f"`kind` `` `=` `` custom<function>($kind) custom<explicit_maps> {NAMED_SYNTAX}"

    @classmethod
    def parse_function(cls, state: OpState, field: str, kind: Attribute) -> None:
        if not _KIND.accepts(kind):
            raise state.error("expected ElementwiseKind attribute")
        state.attrs[field] = kind

    def print_function(self, printer: Printer, field: str) -> str:
        return printer.show(self.attrs[field])

    @classmethod
    def num_inputs(cls, attrs: Attrs) -> int:
        return ARITY[_KIND.unwrap(attrs["kind"])]

    @classmethod
    def compute(cls, builder: PayloadBuilder, args: Sequence[Value], attrs: Attrs) -> Value:
        return builder.call(_KIND.unwrap(attrs["kind"]), *args[:-1])

    @classmethod
    def default_maps(cls, types: Sequence[Type], attrs: Attrs) -> Maps:
        return identity_maps(len(shape_of(types[-1])) if types else 0, cls.num_inputs(attrs) + 1)

    @property
    def iterators(self) -> Iterators:
        return iterators_writing(self.default_maps(self.operand_types, self.attrs)[-1])


class FillRng2DOp(NamedOp, name="linalg.fill_rng_2d"):
    """Fills a matrix with numbers between `min` and `max`, from a hash of `seed` and the indices."""

    _MAPS = (*[AffineMap(2, 0, ())] * 3, AffineMap.identity(2))

    @property
    def maps(self) -> Maps:
        return self._MAPS

    @classmethod
    def num_inputs(cls, attrs: Attrs) -> int:
        return 3

    @classmethod
    def implied_attrs(cls, types: Sequence[Type], attrs: Attrs) -> Attrs:
        return {MEMOIZED_MAPS: ArrayAttr(cls._MAPS)}

    @classmethod
    def compute(cls, builder: PayloadBuilder, args: Sequence[Value], attrs: Attrs) -> Value:
        def integer(value: int, type: Type) -> Value:
            return builder.cast(builder.constant(IntegerAttr(value)), type)

        def index(loop: int) -> Value:
            return builder.cast(builder.emit("linalg.index", INDEX, dim=IntegerAttr(loop)), I32)

        low, high, state, out = args
        offset = integer(2**31 - 1, F64)
        column, row = index(1), index(0)
        for position in (row, column):
            state = builder.call("mul", builder.call("add", position, state), integer(1103515245, I32))
            state = builder.call("add", state, integer(12345, I32))
        positive = builder.call("add", offset, builder.cast(state, F64))
        spread = builder.call("sub", high, low)
        scale = builder.call("mul", spread, builder.constant(FloatAttr.of(2.3283064e-10, F64)))
        return builder.cast(builder.call("add", builder.call("mul", positive, scale), low), out.type)
