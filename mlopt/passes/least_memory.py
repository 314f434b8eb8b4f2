"""`--bufferize-pipeline`, and those of its steps that mlir-opt does not have."""

from dataclasses import dataclass
from typing import Annotated

from mlopt.bufferization.prepare.constant_transposes import fold_constant_transposes
from mlopt.bufferization.prepare.destinations import choose_destinations
from mlopt.bufferization.prepare.pinned_results import pin_results
from mlopt.bufferization.prepare.unsupported import prepare_bufferization
from mlopt.ir import Operation
from mlopt.memory.placement.in_place import build_in_place
from mlopt.passes.base import Help, Pass, PassContext, PassPipeline

CANONICALIZE = "canonicalize{disable-patterns=SimplifyCastedAlloc}"
"""Neither upstream's lowering nor an arena can allocate the layouts that this pattern makes."""

Donation = Annotated[bool, Help("let the function reuse the memory of its arguments")]


@dataclass(frozen=True, kw_only=True)
class BufferizePipeline(PassPipeline):
    """Take a tensor program to finished buffer code, with few copies and a low peak of memory."""

    donate_arguments: Donation = False

    def pipeline(self) -> str:
        frees = (
            "buffer-deallocation-pipeline{fewer-checks},convert-bufferization-to-memref,optimize-allocation-liveness"
        )
        return f"{self.without_frees()},{frees}"

    def without_frees(self) -> str:
        donate = str(self.donate_arguments).lower()
        steps = (
            f"lower-front-ends{{donate-arguments={donate}}}",
            "prepare-bufferization",
            "convert-elementwise-to-linalg{keep-selects empty-destinations}",
            "fold-constant-transposes",
            f"choose-destinations{{donate-arguments={donate}}}",
            "pin-results",
            "one-shot-bufferize{bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map"
            " nested-modules allow-return-allocs-from-loops copy-back-in-loops compare-slices update-globals"
            f" donate-arguments={donate}}}",
            # A slice that was updated in place is copied onto itself, which shows once its two subviews are one.
            "cse",
            CANONICALIZE,
            f"drop-equivalent-buffer-results{{drop-donated-results modify-public-functions={donate}}}",
            "build-in-place",
            "buffer-loop-hoisting{prove-sizes}",
        )
        return ",".join(steps)


class PrepareBufferization(Pass):
    """Rewrite shape computations, unranked elementwise ops and indirect calls so that they can be bufferized."""

    def run(self, op: Operation, context: PassContext) -> None:
        prepare_bufferization(op)


@dataclass(frozen=True, kw_only=True)
class ChooseDestinations(Pass):
    """Redo shared fills and empty tensors, and let elementwise ops overwrite a dying input."""

    donate_arguments: Donation = False

    def run(self, op: Operation, context: PassContext) -> None:
        choose_destinations(op, self.donate_arguments)


class PinResults(Pass):
    """Write each result to the tensor argument that names it with tf.aliasing_output."""

    def run(self, op: Operation, context: PassContext) -> None:
        pin_results(op)


class FoldConstantTransposes(Pass):
    """Transpose constants at compile time, where that does not grow the module."""

    def run(self, op: Operation, context: PassContext) -> None:
        context.statistics["num-folded"] += fold_constant_transposes(op)


class BuildInPlace(Pass):
    """Compute a temporary in the buffer that it is copied to, where that does not raise the peak."""

    def run(self, op: Operation, context: PassContext) -> None:
        context.statistics["num-copies-removed"] += build_in_place(op)
