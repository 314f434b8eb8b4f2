"""What a module's `#dlti.dl_spec` says about its target: the width of `index`, and the alignment of numbers.

The attribute stays the text that it was written as. A nested module inherits each entry that it does not give itself.
"""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from mlopt.ir import INDEX, Attribute, OpaqueAttr, Operation, Type, Value, bit_width, element_type
from mlopt.limits import temporary_cache
from mlopt.ods import Op

_SPEC = "dlti.dl_spec"
_PIECE = r'"(?:[^"\\]++|\\.)*+"|//.*|->|\w+|\S'
_ENTRY = r"#dlti\.dl_entry<(\w+),(.*)>|(\w+)=(.*)"
_WIDTH = r"(0x[0-9a-fA-F]{1,6}|[1-9]\d{0,6}|0)(?::\w+)?"
_ALIGNMENT = r"dense<\[?(\d{1,7})\b"


class DataLayout(NamedTuple):
    """The default is that of a module without a specification."""

    index_width: int = INDEX.width
    alignments: Mapping[str, int] = {}
    """The ABI alignment in bytes of the types that have an entry, by their spelling."""

    def bit_width(self, type: Type) -> int:
        """Of a number."""
        return self.index_width if type is INDEX else bit_width(type)


class DataLayoutScope(Op):
    """An attribute of it may specify the layout of all that it holds."""

    def verify(self) -> None:
        if _SPEC in self.attrs and not _body(self.attrs[_SPEC]):
            raise self.loc.error(f"'{_SPEC}' is expected to be a #{_SPEC} attribute")
        for spec in filter(None, map(_body, self.attrs.values())):
            if any(type == "index" and not re.fullmatch(_WIDTH, value) for type, value in _entries(spec)):
                raise self.loc.error("expected integer attribute in the data layout entry for 'index'")


def data_layout(subject: Operation | Value) -> DataLayout:
    """The layout that holds at an op, or where a value is defined."""
    op = subject if isinstance(subject, Operation) else subject.op or subject.block.parent
    specs: list[str] = []
    while op is not None:
        if op.attrs and isinstance(op, DataLayoutScope):
            specs += filter(None, map(_body, op.attrs.values()))
        op = op.parent
    return _combined(*specs)


def width_of(value: Value) -> int:
    """The bits of a number, or of each one in a vector or tensor."""
    element = element_type(value.type)
    return data_layout(value).index_width if element is INDEX else bit_width(element)


def _body(attr: Attribute) -> str | None:
    """The `<...>` of a specification."""
    text = attr.text if isinstance(attr, OpaqueAttr) else ""
    return text.removeprefix(_SPEC) if text.startswith(f"{_SPEC}<") else None


@temporary_cache
def _combined(*innermost_first: str) -> DataLayout:
    entries = dict(entry for spec in reversed(innermost_first) for entry in _entries(spec))
    width = re.fullmatch(_WIDTH, entries.pop("index", ""))
    alignments = {type: int(bits[1]) // 8 for type, value in entries.items() if (bits := re.match(_ALIGNMENT, value))}
    return DataLayout(int(width[1], 0) if width else INDEX.width, alignments)


def _entries(spec: str) -> Iterator[tuple[str, str]]:
    """The key and the value, without spaces, of each `index = 32` or `#dlti.dl_entry<index, 32>` for a plain type."""
    depth, pieces = 0, list[str]()
    for piece in (*re.findall(_PIECE, spec[1:-1]), ","):
        depth += (piece in ("<", "[", "(", "{")) - (piece in (">", "]", ")", "}"))
        if piece == "," and not depth:
            if entry := re.fullmatch(_ENTRY, "".join(pieces)):
                yield entry[1] or entry[3], entry[2] or entry[4] or ""
            pieces.clear()
        elif not piece.startswith("//"):
            pieces.append(piece)
