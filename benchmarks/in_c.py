"""python -m benchmarks.in_c [NAME...] times what `--emit-c` writes, beside LLVM's code for the same buffer program."""

import lzma
import re
import shlex
import shutil
import subprocess
import sys
from math import prod
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import numpy as np

_HERE = Path(__file__).parent
_NAMES = ("resnet18", "bert_layer")
_MAX_RATIO = 0.5
_LOWERING = """
    --convert-bufferization-to-memref --convert-linalg-to-loops --scf-forall-to-for --expand-strided-metadata
    --lower-affine --arith-expand --convert-scf-to-cf --convert-math-to-llvm --convert-math-to-libm --convert-to-llvm
    --reconcile-unrealized-casts
"""

# Both drivers print the clock ticks of each run, and the first element of the result.
_C_DRIVER = """
#include <stdio.h>
#include <time.h>
#include "model.h"
static float input[MODEL_MAIN_INPUT0_COUNT], output[MODEL_MAIN_OUTPUT0_COUNT];
static _Alignas(MODEL_MAIN_ARENA_ALIGNMENT) char arena[MODEL_MAIN_ARENA_BYTES];
int main(void) {
  if (!fread(input, sizeof input, 1, fopen("input", "rb"))) return 1;
  for (int run = 0; run < 5; ++run) {
    const clock_t start = clock();
    if (model_main(input, output, arena)) return 1;
    printf("%ld\\n", (long)(clock() - start));
  }
  printf("%g\\n", output[0]);
}
"""
_MLIR_DRIVER = """
memref.global "private" constant @input : memref<{input}> = dense<"0x{data}">
func.func private @clock() -> i64
func.func @timed() {{
  %zero = arith.constant 0 : index
  %input = memref.get_global @input : memref<{input}>
  affine.for %run = 0 to 2 {{
    %start = func.call @clock() : () -> i64
    %result = func.call @main(%input) : (memref<{input}>) -> memref<{output}>
    %end = func.call @clock() : () -> i64
    %ticks = arith.subi %end, %start : i64
    vector.print %ticks : i64
    %first = memref.load %result[{origin}] : memref<{output}>
    vector.print %first : f32
  }}
  return
}}
"""
_TICKS = 1e6


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(_NAMES))
@click.option("--cc", "compiler", default="cc -O2", show_default=True, help="The C compiler, with its flags.")
@click.option("--python", default=sys.executable, help="A Python that has torch, for the last column.")
def main(names: tuple[str, ...], compiler: str, python: str) -> None:
    """CPU time of the fastest run, with random weights. Fails if C takes over half of LLVM's time."""
    click.echo(f"| Network | `{compiler}` | LLVM `-O2` | Ratio | PyTorch, one thread |\n|---|---|---|---|---|")
    ratios = []
    for name in names or _NAMES:
        with TemporaryDirectory() as path:
            folder = Path(path)
            input, output = write_model(name, folder)
            seconds, value = _time_c(folder, compiler)
            cells = [name, _spell(seconds), "-", "-", _spell(_time_torch(name, python))]
            if shutil.which("mlir-runner-22"):
                baseline, wanted = _time_llvm(folder, input, output)
                if not np.isclose(value, wanted, rtol=1e-3):
                    raise click.ClickException(f"{name} gives {value} in C, and {wanted} through LLVM")
                ratios.append(seconds / baseline)
                cells[2:4] = _spell(baseline), f"{ratios[-1]:.2f}"
        click.echo(f"| {' | '.join(cells)} |")
    sys.exit(any(ratio > _MAX_RATIO for ratio in ratios))


def write_model(name: str, folder: Path) -> tuple[str, str]:
    """Write `model.mlir` with random weights, and a random `input`. Returns the types of the input and the output."""
    text, random = (
        lzma.decompress((_HERE / "models" / f"{name}.mlir.xz").read_bytes()).decode(),
        np.random.default_rng(0),
    )
    weights = dict(re.findall(r"dense_resource<([\w.]+)> : tensor<(\w+)>", text))
    with (folder / "model.mlir").open("w") as file:
        file.write(text.partition("{-#")[0] + "{-# dialect_resources: { builtin: {\n")
        for number, (key, type) in enumerate(weights.items()):
            shape = _shape(type)
            # A vector may be a variance, which must be positive.
            data = random.normal(0, prod(shape[1:]) ** -0.5, shape) if shape[1:] else random.uniform(0.1, 0.3, shape)
            file.write(f'{"," * bool(number)}{key}: "0x04000000{data.astype("<f4").tobytes().hex()}"\n')
        file.write("} } #-}\n")
    input, output = re.findall(r"@main\(%arg0: tensor<(\w+)>\) -> tensor<(\w+)>", text)[0]
    random.normal(size=_shape(input)).astype("<f4").tofile(folder / "input")
    return input, output


def _shape(type: str) -> list[int]:
    return [int(size) for size in type.split("x")[:-1]]


def _run(command: str, folder: Path) -> str:
    words = [sys.executable, "-m"] * command.startswith("mlopt") + shlex.split(command)
    return subprocess.run(words, cwd=folder, stdout=subprocess.PIPE, text=True, check=True).stdout


def _time_c(folder: Path, compiler: str) -> tuple[float, float]:
    (folder / "driver.c").write_text(_C_DRIVER)
    _run("mlopt model.mlir --emit-c=model.c", folder)
    _run(f"{compiler} model.c driver.c -lm -o driver", folder)
    *ticks, value = map(float, _run("./driver", folder).split())
    return min(ticks) / _TICKS, value


def _time_llvm(folder: Path, input: str, output: str) -> tuple[float, float]:
    data, origin = (folder / "input").read_bytes().hex(), ", ".join(["%zero"] * len(_shape(output)))
    driver = _MLIR_DRIVER.format(input=input, output=output, data=data, origin=origin)
    text = _run("mlopt model.mlir --bufferize-pipeline", folder)
    (folder / "timed.mlir").write_text(text.replace("module {", "module {" + driver, 1))
    _run(f"mlir-opt-22 timed.mlir {_LOWERING} -o llvm.mlir", folder)
    runner = Path(shutil.which("mlir-runner-22") or "").resolve()
    library = next(runner.parent.parent.glob("lib/libmlir_c_runner_utils.so*"))
    printed = _run(f"{runner} llvm.mlir -O2 -e timed -entry-point-result=void -shared-libs={library}", folder).split()
    return min(map(float, printed[::2])) / _TICKS, float(printed[1])


def _time_torch(name: str, python: str) -> float | None:
    done = subprocess.run([python, _HERE / "networks.py", "time", name], capture_output=True, text=True)
    return None if done.returncode else float(done.stdout)


def _spell(seconds: float | None) -> str:
    return "-" if seconds is None else f"{1000 * seconds:,.0f} ms"


if __name__ == "__main__":
    main(prog_name="python -m benchmarks.in_c")
