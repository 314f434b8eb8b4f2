"""From the regions of scf to blocks and branches.

Outer ops go first, so each op already stands in the region that gets its blocks. Each lowering returns those in
order: the first continues the ops before the op, and the ops after it continue the last.
"""

from collections.abc import Sequence
from typing import NamedTuple

from mlopt.convert.forall import close_nest, forall_to_for, open_nest
from mlopt.dialects.arith.ops import AddIOp, CmpIOp, IndexCastOp
from mlopt.dialects.cf.ops import BranchOp, CondBranchOp, Edge, SwitchOp
from mlopt.dialects.scf.ops import ExecuteRegionOp, ForallOp, ForOp, IfOp, IndexSwitchOp, ParallelOp, WhileOp, YieldOp
from mlopt.interfaces import constant_int
from mlopt.ir import I32, I64, Block, InsertPoint, OpaqueAttr, Operation, Region, Value, bit_width
from mlopt.rewrite import Rewriter, fold
from mlopt.rewrite.splicing import Splices, may_hold_branches


class _Lowered(NamedTuple):
    blocks: Sequence[Block]
    results: Sequence[Value]


def lower_to_branches(root: Operation) -> None:
    for op in root.walk_postorder():
        if isinstance(op, ForallOp):
            forall_to_for(op)
        elif isinstance(op, ParallelOp):
            parallel_to_for(op)
    splices = Splices()
    for op in root.walk():
        if isinstance(op, ForOp | WhileOp | IfOp | IndexSwitchOp | ExecuteRegionOp):
            _require_room(op)
            splices.replace(op, *_lower(op, Rewriter(loc=op.loc)))
    splices.finish()


def parallel_to_for(op: ParallelOp) -> None:
    rewriter, reduce = Rewriter().move_before(op), op.body.entry.terminator
    loops, totals = open_nest(list(zip(op.lower_bound, op.upper_bound, op.step, strict=True)), op.init_vals, rewriter)
    rewriter.inline_block(op.body.entry, rewriter.point, [loop.induction_variable for loop in loops])
    combined = []
    for region, total, item in zip(reduce.regions, totals, reduce.operands, strict=True):
        combined += rewriter.inline_body(region.entry, InsertPoint.before(reduce), [total, item])
    reduce.erase()
    rewriter.replace(op, close_nest(loops, combined, rewriter))


def _require_room(op: Operation) -> None:
    host = op.parent
    if host and not may_hold_branches(host):
        error = op.error(f"cannot become branches inside '{host.name}', whose regions have one block")
        raise error.hint(f"lower this '{host.name}' first", host.loc.span)


def _lower(op: ForOp | WhileOp | IfOp | IndexSwitchOp | ExecuteRegionOp, rewriter: Rewriter) -> _Lowered:
    match op:
        case ForOp():
            return _lower_for(op, rewriter)
        case WhileOp():
            return _lower_while(op, rewriter)
        case IfOp():
            return _lower_if(op, rewriter)
        case IndexSwitchOp():
            return _lower_switch(op, rewriter)
        case ExecuteRegionOp():
            head, after = Block(), Block(op.result_types)
            blocks = _leading_to(after, op.body, rewriter)
            _end(head, _jump(blocks[0]), rewriter)
            return _Lowered([head, *blocks, after], after.args)


def _lower_for(op: ForOp, rewriter: Rewriter) -> _Lowered:
    """The loop's block keeps its arguments and becomes the test."""
    head, (test,), body, after = Block(), op.body.take().blocks, Block(), Block()
    counter, *carried = test.args
    for nested in test:
        nested.move_to(body)
    _end(head, _jump(test, [op.lower_bound, *op.init_args]), rewriter)
    rewriter.point = InsertPoint.end_of(test)
    goes_on = rewriter.value(CmpIOp(predicate="ult" if op.unsigned_cmp else "slt", lhs=counter, rhs=op.upper_bound))
    rewriter.add(CondBranchOp(condition=goes_on, true_dest=body, false_dest=after))
    rewriter.point = InsertPoint.before(body.terminator)
    stepped = rewriter.value(AddIOp(lhs=counter, rhs=op.step))
    rewriter.replace(body.terminator, _as_latch(op, _jump(test, [stepped, *body.terminator.operands])))
    return _Lowered([head, test, body, after], carried)


