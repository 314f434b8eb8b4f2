"""Which functions call which, and which other ops name them."""

from collections import defaultdict
from collections.abc import Callable
from functools import cached_property

from mlopt.analysis.graphs import ordered_components, strong_components
from mlopt.analysis.manager import Analyses
from mlopt.analysis.symbol_uses import defined_callee, named_symbols
from mlopt.interfaces import CallLike, FunctionLike, Symbols
from mlopt.ir import Block, Operation, Type, types_of


class CallGraph:
    """The calls under `root`. Each part is worked out on first use, so ask before changing any call."""

    def __init__(self, root: Operation, analyses: Analyses | None = None) -> None:
        self._root = root
        self.symbols = Symbols()

    def callee(self, call: CallLike) -> FunctionLike | None:
        """None for an indirect call."""
        function = None if call.callee_name is None else self.symbols.lookup(call, call.callee_name)
        return function if isinstance(function, FunctionLike) else None

    def definition(self, call: CallLike) -> FunctionLike | None:
        """The callee, if its body is known."""
        return defined_callee(call, self.symbols)

    def possible_definitions(self, call: CallLike) -> list[FunctionLike]:
        """An indirect call may reach any function of its argument types that an op other than a call names."""
        if call.callee_name is None:
            return self._address_taken[types_of([use.value for use in call.argument_uses])]
        return list(filter(None, [self.definition(call)]))

    @cached_property
    def _address_taken(self) -> defaultdict[tuple[Type, ...], list[FunctionLike]]:
        found = defaultdict[tuple[Type, ...], list[FunctionLike]](list)
        for symbol in self.users:
            if isinstance(symbol, FunctionLike) and not symbol.is_declaration and not self.is_only_called(symbol):
                found[symbol.signature.inputs].append(symbol)
        return found

    def callees(self, function: Operation, counts: Callable[[CallLike], bool] = bool) -> list[FunctionLike]:
        """Those of the calls in `function` that count, each once."""
        return list(filter(None, dict.fromkeys(map(self.callee, filter(counts, function.find_all(CallLike))))))

    @cached_property
    def users(self) -> defaultdict[Operation, list[Operation]]:
        """For each symbol, the op of each reference to it: a call, one that takes its address, or any other."""
        found = defaultdict[Operation, list[Operation]](list)
        for op in self._root.walk():
            for symbol in named_symbols(op, self.symbols):
                found[symbol].append(op)
        return found

    def calls_to(self, function: Operation) -> list[CallLike]:
        users = dict.fromkeys(self.users[function])
        return [op for op in users if isinstance(op, CallLike) and self.callee(op) is function]

    def is_only_called(self, symbol: Operation) -> bool:
        """Whether nothing names it but as the callee of a direct call."""
        return self.users[symbol] == self.calls_to(symbol)

    @cached_property
    def edges(self) -> dict[FunctionLike, dict[FunctionLike, None]]:
        """For each body under the root, the bodies that it calls, in the order of `calls_in`."""
        functions = [op for op in self._root.find_all(FunctionLike) if not op.is_declaration and op is not self._root]
        return {f: dict.fromkeys(filter(None, map(self.definition, calls_in(f.code.blocks)))) for f in functions}

    @cached_property
    def bottom_up(self) -> list[list[FunctionLike]]:
        """The `components` that have bodies, in the order in which mlir-opt's inliner takes them and their members."""
        return [group[::-1] for group in reversed(ordered_components(list(self.edges), self.edges.__getitem__))]

    @cached_property
    def components(self) -> list[list[FunctionLike]]:
        """The groups of functions that call each other, callees first."""
        return strong_components(self._root.find_all(FunctionLike), self.callees)[::-1]

    @cached_property
    def recursive(self) -> set[FunctionLike]:
        """The functions that may call themselves, directly or not."""
        cycles = (group for group in self.components if group[1:] or group[0] in self.callees(group[0]))
        return {function for group in cycles for function in group}


def calls_in(blocks: list[Block]) -> list[CallLike]:
    """In mlir-opt's order, and without those of nested functions."""
    calls, pending = [], list(blocks)
    while pending:
        for op in pending.pop():
            if isinstance(op, CallLike):
                calls.append(op)
            elif op.regions and not isinstance(op, FunctionLike):
                pending += [block for region in op.regions for block in region.blocks]
    return calls
