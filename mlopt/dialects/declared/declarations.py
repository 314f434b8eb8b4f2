"""What a file says of each op.

[acme.add]                                  the op's name
reads = [0, 1]                              operands, by position; or "all"
writes = [2]                                the same
shares = [{ result = 0, operand = 2 }]      any other result is a new buffer
"""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from mlopt.diagnostics import DiagnosticError
from mlopt.dialects.declared.toml_file import Path, TomlFile

_KEYS = ("reads", "writes", "shares")
_NAME = re.compile(r"[\w$-]+(\.[\w$-]+)+")


class Declaration(NamedTuple):
    file: TomlFile
    path: Path
    reads: tuple[int, ...] | None
    """None stands for all operands, here and in `writes`."""
    writes: tuple[int, ...] | None
    shares: dict[int, int]
    """For a result, the operand whose buffer it is in."""

    @property
    def name(self) -> str:
        return ".".join(self.path)

    def is_read(self, operand: int) -> bool:
        return self.reads is None or operand in self.reads

    def is_written(self, operand: int) -> bool:
        return self.writes is None or operand in self.writes

    def error(self, message: str, *key: str) -> DiagnosticError:
        return self.file.error((*self.path, *key), message)


def declarations_in(file: TomlFile) -> Iterator[Declaration]:
    """TOML makes `[a.b]` a table inside a table, and `["a.b"]` a single one. Both name the op `a.b`."""
    pending: list[tuple[Path, dict[str, Any]]] = [((), file.root)]
    while pending:
        path, table = pending.pop()
        is_named = "." in ".".join(path)
        inner = {key: value for key, value in table.items() if _is_table_of_ops(key, value, is_named)}
        own = {key: value for key, value in table.items() if key not in inner}
        if own or (path and not inner):
            if not _NAME.fullmatch(".".join(path)):
                raise file.error(
                    path or (next(iter(own)),), "expected a table with the full name of an op, such as [acme.add]"
                )
            yield _declaration(file, path, own)
        pending += [((*path, key), value) for key, value in reversed(inner.items())]


def _is_table_of_ops(key: str, value: object, is_inside_op: bool) -> bool:
    return isinstance(value, dict) and not (is_inside_op and (key in _KEYS or "result" in value))


def _declaration(file: TomlFile, path: Path, table: dict[str, Any]) -> Declaration:
    for key in table:
        if key not in _KEYS:
            raise _unknown_key(file, (*path, key), key, _KEYS)
    reads, writes = (_operands(file, (*path, key), table.get(key, [])) for key in ("reads", "writes"))
    return Declaration(file, path, reads, writes, _shares(file, (*path, "shares"), table.get("shares", [])))


def _unknown_key(file: TomlFile, path: Path, key: str, known: tuple[str, ...]) -> DiagnosticError:
    return file.error(path, f"unknown key '{key}', expected one of: {', '.join(known)}").suggest(key.lower(), known)


def _is_position(value: object) -> bool:
    return type(value) is int and value >= 0


def _operands(file: TomlFile, path: Path, value: object) -> tuple[int, ...] | None:
    if value == "all":
        return None
    if not isinstance(value, list) or not all(map(_is_position, value)):
        raise file.error(path, f"""'{path[-1]}' must list operands by position from 0, such as [0, 1], or be "all\"""")
    if len(set(value)) < len(value):
        raise file.error(path, f"'{path[-1]}' lists an operand twice")
    return tuple(value)


def _shares(file: TomlFile, path: Path, value: object) -> dict[int, int]:
    shares: dict[int, int] = {}
    for pair in value if isinstance(value, list) else [value]:
        for key in pair if isinstance(pair, dict) else ():
            if key not in ("result", "operand"):
                raise _unknown_key(file, path, key, ("result", "operand"))
        if not isinstance(pair, dict) or len(pair) < 2 or not all(map(_is_position, pair.values())):
            raise file.error(path, "'shares' must list pairs of positions, such as [{ result = 0, operand = 1 }]")
        if pair["result"] in shares:
            raise file.error(path, f"'shares' lists result {pair['result']} twice")
        shares[pair["result"]] = pair["operand"]
    return shares
