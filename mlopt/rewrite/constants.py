"""Gathering equal constants into one op, at the start of the outermost region that they may move to."""

from mlopt.interfaces import ConstantLike, IsolatedFromAbove
from mlopt.interfaces.rewriter import Rewriter
from mlopt.ir import Attribute, Block, Location, Operation, Type
from mlopt.ir.location_attrs import UnknownLoc
from mlopt.ods import UnregisteredOp


class ConstantPool:
    def __init__(self, rewriter: Rewriter) -> None:
        self._rewriter = rewriter
        self._known: dict[tuple[Block, type, Attribute, Type], Operation] = {}
        self._members: set[Operation | None] = {None}
        """The pooled ops, and None for the start of a block."""

    def add(self, op: ConstantLike) -> bool:
        """Hoist `op`, or replace it by an equal constant. Returns whether it is still there."""
        home = _home(op)
        known = self._known.setdefault((home, type(op), op.constant, op.results[0].type), op)
        if known is not op:
            self._rewriter.replace(op, known.results)
            _forget_origin(known)
            return False
        if op.block is not home:
            _forget_origin(op)
        if op.block is not home or op.prev not in self._members:
            op.move_to(home, home.first)
        self._members.add(op)
        return True


def _home(op: Operation) -> Block:
    while (parent := op.parent) and parent.block and not isinstance(parent, IsolatedFromAbove | UnregisteredOp):
        op = parent
    assert op.region
    return op.region.entry


def _forget_origin(op: Operation) -> None:
    """A constant that left its block or is shared belongs to no one line of the user's program."""
    if op.loc.written is not UnknownLoc():
        op.loc = Location(op.loc.source, op.loc.offset)
        op.loc.written = UnknownLoc()
