"""Erasing the symbols that are not visible from outside and that nothing live refers to."""

from collections.abc import Iterable, Iterator

from mlopt.interfaces import Symbol, Symbols, SymbolTable, symbol_name
from mlopt.ir import ArrayAttr, Attribute, DictionaryAttr, Operation, SymbolRefAttr
from mlopt.ods import UnregisteredOp


def erase_dead_symbols(root: SymbolTable) -> int:
    """Returns how many went."""
    live = _live_ops(root)
    tables = [table for table in root.find_all(SymbolTable) if table in live]
    dead = [op for table in tables for op in table.regions[0].ops() if op not in live]
    for op in dead:
        op.erase()
    return len(dead)


def _visibility(op: Operation) -> str | None:
    return op.visibility if isinstance(op, Symbol) and symbol_name(op) is not None else None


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
        if op is not root:
            for reference in _references(op):
                pending += _resolve(reference, op, symbols)
        if op.regions:
            hidden[op] = hidden[op.parent] or _visibility(op) in (None, "private")
            discardable = ("private", "nested")[: 1 + hidden[op]] if isinstance(op, SymbolTable) else ()
            pending += [inner for r in op.regions for inner in r.ops() if _visibility(inner) not in discardable]
    return live


def _references(op: Operation) -> Iterator[SymbolRefAttr]:
    pending: list[Attribute | None] = [*op.attrs.values(), op.properties if isinstance(op, UnregisteredOp) else None]
    while pending:
        match pending.pop():
            case SymbolRefAttr() as reference:
                yield reference
            case ArrayAttr(elements):
                pending += elements
            case DictionaryAttr(entries):
                pending += [attr for _, attr in entries]


def _resolve(reference: SymbolRefAttr, user: Operation, symbols: Symbols) -> Iterable[Operation]:
    """Each symbol along the path, innermost first."""
    path: list[Operation] = []
    table: Operation | None = user.enclosing(SymbolTable)
    for name in (reference.root, *reference.nested):
        table = symbols.table(table).get(name) if isinstance(table, SymbolTable) else None
        if table is None:
            break
        path.append(table)
    return reversed(path)
