"""Rewrites of the ops that compute shapes and sizes."""

from collections.abc import Sequence
from itertools import zip_longest
from math import prod

from mlopt.dialects.arith.ops import IndexCastOp
from mlopt.dialects.common.sizes import new_dim
from mlopt.dialects.shape.ops import (
    SHAPE,
    SIZE,
    WITNESS,
    AnyOp,
    AssumingAllOp,
    BroadcastOp,
    ConstShapeOp,
    ConstSizeOp,
    ConstWitnessOp,
    CstrBroadcastableOp,
    DimOp,
    FromExtentTensorOp,
    GetExtentOp,
    IsBroadcastableOp,
    NumElementsOp,
    RankOp,
    ShapeEqOp,
    ShapeOfOp,
    ToExtentTensorOp,
    extent_tensor,
    extents_attr,
    is_extent_tensor,
)
from mlopt.dialects.tensor import ops as tensor
from mlopt.interfaces import constant_int, constant_of
from mlopt.ir import (
    DYNAMIC,
    INDEX,
    Attribute,
    DenseElementsAttr,
    IntegerAttr,
    Operation,
    RankedType,
    TensorType,
    Type,
    Value,
    bool_attr,
    compatible_shapes,
    index_attr,
)
from mlopt.rewrite import Folded, Rewriter, canonicalization, constant_materializer, folder

# A longer splat is not spelt out.
_MAX_RANK = 1 << 16


@constant_materializer("shape")
def materialize(attr: Attribute, type: Type) -> Operation | None:
    if isinstance(attr, DenseElementsAttr) and type in (SHAPE, attr.type):
        return ConstShapeOp(shape=attr, result=type)
    if isinstance(attr, IntegerAttr) and type is SIZE:
        return ConstSizeOp(value=attr.value)
    return ConstWitnessOp(passing=bool(attr.value)) if isinstance(attr, IntegerAttr) and type is WITNESS else None


def constant_extents(shape: Value) -> list[int] | None:
    attr = constant_of(shape)
    return attr.integers() if isinstance(attr, DenseElementsAttr) and attr.type.num_elements <= _MAX_RANK else None


def all_constant_extents(shapes: Sequence[Value]) -> list[list[int]] | None:
    known = [extents for extents in map(constant_extents, shapes) if extents is not None]
    return known if len(known) == len(shapes) else None


def columns(shapes: Sequence[Sequence[int]]) -> list[list[int]]:
    """The extents other than 1 that meet in each dimension when `shapes` are broadcast."""
    aligned = zip_longest(*map(reversed, shapes), fillvalue=1)
    return [[extent for extent in column if extent != 1] for column in aligned][::-1]


def _broadcast(shapes: Sequence[Sequence[int]]) -> list[int] | None:
    met = columns(shapes)
    return None if any(len(set(column)) > 1 for column in met) else [column[0] if column else 1 for column in met]


def _converted(rewriter: Rewriter, shape: Value, type: Type) -> Value:
    """An extent tensor as a value of `type`."""
    if shape.type is type:
        return shape
    return rewriter.value(FromExtentTensorOp(input=shape) if type is SHAPE else tensor.CastOp(source=shape, dest=type))


def _can_convert(source: Type, target: Type) -> bool:
    return source is target or (source is not SHAPE and (target is SHAPE or compatible_shapes([source, target])))


@folder
def any_constant(op: AnyOp) -> Folded:
    """any(..., constant) -> constant"""
    return constant_of(op.inputs[-1]) if op.inputs else None


@folder
def converted_constant(op: ToExtentTensorOp | FromExtentTensorOp) -> Folded:
    """to_extent_tensor(constant) -> constant; to_extent_tensor(t) -> t, if the type stays"""
    extents = constant_extents(op.input)
    if extents is not None:
        return extents_attr(extents)
    return op.input if op.input.type is op.result.type else None


