"""A plug-in with a type that bufferizes like a tensor, and an attribute.

mlopt --load-plugin=examples/image.py examples/image.mlir --bufferize-pipeline --plan-memory --verify-semantics
"""

from collections.abc import Iterator, Sequence
from typing import Literal

from mlopt.dialects.arith import ops as arith
from mlopt.dialects.memref import ops as memref
from mlopt.ir import F32, FloatAttr, MemRefType, RankedTensorType, Value
from mlopt.plugin import Attr, AttrDef, NoEffects, Operand, Result, TensorLikeType, TypeDef, derived, same_type_as
from mlopt.plugin.bufferize import Access, Alias, BufferBuilder, Context, Model, bufferizable
from mlopt.plugin.semantics import Data, Machine, computed, semantics


class PlaneType(TypeDef, TensorLikeType, name="image.plane"):
    """Grey pixels: `!image.plane<4, 6>`."""

    height: int
    width: int
    syntax = "`<` $height `,` $width `>`"

    def verify(self) -> None:
        if min(self.height, self.width) < 1:
            raise ValueError("a plane needs at least one pixel")

    def buffer_type(self) -> MemRefType:
        return MemRefType(F32, (self.height, self.width))


class DotAttr(AttrDef, name="image.dot"):
    """A pixel and its colour: `#image.dot<row = 1, column = 2, ink = white>`."""

    row: int
    column: int
    ink: Literal["black", "white"] = "black"
    syntax = "`<` struct(params) `>`"


class PaintOp(NoEffects, name="image.paint"):
    """`plane` with one more dot."""

    plane: Operand[PlaneType]
    dot: Attr[DotAttr]
    result: Result[PlaneType] = same_type_as("plane")
    syntax = "$dot `on` $plane attr-dict `:` type($plane)"

    def verify(self) -> None:
        if self.dot.row not in range(self.plane.type.height) or self.dot.column not in range(self.plane.type.width):
            raise self.error("paints outside the plane")


class FromTensorOp(NoEffects, name="image.from_tensor"):
    """A plane with these `pixels`."""

    pixels: Operand[RankedTensorType] = derived(
        lambda plane: RankedTensorType(F32, (plane.height, plane.width)), "result"
    )
    result: Result[PlaneType]
    syntax = "$pixels attr-dict `:` type($result)"


@semantics
def paint(op: PaintOp, run: Machine) -> Data:
    plane = run.data(op.plane)
    pixels = plane.array.copy()
    pixels[op.dot.row, op.dot.column] = op.dot.ink == "white"
    return computed(pixels, [plane])


@semantics
def from_tensor(op: FromTensorOp, run: Machine) -> Data:
    return run.data(op.pixels)


@bufferizable
class PaintModel(Model[PaintOp]):
    def accesses(self, op: PaintOp, context: Context) -> Iterator[Access]:
        yield Access(op.use(PaintOp.plane), reads=True, writes=True, aliases=[Alias(op.result)])

    def bufferize(self, op: PaintOp, builder: BufferBuilder) -> Sequence[Value]:
        buffer = builder.buffer_of(op.plane)
        ink = builder.value(arith.ConstantOp(value=FloatAttr.of(float(op.dot.ink == "white"), F32)))
        indices = [arith.index_value(builder, at) for at in (op.dot.row, op.dot.column)]
        builder.add(memref.StoreOp(value=ink, memref=buffer, indices=indices))
        return [buffer]


@bufferizable
class FromTensorModel(Model[FromTensorOp]):
    """The tensor may have any layout and a plane has none, so this copies."""

    def bufferize(self, op: FromTensorOp, builder: BufferBuilder) -> Sequence[Value]:
        buffer = builder.allocate(op.result.type.buffer_type(), [])
        builder.copy(builder.buffer_of(op.pixels), buffer, "image.from_tensor copies its pixels")
        return [buffer]
