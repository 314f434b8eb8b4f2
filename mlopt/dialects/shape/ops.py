"""The ops of the shape dialect.

A shape is a `!shape.shape` or an extent tensor, and a size a `!shape.size` or an index. Only the dialect's own
types can hold an error.
"""

from collections.abc import Sequence
from typing import Annotated, Self

from mlopt.interfaces import (
    CastLike,
    Commutative,
    ConstantLike,
    HasParent,
    HasPreconditions,
    Pure,
    RegionBranch,
    SingleBlock,
    is_within,
)
from mlopt.interfaces.control_flow import Yielding
from mlopt.interfaces.effects import Unspeculatable
from mlopt.ir import (
    DYNAMIC,
    INDEX,
    ArrayAttr,
    Attribute,
    DenseElementsAttr,
    IntegerAttr,
    OpaqueType,
    RankedTensorType,
    RankedType,
    Region,
    ShapedType,
    TensorType,
    Type,
    compatible_shapes,
)
from mlopt.ods import (
    Attr,
    AttrKind,
    Body,
    Bool,
    Boolean,
    Constraint,
    IndexInt,
    Op,
    Operand,
    Operands,
    OptionalAttr,
    Result,
    Results,
    String,
    exactly,
    optional,
    region,
)
from mlopt.ods.invariants import incompatible_result
from mlopt.syntax import OpState, Printer

SHAPE = OpaqueType("shape.shape")
SIZE = OpaqueType("shape.size")
VALUE_SHAPE = OpaqueType("shape.value_shape")
WITNESS = OpaqueType("shape.witness")


def extent_tensor(rank: int = DYNAMIC) -> RankedTensorType:
    return RankedTensorType(INDEX, (rank,))


def is_extent_tensor(type: Type) -> bool:
    return isinstance(type, RankedTensorType) and type.rank == 1 and type.element is INDEX


def extents_attr(extents: Sequence[int]) -> DenseElementsAttr:
    return DenseElementsAttr.of_bits(extent_tensor(len(extents)), extents)


Shape = Annotated[Type, Constraint("shape or extent tensor", lambda type: type is SHAPE or is_extent_tensor(type))]
Size = Annotated[Type, Constraint("size or index", lambda type: type in (SIZE, INDEX))]
ExtentTensor = Annotated[RankedTensorType, Constraint("1D tensor of index values", is_extent_tensor)]
OwnShape = Annotated[OpaqueType, exactly(SHAPE, "")]
OwnSize = Annotated[OpaqueType, exactly(SIZE, "")]
Witness = Annotated[OpaqueType, exactly(WITNESS, "")]
HasShape = Annotated[
    Type, Constraint("shaped of any type values or ", lambda type: isinstance(type, ShapedType) or type is VALUE_SHAPE)
]
IndexTensor = Annotated[
    Type, Constraint("tensor of index values", lambda type: isinstance(type, TensorType) and type.element is INDEX)
]
Extents = Annotated[
    DenseElementsAttr,
    AttrKind("index elements attribute", lambda a: isinstance(a, DenseElementsAttr) and a.type.element is INDEX),
]


class PropagatesErrors(Op):
    """If an operand can hold an error, so can the result."""

    def verify(self) -> None:
        result = self.result_types[0]
        if result not in (SHAPE, SIZE) and any(type in (SHAPE, SIZE, VALUE_SHAPE) for type in self.operand_types):
            raise self.error(
                "if at least one of the operands can hold error values then the result must be of type "
                f"`{'size' if result is INDEX else 'shape'}` to propagate them"
            )


