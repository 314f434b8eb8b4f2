"""The rules for loops, branches, calls and assertions. A value that an edge carries lives in variables."""

from collections.abc import Callable, Sequence

from mlopt.analysis.graphs import postorder
from mlopt.dialects.cf import ops as cf
from mlopt.dialects.func.ops import CallOp, FuncOp
from mlopt.dialects.memref.ops import AllocaScopeOp
from mlopt.dialects.scf import ops as scf
from mlopt.dialects.ub.ops import UnreachableOp
from mlopt.emit.names import describe, identifier
from mlopt.emit.numbers import UnsupportedError
from mlopt.emit.scope import Scope, translate
from mlopt.interfaces import Branch, constant_int
from mlopt.ir import Block, Operation, Region

Leave = Callable[[Operation], None]
"""Writes a terminator that leaves its region."""


def write_region(region: Region, scope: Scope, leave: Leave) -> None:
    """The arguments of the entry block are defined already. Control goes on below once it has left."""
    if len(region.blocks) == 1:
        _leave(_write_block(region.entry, scope), scope, leave)
        return
    code = scope.code
    # In this order, each value is defined before it is used.
    blocks = postorder([region.entry], lambda block: block.successors[::-1])[::-1]
    with code.with_labels():
        targets = {block: (code.fresh("block"), scope.declare(block.args)) for block in blocks[1:]}
        end = code.fresh("done") if any(not block.successors for block in blocks[:-1]) else None
        for block in blocks:
            if block in targets:
                code.add(f"{targets[block][0]}:;")
            last = _write_block(block, scope)
            if isinstance(last, Branch):
                _branch(last, targets, scope)
            else:
                _leave(last, scope, leave)
                if block is not blocks[-1]:
                    code.add(f"goto {end};")
        if end:
            code.add(f"{end}:;")


def _write_block(block: Block, scope: Scope) -> Operation:
    """All but the terminator, which is returned."""
    *ops, last = block
    scope.write(ops)
    return last


def _leave(terminator: Operation, scope: Scope, leave: Leave) -> None:
    if isinstance(terminator, UnreachableOp):
        scope.fail_if("1", "an unreachable op was reached")
    else:
        leave(terminator)


def _branch(op: Branch, targets: dict[Block, tuple[str, list[str]]], scope: Scope) -> None:
    def jump(edge: cf.Edge) -> None:
        label, variables = targets[edge.block]
        scope.assign(variables, edge.operands)
        scope.code.add(f"goto {label};")

    cases: list[tuple[str, cf.Edge]] = []
    if isinstance(op, cf.CondBranchOp):
        cases = [(scope.text(op.condition), cf.Edge.of(op, 0))]
    elif isinstance(op, cf.SwitchOp):
        flag, number = scope.scalar(op.flag)
        cases = [(f"{flag} == {number.literal(value)}", edge) for value, edge in op.cases]
    elif not isinstance(op, cf.BranchOp):
        raise op.error("cannot be written as C: it has no counterpart in C")
    for condition, edge in cases:
        with scope.code.block(f"if ({condition})"):
            jump(edge)
    jump(cf.Edge.of(op, int(isinstance(op, cf.CondBranchOp))))


def _yield_to(variables: Sequence[str], region: Region, scope: Scope) -> None:
    write_region(region, scope, lambda last: scope.assign(variables, last.operands))


@translate.register
def _for(op: scf.ForOp, scope: Scope) -> None:
    counter, carried = scope.code.fresh("iv"), scope.declare(op.iter_args, op.init_args)
    (lower, number), upper, step = scope.scalar(op.lower_bound), scope.text(op.upper_bound), scope.text(op.step)
    last, stride = constant_int(op.upper_bound), constant_int(op.step)
    has_room = stride == 1 or (last is not None and stride is not None and last + stride < 2 ** (number.width - 1))
    if has_room and number.width >= 32 and not op.unsigned_cmp:
        test, advance = f"{counter} < {upper}", f"++{counter}" if stride == 1 else f"{counter} += {step}"
    else:
        test = f"{scope.library.helper('ult' if op.unsigned_cmp else 'slt', number)}({counter}, {upper})"
        advance = f"{counter} = {scope.library.helper('advance', number)}({counter}, {step}, {upper})"
    scope.scalars[op.induction_variable] = counter
    scope.code.comment(describe(op))
    with scope.code.block(f"for ({number.c_type} {counter} = {lower}; {test}; {advance})"):
        _yield_to(carried, op.body, scope)
    for result, argument in zip(op.results, op.iter_args, strict=True):
        scope.bind(result, scope.parts(argument))


@translate.register
def _while(op: scf.WhileOp, scope: Scope) -> None:
    carried, passed = scope.declare(op.before.entry.args, op.inits), scope.declare(op.results)
    for argument, result in zip(op.after.entry.args, op.results, strict=True):
        scope.bind(argument, scope.parts(result))
    scope.code.comment(describe(op))
    with scope.code.block("for (;;)"):
        _write_block(op.before.entry, scope)
        scope.assign(passed, op.condition_op.args)
        scope.code.add(f"if (!{scope.text(op.condition_op.condition)}) break;")
        _yield_to(carried, op.after, scope)


@translate.register
def _if(op: scf.IfOp, scope: Scope) -> None:
    results = scope.declare(op.results)
    for head, region in zip((f"if ({scope.text(op.condition)})", "else"), op.regions, strict=True):
        if region.blocks:
            with scope.code.block(head):
                _yield_to(results, region, scope)


@translate.register
def _switch(op: scf.IndexSwitchOp, scope: Scope) -> None:
    results, (flag, number) = scope.declare(op.results), scope.scalar(op.arg)
    labels = [*(f"case {number.literal(value)}:" for value in op.cases), "default:"]
    with scope.code.block(f"switch ({flag})"):
        for label, region in zip(labels, [*op.case_regions, op.default_region], strict=True):
            with scope.code.block(label):
                _yield_to(results, region, scope)
                scope.code.add("break;")


@translate.register
def _run_once(op: scf.ExecuteRegionOp | AllocaScopeOp, scope: Scope) -> None:
    _yield_to(scope.declare(op.results), op.regions[0], scope)


@translate.register
def _assert(op: cf.AssertOp, scope: Scope) -> None:
    scope.fail_if(f"!{scope.text(op.arg)}", op.msg)


@translate.register
def _call(op: CallOp, scope: Scope) -> None:
    """The callee returns a status, and its results through pointers."""
    unit = scope.unit
    callee = unit.symbols.lookup(op, op.callee)
    if not isinstance(callee, FuncOp) or callee.is_declaration:
        raise UnsupportedError(f"@{op.callee} has no body")
    if callee not in unit.callees:
        unit.callees[callee] = unit.library.names.claim(f"call_{identifier(op.callee) or 'function'}")
    arguments = [part for argument in op.arguments for part in scope.parts(argument)]
    results = [f"&{variable}" for variable in scope.declare(op.results)]
    scope.code.comment(describe(op))
    scope.call(unit.callees[callee], [*arguments, *results], can_fail=True)
