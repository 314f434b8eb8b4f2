"""`--plan-memory`."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

from mlopt.analysis.call_graph import CallGraph
from mlopt.analysis.symbolic import has_bounds
from mlopt.diagnostics import Diagnostic
from mlopt.dialects.func.ops import FuncOp
from mlopt.interfaces import FunctionLike
from mlopt.ir import Operation
from mlopt.memory.planning.arenas import Plan, plan_memory
from mlopt.memory.planning.outside import Unbounded, memory_outside
from mlopt.memory.planning.temporaries import Obstacle
from mlopt.packing import Effort, peak_of
from mlopt.passes.base import Check, Help, Pass, PassContext, PowerOfTwo

NO_LIMIT = -1
_MAX_NOTES = 10
ByteLimit = Check("a number of bytes, or -1 for no limit", lambda value: value >= NO_LIMIT)
Addressable = Check("at most 2^32", lambda value: value <= 2**32)

Alignment = Annotated[int, PowerOfTwo, Addressable, Help("least byte alignment of each buffer")]
ArenaLimit = Annotated[int, ByteLimit, Help("fail if an arena needs more bytes than this")]
PackingEffort = Annotated[Effort, Help("how long to search for a smaller static arena")]


@dataclass(frozen=True, kw_only=True)
class PlanMemory(Pass):
    """Pack the temporaries of each function into one arena."""

    limits = ("limit",)
    alignment: Alignment = 64
    limit: ArenaLimit = NO_LIMIT
    arena_argument: Annotated[bool, Help("take the arena as a last argument instead of allocating it")] = False
    effort: PackingEffort = "normal"

    def run(self, op: Operation, context: PassContext) -> None:
        if self.arena_argument and isinstance(op, FunctionLike):
            raise op.loc.error("'arena-argument' changes the callers of a function, so it must run on the module")
        limit = None if self.limit == NO_LIMIT else self.limit
        plans = list(plan_memory(op, context.analyses, self.alignment, limit, self.arena_argument, self.effort))
        for plan in plans:
            context.statistics["num-left-on-heap"] += len(plan.left)
            for arena in plan.arenas:
                context.statistics["num-planned"] += len(arena.buffers)
                if arena.size.as_int is None:
                    context.statistics["num-dynamic-arenas"] += 1
                else:
                    context.statistics["arena-bytes"] += arena.size.as_int
                    context.statistics["peak-live-bytes"] += peak_of(arena.items).size
            if self.arena_argument:
                context.diagnostics += _heap_warnings(plan)
        if limit is not None:
            context.diagnostics += [
                _limit_warning(*found, limit) for found in memory_outside(CallGraph(op), plans, limit)
            ]


def dynamic_sizes_warning(function: FuncOp, limit: int) -> Diagnostic:
    message = f"the limit of {limit} bytes does not cover the dynamic sizes of @{function.sym_name}"
    way_out = Diagnostic("note", "state the largest shapes with --bound-arguments, ahead of the other passes")
    return function.loc.warning(message) if has_bounds(function) else function.loc.warning(message, way_out)


def _limit_warning(function: FuncOp, unbounded: list[Unbounded], limit: int) -> Diagnostic:
    """A limit serves as a gate, so passing it must not look like a bound on all memory."""
    notes = [op.loc.note(what) for op, what in unbounded[:_MAX_NOTES]]
    if rest := unbounded[_MAX_NOTES:]:
        notes.append(Diagnostic("note", f"and {len(rest)} more"))
    message = f"the limit of {limit} bytes does not cover all the memory of @{function.sym_name}"
    return function.loc.warning(message, *notes)


def _heap_warnings(plan: Plan) -> Iterator[Diagnostic]:
    """Who passes the arena in may have no heap, and needs to know what still uses one."""
    function = plan.function
    if plan.arenas and not plan.takes_arenas:
        message = f"@{function.sym_name} allocates its own arena, since it is recursive or its address is taken"
        yield function.loc.warning(message)
    option = "=modify-public-functions" if function.visibility == "public" else ""
    way_out = Diagnostic("note", f"run --buffer-results-to-out-params{option} first to have the caller pass it in")
    for buffer, obstacle in plan.left.items():
        hints = (way_out,) if obstacle is Obstacle.RETURNED else ()
        message = f"this buffer stays on the heap, since {obstacle.value}"
        yield buffer.loc.warning(message, *hints)
