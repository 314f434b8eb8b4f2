"""Every pass by its flag. A pass's module loads only when it is asked for."""

from collections.abc import Callable
from importlib import import_module
from typing import TypeVar

from mlopt.ods.registry import LOADING, find_plugins
from mlopt.passes.base import Pass

PassT = TypeVar("PassT", bound=type[Pass])

PASSES: dict[str, str | type[Pass]] = {
    "canonicalize": "cleanup:Canonicalize",
    "cse": "cleanup:CSE",
    "loop-invariant-code-motion": "cleanup:LoopInvariantCodeMotion",
    "symbol-dce": "cleanup:SymbolDCE",
    "inline": "inline:Inliner",
    "sccp": "simplify:SCCP",
    "loop-invariant-subset-hoisting": "simplify:LoopInvariantSubsetHoisting",
    "reconcile-unrealized-casts": "simplify:ReconcileUnrealizedCasts",
    "strip-debuginfo": "simplify:StripDebugInfo",
    "one-shot-bufferize": "one_shot:OneShotBufferize",
    "drop-equivalent-buffer-results": "one_shot:DropEquivalentBufferResults",
    "eliminate-empty-tensors": "one_shot:EliminateEmptyTensors",
    "empty-tensor-to-alloc-tensor": "one_shot:EmptyTensorToAllocTensor",
    "stablehlo-legalize-to-linalg": "front_ends:StablehloLegalizeToLinalg",
    "lower-front-ends": "front_ends:LowerFrontEnds",
    "bufferize-pipeline": "least_memory:BufferizePipeline",
    "build-in-place": "least_memory:BuildInPlace",
    "choose-destinations": "least_memory:ChooseDestinations",
    "pin-results": "least_memory:PinResults",
    "prepare-bufferization": "least_memory:PrepareBufferization",
    "fold-constant-transposes": "least_memory:FoldConstantTransposes",
    "fit-memory": "fit_memory:FitMemory",
    "fuse-for-memory": "fit_memory:FuseForMemory",
    "reorder-for-memory": "fit_memory:ReorderForMemory",
    "tile-for-memory": "fit_memory:TileForMemory",
    "bound-arguments": "bound_arguments:BoundArguments",
    "plan-memory": "plan_memory:PlanMemory",
    "prepare-for-c": "prepare_for_c:PrepareForC",
    "arith-bufferize": "gradual:ArithBufferize",
    "bufferization-bufferize": "gradual:BufferizationBufferize",
    "finalizing-bufferize": "gradual:FinalizingBufferize",
    "func-bufferize": "gradual:FuncBufferize",
    "linalg-bufferize": "gradual:LinalgBufferize",
    "scf-bufferize": "gradual:SCFBufferize",
    "shape-bufferize": "gradual:ShapeBufferize",
    "tensor-bufferize": "gradual:TensorBufferize",
    "vector-bufferize": "gradual:VectorBufferize",
    "computeop-and-func-bufferize": "hlo:ComputeOpAndFuncBufferize",
    "convert-gml-st-to-scf": "hlo:ConvertGmlStToSCF",
    "final-bufferize": "hlo:FinalBufferize",
    "gml-tiled-loop-bufferize": "hlo:TiledLoopBufferize",
    "hlo-one-shot-bufferize": "hlo:HloOneShotBufferize",
    "buffer-hoisting": "placement:BufferHoisting",
    "buffer-loop-hoisting": "placement:BufferLoopHoisting",
    "buffer-results-to-out-params": "placement:BufferResultsToOutParams",
    "promote-buffers-to-stack": "placement:PromoteBuffersToStack",
    "buffer-deallocation": "deallocation_steps:BufferDeallocation",
    "buffer-deallocation-pipeline": "deallocation:BufferDeallocationPipeline",
    "buffer-deallocation-simplification": "deallocation_steps:BufferDeallocationSimplification",
    "bufferization-lower-deallocations": "deallocation_steps:LowerDeallocations",
    "convert-bufferization-to-memref": "deallocation_steps:ConvertBufferizationToMemRef",
    "expand-realloc": "deallocation_steps:ExpandRealloc",
    "optimize-allocation-liveness": "deallocation:OptimizeAllocationLiveness",
    "ownership-based-buffer-deallocation": "deallocation_steps:OwnershipBasedBufferDeallocation",
    "convert-elementwise-to-linalg": "linalg:ConvertElementwiseToLinalg",
    "convert-linalg-to-loops": "linalg:ConvertLinalgToLoops",
    "linalg-generalize-named-ops": "linalg:GeneralizeNamedOps",
    "convert-tensor-to-linalg": "structured:ConvertTensorToLinalg",
    "linalg-fold-unit-extent-dims": "structured:FoldUnitExtentDims",
    "linalg-fuse-elementwise-ops": "structured:FuseElementwiseOps",
    "resolve-ranked-shaped-type-result-dims": "structured:ResolveResultDims",
    "resolve-shaped-type-result-dims": "structured:ResolveResultDims",
    "fold-memref-alias-ops": "memref:FoldMemRefAliasOps",
    "convert-linalg-to-affine-loops": "lowering:ConvertLinalgToAffineLoops",
    "convert-linalg-to-parallel-loops": "lowering:ConvertLinalgToParallelLoops",
    "scf-forall-to-for": "lowering:SCFForallToForLoop",
    "scf-forall-to-parallel": "lowering:SCFForallToParallelLoop",
    "expand-strided-metadata": "lowering:ExpandStridedMetadata",
    "lower-affine": "lowering:LowerAffine",
    "convert-scf-to-cf": "lowering:SCFToControlFlow",
}


def register_pass(flag: str) -> Callable[[PassT], PassT]:
    """Give a plug-in's pass its flag."""

    def register(pass_class: PassT) -> PassT:
        if PASSES.setdefault(flag, pass_class) is not pass_class:
            raise ValueError(f"there is already a pass called '{flag}'")
        return pass_class

    return register


def has_pass(flag: str) -> bool:
    if flag not in PASSES:
        find_plugins()
    return flag in PASSES


def load_pass(flag: str) -> type[Pass]:
    if not isinstance(entry := PASSES[flag], str):
        return entry
    module, _, name = entry.partition(":")
    with LOADING:
        pass_class: type[Pass] = getattr(import_module(f"mlopt.passes.{module}"), name)
    return pass_class