@folder
def measure_constant(op: RankOp | NumElementsOp) -> Folded:
    """rank(constant) -> constant; num_elements(constant) -> constant"""
    extents = constant_extents(op.shape)
    return None if extents is None else index_attr(len(extents) if isinstance(op, RankOp) else prod(extents))


def _extent_at(extents: Sequence[int] | None, dim: Value) -> Folded:
    index = constant_int(dim)
    if extents is None or index is None or not 0 <= index < len(extents) or extents[index] == DYNAMIC:
        return None
    return index_attr(extents[index])


@folder
def constant_extent(op: GetExtentOp) -> Folded:
    """get_extent(constant, constant) -> constant"""
    return _extent_at(constant_extents(op.shape), op.dim)


@folder
def static_dim(op: DimOp) -> Folded:
    """dim(t, constant) -> constant, if the type gives it"""
    type = op.value.type
    return _extent_at(type.shape, op.index) if isinstance(type, RankedType) else None


@folder
def compare_constants(op: ShapeEqOp) -> Folded:
    """shape_eq(constants) -> constant"""
    shapes = all_constant_extents(op.shapes)
    return None if shapes is None else bool_attr(all(shape == shapes[0] for shape in shapes))


@folder
def lone_shape_is_broadcastable(op: IsBroadcastableOp) -> Folded:
    """is_broadcastable(s) -> true"""
    return bool_attr(True) if len(op.shapes) < 2 else None


@folder
def broadcast_constants(op: BroadcastOp) -> Folded:
    """broadcast(s) -> s; broadcast(constants) -> constant"""
    if len(op.shapes) == 1:
        return op.shapes[0] if op.shapes[0].type is op.result.type else None
    shapes = all_constant_extents(op.shapes)
    extents = _broadcast(shapes) if shapes else None
    return None if extents is None else extents_attr(extents)


@canonicalization
def broadcast_concretize_result_type(op: BroadcastOp, rewriter: Rewriter) -> bool:
    """broadcast(a, b) : tensor<?xindex> -> cast(broadcast(a, b)), if the ranks are known"""
    if op.result.type is not extent_tensor() or extent_tensor() in op.operand_types:
        return False
    rank = max((shape.shape[0] for shape in op.shapes), default=0)
    precise = rewriter.value(BroadcastOp(shapes=op.shapes, result=extent_tensor(rank)))
    rewriter.replace(op, _converted(rewriter, precise, op.result.type))
    return True


@canonicalization
def broadcast_fold_constant_operands(op: BroadcastOp, rewriter: Rewriter) -> bool:
    """broadcast(constant, s, constant) -> broadcast(s, constant)"""
    merged: list[int] = []
    others = []
    for shape in op.shapes:
        extents = constant_extents(shape) if shape.defined_by(ConstShapeOp) else None
        if extents is not None and (wider := _broadcast([merged, extents])) is not None:
            merged = wider
        else:
            others.append(shape)
    if len(op.shapes) - len(others) < 2:
        return False
    rewriter.replace(op, BroadcastOp(shapes=[*others, rewriter.value(ConstShapeOp.of(merged))], result=op.result.type))
    return True


@canonicalization
def broadcast_forward_single_operand(op: BroadcastOp, rewriter: Rewriter) -> bool:
    """broadcast(s) -> s, converted to the result's type"""
    if len(op.shapes) != 1 or not _can_convert(op.shapes[0].type, op.result.type):
        return False
    rewriter.replace(op, _converted(rewriter, op.shapes[0], op.result.type))
    return True


def _with_operands(op: Operation, operands: Sequence[Value], rewriter: Rewriter) -> bool:
    if operands == op.operands:
        return False
    if isinstance(op, CstrBroadcastableOp) and len(operands) < 2:
        rewriter.replace(op, ConstWitnessOp(passing=True))
    else:
        rewriter.replace(op, op.rebuild(operands, op.result_types))
    return True


