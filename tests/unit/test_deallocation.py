"""Random programs on buffers, which write through aliases, keep their results and lose their leaks."""

import random
import re

import pytest

from mlopt.diagnostics import Source
from mlopt.interp import execute
from mlopt.passes.manager import run_pipeline
from mlopt.passes.pipeline import parse_pipeline
from mlopt.syntax import parse_source, print_op

M = "memref<2xi32>"
PROGRAMS = 6


class Writer:
    """Writes a function whose result depends on every read, and whose path depends on the bits of its argument."""

    def __init__(self, seed, writes):
        self.random, self.writes = random.Random(seed), writes
        self.lines, self.count = [], 0

    def name(self, sigil="%v"):
        self.count += 1
        return f"{sigil}{self.count}"

    def emit(self, text):
        self.lines.append(text)

    def define(self, text):
        name = self.name()
        self.emit(f"{name} = {text}")
        return name

    def number(self, limit):
        return self.define(f"arith.constant {self.random.randrange(limit)} : i32")

    def digest(self):
        return self.define("memref.load %digest[] : memref<i32>")

    def condition(self):
        shifted = self.define(f"arith.shrui {self.digest()}, {self.number(8)} : i32")
        return self.define(f"arith.trunci {shifted} : i32 to i1")

    def write(self, buffer):
        self.emit(f"memref.store {self.digest()}, {buffer}[%c0] : {M}")

    def read(self, buffer):
        scaled = self.define(f"arith.muli {self.digest()}, %prime : i32")
        total = self.define(f"arith.addi {scaled}, {self.define(f'memref.load {buffer}[%c0] : {M}')} : i32")
        self.emit(f"memref.store {total}, %digest[] : memref<i32>")

    def fresh(self, kind="alloc"):
        buffer = self.define(f"memref.{kind}() : {M}")
        self.write(buffer)
        return buffer

    def pair(self, pool):
        return ", ".join(self.random.choices(pool[-4:], k=2)) + f" : {M}, {M}"

    def body(self, pool, depth, may_branch=False):
        """Some statements. Returns the buffers in scope after them."""
        pool = list(pool)
        kinds = [self.allocate] * 3 + [self.use] * 2 + [self.alias, self.temporary, self.call]
        kinds += [self.choice, self.counted, self.repeated] * bool(depth)
        kinds += [self.diamond, self.cycle, self.switch] * (may_branch and bool(depth))
        for _ in range(self.random.randint(1, 4)):
            pool += self.random.choice(kinds)(pool, depth - 1) or []
        self.read(self.random.choice(pool))
        return pool

    def allocate(self, pool, depth):
        return [self.fresh()]

    def use(self, pool, depth):
        self.random.choice([self.read, self.write] if self.writes else [self.read])(self.random.choice(pool))

    def alias(self, pool, depth):
        if self.random.random() < 0.5:
            return [self.define(f"memref.assume_alignment {self.random.choice(pool)}, 4 : {M}")]
        return [self.define(f"arith.select {self.condition()}, {', '.join(self.random.choices(pool, k=2))} : {M}")]

    def temporary(self, pool, depth):
        """A buffer that the program frees itself, on some paths or on all."""
        buffer = self.fresh()
        self.read(buffer)
        free = f"memref.dealloc {buffer} : {M}"
        self.emit(free if self.random.random() < 0.5 else f"scf.if {self.condition()} {{ {free} }}")

    def call(self, pool, depth):
        argument = self.random.choice(pool)
        self.read(self.define(f"func.call @maybe_copy({argument}, {self.condition()}) : ({M}, i1) -> {M}"))

    def choice(self, pool, depth):
        result = self.name()
        self.emit(f"{result}:2 = scf.if {self.condition()} -> ({M}, {M}) {{")
        self.emit(f"scf.yield {self.pair(self.body(pool, depth))} }} else {{")
        self.emit(f"scf.yield {self.pair(self.body(pool, depth))} }}")
        return [f"{result}#0", f"{result}#1"]

    def carried(self, pool):
        names = [self.name(), self.name()]
        return names, ", ".join(f"{name} = {self.random.choice(pool)}" for name in names)

    def counted(self, pool, depth):
        result, (names, inits), trips = self.name(), self.carried(pool), self.random.choice([0, 1, 3, 3])
        bounds = f"%c0 to {self.define(f'arith.constant {trips} : index')} step %c1"
        self.emit(f"{result}:2 = scf.for {self.name()} = {bounds} iter_args({inits}) -> ({M}, {M}) {{")
        self.emit(f"scf.yield {self.pair(self.body(pool + names, depth))} }}")
        return [f"{result}#0", f"{result}#1"]

    def has_fuel(self):
        left = self.define(f"arith.subi {self.define('memref.load %fuel[] : memref<index>')}, %c1 : index")
        self.emit(f"memref.store {left}, %fuel[] : memref<index>")
        return self.define(f"arith.cmpi sgt, {left}, %c0 : index")

    def repeated(self, pool, depth):
        result, (names, inits), passed = self.name(), self.carried(pool), self.name()
        self.emit(f"{result} = scf.while ({inits}) : ({M}, {M}) -> {M} {{")
        kept = self.random.choice(self.body(pool + names, depth)[-3:])
        self.emit(f"scf.condition({self.has_fuel()}) {kept} : {M} }} do {{ ^entry({passed}: {M}):")
        self.emit(f"scf.yield {self.pair(self.body([*pool, passed], depth))} }}")
        return [result]

    def label(self, block):
        names = [self.name(), self.name()]
        self.emit(f"{block}({names[0]}: {M}, {names[1]}: {M}):")
        return names

    def diamond(self, pool, depth):
        side, join = self.name("^b"), self.name("^b")
        self.emit(f"cf.cond_br {self.condition()}, {side}({self.pair(pool)}), {join}({self.pair(pool)})")
        self.emit(f"cf.br {join}({self.pair(self.body(pool + self.label(side), depth, True))})")
        return self.label(join)

    def switch(self, pool, depth):
        side, join = self.name("^b"), self.name("^b")
        flag = self.define(f"arith.trunci {self.digest()} : i32 to i2")
        edges = (f"{case}: {block}({self.pair(pool)})" for case, block in (("default", join), (0, side), (1, join)))
        self.emit(f"cf.switch {flag} : i2, [{', '.join(edges)}]")
        self.emit(f"cf.br {join}({self.pair(self.body(pool + self.label(side), depth, True))})")
        return self.label(join)

    def cycle(self, pool, depth):
        head, out = self.name("^b"), self.name("^b")
        self.emit(f"cf.br {head}({self.pair(pool)})")
        inner = self.body(pool + self.label(head), depth, True)
        self.emit(f"cf.cond_br {self.has_fuel()}, {head}({self.pair(inner)}), {out}({self.pair(inner)})")
        return [inner[-1], *self.label(out)]

    def program(self):
        pool = self.body([self.fresh("alloca"), self.fresh()], 2, may_branch=True)
        self.read(pool[-1])
        digest = self.digest()
        return TEMPLATE.replace("BODY", "\n".join(self.lines)).replace("DIGEST", digest).replace("BUFFER", M)


