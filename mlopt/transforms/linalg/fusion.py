"""Computes the elements of a tensor inside the op that reads them.

The fused op runs the consumer's loops in the consumer's order, so its sums keep their order. Each iteration first
evaluates the producer's payload for the one element that it reads. That is right because this element depends on
a single iteration of the producer, which has no effects.
"""

from collections.abc import Sequence
from typing import NamedTuple

from mlopt.dialects.affine.ops import AffineApplyOp
from mlopt.dialects.linalg.ops import GenericOp, IndexOp, StructuredOp
from mlopt.interfaces import is_effect_free
from mlopt.ir import AffineMap, Block, Builder, InsertPoint, Operation, Use, Value
from mlopt.rewrite import Rewriter
from mlopt.transforms.linalg.payloads import (
    Indexed,
    indexed_operands,
    loop_index,
    payload_ops,
    set_yield,
    with_operands,
)


def can_fuse(use: Use) -> bool:
    """Whether `fuse` keeps the meaning. Either op may be named or generic, and the consumer may reduce."""
    producer, consumer = use.value.op, use.op
    if not isinstance(producer, StructuredOp) or not isinstance(consumer, StructuredOp) or producer is consumer:
        return False
    if use.index >= len(consumer.operand_uses) - consumer.num_inits or not producer.is_parallel:
        return False
    # Through any other map, an init's element may be one that an earlier iteration wrote.
    target = producer.tied_init(use.value)
    written = [init for init in producer.init_uses if init is target or producer.payload_uses(init)]
    if not all(producer.maps[init.index].is_permutation for init in written):
        return False
    if _turns_window_into_loop(use):
        return False
    return (consumer.is_parallel or _inputs_bound_loops(use)) and is_effect_free(producer)


def fuse(rewriter: Rewriter, use: Use, keep_inits: bool = False) -> GenericOp:
    """Replace the op of `use` by one that computes that operand itself. The producer goes if nothing else uses it.

    An init that the producer reads, or that alone bounds a loop, becomes an input. With `keep_inits` it stays an init
    where that is right, and its result comes before the consumer's. The new op has the consumer's location.
    """
    return fuse_together(rewriter, [use], keep_inits)


def fuse_together(rewriter: Rewriter, uses: Sequence[Use], keep_inits: bool = False) -> GenericOp:
    """Like `fuse` for each in turn, but the consumer is rebuilt once. Several uses need `inits_bound_loops`."""
    _, consumer = _ends(uses[0])
    rewriter.move_before(consumer)
    parts = [_take_apart(use, keep_inits) for use in uses]
    inputs, inits = indexed_operands(consumer)
    for use, part in sorted(zip(uses, parts, strict=True), key=lambda pair: -pair[0].index):
        inputs[use.index : use.index + 1] = part.inputs
    kept = [init for part in reversed(parts) for init in part.inits]
    if kept:
        yielded = [value for part in reversed(parts) for value in part.yielded]
        set_yield(rewriter, consumer, yielded + consumer.payload.terminator.operands)
    fused = with_operands(rewriter, consumer, inputs, kept + inits)
    for part in parts:
        _move_payload(rewriter, part, InsertPoint.start_of(fused.payload))
    rewriter.replace(consumer, fused.results[len(kept) :])
    for part in parts:
        rewriter.erase(part.producer)
    return fused


def inits_bound_loops(op: StructuredOp) -> bool:
    """Whether each loop has a bound whatever the inputs are."""
    return any(op.maps[init.index].is_permutation for init in op.init_uses)


class _Part(NamedTuple):
    """What one producer brings to the fused op, in terms of the consumer's loops."""

    producer: StructuredOp
    inputs: list[Indexed]
    inits: list[Indexed]
    yielded: list[Value]
    """For each of `inits`."""
    indices: list[Operation]
    readers: list[Operation]
    """The ops of the consumer that use the producer's element."""


