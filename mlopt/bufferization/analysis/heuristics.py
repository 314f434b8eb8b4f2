"""The orders in which ops are decided. Earlier ops are likelier to be in place."""

from mlopt.bufferization.analysis.dataflow import Dataflow
from mlopt.interfaces import RegionTerminator
from mlopt.interfaces.bufferization.tensors import tensor_uses
from mlopt.ir import Operation


def analysis_order(root: Operation, flow: Dataflow) -> list[Operation]:
    options = flow.context.options
    if options.analysis_heuristic == "bottom-up-from-terminators":
        return _from_terminators(root, flow)
    ops = root.walk_postorder()
    if options.analysis_heuristic == "fuzzer" or options.analysis_fuzzer_seed:
        from random import Random

        Random(options.analysis_fuzzer_seed).shuffle(ops)
    return ops[::-1] if options.analysis_heuristic == "bottom-up" else ops


def _from_terminators(root: Operation, flow: Dataflow) -> list[Operation]:
    """The use-def chains of yielded tensors first, so that loops tend to yield their own arguments."""
    visited: dict[Operation, None] = {}
    for terminator in root.walk_postorder():
        if not isinstance(terminator, RegionTerminator) or not terminator.region:
            continue
        visited[terminator] = None
        pending = [use.value for use in tensor_uses(terminator)]
        while pending:
            value = pending.pop()
            if value.op and value.op not in visited:
                visited[value.op] = None
                if terminator.region.contains(value.block):
                    pending += [use.value for use, _ in flow.sources.get(value, ())]
    return [*visited, *(op for op in reversed(root.walk()) if op not in visited)]
