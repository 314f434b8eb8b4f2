"""Patterns for `scf.if`, `scf.index_switch` and `scf.execute_region`."""

from mlopt.dialects.arith.ops import AndIOp, XOrIOp, bool_value, select_value
from mlopt.dialects.cf.ops import BranchOp
from mlopt.dialects.scf.canonicalize.editing import erase_inputs, erase_operands, recasting
from mlopt.dialects.scf.ops import ExecuteRegionOp, IfOp, IndexSwitchOp
from mlopt.dialects.scf.trivial import drop_empty_else, inline_branch, only_yields, sole_op
from mlopt.interfaces import FunctionLike, constant_int, constant_of
from mlopt.ir import Block, InsertPoint, Operation, Region, Use, Value
from mlopt.rewrite import IN_PLACE, Folded, Rewriter, add_canonicalization, canonicalization, folder

_FEW_USES = 32


def _negated(condition: Value) -> Value | None:
    """x, for `xori(x, true)`."""
    xor = condition.defined_by(XOrIOp)
    return xor.lhs if xor and constant_int(xor.rhs) == 1 else None


def _uses_inside(region: Region, value: Value) -> list[Use]:
    # Many ops may share a condition, and each must not scan the uses of all.
    if len(value.use_set) <= _FEW_USES:
        return [use for use in value.uses if region.ancestor_of(use.op)]
    return [use for op in region.walk() for use in op.operand_uses if use.value is value]


def _yield_pairs(op: IfOp) -> list[tuple[Use, Use]]:
    if op.else_block is None:
        return []
    return list(zip(op.then_block.terminator.operand_uses, op.else_block.terminator.operand_uses, strict=True))


@folder
def swap_negated_branches(op: IfOp) -> Folded:
    """if (not c) A else B -> if (c) B else A"""
    if op.else_block is None or (condition := _negated(op.condition)) is None:
        return None
    op.condition = condition
    op.regions = op.regions[::-1]
    return IN_PLACE


@canonicalization
def combine_ifs(op: IfOp, rewriter: Rewriter) -> bool:
    """if (c) A else B; if (c) C else D -> if (c) A C else B D"""
    first = op.prev
    if not isinstance(first, IfOp) or not _absorb_next(first, rewriter):
        return False
    # Each merge has the growing op scanned again, so a long run is merged at once.
    while len(first.condition.use_set) > _FEW_USES and _absorb_next(first, rewriter):
        pass
    return True


def _absorb_next(first: IfOp, rewriter: Rewriter) -> bool:
    op = first.next
    if not isinstance(op, IfOp):
        return False
    if op.condition is first.condition:
        tails = op.regions
    elif _negated(op.condition) is first.condition or _negated(first.condition) is op.condition:
        tails = op.regions[::-1]
    else:
        return False
    for head, tail in zip(first.regions, tails, strict=True):
        if tail.blocks:
            _append_branch(rewriter, first, head, tail)
    with recasting(rewriter, first):
        rewriter.replace(op, first.add_results(op.result_types))
    return True


def _append_branch(rewriter: Rewriter, first: IfOp, head: Region, tail: Region) -> None:
    if not head.blocks:
        head.add(tail.take().entry)
        return
    earlier, later = head.entry.terminator, tail.entry.terminator
    for op in tail.walk():
        for use in op.operand_uses:
            if use.value.op is first:
                rewriter.set_operand(use, earlier.operand_uses[use.value.index].value)
    rewriter.inline_block(tail.entry, InsertPoint.before(earlier))
    with rewriter.modifying(earlier):
        earlier.splice_operands(len(earlier.operand_uses), len(earlier.operand_uses), later.operands)
    rewriter.erase(later)


@canonicalization
def combine_nested_ifs(op: IfOp, rewriter: Rewriter) -> bool:
    """if (a) { if (b) X } -> if (a and b) X"""
    inner = sole_op(op.then_block)
    if not isinstance(inner, IfOp) or not all(only_yields(b) for b in (op.else_block, inner.else_block) if b):
        return False
    pairs, inner_pairs = _yield_pairs(op), _yield_pairs(inner)
    if any(then.value.op is inner and inner_pairs[then.value.index][1].value is not e.value for then, e in pairs):
        return False
    both = rewriter.value(AndIOp(lhs=op.condition, rhs=inner.condition))
    for result, (then, otherwise) in zip(op.results, pairs, strict=True):
        # A value that the inner op does not give depends on the outer condition alone.
        if then.value.op is not inner:
            rewriter.replace_uses(result, select_value(rewriter, op.condition, then.value, otherwise.value))
    rewriter.replace_with_block(inner, inner.then_block)
    with recasting(rewriter, op):
        op.condition = both
    return True


