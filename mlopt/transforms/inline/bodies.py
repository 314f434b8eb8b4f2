"""Putting the body of a function in the place of one call."""

from mlopt.dialects.cf.ops import BranchOp
from mlopt.interfaces import CallLike, ReturnLike
from mlopt.ir import Block, Location, LocationAttr, Region
from mlopt.ir.location_attrs import CallSiteLoc, UnknownLoc
from mlopt.rewrite import Rewriter
from mlopt.rewrite.splicing import Splices


def is_straight(body: Region) -> bool:
    """Whether its ops can stand in the caller's block, with no branch."""
    return len(body.blocks) == 1 and isinstance(body.entry.last, ReturnLike)


def inline_body(call: CallLike, body: Region, splices: Splices) -> None:
    """Takes over the blocks of `body`."""
    _relocate(body, call.loc)
    arguments, rewriter = [use.value for use in call.argument_uses], Rewriter()
    if is_straight(body):
        rewriter.replace_with_block(call, body.entry, arguments)
        return
    for arg, value in zip(body.entry.args, arguments, strict=True):
        arg.replace_all_uses_with(value)
    after = Block()
    for result in call.results:
        after.add_arg(result.type, call.loc)
    for block in body.blocks:
        if isinstance(last := block.terminator, ReturnLike):
            rewriter.move_before(last).replace(last, BranchOp(dest=after, dest_operands=last.operands))
    splices.replace(call, [*body.blocks, after], after.args)


def _relocate(body: Region, caller: Location) -> None:
    if caller.written is UnknownLoc():
        return
    ops = body.walk()
    for op in ops:
        op.loc = _Inlined(op.loc, caller)
    for region in (body, *(region for op in ops for region in op.regions)):
        for block in region.blocks:
            for arg in block.args:
                arg.loc = _Inlined(arg.loc, caller)


class _Inlined(Location):
    """Errors point into the callee. The stack of calls is only spelled out if it is printed."""

    __slots__ = ("callee", "caller")

    def __init__(self, callee: Location, caller: Location) -> None:
        super().__init__(callee.source, callee.offset)
        self.callee, self.caller = callee, caller
        self.written = caller.written if callee.written is UnknownLoc() else callee.written or caller.written

    @property
    def attr(self) -> LocationAttr:
        frames: list[LocationAttr] = []
        pending: list[Location | LocationAttr] = [self]
        while pending:
            match pending.pop():
                case _Inlined() as inlined:
                    pending += (inlined.caller, inlined.callee)
                case Location() as plain:
                    pending.append(plain.attr)
                case CallSiteLoc(callee, caller):
                    frames.append(callee)
                    pending.append(caller)
                case frame:
                    frames.append(frame)
        stack = frames.pop()
        for frame in reversed(frames):
            stack = CallSiteLoc(frame, stack)
        return stack
