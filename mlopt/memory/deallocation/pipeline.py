"""The whole way from buffers that nothing frees to `memref.dealloc`.

A model seldom needs ownership flags or reallocates, so the steps for those, and the dialects that they build with,
load on demand.
"""

from collections.abc import Sequence

from mlopt.analysis.aliases import BufferFlow
from mlopt.analysis.call_graph import CallGraph
from mlopt.analysis.manager import Analyses
from mlopt.dialects.bufferization.ops import CloneOp, DeallocOp
from mlopt.dialects.memref import ops as memref
from mlopt.interfaces import FunctionLike
from mlopt.ir import Operation, Value
from mlopt.memory.deallocation.existing_frees import take_over_frees
from mlopt.memory.deallocation.functions import definitions_in
from mlopt.memory.deallocation.static_frees import free_statically
from mlopt.rewrite import GreedyConfig, apply_patterns, canonical_patterns
from mlopt.rewrite.patterns import Pattern
from mlopt.transforms.cse import eliminate_common_subexpressions, settled_for_cse


def deallocate(root: Operation, analyses: Analyses, private_dynamic_ownership: bool, fewer_checks: bool) -> None:
    """Gives the text of mlir-opt's pipeline, but runs each clean-up only on the functions that it can change."""
    expand_reallocs(root)
    _canonicalize(root, analyses)
    kept = take_over_frees(root, analyses, calls_allocate=not private_dynamic_ownership)
    flagged: set[Operation] = set()
    if private_dynamic_ownership:
        from mlopt.memory.deallocation.ownership import flag_passers

        flagged = flag_passers(root, analyses.get(CallGraph, root))
    marks_frees = fewer_checks and not root.find_all(DeallocOp)  # One that the program wrote may free anything.
    if with_flags := _insert_frees(root, analyses, flagged, kept, fewer_checks):
        _simplify_flags(root, analyses, with_flags, fewer_checks, private_dynamic_ownership)
        _lower_flags(root, analyses, with_flags, marks_frees)
    for unsettled in [root] if any(eliminate_common_subexpressions(root, analyses)) else with_flags:
        _canonicalize(unsettled)


def expand_reallocs(root: Operation, emit_deallocs: bool = False) -> None:
    for op in root.find_all(memref.ReallocOp):
        from mlopt.memory.deallocation.realloc import expand_realloc

        expand_realloc(op, emit_deallocs)


def _canonicalize(root: Operation, analyses: Analyses | None = None) -> None:
    """With `analyses`, it passes over the functions that are still as `--canonicalize` left them."""
    config = GreedyConfig(top_down=True, simplification="normal")
    apply_patterns(root, _lowerable_patterns, config, analyses.settled[config].copy() if analyses else None)


def _lowerable_patterns(op: Operation) -> Sequence[Pattern]:
    """Upstream's lowering cannot allocate the layouts that `SimplifyCastedAlloc` makes."""
    patterns = canonical_patterns(op)
    return patterns and [pattern for pattern in patterns if pattern.label != "SimplifyCastedAlloc"]


def _insert_frees(
    root: Operation, analyses: Analyses, flagged: set[Operation], kept: set[Value], fewer_checks: bool
) -> list[FunctionLike]:
    """Returns the functions that need ownership flags."""
    settled, with_flags = settled_for_cse(analyses), []
    without_repeats = {function for region in root.regions for function in settled.functions_in(region)}
    for function in definitions_in(root):
        if not free_statically(function, flagged, kept):
            from mlopt.memory.deallocation.borrowing import owner_groups
            from mlopt.memory.deallocation.ownership import insert_deallocs

            groups = owner_groups(function, analyses.get(BufferFlow, function)) if fewer_checks else None
            insert_deallocs(function, flagged, kept, groups)
            with_flags.append(function)
        elif function in without_repeats and not _returns_clone(function):
            settled.add(function)  # Frees alone make no two ops equal.
    return with_flags


def _returns_clone(function: FunctionLike) -> bool:
    return any(value.defined_by(CloneOp) for value in function.code.entry.terminator.operands)


def _simplify_flags(
    root: Operation, analyses: Analyses, functions: list[FunctionLike], fewer_checks: bool, calls_pass_flags: bool
) -> None:
    from mlopt.memory.deallocation.borrowing import new_results, settle_borrowed
    from mlopt.memory.deallocation.simplification import simplify_deallocs

    new = new_results(CallGraph(root)) if fewer_checks and not calls_pass_flags else set()
    for function in functions:
        if fewer_checks:
            settle_borrowed(function)
        _canonicalize(function)
        simplify_deallocs(function, analyses, new)


def _lower_flags(root: Operation, analyses: Analyses, functions: list[FunctionLike], marks_frees: bool) -> None:
    from mlopt.memory.deallocation.borrowing import mark_owned_frees
    from mlopt.memory.deallocation.lowering import lower_deallocs

    written = {op for function in functions if marks_frees for op in function.find_all(memref.DeallocOp)}
    lower_deallocs(root, [op for function in functions for op in function.find_all(DeallocOp)])
    for function in functions if marks_frees else ():
        mark_owned_frees(analyses.get(BufferFlow, function), written)
