"""Recognizing and removing blocks that do little, for the patterns of scf and affine."""

from mlopt.dialects.scf.structured import IfThenElse
from mlopt.ir import Block, Operation
from mlopt.rewrite import Rewriter


def only_yields(block: Block) -> bool:
    return block.first is block.last


def sole_op(block: Block) -> Operation | None:
    """The one op in front of the terminator, if there is just one."""
    return block.first if block.terminator.prev is block.first else None


def drop_empty_else(op: IfThenElse, rewriter: Rewriter) -> bool:
    """if (c) A else {} -> if (c) A"""
    if op.results or op.else_block is None or not only_yields(op.else_block):
        return False
    with rewriter.modifying(op):
        rewriter.erase_block(op.else_block)
    return True


def inline_branch(op: IfThenElse, rewriter: Rewriter, taken: bool) -> bool:
    if block := op.then_block if taken else op.else_block:
        rewriter.replace_with_block(op, block)
    else:
        rewriter.erase(op)
    return True
