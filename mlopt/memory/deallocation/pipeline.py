"""The whole way from buffers that nothing frees to `memref.dealloc`."""

from mlopt.analysis.call_graph import CallGraph
from mlopt.analysis.manager import Analyses
from mlopt.dialects.bufferization.ops import DeallocOp
from mlopt.dialects.func.ops import CallOp
from mlopt.dialects.memref.ops import ReallocOp
from mlopt.ir import Operation
from mlopt.memory.deallocation.borrowing import new_results, settle_borrowed
from mlopt.memory.deallocation.classic import free_by_liveness
from mlopt.memory.deallocation.existing_frees import take_over_frees
from mlopt.memory.deallocation.functions import definitions_in
from mlopt.memory.deallocation.lowering import lower_deallocs
from mlopt.memory.deallocation.ownership import flag_passers, insert_deallocs
from mlopt.memory.deallocation.realloc import expand_realloc
from mlopt.memory.deallocation.simplification import simplify_deallocs
from mlopt.memory.deallocation.static_frees import free_statically
from mlopt.rewrite import GreedyConfig, apply_patterns, canonical_patterns
from mlopt.rewrite.patterns import Pattern
from mlopt.transforms.cse import eliminate_common_subexpressions


def _lowerable_patterns(op: Operation) -> list[Pattern]:
    """Upstream's lowering cannot allocate the layouts that `SimplifyCastedAlloc` makes."""
    return [pattern for pattern in canonical_patterns(op) if pattern.label != "SimplifyCastedAlloc"]


def _canonicalize(root: Operation, analyses: Analyses | None = None) -> None:
    """With `analyses`, it passes over the functions that are still as `--canonicalize` left them."""
    config = GreedyConfig(top_down=True, simplification="normal")
    apply_patterns(root, _lowerable_patterns, config, analyses.settled[config].copy() if analyses else None)


def _expand_reallocs(root: Operation) -> None:
    for op in root.find_all(ReallocOp):
        expand_realloc(op, emit_dealloc=False)


def deallocate(root: Operation, analyses: Analyses, private_dynamic_ownership: bool, fewer_checks: bool) -> None:
    """Gives the text of mlir-opt's pipeline, but runs each clean-up only on the functions that it can change."""
    _expand_reallocs(root)
    _canonicalize(root, analyses)
    kept = take_over_frees(root, analyses, calls_allocate=not private_dynamic_ownership)
    flagged = flag_passers(root, analyses.get(CallGraph, root)) if private_dynamic_ownership else set()
    with_flags = []
    for function in definitions_in(root):
        if not free_statically(function, flagged, kept):
            insert_deallocs(function, flagged, kept)
            with_flags.append(function)
    new = new_results(CallGraph(root)) if fewer_checks and with_flags and not private_dynamic_ownership else set()
    for function in with_flags:
        if fewer_checks:
            settle_borrowed(function)
        _canonicalize(function)
        simplify_deallocs(function, analyses, new)
    lower_deallocs(root, [op for function in with_flags for op in function.find_all(DeallocOp)])
    for unsettled in [root] if any(eliminate_common_subexpressions(root, analyses)) else with_flags:
        _canonicalize(unsettled)


def deallocate_by_liveness(root: Operation, analyses: Analyses) -> None:
    """Use static owners where they are enough, and else ownership flags, for all functions alike."""
    _expand_reallocs(root)
    # Under this scheme a function that is only declared lends the buffers that it returns.
    graph = analyses.get(CallGraph, root)
    lent = [result for call in root.find_all(CallOp) if not graph.definition(call) for result in call.results]
    kept = take_over_frees(root, analyses, calls_allocate=False, trusts=False)
    if not free_by_liveness(root, analyses, kept):
        kept.update(lent)
        for function in definitions_in(root):
            insert_deallocs(function, set(), kept)
        simplify_deallocs(root, analyses)
        lower_deallocs(root, root.find_all(DeallocOp))
