"""The general clean-ups, which work on any dialect."""

from dataclasses import dataclass
from typing import Annotated

from mlopt.interfaces import SymbolTable
from mlopt.ir import Operation
from mlopt.passes.base import Check, Help, Pass, PassContext
from mlopt.rewrite import NO_LIMIT, GreedyConfig, Pattern, Simplification, apply_patterns, canonical_patterns
from mlopt.transforms.cse import eliminate_common_subexpressions
from mlopt.transforms.licm import hoist_loop_invariants
from mlopt.transforms.symbol_dce import erase_dead_symbols

Limit = Check("a count, or -1 for no limit", lambda value: value >= NO_LIMIT)


@dataclass(frozen=True, kw_only=True)
class Canonicalize(Pass):
    """Fold ops, rewrite them to their canonical forms, and remove dead code."""

    top_down: Annotated[bool, Help("visit ops from first to last, not from last to first")] = True
    region_simplify: Annotated[
        Simplification, Help("normal removes dead blocks and arguments; aggressive also merges blocks")
    ] = "normal"
    max_iterations: Annotated[int, Limit, Help("most sweeps over the IR, or -1")] = 10
    max_num_rewrites: Annotated[int, Limit, Help("most pattern rewrites in one sweep, or -1")] = NO_LIMIT
    test_convergence: Annotated[bool, Help("fail if the last sweep still changed something")] = False
    disable_patterns: Annotated[tuple[str, ...], Help("labels of the patterns to leave out")] = ()
    enable_patterns: Annotated[tuple[str, ...], Help("labels of the only patterns to apply")] = ()

    def run(self, op: Operation, context: PassContext) -> None:
        config = GreedyConfig(self.top_down, self.region_simplify, self.max_iterations, self.max_num_rewrites)
        if self.disable_patterns or self.enable_patterns:
            converged = apply_patterns(op, self._chosen_patterns, config)
        else:
            converged = apply_patterns(op, canonical_patterns, config, context.analyses.settled[config])
        if self.test_convergence and not converged:
            raise op.error(f"still changed in canonicalization sweep {self.max_iterations}")

    def _chosen_patterns(self, op: Operation) -> list[Pattern]:
        enabled, disabled = self.enable_patterns, self.disable_patterns
        return [p for p in canonical_patterns(op) if p.label not in disabled and (not enabled or p.label in enabled)]


class CSE(Pass):
    """Reuse the results of an earlier op that computes or reads the same."""

    def run(self, op: Operation, context: PassContext) -> None:
        eliminated = eliminate_common_subexpressions(op, context.analyses)
        context.statistics.update({"num-cse'd": eliminated.repeated, "num-dce'd": eliminated.dead})


class LoopInvariantCodeMotion(Pass):
    """Move pure ops out of the loops that they do not depend on."""

    def run(self, op: Operation, context: PassContext) -> None:
        context.statistics["num-hoisted"] += hoist_loop_invariants(op)


class SymbolDCE(Pass):
    """Erase private symbols that nothing uses."""

    def run(self, op: Operation, context: PassContext) -> None:
        if not isinstance(op, SymbolTable):
            raise op.error(" was scheduled to run under SymbolDCE, but does not define a symbol table")
        context.statistics["num-dce'd"] += erase_dead_symbols(op)
