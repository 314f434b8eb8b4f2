"""Allocating a buffer whose rank is known only at run time."""

from mlopt.dialects.arith.ops import MulIOp, index_value
from mlopt.dialects.common.sizes import new_dim
from mlopt.dialects.memref import ops as memref
from mlopt.dialects.scf.ops import ForOp, YieldOp
from mlopt.ir import DYNAMIC, INDEX, BaseMemRefType, Builder, InsertPoint, MemRefType, Value


def allocate_unranked(builder: Builder, like: Value, type: BaseMemRefType, alignment: int | None = None) -> Value:
    """A flat buffer with as many elements as the buffer `like`, reshaped to its sizes."""
    zero, one = index_value(builder, 0), index_value(builder, 1)
    rank = builder.value(memref.RankOp(memref=like, result=INDEX))
    shape = builder.value(memref.AllocaOp(dynamic_sizes=[rank], memref=MemRefType(INDEX, (DYNAMIC,))))
    loop = builder.add(ForOp.of(zero, rank, one, [one]))
    dim, product = loop.regions[0].entry.args
    with builder.at(InsertPoint.end_of(dim.block)):
        size = builder.value(new_dim(builder, like, dim))
        builder.add(memref.StoreOp(value=size, memref=shape, indices=[dim]))
        builder.add(YieldOp(values=[builder.value(MulIOp(lhs=product, rhs=size))]))
    flat_type = MemRefType(type.element, (DYNAMIC,), None, type.space)
    flat = builder.value(memref.AllocOp(dynamic_sizes=loop.results, alignment=alignment, memref=flat_type))
    return builder.value(memref.ReshapeOp(source=flat, shape=shape, result=type))