@canonicalization
def condition_propagation(op: IfOp, rewriter: Rewriter) -> bool:
    """if (c) f(c) else g(c) -> if (c) f(true) else g(false)"""
    condition = op.condition
    if condition.has_one_use or constant_of(condition):
        return False
    changed = False
    for truth, region in ((False, op.else_region), (True, op.then_region)):
        if uses := _uses_inside(region, condition):
            constant, changed = bool_value(rewriter, truth), True
            for use in uses:
                rewriter.set_operand(use, constant)
    return changed


@canonicalization
def convert_trivial_if_to_select(op: IfOp, rewriter: Rewriter) -> bool:
    """A result for which both branches yield an outside value -> select(c, x, y)"""
    pairs = [pair for pair in _yield_pairs(op) if all(use.value.block.parent is not op for use in pair)]
    if not pairs:
        return False
    results = [op.results[then.index] for then, _ in pairs]
    for result, (then, otherwise) in zip(results, pairs, strict=True):
        same = then.value is otherwise.value
        rewriter.replace_uses(
            result, then.value if same else select_value(rewriter, op.condition, then.value, otherwise.value)
        )
    with recasting(rewriter, op):
        erase_operands(rewriter, [use for pair in pairs for use in pair])
        erase_inputs(op, results)
    return True


add_canonicalization([IfOp], drop_empty_else, "RemoveEmptyElseBranch")


@canonicalization
def remove_static_condition(op: IfOp, rewriter: Rewriter) -> bool:
    """if (true) A else B -> A"""
    truth = constant_int(op.condition)
    return truth is not None and inline_branch(op, rewriter, bool(truth))


@canonicalization
def replace_if_yield_with_condition_or_value(op: IfOp, rewriter: Rewriter) -> bool:
    """A result that is true in one branch and false in the other -> c, or not c"""
    changed = False
    for result, (then, otherwise) in zip(op.results, _yield_pairs(op), strict=True):
        truths = constant_int(then.value), constant_int(otherwise.value)
        if result.is_used and result.type is op.condition.type and truths in ((1, 0), (0, 1)):
            value: Value = op.condition
            if not truths[0]:
                value = rewriter.value(XOrIOp(lhs=value, rhs=bool_value(rewriter, True)))
            rewriter.replace_uses(result, value)
            changed = True
    return changed


@canonicalization
def fold_constant_case(op: IndexSwitchOp, rewriter: Rewriter) -> bool:
    """index_switch(constant) -> the ops of its case"""
    if (value := constant_int(op.arg)) is None:
        return False
    rewriter.replace_with_block(op, op.region_for(value).entry)
    return True


@canonicalization
def single_block_execute_inliner(op: ExecuteRegionOp, rewriter: Rewriter) -> bool:
    """execute_region { A; yield x } -> A; x"""
    if op.no_inline or len(op.body.blocks) > 1 or not op.yields:
        return False
    rewriter.replace_with_block(op, op.body.entry)
    return True


@canonicalization
def multi_block_execute_inliner(op: ExecuteRegionOp, rewriter: Rewriter) -> bool:
    """execute_region { blocks } -> the blocks, joined by branches, if the parent may have several"""
    if op.no_inline or not isinstance(op.parent, FunctionLike | ExecuteRegionOp):
        return False
    assert op.block
    assert op.region
    head, region = op.block, op.region
    tail = head.split_before(op.next)
    _jump(rewriter, op, op.body.entry, [])
    for exit in op.yields:
        _jump(rewriter, exit, tail, exit.values)
        rewriter.erase(exit)
    position = region.blocks.index(tail)
    for offset, block in enumerate(op.body.take().blocks):
        region.add(block, position + offset)
    rewriter.replace(op, [tail.add_arg(result.type, result.loc) for result in op.results])
    return True


def _jump(rewriter: Rewriter, before: Operation, target: Block, values: list[Value]) -> None:
    rewriter.move_before(before).add(BranchOp(dest=target, dest_operands=values))
