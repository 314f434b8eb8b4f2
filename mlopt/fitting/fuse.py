"""Computes tensors inside the ops that read them, where that adds no arithmetic and keeps no more bytes alive.

`mlopt.transforms.linalg` says which fusions are right, and performs them. This module is the policy:

- A tensor that is only its inputs in another form (a transpose, a broadcast, a widening cast, a mask) is computed by
  every reader, and is never stored.
- Any other elementwise result goes into its only reader, if that reads each element once.
"""

from collections import Counter
from collections.abc import Callable, Collection
from functools import cache
from itertools import islice

from mlopt.dialects.linalg.ops import FillOp, GenericOp, IndexOp, StructuredOp
from mlopt.dialects.tensor.ops import CollapseShapeOp, PadOp
from mlopt.fitting.costs import Bytes, is_arithmetic
from mlopt.fitting.graph import Graph, blocks_of, erase_unused
from mlopt.fitting.record import Tensor
from mlopt.interfaces import CastLike, ConstantLike, is_effect_free
from mlopt.ir import Block, Operation, Use, Value
from mlopt.rewrite import Rewriter
from mlopt.transforms.linalg import operands
from mlopt.transforms.linalg.fusion import can_fuse, fuse
from mlopt.transforms.linalg.reshapes import fuse_by_expansion
from mlopt.transforms.linalg.unit_dims import UnitDimsPolicy, fold_unit_extent_dims

_MAX_PAYLOAD = 64
"""A longer producer stays, which keeps the pass linear on long chains."""

_MAX_REWRITES = 64
"""Of one reader. Each rebuilds it, so this keeps the pass linear on ops with many operands."""

_MAX_COPIED_PAYLOAD = 16
"""A longer producer is not copied into several readers."""

_SMALL = 4
"""Inputs that are this many times smaller than a result are as good as free."""

_TIDYING = (
    operands.inline_fills,
    operands.inline_constants,
    operands.drop_unused_accumulations,
    operands.drop_unneeded_operands,
    operands.write_to_empty_tensors,
)


def fuse_for_memory(function: Operation) -> list[Tensor]:
    """Returns the tensors that are no longer stored."""
    fold_unit_extent_dims(function, _KeepNames())
    sizes = Bytes(function)
    return [gone for block in list(blocks_of(function)) for gone in _Fusion(block, sizes).run()]


class _KeepNames(UnitDimsPolicy):
    """Reshapes between elementwise ops would keep them apart. Convolutions and their like keep their names."""

    share_sizes = True

    def droppable(self, op: StructuredOp | PadOp) -> Collection[int]:
        if not isinstance(op, StructuredOp) or not op.results:
            return ()
        is_contraction = not op.is_parallel and len(op.input_uses) > op.num_inits
        is_only_an_init = all(isinstance(it.op, StructuredOp) and it in it.op.init_uses for it in op.results[0].use_set)
        keeps_name = (is_contraction or is_only_an_init) and not isinstance(op, GenericOp | FillOp)
        return () if keeps_name else range(len(op.iterators))


