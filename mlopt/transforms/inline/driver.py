"""Which calls are inlined, and in what order.

Callees go before their callers, so a body is simplified once, before it is copied. The last call of a function that
nothing else can name takes the body itself, and the function goes.
"""

from collections import Counter, deque
from collections.abc import Callable, Iterable
from typing import NamedTuple

from mlopt.analysis.call_graph import CallGraph, calls_in
from mlopt.analysis.symbol_uses import hidden_symbols, named_symbols
from mlopt.interfaces import CallLike, FunctionLike
from mlopt.ir import Operation
from mlopt.rewrite.splicing import Splices
from mlopt.transforms.inline.bodies import inline_body
from mlopt.transforms.inline.legality import Legality

# Bottom-up, a chain of calls moves and simplifies its last body once for each link. Above this height, a function
# with one caller leaves its own calls to that caller.
_MAX_HEIGHT = 8

# To inline around a cycle of calls multiplies the code by a power of its length.
_MAX_CYCLE = 4


class InlinePolicy(NamedTuple):
    """By default, every call that can be inlined is, and nothing is simplified."""

    accepts: Callable[[CallLike, FunctionLike], bool] = lambda call, callee: True
    """Is asked last, so the call is inlined if it says yes. The callee's own calls have usually had their turn."""
    simplify: Callable[[FunctionLike], None] | None = None
    """Runs on each function before its calls are inlined, and again after."""
    max_iterations: int = 4
    """The most rounds of simplifying and inlining on one function."""
    erases_unused: bool = True
    """Whether a private function goes even if it had no use to begin with."""


def inline_calls(root: Operation, policy: InlinePolicy) -> int:
    """Inline the calls in all functions under `root`. Returns how many."""
    return _Inliner(root, policy).run()


class _Site(NamedTuple):
    call: CallLike
    caller: FunctionLike
    callee: FunctionLike
    history: tuple[FunctionLike, ...] = ()
    """The recursive functions whose inlining brought the call here."""


class _Inliner:
    def __init__(self, root: Operation, policy: InlinePolicy) -> None:
        self.policy, self.splices, self.legality = policy, Splices(), Legality()
        self.graph = CallGraph(root)
        """Its edges are those of the input."""
        self.discardable = set(hidden_symbols(root))
        self.uses = self.references(root.walk())
        self.dead: dict[FunctionLike, None] = {}
        self.recursive: dict[FunctionLike, list[FunctionLike]] = {}
        """The strongly connected component of each function that shares one."""
        self.count = 0

    def run(self) -> int:
        heights: dict[FunctionLike, int] = {}
        postponed = []
        for component in self.graph.bottom_up:
            height = 1 + max((heights.get(callee, 0) for f in component for callee in self.graph.edges[f]), default=0)
            heights.update(dict.fromkeys(component, height))
            if len(component) > 1:
                self.recursive.update(dict.fromkeys(component, component))
            if height > _MAX_HEIGHT and len(component) == 1 and self.has_one_use(component[0]):
                postponed.append(component)
            else:
                self.inline_component(component)
        for component in reversed(postponed):
            self.inline_component(component)
        for function in self.dead:
            function.erase()
        return self.count

    def inline_component(self, component: list[FunctionLike]) -> None:
        for _ in range(max(self.policy.max_iterations, 1)):
            for function in component:
                if function not in self.dead:
                    self.simplify(function)
            if self.policy.erases_unused:
                self.dead.update({f: None for f in component if f in self.discardable and not self.uses[f]})
            before = self.count
            self.inline_round([function for function in component if function not in self.dead])
            if self.count == before:
                return

    def simplify(self, function: FunctionLike) -> None:
        if self.policy.simplify:
            self.uses.subtract(self.references(function.walk()))
            self.policy.simplify(function)
            self.uses.update(self.references(function.walk()))
            self.legality.forget(function)

    def inline_round(self, functions: list[FunctionLike]) -> None:
        """Try each call of `functions`, and each call that this brings in."""
        pending = deque(
            site for function in functions for site in self.sites_of(calls_in(function.code.blocks), function)
        )
        while pending:
            site = pending.popleft()
            if site.caller in self.dead or self.recurses(site):
                continue
            if site.callee in functions:
                self.splices.finish()  # Its body may be halfway through a change.
            if self.legality.allows(site.call, site.callee) and self.policy.accepts(site.call, site.callee):
                pending += self.inline(site)
        self.splices.finish()

    def recurses(self, site: _Site) -> bool:
        _, caller, callee, history = site
        callees = self.graph.edges[callee]
        if callee is caller or callee in history or callee in callees or caller in callees:
            return True
        return len(self.recursive.get(callee, ())) > _MAX_CYCLE

    def inline(self, site: _Site) -> list[_Site]:
        """Returns the calls that came with the body."""
        call, caller, callee, history = site
        if self.has_one_use(callee):
            body = callee.code.take()
            self.dead[callee] = None
        else:
            body = callee.clone().code.take()
            self.uses.update(self.references(callee.code.walk()))
        self.uses.subtract(self.references([call]))
        calls = calls_in(body.blocks)
        inline_body(call, body, self.splices)
        self.legality.forget(caller)
        self.count += 1
        history += (callee,) * (callee in self.recursive)
        return [new._replace(history=history) for new in self.sites_of(calls, caller)]

    def has_one_use(self, function: FunctionLike) -> bool:
        return function in self.discardable and self.uses[function] == 1

    def references(self, ops: Iterable[Operation]) -> Counter[Operation]:
        return Counter(symbol for op in ops if op.attrs for symbol in named_symbols(op, self.graph.symbols))

    def sites_of(self, calls: list[CallLike], caller: FunctionLike) -> list[_Site]:
        return [_Site(call, caller, callee) for call in calls if (callee := self.graph.definition(call))]
