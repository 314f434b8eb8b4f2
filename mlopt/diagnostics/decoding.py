"""From a file's bytes to its text."""

import re

from mlopt.diagnostics.diagnostic import DiagnosticError
from mlopt.diagnostics.source import Source

_BYTECODE = rb"(?s)ML\xefR|.\0\0\0.*?ML\xefR"
"""Alone, or in the flatbuffer that `jax.export` serializes."""

_RESAVE = "save it as UTF-8, for instance with `iconv -f {0} -t UTF-8`"
_FOREIGN = (
    (rb"\xff\xfe\0\0|\0\0\xfe\xff", "UTF-32 text", _RESAVE.format("UTF-32")),
    (rb"\xff\xfe|\xfe\xff", "UTF-16 text", _RESAVE.format("UTF-16")),
    (rb"[^\0]\0[^\0]\0", "UTF-16 text", _RESAVE.format("UTF-16LE")),
    (rb"\0[^\0]\0[^\0]", "UTF-16 text", _RESAVE.format("UTF-16BE")),
)
"""How files that mlopt cannot read begin, what they are, and the way out."""

_PLAIN = range(1, 128)
"""No such file begins with four of these bytes."""


def decode_source(data: bytes, name: str) -> Source:
    """Bytes that are not UTF-8 become surrogate escapes, whatever the locale."""
    if not all(byte in _PLAIN for byte in data[:4]):
        _refuse_if_foreign(data, name)
    return Source(data.decode("utf-8-sig", "surrogateescape"), name)


def _refuse_if_foreign(data: bytes, name: str) -> None:
    if re.match(_BYTECODE, data):
        from mlopt.diagnostics.exporters import advice_for_bytecode

        raise DiagnosticError(f"'{name}' is MLIR bytecode, which mlopt does not read").hint(advice_for_bytecode(data))
    for signature, kind, way_out in _FOREIGN:
        if re.match(signature, data):
            raise DiagnosticError(f"'{name}' is {kind}, which mlopt does not read").hint(way_out)
