"""Rewrites a copy of the IR so that the ordinary printer gives another release's text.

Each op that the rows build is rewritten in its turn, so a row may rely on any op of 22.
"""

from mlopt.ir import Block, Builder, InsertPoint, Operation
from mlopt.ods import Op
from mlopt.syntax.resources import FileRoot
from mlopt.syntax.versions.later import KeptOp
from mlopt.syntax.versions.rows import InexpressibleError, no_equivalent
from mlopt.syntax.versions.table import class_in, differences


def for_release(root: Operation, version: int, generic: bool) -> Operation:
    """A copy of `root`, which uses no value from outside, as `version` has it. The copy is only good for printing."""
    copy = root.clone()
    if isinstance(root, FileRoot) and isinstance(copy, FileRoot):
        copy.external_resources = root.external_resources
    holder = Block(ops=[copy])
    pending = [copy]
    while pending:
        pending += reversed(_rewrite(pending.pop(), version))
    copy = holder.terminator
    for op in copy.walk():
        if isinstance(op, Op) and not isinstance(op, KeptOp):
            for row in differences(op.name, version) if generic else ():
                row.write_generic(op)
            op.__class__ = class_in(type(op), version)
    return copy


def _rewrite(op: Operation, version: int) -> list[Operation]:
    """Returns the ops to visit next: those that were built, and those inside `op` if it stays."""
    block, before, after = op.block, op.prev, op.next
    assert block
    if isinstance(op, KeptOp) and version < op.release:
        raise no_equivalent(op, version, op.novelty)
    if isinstance(op, Op):
        for row in differences(op.name, version):
            try:
                row.write(op, Builder(InsertPoint.before(op), op.loc))
            except InexpressibleError as error:
                raise no_equivalent(op, version, str(error)) from None
            if op.block is None:
                break
    following: list[Operation] = []
    current = before.next if before else block.first
    while current and current is not after:
        following += [nested for region in op.regions for nested in region.ops()] if current is op else [current]
        current = current.next
    return following
