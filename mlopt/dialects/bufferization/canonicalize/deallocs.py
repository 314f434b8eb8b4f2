"""Canonicalization of `dealloc`."""

from collections.abc import Iterable

from mlopt.analysis.aliases import allocation_of
from mlopt.dialects.arith.ops import OrIOp, bool_value
from mlopt.dialects.bufferization.ops import DeallocOp
from mlopt.dialects.memref.ops import AllocLike, ExtractStridedMetadataOp
from mlopt.interfaces import constant_int
from mlopt.ir import Value
from mlopt.rewrite import Rewriter, canonicalization


def set_entries(op: DeallocOp, entries: Iterable[tuple[Value, Value]], rewriter: Rewriter) -> bool:
    """Give `op` these buffers and conditions. Tells whether that changed it."""
    entries = list(entries)
    if entries == op.entries:
        return False
    with rewriter.modifying(op):
        op.memrefs = [buffer for buffer, _ in entries]
        op.conditions = [condition for _, condition in entries]
    return True


@canonicalization
def remove_duplicate_memrefs(op: DeallocOp, rewriter: Rewriter) -> bool:
    """dealloc(m, m) if (a, b) -> dealloc(m) if (a | b)"""
    merged: dict[Value, Value] = {}
    for buffer, condition in op.entries:
        if merged.setdefault(buffer, condition) is not condition:
            merged[buffer] = rewriter.value(OrIOp(lhs=merged[buffer], rhs=condition))
    return set_entries(op, merged.items(), rewriter)


@canonicalization
def remove_duplicate_retained(op: DeallocOp, rewriter: Rewriter) -> bool:
    """dealloc retain (m, m) -> dealloc retain (m)"""
    distinct = list(dict.fromkeys(op.retained))
    if len(distinct) == len(op.results):
        return False
    new = rewriter.add(DeallocOp(memrefs=op.memrefs, conditions=op.conditions, retained=distinct))
    owned = dict(zip(distinct, new.results, strict=True))
    rewriter.replace(op, [owned[buffer] for buffer in op.retained])
    return True


@canonicalization
def erase_empty_dealloc(op: DeallocOp, rewriter: Rewriter) -> bool:
    """dealloc retain (m) -> false"""
    if op.memrefs:
        return False
    rewriter.replace(op, [bool_value(rewriter, False)] * len(op.results))
    return True


@canonicalization
def erase_always_false_entries(op: DeallocOp, rewriter: Rewriter) -> bool:
    """dealloc(m, n) if (false, c) -> dealloc(n) if (c)"""
    return set_entries(op, [entry for entry in op.entries if constant_int(entry[1]) != 0], rewriter)


@canonicalization
def skip_metadata_of_alloc(op: DeallocOp, rewriter: Rewriter) -> bool:
    """dealloc(extract_strided_metadata(alloc)) -> dealloc(alloc)"""

    def base(buffer: Value) -> Value:
        extract = buffer.defined_by(ExtractStridedMetadataOp)
        return extract.source if extract and allocation_of(extract.source) else buffer

    return set_entries(op, [(base(buffer), condition) for buffer, condition in op.entries], rewriter)


@canonicalization
def remove_unused_allocs(op: DeallocOp, rewriter: Rewriter) -> bool:
    """dealloc(alloc that nothing else uses) -> dealloc()"""
    unused = {buffer: buffer.op for buffer in op.memrefs if isinstance(buffer.op, AllocLike) and buffer.has_one_use}
    changed = set_entries(op, [entry for entry in op.entries if entry[0] not in unused], rewriter)
    for alloc in unused.values():
        rewriter.erase(alloc)
    return changed
