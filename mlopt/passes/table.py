"""Every pass by its flag. A pass's module loads only when it is asked for."""

from importlib import import_module

from mlopt.passes.base import Pass

PASSES = {
    "canonicalize": "cleanup:Canonicalize",
    "cse": "cleanup:CSE",
    "loop-invariant-code-motion": "cleanup:LoopInvariantCodeMotion",
    "symbol-dce": "cleanup:SymbolDCE",
    "one-shot-bufferize": "one_shot:OneShotBufferize",
    "drop-equivalent-buffer-results": "one_shot:DropEquivalentBufferResults",
    "eliminate-empty-tensors": "one_shot:EliminateEmptyTensors",
    "empty-tensor-to-alloc-tensor": "one_shot:EmptyTensorToAllocTensor",
    "bufferize-pipeline": "least_memory:BufferizePipeline",
    "build-in-place": "least_memory:BuildInPlace",
    "choose-destinations": "least_memory:ChooseDestinations",
    "fold-constant-transposes": "least_memory:FoldConstantTransposes",
    "buffer-hoisting": "placement:BufferHoisting",
    "buffer-loop-hoisting": "placement:BufferLoopHoisting",
    "buffer-results-to-out-params": "placement:BufferResultsToOutParams",
    "promote-buffers-to-stack": "placement:PromoteBuffersToStack",
    "buffer-deallocation": "deallocation:BufferDeallocation",
    "buffer-deallocation-pipeline": "deallocation:BufferDeallocationPipeline",
    "buffer-deallocation-simplification": "deallocation:BufferDeallocationSimplification",
    "bufferization-lower-deallocations": "deallocation:LowerDeallocations",
    "convert-bufferization-to-memref": "deallocation:ConvertBufferizationToMemRef",
    "expand-realloc": "deallocation:ExpandRealloc",
    "optimize-allocation-liveness": "deallocation:OptimizeAllocationLiveness",
    "ownership-based-buffer-deallocation": "deallocation:OwnershipBasedBufferDeallocation",
    "convert-elementwise-to-linalg": "linalg:ConvertElementwiseToLinalg",
    "convert-linalg-to-loops": "linalg:ConvertLinalgToLoops",
    "linalg-generalize-named-ops": "linalg:GeneralizeNamedOps",
    "fold-memref-alias-ops": "memref:FoldMemRefAliasOps",
}


def load_pass(flag: str) -> type[Pass]:
    module, _, name = PASSES[flag].partition(":")
    pass_class: type[Pass] = getattr(import_module(f"mlopt.passes.{module}"), name)
    return pass_class
