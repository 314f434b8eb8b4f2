"""Groups of pipelines: one file each in `pipelines/`."""

import shlex
import tomllib
from dataclasses import dataclass
from pathlib import Path

from mlopt.passes.pipeline import Pipeline
from tests.fuzz import dynamic, programs, stablehlo

FOLDER = Path(__file__).parent / "pipelines"


@dataclass(frozen=True)
class Group:
    name: str
    pipelines: list
    """Each is flags as on the command line. `{seed}` stands for a positive number that varies with the program."""
    extra: tuple = ()
    """Statements that programs have only on request."""
    without: tuple = ()
    """Statements that these passes cannot take."""
    refusals: tuple = ()
    """Patterns of the errors with which these passes may turn a program down."""
    dialect: str = ""
    """`stablehlo` for programs of that dialect alone, or `dynamic` for those of dynamic shape."""

    def program(self, seed):
        generator = {"stablehlo": stablehlo, "dynamic": dynamic}.get(self.dialect)
        return generator.generate(seed) if generator else programs.generate(seed, self.extra, self.without)

    @property
    def inputs(self):
        return dynamic.inputs if self.dialect == "dynamic" else None

    def flags(self, seed):
        """The pipelines take turns."""
        return shlex.split(self.pipelines[seed % len(self.pipelines)].replace("{seed}", str(seed + 1)))


def group_names():
    return sorted(path.stem for path in FOLDER.glob("*.toml"))


def load_group(name):
    return Group(name, **tomllib.loads((FOLDER / f"{name}.toml").read_text()))


def pipeline_of(flags):
    pipeline = Pipeline("builtin.module", [])
    for flag in flags:
        name, _, options = flag.removeprefix("--").partition("=")
        pipeline.add(name, options)
    return pipeline
