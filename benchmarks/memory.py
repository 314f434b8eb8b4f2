"""The bytes that a compiled model needs, by mlopt's memory report and by other compilers. No figure is a time."""

import json
import re
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

from benchmarks import rows
from benchmarks.bench import TOOLS, Line, find_tool, unpack_model

COPY_HEADS = ["Row, in KiB", "Peak, mlopt", "Peak, mlir-opt", "Copied, mlopt", "Copied, mlir-opt", "Arena over peak"]
FOOTPRINT_HEADS = ["Row, in KiB", "IREE", "XLA", "Unfitted", "`tile=false`", "`--fit-memory`", "Arithmetic added"]

_IREE_FLAGS = [
    "--iree-hal-target-device=local",
    "--iree-hal-local-target-device-backends=llvm-cpu",
    "--iree-llvmcpu-target-cpu=generic",
    "--iree-opt-const-eval=false",  # The weights have no data.
    "--compile-to=stream",
]


class Usage(NamedTuple):
    """What `--memory-report` says of one call of @main."""

    peak: int
    copied: int
    footprint: int
    arena_over_peak: float
    added_work: float


def usage(path: Path, flags: Sequence[str]) -> Usage:
    report = path.with_suffix(".json")
    _output(sys.executable, "-m", "mlopt", path, *flags, f"--memory-report={report}")
    (main,) = (function for function in json.loads(report.read_text())["functions"] if function["name"] == "main")
    arena = max((arena["bytes"] / arena["peak_bytes"] for arena in main["arenas"]), default=1)
    fitting = main["fitting"]
    work = fitting["after"]["work"] / fitting["before"]["work"] - 1 if fitting else 0
    return Usage(main["peak"]["bytes"], main["copied"]["bytes"], main["footprint_bytes"], arena, work)


def copies(chosen: Sequence[rows.Memory], folder: Path) -> Iterator[Line]:
    """`--bufferize-pipeline` beside mlir-opt's stock pipeline, than which it may never need more."""
    for row in chosen:
        path = unpack_model(row.model, folder)
        ours, planned = (usage(path, rows.PIPELINES[pipeline]) for pipeline in ("bufferize-pipeline", "plan"))
        stock = _stock_usage(path)
        sizes = ours.peak, stock and stock.peak, ours.copied, stock and stock.copied
        is_met = stock and ours.peak <= stock.peak and ours.copied <= stock.copied
        yield Line([row.name, *map(_kib, sizes), f"{planned.arena_over_peak:.3f}x"], is_met)


def footprints(chosen: Sequence[rows.Memory], folder: Path, python: str) -> Iterator[Line]:
    """Each degree of fitting, which may never raise the footprint, and then its ratios to the other compilers."""
    measured: dict[str, list[tuple[int, list[int]]]] = {"IREE": [], "XLA": []}
    for row in chosen:
        path = unpack_model(row.model, folder)
        usages = [usage(path, rows.PIPELINES[pipeline]) for pipeline in ("plan", "fuse-and-plan", "fit-and-plan")]
        ours = [each.footprint for each in usages]
        rivals = {"IREE": _iree_bytes(path), "XLA": _xla_bytes(path, python) if row.model in rows.FROM_JAX else None}
        for rival, size in rivals.items():
            if size:
                measured[rival].append((size, ours))
        cells = [row.name, *map(_kib, [*rivals.values(), *ours]), f"{usages[-1].added_work:z.1%}"]
        yield Line(cells, max(ours) == ours[0])
    for rival, pairs in measured.items():
        if pairs:
            columns = zip(*([size / theirs for size in ours] for theirs, ours in pairs), strict=True)
            means = (f"{geometric_mean(column):.2f}x" for column in columns)
            yield Line([f"Over {rival}, geometric mean", None, None, *means, None], None)


def allocated_by_main(stream: str) -> int:
    """In IREE's stream dialect, @main allocates its temporaries and its results, in a few blocks of constant size."""
    main = stream.partition("util.func public @main(")[2]
    sizes = re.findall(r"stream\.resource\.alloca .*\{%(\w+)\}", main)
    constants = dict(re.findall(r"%(\w+) = arith\.constant (\d+) : index", main))
    return sum(int(constants[size]) for size in sizes)


def _stock_usage(path: Path) -> Usage | None:
    if not (tool := TOOLS["mlir-opt"]):
        return None
    _output(tool, path, *rows.PIPELINES["stock"], "-o", bufferized := path.with_stem("stock"))
    return usage(bufferized, [])


def _iree_bytes(path: Path) -> int | None:
    tool = find_tool("iree-compile")
    return allocated_by_main(_output(tool, path, *_IREE_FLAGS)) if tool else None


def _xla_bytes(path: Path, python: str) -> int | None:
    has_jax = _output(python, "-c", "from importlib.util import find_spec; print(bool(find_spec('jax')), end='')")
    return int(_output(python, Path(__file__).with_name("xla.py"), path)) if has_jax == "True" else None


def _output(*words: str | Path) -> str:
    return subprocess.check_output(words, text=True)


def _kib(size: int | None) -> str | None:
    return None if size is None else f"{size / 1024:,.0f}"
