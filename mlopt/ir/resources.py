"""Blobs that stand at the end of a file, and that attributes name."""

from mlopt.blobs import Blob

ALIGNMENT_BYTES = 4
"""A resource's blob opens with its alignment."""


class Resource:
    """A named blob, or only the name if the file has none."""

    def __init__(self, name: str, text: str | None = None) -> None:
        self.name = name
        self.blob: Blob | None = None
        self.text = text

    @property
    def text(self) -> str | None:
        """The blob as a quoted hexadecimal string."""
        return f'"0x{self.blob}"' if self.blob else None

    @text.setter
    def text(self, text: str | None) -> None:
        self.blob = None if text is None else Blob(bytes.fromhex(text[len('"0x') : -1]))

    @property
    def size(self) -> int | None:
        """The bytes of the payload."""
        return self.blob.size - ALIGNMENT_BYTES if self.blob else None

    def read(self, start: int, stop: int) -> bytes:
        """A part of the payload. Nothing else is decoded."""
        assert self.blob
        return self.blob.read(ALIGNMENT_BYTES + start, ALIGNMENT_BYTES + stop)

    def data(self) -> bytes | None:
        """The whole payload."""
        return self.blob.read(ALIGNMENT_BYTES) if self.blob else None
