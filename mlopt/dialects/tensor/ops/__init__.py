"""The ops of the tensor dialect."""

from mlopt.dialects.tensor.ops.composite import ConcatOp, GatherOp, PadOp, ScatterOp
from mlopt.dialects.tensor.ops.elements import (
    EmptyOp,
    ExtractOp,
    FromElementsOp,
    GenerateOp,
    InsertOp,
    SizedByOperands,
    SplatOp,
    YieldOp,
)
from mlopt.dialects.tensor.ops.shapes import BitcastOp, CastOp, CollapseShapeOp, DimOp, ExpandShapeOp, RankOp, ReshapeOp
from mlopt.dialects.tensor.ops.slices import ExtractSliceOp, InsertSliceLike, InsertSliceOp, ParallelInsertSliceOp

__all__ = [
    "BitcastOp",
    "CastOp",
    "CollapseShapeOp",
    "ConcatOp",
    "DimOp",
    "EmptyOp",
    "ExpandShapeOp",
    "ExtractOp",
    "ExtractSliceOp",
    "FromElementsOp",
    "GatherOp",
    "GenerateOp",
    "InsertOp",
    "InsertSliceLike",
    "InsertSliceOp",
    "PadOp",
    "ParallelInsertSliceOp",
    "RankOp",
    "ReshapeOp",
    "ScatterOp",
    "SizedByOperands",
    "SplatOp",
    "YieldOp",
]
