"""Brings mlir-opt's style of arguments into click's: one dash or two, `=false`, `@FILE`, passes as flags."""

import os
from collections.abc import Iterator
from dataclasses import fields
from typing import NamedTuple

import click

from mlopt.cli.files import read_source
from mlopt.cli.settings import Settings
from mlopt.diagnostics import DiagnosticError
from mlopt.passes.option_text import read_integer
from mlopt.passes.table import PASSES, has_pass
from mlopt.passes.upstream import refuse_if_upstream

_FLAGS = {field.name.replace("_", "-"): field for field in fields(Settings) if field.metadata}
_ALIASES = {"p": "pass-pipeline", **dict.fromkeys(["h", "help-hidden", "help-list", "help-list-hidden"], "help")}


class PassFlag(NamedTuple):
    flag: str
    options: str


def click_options(for_click: list[str]) -> list[click.Parameter]:
    """click spends time on each option that it knows, so only `--help` gets those that are not given."""
    return [
        click.Option([f"--{name}"], default=field.default, **field.metadata["click"])
        for name, field in _FLAGS.items()
        if f"--{name}" in for_click or "--help" in for_click
    ]


def sort_arguments(arguments: list[str]) -> tuple[list[str], list[PassFlag]]:
    """What is for click, and the other long flags. Those must be passes, though a plug-in may yet bring them."""
    for_click, passes = [], []
    rest = _expanded(arguments)
    for argument in rest:
        name, equals, value = argument.removeprefix("-").removeprefix("-").partition("=")
        name = _ALIASES.get(name, name)
        if argument == "--":
            for_click += [argument, *rest]
        elif not argument.startswith("-") or not name:
            for_click.append(argument)
        elif name == "o" or name in _FLAGS:
            bare = _FLAGS[name].metadata["bare"] if name in _FLAGS else None
            given = value or bare if bare is not None else value if equals else next(rest, None)
            if given is None:
                raise click.UsageError(f"option '{argument}' requires a value")
            for_click += ["--output", given] if name == "o" else [f"--{name}", _in_decimal(name, given)]
        else:
            passes.append(PassFlag(name, value))
    return for_click, passes


def _expanded(arguments: list[str], within: tuple[str, ...] = ()) -> Iterator[str]:
    """`@FILE` stands for the arguments in that file. If there is no such file, it is an argument like any other."""
    for argument in arguments:
        if not argument.startswith("@") or not os.path.exists(path := argument[1:]):
            yield argument
        elif os.path.realpath(path) in within:
            raise click.UsageError(f"recursive expansion of: '{path}'")
        else:
            import shlex

            try:
                words = shlex.split(read_source(path).text)
            except (ValueError, DiagnosticError) as error:
                raise click.UsageError(f"cannot read the arguments in '{path}': {error.args[0]}") from None
            yield from _expanded(words, (*within, os.path.realpath(path)))


def _in_decimal(name: str, value: str) -> str:
    number = read_integer(value) if _FLAGS[name].type in (int, int | None) else None
    return value if number is None else str(number)


def check_passes(passes: list[PassFlag]) -> None:
    for flag, options in passes:
        refuse_if_upstream(flag, options)
        if flag.startswith("emit-bytecode"):
            raise DiagnosticError("mlopt writes no bytecode").hint("pipe its text into `mlir-opt --emit-bytecode`")
        if not has_pass(flag):
            known = [f"--{name}" for name in (*PASSES, *_FLAGS)]
            error = DiagnosticError(f"unknown command line argument '--{flag}'").suggest(f"--{flag}", known)
            raise error.hint("--help lists the flags and passes")
