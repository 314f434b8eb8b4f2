"""Checks that IR is well formed, and reports the first fault in mlir-opt's order.

Only a check that is known to pass is left out, so the first fault is the same however much is. An op's own checks
are known to pass if it has not changed since they did, or if they passed on an op with the same `signature`. Blocks,
dominance and symbol uses relate ops that may be far apart, and are always checked.
"""

from collections.abc import Hashable
from functools import cache
from typing import TYPE_CHECKING, cast

from mlopt.diagnostics import DiagnosticError
from mlopt.interfaces import (
    GraphRegions,
    IsolatedFromAbove,
    NoTerminator,
    Symbols,
    SymbolTable,
    SymbolUser,
    may_be_terminator,
)
from mlopt.ir import Block, Operation, Use
from mlopt.ir.changes import REPEATED
from mlopt.limits import temporary_cache
from mlopt.ods import Op, UnregisteredOp, invariants
from mlopt.ods.checks import Hooks, Reach, hooks_by_reach
from mlopt.ods.dialect_attrs import verify_dialect_attr
from mlopt.syntax import PrintOptions, print_op

if TYPE_CHECKING:
    from mlopt.analysis.dominance import Dominance

_NO_HOOKS = Hooks([], [], [])
_OP, _PARENT, _ANYWHERE = map(int, Reach)


def verify(root: Operation, valid_at: int = REPEATED) -> None:
    """Raise `DiagnosticError` unless `root` and all that it holds are valid, as they were at the time `valid_at`."""
    if root.has_changed_since(valid_at):
        _Verifier(valid_at).verify(root)


def signature(op: Operation) -> Hashable:
    """All that its own checks see of an op without regions and successors."""
    parts: list[Hashable] = [type(op), op.segments, len(op.regions), len(op.successors), len(op.results)]
    for result in op.results:
        parts.append(result.type)
    for use in op.operand_uses:
        parts.append(use.value.type)
    parts += op.attrs.items()
    return tuple(parts)


@temporary_cache
def _valid_signatures() -> set[Hashable]:
    return set()


class _Kind:
    """What the walk asks about every op, worked out once for its class."""

    def __init__(self, op_class: type[Operation]) -> None:
        self.hooks = hooks_by_reach(op_class)
        self.is_isolated = issubclass(op_class, IsolatedFromAbove)
        self.is_symbol_user = issubclass(op_class, SymbolUser)
        self.needs_terminator = not issubclass(op_class, (NoTerminator, UnregisteredOp))


_kind_of = cache(_Kind)