def _take_apart(use: Use, keep_inits: bool) -> _Part:
    """The consumer's payload gets the producer's element in place of its argument."""
    original, consumer = _ends(use)
    loops = _producer_loops(use)
    is_shared = sum(len(result.use_set) for result in original.results) > 1
    bounding = None if _inputs_bound_loops(use) else use.value.index
    producer = original.clone() if is_shared else original

    indices = _translate_indices(producer, loops)
    inputs, inits = (_reindexed(operands, loops) for operands in indexed_operands(producer))
    produced, element = producer.payload.terminator.operands, consumer.payload.args[use.index]
    read = [index for index, init in enumerate(inits) if init.element.is_used or index == bounding]
    readers = element.users
    element.replace_all_uses_with(produced[use.value.index])
    kept = read if read and keep_inits and _visits_once(consumer, loops) else []
    inputs += [inits[index] for index in read if index not in kept]
    return _Part(producer, inputs, [inits[at] for at in kept], [produced[at] for at in kept], indices, readers)


def _move_payload(rewriter: Rewriter, part: _Part, start: InsertPoint) -> None:
    for op in part.indices:
        rewriter.move(op, start)
    for op in payload_ops(part.producer):
        op.move_to(*start)  # These are as simple as they were, so a driver need not visit them again.
    for reader in part.readers:
        rewriter.on_modify(reader)


def _ends(use: Use) -> tuple[StructuredOp, StructuredOp]:
    """The producer and the consumer."""
    assert isinstance(use.value.op, StructuredOp)
    assert isinstance(use.op, StructuredOp)
    return use.value.op, use.op


def _producer_loops(use: Use) -> AffineMap:
    """From an iteration of the consumer to the one of the producer that computes the element which it reads."""
    producer, consumer = _ends(use)
    from_element = producer.maps[producer.tied_init(use.value).index].inverse_permutation()
    assert from_element
    return from_element.compose(consumer.maps[use.index])


def _inputs_bound_loops(use: Use) -> bool:
    """Whether each loop still has a bound once the producer's inputs stand in for its result."""
    producer, consumer = _ends(use)
    if inits_bound_loops(consumer):
        return True
    loops = _producer_loops(use)
    maps = [indexing for index, indexing in enumerate(consumer.maps) if index != use.index]
    maps += [indexing.compose(loops) for indexing in set(producer.maps[: len(producer.input_uses)])]
    return all(any(loop in indexing.dim_positions for indexing in maps) for loop in range(loops.num_dims))


def _turns_window_into_loop(use: Use) -> bool:
    """With a constant for `d0`, the index `d0 + d1` becomes a plain loop, and its dimension a wrong bound for that."""
    windows = [indexing for indexing in _ends(use)[0].maps if None in indexing.dim_positions]
    pairs = ((it.dim_positions, it.compose(_producer_loops(use)).dim_positions) for it in windows)
    return any(old is None and new is not None for pair in pairs for old, new in zip(*pair, strict=True))


def _visits_once(consumer: StructuredOp, loops: AffineMap) -> bool:
    """Whether no two iterations of the consumer stand for the same one of the producer."""
    return all(size == 1 or loop in loops.dim_positions for loop, size in enumerate(consumer.static_loop_sizes))


def _reindexed(operands: Sequence[Indexed], loops: AffineMap) -> list[Indexed]:
    if loops.is_identity:
        return list(operands)
    return [operand._replace(map=operand.map.compose(loops)) for operand in operands]


def _translate_indices(producer: StructuredOp, loops: AffineMap) -> list[Operation]:
    """Replace the producer's `linalg.index` ops. Returns the ops that compute them from the consumer's loops."""
    block = Block()
    builder = Builder(InsertPoint.end_of(block), producer.loc)
    if olds := [op for op in producer.payload if isinstance(op, IndexOp)]:
        indices = [loop_index(builder, loop) for loop in range(loops.num_dims)]
        for old in olds:
            formula = AffineMap(loops.num_dims, 0, (loops.results[old.dim],))
            old.result.replace_all_uses_with(builder.value(AffineApplyOp.of(formula, indices)))
            old.erase()
    return list(block)
