"""Finding the blocks that can run and the values that are constant in them, together.

A block starts dead and a value unreached. A value only moves on, to one constant and then to varying, so each is
looked at a bounded number of times. An op is visited once its block is live and all its operands are reached.
"""

from collections import defaultdict, deque
from collections.abc import Iterable, Sequence

from mlopt.analysis.call_graph import CallGraph
from mlopt.analysis.symbol_uses import hidden_symbols
from mlopt.interfaces import (
    Branch,
    CallLike,
    FunctionLike,
    Masking,
    RegionBranch,
    RegionTerminator,
    ReturnLike,
    may_be_terminator,
)
from mlopt.ir import Block, IntegerAttr, Operation, Region, Use, Value
from mlopt.ods import UnregisteredOp
from mlopt.rewrite.patterns import load_patterns
from mlopt.transforms.sccp.lattice import Constant, State, simulate


def find_constants(root: Operation) -> dict[Value, State]:
    return _Solver(root).solve()


class _Solver:
    def __init__(self, root: Operation) -> None:
        self.root, self.graph = root, CallGraph(root)
        ops = root.walk()[1:]
        load_patterns({op.dialect for op in ops})
        self.returned = {op: [Value(t) for t in op.signature.results] for op in ops if isinstance(op, FunctionLike)}
        """For each function, a value that stands for each of its results."""
        self.closed = self.closed_functions(ops)
        self.states: dict[Value, State] = {}
        self.live: set[Block] = set()
        self.flows: dict[Value, dict[Value, None]] = defaultdict(dict)
        """The values that a value is passed to, along the edges found so far."""
        self.changed = deque[Value]()
        self.pending = deque[Operation]()
        self.queued: set[Operation] = set()

    def closed_functions(self, ops: Sequence[Operation]) -> set[Operation]:
        """The functions that only run through the direct calls among `ops`."""
        if any(isinstance(op, UnregisteredOp) and len(op.regions) == 1 for op in ops):
            return set()  # It may be a symbol table, whose names we cannot resolve.
        return set(filter(self.graph.is_only_called, hidden_symbols(self.root)))

    def solve(self) -> dict[Value, State]:
        self.open_regions(self.root)
        while self.changed or self.pending:
            if self.changed:
                self.spread(self.changed.popleft())
                continue
            self.queued.remove(op := self.pending.popleft())
            if all(use.value in self.states for use in op.operand_uses):
                self.visit(op)
        return self.states

    def spread(self, value: Value) -> None:
        for target in self.flows.get(value, ()):
            self.join(target, self.states[value])
        self.queue(use.op for use in value.use_set if use.op.block in self.live)

    def visit(self, op: Operation) -> None:
        if isinstance(op, RegionBranch):
            self.visit_region_branch(op)
        elif op.regions:
            self.vary(op.results)
            if op not in self.closed or not isinstance(op, FunctionLike):
                self.open_regions(op)
        elif isinstance(op, CallLike):
            self.visit_call(op)
        elif op.results:
            self.visit_computation(op)
        if op.successors:
            self.visit_branch(op)
        elif op.next is None and may_be_terminator(op):
            self.visit_exit(op)

    def visit_computation(self, op: Operation) -> None:
        if all(self.states.get(result, result) is None for result in op.results):
            return
        outcome = None if isinstance(op.parent, Masking) or op.successors else simulate(op, self.states)
        if outcome is None:
            self.vary(op.results)
            return
        for result, part in zip(op.results, outcome, strict=True):
            if not isinstance(part, Value):
                self.join(result, part)
            elif part.type is result.type and part in self.states:
                self.connect(part, result)
            else:
                self.join(result, None)

    def visit_call(self, call: CallLike) -> None:
        callee = self.graph.definition(call)
        if callee is None or callee not in self.returned:
            self.vary(call.results)
            return
        self.enliven(callee.code.entry)
        self.forward(call.argument_uses, callee.code.entry.args)
        for returned, result in zip(self.returned[callee], call.results, strict=True):
            self.connect(returned, result)

    def visit_branch(self, op: Operation) -> None:
        if not isinstance(op, Branch):
            for block in op.successors:
                self.enliven(block)
                self.vary(block.args)
            return
        for index in op.taken_successors(self.known_integer):
            self.enliven(op.successors[index])
            self.forward(op.successor_uses(index), op.successors[index].args)

    def visit_region_branch(self, op: RegionBranch) -> None:
        self.vary(_without(op.results, op.inputs_of(None)))
        for target in op.taken_targets(None, self.known_integer):
            self.take_edge(op, op.entry_uses(target), target)
        # Where a region leads may depend on the operands of the op too.
        blocks = (block for region in op.regions for block in region.blocks if block in self.live)
        self.queue(block.last for block in blocks if block.last)

    def visit_exit(self, op: Operation) -> None:
        parent = op.parent
        if isinstance(parent, FunctionLike):
            if isinstance(op, ReturnLike):
                self.forward(op.operand_uses, self.returned.get(parent, ()))
            else:
                self.vary(self.returned.get(parent, ()))
        elif isinstance(parent, RegionBranch):
            uses = op.forwarded_uses if isinstance(op, RegionTerminator) else []
            for target in parent.taken_targets(op.region, self.known_integer):
                self.take_edge(parent, uses, target)

    def take_edge(self, op: RegionBranch, uses: Sequence[Use], target: Region | None) -> None:
        """What the edge gives no value, such as an induction variable, varies."""
        receivers = op.results if target is None else target.entry.args
        inputs = op.inputs_of(target)[: len(uses)]
        self.forward(uses, inputs)
        self.vary(_without(receivers, inputs))
        if target:
            self.enliven(target.entry)

    def open_regions(self, op: Operation) -> None:
        """Its regions may start with any arguments."""
        for region in op.regions:
            if region.blocks:
                self.enliven(region.entry)
                self.vary(region.entry.args)

    def enliven(self, block: Block) -> None:
        if block not in self.live:
            self.live.add(block)
            self.queue(block)

    def queue(self, ops: Iterable[Operation]) -> None:
        for op in ops:
            if op not in self.queued:
                self.queued.add(op)
                self.pending.append(op)

    def forward(self, uses: Sequence[Use], targets: Sequence[Value]) -> None:
        for use, target in zip(uses, targets, strict=False):
            self.connect(use.value, target)

    def connect(self, source: Value, target: Value) -> None:
        self.flows[source][target] = None
        if source in self.states:
            self.join(target, self.states[source])

    def vary(self, values: Iterable[Value]) -> None:
        for value in values:
            self.join(value, None)

    def join(self, value: Value, state: State) -> None:
        if value in self.states:
            old = self.states[value]
            if old is None or (state is not None and state.attr is old.attr):
                return
            state = None
        self.states[value] = state
        self.changed.append(value)

    def known_integer(self, value: Value) -> int | None:
        state = self.states.get(value)
        return state.attr.value if isinstance(state, Constant) and isinstance(state.attr, IntegerAttr) else None


def _without(values: Sequence[Value], others: Sequence[Value]) -> list[Value]:
    excluded = set(others)
    return [value for value in values if value not in excluded]
