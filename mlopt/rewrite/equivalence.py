"""Keys that are equal for ops that compute the same."""

from collections import Counter
from collections.abc import Hashable

from mlopt.interfaces import Commutative
from mlopt.ir import Operation, Value
from mlopt.ods import UnregisteredOp


def op_kind(op: Operation) -> Hashable:
    """All about an op but its operands, successors, location and what its regions hold."""
    properties = op.properties if isinstance(op, UnregisteredOp) else None
    return op.name, frozenset(op.attrs.items()), op.result_types, op.segments, len(op.regions), properties


def rough_key(op: Operation) -> Hashable:
    """Like `op_key`, but it sees only the name and the operands. That is cheap, and tells most ops apart."""
    return op.name, _operand_key(op, op.operands)


def op_key(op: Operation) -> Hashable:
    """Equal for two ops if they differ only in locations and in the names of what they define."""
    if not op.regions:
        return op_kind(op), _operand_key(op, op.operands)
    ops = op.walk()
    local: dict[object, int] = {}
    for nested in ops:
        blocks = [block for region in nested.regions for block in region.blocks]
        for defined in (*nested.results, *blocks, *(arg for block in blocks for arg in block.args)):
            local[defined] = len(local)
    return tuple(
        (
            op_kind(nested),
            _operand_key(nested, [local.get(value, value) for value in nested.operands]),
            tuple(map(local.get, nested.successors)),
            nested is not op and nested.block and local[nested.block],
            tuple(tuple(tuple(arg.type for arg in b.args) for b in region.blocks) for region in nested.regions),
        )
        for nested in ops
    )


def _operand_key(op: Operation, operands: list[Value] | list[Value | int]) -> Hashable:
    if not isinstance(op, Commutative):
        return tuple(operands)
    distinct = frozenset(operands)
    return distinct if len(distinct) == len(operands) else frozenset(Counter(operands).items())
