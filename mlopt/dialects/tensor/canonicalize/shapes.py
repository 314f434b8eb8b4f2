"""Folds and patterns for `dim` and the reshapes."""

from mlopt.analysis.graphs import postorder
from mlopt.dialects.arith.ops import IndexCastOp
from mlopt.dialects.common.casts import cast_to, fold_tensor_casts, replace_with_cast, uncast
from mlopt.dialects.common.mixed import as_declared, inline_constants, static_part
from mlopt.dialects.common.patterns.queries import folded_index, static_size
from mlopt.dialects.common.reshapes import collapsed_shape
from mlopt.dialects.tensor.canonicalize.elements import resized_splat
from mlopt.dialects.tensor.ops import (
    CastOp,
    CollapseShapeOp,
    DimOp,
    EmptyOp,
    ExpandShapeOp,
    ExtractOp,
    ExtractSliceOp,
    FromElementsOp,
    GenerateOp,
    ReshapeOp,
    SplatOp,
)
from mlopt.dialects.tensor.ops.shapes import may_reshape
from mlopt.interfaces import DestinationStyle, constant_int
from mlopt.ir import DYNAMIC, INDEX, Value, compatible_shapes
from mlopt.rewrite import IN_PLACE, Folded, Rewriter, canonicalization, folder

_LONG_CHAIN = 32


@folder
def fold_dim(op: DimOp) -> Folded:
    dim, producer = op.dim, op.source.op
    if dim is None:
        return None
    if size := static_size(op):
        return size
    if isinstance(producer, GenerateOp) or (isinstance(producer, ExtractSliceOp) and not producer.dropped_dims):
        return folded_index(producer.mixed_sizes[dim])
    return IN_PLACE if fold_tensor_casts(op.uses(DimOp.source)) else None


@canonicalization
def dim_of_cast_op(op: DimOp, rewriter: Rewriter) -> bool:
    """dim(cast(t), i) -> dim(t, i)"""
    cast = op.source.defined_by(CastOp)
    if cast is None or (cast.source.type.has_rank and not cast.source.rank):
        return False
    rewriter.replace(op, DimOp(source=cast.source, index=op.index))
    return True


@canonicalization
def dim_of_dest_style_op(op: DimOp, rewriter: Rewriter) -> bool:
    """dim(op outs(t), i) -> dim(t, i)"""
    source: Value = op.source
    steps = 0
    while isinstance(source.op, DestinationStyle):
        source, steps = source.op.tied_init(source).value, steps + 1
    if not steps:
        return False
    # Each query along a long chain would walk it again, so all are answered at once.
    for query in _queries_below(source) if steps > _LONG_CHAIN else [op]:
        rewriter.set_operand(query.use(DimOp.source), source)
    return True


def _queries_below(init: Value) -> list[DimOp]:
    """The `dim` ops on results that are computed into `init`, through any number of ops."""

    def tied_results(value: Value) -> list[Value]:
        users = [user for user in dict.fromkeys(value.users) if isinstance(user, DestinationStyle)]
        return [result for user in users for result in user.results if user.tied_init(result).value is value]

    results = postorder(tied_results(init), tied_results)
    return [user for result in results for user in result.users if isinstance(user, DimOp)]


@canonicalization
def dim_of_reshape_op(op: DimOp, rewriter: Rewriter) -> bool:
    """dim(reshape(t, shape), i) -> extract(shape, i)"""
    reshape = op.source.defined_by(ReshapeOp)
    if reshape is None:
        return False
    size = rewriter.value(ExtractOp(tensor=reshape.shape, indices=[op.index]))
    rewriter.replace(op, size if size.type is INDEX else IndexCastOp(source=size, result=INDEX))
    return True


@canonicalization
def fold_empty_tensor_with_dim_op(op: DimOp, rewriter: Rewriter) -> bool:
    """dim(empty(%n), 0) -> %n"""
    empty = op.source.defined_by(EmptyOp)
    if empty is None or op.dim is None or isinstance(size := empty.mixed_sizes[op.dim], int):
        return False
    rewriter.replace(op, size)
    return True


def _is_size_of(size: Value, tensor: Value, dim: int) -> bool:
    if isinstance(size.op, DimOp):
        return size.op.source is tensor and size.op.dim == dim
    return constant_int(size) == tensor.shape[dim]


@folder
def fold_reshape(op: ReshapeOp) -> Folded:
    source, type = op.source, op.result.type
    if splat := resized_splat(source, type):
        return splat
    if isinstance(source.op, ReshapeOp) and may_reshape(source.op.source.type, type):
        op.source = source.op.source
        return IN_PLACE
    if source.type is not type or not type.has_rank:
        return None
    if source.rank <= 1:
        return source
    shape = op.shape.defined_by(FromElementsOp)
    return source if shape and all(_is_size_of(size, source, d) for d, size in enumerate(shape.elements)) else None


@canonicalization
def fold_reshape_with_splat(op: ExpandShapeOp | CollapseShapeOp, rewriter: Rewriter) -> bool:
    """expand or collapse(splat(x)) -> splat(x)"""
    splat = op.src.defined_by(SplatOp)
    if splat is None or not op.src.type.has_static_shape:
        return False
    rewriter.replace(op, SplatOp(input=splat.input, dynamic_sizes=[], aggregate=op.result.type))
    return True


@canonicalization
def fold_reshape_with_from_elements(op: ExpandShapeOp | CollapseShapeOp, rewriter: Rewriter) -> bool:
    """expand or collapse(from_elements(xs)) -> from_elements(xs)"""
    producer = op.src.defined_by(FromElementsOp)
    if producer is None:
        return False
    rewriter.replace(op, FromElementsOp(elements=producer.elements, result=op.result.type))
    return True


@canonicalization
def fold_collapse_of_cast_op(op: CollapseShapeOp, rewriter: Rewriter) -> bool:
    """collapse(cast(t)) -> cast(collapse(t))"""
    source = uncast(op.src)
    if source is op.src:
        return False
    type = op.result.type.replace(shape=collapsed_shape(source.type.shape, op.reassociation))
    if type is op.result.type:
        rewriter.set_operand(op.use(CollapseShapeOp.src), source)
    else:
        replace_with_cast(rewriter, op, CollapseShapeOp.of(source, op.reassociation, type))
    return True


@canonicalization
def convert_to_static_expand_shape(op: ExpandShapeOp, rewriter: Rewriter) -> bool:
    """expand(cast(t), [%c2, %c4]) -> cast(expand(cast(t), [2, 4])), in the groups whose size t knows"""
    source, groups = uncast(op.src), op.reassociation
    if source is op.src:
        return False
    sizes = as_declared(op.mixed_output_shape, op.result.type.shape)
    before = static_part(sizes)
    for size, group in zip(source.type.shape, groups, strict=True):
        if size != DYNAMIC:
            sizes[group[0] : group[-1] + 1] = inline_constants(sizes[group[0] : group[-1] + 1])
    shape = static_part(sizes)
    collapsed = source.type.replace(shape=collapsed_shape(shape, groups))
    if shape == before or not compatible_shapes([source.type, collapsed]):
        return False
    replace_with_cast(rewriter, op, ExpandShapeOp.of(cast_to(rewriter, op.src, collapsed), groups, sizes))
    return True
