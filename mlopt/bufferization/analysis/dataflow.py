"""What is known about tensors before any decision: accesses, definitions, and which values are read.

Invariant: all of it holds whichever operands end up in place, so it is computed once.
"""

from collections import defaultdict
from collections.abc import Iterable

from mlopt.bufferization.analysis.order import AccessOrder
from mlopt.interfaces.bufferization.accesses import Access, Alias
from mlopt.interfaces.bufferization.model import Context
from mlopt.interfaces.bufferization.tensors import owner_of, tensor_uses, tensors_defined_by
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
        self._origins: dict[Value, tuple[Value, ...]] = {}
        self._undefined: set[Value] = set()
        for op in self.order.postorder:
            self._visit(op)
        self._read = self._find_read_values()

    def _visit(self, op: Operation) -> None:
        uses, defined = tensor_uses(op), tensors_defined_by(op)
        if not uses and not defined:
            return
        self.values += defined
        model = self.context.model_of(op)
        for access in model.accesses(op, self.context) if model else _unknown_accesses(uses, defined):
            self.accesses[access.use] = access
            for alias in access.aliases:
                self.sources[alias.value].append((access.use, alias))
        for value in defined:
            if value.op:
                self._trace(value, model.defines_contents(op, value, self.context) if model else True)

    def _trace(self, result: Value, defines: bool | None) -> None:
        """A result that only passes tensors on has their origins. Any other is its own."""
        if defines is False:
            self._undefined.add(result)
        sources = [use for use, _ in self.sources.get(result, ())]
        if defines is not None or not sources or any(self.accesses[use].writes for use in sources):
            return
        op = owner_of(result)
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

    def definitions(self, value: Value) -> list[Value]:
        """The origins that have contents."""
        return [origin for origin in self.origins(value) if origin not in self._undefined]

    def is_read(self, value: Value) -> bool:
        return value in self._read

    def needs_contents(self, access: Access) -> bool:
        """Whether the op reads the operand, or passes it on to something that does."""
        return access.reads or any(dependent in self._read for dependent in _dependents(access))

    def is_writable(self, value: Value) -> bool:
        op = owner_of(value)
        model = self.context.model_of(op)
        return model is not None and model.is_writable(op, value, self.context)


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
