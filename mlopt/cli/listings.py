"""The flags that ask about mlopt itself. What they say of passes comes from the passes' classes."""

from inspect import getdoc

import click

from mlopt.cli.settings import Settings
from mlopt.ods.registry import dialect_names, find_plugins
from mlopt.passes.options import Option, options_of, spell_value
from mlopt.passes.table import PASSES, load_pass
from mlopt.version import __version__


def listing(settings: Settings, context: click.Context) -> str:
    if settings.version:
        return f"mlopt {__version__}\n"
    find_plugins()
    if settings.show_dialects:
        return f"Available Dialects: {','.join(dialect_names())}\n"
    formatter = click.HelpFormatter(width=120)
    if settings.help:
        context.command.format_help(context, formatter)
    _describe_passes(formatter, with_options=settings.help)
    return formatter.getvalue()


def _describe_passes(formatter: click.HelpFormatter, with_options: bool) -> None:
    rows = []
    for flag in sorted(PASSES):
        pass_class = load_pass(flag)
        rows.append((f"--{flag}", (getdoc(pass_class) or "").partition("\n")[0]))
        if with_options:
            rows += [(f"    {name}{it.placeholder}", _describe(it)) for name, it in options_of(pass_class).items()]
    with formatter.section("Passes"):
        formatter.write_dl(rows, col_max=42)


def _describe(option: Option) -> str:
    return f"{option.help} (default: {spell_value(option.default)})" if option.default else option.help
