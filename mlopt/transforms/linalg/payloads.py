"""Building a structured op from the parts of others. Payload ops are moved, so they keep their locations."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from mlopt.dialects.linalg.ops import CopyOp, FillOp, GenericOp, IndexOp, StructuredOp, TransposeOp
from mlopt.dialects.linalg.ops.structured import IteratorKind
from mlopt.ir import (
    INDEX,
    AffineMap,
    Block,
    BlockArgument,
    Builder,
    InsertPoint,
    Operation,
    Value,
    types_of,
)
from mlopt.rewrite import Rewriter


class Indexed(NamedTuple):
    """An operand, its indexing map, and the payload's argument for its element."""

    value: Value
    map: AffineMap
    element: Value


def indexed_operands(op: StructuredOp) -> tuple[list[Indexed], list[Indexed]]:
    """The inputs and the inits."""
    operands = list(map(Indexed, op.operands, op.maps, op.payload.args))
    split = len(operands) - op.num_inits
    return operands[:split], operands[split:]


def payload_ops(op: StructuredOp) -> list[Operation]:
    """All but the yield."""
    return list(op.payload)[:-1]


def with_operands(
    rewriter: Rewriter,
    op: StructuredOp,
    inputs: Sequence[Indexed],
    inits: Sequence[Indexed],
    iterators: Sequence[IteratorKind] | None = None,
) -> GenericOp:
    """A new op that takes over the payload of `op`, in time independent of its length. The caller replaces `op`.

    The new arguments take over the uses of the operands' elements. Of two with one element, the first gets them.
    """
    operands, payload = [*inputs, *inits], op.payload
    values, maps = [operand.value for operand in operands], [operand.map for operand in operands]
    iterators = op.iterators if iterators is None else iterators
    new = rewriter.add(GenericOp.of(values[: len(inputs)], values[len(inputs) :], maps, iterators, Block()))
    new.payload.detach()
    payload.detach()
    new.body.add(payload)
    _set_arguments(payload, [operand.element for operand in operands])
    return new


def _set_arguments(payload: Block, elements: Sequence[Value]) -> None:
    unclaimed: dict[Value, BlockArgument] = {arg: arg for arg in payload.args}
    args = []
    for index, element in enumerate(elements):
        args.append(arg := unclaimed.pop(element, None) or payload.add_arg(element.type, element.loc))
        arg.index = index
        if element.block is not payload:
            element.replace_all_uses_with(arg)
    payload.args = args
    payload.mark_changed()


def set_yield(rewriter: Rewriter, op: StructuredOp, values: Sequence[Value]) -> None:
    old = op.payload.terminator
    with rewriter.at(InsertPoint.before(old)):
        rewriter.add(old.rebuild(values, ()))
    rewriter.erase(old)


def with_loops(
    rewriter: Rewriter,
    op: StructuredOp,
    operands: Sequence[Value],
    maps: Sequence[AffineMap],
    iterators: Sequence[IteratorKind],
) -> StructuredOp:
    """`op` on reshaped operands. Fills, copies and transposes keep their kind if they can; others become generic."""
    split = len(operands) - op.num_inits
    is_whole = all(indexing.is_permutation for indexing in (maps[split:] if isinstance(op, FillOp) else maps))
    if is_whole and isinstance(op, FillOp | CopyOp):
        return rewriter.add(op.rebuild(operands, types_of(operands[split:]) if op.results else (), [op.body.take()]))
    if is_whole and isinstance(op, TransposeOp):
        order = [maps[0].results.index(loop) for loop in maps[1].results]
        return rewriter.add(TransposeOp.of(operands[0], operands[1], order))
    indexed = list(map(Indexed, operands, maps, op.payload.args))
    return with_operands(rewriter, op, indexed[:split], indexed[split:], iterators)


def loop_index(builder: Builder, loop: int) -> Value:
    return builder.value(IndexOp(dim=loop, result=INDEX))


def replace_indices(rewriter: Rewriter, op: StructuredOp, index_of: Callable[[int], Value | None]) -> None:
    """`index_of` builds the index of a former loop, or gives None to keep it. A nested op has loops of its own."""
    for index in payload_ops(op):
        if isinstance(index, IndexOp):
            with rewriter.at(InsertPoint.before(index)):
                if value := index_of(index.dim):
                    rewriter.replace(index, value)


class LoopBounds:
    """Tells which operands can go, given that each loop takes its bound from a dimension that it alone indexes."""

    def __init__(self, maps: Iterable[AffineMap]) -> None:
        self._sources = Counter(loop for indexing in maps for loop in set(indexing.dim_positions))

    def try_drop(self, indexing: AffineMap) -> bool:
        """Forget an operand with this map, unless it is the last to bound some loop."""
        loops = set(indexing.dim_positions) - {None}
        if any(self._sources[loop] == 1 for loop in loops):
            return False
        self._sources.subtract(loops)
        return True