class _Fusion(Rewriter):
    """Visits each reader once, in order. Times are those of the steps as they were at the start."""

    def __init__(self, block: Block, sizes: Bytes) -> None:
        super().__init__()
        self._block, self._sizes, self._graph = block, sizes, Graph(block, sizes)
        self._time = {step.op: time for time, step in enumerate(self._graph.steps)}
        self._last_read = {value: time for time, step in enumerate(self._graph.steps) for value in step.inputs}
        self._readers = Counter(value for step in self._graph.steps for value in step.inputs)
        self._original: dict[Value, Value] = {}
        """For the result of a rewritten op, the value that the graph knows it as."""
        self._latest: StructuredOp | None = None
        """What the current reader has become."""
        self._fuses_everywhere = cache(_fuses_everywhere)
        self._now = 0
        self._gone: list[Tensor] = []

    def run(self) -> list[Tensor]:
        for step in self._graph.steps:
            self._now = self._time[step.op]
            if isinstance(step.op, StructuredOp) and step.op.results:
                self._rewrite(step.op)
        return self._gone

    def _rewrite(self, reader: StructuredOp) -> None:
        self._latest, old = reader, reader.operands
        for _ in range(_MAX_REWRITES):
            if not (self._tidy(self._latest) or self._fuse_an_input(self._latest)):
                break
            self._time[self._latest] = self._now
        erase_unused(old)

    def on_insert(self, op: Operation) -> None:
        if isinstance(op, StructuredOp) and op.block is self._block:
            self._latest = op

    def replace_uses(self, old: Value, new: Value, only: Callable[[Use], bool] | None = None) -> None:
        self._original.setdefault(new, self._source_of(old))
        self._sizes.inherit(new, old)
        super().replace_uses(old, new, only)

    def _tidy(self, op: StructuredOp) -> bool:
        return isinstance(op, GenericOp) and op.is_used and any(tidy(op, self.move_before(op)) for tidy in _TIDYING)

    def _fuse_an_input(self, reader: StructuredOp) -> bool:
        for use in reader.input_uses:
            producer = use.value.defined_by(StructuredOp)
            if producer and producer.block is self._block and self._is_wanted(producer, use) and can_fuse(use):
                self._fuse(producer, use)
                return True
            if self._hides_broadcast(use) and fuse_by_expansion(self, use):
                erase_unused([use.value])
                return True
        return False

    def _fuse(self, producer: StructuredOp, use: Use) -> None:
        old, gone = producer.operands, Tensor(producer.loc, self._bytes(use.value))
        for source in map(self._source_of, old):
            self._last_read[source] = max(self._last_read.get(source, 0), self._now)
        fuse(self, use)
        if producer.block is None:
            self._gone.append(gone)
            erase_unused(old)

    def _is_wanted(self, producer: StructuredOp, use: Use) -> bool:
        if len(producer.results) > 1 or not producer.is_parallel or _is_longer(producer, _MAX_PAYLOAD):
            return False
        if use.value.has_one_use and _reads_once(use):
            is_adjacent = self._time.get(producer) == self._now - 1
            return is_adjacent or self._prolonged(producer) <= self._bytes(use.value) * (1 + 1 / _SMALL)
        if _is_longer(producer, _MAX_COPIED_PAYLOAD) or any(map(is_arithmetic, producer.payload)):
            return False
        if self._prolonged(producer) * _SMALL <= self._bytes(use.value):
            return _only_moves_data(producer) or _reads_once(use) or _is_elementwise(use.op)
        # Unless the tensor goes away, its inputs would live beside it.
        is_no_smaller = self._prolonged(producer) <= self._bytes(use.value)
        return is_no_smaller and _only_moves_data(producer) and self._fuses_everywhere(use.value)

    def _hides_broadcast(self, use: Use) -> bool:
        """As when heads share their keys: the reader can do without the copies once its loop is split."""
        collapse = use.value.defined_by(CollapseShapeOp)
        producer = collapse.src.defined_by(StructuredOp) if collapse and collapse.result.has_one_use else None
        if producer is None or producer.block is not self._block or not producer.results[0].has_one_use:
            return False
        is_larger = sum(map(self._bytes, producer.inputs)) * 2 <= self._bytes(use.value)
        return is_larger and producer.is_parallel and _only_moves_data(producer) and is_effect_free(use.op)

    def _prolonged(self, producer: StructuredOp) -> int:
        """The bytes that would have to live on until the reader runs."""
        read = [use.value for use in producer.operand_uses if producer.payload_uses(use)]
        shares = {(source := self._source_of(value)): self._share(value, source) for value in read}
        return sum(share for source, share in shares.items() if self._last_read.get(source, 0) < self._now)

    def _share(self, view: Value, source: Value) -> int:
        """Slices of one tensor keep it alive together."""
        whole = self._graph.bytes.get(source, 0)
        return min(whole, max(self._bytes(view), whole // max(self._readers[source], 1)))

    def _source_of(self, value: Value) -> Value:
        return self._original.get(value) or self._graph.source_of(value)

    def _bytes(self, value: Value) -> int:
        return self._sizes.of(value)


def _is_longer(op: StructuredOp, length: int) -> bool:
    return len(op.operand_uses) > length or any(islice(op.payload, length, None))


def _only_moves_data(op: StructuredOp) -> bool:
    """Cheap enough for the inner loop of a matmul."""
    return all(isinstance(it, CastLike | ConstantLike | IndexOp) or it is op.payload.last for it in op.payload)


def _is_elementwise(op: Operation) -> bool:
    return isinstance(op, StructuredOp) and op.is_parallel


def _fuses_everywhere(value: Value) -> bool:
    return all(use.op.block is value.block and can_fuse(use) for use in value.use_set)


def _reads_once(use: Use) -> bool:
    """Whether no two iterations read the same element."""
    assert isinstance(use.op, StructuredOp)
    indexed = use.op.maps[use.index].dim_positions
    return all(size == 1 or loop in indexed for loop, size in enumerate(use.op.static_loop_sizes))
