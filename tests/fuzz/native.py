"""Building what `--emit-c` writes, and running it under the sanitizers. Many programs share one run of the compiler."""

import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import mlopt
from mlopt.emit.program import Program
from mlopt.interfaces.donation import results_in_arguments

WARNINGS = ["-pedantic", "-Wall", "-Wextra", "-Wvla", "-Werror"]
SANITIZED = ["cc", "-std=c99", "-O1", "-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all"]
OPTIMIZED = ["cc", "-std=c99", "-O2"]
QUICK = [*SANITIZED, "-O0"]
_AS_CPP = ["c++", "-x", "c++", "-std=c++11", "-fsyntax-only"]

_DRIVER = """
#include <stdio.h>
#include <stdlib.h>
static void *block(size_t bytes, size_t alignment) {
  void *memory;
  if (posix_memalign(&memory, alignment, bytes)) exit(100);
  return memset(memory, 0xff, bytes);
}
static void *load(size_t bytes) {
  void *memory = block(bytes, 8);
  if (fread(memory, 1, bytes, stdin) != bytes) exit(100);
  return memory;
}
int main(int count, char **arguments) {
  int status = 0;
  (void)load;
  switch (atoi(arguments[count - 1])) {
%s
  }
  fflush(stdout);
  _Exit(status);
}
"""


@dataclass
class Case:
    """A call of @main. `wanted` gives the sizes and types of the results, and by default is the interpreter's."""

    text: str
    inputs: list
    flags: tuple = ()
    wanted: list = None

    def __post_init__(self):
        self.inputs = [np.asarray(array, order="C") for array in self.inputs]
        if self.wanted is None:
            self.wanted = mlopt.execute(mlopt.parse(self.text), "main", [array.copy() for array in self.inputs])
        self.module = mlopt.parse(self.text)
        mlopt.run_passes(self.module, *self.flags, "prepare-for-c")
        Program(self.module, "model")  # A refusal belongs to this case, and not to its batch.


@dataclass
class Outcome:
    status: int
    results: list
    errors: str


def run_all(cases, compiler=SANITIZED, as_cpp_too=False):
    """The outcome of each case."""
    with tempfile.TemporaryDirectory() as name:
        folder, sources, calls = Path(name), ["#define _POSIX_C_SOURCE 200112L\n"], []
        for number, case in enumerate(cases):
            program = Program(case.module, f"p{number}")
            (folder / f"p{number}.h").write_bytes(b"".join(program.header()))
            sources.append(_kept_apart(program, number))
            calls.append(f"  case {number}: {{\n{_call(case, program)}\n  }} break;")
        (folder / "all.c").write_text("".join(sources) + _DRIVER % "\n".join(calls))
        for command in [compiler, *[_AS_CPP] * as_cpp_too]:
            built = subprocess.run([*command, *WARNINGS, "all.c", "-lm"], cwd=folder, capture_output=True, text=True)
            assert not built.returncode, built.stderr[:4000]
        return [_run(case, [folder / "a.out", str(number)]) for number, case in enumerate(cases)]


def _kept_apart(program, number):
    names = [name for name in program.private_names if name.isidentifier()]
    renamed = "".join(f"#define {name} p{number}__{name}\n" for name in names)
    return renamed + b"".join(program.source()).decode() + "".join(f"#undef {name}\n" for name in names)


def _call(case, program):
    interface = next(it for it in program.interfaces if it.function.sym_name == "main")
    held = results_in_arguments(interface.function)
    places = [f"input{held[n]}" if n in held else f"output{n}" for n in range(len(case.wanted))]
    pairs = list(zip(interface.inputs.values(), case.inputs, strict=True))
    memory = {port.name: f"load({array.nbytes})" for port, array in pairs}
    memory |= {
        place: f"block({it.nbytes}, 8)" for place, it in zip(places, case.wanted, strict=True) if place not in memory
    }
    dims = [str(array.shape[dim]) for port, array in pairs for dim in port.dims]
    macro = interface.name.upper()
    numbers = [str(array) for port, array in pairs if port.name in interface.size_parameters]
    size = (
        f"{interface.name}_arena_bytes({', '.join(dims + numbers)})"
        if interface.size_signature
        else f"{macro}_ARENA_BYTES"
    )
    arrays = [f"{'*' * (not port.is_pointer)}({port.number.part.c_type} *){port.name}" for port in interface.ports]
    arguments = [*arrays, *dims, f"block({size}, {macro}_ARENA_ALIGNMENT)"]
    return "\n".join([
        *(f"void *{name} = {bytes};" for name, bytes in memory.items()),
        f"status = {interface.name}({', '.join(arguments)});",
        *(f"fwrite({place}, 1, {it.nbytes}, stdout);" for place, it in zip(places, case.wanted, strict=True)),
    ])  # fmt: skip


def _run(case, command):
    given = b"".join(array.tobytes() for array in case.inputs)
    done = subprocess.run(command, input=given, capture_output=True, timeout=60)
    results, rest = [], done.stdout
    for array in case.wanted if len(rest) == sum(array.nbytes for array in case.wanted) else ():
        results.append(np.frombuffer(rest[: array.nbytes], array.dtype).reshape(array.shape))
        rest = rest[array.nbytes :]
    return Outcome(done.returncode, results, done.stderr.decode())


def fault(case, outcome, tolerance=1e-5):
    """What is wrong, if anything. With a tolerance of 0, even the signs of zeros must agree."""
    if outcome.status:
        return f"ended with {outcome.status}: {outcome.errors[:1000]}"
    for number, (wanted, got) in enumerate(zip(case.wanted, outcome.results, strict=True)):
        if wanted.dtype.kind in "biu":
            same = wanted == got
        else:
            with np.errstate(invalid="ignore"):
                wanted, got = (np.asarray(it, complex if it.dtype.kind == "c" else float) for it in (wanted, got))
            same = np.isclose(got, wanted, rtol=tolerance, atol=tolerance, equal_nan=True)
            if not tolerance:
                same &= np.isnan(wanted) | (np.signbit(wanted.real) == np.signbit(got.real))
        if not np.all(same):
            at = tuple(np.argwhere(~same)[0].tolist())
            return f"result {number} is {got[at]} at {at}, instead of {wanted[at]}"
    return None
