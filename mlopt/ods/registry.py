"""Finding dialects, their ops and their facets by name, on first use."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from threading import RLock

from mlopt.diagnostics import DiagnosticError
from mlopt.ir import Attribute, Operation
from mlopt.ir.interning import Interned

AttributeReader = Callable[[str, Callable[[str], Attribute]], Attribute]
"""Builds an attribute from the text between its angle brackets, or raises `ValueError`.

Its second argument parses a builtin attribute, for bodies that contain some.
"""

BUILTIN_DIALECTS = (
    "affine", "arith", "bufferization", "builtin", "cf", "chlo", "complex", "func", "gml_st", "index", "linalg",
    "lmhlo", "math", "memref", "mhlo", "ml_program", "scf", "sdy", "shape", "stablehlo", "tensor", "tm_tensor", "ub",
    "vector",
)  # fmt: skip

LOADING = RLock()
"""Held while anything loads on first use, and to read what loading fills in: no thread sees half a dialect."""

OPS: dict[str, type[Operation]] = {}
"""The ops that are loaded, by name."""

DEFINITIONS: dict[str, dict[str, type[Interned]]] = {}
"""The declared types and attributes, as in `DEFINITIONS["!dsp"]["!dsp.signal"]`."""

PLUGINS: dict[str, str] = {}
"""The name of each plug-in, by its top-level module or package."""

_deferred_ops: dict[str, Callable[[], object]] = {}
_loaded_facets: set[tuple[str, str, str]] = set()
_packages = {name: f"mlopt.dialects.{name}" for name in BUILTIN_DIALECTS}
_open_dialects: set[str] = set()
_attribute_readers: dict[str, AttributeReader] = {}


def register_dialect(name: str, package: str) -> None:
    """Have a dialect's facets, the modules of `package`, load on first use."""
    _packages[name] = package


def register_op(op_class: type[Operation]) -> None:
    name = op_class.name
    if (dialect := name.partition(".")[0]) in BUILTIN_DIALECTS and not op_class.__module__.startswith("mlopt."):
        load_facet(dialect, "ops")  # The name is taken even if no input has used the dialect yet.
    _declare_if_deferred(name)
    if OPS.setdefault(name, op_class) is not op_class:
        raise ValueError(f"there is already an op called '{name}'")


def defer_op(name: str, declare: Callable[[], object]) -> None:
    """Have `declare` make the op's class when its name is first looked up."""
    _deferred_ops[name] = declare


def _declare_if_deferred(name: str) -> None:
    if declare := _deferred_ops.pop(name, None):
        declare()


def register_definition(name: str, definition: type[Interned]) -> None:
    """`name` has its sigil."""
    dialect = name.partition(".")[0]
    if dialect[1:] in BUILTIN_DIALECTS:
        raise ValueError(f"cannot add '{name}' to one of mlopt's own dialects")
    if DEFINITIONS.setdefault(dialect, {}).setdefault(name, definition) is not definition:
        raise ValueError(f"there is already a definition of '{name}'")


def _forget_orphans() -> None:
    """Drop the classes of modules whose import failed, so that their names are free for another attempt."""
    tables: list[dict[str, type[Operation]] | dict[str, type[Interned]]] = [OPS, *DEFINITIONS.values()]
    for table in tables:
        for name in [name for name, cls in table.copy().items() if cls.__module__ not in sys.modules]:
            del table[name]


def register_attribute(mnemonic: str, read: AttributeReader) -> None:
    _attribute_readers[mnemonic] = read


def allow_unknown_ops(dialect: str) -> None:
    """Let the ops that a dialect does not declare pass in generic form, with no flag."""
    _open_dialects.add(dialect)


def allows_unknown_ops(dialect: str) -> bool:
    load_facet(dialect, "ops")
    return dialect in _open_dialects


def dialect_names() -> list[str]:
    return sorted(_packages.keys() | {name.partition(".")[0] for name in OPS.copy()})


def names_of(op_class: type[Operation]) -> list[str]:
    """The name of an op, and those of the ops that it is a subclass of."""
    return [vars(base)["name"] for base in op_class.__mro__ if "definition" in vars(base)]


def dialects_of(op_class: type[Operation]) -> list[str]:
    return [name.partition(".")[0] for name in names_of(op_class)]


def load_facet(dialect: str, facet: str) -> None:
    """Import `ops`, `canonicalize`, `bufferize`, `semantics` or `formulas` of a dialect, if it has that facet."""
    with LOADING:
        package = _packages.get(dialect)
        if package is None or (dialect, package, facet) in _loaded_facets:
            return
        with nullcontext() if package.startswith("mlopt.") else importing(package, package):
            if find_spec(package) and find_spec(f"{package}.{facet}"):
                import_module(f"{package}.{facet}")
        _loaded_facets.add((dialect, package, facet))


@cache
def find_plugins() -> None:
    """Load the installed plug-ins. That is slow, so it waits until a name turns out not to be mlopt's own."""
    from importlib.metadata import entry_points  # This and the scan cost as much as a whole small run.

    for entry_point in sorted(entry_points(group="mlopt.plugins"), key=lambda point: point.name):
        with importing(entry_point.name, entry_point.module):
            entry_point.load()


@contextmanager
def importing(name: str, module: str) -> Iterator[None]:
    """Wraps the import of `module`, which belongs to the plug-in `name`."""
    with LOADING:
        if (package := module.partition(".")[0]) != "mlopt":
            PLUGINS.setdefault(package, name)
        try:
            yield
        except (Exception, SystemExit) as cause:
            from traceback import extract_tb

            _forget_orphans()
            error = DiagnosticError(f"cannot load plug-in '{name}': {type(cause).__name__}: {cause}")
            for frame in [frame for frame in extract_tb(cause.__traceback__) if frame.name == "<module>"][-1:]:
                error.hint(f"raised while running {frame.filename}:{frame.lineno}")
            raise error from cause


def _load_owner(name: str) -> None:
    dialect, dot, _ = name.partition(".")
    if dot and dialect not in _packages:
        find_plugins()
    load_facet(dialect, "ops")


def load_op(name: str) -> type[Operation] | None:
    with LOADING:
        if name not in OPS:
            _load_owner(name)
            _declare_if_deferred(name)
        return OPS.get(name)


def op_names(dialect: str) -> list[str]:
    with LOADING:
        load_facet(dialect, "ops")
        return sorted(name for name in (*OPS, *_deferred_ops) if name.startswith(f"{dialect}."))


def has_definitions(name: str) -> bool:
    """Whether the dialect of `!dialect.name` declares types, or that of `#dialect.name` attributes."""
    dialect = name.partition(".")[0]
    if dialect[1:] in BUILTIN_DIALECTS:
        return False
    with LOADING:
        if dialect not in DEFINITIONS:
            _load_owner(f"{dialect[1:]}.")
        return bool(DEFINITIONS.get(dialect))


def find_definition(name: str) -> type[Interned] | None:
    return DEFINITIONS[name.partition(".")[0]].get(name) if has_definitions(name) else None


def find_attribute_reader(mnemonic: str) -> AttributeReader | None:
    _load_owner(mnemonic)
    return _attribute_readers.get(mnemonic)
