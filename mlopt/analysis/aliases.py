"""How buffers flow from value to value, and where they are allocated, stored and freed.

Invariant: if two values name the same memory, edges lead to both from one origin, unless a handle was stored.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import product
from typing import TypeGuard

from mlopt.analysis.call_graph import CallGraph
from mlopt.analysis.graphs import Fact, Joined, postorder
from mlopt.analysis.manager import Analyses
from mlopt.interfaces import (
    Branch,
    CallLike,
    Effect,
    FunctionLike,
    HasEffects,
    NoEffects,
    RegionBranch,
    SelectLike,
    SymbolTable,
    Terminator,
    ViewLike,
)
from mlopt.interfaces.effects import MayFree
from mlopt.ir import (
    I8,
    BaseMemRefType,
    BufferLikeType,
    Operation,
    OpResult,
    TensorLikeType,
    UnrankedMemRefType,
    Use,
    Value,
)


def is_buffer(value: Value) -> TypeGuard[Value[BaseMemRefType]]:
    return isinstance(value.type, BaseMemRefType)


def buffers_among(values: Iterable[Value]) -> list[Value]:
    return [value for value in values if isinstance(value.type, BaseMemRefType)]


def buffer_operands(op: Operation) -> list[Value]:
    return [use.value for use in op.operand_uses if isinstance(use.value.type, BaseMemRefType)]


def view_base(value: Value) -> Value:
    """What `value` is a view of, through any number of views and casts."""
    chain = view_chain(value)
    return chain[-1].view_source if chain else value


class ViewBases(dict[Value, Value]):
    """`view_base` for many values, which walks each chain of views once. Valid while no view gets another source."""

    def __missing__(self, value: Value) -> Value:
        chain: dict[Value, None] = {}
        while value not in self and value not in chain and isinstance(value.op, ViewLike) and value.index == 0:
            chain[value] = None
            value = value.op.view_source
        base = self.setdefault(value, value)
        self.update(dict.fromkeys(chain, base))
        return base


def view_chain(value: Value) -> list[ViewLike]:
    """The views that lead to `value`, the nearest first. In a dead block or a graph region they may form a cycle."""
    chain: dict[ViewLike, None] = {}
    while isinstance(value.op, ViewLike) and value.index == 0 and value.op not in chain:
        chain[value.op] = None
        value = value.op.view_source
    return list(chain)


def allocation_of(value: Value) -> Effect | None:
    """The effect by which the defining op allocates `value`, on the heap or on the stack."""
    if isinstance(value.op, HasEffects):
        for effect in value.op.effects():
            if effect.kind == "allocate" and effect.value is value:
                return effect
    return None


def is_heap_allocation(value: Value) -> bool:
    effect = allocation_of(value)
    return effect is not None and not effect.on_stack


def freed_by(op: Operation) -> list[Value]:
    if isinstance(op, NoEffects) or not isinstance(op, HasEffects):
        return []
    return [effect.value for effect in op.effects() if effect.kind == "free" and effect.value]


def frees_of(value: Value) -> list[Operation]:
    """The ops that free `value` under this very name."""
    return [user for user in value.users if value in freed_by(user)]


def holds_buffers(value: Value) -> TypeGuard[Value[BaseMemRefType]]:
    return isinstance(value.type, BaseMemRefType) and isinstance(value.type.element, BaseMemRefType)


def is_function_argument(value: Value) -> bool:
    return value.op is None and isinstance(value.block.parent, FunctionLike) and value.block.is_entry


class BufferFlow:
    """The graph whose edge from a to b says that b may name the memory of a.

    Views, selects, branches and regions only forward buffers. Any other op is an origin of its results,
    though they may still be its operands: a call can return its argument.

    With `through_tensors`, a tensor made from a buffer counts as an alias too, as it will once it is bufferized.
    """

    def __init__(self, root: Operation, analyses: Analyses, through_tensors: bool = False) -> None:
        self.sources: defaultdict[Value, list[Value]] = defaultdict(list)
        self.targets: defaultdict[Value, list[Value]] = defaultdict(list)
        self.forwarded: set[Value] = set()
        """The values that are no origin."""
        self.receivers: defaultdict[Use, list[Value]] = defaultdict(list)
        """For an operand that control flow forwards, the block arguments and results that it may become."""
        self.stored: list[Value] = []
        """The buffers whose handle is written to memory."""
        self._root, self._analyses, self._through_tensors = root, analyses, through_tensors
        self._calls: list[CallLike] = []
        self.ops = root.walk()
        for op in self.ops:
            self._add(op)
            if through_tensors:
                self._add_tensors(op)

    def _link(self, source: Value, target: Value) -> None:
        self.sources[target].append(source)
        self.targets[source].append(target)

    def _forward(self, source: Value, target: Value) -> None:
        self._link(source, target)
        self.forwarded.add(target)

    def _add(self, op: Operation) -> None:
        if isinstance(op, ViewLike):
            self._forward(op.view_source, op.results[0])
        elif isinstance(op, SelectLike):
            for use in op.choices:
                self._forward(use.value, op.results[0])
        elif isinstance(op, (Branch, RegionBranch)):
            for use, target in op.flows():
                self._forward(use.value, target)
                self.receivers[use].append(target)
        elif isinstance(op, CallLike):
            self._calls.append(op)
            self._link_all(op, op.operands, op.results)
        elif buffers := buffer_operands(op):
            self._add_other(op, buffers)

    def _link_all(self, op: Operation, sources: Sequence[Value], targets: Sequence[Value]) -> None:
        """Where that takes fewer edges, they pass through an unused buffer that stands for all sources."""
        if len(sources) * len(targets) > len(sources) + len(targets):
            hub = OpResult(UnrankedMemRefType(I8), op, len(op.results))
            for source in sources:
                self._forward(source, hub)
            sources = [hub]
        for source, target in product(sources, targets):
            self._link(source, target)

    def _add_other(self, op: Operation, buffers: list[Value]) -> None:
        if isinstance(op, Terminator):
            if op.parent and any(map(holds_buffers, op.parent.operands)) and not isinstance(op.parent, RegionBranch):
                self.stored += buffers
            return
        handles = [buffer.type.element for buffer in buffers if holds_buffers(buffer)]
        # A dialect's own buffer is followed no further, and may hold on to the memrefs that it is made from.
        is_wrapped = any(isinstance(result.type, BufferLikeType) and not is_buffer(result) for result in op.results)
        self.stored += [buffer for buffer in buffers if is_wrapped or buffer.type in handles]
        for result in buffers_among(op.results):
            # A loaded handle is not its container, and only a reallocation may give back its operand.
            if result.type not in handles:
                for buffer in freed_by(op) if allocation_of(result) else buffers:
                    self._link(buffer, result)

    def _add_tensors(self, op: Operation) -> None:
        shaped = [operand for operand in op.operands if isinstance(operand.type, TensorLikeType | BaseMemRefType)]
        for operand, result in product(shaped, op.results):
            if isinstance(result.type, TensorLikeType) or (is_buffer(result) and not is_buffer(operand)):
                self._link(operand, result)

    @cached_property
    def frees(self) -> dict[Value, dict[Operation, None]]:
        """For each value that is freed under this very name, the ops that do it."""
        found: dict[Value, dict[Operation, None]] = {}
        for op in self.ops:
            for buffer in () if isinstance(op, NoEffects) else freed_by(op):
                found.setdefault(buffer, {})[op] = None
        return found

    def buffer_targets(self, value: Value) -> list[Value]:
        return buffers_among(self.targets[value])

    def flowing_to(self, sinks: "Sinks", calls_allocate: bool = False) -> set[Value]:
        """All that is `behind` some sinks, whether those are under the root or in a function that it calls."""
        values, analyses = list(sinks(self)), self._analyses
        if not isinstance(self._root, SymbolTable) and (module := self._root.enclosing(SymbolTable)):
            # Even a function with no calls asks, so that the module is seen before the pass has changed any of it.
            outside = analyses.get_outer(_flowing_in_module, module, sinks, calls_allocate, self._through_tensors)
            values += [value for value, arg in self._passed(analyses.get_outer(CallGraph, module)) if arg in outside]
        return self.behind(values, calls_allocate)

    def behind(self, values: Sequence[Value], calls_allocate: bool = False) -> set[Value]:
        """`values` and all that flows to them, also from those callers of their functions that are under the root.

        `calls_allocate` assumes that no call returns its argument.
        """
        passed: defaultdict[Value, list[Value]] = defaultdict(list)
        if values and not isinstance(self._root, FunctionLike):
            for value, arg in self._passed(CallGraph(self._root)):
                passed[arg].append(value)

        def feeding(node: Value) -> list[Value]:
            if calls_allocate and isinstance(node.op, CallLike):
                return []
            return buffers_among([*self.sources.get(node, ()), *passed.get(node, ())])

        return set(postorder(values, feeding))

    def _passed(self, graph: CallGraph) -> Iterator[tuple[Value, Value]]:
        """Each buffer that a call may pass to a known body, with the argument that receives it."""
        for call in self._calls:
            for callee in graph.possible_definitions(call) if buffers_among(call.operands) else ():
                yield from zip((use.value for use in call.argument_uses), callee.code.entry.args, strict=True)

    def over_origins(
        self, fact: Callable[[Value], Fact], join: Callable[[Fact, Fact], Fact], nothing: Fact
    ) -> Joined[Value, Fact]:
        """For a value, the join of the facts about the origins that are forwarded to it."""
        return Joined(
            lambda value: self.sources[value] if value in self.forwarded else (),
            lambda value: nothing if value in self.forwarded else fact(value),
            join,
        )

    def over_aliases(self, fact: Callable[[Value], Fact], join: Callable[[Fact, Fact], Fact]) -> Joined[Value, Fact]:
        """For a value, the join of the facts about all its aliases."""
        return Joined(self.targets.__getitem__, fact, join)


Sinks = Callable[[BufferFlow], Iterable[Value]]
"""Picks the values to which something happens that matters to all the buffers that they may be."""


def stored_buffers(flow: BufferFlow) -> list[Value]:
    return flow.stored


def freed_buffers(flow: BufferFlow) -> list[Value]:
    return [*flow.frees, *(buffer for op in flow.ops if isinstance(op, MayFree) for buffer in op.maybe_freed)]


def _flowing_in_module(
    module: Operation, analyses: Analyses, sinks: Sinks, calls_allocate: bool, through_tensors: bool
) -> set[Value]:
    if not any(buffers_among(call.operands) for call in module.find_all(CallLike)):
        return set()
    return analyses.get(BufferFlow, module, through_tensors).flowing_to(sinks, calls_allocate)
