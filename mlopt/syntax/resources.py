"""The `{-# ... #-}` section of a file, which holds weights and the data of other tools."""

from binascii import unhexlify
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from mlopt.blobs import Blob
from mlopt.ir import Operation, Resource
from mlopt.ir.resources import ALIGNMENT_BYTES
from mlopt.ir.strings import keyword_or_quoted, quote
from mlopt.ods import Op
from mlopt.ods.registry import dialect_names
from mlopt.syntax.lexer import QUOTE, WORD, Token, start_of, terminal
from mlopt.syntax.reader import Reader

Groups = Mapping[str, Mapping[str, str]]
"""The text of each entry, by its owner and its key."""


class FileRoot(Op):
    """The op that a file's ops go in. It keeps the file's external resources, which mlopt only passes on."""

    external_resources: Groups = {}


class Entry(NamedTuple):
    value: str | Blob
    """The text, unless it is a blob that stayed in the file."""
    offset: int


@terminal("RESOURCE", (QUOTE, WORD), "expected hex string blob")
def scan_resource(reader: Reader, token: Token, context: Any) -> Entry:
    if token[WORD]:
        return Entry(token[WORD], start_of(token))
    if blob := reader.rest_of_blob():
        return Entry(blob, start_of(token))
    value = reader.rest_of_string()
    return Entry(f'"0x{value[2:].upper()}"' if value.startswith("0x") else quote(value), start_of(token))


def read_section(reader: Reader, name: str, *groups: Sequence[Any]) -> None:
    if name not in ("dialect_resources", "external_resources"):
        raise reader.error(f"unknown key '{name}' in file metadata dictionary")
    for owner, *entries in groups:
        for key, entry in entries:
            if name == "external_resources":
                text = entry.value if isinstance(entry.value, str) else f'"0x{entry.value}"'
                reader.external_resources.setdefault(owner, {})[key] = text
                continue
            blob = _checked_blob(reader, key, entry)
            if owner in dialect_names() and owner != "builtin":
                raise reader.error(f"unexpected 'resource' section for dialect '{owner}'", entry.offset)
            if owner != "builtin":
                raise reader.error(f"dialect '{owner}' is unknown", entry.offset)
            reader.resource(key).blob = blob


def _checked_blob(reader: Reader, key: str, entry: Entry) -> Blob:
    value, wanted = entry.value, f"expected hex string blob for key '{key}'"
    try:
        blob = value if isinstance(value, Blob) else Blob(unhexlify(value[3:-1] if value.startswith('"0x') else "?"))
    except ValueError:
        raise reader.error(wanted, entry.offset) from None
    wanted += " to encode alignment in first 4 bytes"
    if blob.size < ALIGNMENT_BYTES:
        raise reader.error(wanted, entry.offset)
    alignment = int.from_bytes(blob.read(0, ALIGNMENT_BYTES), "little")
    if alignment.bit_count() > 1:
        raise reader.error(f"{wanted}, but got non-power-of-2 value: {alignment}", entry.offset)
    return blob


def spell_sections(
    root: Operation, used: Iterable[Resource], max_length: int | None, spell_blob: Callable[[Blob], str]
) -> str:
    sections: dict[str, Mapping[str, Mapping[str, str | Blob]]] = {
        "dialect_resources": {"builtin": {resource.name: resource.blob for resource in used if resource.blob}},
        "external_resources": root.external_resources if isinstance(root, FileRoot) else {},
    }
    if not any(entries for groups in sections.values() for entries in groups.values()):
        return ""

    def spell_group(entries: Mapping[str, str | Blob]) -> str:
        return ",\n".join(
            f"      {keyword_or_quoted(key)}: {value if isinstance(value, str) else spell_blob(value)}"
            for key, value in entries.items()
            if max_length is None or _length(value) <= max_length
        )

    def spell_section(groups: Mapping[str, Mapping[str, str | Blob]]) -> str:
        return _braced({owner: spell_group(entries) for owner, entries in groups.items()}, "    ")

    return f"\n{{-#\n{_braced({name: spell_section(groups) for name, groups in sections.items()}, '  ')}\n#-}}\n"


def _length(value: str | Blob) -> int:
    return len(value) if isinstance(value, str) else len('"0x"') + 2 * value.size


def _braced(bodies: Mapping[str, str], indent: str) -> str:
    return ",\n".join(
        f"{indent}{keyword_or_quoted(name)}: {{\n{body}\n{indent}}}" for name, body in bodies.items() if body
    )
