"""The ops of one block as a graph of steps.

A *step* computes something. Constants, views, empty tensors and their fills are no steps: they *float*, and stand
just before their first user. A view holds no bytes, and whoever reads it keeps its source alive.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from mlopt.analysis.graphs import postorder
from mlopt.bufferization.analysis.donation import is_kept_by_caller
from mlopt.dialects.linalg.ops import FillOp, StructuredOp
from mlopt.dialects.tensor import ops as tensor
from mlopt.fitting.costs import Bytes
from mlopt.interfaces import (
    ConstantLike,
    DestinationStyle,
    LoopLike,
    ParallelLoop,
    RegionBranch,
    is_effect_free,
    may_fault,
)
from mlopt.ir import AffineConstant, AffineDim, Block, Operation, Use, Value

_RESHAPES = (tensor.CollapseShapeOp, tensor.ExpandShapeOp, tensor.CastOp, tensor.ReshapeOp)
_VIEWS = (*_RESHAPES, tensor.ExtractSliceOp)


def is_view(op: Operation | None) -> bool:
    return isinstance(op, _VIEWS)


def is_blank(value: Value) -> bool:
    """Whether it is an empty tensor or a fill of one, which bufferization makes again at each use."""
    op = value.op
    return isinstance(op, tensor.EmptyOp) or (isinstance(op, FillOp) and isinstance(op.init.op, tensor.EmptyOp))


def floats(op: Operation) -> bool:
    return isinstance(op, (*_VIEWS, ConstantLike)) or (len(op.results) == 1 and is_blank(op.results[0]))


def blocks_of(function: Operation) -> Iterator[Block]:
    """The blocks that run one op at a time, each before those inside it."""
    pending = [function]
    while pending:
        for block in (block for region in pending.pop().regions for block in region.blocks):
            yield block
            pending += (op for op in block if isinstance(op, RegionBranch) and not isinstance(op, ParallelLoop))


def captured_by(op: Operation) -> list[Value]:
    """What the regions of `op` use from outside it."""
    inner = op.walk()[1:] if op.regions else []
    own = {block for nested in (op, *inner) for region in nested.regions for block in region.blocks}
    return [use.value for nested in inner for use in nested.operand_uses if use.value.block not in own]


@dataclass(eq=False, slots=True)
class Step:
    op: Operation
    inputs: list[Value]
    """What it reads, behind any floating ops: results of steps, and values from outside the block."""
    captured: list[Value]
    reusable: list[tuple[Value, Value]]
    """Each result with an input whose buffer it takes if that dies here, in order of preference."""
    has_effects: bool


class Graph:
    def __init__(self, block: Block, sizes: Bytes | None = None) -> None:
        assert block.parent
        self.block = block
        self.bytes_of = (sizes or Bytes(block.parent)).of
        self.steps: list[Step] = []
        """In the block's order. The last is the terminator."""
        self.producer: dict[Value, Step] = {}
        self.bytes: dict[Value, int] = {}
        """Of each result of a step."""
        self._behind: dict[Value, list[Value]] = {}
        self._source: dict[Value, Value] = {}
        self._partial: set[Value] = set()
        self._risky: set[Value] = set()
        for op in block:
            if floats(op):
                self._add_floating(op)
            else:
                self._add_step(op)
        if block.region and len(block.region.blocks) > 1:
            leaving = [value for op in block for value in op.results if not all(map(block.ancestor_of, value.users))]
            self.steps[-1].inputs = self.behind([*self.steps[-1].inputs, *leaving])

    def source_of(self, value: Value) -> Value:
        """The value that `value` is a view of, or itself."""
        return self._source.get(value, value)

    def behind(self, values: Iterable[Value]) -> list[Value]:
        """`values`, with each floating one replaced by those that it is made from."""
        return list(dict.fromkeys(found for value in values for found in self._behind.get(value, (value,))))

    def may_fault(self, values: Iterable[Value]) -> bool:
        """Whether a floating op behind one of `values` has a precondition that its types do not prove."""
        return not self._risky.isdisjoint(values)

    def _add_floating(self, op: Operation) -> None:
        result = op.results[0]
        if may_fault(op) or self.may_fault(op.operands):
            self._risky.add(result)
        self._behind[result] = self.behind(op.operands)
        if is_view(op):
            viewed = op.operands[0]
            self._source[result] = self.source_of(viewed)
            if viewed in self._partial or not isinstance(op, _RESHAPES):
                self._partial.add(result)

    def _add_step(self, op: Operation) -> None:
        captured = captured_by(op)
        inputs = self.behind([*op.operands, *captured])
        self.steps.append(step := Step(op, inputs, captured, self._reusable(op, captured), not is_effect_free(op)))
        for result in op.results:
            self.producer[result], self.bytes[result] = step, self.bytes_of(result)

    def _reusable(self, op: Operation, captured: Sequence[Value]) -> list[tuple[Value, Value]]:
        """As `--choose-destinations` will decide: an init, or an input of an elementwise op."""
        inits = op.init_uses if isinstance(op, DestinationStyle | LoopLike) else []
        pairs = [(result, init.value) for result, init in zip(op.results, inits, strict=False)]
        if isinstance(op, StructuredOp) and len(pairs) == 1 and op.is_parallel and not op.payload_uses(inits[0]):
            pairs += ((op.results[0], value) for value in self._overwritable_inputs(op, captured))
        sources = [(result, self.source_of(value)) for result, value in pairs if value not in self._partial]
        return [(result, source) for result, source in sources if source not in self._behind]

    def _overwritable_inputs(self, op: StructuredOp, captured: Sequence[Value]) -> Iterator[Value]:
        """Those whose buffer is the function's own, and is read only where `op` writes."""
        others = [use.value for use in op.input_uses if not _is_read_elementwise(op, use)]
        read_elsewhere = set(map(self.source_of, [*others, *captured]))
        for value in op.inputs:
            if (source := self.source_of(value)) not in read_elsewhere and not is_kept_by_caller(source):
                yield value

    def arrange(self, order: Sequence[Step]) -> None:
        """Put the steps of the block in this order. Constants stay at the top."""
        terminator, placed = self.block.terminator, set[Operation]()

        def unplaced(values: Iterable[Value]) -> list[Operation]:
            ops = (value.op for value in values if value in self._behind)
            return [op for op in ops if op and op not in placed and not isinstance(op, ConstantLike)]

        def place(ops: Iterable[Operation]) -> None:
            for op in postorder(ops, lambda op: unplaced(op.operands)):
                placed.add(op)
                op.move_before(terminator)

        for step in order[:-1]:
            place(unplaced([*step.op.operands, *step.captured]))
            step.op.move_before(terminator)
        place(unplaced(self._behind))
        self.steps = list(order)


def graphs_of(function: Operation) -> Iterator[Graph]:
    """Of `blocks_of`, each made when its turn comes. They share the sizes, which are solved for a whole function."""
    sizes = Bytes(function)
    return (Graph(block, sizes) for block in list(blocks_of(function)))


def _is_read_elementwise(op: StructuredOp, use: Use) -> bool:
    """Whether each iteration reads the element of this input that stands where it writes."""
    (init,) = op.init_uses
    if use.value.type is not init.value.type or not op.maps[init.index].is_identity:
        return False
    rows = enumerate(zip(op.maps[use.index].results, use.value.shape, strict=True))
    return all(expr is AffineDim(dim) or (size == 1 and expr is AffineConstant(0)) for dim, (expr, size) in rows)


def erase_unused(values: Iterable[Value]) -> None:
    """Erase the floating ops behind `values` that have lost their last user."""
    pending = list(values)
    while pending:
        if (op := pending.pop().op) and op.block and not op.is_used and floats(op):
            pending += op.operands
            op.erase()
