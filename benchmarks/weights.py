"""Fills the resources of a model with seeded weights. `python -m benchmarks.weights resource` prints one such model."""

import lzma
import re
import sys
from collections.abc import Iterator
from math import prod
from pathlib import Path
from random import Random

FORMS = ("resource", "dense")
"""Weights at the end of the file, as torch-mlir writes them, or in their constants, as JAX does."""

_MODEL = Path(__file__).parent / "models" / "resnet50.mlir.xz"
_WEIGHT = re.compile(r"dense_resource<([\w.]+)>(?= : tensor<((?:\d+x)*)f32>)")
_CLASSES = 13_900
"""In place of 1,000. The last layer, which the model transposes, then brings the weights to 208 MB."""


def model(form: str) -> Iterator[str]:
    """ResNet-50 with its weights, in pieces."""
    text = lzma.decompress(_MODEL.read_bytes()).decode().partition("{-#")[0]
    parts, random = _WEIGHT.split(re.sub(r"(?<=[<x])1000x", f"{_CLASSES}x", text)), Random(0)
    weights = [
        (name, 4 * prod(map(int, shape.split("x")[:-1]))) for name, shape in zip(parts[1::3], parts[2::3], strict=True)
    ]
    yield parts[0]
    for (name, size), after in zip(weights, parts[3::3], strict=True):
        yield from _digits('dense<"0x', size, '">', random) if form == "dense" else [f"dense_resource<{name}>"]
        yield after
    if form == "resource":
        yield "{-#\n  dialect_resources: {\n    builtin: {"
        for index, (name, size) in enumerate(dict(weights).items()):
            yield from _digits(f'{"," * bool(index)}\n      {name}: "0x04000000', size, '"', random)
        yield "\n    }\n  }\n#-}\n"


def _digits(opening: str, size: int, closing: str, random: Random) -> Iterator[str]:
    yield opening
    for start in range(0, size, 1 << 18):
        yield random.randbytes(min(1 << 18, size - start)).hex().upper()
    yield closing


if __name__ == "__main__":
    sys.stdout.writelines(model(sys.argv[1]))
