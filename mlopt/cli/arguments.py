"""Brings mlir-opt's style of arguments into click's: one dash or two, `=false`, and passes as flags in order."""

from dataclasses import fields
from typing import NamedTuple

import click

from mlopt.cli.settings import Settings
from mlopt.diagnostics import DiagnosticError
from mlopt.passes.table import PASSES, has_pass

_FLAGS = {field.name.replace("_", "-"): field for field in fields(Settings) if field.metadata}


class PassFlag(NamedTuple):
    flag: str
    options: str


def click_options() -> list[click.Parameter]:
    return [click.Option([f"--{name}"], default=it.default, **it.metadata["click"]) for name, it in _FLAGS.items()]


def sort_arguments(arguments: list[str]) -> tuple[list[str], list[PassFlag]]:
    """What is for click, and the other long flags. Those must be passes, though a plug-in may yet bring them."""
    for_click, passes = [], []
    rest = iter(arguments)
    for argument in rest:
        name, equals, value = argument.removeprefix("-").removeprefix("-").partition("=")
        if argument == "--":
            for_click += [argument, *rest]
        elif not argument.startswith("-") or not name:
            for_click.append(argument)
        elif name == "h":
            for_click.append("--help=true")
        elif name == "o" or name in _FLAGS:
            bare = _FLAGS[name].metadata["bare"] if name in _FLAGS else None
            given = value if equals else bare if bare is not None else next(rest, None)
            if given is None:
                raise click.UsageError(f"option '{argument}' requires a value")
            for_click += ["-o" if name == "o" else f"--{name}", given]
        else:
            passes.append(PassFlag(name, value))
    return for_click, passes


def check_passes(passes: list[PassFlag]) -> None:
    for flag, _ in passes:
        if not has_pass(flag):
            known = [f"--{name}" for name in (*PASSES, *_FLAGS)]
            error = DiagnosticError(f"unknown command line argument '--{flag}'").suggest(f"--{flag}", known)
            raise error.hint("--help lists the flags and passes")
