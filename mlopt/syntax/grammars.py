"""Grammar files, and the cache of the tables that Lark compiles from them."""

import json
import os
from contextlib import suppress
from functools import cache
from hashlib import blake2b
from pathlib import Path
from typing import Any

from mlopt.version import __version__

# A wheel has the folder inside the package; a checkout has it beside the package.
_PACKAGE = Path(__file__).parent.parent
_GRAMMARS = _PACKAGE / "grammar" if (_PACKAGE / "grammar").is_dir() else _PACKAGE.parent / "grammar"


@cache
def grammar_file(name: str) -> str:
    """The text of `grammar/NAME.lark`, or nothing if there is no such file."""
    path = _GRAMMARS / f"{name}.lark"
    return path.read_text(encoding="utf-8") if path.is_file() else ""


@cache
def _cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "mlopt", __version__)


def load_table(rules: str, start: str) -> dict[str, Any]:
    """The table for a grammar. It is cached as JSON by content, so a cache entry can never run code."""
    text = grammar_file("terminals") + rules
    path = _cache_folder() / f"{blake2b(f'{start} {text}'.encode(), digest_size=16).hexdigest()}.json"
    with suppress(OSError, ValueError):
        cached: dict[str, Any] = json.loads(path.read_bytes())
        return cached

    from mlopt.syntax.lark_tables import compile_grammar

    table = compile_grammar(text, start)
    with suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        scratch = path.with_suffix(f".{os.getpid()}")
        scratch.write_text(json.dumps(table))
        scratch.replace(path)
    return table