@canonicalization
def drop_extent_tensor_casts(op: BroadcastOp | CstrBroadcastableOp, rewriter: Rewriter) -> bool:
    """broadcast(cast(s)) -> broadcast(s), if the cast forgets the rank"""

    def bypass(shape: Value) -> Value:
        cast = shape.defined_by(tensor.CastOp)
        return cast.source if cast and shape.type is extent_tensor() and is_extent_tensor(cast.source.type) else shape

    return _with_operands(op, list(map(bypass, op.shapes)), rewriter)


@canonicalization
def remove_duplicate_operands(
    op: BroadcastOp | CstrBroadcastableOp | IsBroadcastableOp | AssumingAllOp, rewriter: Rewriter
) -> bool:
    """broadcast(a, b, a) -> broadcast(a, b)"""
    return _with_operands(op, list(dict.fromkeys(op.operands)), rewriter)


@canonicalization
def remove_empty_shape_operands(op: BroadcastOp | CstrBroadcastableOp, rewriter: Rewriter) -> bool:
    """broadcast(a, [], b) -> broadcast(a, b)"""
    kept = [shape for shape in op.shapes if shape.type is not extent_tensor(0) and constant_extents(shape) != []]
    return _with_operands(op, kept or op.shapes[:1], rewriter)


@canonicalization
def rank_of_shape_of(op: RankOp, rewriter: Rewriter) -> bool:
    """rank(shape_of(t)) -> constant, if t is ranked"""
    producer = op.shape.defined_by(ShapeOfOp)
    if producer is None or not isinstance(type := producer.arg.type, RankedType):
        return False
    rewriter.replace(op, rewriter.constant(index_attr(type.rank), op.rank.type, "shape"))
    return True


@canonicalization
def shape_of_from_reshape(op: ShapeOfOp, rewriter: Rewriter) -> bool:
    """shape_of(reshape(t, s)) -> s"""
    reshape, type = op.arg.defined_by(tensor.ReshapeOp), op.result.type
    if reshape is None or type is SHAPE or not compatible_shapes([reshape.shape.type, type]):
        return False
    shape: Value = reshape.shape
    if reshape.shape.type.element is not INDEX:
        shape = rewriter.value(IndexCastOp(source=shape, result=shape.type.replace(element=INDEX)))
    rewriter.replace(op, _converted(rewriter, shape, type))
    return True


@canonicalization
def shape_of_op_to_const_shape_op(op: ShapeOfOp, rewriter: Rewriter) -> bool:
    """shape_of(t) -> constant, if t has a static shape"""
    arg, type = op.arg.type, op.result.type
    if not isinstance(arg, RankedType) or not arg.has_static_shape or getattr(arg, "is_scalable", False):
        return False
    constant = rewriter.value(ConstShapeOp.of(arg.shape, type if type is SHAPE else None))
    rewriter.replace(op, _converted(rewriter, constant, type))
    return True


@canonicalization
def cast_of_shape(op: tensor.CastOp, rewriter: Rewriter) -> bool:
    """cast(shape_of(t)) -> shape_of(t), if t is ranked"""
    producer, type = op.source.defined_by(ShapeOfOp), op.dest.type
    if producer is None or not isinstance(arg := producer.arg.type, RankedType):
        return False
    if type not in (extent_tensor(), extent_tensor(arg.rank)):
        return False
    rewriter.replace(op, ShapeOfOp(arg=producer.arg, result=type))
    return True


@canonicalization
def extract_from_shape_of_extent_tensor(op: tensor.ExtractOp, rewriter: Rewriter) -> bool:
    """extract(shape_of(t), i) -> dim(t, i)"""
    producer = op.tensor.defined_by(ShapeOfOp)
    if producer is None or not isinstance(producer.arg.type, TensorType) or getattr(producer.arg.type, "rank", 1) == 0:
        return False
    rewriter.replace(op, new_dim(rewriter, producer.arg, op.indices[0]))
    return True
