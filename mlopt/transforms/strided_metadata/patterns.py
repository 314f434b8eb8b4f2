"""Turns each view into a `reinterpret_cast`, and moves each query for metadata up to the buffer under the views."""

from collections.abc import Sequence

from mlopt.dialects.arith.ops import index_value
from mlopt.dialects.memref.ops import (
    AllocLike,
    AssumeAlignmentOp,
    ExtractAlignedPointerAsIndexOp,
    ExtractStridedMetadataOp,
    GetGlobalOp,
    MemorySpaceCastOp,
    ReinterpretCastOp,
    SubViewOp,
)
from mlopt.interfaces import Mixed, ViewLike
from mlopt.ir import MemRefType, Operation, Value
from mlopt.rewrite import GreedyConfig, Rewriter, apply_patterns, canonical_patterns
from mlopt.rewrite.patterns import Rewrite
from mlopt.transforms.strided_metadata.views import Metadata, View, product, view_metadata

# Bottom-up, which gives mlir-opt's text, each view of a chain works out all those before it again.
_MAX_CHAIN = 16


def expand_strided_metadata(root: Operation) -> None:
    patterns: list[Rewrite] = [_expand_view, _fold_query, _resolve_query, _pointer_of_view]
    apply_patterns(root, patterns, GreedyConfig(top_down=_longest_chain(root) > _MAX_CHAIN))


def _longest_chain(root: Operation) -> int:
    lengths: dict[Operation | None, int] = {}
    for view in root.find_all(ViewLike):
        lengths[view] = 1 + lengths.get(view.view_source.op, 0)
    return max(lengths.values(), default=0)


def _expand_view(op: View, rewriter: Rewriter) -> bool:
    """view(m) -> reinterpret_cast(base of m)"""
    rewriter.replace(op, ReinterpretCastOp.of(*view_metadata(op, rewriter), op.result.type))
    return True


def _fold_query(op: ExtractStridedMetadataOp, rewriter: Rewriter) -> bool:
    """MLIR's fold of this op makes constants, which only a canonicalization can do here."""
    folded = any(pattern.rewrite(op, rewriter) for pattern in canonical_patterns(op))
    if folded:
        rewriter.on_modify(op)
    return folded


def _resolve_query(op: ExtractStridedMetadataOp, rewriter: Rewriter) -> bool:
    """extract_strided_metadata(producer(m)) -> what the producer makes of the metadata of m"""
    metadata = _metadata_from_producer(op, rewriter)
    if metadata is None:
        return False
    base, offset, sizes, strides = metadata
    rewriter.replace(op, [base, *(index_value(rewriter, item) for item in (offset, *sizes, *strides))])
    return True


def _metadata_from_producer(op: ExtractStridedMetadataOp, rewriter: Rewriter) -> Metadata | None:
    producer, type = op.source.op, op.source.type

    def of(source: Value) -> Metadata:
        query = rewriter.add(ExtractStridedMetadataOp.of(source))
        return Metadata(query.base_buffer, query.offset, query.sizes, query.strides)

    if isinstance(producer, View):
        return view_metadata(producer, rewriter)
    if isinstance(producer, AllocLike | GetGlobalOp) and type.has_identity_layout:
        return _of_whole_buffer(op, producer.mixed_sizes if isinstance(producer, AllocLike) else type.shape, rewriter)
    if isinstance(producer, ExtractStridedMetadataOp):
        return Metadata(op.source, 0, (), ())
    if isinstance(producer, AssumeAlignmentOp):
        return of(producer.memref)
    if isinstance(producer, ReinterpretCastOp) and _is_strided(producer.source):
        (offset,), sizes, strides = producer.slice
        return Metadata(of(producer.source).base, offset, sizes, strides)
    if isinstance(producer, MemorySpaceCastOp) and _is_strided(producer.source):
        metadata = of(producer.source)
        if not op.base_buffer.is_used:
            return metadata
        return metadata._replace(base=rewriter.value(MemorySpaceCastOp(source=metadata.base, dest=op.base_buffer.type)))
    return None


def _is_strided(buffer: Value) -> bool:
    return isinstance(buffer.type, MemRefType) and buffer.type.strided is not None


def _of_whole_buffer(op: ExtractStridedMetadataOp, sizes: Sequence[Mixed], rewriter: Rewriter) -> Metadata:
    strides = [product(rewriter, sizes[dim + 1 :]) for dim in reversed(range(len(sizes)))]
    base: Value = op.source
    if op.base_buffer.is_used and base.type is not op.base_buffer.type:
        base = rewriter.value(ReinterpretCastOp.of(base, 0, (), (), op.base_buffer.type))
    return Metadata(base, 0, sizes, strides[::-1])


def _pointer_of_view(op: ExtractAlignedPointerAsIndexOp, rewriter: Rewriter) -> bool:
    """aligned_pointer(subview(m)) -> aligned_pointer(m), and so for reinterpret_cast. Other views may move it."""
    view = op.source.op
    if not isinstance(view, SubViewOp | ReinterpretCastOp):
        return False
    rewriter.set_operand(op.operand_uses[0], view.view_source)
    return True
