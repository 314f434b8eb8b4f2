"""Loading plug-ins: modules that declare ops, rules and passes when they are imported.

The command imports this module only to load a plug-in by name, or to find the one at fault.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from os import PathLike, fspath
from os.path import realpath
from pathlib import Path
from traceback import walk_tb
from zlib import crc32

from mlopt.diagnostics import DiagnosticError
from mlopt.ods.registry import PLUGINS, importing


def load_plugin(plugin: str | PathLike[str]) -> None:
    """Import a plug-in, given as a module's name or the path of a `.py` file. Doing so twice is harmless."""
    name = fspath(plugin)
    if not name.endswith(".py"):
        with importing(name, name):
            import_module(name)
        return
    # The file's own name could hide a module that is installed.
    path = Path(realpath(name))
    module = f"mlopt_plugin_{crc32(bytes(path)):08x}_{path.stem.replace('.', '_')}"
    with importing(name, module):
        if module not in sys.modules:
            _import_file(path, module)


def _import_file(path: Path, name: str) -> None:
    spec = spec_from_file_location(name, path)
    assert spec
    assert spec.loader
    sys.modules[name] = module = module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except BaseException:
        del sys.modules[name]
        raise


def plugin_at_fault(error: BaseException) -> str | None:
    """The innermost plug-in that was running when `error`, or the exception that it wraps, was raised."""
    frames = [frame for raised in (error, error.__cause__) if raised for frame, _ in walk_tb(raised.__traceback__)]
    packages = [str(frame.f_globals.get("__name__")).partition(".")[0] for frame in reversed(frames)]
    return next((PLUGINS[package] for package in packages if package in PLUGINS), None)


@contextmanager
def blaming_plugins() -> Iterator[None]:
    """An exception in a plug-in's op, rule or pass becomes an error that names the plug-in."""
    try:
        yield
    except (DiagnosticError, MemoryError):
        raise
    except Exception as error:
        if plugin := plugin_at_fault(error):
            cause = error.__cause__ or error
            raise DiagnosticError(f"plug-in '{plugin}' failed: {type(cause).__name__}: {cause}") from error
        raise