def _lower_while(op: WhileOp, rewriter: Rewriter) -> _Lowered:
    """A second region that only passes its arguments on needs no block."""
    condition, back, head, after = op.condition_op, op.yield_op, Block(), Block()
    (test,), (body,), results = op.before.take().blocks, op.after.take().blocks, condition.args
    only_forwards = body.first is back and back.values == body.args
    _end(head, _jump(test, op.inits), rewriter)
    target = test if only_forwards else body
    branch = CondBranchOp(condition=condition.condition, true_dest=target, true_dest_operands=results, false_dest=after)
    rewriter.move_before(condition).replace(condition, _as_latch(op, branch) if only_forwards else branch)
    if only_forwards:
        back.erase()
        return _Lowered([head, test, after], results)
    rewriter.move_before(back).replace(back, _as_latch(op, _jump(test, back.values)))
    return _Lowered([head, test, body, after], results)


def _lower_if(op: IfOp, rewriter: Rewriter) -> _Lowered:
    fold(op)  # As in mlir-opt, a negated condition swaps the branches.
    head, join = Block(), Block(op.result_types)
    taken, other = (_leading_to(join, region, rewriter) for region in op.regions)
    _end(head, CondBranchOp(condition=op.condition, true_dest=taken[0], false_dest=[*other, join][0]), rewriter)
    if not op.results:
        return _Lowered([head, *taken, *other, join], [])
    _end(join, _jump(after := Block()), rewriter)
    return _Lowered([head, *taken, *other, join, after], join.args)


def _lower_switch(op: IndexSwitchOp, rewriter: Rewriter) -> _Lowered:
    head, after = Block(), Block(op.result_types)
    (default,), *cases = (_leading_to(after, region, rewriter) for region in op.regions)
    rewriter.point = InsertPoint.end_of(head)
    flag = rewriter.value(IndexCastOp(source=op.arg, result=I32 if _fits_32_bits(op) else I64))
    edges = [(value, Edge(block, [])) for value, (block,) in zip(op.cases, cases, strict=True)]
    rewriter.add(SwitchOp.of(flag, Edge(default, []), edges))
    return _Lowered([head, *(block for (block,) in cases), default, after], after.args)


def _fits_32_bits(op: IndexSwitchOp) -> bool:
    """Whether dropping the upper half of the index surely keeps the choice."""
    value, cast = constant_int(op.arg), op.arg.defined_by(IndexCastOp)
    if op.cases and value is None and not (cast and bit_width(cast.source.type) <= 32):
        return False
    return all(-(2**31) <= number < 2**31 for number in (value or 0, *op.cases))


def _leading_to(after: Block, region: Region, rewriter: Rewriter) -> list[Block]:
    """Take the blocks of `region`, with a branch to `after` for each yield."""
    blocks = region.take().blocks
    for block in blocks:
        if isinstance(last := block.terminator, YieldOp):
            rewriter.point = InsertPoint.before(last)
            rewriter.replace(last, _jump(after, last.values))
    return blocks


def _jump(block: Block, operands: Sequence[Value] = ()) -> BranchOp:
    return BranchOp(dest=block, dest_operands=operands)


def _end(block: Block, terminator: Operation, rewriter: Rewriter) -> None:
    rewriter.point = InsertPoint.end_of(block)
    rewriter.add(terminator)


def _as_latch(loop: Operation, branch: Operation) -> Operation:
    """LLVM looks for a loop's annotations on the branch that repeats it."""
    for key, attr in loop.attrs.items():
        if isinstance(attr, OpaqueAttr) and str(attr).startswith("#llvm."):
            branch.attrs[key] = attr
    return branch
