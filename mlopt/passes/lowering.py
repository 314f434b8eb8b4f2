"""The lowerings that follow bufferization, down to branches and index arithmetic."""

from dataclasses import dataclass
from typing import Annotated

from mlopt.convert.affine_to_scf import lower_affine
from mlopt.convert.forall import forall_to_for, forall_to_parallel
from mlopt.convert.linalg_to_loops import lower_to_loops
from mlopt.convert.loop_styles import AffineLoops, ParallelLoops
from mlopt.convert.scf_to_cf import lower_to_branches
from mlopt.dialects.scf.ops import ForallOp
from mlopt.ir import Operation
from mlopt.passes.base import Help, Pass, PassContext
from mlopt.transforms.strided_metadata import expand_strided_metadata


class ConvertLinalgToAffineLoops(Pass):
    """Turn structured ops on buffers into affine.for loops with affine loads and stores."""

    def run(self, op: Operation, context: PassContext) -> None:
        lower_to_loops(op, AffineLoops())


class ConvertLinalgToParallelLoops(Pass):
    """Turn structured ops on buffers into scf.parallel loops, with an scf.for for each reduction."""

    def run(self, op: Operation, context: PassContext) -> None:
        lower_to_loops(op, ParallelLoops())


class SCFForallToForLoop(Pass):
    """Turn each scf.forall into a nest of scf.for."""

    def run(self, op: Operation, context: PassContext) -> None:
        for loop in reversed(op.find_all(ForallOp)):
            forall_to_for(loop)


class SCFForallToParallelLoop(Pass):
    """Turn each scf.forall on buffers into an scf.parallel."""

    def run(self, op: Operation, context: PassContext) -> None:
        for loop in op.find_all(ForallOp):
            forall_to_parallel(loop)


class ExpandStridedMetadata(Pass):
    """Spell out the offset, sizes and strides of each subview, expand_shape and collapse_shape."""

    def run(self, op: Operation, context: PassContext) -> None:
        expand_strided_metadata(op)


class LowerAffine(Pass):
    """Turn affine ops into those of arith, memref, scf and vector."""

    def run(self, op: Operation, context: PassContext) -> None:
        lower_affine(op)


@dataclass(frozen=True, kw_only=True)
class SCFToControlFlow(Pass):
    """Turn the loops and conditionals of scf into blocks and branches."""

    allow_pattern_rollback: Annotated[bool, Help("accepted as in mlir-opt; it changes nothing")] = True

    def run(self, op: Operation, context: PassContext) -> None:
        lower_to_branches(op)
