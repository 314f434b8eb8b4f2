"""One-Shot Bufferize, and the passes that prepare for it or finish after it."""

from dataclasses import dataclass, fields
from typing import Annotated

from mlopt.bufferization.gradual.op_filter import OpFilter
from mlopt.bufferization.one_shot import bufferize
from mlopt.bufferization.prepare.empty_tensors import eliminate_empty_tensors, empty_to_alloc_tensor
from mlopt.bufferization.rewrite.equivalent_results import drop_equivalent_results
from mlopt.dialects.memref.ops import AllocOp
from mlopt.interfaces.bufferization.options import Heuristic, Layouts, Options
from mlopt.ir import Operation
from mlopt.passes.base import Check, Help, Pass, PassContext
from mlopt.passes.front_ends import legalize_tm_tensor

Alignment = Check("0 or a power of two", lambda value: value >= 0 and value & (value - 1) == 0)


@dataclass(frozen=True, kw_only=True)
class OneShotBufferize(Pass):
    """Turn tensor ops into buffer ops, in place wherever that is safe."""

    meant_for = "builtin.module"

    allow_return_allocs_from_loops: Annotated[bool, Help("let a loop yield a new buffer")] = False
    allow_unknown_ops: Annotated[bool, Help("leave ops that have no bufferization on tensors")] = False
    analysis_fuzzer_seed: Annotated[int, Help("for tests: analyse ops in the random order of this seed")] = 0
    analysis_heuristic: Annotated[Heuristic, Help("the order in which ops claim buffers")] = "bottom-up"
    buffer_alignment: Annotated[int, Alignment, Help("byte alignment of new buffers")] = 64
    bufferize_function_boundaries: Annotated[bool, Help("bufferize signatures, calls and returns too")] = False
    check_parallel_regions: Annotated[bool, Help("give each iteration of a parallel loop its own temporaries")] = True
    copy_before_write: Annotated[bool, Help("skip the analysis, and give every write a new buffer")] = False
    dialect_filter: Annotated[tuple[str, ...], Help("bufferize only the ops of these dialects")] = ()
    dump_alias_sets: Annotated[bool, Help("with test-analysis-only: annotate values with their aliases")] = False
    function_boundary_type_conversion: Annotated[Layouts, Help("the layouts in signatures")] = "infer-layout-map"
    must_infer_memory_space: Annotated[bool, Help("fail instead of assuming the default memory space")] = False
    no_analysis_func_filter: Annotated[tuple[str, ...], Help("use copy-before-write in these functions")] = ()
    print_conflicts: Annotated[bool, Help("with test-analysis-only: annotate the ops behind each copy")] = False
    test_analysis_only: Annotated[bool, Help("annotate ops with the decisions, and change nothing else")] = False
    unknown_type_conversion: Annotated[Layouts, Help("the layout where none can be inferred")] = (
        "fully-dynamic-layout-map"
    )
    use_encoding_for_memory_space: Annotated[bool, Help("take a tensor's encoding as its memory space")] = False

    strict_boundaries: Annotated[bool, Help("refuse to_buffer, and bodiless functions that return a tensor")] = False
    hoist_allocations: Annotated[bool, Help("move new static allocations to the start of their scope")] = False
    create_deallocs: Annotated[bool, Help("free the new allocations that do not escape")] = False
    compare_slices: Annotated[bool, Help("see no conflict between slices that provably do not overlap")] = False
    copy_back_in_loops: Annotated[bool, Help("copy what a loop yields into the buffer of its argument")] = False
    donate_arguments: Annotated[bool, Help("let copy-back-in-loops write to a function's arguments")] = False
    update_globals: Annotated[bool, Help("let ops write to a tensor that is loaded from a global")] = False
    nested_modules: Annotated[bool, Help("bufferize function boundaries in nested modules too")] = False
    allow_return_allocs: Annotated[bool, Help("MLIR 16's name for allow-return-allocs-from-loops")] = False

    def run(self, op: Operation, context: PassContext) -> None:
        if fault := self._fault():
            raise op.loc.error(fault)
        if not self.dialect_filter:
            legalize_tm_tensor(op)
        if self.test_analysis_only:
            from mlopt.bufferization.annotations import annotate

            annotate(op, self._options(), conflicts=self.print_conflicts, alias_sets=self.dump_alias_sets)
            return
        outcome = bufferize(op, self._options())
        context.statistics.update(outcome.statistics)
        self._finalize(op, outcome.allocations)

    def _fault(self) -> str | None:
        if self.unknown_type_conversion == "infer-layout-map":
            return "Invalid option: 'infer-layout-map' is not a valid value for 'unknown-type-conversion'"
        if self.must_infer_memory_space and self.use_encoding_for_memory_space:
            rivals = "'must-infer-memory-space' and 'use-encoding-for-memory-space'"
            return f"only one of {rivals} are allowed in one-shot-bufferize"
        if self.copy_before_write and self.test_analysis_only:
            return "Invalid option: 'copy-before-write' cannot be used with 'test-analysis-only'"
        for name, is_set in ("print-conflicts", self.print_conflicts), ("dump-alias-sets", self.dump_alias_sets):
            if is_set and not self.test_analysis_only:
                return f"Invalid option: '{name}' requires 'test-analysis-only'"
        return None

    def _options(self) -> Options:
        shared = {field.name: getattr(self, field.name) for field in fields(Options) if hasattr(self, field.name)}
        shared["allow_return_allocs_from_loops"] |= self.allow_return_allocs
        dialects = self.dialect_filter
        return Options(**shared, op_filter=OpFilter().allow(*dialects) if dialects else None)

    def _finalize(self, op: Operation, allocations: list[AllocOp]) -> None:
        if not self.hoist_allocations and not self.create_deallocs:
            return
        from mlopt.memory.placement.new_allocations import create_deallocs, hoist_allocations

        if self.hoist_allocations:
            hoist_allocations(op, allocations)
        if self.create_deallocs:
            create_deallocs(op, allocations)


class EliminateEmptyTensors(Pass):
    """Replace empty tensors by the slices that their contents end up in."""

    def run(self, op: Operation, context: PassContext) -> None:
        eliminate_empty_tensors(op)


class EmptyTensorToAllocTensor(Pass):
    """Turn each tensor.empty into a bufferization.alloc_tensor."""

    def run(self, op: Operation, context: PassContext) -> None:
        empty_to_alloc_tensor(op)


@dataclass(frozen=True, kw_only=True)
class DropEquivalentBufferResults(Pass):
    """Remove the results of a private function that are just one of its arguments."""

    anchor = "builtin.module"

    modify_public_functions: Annotated[bool, Help("change the signatures of public functions too")] = False
    drop_donated_results: Annotated[bool, Help("in public functions, drop those whose argument is donated")] = False

    def run(self, op: Operation, context: PassContext) -> None:
        drop_equivalent_results(op, self.modify_public_functions, self.drop_donated_results)
