"""The passes that simplify structured ops on tensors, ahead of bufferization."""

from dataclasses import dataclass
from typing import Annotated

from mlopt.convert.tensor_to_linalg import decompose_pads
from mlopt.ir import Operation
from mlopt.passes.base import Help, Pass, PassContext
from mlopt.transforms.linalg.elementwise import FusionPolicy, fuse_elementwise_ops
from mlopt.transforms.linalg.unit_dims import UnitDimsPolicy, fold_unit_extent_dims
from mlopt.transforms.result_dims import resolve_result_dims


class FuseElementwiseOps(Pass):
    """Compute each elementwise linalg.generic inside its only reader, and move reshapes out of the way."""

    def run(self, op: Operation, context: PassContext) -> None:
        fuse_elementwise_ops(op, FusionPolicy())


@dataclass(frozen=True, kw_only=True)
class FoldUnitExtentDims(Pass):
    """Drop the dimensions of size one from linalg.generic and tensor.pad."""

    use_rank_reducing_slices: Annotated[bool, Help("change ranks with slices, not with reshapes")] = False

    def run(self, op: Operation, context: PassContext) -> None:
        fold_unit_extent_dims(op, UnitDimsPolicy(use_slices=self.use_rank_reducing_slices))


class ConvertTensorToLinalg(Pass):
    """Turn tensor.pad into a fill and an insertion."""

    def run(self, op: Operation, context: PassContext) -> None:
        decompose_pads(op)


@dataclass(frozen=True, kw_only=True)
class ResolveResultDims(Pass):
    """Compute the size of an op's result from that op's operands."""

    error_on_pattern_iteration_limit: Annotated[bool, Help("fail if the last sweep still changed something")] = True

    def run(self, op: Operation, context: PassContext) -> None:
        if not resolve_result_dims(op) and self.error_on_pattern_iteration_limit:
            raise op.error("dim operation resolution hit pattern iteration limit")
