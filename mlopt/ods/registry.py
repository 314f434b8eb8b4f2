"""Finding dialects, their ops and their facets by name, on first use."""

from __future__ import annotations

import sys
from collections.abc import Callable
from importlib import import_module
from importlib.util import find_spec
from threading import RLock
from typing import TYPE_CHECKING

from mlopt.ir import Attribute

if TYPE_CHECKING:
    from mlopt.ods.op import Op

AttributeReader = Callable[[str, Callable[[str], Attribute]], Attribute]
"""Builds an attribute from the text between its angle brackets, or raises `ValueError`.

Its second argument parses a builtin attribute, for bodies that contain some.
"""

BUILTIN_DIALECTS = (
    "affine", "arith", "bufferization", "builtin", "cf", "chlo", "complex", "func", "gml_st", "index", "linalg",
    "lmhlo", "math", "memref", "mhlo", "scf", "sdy", "shape", "stablehlo", "tensor", "ub", "vector",
)  # fmt: skip

LOADING = RLock()
"""Held while anything loads on first use, and to read what loading fills in: no thread sees half a dialect."""

_loaded_facets: set[tuple[str, str, str]] = set()
_packages = {name: f"mlopt.dialects.{name}" for name in BUILTIN_DIALECTS}
_ops: dict[str, type[Op]] = {}
_open_dialects: set[str] = set()
_attribute_readers: dict[str, AttributeReader] = {}


def register_dialect(name: str, package: str) -> None:
    """Have a dialect's facets, the modules of `package`, load on first use."""
    _packages[name] = package


def register_op(op_class: type[Op]) -> None:
    name = op_class.name
    if (dialect := name.partition(".")[0]) in BUILTIN_DIALECTS and not op_class.__module__.startswith("mlopt."):
        load_facet(dialect, "ops")  # The name is taken even if no input has used the dialect yet.
    if _ops.setdefault(name, op_class) is not op_class:
        raise ValueError(f"there is already an op called '{name}'")


def forget_orphaned_ops() -> None:
    """Drop the ops of modules whose import failed, so that their names are free for another attempt."""
    for name, op_class in _ops.copy().items():
        if op_class.__module__ not in sys.modules:
            del _ops[name]


def register_attribute(mnemonic: str, read: AttributeReader) -> None:
    _attribute_readers[mnemonic] = read


def allow_unknown_ops(dialect: str) -> None:
    """Let the ops that a dialect does not declare pass in generic form, with no flag."""
    _open_dialects.add(dialect)


def allows_unknown_ops(dialect: str) -> bool:
    load_facet(dialect, "ops")
    return dialect in _open_dialects


def dialect_names() -> list[str]:
    return sorted(_packages.keys() | {name.partition(".")[0] for name in _ops.copy()})


def load_facet(dialect: str, facet: str) -> None:
    """Import `ops`, `canonicalize`, `bufferize` or `semantics` of a dialect, if it has that facet."""
    with LOADING:
        package = _packages.get(dialect)
        if package is None or (dialect, package, facet) in _loaded_facets:
            return
        if package.startswith("mlopt."):
            _import_facet(package, facet)
        else:
            from mlopt.ods.plugins import importing

            with importing(package, package):
                _import_facet(package, facet)
        _loaded_facets.add((dialect, package, facet))


def _import_facet(package: str, facet: str) -> None:
    if find_spec(package) and find_spec(f"{package}.{facet}"):
        import_module(f"{package}.{facet}")


def find_plugins() -> None:
    """Load the installed plug-ins. That is slow, so it waits until a name turns out not to be mlopt's own."""
    from mlopt.ods.plugins import load_installed_plugins

    with LOADING:
        load_installed_plugins()


def _load_owner(name: str) -> None:
    dialect, dot, _ = name.partition(".")
    if dot and dialect not in _packages:
        find_plugins()
    load_facet(dialect, "ops")


def find_op(name: str) -> type[Op] | None:
    with LOADING:
        if name not in _ops:
            _load_owner(name)
        return _ops.get(name)


def ops_of(dialect: str) -> list[type[Op]]:
    load_facet(dialect, "ops")
    return [op_class for name, op_class in _ops.copy().items() if name.startswith(f"{dialect}.")]


def find_attribute_reader(mnemonic: str) -> AttributeReader | None:
    _load_owner(mnemonic)
    return _attribute_readers.get(mnemonic)
