"""Prepares the inputs of each row, measures it, and judges it by its target."""

import lzma
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from benchmarks import rows, weights
from benchmarks.measure import Command, Cost, side_by_side
from benchmarks.native import seconds_of_call
from benchmarks.shapes import program

_MODELS = Path(__file__).parent / "models"
_LIMIT = 600.0
_SEARCH_PATH = os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()])


def find_tool(name: str) -> str | None:
    return shutil.which(name, path=_SEARCH_PATH)


TOOLS = {name.removesuffix("-22"): find_tool(name) for name in ("mlopt", "mlir-opt-22", "xdsl-opt")}


class Line(NamedTuple):
    cells: list[object]
    is_met: bool | None
    """None if there is no target, or nothing to compare with."""


class Bench:
    def __init__(self, folder: Path, size: int, patience: float) -> None:
        self.folder = folder
        self.sizes = size, size * rows.SIZE_FACTOR
        self.patience = patience
        """How long mlir-opt may take in a row about growth."""

    def race(self, row: rows.Race) -> Line:
        path = self._input(row.pipeline, row.input, row.count)
        own_rival = _command("mlopt", row.rival, path) if row.rival in rows.PIPELINES else None
        ours, upstream, xdsl, other = side_by_side(
            _command("mlopt", row.pipeline, path),
            None if own_rival else _command("mlir-opt", row.pipeline, path),
            _command("xdsl-opt", row.pipeline, path) if row.pipeline == "round-trip" else None,
            Command([sys.executable, "-c", "import lark, click"], _LIMIT) if row.rival == "imports" else own_rival,
        )
        rival, result = other or upstream, None
        target = row.max_ratio and _spell_ratio(row.max_ratio)
        is_met = None if _is_done(ours) else False
        if ours and _is_done(ours) and rival and rival.outcome != "failed":
            ratio = ours.seconds / rival.seconds
            result = "at least " * (rival.outcome == "stopped") + _spell_ratio(ratio)
            result += f" of {row.rival} ({rival.seconds:.3f} s)" * (rival is other)
            if row.max_ratio:
                is_met = ratio <= row.max_ratio and ours.megabytes < (row.max_megabytes or float("inf"))
        if row.max_megabytes:
            target = f"{target}, under {row.max_megabytes} MB"
        return Line([row.name, _with_complaint(ours), upstream, xdsl, result, target], is_met)

    def weights(self, row: rows.Weights) -> Line:
        path = self.folder / f"weights-{row.form}.mlir"
        if not path.exists():
            with path.open("w") as file:
                file.writelines(weights.model(row.form))
        ours, upstream = side_by_side(
            _command("mlopt", row.pipeline, str(path)), _command("mlir-opt", "stock", str(path))
        )
        cells: list[object] = [row.name, _with_complaint(ours), upstream]
        target = f"{row.max_time}x the time, " * bool(row.max_time) + f"{row.max_memory}x the memory"
        if not (ours and upstream and _is_done(ours) and _is_done(upstream)):
            return Line([*cells, None, None, target], None if _is_done(ours) else False)
        time, memory = ours.seconds / upstream.seconds, ours.megabytes / upstream.megabytes
        is_met = memory <= row.max_memory and (row.max_time is None or time <= row.max_time)
        return Line([*cells, f"{time:.2f}x", f"{memory:.2f}x", target], is_met)

    def native(self, row: rows.Native) -> Line:
        path, seconds = self._input("", row.model, 0), []
        for front in [], ["--fit-memory"]:
            command = [sys.executable, "-m", "mlopt", path, *front, "--bufferize-pipeline", "--plan-memory"]
            seconds.append(seconds_of_call(subprocess.check_output(command, text=True)))
        plain, fitted = seconds
        if plain is None or fitted is None:
            return Line([row.name, None, None, None, f"{row.max_ratio}x"], None)
        cells: list[object] = [
            row.name,
            f"{plain:.2f} s",
            f"{fitted:.2f} s",
            f"{fitted / plain:.2f}x",
            f"{row.max_ratio}x",
        ]
        return Line(cells, fitted <= plain * row.max_ratio)

    def growth(self, row: rows.Growth) -> Line:
        sizes = (row.count, row.count * rows.SIZE_FACTOR) if row.count else self.sizes
        paths = [self._input(row.pipeline, row.shape, size) for size in sizes]
        small, large = side_by_side(*(_command("mlopt", row.pipeline, path, counts_cpu=True) for path in paths))
        upstream: list[Cost | None] = [None, None]
        for index, path in enumerate(paths if row.pipeline not in rows.ONLY_IN_MLOPT else ()):
            if index == 0 or _is_done(upstream[0]):
                (upstream[index],) = side_by_side(
                    _command("mlir-opt", row.pipeline, path, self.patience, counts_cpu=True)
                )
        cells: list[object] = [row.name, _with_complaint(small), _with_complaint(large), *upstream]
        if not (small and large and _is_done(small) and _is_done(large)):
            return Line([*cells, None, None], False)
        time, memory = large.seconds / small.seconds, large.megabytes / small.megabytes
        is_met = time <= rows.MAX_TIME_FACTOR and memory <= rows.MAX_MEMORY_FACTOR
        return Line([*cells, f"{time:.1f}x", f"{memory:.1f}x"], is_met)

    def _input(self, pipeline: str, name: str, count: int) -> str:
        # A child's peak of memory starts from its parent's, so no whole program is ever held here.
        if count or name == "empty":
            path = self.folder / f"{name}-{count}.mlir"
            with path.open("w") as file:
                file.writelines(program(name, count) if count else ["module {}\n"])
        else:
            path = unpack_model(name, self.folder)
        if passes := rows.PREPARATIONS.get(pipeline):
            subprocess.run([sys.executable, "-m", "mlopt", path, *passes, "-o", path], check=True)
        return str(path)


def unpack_model(name: str, folder: Path) -> Path:
    path = folder / f"{name}.mlir"
    with lzma.open(_MODELS / f"{name}.mlir.xz") as model, path.open("wb") as file:
        shutil.copyfileobj(model, file)
    return path


def _command(tool: str, pipeline: str, path: str, limit: float = _LIMIT, counts_cpu: bool = False) -> Command | None:
    program = TOOLS[tool]
    flags = [flag.replace("{folder}", os.path.dirname(path)) for flag in rows.PIPELINES[pipeline]]
    return Command([program, path, *flags], limit, counts_cpu) if program else None


def _is_done(cost: Cost | None) -> bool:
    return cost is not None and cost.outcome == "done"


def _with_complaint(cost: Cost | None) -> object:
    return f"fails: {cost.complaint}" if cost and cost.outcome == "failed" else cost


def _spell_ratio(ratio: float) -> str:
    return f"{ratio:.3g}x the time" if ratio > 0.5 else f"{1 / ratio:.3g}x faster"
