"""What is known about tensors before any decision: accesses, definitions, and which values are read.

Invariant: all of it holds whichever operands end up in place, so it is computed once.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from mlopt.bufferization.analysis.order import AccessOrder
from mlopt.interfaces.bufferization.accesses import Access, Alias
from mlopt.interfaces.bufferization.model import Context, Model
from mlopt.interfaces.bufferization.tensors import tensor_uses, tensors_defined_by
from mlopt.ir import Operation, Use, Value

_MAX_ORIGINS = 32
"""A choice among more is its own origin, or a chain of choices would take quadratic time.

That is safe, since the op that chooses reads what it passes on. Only a race needs the true origins.
"""


class Dataflow:
    def __init__(self, root: Operation, context: Context) -> None:
        self.context = context
        self.order = AccessOrder(root, context)
        self.accesses: dict[Use, Access] = {}
        self.values: list[Value] = []
        """Every tensor defined under the root."""
        self.sources: dict[Value, list[tuple[Use, Alias]]] = defaultdict(list)
        """For a value, the operands that it may alias."""
        self.modelled: list[tuple[Operation, Model[Any]]] = []
        """The ops that have a model, each after those inside it."""
        self.writable: set[Value] = set()
        self._origins: dict[Value, tuple[Value, ...]] = {}
        self._undefined: set[Value] = set()
        for op in self.order.postorder:
            self._visit(op)
        self._read = self._find_read_values()
        self.needed = {
            use: self.definitions(use.value) for use, it in self.accesses.items() if self._needs_contents(it)
        }
        """For each operand that its op reads, or passes on to something that does: the definitions of its contents."""

    def _visit(self, op: Operation) -> None:
        if model := self.context.model_of(op):
            self.modelled.append((op, model))
        uses, defined = tensor_uses(op), tensors_defined_by(op)
        if not uses and not defined:
            return
        self.values += defined
        for access in model.accesses(op, self.context) if model else _unknown_accesses(uses, defined):
            self.accesses[access.use] = access
            for alias in access.aliases:
                self.sources[alias.value].append((access.use, alias))
        for value in defined:
            if model and model.is_writable(op, value, self.context):
                self.writable.add(value)
            if model and value.op:
                defines = model.defines_contents(op, value, self.context)
                if defines is None:
                    self._trace(op, value)
                elif not defines:
                    self._undefined.add(value)

    def _trace(self, op: Operation, result: Value) -> None:
        """A result that only passes tensors on has their origins. Any other is its own."""
        sources = []
        for use, _ in self.sources.get(result, ()):
            if self.accesses[use].writes:
                return
            sources.append(use)
        if not sources:
            return
        origins = self.origins(sources[0].value)
        if len(sources) > 1:
            origins = tuple(dict.fromkeys(origin for use in sources for origin in self.origins(use.value)))
        if len(origins) > _MAX_ORIGINS and not self.order.parallel_region(result.block):
            return
        if not (op.regions and any(origin not in self._undefined and op.defines(origin) for origin in origins)):
            self._origins[result] = origins

    def _find_read_values(self) -> set[Value]:
        read_with: dict[Value, list[Value]] = defaultdict(list)
        pending = []
        for use, access in self.accesses.items():
            if access.reads:
                pending.append(use.value)
            else:
                for dependent in _dependents(access):
                    read_with[dependent].append(use.value)
        read = set()
        while pending:
            read.add(value := pending.pop())
            pending += read_with.pop(value, ())
        return read

    def origins(self, value: Value) -> tuple[Value, ...]:
        """The nearest values up the use-def chain that were written, or that start uninitialised."""
        return self._origins.get(value) or (value,)

    def definitions(self, value: Value) -> Sequence[Value]:
        """The origins that have contents."""
        origins, undefined = self.origins(value), self._undefined
        return origins if undefined.isdisjoint(origins) else [origin for origin in origins if origin not in undefined]

    def is_read(self, value: Value) -> bool:
        return value in self._read

    def _needs_contents(self, access: Access) -> bool:
        return access.reads or not self._read.isdisjoint(_dependents(access))


def _dependents(access: Access) -> list[Value]:
    """The values that hold the operand's old contents."""
    if access.reads_through:
        return [access.reads_through]
    return [] if access.writes else [alias.value for alias in access.aliases]


def _unknown_accesses(uses: list[Use], defined: list[Value]) -> Iterable[Access]:
    """An op without a model may read and write every operand, and pass any on."""
    reachable = [value for value in defined if value.op or value.block.is_entry]
    aliases = [Alias(value, equivalent=False, definite=False) for value in reachable]
    return [Access(use, reads=True, writes=True, aliases=aliases) for use in uses]