class _Verifier:
    def __init__(self, valid_at: int) -> None:
        self.valid_at = valid_at
        self.valid_signatures = _valid_signatures()
        self.symbol_users: list[SymbolUser] = []
        self.distant_uses: list[Use] = []
        """The uses that are not plainly after their definition, in its block or in an op of that block."""
        self.reached: dict[Block | None, int] = {}
        """The order of the current op in each open block, up to the nearest op that is isolated from above."""

    def verify(self, root: Operation) -> None:
        self.changed_op(root, _kind_of(type(root)))
        if isinstance(root, SymbolUser):
            self.symbol_users.append(root)
        if self.distant_uses:
            from mlopt.analysis.dominance import Dominance

            dominance = Dominance()
            for use in self.distant_uses:
                _check_use(use, dominance)
        symbols = Symbols()
        # As in mlir-opt, symbol uses are checked with their table, which spares each function a scan of it.
        for user in self.symbol_users if isinstance(root, SymbolTable) else ():
            user.verify_symbols(symbols)

    def changed_op(self, op: Operation, kind: _Kind) -> None:
        if not isinstance(op, Op):
            self.regions(op, kind)
        elif (key := signature(op)) not in self.valid_signatures:
            self.unfamiliar_op(op, kind)
            self.valid_signatures.add(key)
        elif op.regions or op.successors:
            self.run(kind.hooks[_OP] or _NO_HOOKS, op, kind)
        elif hooks := kind.hooks[_PARENT]:
            self.run(hooks, op, kind)

    def unfamiliar_op(self, op: Op, kind: _Kind) -> None:
        hooks = kind.hooks[_OP] or _NO_HOOKS
        invariants.check_counts(op)
        for check in hooks.structural:
            check(op)
        invariants.check_attrs_and_types(op)
        for name, attr in op.attrs.items():
            verify_dialect_attr(op, "op", name, attr)
        self.run(Hooks([], hooks.on_entry, hooks.on_exit), op, kind)

    def run(self, hooks: Hooks, op: Operation, kind: _Kind) -> None:
        structural, on_entry, on_exit = hooks
        for check in structural:
            check(op)
        if (regions := op.regions) and op.changed_at >= self.valid_at and isinstance(op, Op):
            invariants.check_regions(op)
        for check in on_entry:
            check(op)
        if regions:
            self.regions(op, kind)
        for check in on_exit:
            check(op)

    def regions(self, op: Operation, kind: _Kind) -> None:
        outer = self.reached
        if kind.is_isolated:
            self.reached = {}
        for region in op.regions:
            blocks = region.blocks
            if (has_branches := len(blocks) > 1) and isinstance(op, GraphRegions):
                raise op.error(f"expects graph region #{region.index} to have 0 or 1 blocks")
            if blocks and blocks[0].incoming:
                raise op.loc.error("entry block of region may not have predecessors")
            for block in blocks:
                self.block(block, op, has_branches or kind.needs_terminator)
        self.reached = outer

    def block(self, block: Block, owner: Operation, needs_terminator: bool) -> None:
        last = block.last
        if last is None:
            if needs_terminator:
                raise owner.loc.error("empty block: expect at least a terminator")
            return
        if not block.is_ordered:
            block.renumber()
        reached, valid_at, op = self.reached, self.valid_at, block.first
        outdated = _PARENT if owner.changed_at >= valid_at else _ANYWHERE
        while op is not None:
            if (successors := op.successors) and op is not last:
                raise op.loc.error("operation with block successors must terminate its parent block")
            reached[block] = op.order
            for use in op.operand_uses:
                source = use.value.op
                if source is None:
                    if use.value.block not in reached:
                        self.distant_uses.append(use)
                elif reached.get(source.block, order := source.order) <= order:
                    self.distant_uses.append(use)
            kind = _kind_of(type(op))
            if op.changed_at >= valid_at or successors:
                self.changed_op(op, kind)
            elif hooks := kind.hooks[outdated]:
                self.run(hooks, op, kind)
            elif op.regions:
                self.regions(op, kind)
            if kind.is_symbol_user:
                self.symbol_users.append(cast(SymbolUser, op))
            op = op.next
        del reached[block]
        for successor in last.successors:
            if successor.region is not block.region:
                raise last.error("branching to block of a different region")
        if needs_terminator and not may_be_terminator(last):
            raise last.loc.error(f"block with no terminator, has {_describe(last)}")


def _describe(op: Operation) -> str:
    scope = op.enclosing(IsolatedFromAbove) or op
    return print_op(op, PrintOptions(generic=True, local_scope=True), scope)


def _check_use(use: Use, dominance: "Dominance") -> None:
    value, op = use.value, use.op
    if value.op and value.op.block is None:
        raise op.loc.error(f"operand #{use.index} is defined by an op that was erased")
    home, peer = value.block.region, op
    while peer.region is not home:
        parent = peer.parent
        if parent is None:
            raise _not_dominated(use)
        if isinstance(parent, IsolatedFromAbove):
            if parent.defines(value):
                raise _not_dominated(use)
            error = op.error("using value defined outside the region")
            raise error.note("required by region isolation constraints", parent.loc.span)
        peer = parent
    assert op.block
    if not dominance.is_available(value, peer) and dominance.is_reachable(op.block):
        raise _not_dominated(use)


def _not_dominated(use: Use) -> DiagnosticError:
    value, op = use.value, use.op
    home = value.block
    assert op.block
    assert op.region
    assert home.region
    if home is op.block:
        where = "in the same block"
    elif home.region is op.region:
        where = "in the same region"
    elif home.region.contains(op.block):
        where = "in a parent region"
    else:
        where = "in a child region" if op.region.contains(home) else "neither in a parent nor in a child region"
    error = op.loc.error(f"operand #{use.index} does not dominate this use")
    if value.op:
        return error.note(f"operand defined here (op {where})", value.loc.span)
    number = home.region.blocks.index(home)
    span = home.parent.loc.span if home.parent else None
    return error.note(f"operand defined as a block argument (block #{number} {where})", span)
