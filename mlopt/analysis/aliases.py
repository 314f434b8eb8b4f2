"""How buffers flow from value to value, and where they are allocated, stored and freed."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import product
from typing import TypeGuard, TypeVar

from mlopt.analysis.graphs import postorder, strong_components
from mlopt.interfaces import (
    Branch,
    CallLike,
    Effect,
    FunctionLike,
    HasEffects,
    NoEffects,
    RegionBranch,
    SelectLike,
    Symbols,
    Terminator,
    ViewLike,
)
from mlopt.ir import BaseMemRefType, Operation, TensorType, Value

Fact = TypeVar("Fact")


def is_buffer(value: Value) -> TypeGuard[Value[BaseMemRefType]]:
    return isinstance(value.type, BaseMemRefType)


def buffers_among(values: Iterable[Value]) -> list[Value]:
    return [value for value in values if isinstance(value.type, BaseMemRefType)]


def view_base(value: Value) -> Value:
    """What `value` is a view of, through any number of views and casts."""
    chain = view_chain(value)
    return chain[-1].view_source if chain else value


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

    def __init__(self, root: Operation, through_tensors: bool = False) -> None:
        self.sources: defaultdict[Value, list[Value]] = defaultdict(list)
        self.targets: defaultdict[Value, list[Value]] = defaultdict(list)
        self.forwarded: set[Value] = set()
        """The values that are no origin."""
        self.stored: list[Value] = []
        """The buffers whose handle is written to memory."""
        self._root = root
        self._calls: list[CallLike] = []
        self._ops = root.walk()
        for op in self._ops:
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
        elif isinstance(op, Branch):
            for index, block in enumerate(op.successors):
                for use, arg in zip(op.successor_uses(index), block.args, strict=True):
                    self._forward(use.value, arg)
        elif isinstance(op, RegionBranch):
            for use, target in op.flows():
                self._forward(use.value, target)
        elif isinstance(op, CallLike):
            self._calls.append(op)
            for operand in op.operands:
                for result in op.results:
                    self._link(operand, result)
        elif buffers := buffers_among(op.operands):
            self._add_other(op, buffers)

    def _add_other(self, op: Operation, buffers: list[Value]) -> None:
        if isinstance(op, Terminator):
            if op.parent and any(map(holds_buffers, op.parent.operands)) and not isinstance(op.parent, RegionBranch):
                self.stored += buffers
            return
        handles = [buffer.type.element for buffer in buffers if holds_buffers(buffer)]
        self.stored += [buffer for buffer in buffers if buffer.type in handles]
        for result in buffers_among(op.results):
            # A loaded handle is not its container, and only a reallocation may give back its operand.
            if result.type not in handles:
                for buffer in freed_by(op) if allocation_of(result) else buffers:
                    self._link(buffer, result)

    def _add_tensors(self, op: Operation) -> None:
        shaped = [operand for operand in op.operands if isinstance(operand.type, TensorType | BaseMemRefType)]
        for operand, result in product(shaped, op.results):
            if isinstance(result.type, TensorType) or (is_buffer(result) and not is_buffer(operand)):
                self._link(operand, result)

    def frees(self) -> list[tuple[Operation, Value]]:
        return [(op, buffer) for op in self._ops for buffer in freed_by(op)]

    def behind(self, values: Sequence[Value], calls_allocate: bool = False) -> set[Value]:
        """`values` and all that flows to them, also from the callers of their functions.

        `calls_allocate` assumes that no call returns its argument.
        """
        if not values:
            return set()
        passed: defaultdict[Value, list[Value]] = defaultdict(list)
        symbols = Symbols()
        # The other functions are not part of the graph if the root is itself one.
        for call in () if isinstance(self._root, FunctionLike) else self._calls:
            callee = symbols.lookup(call, call.callee_name) if call.callee_name else None
            if isinstance(callee, FunctionLike) and not callee.is_declaration:
                for use, arg in zip(call.argument_uses, callee.code.entry.args, strict=True):
                    passed[arg].append(use.value)

        def feeding(node: Value) -> list[Value]:
            if calls_allocate and isinstance(node.op, CallLike):
                return []
            return buffers_among([*self.sources.get(node, ()), *passed.get(node, ())])

        return set(postorder(values, feeding))

    def over_origins(
        self, values: Iterable[Value], fact: Callable[[Value], Fact], join: Callable[[Fact, Fact], Fact], nothing: Fact
    ) -> dict[Value, Fact]:
        """For each of `values`, the join of the facts about the origins that are forwarded to it."""
        forwarded = self.forwarded
        return join_reachable(
            values,
            lambda value: self.sources[value] if value in forwarded else (),
            lambda value: nothing if value in forwarded else fact(value),
            join,
        )

    def over_aliases(
        self, values: Iterable[Value], fact: Callable[[Value], Fact], join: Callable[[Fact, Fact], Fact]
    ) -> dict[Value, Fact]:
        """For each of `values`, the join of the facts about all its aliases, in linear time."""
        return join_reachable(values, lambda value: self.targets.get(value, ()), fact, join)


def join_reachable(
    values: Iterable[Value],
    edges: Callable[[Value], Iterable[Value]],
    fact: Callable[[Value], Fact],
    join: Callable[[Fact, Fact], Fact],
) -> dict[Value, Fact]:
    """For each value reachable from `values`, the join of the facts about all that it reaches."""
    joined: dict[Value, Fact] = {}
    for component in reversed(strong_components(values, edges)):
        total = fact(component[0])
        for value in component[1:]:
            total = join(total, fact(value))
        for value in component:
            for neighbour in edges(value):
                if neighbour in joined:
                    total = join(total, joined[neighbour])
        joined.update(dict.fromkeys(component, total))
    return joined
