"""Making masks, and running an op under one."""

from collections.abc import Sequence

import numpy as np

from mlopt.dialects.vector.ops import ConstantMaskOp, CreateMaskOp, MaskOp
from mlopt.interp import Data, Machine, Runtime, chosen, semantics
from mlopt.ir import Operation


def enclosing_mask(op: Operation, run: Machine) -> Data | None:
    """The mask of the `vector.mask` around `op`, if there is one."""
    return run.data(op.parent.mask) if isinstance(op.parent, MaskOp) else None


def _corner(shape: tuple[int, ...], sizes: Sequence[int]) -> Data:
    mask = np.zeros(shape or (1,), bool)
    mask[tuple(slice(max(size, 0)) for size in sizes)] = True
    return Data(mask.reshape(shape))


@semantics
def constant_mask(op: ConstantMaskOp, run: Machine) -> Data:
    return _corner(op.result.type.shape, op.mask_dim_sizes)


@semantics
def create_mask(op: CreateMaskOp, run: Machine) -> Data:
    return _corner(op.result.type.shape, run.indices(op.sizes, "a mask"))


@semantics
def mask(op: MaskOp, run: Machine) -> list[Runtime]:
    results = run.run(op.mask_region.entry)
    if op.passthru is None:
        return results
    assert isinstance(results[0], Data)
    return [chosen(run.data(op.mask), results[0], run.data(op.passthru))]
