"""Folds and patterns for the ops that create tensors or touch single elements."""

from mlopt.dialects.arith.ops import IndexCastOp
from mlopt.dialects.common.casts import replace_with_cast
from mlopt.dialects.common.patterns.constants import with_constant_sizes
from mlopt.dialects.tensor.ops import CastOp, EmptyOp, ExtractOp, FromElementsOp, GenerateOp, InsertOp, SplatOp
from mlopt.interfaces import constant_int, constant_of, is_effect_free
from mlopt.ir import (
    ArrayAttr,
    Attribute,
    ComplexType,
    DenseElementsAttr,
    FloatAttr,
    FloatType,
    IndexType,
    IntegerAttr,
    IntegerType,
    Operation,
    RankedTensorType,
    Type,
    Value,
)
from mlopt.ir.layouts import row_major_position
from mlopt.ir.operation import CloneMap
from mlopt.rewrite import Folded, Rewriter, canonicalization, constant_materializer, folder, materialize_constant


@constant_materializer("tensor")
def materialize(attr: Attribute, type: Type) -> Operation | None:
    return materialize_constant("complex", attr, type) if isinstance(type, ComplexType) else None


def splat_of(value: Value) -> DenseElementsAttr | None:
    constant = constant_of(value)
    return constant if isinstance(constant, DenseElementsAttr) and constant.is_splat else None


def resized_splat(value: Value, type: Type) -> Attribute | None:
    """The constant that any selection from `value` is, if `value` is a splat and `type` is static."""
    splat = splat_of(value)
    return splat.replace(type=type) if splat and isinstance(type, RankedTensorType) and type.has_static_shape else None


@folder
def fold_extract(op: ExtractOp) -> Folded:
    tensor, indices = op.tensor, op.indices
    if splat := splat_of(tensor):
        return splat.at(0)
    if isinstance(tensor.op, InsertOp):
        wanted, written = (list(map(constant_int, values)) for values in (indices, tensor.op.indices))
        return tensor.op.scalar if None not in wanted and wanted == written else None
    if (position := row_major_position(map(constant_int, indices), tensor.type.shape)) is None:
        return None
    if isinstance(tensor.op, FromElementsOp):
        return tensor.op.operand_uses[position].value
    constant = constant_of(tensor)
    return constant.at(position) if isinstance(constant, DenseElementsAttr) else None


@canonicalization
def extract_from_tensor_cast(op: ExtractOp, rewriter: Rewriter) -> bool:
    """extract(cast(t), i) -> extract(t, i)"""
    cast = op.tensor.defined_by(CastOp)
    if cast is None or not cast.source.type.has_rank:
        return False
    rewriter.replace(op, ExtractOp(tensor=cast.source, indices=op.indices))
    return True


@canonicalization
def extract_element_from_index_cast(op: ExtractOp, rewriter: Rewriter) -> bool:
    """extract(index_cast(t), i) -> index_cast(extract(t, i))"""
    cast = op.tensor.defined_by(IndexCastOp)
    if cast is None or not isinstance(cast.source.type, RankedTensorType):
        return False
    element = rewriter.value(ExtractOp(tensor=cast.source, indices=op.indices))
    rewriter.replace(op, IndexCastOp(source=element, result=op.result.type))
    return True


@canonicalization
def extract_from_tensor_generate(op: ExtractOp, rewriter: Rewriter) -> bool:
    """extract(generate(f), i) -> f(i), unless f reads memory, which may have changed since"""
    generate = op.tensor.defined_by(GenerateOp)
    if generate is None or not is_effect_free(generate):
        return False
    block = generate.body.entry
    mapping: CloneMap = dict(zip(block.args, op.indices, strict=True))
    *body, terminator = block
    for nested in body:
        rewriter.add(nested.clone(mapping))
    (element,) = terminator.operands
    rewriter.replace(op, mapping.get(element, element))
    return True


@folder
def fold_insert(op: InsertOp) -> Folded:
    splat = splat_of(op.dest)
    return splat if splat and splat.at(0) is constant_of(op.scalar) else None


@folder
def fold_from_elements(op: FromElementsOp) -> Folded:
    constants = []
    for use in op.operand_uses:
        if not isinstance(constant := constant_of(use.value), IntegerAttr | FloatAttr | ArrayAttr):
            return None
        constants.append(constant)
    is_numeric = isinstance(op.result.type.element, IntegerType | IndexType | FloatType | ComplexType)
    return DenseElementsAttr.of(op.result.type, constants) if is_numeric else None


@folder
def fold_splat(op: SplatOp) -> Folded:
    constant, type = constant_of(op.input), op.aggregate.type
    if isinstance(constant, IntegerAttr | FloatAttr) and constant.type is type.element and type.has_static_shape:
        return DenseElementsAttr.splat(type, constant)
    return None


@canonicalization
def replace_empty_tensor_static_shape_dims(op: EmptyOp, rewriter: Rewriter) -> bool:
    """empty(%c4) : ? -> cast(empty() : 4)"""
    if (refined := with_constant_sizes(op.result.type, op.dynamic_sizes)) is None:
        return False
    type, sizes = refined
    replace_with_cast(rewriter, op, EmptyOp(dynamic_sizes=sizes, result=type))
    return True


@canonicalization
def static_tensor_generate(op: GenerateOp, rewriter: Rewriter) -> bool:
    """generate(%c4) : ? -> cast(generate() : 4)"""
    if (refined := with_constant_sizes(op.result.type, op.dynamic_extents)) is None:
        return False
    type, sizes = refined
    replace_with_cast(rewriter, op, GenerateOp(dynamic_extents=sizes, result=type, body=op.body.take()))
    return True
