"""python -m benchmarks [ROW...] prints Markdown tables."""

import compileall
import os
import platform
import re
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

import click

import mlopt
from benchmarks import memory, rows
from benchmarks.bench import TOOLS, Bench, Line

_VERDICTS = {True: "yes", False: "**no**", None: None}


@click.command()
@click.argument("patterns", nargs=-1, metavar="[ROW]...")
@click.option("--list", "only_lists", is_flag=True, help="Name the rows instead of measuring them.")
@click.option("--size", default=1000, show_default=True, type=click.IntRange(min=1), help="The smaller N for growth.")
@click.option("--patience", default=10.0, show_default=True, help="Seconds that mlir-opt gets in a row about growth.")
@click.option("--python", default=sys.executable, help="A Python that has jax and torch, to compare with them.")
def main(patterns: tuple[str, ...], only_lists: bool, size: int, patience: float, python: str) -> None:
    """Measure all rows, or those whose names start with a ROW, beside other tools. Fails if a target is missed."""
    tables = rows.COPIES, rows.FOOTPRINTS, rows.RACES, rows.WEIGHTS, rows.GROWTHS, rows.NATIVES
    chosen = [[row for row in table if row.name.startswith(patterns or "")] for table in tables]
    copies, footprints, races, weighted, growths, natives = chosen
    # These print tables of their own.
    modules = {"packing": [], "in_c": ["--python", python]}
    modules = {name: flags for name, flags in modules.items() if name.startswith(patterns or "")}
    names = [*(row.name for table in chosen for row in table), *modules]
    if not names:
        raise click.UsageError("no row has such a name; --list shows them")
    if only_lists:
        click.echo("\n".join(names))
        return
    absent = "".join(f" {tool} is not installed." for tool, path in TOOLS.items() if not path)
    click.echo(f"{_processor()}, {os.cpu_count()} cores, Python {platform.python_version()}.{absent}")
    # `pip install` does this. Without it, a checkout under PYTHONDONTWRITEBYTECODE would time Python's compiler.
    compileall.compile_dir(Path(mlopt.__file__).parent, quiet=1)
    with TemporaryDirectory() as folder:
        bench = Bench(Path(folder), size, patience)
        verdicts = _table(memory.COPY_HEADS, memory.copies(copies, bench.folder))
        verdicts += _table(memory.FOOTPRINT_HEADS, memory.footprints(footprints, bench.folder, python))
        verdicts += _table(["Row", *TOOLS, "Result", "Target"], map(bench.race, races))
        verdicts += _table(["Row", "mlopt", "mlir-opt", "Time", "Memory", "Target"], map(bench.weights, weighted))
        costs = [f"{tool}, N = {count:,}" for tool in ("mlopt", "mlir-opt") for count in bench.sizes]
        factors = f"Time, at most {rows.MAX_TIME_FACTOR}x", f"Memory, at most {rows.MAX_MEMORY_FACTOR}x"
        verdicts += _table(["Row", *costs, *factors], map(bench.growth, growths))
        verdicts += _table(["Row", "Plain", "Fitted", "Result", "Target"], map(bench.native, natives))
    for name, flags in modules.items():
        click.echo()
        verdicts.append(subprocess.call([sys.executable, "-m", f"benchmarks.{name}", *flags]) == 0)
    click.echo(f"\nTargets: {verdicts.count(True)} met, {verdicts.count(False)} missed.")
    sys.exit(False in verdicts)


def _table(heads: list[str], lines: Iterable[Line]) -> list[bool | None]:
    """Print each line as soon as it is measured."""
    verdicts: list[bool | None] = []
    for line in lines:
        if not verdicts:
            click.echo(f"\n| {' | '.join(heads)} | Met |\n{'|---' * len(heads)}|---|")
        click.echo(f"| {' | '.join(str(cell or '-') for cell in [*line.cells, _VERDICTS[line.is_met]])} |")
        verdicts.append(line.is_met)
    return verdicts


def _processor() -> str:
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    return named[1] if named else platform.machine()


main(prog_name="python -m benchmarks")