class ConstShapeOp(ConstantLike, Pure, name="shape.const_shape"):
    """The extents that `shape` holds."""

    shape: Attr[Extents]
    result: Result[Shape]
    grammar = "extents: ATTR\n"
    syntax = "` ` `` attr-dict `` custom<extents>($shape) `:` type($result)"

    @classmethod
    def of(cls, extents: Sequence[int], type: Type | None = None) -> Self:
        return cls(shape=extents_attr(extents), result=type or extent_tensor(len(extents)))

    @property
    def constant(self) -> Attribute:
        return self.shape

    @classmethod
    def parse_extents(cls, state: OpState, field: str, attr: Attribute) -> None:
        items = attr.elements if isinstance(attr, ArrayAttr) else (attr,)
        extents = [item.value for item in items if isinstance(item, IntegerAttr)]
        if not isinstance(attr, ArrayAttr) or len(extents) != len(items):
            raise state.error("expected an array of integers")
        state.set(field, extents_attr(extents))

    def print_extents(self, printer: Printer, field: str) -> str:
        return str(self.shape.integers())

    def verify(self) -> None:
        inferred = extent_tensor(self.shape.type.num_elements)
        if self.result.type not in (SHAPE, inferred):
            raise incompatible_result(self, [inferred])


class ConstSizeOp(ConstantLike, Pure, name="shape.const_size"):
    """The size `value`."""

    value: Attr[IndexInt]
    result: Result[OwnSize] = optional()
    syntax = "$value attr-dict"

    def result_names(self) -> Sequence[str]:
        return (f"c{self.value}",)


class ConstWitnessOp(ConstantLike, Pure, name="shape.const_witness"):
    """A witness that is known to pass, or to fail."""

    passing: Attr[Boolean]
    result: Result[Witness] = optional()
    syntax = "$passing attr-dict"

    @property
    def constant(self) -> Attribute:
        return self.attrs["passing"]


class ShapeOfOp(Pure, PropagatesErrors, name="shape.shape_of"):
    """The extents of `arg`."""

    arg: Operand[HasShape]
    result: Result[Shape]
    syntax = "$arg attr-dict `:` type($arg) `->` type($result)"

    def verify(self) -> None:
        arg, result = self.arg.type, self.result.type
        inferred = extent_tensor(arg.rank if isinstance(arg, RankedType) else DYNAMIC)
        if result is not SHAPE and not compatible_shapes([result, inferred]):
            raise incompatible_result(self, [inferred])


class ToExtentTensorOp(CastLike, Pure, HasPreconditions, name="shape.to_extent_tensor"):
    """A shape as a tensor of indices."""

    input: Operand[Shape]
    result: Result[IndexTensor]
    syntax = "$input attr-dict `:` type($input) `->` type($result)"

    @classmethod
    def can_cast(cls, source: Type, target: Type) -> bool:
        return source is SHAPE or compatible_shapes([source, target])

    @property
    def preconditions_hold(self) -> bool:
        return self.input.type is self.result.type


class FromExtentTensorOp(Pure, name="shape.from_extent_tensor"):
    """A tensor of indices as a shape."""

    input: Operand[ExtentTensor]
    result: Result[OwnShape] = optional()
    syntax = "$input attr-dict `:` type($input)"


class RankOp(Pure, PropagatesErrors, name="shape.rank"):
    """The number of extents in `shape`."""

    shape: Operand[Shape]
    rank: Result[Size]
    syntax = "$shape attr-dict `:` type($shape) `->` type($rank)"


class NumElementsOp(Pure, PropagatesErrors, name="shape.num_elements"):
    """The product of the extents."""

    shape: Operand[Shape]
    result: Result[Size]
    syntax = "$shape attr-dict `:` type($shape) `->` type($result)"


class GetExtentOp(Pure, PropagatesErrors, HasPreconditions, name="shape.get_extent"):
    """Extent number `dim` of `shape`."""

    shape: Operand[Shape]
    dim: Operand[Size]
    extent: Result[Size]
    syntax = "$shape `,` $dim attr-dict `:` type($shape) `,` type($dim) `->` type($extent)"

    @property
    def preconditions_hold(self) -> bool:
        return is_extent_tensor(self.shape.type) and is_within(self.dim, self.shape.shape[0])


