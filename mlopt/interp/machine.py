"""Executes blocks, by one rule for each kind of op."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeVar

import numpy as np

from mlopt.interfaces import FunctionLike, Mixed, ReturnLike, Symbols, data_layout
from mlopt.interp.conformity import require_type
from mlopt.interp.constants import Weights, decode, no_weights
from mlopt.interp.data import MARK, Data, unless_clear
from mlopt.interp.faults import Fault, OutOfSteps, Stop, Unrunnable, spell_index
from mlopt.interp.memory import Buffer, Memory
from mlopt.interp.numbers import Array, Numbers, lanes_of, numbers_of
from mlopt.interp.races import Races
from mlopt.interp.reshaping import require_sizes
from mlopt.ir import (
    INDEX,
    Attribute,
    BaseMemRefType,
    Block,
    MemRefType,
    Operation,
    RankedType,
    Region,
    ShapedType,
    Type,
    Value,
    VectorType,
    element_type,
)
from mlopt.ods import RuleTable, annotated_roots

DEFAULT_MAX_STEPS = 20_000_000
MAX_CALL_DEPTH = 1000
_SHOWN_CALLS = 8

Runtime = Data | Buffer | FunctionLike
"""What an SSA value holds."""


class Jump(NamedTuple):
    """A branch that is taken."""

    block: Block
    arguments: Sequence[Runtime]


class Global(NamedTuple):
    buffer: Buffer
    initial: Data


Outcome = Runtime | list[Runtime] | Jump | None
"""What a rule returns: the op's results. A terminator returns a jump, or the values that leave its region.

One that is `ReturnLike` needs no rule.
"""

Rule = Callable[[Any, "Machine"], Outcome]
RuleT = TypeVar("RuleT", bound=Rule)

SEMANTICS: RuleTable[Rule] = RuleTable("semantics")
_lanewise: set[Rule] = set()
_freeing: set[Rule] = set()


def semantics(rule: RuleT) -> RuleT:
    """Declare how to execute the ops that the rule's first parameter is annotated with."""
    SEMANTICS.add(annotated_roots(rule), rule)
    return rule


def lanewise(rule: RuleT) -> RuleT:
    """Declare that a rule also works when each scalar operand holds an array: one lane for each point of a loop."""
    _lanewise.add(rule)
    return rule


def freeing(rule: RuleT) -> RuleT:
    """Declare that a module with such an op means to free its buffers."""
    _freeing.add(rule)
    return rule


def frees_buffers(module: Operation) -> bool:
    """Whether a module frees buffers at all. Until it does, no leak is a fault."""
    return any(SEMANTICS.first(op) in _freeing for op in module.walk())


def is_lanewise(block: Block) -> bool:
    """Whether one execution of a block can stand for many."""
    for op in block:
        if op is not block.last and SEMANTICS.first(op) not in _lanewise:
            return False
        if any(isinstance(type, ShapedType) for type in op.result_types):
            return False
    return not any(isinstance(arg.type, ShapedType) for arg in block.args)


