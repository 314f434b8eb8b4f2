"""Loading plug-ins: modules that declare ops, rules and passes when they are imported.

Only a run that names a plug-in, or meets a dialect or pass that mlopt lacks, imports this module.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from os import PathLike, fspath
from pathlib import Path
from traceback import extract_tb

from mlopt.diagnostics import DiagnosticError

ENTRY_POINT_GROUP = "mlopt.plugins"


def load_plugin(plugin: str | PathLike[str]) -> None:
    """Import a plug-in, given as a module's name or the path of a `.py` file. Doing so twice is harmless."""
    name = fspath(plugin)
    with _blaming(name):
        if name.endswith(".py"):
            _import_file(Path(name).resolve(strict=True))
        else:
            import_module(name)


@cache
def load_installed_plugins() -> None:
    from importlib.metadata import entry_points  # This and the scan cost as much as a whole small run.

    for entry_point in sorted(entry_points(group=ENTRY_POINT_GROUP), key=lambda point: point.name):
        with _blaming(entry_point.name):
            entry_point.load()


@cache
def _import_file(path: Path) -> None:
    # The file's own name could hide a module that is installed.
    spec = spec_from_file_location(f"mlopt_plugin_{len(sys.modules)}_{path.stem}", path)
    assert spec
    assert spec.loader
    sys.modules[spec.name] = module = module_from_spec(spec)
    spec.loader.exec_module(module)


@contextmanager
def _blaming(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as cause:
        error = DiagnosticError(f"cannot load plug-in '{name}': {type(cause).__name__}: {cause}")
        for frame in [frame for frame in extract_tb(cause.__traceback__) if frame.name == "<module>"][-1:]:
            error.hint(f"raised while running {frame.filename}:{frame.lineno}")
        raise error from cause
