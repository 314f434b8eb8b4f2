"""Patterns for `scf.while`."""

from collections.abc import Iterator

from mlopt.dialects.arith.ops import CmpIOp, bool_value
from mlopt.dialects.arith.ops.flags import INVERSE_PREDICATES
from mlopt.dialects.scf.canonicalize.editing import recasting, set_results
from mlopt.dialects.scf.ops import IfOp, WhileOp
from mlopt.dialects.scf.trivial import only_yields
from mlopt.ir import InsertPoint, Value
from mlopt.rewrite import Rewriter, canonicalization


def _forwarded(op: WhileOp) -> Iterator[tuple[Value, Value]]:
    """Each value that the condition passes on, with the argument that receives it."""
    return zip(op.condition_op.args, op.after.entry.args, strict=True)


@canonicalization
def while_condition_truth(op: WhileOp, rewriter: Rewriter) -> bool:
    """The loop's condition, as an argument of the body -> true"""
    args = [arg for value, arg in _forwarded(op) if value is op.condition_op.condition and arg.is_used]
    if args:
        true = bool_value(rewriter, True)
        for arg in args:
            rewriter.replace_uses(arg, true)
    return bool(args)


@canonicalization
def while_cmp_cond(op: WhileOp, rewriter: Rewriter) -> bool:
    """The loop's comparison or its inverse, repeated in the body -> true or false"""
    test = op.condition_op.condition.defined_by(CmpIOp)
    if test is None:
        return False
    outcomes = {test.predicate: True, INVERSE_PREDICATES[test.predicate]: False}
    repeats = {
        user: outcomes[user.predicate]
        for value, arg in _forwarded(op)
        for use in (arg.uses if value in test.operands else ())
        if isinstance(user := use.op, CmpIOp)
        and user.predicate in outcomes
        and test.operands[use.index] is value
        and test.operands[1 - use.index] is user.operands[1 - use.index]
    }
    for repeat, outcome in repeats.items():
        rewriter.replace(repeat, bool_value(rewriter, outcome))
    return bool(repeats)


@canonicalization
def while_op_align_before_args(op: WhileOp, rewriter: Rewriter) -> bool:
    """while (a, b) { condition(c) b, a } -> while (a, b) { condition(c) a, b }"""
    args, passed, after = list(op.iter_args), op.condition_op.args, op.after.entry
    if args == passed or len(args) != len(passed) or set(args) != set(passed):
        return False
    order = sorted(range(len(passed)), key=lambda position: passed[position].index)
    with recasting(rewriter, op):
        op.condition_op.args = args
        set_results(op, [op.results[position] for position in order])
        old = list(after.args)
        for position in order:
            rewriter.replace_uses(old[position], after.add_arg(old[position].type, old[position].loc))
        after.erase_args(range(len(old)))
    return True


@canonicalization
def while_move_if_down(op: WhileOp, rewriter: Rewriter) -> bool:
    """while { if (c) A; condition(c) } do B -> while { condition(c) } do A B"""
    exit, after = op.condition_op, op.after.entry
    branch = exit.prev
    if not isinstance(branch, IfOp) or branch.condition is not exit.condition:
        return False
    if branch.else_block and not only_yields(branch.else_block):
        return False
    # One result may be forwarded several times, so every receiver is noted before any use changes.
    receivers = [(arg, value.index) for value, arg in _forwarded(op) if value.op is branch]
    captured = _pass_captured_values(op, branch, rewriter)
    then_yield = branch.then_block.terminator
    for arg, index in receivers:
        rewriter.replace_uses(arg, then_yield.operand_uses[index].value)
    rewriter.erase(then_yield)
    rewriter.inline_block(branch.then_block, InsertPoint.start_of(after))
    with recasting(rewriter, op):
        op.add_results([value.type for value in captured])
        exit.args += captured
    rewriter.replace(branch, branch.else_block.terminator.operands if branch.else_block else [])
    return True


def _pass_captured_values(op: WhileOp, branch: IfOp, rewriter: Rewriter) -> list[Value]:
    """Make the first region of `branch` use new arguments of the loop's body. Returns what they stand for."""
    passed: dict[Value, Value] = {}
    for nested in (nested for top in branch.then_block for nested in top.walk_postorder()):
        for use in nested.operand_uses:
            if (value := use.value).block is op.before.entry:
                if value not in passed:
                    passed[value] = op.after.entry.add_arg(value.type, value.loc)
                rewriter.set_operand(use, passed[value])
    return list(passed)
