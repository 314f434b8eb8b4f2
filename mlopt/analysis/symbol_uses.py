"""Which symbols an op names, whether or not its dialect is known, and which of them outside code may name."""

import re
from collections.abc import Iterator

from mlopt.interfaces import CallLike, FunctionLike, Symbol, Symbols, SymbolTable, symbol_name
from mlopt.ir import ArrayAttr, Attribute, DialectAttr, DictionaryAttr, DistinctAttr, Operation, SymbolRefAttr
from mlopt.limits import temporary_cache
from mlopt.ods import UnregisteredOp

_NAME = r'@(?:([\w$.]+)|"([^"]*)")'
_PATH = re.compile(rf"{_NAME}(?:\s*::\s*{_NAME})*")


def references(op: Operation) -> tuple[SymbolRefAttr, ...]:
    """Those in its attributes at any depth. In another dialect's attribute, all that is spelled like one counts."""
    return _references_among(*op.attrs.values(), op.properties if isinstance(op, UnregisteredOp) else None)


@temporary_cache
def _references_among(*attrs: Attribute | None) -> tuple[SymbolRefAttr, ...]:
    return tuple(_search(list(attrs)))


def _search(pending: list[Attribute | None]) -> Iterator[SymbolRefAttr]:
    while pending:
        match pending.pop():
            case SymbolRefAttr() as reference:
                yield reference
            case ArrayAttr(elements):
                pending += elements
            case DictionaryAttr(entries):
                pending += [attr for _, attr in entries]
            case DistinctAttr(_, referenced):
                pending.append(referenced)
            case DialectAttr() as attr:
                for path in _PATH.finditer(str(attr)):
                    root, *nested = (bare or quoted for bare, quoted in re.findall(_NAME, path[0]))
                    yield SymbolRefAttr(root, tuple(nested))


def named_symbols(op: Operation, symbols: Symbols) -> Iterator[Operation]:
    """Each symbol along the path of each of its references. The outermost module names its own symbols."""
    for reference in references(op):
        table: Operation | None = op.enclosing(SymbolTable) or op
        for name in (reference.root, *reference.nested):
            table = symbols.table(table).get(name) if isinstance(table, SymbolTable) else None
            if table:
                yield table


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


def defined_callee(call: CallLike, symbols: Symbols) -> FunctionLike | None:
    """The function that a direct call runs, if it has a body."""
    callee = None if call.callee_name is None else symbols.lookup(call, call.callee_name)
    return callee if isinstance(callee, FunctionLike) and not callee.is_declaration else None
