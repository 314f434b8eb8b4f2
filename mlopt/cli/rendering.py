"""Diagnostics as text: `file:line:col: error: message`, the source line, and a caret."""

import os
import re
import sys

import click

from mlopt.cli.files import write_stderr
from mlopt.diagnostics import Diagnostic, Span

_COLOURS = {"error": "red", "warning": "magenta", "remark": "blue", "note": "cyan"}
_CONTROL = r"[\x00-\x08\x0b-\x1f\x7f-\x9f]"
_MAX_EXCERPT = 240


def show_diagnostic(diagnostic: Diagnostic) -> None:
    show_styled("".join(map(_render, (diagnostic, *diagnostic.notes, *diagnostic.hints))))


def show_styled(text: str) -> None:
    context = click.get_current_context(silent=True)
    if not context or (is_coloured := context.color) is None:
        is_coloured = sys.stderr.isatty() and not os.environ.get("NO_COLOR")
    write_stderr(text if is_coloured else click.unstyle(text))


def printable(text: str) -> str:
    """One line of the user's text, with nothing in it that a terminal would obey."""
    return re.sub(_CONTROL, "?", text).replace("\n", "?")


def _render(diagnostic: Diagnostic) -> str:
    severity, message, span, *_ = diagnostic
    place = click.style(f"{span or 'mlopt'}: ", bold=True)
    label = click.style(f"{severity}: ", fg=_COLOURS[severity], bold=True)
    heading = f"{place}{label}{click.style(re.sub(_CONTROL, '?', message), bold=severity != 'note')}\n"
    return heading + _excerpt(span) if span else heading


def _excerpt(span: Span) -> str:
    """The line, cut down to the part around the span if it is long, as one that holds weights is."""
    line, column = span.line_text, span.index_in_line
    start = max(min(column - _MAX_EXCERPT // 2, len(line) - _MAX_EXCERPT), 0)
    stop = start + _MAX_EXCERPT
    before = "..." * bool(start) + line[start:column]
    shown = re.sub(_CONTROL, "?", before + line[column:stop] + "..." * (stop < len(line))).expandtabs()
    return f"{shown}\n{' ' * len(before.expandtabs())}{click.style('^', fg='green', bold=True)}\n"


def banner(title: str) -> str:
    """The heading of a report, as mlir-opt draws it."""
    rule = f"==={'-' * 73}==="
    return f"{rule}\n{f'... {title} ...':^80}".rstrip() + f"\n{rule}"
