"""What is measured, and the target of each row."""

from typing import NamedTuple

from benchmarks.shapes import SHAPES
from benchmarks.weights import FORMS

_BOUNDARIES = "--one-shot-bufferize=bufferize-function-boundaries"
_IDENTITY_LAYOUTS = f"{_BOUNDARIES} function-boundary-type-conversion=identity-layout-map"
_PLANNED = ["--bufferize-pipeline", "--plan-memory"]
PIPELINES = {
    "round-trip": [],
    "one-shot": [_BOUNDARIES],
    "clean-up": ["--canonicalize", "--cse"],
    "deallocation": ["--buffer-deallocation-pipeline"],
    "stock": [
        "--eliminate-empty-tensors",
        _IDENTITY_LAYOUTS,
        "--canonicalize",
        "--cse",
        "--buffer-deallocation-pipeline",
        "--optimize-allocation-liveness",
    ],
    "bufferize-pipeline": ["--bufferize-pipeline"],
    "fit-memory": ["--fit-memory", "--bufferize-pipeline"],
    "plan": _PLANNED,
    "fuse-and-plan": ["--fit-memory=tile=false", *_PLANNED],
    "fit-and-plan": ["--fit-memory", *_PLANNED],
    "emit-c": [*_PLANNED, "--emit-c={folder}/model.c"],
    "loop-invariant-code-motion": ["--loop-invariant-code-motion"],
    "fusion": ["--linalg-fuse-elementwise-ops"],
    "unit-dims": ["--linalg-fold-unit-extent-dims"],
    "result-dims": ["--resolve-shaped-type-result-dims"],
    "tensor-to-linalg": ["--convert-tensor-to-linalg"],
}
_SINGLE_PASSES = {
    "inline": ("calls", []),
    "sccp": ("ifs", []),
    "strip-debuginfo": ("loops", []),
    "reconcile-unrealized-casts": ("casts", []),
    "loop-invariant-subset-hoisting": ("tile_loops", []),
    "convert-linalg-to-affine-loops": ("fresh_empty", [_IDENTITY_LAYOUTS]),
    "convert-linalg-to-parallel-loops": ("fresh_empty", [_IDENTITY_LAYOUTS]),
    "scf-forall-to-for": ("foralls", []),
    "scf-forall-to-parallel": ("foralls", [_IDENTITY_LAYOUTS]),
    "expand-strided-metadata": ("slices", [_BOUNDARIES]),
    "lower-affine": ("fresh_empty", [_IDENTITY_LAYOUTS, "--convert-linalg-to-affine-loops"]),
    "convert-scf-to-cf": ("loops", []),
}
"""Passes that are measured alone, each with its shape and its preparation."""
PIPELINES |= {flag: [f"--{flag}"] for flag in _SINGLE_PASSES}
PREPARATIONS = {"deallocation": [_IDENTITY_LAYOUTS]} | {flag: passes for flag, (_, passes) in _SINGLE_PASSES.items()}
"""Passes that the input of a pipeline goes through before the clock starts."""

ONLY_IN_MLOPT = {"bufferize-pipeline", "fit-memory"}


class Race(NamedTuple):
    """mlopt against a rival on one input: a model, `empty`, or a shape with its `count`."""

    pipeline: str
    input: str
    count: int = 0
    max_ratio: float | None = None
    """The most that mlopt's time may be, over the rival's."""
    max_megabytes: int | None = None
    rival: str = "mlir-opt"
    """Or `imports`, or another of mlopt's pipelines."""

    @property
    def name(self) -> str:
        return f"{self.pipeline}/{self.input}" + (f"-{self.count}" if self.count else "")


class Weights(NamedTuple):
    """A model with its weights, against mlir-opt's stock pipeline on it. The targets are ratios to that."""

    pipeline: str
    form: str
    max_memory: float = 1
    max_time: float | None = None

    @property
    def name(self) -> str:
        return f"weights/{self.pipeline}/{self.form}"