class DimOp(Pure, HasPreconditions, name="shape.dim"):
    """The size of dimension `index` of `value`."""

    value: Operand[ShapedType]
    index: Operand[Size]
    extent: Result[Size]
    syntax = "$value `,` $index attr-dict `:` type($value) `,` type($index) `->` type($extent)"

    @property
    def preconditions_hold(self) -> bool:
        return isinstance(type := self.value.type, RankedType) and is_within(self.index, type.rank)


class AnyOp(Commutative, Pure, name="shape.any"):
    """Any one of several shapes that are meant to be equal."""

    inputs: Operands[Shape]
    result: Result[Shape]
    syntax = "$inputs attr-dict `:` type($inputs) `->` type($result)"


class ShapesOp(Commutative):
    """A function of any number of shapes."""

    shapes: Operands[Shape]
    syntax = "$shapes attr-dict `:` type($shapes)"


class BroadcastOp(ShapesOp, Pure, PropagatesErrors, HasPreconditions, name="shape.broadcast"):
    """The shape that all of `shapes` broadcast to."""

    message: OptionalAttr[String] = optional(name="error")
    result: Result[Shape]
    syntax = "$shapes attr-dict `:` type($shapes) `->` type($result)"

    @property
    def preconditions_hold(self) -> bool:
        return len(set(self.shapes)) < 2


class ShapeEqOp(ShapesOp, Pure, name="shape.shape_eq"):
    """Whether all the shapes are equal."""

    result: Result[Bool] = optional()


class IsBroadcastableOp(ShapesOp, name="shape.is_broadcastable"):
    """Whether the shapes broadcast to a common one."""

    result: Result[Bool] = optional()


class CstrEqOp(ShapesOp, name="shape.cstr_eq"):
    """A witness that passes if all the shapes are equal."""

    result: Result[Witness] = optional()


class CstrBroadcastableOp(ShapesOp, name="shape.cstr_broadcastable"):
    """A witness that passes if the shapes broadcast to a common one."""

    result: Result[Witness] = optional()

    def verify(self) -> None:
        if len(self.shapes) < 2:
            raise self.error("required at least 2 input shapes")


class CstrRequireOp(Op, name="shape.cstr_require"):
    """A witness that passes if `pred` is true."""

    pred: Operand[Bool]
    msg: Attr[String]
    result: Result[Witness] = optional()
    syntax = "$pred `,` $msg attr-dict"


class AssumingAllOp(Commutative, Pure, name="shape.assuming_all"):
    """Passes if all its inputs do."""

    inputs: Operands[Witness]
    result: Result[Witness] = optional()
    syntax = "$inputs attr-dict"

    def verify(self) -> None:
        if not self.operand_uses:
            raise self.error("no operands specified")


class AssumingYieldOp(Pure, Yielding, HasParent, name="shape.assuming_yield"):
    """Ends a `shape.assuming`, with `values` as its results."""

    parents = ("shape.assuming",)


class AssumingOp(SingleBlock, RegionBranch, Unspeculatable, name="shape.assuming"):
    """Runs its region once, and may rely there on the constraints behind `witness`."""

    witness: Operand[Witness]
    do_region: Body = region(blocks=1, header=False)
    outputs: Results
    syntax = "$witness (custom<arrow_types>($outputs)^)? $do_region attr-dict"
    implicit_terminator = AssumingYieldOp

    def targets(self, source: Region | None) -> Sequence[Region | None]:
        return (None,) if source else (self.do_region,)

    @classmethod
    def parse_arrow_types(cls, state: OpState, field: str, *types: Type) -> None:
        state.types[field] = types

    def print_arrow_types(self, printer: Printer, field: str) -> str:
        return f"-> ({printer.types_of(self.outputs)})"

    @classmethod
    def finish_parse(cls, state: OpState) -> None:
        state.fill_empty_regions()
