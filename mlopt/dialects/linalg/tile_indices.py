"""Where `linalg.pack` and `linalg.unpack` find each element of their destination, on tensors and on buffers alike."""

from collections.abc import Callable
from functools import reduce

from mlopt.dialects.arith import ops as arith
from mlopt.dialects.common.sizes import folded_dim
from mlopt.dialects.linalg.ops import MapOp, PackOp, RelayoutOp
from mlopt.dialects.linalg.tabulate import tabulation
from mlopt.ir import Builder, Value

Read = Callable[[list[Value]], Value]
"""Builds the element of the source at these indices."""


def relayout_as_map(builder: Builder, op: RelayoutOp, read: Read) -> MapOp:
    """A detached `linalg.map` that fills the destination of `op`."""
    tiles = [arith.index_value(builder, tile) for tile in op.tiles]
    if isinstance(op, PackOp):
        return tabulation(builder, op.dest, lambda at: _packed_element(builder, op, tiles, at, read))
    return tabulation(builder, op.dest, lambda at: _unpacked_element(builder, op, tiles, at, read))


def _packed_element(builder: Builder, op: PackOp, tiles: list[Value], packed: list[Value], read: Read) -> Value:

    rank = op.source.type.rank
    at, inside = [packed[op.outer_order.index(dim)] for dim in range(rank)], []
    for dim, tile, inner in zip(op.inner_dims_pos, tiles, packed[rank:], strict=True):
        start = builder.value(arith.MulIOp(lhs=at[dim], rhs=tile))
        at[dim] = builder.value(arith.AddIOp(lhs=start, rhs=inner))
        if op.padding_value:
            size = folded_dim(builder, op.source, dim)
            inside.append(builder.value(arith.CmpIOp(predicate="ult", lhs=at[dim], rhs=size)))
            at[dim] = arith.select_value(builder, inside[-1], at[dim], arith.index_value(builder, 0))
    element = read(at)
    if not (padding := op.padding_value):
        return element
    return reduce(lambda value, condition: arith.select_value(builder, condition, value, padding), inside, element)


def _unpacked_element(builder: Builder, op: RelayoutOp, tiles: list[Value], at: list[Value], read: Read) -> Value:
    inner = []
    for dim, tile in zip(op.inner_dims_pos, tiles, strict=True):
        inner.append(builder.value(arith.RemUIOp(lhs=at[dim], rhs=tile)))
        at[dim] = builder.value(arith.DivUIOp(lhs=at[dim], rhs=tile))
    return read([at[dim] for dim in op.outer_order] + inner)
