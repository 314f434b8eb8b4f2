"""Blobs that stand at the end of a file, and that attributes name."""


class Resource:
    """A named blob. `text` is the quoted hexadecimal string as it was read, or None if the file has none."""

    def __init__(self, name: str, text: str | None = None) -> None:
        self.name = name
        self.text = text

    def data(self) -> bytes | None:
        """The payload, without the four leading bytes that give its alignment."""
        return None if self.text is None else bytes.fromhex(self.text[len('"0x') + 8 : -1])
