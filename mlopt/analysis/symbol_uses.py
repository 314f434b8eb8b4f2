"""Which symbols an op refers to, and which of them code that we cannot see may refer to."""

from collections.abc import Iterator

from mlopt.interfaces import CallLike, FunctionLike, Symbol, Symbols, SymbolTable, symbol_name
from mlopt.ir import ArrayAttr, Attribute, DictionaryAttr, Operation, SymbolRefAttr
from mlopt.ods import UnregisteredOp


def visibility_of(op: Operation) -> str | None:
    """None for an op that is no symbol."""
    return op.visibility if isinstance(op, Symbol) and symbol_name(op) is not None else None


def hidden_symbols(root: Operation) -> list[Operation]:
    """The symbols under `root` that nothing outside it can name."""
    found = []
    is_closed: dict[Operation | None, bool] = {root.parent: root.parent is None}
    for op in root.walk():
        visibility = visibility_of(op)
        if op is not root and (visibility == "private" or (visibility == "nested" and is_closed[op.parent])):
            found.append(op)
        if op.regions:
            is_closed[op] = is_closed[op.parent] or visibility in (None, "private")
    return found


def referenced_symbols(op: Operation, symbols: Symbols) -> Iterator[Operation]:
    """What the attributes of `op` itself name, once for each mention. `@a::@b` names both, innermost first."""
    pending: list[Attribute | None] = [*op.attrs.values(), op.properties if isinstance(op, UnregisteredOp) else None]
    while pending:
        match pending.pop():
            case SymbolRefAttr() as reference:
                yield from reversed(_path(reference, op, symbols))
            case ArrayAttr(elements):
                pending += elements
            case DictionaryAttr(entries):
                pending += [attr for _, attr in entries]


def _path(reference: SymbolRefAttr, user: Operation, symbols: Symbols) -> list[Operation]:
    path: list[Operation] = []
    table: Operation | None = user.enclosing(SymbolTable)
    for name in (reference.root, *reference.nested):
        table = symbols.table(table).get(name) if isinstance(table, SymbolTable) else None
        if table is None:
            break
        path.append(table)
    return path


def defined_callee(call: CallLike, symbols: Symbols) -> FunctionLike | None:
    """The function that a direct call runs, if it has a body."""
    callee = None if call.callee_name is None else symbols.lookup(call, call.callee_name)
    return callee if isinstance(callee, FunctionLike) and not callee.is_declaration else None
