"""The names that `import mlopt` gives. docs/python-api.md describes them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING

from mlopt import rewrite, verifier
from mlopt.diagnostics import Diagnostic, DiagnosticError, Source
from mlopt.diagnostics.decoding import decode_source
from mlopt.diagnostics.loading import load_source
from mlopt.dialects.builtin.ops import ModuleOp
from mlopt.interfaces import IsolatedFromAbove
from mlopt.ir import Builder, InsertPoint, Operation, Value
from mlopt.limits import lifted_limits
from mlopt.ods import Op, annotated_roots, find_op, ops_of
from mlopt.ods.plugins import blaming_plugins, load_plugin
from mlopt.ods.registry import LOADING
from mlopt.passes.manager import run_collecting
from mlopt.passes.pipeline import Pipeline, parse_pipeline
from mlopt.rewrite import GreedyConfig, Rewriter
from mlopt.rewrite.patterns import Rewrite
from mlopt.syntax import PrintOptions, parse_source, print_op
from mlopt.syntax.versions import READABLE, WRITABLE, check_version

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from mlopt.interp import Array

__all__ = [
    "Builder", "Diagnostic", "DiagnosticError", "InsertPoint", "Operation", "PrintOptions", "Rewriter", "Value",
    "apply_patterns", "declare_ops", "execute", "load_plugin", "op_class", "parse", "parse_file", "run_passes",
    "to_text", "verify",
]  # fmt: skip


def parse(
    text: str, name: str = "<string>", *, allow_unregistered: bool = False, input_version: int | None = None
) -> ModuleOp:
    """The verified module that `text` holds, or a new one around its ops. Diagnostics call the text `name`."""
    return _parse(Source(text.removeprefix("\ufeff"), name), allow_unregistered, input_version)


def parse_file(
    path: str | PathLike[str], *, allow_unregistered: bool = False, input_version: int | None = None
) -> ModuleOp:
    """Like `parse`, for the text of a file. The module does not depend on the file afterwards."""
    with open(path, "rb") as file:
        source = load_source(file, fspath(path))
    return _parse(source, allow_unregistered, input_version)


@lifted_limits
@blaming_plugins()
def _parse(source: Source, allow_unregistered: bool, input_version: int | None) -> ModuleOp:
    if input_version is not None:
        check_version(input_version, READABLE)
    module = parse_source(source, allow_unregistered, version=input_version)
    verifier.verify(module)
    assert isinstance(module, ModuleOp)
    return module


def declare_ops(path: str | PathLike[str]) -> None:
    """Declare the ops that a TOML file describes, as `--declare-ops` does. Reading a file again updates its ops."""
    from mlopt.dialects.declared.loading import declare

    declare(decode_source(Path(path).read_bytes(), fspath(path)))


@lifted_limits
@blaming_plugins()
def verify(op: Operation) -> None:
    """Raise `DiagnosticError` if `op`, or anything in it, is invalid."""
    verifier.verify(op)


@lifted_limits
@blaming_plugins()
def to_text(op: Operation, options: PrintOptions | None = None, *, output_version: int | None = None) -> str:
    """The text of `op`. Only the generic form can show invalid IR, so any other verifies it first."""
    options = options or PrintOptions()
    if not options.generic or output_version is not None:
        verifier.verify(op)
    if output_version is not None:
        return _text_for_release(op, options, output_version)
    if op.parent is None:
        return print_op(op, options)
    scope = op if isinstance(op, IsolatedFromAbove) else op.enclosing(IsolatedFromAbove)
    return print_op(op, options._replace(local_scope=True), scope)


def _text_for_release(op: Operation, options: PrintOptions, version: int) -> str:
    from mlopt.syntax.versions.writing import for_release

    check_version(version, WRITABLE)
    if not isinstance(op, IsolatedFromAbove):
        raise ValueError(f"output_version needs an op such as a module or a function, not '{op.name}'")
    copy = for_release(op, version, options.generic)
    return print_op(copy, options if op.parent is None else options._replace(local_scope=True))


def op_class(name: str) -> type[Op]:
    """The class of the ops called `name`. Most named linalg ops are rows of a table, with no class to import."""
    found = find_op(name)
    if found is None:
        siblings = [op.name for op in ops_of(name.partition(".")[0])]
        raise DiagnosticError(f"there is no op called '{name}'").suggest(name, siblings)
    return found


@lifted_limits
@blaming_plugins()
def apply_patterns(op: Operation, *patterns: Rewrite, fold: bool = True) -> bool:
    """Apply patterns inside `op`, and erase dead ops, until nothing changes. Returns whether that point was reached.

    A pattern is a function of an op and a `Rewriter`. The annotation of its first parameter says which ops it gets.
    """
    for pattern in patterns:
        if not pattern.__annotations__ or not all(isinstance(root, type) for root in annotated_roots(pattern)):
            raise TypeError(f"the first parameter of {pattern.__name__} must be annotated with op classes")
    return rewrite.apply_patterns(op, patterns, GreedyConfig(fold=fold))


@lifted_limits
@blaming_plugins()
def run_passes(op: Operation, *passes: str, verify_each: bool = True) -> list[Diagnostic]:
    """Transform `op` in place, and return the passes' warnings and remarks.

    Each string is one flag, as in `--plan-memory=alignment=16`, or is in the syntax of `--pass-pipeline`, where the
    outer `builtin.module(...)` may be left out.
    """
    pipeline = Pipeline(op.name, [])
    for text in passes:
        if text.startswith("-"):
            flag, _, options = text.lstrip("-").partition("=")
            pipeline.add(flag, options)
        elif text.partition("(")[0].strip() == op.name:
            pipeline.steps.extend(parse_pipeline(text).steps)
        else:
            pipeline.extend(text)
    verifier.verify(op)
    return run_collecting(pipeline, op, verify_each)


@lifted_limits
@blaming_plugins()
def execute(
    module: Operation,
    entry: str = "main",
    inputs: Sequence[ArrayLike] = (),
    *,
    output: Callable[[str], object] | None = None,
    max_steps: int | None = None,
) -> list[Array]:
    """Run a function in the checked interpreter, and return its results as new arrays.

    `inputs` are never written. What the program prints goes to `output`, or to standard output.
    """
    with LOADING:
        from mlopt.interp import entry as interpreter  # It imports NumPy, which nothing else here needs.
        from mlopt.interp.machine import DEFAULT_MAX_STEPS

    verifier.verify(module)
    limit = DEFAULT_MAX_STEPS if max_steps is None else max_steps
    results = interpreter.execute(module, entry.removeprefix("@"), inputs, output=output, max_steps=limit)
    return [result.copy() for result in results]  # A result may be an input, or a read-only view of a splat.
