"""`linalg.pack` and `linalg.unpack`."""

from typing import Any

import numpy as np

from mlopt.dialects.linalg.ops import PackOp, UnPackOp
from mlopt.interp import Data, Fault, Machine, Runtime, require_same_shape, semantics
from mlopt.interp.data import Index
from mlopt.interp.faults import spell_index, spell_shape
from mlopt.interp.indexing import grid


def _packed_index(op: PackOp | UnPackOp, run: Machine, plain: tuple[int, ...], packed: Data) -> Index:
    """Where each element of the unpacked tensor lies in the packed one."""
    tiles = run.indices(op.tiles, "a size")
    if min(tiles, default=1) < 1:
        raise Fault(f"the tile sizes {spell_index(tiles)} are not all positive")
    outer: list[Any] = grid(plain)
    inner, counts, order = [], list(plain), op.outer_dims_perm or range(len(plain))
    for dim, tile in zip(op.inner_dims_pos, tiles, strict=True):
        outer[dim], within = np.divmod(outer[dim], tile)
        inner.append(within)
        counts[dim] = -(-plain[dim] // tile)
    require_same_shape("the tiling and the packed tensor", (*(counts[dim] for dim in order), *tiles), packed.shape)
    return (*(outer[dim] for dim in order), *inner)


@semantics
def pack(op: PackOp, run: Machine) -> list[Runtime]:
    source, dest = run.shaped(op.source).read(), run.shaped(op.dest).read()
    index = _packed_index(op, run, source.shape, dest)
    if op.padding_value:
        dest = run.data(op.padding_value).broadcast(dest.shape)
    elif dest.array.size != source.array.size:
        raise Fault(f"sizes disagree: {spell_shape(source.shape)} does not fill {spell_shape(dest.shape)}")
    return _deliver(dest.updated(index, source), op, run)


@semantics
def unpack(op: UnPackOp, run: Machine) -> list[Runtime]:
    source = run.shaped(op.source).read()
    return _deliver(source.read(_packed_index(op, run, run.shape(op.dest), source)), op, run)


def _deliver(result: Data, op: PackOp | UnPackOp, run: Machine) -> list[Runtime]:
    if isinstance(dest := run.shaped(op.dest), Data):
        return [result]
    dest.write(..., result)
    return []
