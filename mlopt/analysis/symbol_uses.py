"""Which symbols an op names, whether or not its dialect is known."""

import re
from collections.abc import Iterator

from mlopt.interfaces import Symbols, SymbolTable
from mlopt.ir import ArrayAttr, Attribute, DictionaryAttr, DistinctAttr, OpaqueAttr, Operation, SymbolRefAttr
from mlopt.ods import UnregisteredOp

_NAME = r'@(?:([\w$.]+)|"([^"]*)")'
_PATH = re.compile(rf"{_NAME}(?:\s*::\s*{_NAME})*")


def references(op: Operation) -> Iterator[SymbolRefAttr]:
    """Those in its attributes at any depth. In another dialect's attribute, all that is spelled like one counts."""
    pending: list[Attribute | None] = [*op.attrs.values(), op.properties if isinstance(op, UnregisteredOp) else None]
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
            case OpaqueAttr(text):
                for path in _PATH.finditer(text):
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
