"""Erasing the symbols that are not visible from outside and that nothing live refers to."""

from mlopt.analysis.symbol_uses import named_symbols, visibility_of
from mlopt.interfaces import Symbols, SymbolTable
from mlopt.ir import Operation


def erase_dead_symbols(root: SymbolTable) -> int:
    """Returns how many went."""
    live = _live_ops(root)
    tables = [table for table in root.find_all(SymbolTable) if table in live]
    dead = [op for table in tables for op in table.regions[0].ops() if op not in live]
    for op in dead:
        op.erase()
    return len(dead)


def _live_ops(root: SymbolTable) -> set[Operation]:
    symbols = Symbols()
    live: set[Operation] = set()
    hidden: dict[Operation | None, bool] = {root.parent: root.parent is None}
    """Whether nothing outside `root` can name what an op holds."""
    pending: list[Operation] = [root]
    while pending:
        if (op := pending.pop()) in live:
            continue
        live.add(op)
        if op is not root or not op.parent:
            pending += reversed(list(named_symbols(op, symbols)))  # A table comes before its symbols.
        if op.regions:
            hidden[op] = hidden[op.parent] or visibility_of(op) in (None, "private")
            discardable = ("private", "nested")[: 1 + hidden[op]] if isinstance(op, SymbolTable) else ()
            pending += [inner for r in op.regions for inner in r.ops() if visibility_of(inner) not in discardable]
    return live
