"""Grammar files, and the cache of the tables that Lark compiles from them.

Every run comes through here, so it does without `pathlib` and `hashlib`, which take 8 ms to import.
"""

import json
import os
from binascii import crc32
from contextlib import suppress
from functools import cache
from threading import get_ident
from typing import Any

from mlopt.version import __version__

# A wheel has the folder inside the package; a checkout has it beside the package.
_PACKAGE = os.path.dirname(os.path.dirname(__file__))
_ROOT = _PACKAGE if os.path.isdir(os.path.join(_PACKAGE, "grammar")) else os.path.dirname(_PACKAGE)


@cache
def grammar_file(name: str) -> str:
    """The text of `grammar/NAME.lark`, or nothing if there is no such file."""
    with suppress(FileNotFoundError), open(os.path.join(_ROOT, "grammar", f"{name}.lark"), encoding="utf-8") as file:
        return file.read()
    return ""


@cache
def _cache_folder() -> str:
    return os.path.join(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "mlopt", __version__)


def load_table(rules: str, start: str) -> dict[str, Any]:
    """The table for a grammar. It is cached as JSON, which can never run code, beside the grammar that it is for."""
    text = grammar_file("terminals") + rules
    path = os.path.join(_cache_folder(), f"{start}-{crc32(text.encode()):08x}.json")
    with suppress(OSError, ValueError, TypeError), open(path, "rb") as cached:
        cached_text, table = json.load(cached)
        if cached_text == text:
            return dict(table)

    from mlopt.syntax.lark_tables import compile_grammar

    table = compile_grammar(text, start)
    with suppress(OSError):
        os.makedirs(_cache_folder(), mode=0o700, exist_ok=True)
        with open(scratch := f"{path}.{os.getpid()}.{get_ident()}", "w", encoding="ascii") as file:
            file.write(json.dumps([text, table]))
        os.replace(scratch, path)
    return table
