"""The ops of the affine dialect."""

from mlopt.dialects.affine.ops.accesses import (
    AffineAccess,
    AffineLoadOp,
    AffinePrefetchOp,
    AffineStoreOp,
    AffineVectorLoadOp,
    AffineVectorStoreOp,
)
from mlopt.dialects.affine.ops.control import AffineForOp, AffineIfOp, AffineYieldOp
from mlopt.dialects.affine.ops.indices import (
    AffineApplyOp,
    AffineDelinearizeIndexOp,
    AffineLinearizeIndexOp,
    AffineMaxOp,
    AffineMinOp,
    Extremum,
    MapApplication,
)
from mlopt.dialects.affine.ops.parallel import AffineParallelOp

__all__ = [
    "AffineAccess",
    "AffineApplyOp",
    "AffineDelinearizeIndexOp",
    "AffineForOp",
    "AffineIfOp",
    "AffineLinearizeIndexOp",
    "AffineLoadOp",
    "AffineMaxOp",
    "AffineMinOp",
    "AffineParallelOp",
    "AffinePrefetchOp",
    "AffineStoreOp",
    "AffineVectorLoadOp",
    "AffineVectorStoreOp",
    "AffineYieldOp",
    "Extremum",
    "MapApplication",
]
