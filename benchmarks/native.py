"""The CPU time of one call of a model, compiled by MLIR's own tools as plain loops."""

import re
import shutil
import subprocess
from pathlib import Path

_LOWERING = """
    --convert-linalg-to-loops --expand-strided-metadata --lower-affine --arith-expand --convert-scf-to-cf
    --convert-math-to-llvm --convert-math-to-libm --convert-to-llvm --reconcile-unrealized-casts
""".split()  # noqa: SIM905
_WEIGHTS = re.compile(r'memref\.global "private" constant (@\S+) : (memref<\S+>) = dense_resource<.*?>')
_TICKS_PER_SECOND = 1e6


def seconds_of_call(planned: str) -> float | None:
    """`planned` is a bufferized module with a @main. None if the tools are not installed."""
    compiler, runner = shutil.which("mlir-opt-22"), shutil.which("mlir-runner-22")
    if not compiler or not runner:
        return None
    lowered = subprocess.check_output([compiler, *_LOWERING], input=_with_entry(planned), text=True)
    libraries = ",".join(map(str, Path(runner).resolve().parents[1].glob("lib/libmlir_c_runner_utils.so.*")))
    command = [runner, "-O3", "-e", "entry", "-entry-point-result=void", f"-shared-libs={libraries}"]
    return int(subprocess.check_output(command, input=lowered, text=True)) / _TICKS_PER_SECOND


def _with_entry(module: str) -> str:
    """The weights have no data, so @entry fills them and the arguments before it starts the clock."""
    signature = re.search(r"func\.func @main\((.*?)\) -> (.*?) (attributes \{.*\} )?\{\n", module)
    assert signature
    arguments = re.findall(r"memref<.*?>", signature[1])
    buffers = [(f"memref.get_global {name}", type) for name, type in _WEIGHTS.findall(module)]
    buffers = [("memref.alloc()", type) for type in arguments] + buffers
    lines = ["func.func private @clock() -> i64", "func.func private @printI64(i64)", "func.func @entry() {"]
    lines += ["%f32 = arith.constant 0.001 : f32", "%i64 = arith.constant 1 : i64"]
    for number, (op, type) in enumerate(buffers):
        element = type[-4:-1]
        lines += [f"%b{number} = {op} : {type}", f"linalg.fill ins(%{element} : {element}) outs(%b{number} : {type})"]
    operands = ", ".join(f"%b{number}" for number in range(len(arguments)))
    lines += [
        "%start = call @clock() : () -> i64",
        f"%result = call @main({operands}) : ({', '.join(arguments)}) -> {signature[2]}",
        "%stop = call @clock() : () -> i64",
        "%ticks = arith.subi %stop, %start : i64",
        "call @printI64(%ticks) : (i64) -> ()",
        "return }\n",
    ]
    with_entry = module[: signature.start()] + "\n".join(lines) + module[signature.start() :]
    return _WEIGHTS.sub(r"memref.global \1 : \2 = uninitialized", with_entry).partition("\n{-#")[0]
