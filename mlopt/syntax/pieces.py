"""Printed text in pieces, so that a blob goes to the output without ever being one string."""

from collections.abc import Iterable, Iterator

from mlopt.blobs import Blob

Piece = str | Blob
"""A blob stands for its digits."""

_MARK = "\ud800"
"""No file decodes to this half of a surrogate pair."""
_BLOCK_LENGTH = 1 << 20


class Placeholders:
    """Stand for blobs while the printer nests and joins its strings."""

    def __init__(self) -> None:
        self._blobs: list[Blob] = []

    def spell(self, blob: Blob) -> str:
        self._blobs.append(blob)
        return f'"0x{_MARK}{len(self._blobs) - 1}{_MARK}"'

    def resolve(self, text: str) -> list[Piece]:
        parts = text.split(_MARK) if self._blobs else [text]
        return [self._blobs[int(part)] if index % 2 else part for index, part in enumerate(parts)]


def encoded(pieces: Iterable[Piece]) -> Iterator[bytes]:
    """The text as UTF-8, in blocks."""
    for piece in pieces:
        if isinstance(piece, Blob):
            yield from piece.digits()
        else:
            for start in range(0, len(piece), _BLOCK_LENGTH):
                yield piece[start : start + _BLOCK_LENGTH].encode(errors="surrogateescape")
