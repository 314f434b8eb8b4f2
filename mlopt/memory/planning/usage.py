"""What a function does with its buffers: which it returns or frees, and which escape from the analysis.

Invariant: the memory of a buffer that is neither returned, pinned nor lent is reached only through its aliases, and
so only within its live range. Callees go first, so that a call does to its operands just what its callee does.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import reduce
from operator import or_

from mlopt.analysis.aliases import BufferFlow, ViewBases, buffers_among, is_function_argument
from mlopt.analysis.call_graph import CallGraph
from mlopt.analysis.graphs import Joined, postorder
from mlopt.analysis.live_ranges import LiveRanges
from mlopt.analysis.manager import Analyses
from mlopt.analysis.order import Period
from mlopt.analysis.symbolic import SymbolicSizes
from mlopt.dialects.func.ops import FuncOp
from mlopt.dialects.memref.ops import DeallocOp
from mlopt.interfaces import Branch, CallLike, CapturesBuffers, FunctionLike, HasEffects, RegionBranch, Terminator
from mlopt.interfaces.control_flow import FunctionReturn
from mlopt.interfaces.symbols import SymbolTable
from mlopt.ir import Operation, Value
from mlopt.memory.deallocation.existing_frees import IF_OWNED, needs_free
from mlopt.ods import UnregisteredOp

_ELSEWHERE = -1


def usages_in(root: Operation, analyses: Analyses) -> Iterator["Usage"]:
    """Callees come first. A function is analysed only when its turn has come, so it may change until then."""
    graph, usages = analyses.get(CallGraph, root), dict[Operation | None, Usage]()
    sizes = SymbolicSizes(root, analyses)
    if isinstance(root, FuncOp) and (module := root.enclosing(SymbolTable)) and root.find_all(CallLike):
        # A pass on each function shares one analysis of the callees.
        graph, known = analyses.get_outer(CallGraph, module), analyses.get_outer(_usages_by_function, module)
        yield Usage(root, analyses, graph, sizes, known)
        return
    for function in postorder(root.find_all(FunctionLike), graph.callees):
        if isinstance(function, FuncOp) and not function.is_declaration:
            usages[function] = Usage(function, analyses, graph, sizes, usages)
            if root.contains(function):
                yield usages[function]


def _usages_by_function(module: Operation, analyses: Analyses) -> Mapping[Operation | None, "Usage"]:
    return {usage.function: usage for usage in usages_in(module, analyses)}


class Usage:
    """Each set of buffers here also holds all that flow to its members.

    The edges are those of `BufferFlow`, except that a call's results alias only the operands that its callee returns.
    """

    returned: set[Value]
    pinned: set[Value]
    """Their address matters, or their memory may be reached or freed in a way that is not followed."""
    lent: set[Value]
    """Passed to a function whose body is not known, which may use them until they are freed."""
    freed: set[Value]
    """Unlike the other sets, it leaves out what a free of a merged value surely spares."""

    def __init__(
        self,
        function: FuncOp,
        analyses: Analyses,
        graph: CallGraph,
        sizes: SymbolicSizes,
        done: Mapping[Operation | None, "Usage"],
    ) -> None:
        self.function, self.sizes = function, sizes
        self._flow = flow = analyses.get(BufferFlow, function)
        self._sources = dict(flow.sources)
        self.forwarded = set(flow.forwarded)
        """The values that are no origin. A call's result is none if it can only be one of the operands."""
        self._targets: defaultdict[Value, list[Value]] = defaultdict(list)
        self.ranges = LiveRanges(function, analyses, self._targets.__getitem__, enters_isolated=False)
        self.ops = self.ranges.order.ops
        self.frees = [op for op in self.ops if isinstance(op, DeallocOp)]
        self.callees = {op: done.get(graph.callee(op)) for op in self.ops if isinstance(op, CallLike)}
        """For each call, what its callee does. That is not known of an external or a recursive one."""

        pinned = [*flow.stored, *(value for op in self.ops for value in self._pinned_by(op))]
        pinned += [buffer for buffer, ops in flow.frees.items() if not all(isinstance(op, DeallocOp) for op in ops)]
        lent: list[Value] = []
        for call, callee in self.callees.items():
            if callee:
                pinned += callee.operands_in(call, callee.pinned, callee.freed)
                lent += callee.operands_in(call, callee.lent)
                self._follow_results(call, callee)
            else:
                (pinned if graph.definition(call) else lent).extend(use.value for use in call.argument_uses)
        for target in buffers_among(self._sources):
            for source in self._sources[target]:
                self._targets[source].append(target)

        self.result_origins = self._trace_results()
        self.returned = self._behind(value for op in function.returns for value in op.values)
        self.pinned, self.lent = self._behind(pinned), self._behind(lent)
        self._bases = ViewBases()
        self._spared = self._spared_origins()
        self.freed = set(postorder(buffers_among(free.memref for free in self.frees), self._freed_sources))

    def _follow_results(self, call: CallLike, callee: "Usage") -> None:
        uses = call.argument_uses
        for result, origins in zip(call.results, callee.result_origins, strict=False):
            self._sources[result] = [uses[index].value for index in sorted(origins - {_ELSEWHERE})]
            if origins and _ELSEWHERE not in origins:
                self.forwarded.add(result)

    def _trace_results(self) -> list[frozenset[int]]:
        """For each result, the positions of the arguments that it may be, and `_ELSEWHERE` for any other buffer."""

        def own(value: Value) -> frozenset[int]:
            return frozenset(
                () if value in self.forwarded else [value.index if is_function_argument(value) else _ELSEWHERE]
            )

        origins = Joined(self._sources_of, own, or_)
        results = zip(*(op.values for op in self.function.returns), strict=True)
        return [
            reduce(or_, (origins[value] for value in buffers_among(values)), frozenset[int]()) for values in results
        ]

    def _pinned_by(self, op: Operation) -> list[Value]:
        if isinstance(op, UnregisteredOp) and op.regions:
            # Its regions may run at any later time.
            return [operand for nested in op.walk() for operand in nested.operands]
        if isinstance(op, CallLike | Branch | FunctionReturn):
            return []
        if isinstance(op, RegionBranch | Terminator):
            return [use.value for use in op.operand_uses if use not in self._flow.receivers]
        return op.operands if isinstance(op, CapturesBuffers) or not isinstance(op, HasEffects) else []

    def operands_in(self, call: CallLike, *groups: set[Value]) -> list[Value]:
        """What a call of this function passes to the arguments that are in one of its `groups`."""
        pairs = zip(call.argument_uses, self.function.body.entry.args, strict=True)
        return [use.value for use, arg in pairs if any(arg in group for group in groups)]

    def _sources_of(self, value: Value) -> list[Value]:
        return buffers_among(self._sources.get(value, ()))

    def _behind(self, values: Iterable[Value]) -> set[Value]:
        return set(postorder(buffers_among(values), self._sources_of))

    def _spared_origins(self) -> set[Value]:
        """No free of a merged value is meant for what its own block frees or returns, or for what is only borrowed."""
        leaving = (use for op in (*self.frees, *self.function.returns) for use in op.operand_uses)
        disposed = {base for use in leaving if (base := self._bases[use.value]).block is use.op.block}
        at_risk = self._behind(free.memref for free in self.frees if IF_OWNED not in free.attrs)
        return {
            origin
            for origin in self._behind(free.memref for free in self.frees)
            if origin not in self.forwarded and not self._sources_of(origin)
            if (origin in disposed if needs_free(origin) else origin not in at_risk)
        }

    def _frees_through(self, source: Value, target: Value) -> bool:
        """Whether a free of `target` may be one of `source`, which flows to it."""
        base = self._bases[source]
        return base not in self._spared or self._bases[target] is base

    def _freed_sources(self, value: Value) -> list[Value]:
        return [source for source in self._sources_of(value) if self._frees_through(source, value)]

    def needed(self, buffer: Value) -> Period:
        return self.ranges.needed(buffer, until_freed=buffer in self.lent)

    def held(self, buffer: Value) -> Period:
        return self.ranges.held(buffer, escapes=buffer in self.returned)

    def freed_with_others(self, buffers: Sequence[Value]) -> set[Value]:
        """The values whose frees must stay, since one of them may free something other than `buffers`."""

        def neighbours(value: Value) -> list[Value]:
            targets = (it for it in self._targets[value] if it in self.freed and self._frees_through(value, it))
            return [*self._freed_sources(value), *targets]

        return set(postorder(self.freed.difference(buffers, self.forwarded), neighbours))