TEMPLATE = """
func.func private @maybe_copy(%buffer: BUFFER, %copies: i1) -> BUFFER {
  %result = scf.if %copies -> BUFFER {
    %new = memref.alloc() : BUFFER
    memref.copy %buffer, %new : BUFFER to BUFFER
    scf.yield %new : BUFFER
  } else {
    scf.yield %buffer : BUFFER
  }
  return %result : BUFFER
}
func.func @main(%start: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %prime = arith.constant 31 : i32
  %digest = memref.alloca() : memref<i32>
  %fuel = memref.alloca() : memref<index>
  memref.store %start, %digest[] : memref<i32>
  memref.store %c4, %fuel[] : memref<index>
  BODY
  return DIGEST : i32
}
"""

PIPELINES = [
    "buffer-deallocation-pipeline",
    "buffer-deallocation-pipeline{private-function-dynamic-ownership},optimize-allocation-liveness",
    "buffer-deallocation-pipeline,buffer-deallocation-pipeline,convert-bufferization-to-memref",
    "ownership-based-buffer-deallocation,ownership-based-buffer-deallocation",
    "buffer-hoisting,buffer-loop-hoisting,promote-buffers-to-stack,buffer-deallocation-pipeline",
    "buffer-results-to-out-params{hoist-static-allocs},buffer-deallocation,canonicalize",
    "symbol-dce,buffer-deallocation",
]


def results(module):
    """The interpreter also reports a double free, a use after free and, if the program frees at all, a leak."""
    return [int(execute(module, "main", [start])[0]) for start in (0x5A, 0x1A5, 0x333)]


def check(seed, passes):
    text = Writer(seed, writes=seed % 3 > 0).program()
    never_freed = re.sub(r"memref\.dealloc \S+ : memref<2xi32>", "", text)
    module = parse_source(Source(text))
    run_pipeline(parse_pipeline(f"builtin.module({passes})"), module)
    printed = print_op(module)
    assert "memref.alloc(" not in printed.partition("@main")[2] or ".dealloc" in printed
    assert results(module) == results(parse_source(Source(never_freed)))


@pytest.mark.parametrize("passes", PIPELINES)
def test_random_programs_keep_their_results_and_free_everything(passes):
    first = PROGRAMS * PIPELINES.index(passes)
    for seed in range(first, first + PROGRAMS):
        check(seed, passes)
