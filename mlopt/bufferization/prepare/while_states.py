"""Gives a tensor that goes round an `scf.while` the same position in both regions.

Bufferization keeps a tensor in one buffer only if it has. Each trip would copy any other.
"""

from collections import defaultdict
from collections.abc import Sequence

from mlopt.bufferization.prepare.ties import first_in_buffer
from mlopt.interfaces import LoopLike, RegionTerminator
from mlopt.interfaces.bufferization.tensors import is_tensor
from mlopt.ir import Block, Builder, Operation, Type, Value, types_of


def align_while_states(root: Operation) -> None:
    for op in root.walk_postorder():
        if not (isinstance(op, LoopLike) and op.loop_results is None and len(op.regions) == 2):
            continue
        if isinstance(condition := op.regions[0].entry.last, RegionTerminator):
            pairs = _round_trips(op.iter_args, [use.value for use in condition.forwarded_uses])
            if any(before != after for before, after in pairs.items()):
                _reorder(op, _in_front([*pairs], len(op.operands)), _in_front([*pairs.values()], len(op.results)))


def _round_trips(arguments: Sequence[Value], forwarded: Sequence[Value]) -> dict[int, int]:
    """For a tensor argument of the first region, the position at which the condition hands it, or its like, on."""
    pairs: dict[int, int] = {}
    unpaired: dict[Type, dict[int, None]] = defaultdict(dict)
    own = set(arguments)
    for position, value in enumerate(forwarded):
        if is_tensor(value):
            start = first_in_buffer(value)
            if start in own and start.type is value.type and start.index not in pairs:
                pairs[start.index] = position
            else:
                unpaired[value.type][position] = None
    for arg in arguments:
        if arg.index not in pairs and (positions := unpaired[arg.type]):
            pairs[arg.index] = arg.index if arg.index in positions else next(iter(positions))
            del positions[pairs[arg.index]]
    return pairs


def _in_front(first: list[int], count: int) -> list[int]:
    return [*first, *sorted(set(range(count)).difference(first))]


def _reorder(op: Operation, before: list[int], after: list[int]) -> None:
    """Each list has the old positions of a region's arguments, in their new order."""
    first, second = (region.entry for region in op.regions)
    condition, *forwarded = first.terminator.operands
    first.terminator.set_operands([condition, *_picked(forwarded, after)])
    second.terminator.set_operands(_picked(second.terminator.operands, before))
    _reorder_arguments(first, before)
    _reorder_arguments(second, after)
    results = _picked(op.results, after)
    reordered = op.rebuild(_picked(op.operands, before), types_of(results), [region.take() for region in op.regions])
    for old, new in zip(results, Builder().move_before(op).add(reordered).results, strict=True):
        old.replace_all_uses_with(new)
    op.erase()


def _reorder_arguments(block: Block, order: list[int]) -> None:
    for old in _picked(block.args, order):
        old.replace_all_uses_with(block.add_arg(old.type, old.loc))
    block.erase_args(range(len(order)))


def _picked(values: Sequence[Value], order: list[int]) -> list[Value]:
    return [values[position] for position in order]
