"""A pure-Python mlir-opt for bufferization.

    module = mlopt.parse_file("model.mlir")
    mlopt.run_passes(module, "bufferize-pipeline")
    print(mlopt.to_text(module))

The names here load on first use, so that the `mlopt` command does not pay for them.
"""

from mlopt.version import __version__

TYPE_CHECKING = False  # Importing `typing` takes milliseconds, in which the command cannot yet handle Ctrl-C.

__all__ = [
    "Builder", "Diagnostic", "DiagnosticError", "InsertPoint", "Operation", "PrintOptions", "Rewriter", "Value",
    "__version__", "apply_patterns", "declare_ops", "execute", "load_plugin", "op_class", "parse", "parse_file",
    "run_passes", "to_text", "verify",
]  # fmt: skip

if TYPE_CHECKING:
    from mlopt.api import (
        Builder,
        Diagnostic,
        DiagnosticError,
        InsertPoint,
        Operation,
        PrintOptions,
        Rewriter,
        Value,
        apply_patterns,
        declare_ops,
        execute,
        load_plugin,
        op_class,
        parse,
        parse_file,
        run_passes,
        to_text,
        verify,
    )
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'mlopt' has no attribute '{name}'")
        from mlopt import api

        return getattr(api, name)

    def __dir__() -> list[str]:
        return __all__
