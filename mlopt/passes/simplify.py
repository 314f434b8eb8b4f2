"""General simplifications beyond the clean-ups that every pipeline runs."""

from mlopt.ir import Operation
from mlopt.passes.base import Pass, PassContext
from mlopt.transforms.debuginfo import strip_locations
from mlopt.transforms.sccp import propagate_constants
from mlopt.transforms.subset_hoisting import hoist_subsets
from mlopt.transforms.unrealized_casts import reconcile_casts


class SCCP(Pass):
    """Replace the values that are constant on every path that can run, across branches and calls."""

    def run(self, op: Operation, context: PassContext) -> None:
        propagate_constants(op)


class LoopInvariantSubsetHoisting(Pass):
    """Make a loop carry the part of a tensor that each iteration extracts and inserts again."""

    def run(self, op: Operation, context: PassContext) -> None:
        context.statistics["num-hoisted"] += hoist_subsets(op)


class ReconcileUnrealizedCasts(Pass):
    """Erase the unrealized conversion casts that cancel out or have no use."""

    def run(self, op: Operation, context: PassContext) -> None:
        reconcile_casts(op)


class StripDebugInfo(Pass):
    """Make the location of every op and block argument unknown."""

    def run(self, op: Operation, context: PassContext) -> None:
        strip_locations(op)
