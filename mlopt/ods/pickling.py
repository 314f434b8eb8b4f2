"""What `pickle` and `copy.deepcopy` make of ops: flat lists, so that no size or depth of IR makes them recurse.

The copy is exact, down to the order of each value's uses, on which the output of passes depends.
"""

from typing import Any, NamedTuple

from mlopt.ir import Attribute, Block, Location, Operation, Region, Type, Value
from mlopt.ods.registry import OPS, load_op

Edge = tuple[int, int]
"""An op's place in `walk`, and the index of one of its operands or successors."""


class _OpRow(NamedTuple):
    kind: str | type[Operation]
    """A registered op goes by name, since its class may be a row of a table or in a dialect that is not loaded."""
    result_types: tuple[Type, ...]
    attrs: dict[str, Attribute]
    segments: tuple[int, ...] | None
    regions: list[list[tuple[list[tuple[Type, Location]], list[int]]]]
    """The arguments and the ops of each block."""
    operands: list[int | Value]
    """A number for a value that is defined inside the root."""
    successors: list[int | Block]


def reduce_op(op: Operation) -> tuple[Any, ...]:
    """A nested op is copied with all that is around it."""
    *_, root = op, *op.ancestors()
    ops = root.walk()
    if op is not root:
        return _nested_op, (root, ops.index(op))
    places = {op: place for place, op in enumerate(ops)}
    blocks = {block: number for number, block in enumerate(_blocks(ops))}
    values = {value: number for number, value in enumerate(_values(ops))}
    rows = [_row(op, places, values, blocks) for op in ops]
    uses = [[(places[use.op], use.index) for use in value.use_set if use.op in places] for value in values]
    edges = [[(places[op], index) for op, index in block.incoming if op in places] for block in blocks]
    # What passes note on an op may refer to other ops, so it is restored once they all exist.
    return _rebuild, (rows, uses, edges), [(op.loc, vars(op)) for op in ops]


def restore_notes(root: Operation, notes: list[tuple[Location, dict[str, Any]]]) -> None:
    for op, (loc, members) in zip(root.walk(), notes, strict=True):
        op.loc = loc
        vars(op).update(members)


def _blocks(ops: list[Operation]) -> list[Block]:
    return [block for op in ops for region in op.regions for block in region.blocks]


def _values(ops: list[Operation]) -> list[Value]:
    return [*(result for op in ops for result in op.results), *(arg for block in _blocks(ops) for arg in block.args)]


def _row(op: Operation, places: dict[Operation, int], values: dict[Value, int], blocks: dict[Block, int]) -> _OpRow:
    regions = [
        [([(arg.type, arg.own_loc) for arg in block.args], [places[it] for it in block]) for block in region.blocks]
        for region in op.regions
    ]
    kind = op.name if OPS.get(op.name) is type(op) else type(op)
    operands = [values.get(value, value) for value in op.operands]
    successors = [blocks.get(block, block) for block in op.successors]
    return _OpRow(kind, op.result_types, op.attrs, op.segments, regions, operands, successors)


def _rebuild(rows: list[_OpRow], uses: list[list[Edge]], edges: list[list[Edge]]) -> Operation:
    ops = [_empty_op(row) for row in rows]
    for op, row in zip(ops, rows, strict=True):
        for region, block_rows in zip(op.regions, row.regions, strict=True):
            for args, places in block_rows:
                block = region.add(Block(ops=[ops[place] for place in places]))
                for type, loc in args:
                    block.add_arg(type, loc)
    values, blocks = _values(ops), _blocks(ops)
    for op, row in zip(ops, rows, strict=True):
        op.set_operands(values[it] if isinstance(it, int) else it for it in row.operands)
        op.set_successors([blocks[it] if isinstance(it, int) else it for it in row.successors])
    for value, order in zip(values, uses, strict=True):
        value.use_set = {ops[place].operand_uses[index]: None for place, index in order}
    for block, order in zip(blocks, edges, strict=True):
        block.incoming = {(ops[place], index): None for place, index in order}
    return ops[0]


def _empty_op(row: _OpRow) -> Operation:
    op_class = load_op(row.kind) if isinstance(row.kind, str) else row.kind
    if op_class is None:
        raise LookupError(f"there is no op called '{row.kind}': load its plug-in before unpickling")
    return op_class.create((), row.result_types, dict(row.attrs), [Region() for _ in row.regions], (), row.segments)


def _nested_op(root: Operation, place: int) -> Operation:
    return root.walk()[place]
