"""The shape and the bytes of each value, as formulas in the parameters of its function.

Invariant: whenever a value is defined, its formulas give its sizes at the arguments of that call.

One pass over the ops applies their rules. It supposes that what a loop carries keeps its first shape, checks that
afterwards, and starts again without the suppositions that failed.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence

from mlopt.analysis.call_graph import CallGraph
from mlopt.analysis.graphs import postorder
from mlopt.analysis.loops import block_components
from mlopt.analysis.manager import Analyses
from mlopt.analysis.sizes import byte_size, size_of
from mlopt.analysis.symbolic.bounds import parameters_of
from mlopt.analysis.symbolic.extremes import has_counters, largest, without_counters
from mlopt.analysis.symbolic.facts import SIZE_RULES, Facts, Shape, is_tracked
from mlopt.analysis.symbolic.formulas import UNKNOWN, Formula, constant
from mlopt.analysis.symbolic.operators import ZERO, Substitution, maximum, select
from mlopt.interfaces import (
    Branch,
    CallLike,
    DestinationStyle,
    Elementwise,
    FunctionLike,
    IsolatedFromAbove,
    ParallelLoop,
    RegionBranch,
    SameOperandsAndResultShape,
    SelectLike,
    data_layout,
)
from mlopt.interfaces.control_flow import FunctionReturn
from mlopt.ir import I1, MemRefType, Operation, RankedTensorType, ShapedType, Value

_MAX_PASSES = 4


class SymbolicSizes:
    """For the values under `root`. A function is analysed when it is first asked about, so static code costs nothing.

    A formula is `UNKNOWN` if it depends on data. One for a value in a loop may hold that loop's counter.
    """

    def __init__(self, root: Operation, analyses: Analyses) -> None:
        self._graph = analyses.get(CallGraph, root)
        self._facts: dict[FunctionLike, Facts] = {}

    def shape(self, value: Value) -> Shape:
        """Of a ranked tensor or memref."""
        return self._facts_around(value).stated(value)

    def integer(self, value: Value) -> Formula:
        return self._facts_around(value).stated(value)[0]

    def bytes(self, value: Value) -> Formula:
        """Of the elements of a tensor or memref."""
        if (static := size_of(value)) is not None:
            return constant(static)
        type = value.type
        if not isinstance(type, RankedTensorType | MemRefType) or isinstance(type.element, MemRefType):
            return UNKNOWN
        total = UNKNOWN if (element := byte_size(type.element, data_layout(value))) is None else constant(element)
        for size in self.shape(value):
            total *= maximum(size, ZERO)
        return total

    def most_bytes(self, value: Value) -> Formula:
        """Enough for every trip of the loops around it. It holds no counter."""
        return without_counters(self.bytes(value))

    def bytes_at_bounds(self, value: Value) -> int | None:
        """The most that it takes for any arguments within the bounds. None if nothing bounds it."""
        return static if (static := size_of(value)) is not None else largest(self.most_bytes(value))

    def forget(self, function: FunctionLike) -> None:
        """For a pass that changes one function after another, callees first."""
        self._facts.pop(function, None)

    def _facts_around(self, value: Value) -> Facts:
        owner = value.op or value.block.parent
        function = owner.enclosing(FunctionLike) if owner and not isinstance(owner, FunctionLike) else owner
        if not isinstance(function, FunctionLike) or not is_tracked(value.type):
            return Facts(data_layout(value).index_width)
        if function not in self._facts:
            for each in postorder([function], self._unsolved_callees):
                self._facts[each] = _Solver(each, self._results_of).solve()
        return self._facts[function]

    def _unsolved_callees(self, function: FunctionLike) -> list[FunctionLike]:
        return [it for it in self._graph.callees(function) if it not in self._facts and self._is_followed(it)]

    def _is_followed(self, callee: FunctionLike) -> bool:
        has_sizes = any(map(is_tracked, callee.signature.results))
        return has_sizes and not callee.is_declaration and callee not in self._graph.recursive

    def _results_of(self, call: CallLike, facts: Facts) -> list[Shape]:
        """What the callee returns, in the parameters of the caller."""
        callee = self._graph.definition(call)
        if callee is None or callee not in self._facts or not self._is_followed(callee):
            return []
        operands, inside = [facts.of(use.value) for use in call.argument_uses], self._facts[callee]
        passed = Substitution({it: operands[it.argument][it.dim or 0] for it in parameters_of(callee)})
        returns = [block.last.operands for block in callee.code.blocks if isinstance(block.last, FunctionReturn)]
        shapes = [_common([inside.of(value) for value in values]) for values in zip(*returns, strict=True)]
        # Two calls would seem to share the callee's counters.
        return [[UNKNOWN if has_counters(it) else passed(it) for it in shape] for shape in shapes]


def _common(shapes: Sequence[Shape]) -> Shape:
    return [sizes[0] if len(set(sizes)) == 1 else UNKNOWN for sizes in zip(*shapes, strict=True)]


class _Solver:
    def __init__(self, function: FunctionLike, results_of: Callable[[CallLike, Facts], list[Shape]]) -> None:
        self._function, self._results_of = function, results_of
        self._sources = defaultdict[Value, list[Value]](list)
        for op in function.walk():
            if isinstance(op, ParallelLoop):
                for init, arg in zip(op.init_uses, op.iter_args, strict=False):
                    self._sources[arg].append(init.value)
            elif isinstance(op, Branch | RegionBranch):
                for use, target in op.flows():
                    self._sources[target].append(use.value)
        self._changing: set[tuple[Value, int]] = set()
        """The dimensions that turned out to differ from trip to trip."""

    def solve(self) -> Facts:
        for attempt in range(_MAX_PASSES + 1):
            self._facts = Facts(data_layout(self._function).index_width)
            self._seen: set[Value] = set()
            self._supposed: list[tuple[Value, Value]] = []
            self._is_hopeful = attempt < _MAX_PASSES
            self._define_arguments()
            self._visit_regions(self._function)
            if not (failed := self._failed_suppositions()):
                break
            self._changing.update(failed)
        return self._facts

    def _define_arguments(self) -> None:
        args, shapes = self._function.code.entry.args, dict[Value, list[Formula]]()
        for parameter in parameters_of(self._function):
            arg = args[parameter.argument]
            shapes.setdefault(arg, list(self._facts.stated(arg)))[parameter.dim or 0] = Formula.of(parameter)
        self._facts.defined.update((arg, tuple(shape)) for arg, shape in shapes.items())

    def _visit_regions(self, op: Operation) -> None:
        for region in op.regions:
            for block in (block for component in block_components(region) for block in component):
                self._merge(block.args)
                for inner in block:
                    self._visit(inner)

    def _visit(self, op: Operation) -> None:
        facts = self._facts
        if (rule := SIZE_RULES.first(op)) and (known := rule(op, facts)) is not None:
            facts.define(op.results[0], known)
        elif isinstance(op, CallLike):
            for result, shape in zip(op.results, self._results_of(op, facts), strict=False):
                facts.define(result, shape)
        elif not rule:
            for result in op.results:
                if is_tracked(result.type) and (shape := self._by_traits(op, result)):
                    facts.define(result, shape)
        if op.regions and not isinstance(op, IsolatedFromAbove):
            self._visit_regions(op)
        self._merge(op.results)

    def _by_traits(self, op: Operation, result: Value) -> Shape:
        facts = self._facts
        if isinstance(op, SelectLike) and op.operand_types[0] is I1:
            condition, choices = facts.integer(op.operands[0]), [facts.of(use.value) for use in op.choices]
            return [select(condition, *sizes) for sizes in zip(*choices, strict=True)]
        if isinstance(op, DestinationStyle) and isinstance(result.type, RankedTensorType):
            return facts.of(op.tied_init(result).value)
        if isinstance(op, Elementwise | SameOperandsAndResultShape) and isinstance(result.type, ShapedType):
            shapes = [facts.of(it) for it in op.operands if isinstance(it.type, RankedTensorType | MemRefType)]
            return [next((it for it in sizes if it.is_known), UNKNOWN) for sizes in zip(*shapes, strict=True)]
        return ()

    def _merge(self, values: Sequence[Value]) -> None:
        """Give those that control flow defines what all their sources agree on."""
        for value in values:
            if value in self._sources and is_tracked(value.type):
                ready = [source for source in self._sources[value] if source in self._seen]
                later = [source for source in self._sources[value] if source not in self._seen]
                if ready and (self._is_hopeful or not later):
                    shape = enumerate(_common([self._facts.of(source) for source in ready]))
                    self._facts.define(value, [UNKNOWN if (value, dim) in self._changing else it for dim, it in shape])
                    self._supposed += [(value, source) for source in later]
        self._seen.update(values)

    def _failed_suppositions(self) -> list[tuple[Value, int]]:
        stated = self._facts.stated
        return [
            (value, dim)
            for value, source in self._supposed
            for dim, size in enumerate(stated(value))
            if size.is_known and size != stated(source)[dim]
        ]
