"""The command line."""

import gc
import re
import sys
from collections.abc import Iterator
from pathlib import Path

import click

from mlopt.diagnostics import Diagnostic, DiagnosticError, Source
from mlopt.passes.manager import run_pipeline
from mlopt.passes.pipeline import Pipeline, parse_pipeline
from mlopt.passes.table import PASSES
from mlopt.syntax import PrintOptions, parse_source, print_op
from mlopt.verifier import verify

MARKER = "// -----"


def main() -> None:
    gc.disable()
    sys.setrecursionlimit(20_000)
    arguments, passes = [], []
    for argument in sys.argv[1:]:
        argument = re.sub(r"^-(?=\w[\w-]{2})", "--", argument)
        flag, _, options = argument.removeprefix("--").partition("=")
        if argument.startswith("--") and flag in PASSES:
            passes.append((flag, options))
        else:
            arguments.append(argument)
    command.main(arguments, prog_name="mlopt", obj=passes)


@click.command()
@click.argument("input", default="-")
@click.option("-o", "output", default="-")
@click.option("--pass-pipeline")
@click.option("--split-input-file", is_flag=True)
@click.option("--allow-unregistered-dialect", is_flag=True)
@click.option("--mlir-print-op-generic", "generic", is_flag=True)
@click.option("--mlir-print-debuginfo", "debuginfo", is_flag=True)
@click.option("--mlir-print-local-scope", "local_scope", is_flag=True)
@click.pass_obj
def command(
    passes: list[tuple[str, str]],
    /,
    input: str,
    output: str,
    pass_pipeline: str | None,
    split_input_file: bool,
    allow_unregistered_dialect: bool,
    **printing: bool,
) -> None:
    """Run passes on MLIR text."""
    try:
        pipeline = parse_pipeline(pass_pipeline) if pass_pipeline else Pipeline("builtin.module", [])
        for flag, options in passes:
            pipeline.add(flag, options)
    except DiagnosticError as error:
        sys.exit(str(error))
    data = sys.stdin.buffer.read() if input == "-" else Path(input).read_bytes()
    source = Source(data.decode("utf-8-sig", "surrogateescape"), "<stdin>" if input == "-" else input)
    texts, failed = [], False
    for chunk in _chunks(source) if split_input_file else [source]:
        try:
            module = parse_source(chunk, allow_unregistered_dialect)
            verify(module)
            run_pipeline(pipeline, module)
            texts.append(print_op(module, PrintOptions(**printing)) + "\n")
        except DiagnosticError as error:
            for diagnostic in error.diagnostics:
                _report(diagnostic)
            texts.append("")
            failed = True
    result = f"{MARKER}\n".join(texts).encode(errors="surrogateescape")
    if output == "-":
        sys.stdout.buffer.write(result)
    elif not failed:
        Path(output).write_bytes(result)
    sys.exit(int(failed))


def _chunks(source: Source) -> Iterator[Source]:
    line = 1
    for text in re.split(f"{MARKER}(?!-)", source.text):
        yield Source(text, source.name, line)
        line += text.count("\n")


def _report(diagnostic: Diagnostic) -> None:
    for part in (diagnostic, *diagnostic.notes, *diagnostic.hints):
        print(part._replace(notes=(), hints=()), file=sys.stderr)
        if part.span:
            print(f"{part.span.line_text}\n{'^':>{part.span.column}}", file=sys.stderr)