class Machine:
    """The state of one run."""

    def __init__(
        self,
        root: Operation,
        output: Callable[[str], object],
        max_steps: int = DEFAULT_MAX_STEPS,
        weights: Weights = no_weights,
    ) -> None:
        self.output = output
        self.steps = 0
        self.memory = Memory(root)
        self.index_width = data_layout(root).index_width
        self.symbols = Symbols()
        self.globals: dict[Operation, Global] = {}
        self.shared_outputs: dict[Value, tuple[Data, Races]] = {}
        """For each tensor argument of a running parallel loop, the result that its iterations write."""
        self.values: dict[Value, Any] = {}
        self.arenas: dict[Value, bool] = {}
        """For each value that bytes were viewed through, whether it is an arena."""
        self._max_steps = max_steps
        self._weights = weights
        self._constants: dict[Attribute, Data] = {}
        self._marks: dict[tuple[Operation, str], int] = {}
        self._depth = 0

    # Operands

    def numbers(self, type: Type) -> Numbers:
        """The arithmetic of a type's elements on the module's target."""
        return numbers_of(type, self.index_width)

    def narrowed(self, value: Runtime, type: Type) -> Runtime:
        """`value` with its indices wrapped to the target's width. Most rules compute them in 64 bits."""
        if isinstance(value, Data) and element_type(type) is INDEX:
            return Data(self.numbers(INDEX).wrap(value.array), value.marks)
        return value

    def data(self, value: Value) -> Data:
        data: Data = self.values[value]
        return data

    def buffer(self, value: Value) -> Buffer:
        buffer: Buffer = self.values[value]
        return buffer

    def shaped(self, value: Value) -> Data | Buffer:
        shaped: Data | Buffer = self.values[value]
        return shaped

    def all(self, values: Iterable[Value]) -> list[Runtime]:
        return [self.values[value] for value in values]

    def shape(self, value: Value) -> tuple[int, ...]:
        """The sizes of a tensor or memref."""
        shaped = self.shaped(value)
        lanes = len(lanes_of(value.type_as(ShapedType))) if isinstance(shaped, Data) else 0
        return shaped.shape[: len(shaped.shape) - lanes]

    def array(self, value: Value, use: str = "an index") -> Array:
        """The elements of a value, which must all be defined for this use."""
        data = self.data(value)
        return data.array if data.marks is None else self.defined(data, use)

    def index(self, value: Mixed, use: str = "an index") -> int:
        return value if isinstance(value, int) else int(self.array(value, use))

    def indices(self, values: Iterable[Mixed], use: str = "an index") -> list[int]:
        return [self.index(value, use) for value in values]

    def condition(self, value: Value) -> bool:
        return bool(self.array(value, "a branch"))

    def constant(self, attr: Attribute) -> Data:
        if attr not in self._constants:
            self._constants[attr] = decode(attr, self._weights)
        return self._constants[attr]

    def global_buffer(self, owner: Operation, type: MemRefType, initial: Attribute | None, is_constant: bool) -> Buffer:
        """The buffer that `owner` defines, made on first use."""
        if owner not in self.globals:
            memory, user, loops = self.memory, self.memory.op, self.memory.parallel_loops
            # It was there all along, so making it is no part of an iteration.
            memory.op, memory.parallel_loops = owner, []
            contents = self.constant(initial) if initial else self.undefined(type, type.shape)
            buffer = memory.holding("global", type, contents)
            buffer.allocation.is_constant = is_constant
            self.globals[owner] = Global(buffer, contents)
            memory.op, memory.parallel_loops = user, loops
        return self.globals[owner].buffer

    # Undefined elements

    def mark(self, what: str = "uninitialised data") -> int:
        """The mark for undefined elements that the current op makes."""
        return self._marks.setdefault((self.memory.op, what), len(self._marks) + 1)

    def undefined(self, type: Type, shape: Sequence[int], what: str = "uninitialised data") -> Data:
        require_sizes(shape)
        full = (*shape, *lanes_of(type)) if isinstance(type, ShapedType) else ()
        return Data(np.zeros((), numbers_of(type).dtype), np.asarray(self.mark(what), MARK)).broadcast(full)

    def poisoned(self, data: Data, where: Array) -> Data:
        if not np.count_nonzero(where):
            return data
        marks = data.all_marks
        return Data(data.array, np.where(np.logical_and(where, marks == 0), MARK(self.mark("poison")), marks))

    def defined(self, data: Data, use: str) -> Array:
        if data.marks is None or unless_clear(data.marks) is None:
            return data.array
        first = np.unravel_index(np.argmax(data.marks != 0), data.shape)
        origin, what = list(self._marks)[data.marks[first] - 1]
        where = f" at element {spell_index(map(int, first))}" if first else ""
        raise Fault(f"{what} reaches {use}{where}").hint(f"it comes from this '{origin.name}'", origin.loc.span)

    # Elements of tensors and buffers

    def element(self, data: Data, type: Type) -> Runtime:
        """What was read from a tensor or buffer, as a value of the element type."""
        if data.marks is not None and isinstance(type, BaseMemRefType):
            self.defined(data, "a load")
        held = data.array.item() if data.array.dtype.hasobject and not data.shape else None
        return held if isinstance(held, Runtime) else data

    def storable(self, value: Value) -> Data:
        """The inverse of `element`."""
        held = self.values[value]
        is_object = not isinstance(held, Data) or (
            isinstance(value.type, ShapedType) and not isinstance(value.type, VectorType)
        )
        return Data(np.asarray(held, object)) if is_object else held

    # Control

    def execute(self, op: Operation) -> Outcome:
        """Run one op, and bind its results."""
        self.memory.op = op
        self.steps += 1
        if self.steps > self._max_steps:
            raise OutOfSteps(f"still running after {self._max_steps} steps").hint("--max-steps sets this limit")
        rule = SEMANTICS.first(op)
        if rule is None:
            if isinstance(op, ReturnLike):
                return self.all(op.operands)
            raise Unrunnable(f"cannot execute '{op.name}'")
        outcome = rule(op, self)
        if op.results:
            held: Sequence[Any] = outcome if isinstance(outcome, list) else (outcome,)
            for result, value in zip(op.results, held, strict=True):
                if isinstance(result.type, RankedType):
                    require_type(value, result.type)
                self.values[result] = value if self.index_width == 64 else self.narrowed(value, result.type)
        return outcome

    def run(self, block: Block, arguments: Sequence[Runtime] = ()) -> list[Runtime]:
        """Run from `block` until control leaves its region, and return the values that leave."""
        owner = self.memory.op
        while True:
            self.values.update(zip(block.args, arguments, strict=True))
            outcome, op = None, block.first
            while op is not None:
                outcome, op = self.execute(op), op.next
            if not isinstance(outcome, Jump):
                self.memory.op = owner
                return outcome if isinstance(outcome, list) else []
            block, arguments = outcome

    def run_scope(self, region: Region, arguments: Sequence[Runtime] = ()) -> list[Runtime]:
        """Like `run`, for a region whose stack allocations end with it."""
        depth = self.memory.stack_depth
        results = self.run(region.entry, arguments)
        self.memory.unwind(depth, region.blocks[-1].terminator)
        return results

    def call(self, function: FunctionLike, arguments: Sequence[Runtime]) -> list[Runtime]:
        if self._depth >= MAX_CALL_DEPTH:
            raise Unrunnable(f"calls nest more than {MAX_CALL_DEPTH} deep")
        caller, frame, self.values = self.memory.op, self.values, {}
        self._depth += 1
        try:
            return self.run_scope(function.code, arguments)
        except Stop as stop:
            if caller is not function and len(stop.diagnostics[-1].hints) < _SHOWN_CALLS:
                stop.hint("called from here", caller.loc.span)
            raise
        finally:
            self.values = frame
            self._depth -= 1

    def in_parallel(self, races: Races, ranges: Sequence[range]) -> Iterator[tuple[int, ...]]:
        """The points of a parallel loop. Memory is watched for races until the last has run."""
        self.memory.parallel_loops.append(races)
        for point in grid_points(ranges):
            races.begin(point)
            yield point
        self.memory.parallel_loops.pop()

    @contextmanager
    def running(self) -> Iterator[None]:
        """Around everything that a run does: silences NumPy, and gives each `Stop` its place."""
        try:
            try:
                with np.errstate(all="ignore"):
                    yield
            except MemoryError:
                raise Unrunnable("out of memory") from None
            except RecursionError:
                raise Unrunnable("calls and regions nest too deeply") from None
        except Stop as stop:
            if stop.diagnostics[0].span is None:
                self.memory.op.loc.blame(stop)
            raise


def grid_points(ranges: Sequence[range]) -> Iterator[tuple[int, ...]]:
    """Like `product`, which would first list every range, however long."""
    if not ranges:
        yield ()
    elif all(ranges):
        for first in ranges[0]:
            for rest in grid_points(ranges[1:]):
                yield (first, *rest)
