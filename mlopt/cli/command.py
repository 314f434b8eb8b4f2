"""The `mlopt` command: from arguments to settings and a pipeline."""

from typing import Any

import click

from mlopt.cli.arguments import PassFlag, check_passes, click_options, sort_arguments
from mlopt.cli.driver import Driver, Status
from mlopt.cli.files import read_source, write_stdout
from mlopt.cli.rendering import show_diagnostic
from mlopt.cli.settings import Settings
from mlopt.diagnostics import Diagnostic, DiagnosticError
from mlopt.passes.pipeline import Pipeline, parse_pipeline

_INTERRUPTED = 130
_INPUT = click.Argument(["input"], default="-")
# Before it accepts a short option, click words a whole complaint that it is no long one. So it is given a long one.
_OUTPUT = click.Option(["--output"], default="-", hidden=True)
_OUTPUT_IN_HELP = click.Option(
    ["-o"], expose_value=False, metavar="FILE", help="Write here. A run that fails leaves it as it was."
)


def run(arguments: list[str]) -> int:
    """Do what the command line says, and return the exit status."""
    try:
        for_click, passes = sort_arguments(arguments)
        command = click.Command(
            "mlopt",
            callback=_obey,
            params=[*click_options(for_click), _INPUT, _OUTPUT, _OUTPUT_IN_HELP],
            help=_obey.__doc__,
            add_help_option=False,
        )
        status: int = command.main(for_click, prog_name="mlopt", obj=passes, standalone_mode=False)
    except click.ClickException as error:
        show_diagnostic(Diagnostic("error", error.format_message()))
        return Status.ERROR
    except click.Abort:
        return _INTERRUPTED
    return status


@click.pass_obj
def _obey(passes: list[PassFlag], /, **flags: Any) -> int:
    """Run passes on the MLIR in INPUT or on standard input, and print the result.

    Passes run in the order given, with options as in --one-shot-bufferize="a b=c". One dash works as well as two.
    @FILE stands for the arguments in FILE.
    """
    settings = Settings(**flags)
    click.get_current_context().color = settings.color
    driver = Driver(settings)
    with driver.reporting():
        for plugin in settings.load_plugin:
            from mlopt.ods.plugins import load_plugin

            load_plugin(plugin)
        for path in settings.declare_ops:
            from mlopt.dialects.declared.loading import declare

            declare(read_source(path))
        if settings.version or settings.help or settings.list_passes or settings.show_dialects:
            from mlopt.cli.listings import listing

            write_stdout(listing(settings, click.get_current_context()))
        else:
            driver.run(_pipeline(settings, passes))
    return driver.status


def _pipeline(settings: Settings, passes: list[PassFlag]) -> Pipeline:
    check_passes(passes)
    if settings.pass_pipeline and passes:
        raise DiagnosticError("'-pass-pipeline' option can't be used with individual pass options")
    pipeline = parse_pipeline(settings.pass_pipeline) if settings.pass_pipeline else Pipeline("builtin.module", [])
    for flag, options in passes:
        pipeline.add(flag, options)
    return pipeline