class Growth(NamedTuple):
    """One shape at two sizes."""

    pipeline: str
    shape: str
    count: int = 0
    """The smaller size, for a shape that cannot have the usual one."""

    @property
    def name(self) -> str:
        return f"growth/{self.pipeline}/{self.shape}" + (f"-{self.count}" if self.count else "")


class Native(NamedTuple):
    """A model that is compiled with and without `--fit-memory`."""

    model: str
    max_ratio: float = 1.25

    @property
    def name(self) -> str:
        return f"native/{self.model}"


class Memory(NamedTuple):
    """The bytes of a compiled model."""

    table: str
    model: str

    @property
    def name(self) -> str:
        return f"{self.table}/{self.model}"


FROM_PYTORCH = "lenet", "resnet18", "resnet50", "lstm", "bert_base", "llama_2l"
FROM_JAX = "cnn", "transformer_block", "kv_decode", "mlp_adam"
COPIES = [Memory("copies", model) for model in FROM_PYTORCH]
FOOTPRINTS = [Memory("footprint", model) for model in (*FROM_PYTORCH, *FROM_JAX)]

RACES = [
    Race("round-trip", "empty", max_ratio=1.3, rival="imports"),
    Race("round-trip", "resnet50", max_ratio=3),
    Race("round-trip", "llama_32l", max_ratio=10, max_megabytes=100),
    Race("clean-up", "llama_32l", max_ratio=3),
    Race("one-shot", "resnet50"),
    Race("stock", "resnet50", max_ratio=1.5),
    Race("stock", "llama_32l", max_ratio=0.2),
    Race("one-shot", "tiles", 100, max_ratio=1 / 10),
    Race("one-shot", "inserts", 300, max_ratio=1 / 10),
    Race("one-shot", "ifs", 100, max_ratio=1 / 3),
    Race("one-shot", "residual", 1000, max_ratio=1 / 15),
    Race("deallocation", "fresh_empty", 10_000, max_ratio=1 / 3),
    *(
        Race("fit-memory", model, max_ratio=4, rival="bufferize-pipeline")
        for model in ("resnet18", "resnet50", "bert_base", "llama_32l")
    ),
]

NATIVES = [Native("resnet18"), Native("bert_layer")]

WEIGHTS = [Weights("stock", form, max_memory=0.5, max_time=0.5) for form in FORMS]
WEIGHTS += [Weights(pipeline, form) for pipeline in ("plan", "fit-and-plan", "emit-c") for form in FORMS]

GROWTHS = [
    Growth(pipeline, shape)
    for pipeline in ("one-shot", "clean-up", "stock", "bufferize-pipeline")
    for shape in SHAPES
    if shape != "conflicts" or pipeline == "one-shot"
]
GROWTHS += [
    *(Growth("fusion", shape) for shape in ("fresh_empty", "residual", "weights", "ladder", "rows")),
    *(Growth("fit-memory", shape, 100) for shape in ("wide_layers", "residual", "operands", "growing_pads")),
    Growth("fusion", "operands"),
    *(Growth("bufferize-pipeline", shape) for shape in ("nested_slices", "selects", "switch", "diamonds")),
    Growth("stock", "inserted_updates"),
    # Regions nest at most 200 deep, and a temporary is built in place only if it is short-lived.
    *(Growth("bufferize-pipeline", shape, 19) for shape in ("nested_ifs", "nested_loops")),
    *(Growth("bufferize-pipeline", shape, 60) for shape in ("concat", "reversed_concat", "nested_pads")),
    *(Growth("plan", shape, 200) for shape in ("shared_outputs", "wide_call", "cases")),
    Growth("stock", "block_arguments", 100),
    Growth("clean-up", "cast_arguments", 200),
    Growth("loop-invariant-code-motion", "invariants", 19),
    *(Growth("clean-up", shape) for shape in ("switch", "sizes", "symbols")),
    Growth("unit-dims", "rows"),
    Growth("result-dims", "rows"),
    Growth("tensor-to-linalg", "pads"),
]
GROWTHS += [Growth(flag, shape) for flag, (shape, _) in _SINGLE_PASSES.items()]
SIZE_FACTOR, MAX_TIME_FACTOR, MAX_MEMORY_FACTOR = 10, 13, 10
