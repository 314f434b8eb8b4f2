"""Programs whose sizes follow from those of the arguments. Each runs without a fault at any size, zero too."""

from contextlib import contextmanager
from itertools import count
from random import Random
from typing import NamedTuple

import numpy as np

from tests.fuzz.writer import commas

LIST, TABLE = "tensor<?xi32>", "tensor<?x?xi32>"
BOUNDS = (6, 3, 4, 4)
"""Of the two lists that @main takes, of its table's rows and columns, and of its index."""

_MAX_SIZE = 60
_SAME = "affine_map<(i) -> (i)>"
_OPERATORS = ["addi", "subi", "muli", "minsi", "maxsi", "minui"]
_DIVISIONS = ["divsi", "remsi", "floordivsi", "ceildivsi", "divui", "remui"]
_PREDICATES = ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "uge"]


def inputs(text):
    """Arguments for @main: empty, at the bounds, and twice in between."""
    random = Random(len(text))
    for length, rows, columns, index in [(0,) * 4, BOUNDS, *([random.randint(0, n) for n in BOUNDS] for _ in range(2))]:
        numbers = np.arange(1, 20, dtype=np.int32) * 7
        yield [numbers[:length], -numbers[:length], numbers[: rows * columns].reshape(rows, columns), np.int64(index)]


class Size(NamedTuple):
    """An index from 0 to `most`."""

    name: str
    most: int


class List(NamedTuple):
    name: str
    size: Size


def generate(seed):
    random, functions, lines = Random(seed), [], []
    for number in range(random.choice([0, 0, 1, 2])):
        w = _Writer(random, functions)
        w.take("%a", _MAX_SIZE // 4)
        w.sizes.append(Size("%k", _MAX_SIZE // 4))
        w.statements(1, 3)
        results = random.choices(w.lists[-3:], k=random.randint(1, 2))
        types = commas([LIST] * len(results))
        lines += [f"func.func private @f{number}(%a: {LIST}, %k: index) -> ({types}) {{", *w.lines]
        lines += [f"return {commas(it.name for it in results)} : {types}", "}"]
        functions = [*functions, (f"f{number}", [it.size.most for it in results])]
    w = _Writer(random, functions)
    w.start_main()
    w.statements(3, 7)
    sums = [w.checksum(it) for it in (w.lists[-1], *random.sample(w.lists, 2))]
    lines += [
        f"func.func @main(%a: {LIST}, %b: {LIST}, %t: {TABLE}, %k: index) -> (i32, i32, i32, {LIST}) {{",
        *w.lines,
    ]
    return "\n".join([*lines, f"return {commas(sums)}, {w.list().name} : i32, i32, i32, {LIST}", "}", ""])


class _Writer:
    def __init__(self, random, functions):
        self.random, self.functions = random, functions
        self.lines, self.lists, self.sizes = [], [], []
        self._numbers, self._depth = count(), 0

    def name(self):
        return f"%v{next(self._numbers)}"

    def emit(self, text):
        self.lines.append(f"{(name := self.name())} = {text}")
        return name

    def index(self, number):
        return self.emit(f"arith.constant {number} : index")

    def list(self, most=_MAX_SIZE):
        return self.random.choice([it for it in self.lists if it.size.most <= most][-4:])

    def take(self, name, most):
        """Add a list, whose size is asked of it."""
        self.sizes.append(Size(self.emit(f"tensor.dim {name}, {self.index(0)} : {LIST}"), most))
        self.lists.append(List(name, self.sizes[-1]))

    def start_main(self):
        self.sizes.append(Size("%k", BOUNDS[3]))
        self.take(self.emit(f"tensor.collapse_shape %t [[0, 1]] : {TABLE} into {LIST}"), BOUNDS[1] * BOUNDS[2])
        self.take("%a", BOUNDS[0])
        self.take("%b", BOUNDS[0])
        if self.random.random() < 0.5:
            is_same = self.emit(f"arith.cmpi eq, {self.sizes[-1].name}, {self.sizes[-2].name} : index")
            self.lines.append(f'cf.assert {is_same}, "mismatched sizes"')

    def statements(self, least, most):
        plain = [self.compute, self.compute, self.add, self.concat, self.pad, self.prefix, self.outer, self.call]
        nested = [self.loop, self.loop, self.tiles, self.branch, self.while_] * (self._depth < 2)
        for _ in range(self.random.randint(least, most)):
            self.random.choice([*plain, *nested, self.inferred_size])()

    @contextmanager
    def region(self):
        outer, self._depth = (self.lists, self.sizes), self._depth + 1
        self.lists, self.sizes = list(self.lists), list(self.sizes)
        yield
        (self.lists, self.sizes), self._depth = outer, self._depth - 1

    # Sizes

    def size(self, most=_MAX_SIZE):
        """Arithmetic on other sizes, which may be negative on the way."""
        random, (a, b) = self.random, self.random.choices(self.sizes, k=2)
        name, reach = a.name, a.most
        for _ in range(random.randint(0, 3)):
            name, reach = self._step(name, reach, random.choice([b, Size(self.index(n := random.randint(1, 5)), n)]))
        if name != a.name:
            name = self.emit(f"arith.maxsi {name}, {self.index(0)} : index")
        if reach > most:
            name = self.emit(f"arith.minsi {name}, {self.index(most)} : index")
        return Size(name, min(reach, most))

    def inferred_size(self):
        """As torch-mlir spells a `-1` in a view. It divides by a number that only an assertion shows to be positive."""
        random, (a, b) = self.random, self.random.choices(self.sizes, k=2)
        zero, one = self.index(0), self.index(1)
        rest = self.emit(f"arith.subi {self.index(b.most + 1)}, {b.name} : index")
        is_negative = self.emit(f"arith.cmpi slt, {rest}, {zero} : index")
        count = self.emit(f"arith.index_castui {is_negative} : i1 to index")
        if claim := random.choice([f"sge, {rest}, {zero}", f"slt, {count}, {one}", None]):
            self.lines.append(f'cf.assert {self.emit(f"arith.cmpi {claim} : index")}, "negative size"')
        divisor = self.emit(f"arith.select {is_negative}, {one}, {rest} : index")
        self.sizes.append(Size(self.emit(f"arith.divsi {a.name}, {divisor} : index"), a.most))

    def _step(self, name, reach, other):
        random = self.random
        match random.randrange(10):
            case 0 | 1:
                divisor = self.emit(f"arith.addi {other.name}, {self.index(1)} : index")
                return self.emit(f"arith.{(op := random.choice(_DIVISIONS))} {name}, {divisor} : index"), (
                    2**63 if op == "divui" else max(reach, other.most)
                )
            case 2:
                choices = random.sample([name, other.name], 2)
                return self.emit(
                    f"arith.select {self.test(name, other.name)}, {commas(choices)} : index"
                ), reach + other.most
            case 3:
                narrow = self.emit(
                    f"arith.index_cast {name} : index to {(type := random.choice(['i64', 'i32', 'i4']))}"
                )
                return self.emit(f"arith.index_cast {narrow} : {type} to index"), reach + 8
            case 4:
                formula = random.choice(["a - a floordiv 2", "a mod 3 + b", "(a + b) ceildiv 3 - 1", "5 - a"])
                return self.emit(
                    f"affine.apply affine_map<(a, b) -> ({formula})>({name}, {other.name})"
                ), reach + other.most + 5
            case 5 if random.random() < 0.3:
                data = self.emit(f"arith.index_cast {self.checksum(self.list())} : i32 to index")
                return self.emit(f"arith.andi {data}, {self.index(3)} : index"), 3
        op = random.choice(_OPERATORS)
        return self.emit(
            f"arith.{op} {name}, {other.name} : index"
        ), reach * other.most if op == "muli" else reach + other.most

    def test(self, a, b):
        return self.emit(f"arith.cmpi {self.random.choice(_PREDICATES)}, {a}, {b} : index")

    # Lists

    def _generic(self, size, reads, body):
        """`body` gives %z from the position %p and from %x0, %x1..., which are read."""
        empty = self.emit(f"tensor.empty({size.name}) : {LIST}")
        ins = f"ins({commas(reads)} : {commas([LIST] * len(reads))})" if reads else ""
        arguments = commas([*(f"%x{n}: i32" for n in range(len(reads))), "%o: i32"])
        return self.emit(
            f'linalg.generic {{indexing_maps = [{commas([_SAME] * (len(reads) + 1))}], iterator_types = ["parallel"]}} '
            f"{ins} outs({empty} : {LIST}) {{ ^bb0({arguments}): %i = linalg.index 0 : index "
            f"%p = arith.index_cast %i : index to i32 {body} linalg.yield %z : i32 }} -> {LIST}"
        )

    def checksum(self, list):
        zero = self.emit("arith.constant dense<1> : tensor<i32>")
        total = self.emit(
            f"linalg.reduce ins({list.name} : {LIST}) outs({zero} : tensor<i32>) dimensions = [0] "
            "(%x: i32, %s: i32) { %y = arith.muli %x, %x : i32 %z = arith.addi %y, %s : i32 linalg.yield %z : i32 }"
        )
        return self.emit(f"tensor.extract {total}[] : tensor<i32>")

    def of_size(self, size):
        return self._generic(size, [], f"%z = arith.addi %p, {self.checksum(self.list())} : i32")

    def like(self, size):
        """A list of this size, often one that there is already."""
        found = [it.name for it in self.lists if it.size == size]
        return self.random.choice(found) if found and self.random.random() < 0.8 else self.of_size(size)

    def compute(self):
        self.sizes.append(size := self.size())
        self.lists.append(List(self.of_size(size), size))

    def add(self):
        first = self.list()
        body = "%y = arith.muli %x0, %p : i32 %z = arith.addi %y, %x1 : i32"
        self.lists.append(List(self._generic(first.size, [first.name, self.like(first.size)], body), first.size))

    def concat(self):
        a, b = self.list(_MAX_SIZE // 2), self.list(_MAX_SIZE // 2)
        joined = self.emit(f"tensor.concat dim(0) {a.name}, {b.name} : ({LIST}, {LIST}) -> {LIST}")
        self.take(joined, a.size.most + b.size.most)

    def pad(self):
        list, low, value = self.list(_MAX_SIZE // 2), self.size(8), self.emit("arith.constant 5 : i32")
        body = f"{{ ^bb0(%i: index): tensor.yield {value} : i32 }}"
        self.take(
            self.emit(f"tensor.pad {list.name} low[{low.name}] high[1] {body} : {LIST} to {LIST}"), list.size.most + 9
        )

    def prefix(self):
        list = self.list()
        size = self.emit(f"arith.minsi {self.size().name}, {list.size.name} : index")
        self.take(self.emit(f"tensor.extract_slice {list.name}[0] [{size}] [1] : {LIST} to {LIST}"), list.size.most)

    def outer(self):
        """A list, repeated in the rows of a table, and made flat again."""
        list, rows = self.list(_MAX_SIZE // 4), self.size(4)
        empty = self.emit(f"tensor.empty({rows.name}, {list.size.name}) : {TABLE}")
        table = self.emit(f"linalg.broadcast ins({list.name} : {LIST}) outs({empty} : {TABLE}) dimensions = [0]")
        if self.random.random() < 0.5:
            flat = self.emit(f"tensor.collapse_shape {table} [[0, 1]] : {TABLE} into {LIST}")
        else:
            length = self.emit(f"arith.muli {rows.name}, {list.size.name} : index")
            shape = self.emit(f"tensor.from_elements {length} : tensor<1xindex>")
            flat = self.emit(f"tensor.reshape {table}({shape}) : ({TABLE}, tensor<1xindex>) -> {LIST}")
        self.take(flat, list.size.most * rows.most)

    # Control flow

    def call(self):
        if self.functions:
            name, results = self.random.choice(self.functions)
            operands, call = commas([self.list(_MAX_SIZE // 4).name, self.size(_MAX_SIZE // 4).name]), self.name()
            types = commas([LIST] * len(results))
            self.lines.append(f"{call}:{len(results)} = func.call @{name}({operands}) : ({LIST}, index) -> ({types})")
            for number, most in enumerate(results):
                self.take(f"{call}#{number}", most)

    def loop(self):
        size, trips, loop, counter = self.list().size, self.size(3), self.name(), self.name()
        inits, (a, b) = (self.like(size), self.like(size)), (self.name(), self.name())
        bounds = f"{self.index(0)} to {trips.name} step {self.index(1)}"
        carried = f"iter_args({a} = {inits[0]}, {b} = {inits[1]}) -> ({LIST}, {LIST})"
        self.lines.append(f"{loop}:2 = scf.for {counter} = {bounds} {carried} {{")
        with self.region():
            self.sizes.append(Size(counter, trips.most))
            self.lines += [f"scf.yield {self._next(a, b)} : {LIST}, {LIST}", "}"]
        self.take(f"{loop}#0", _MAX_SIZE)
        self.take(f"{loop}#1", _MAX_SIZE)

    def _next(self, a, b):
        """What a trip yields for two lists: new ones, swapped ones, or now and then one of another size."""
        self.take(a, _MAX_SIZE)
        self.take(b, _MAX_SIZE)
        first, second = self.lists[-2:]
        self.statements(0, 2)
        new = self.list().name if self.random.random() < 0.15 else self.like(second.size)
        return commas([new, a if self.random.random() < 0.6 else self.like(first.size)])

    def while_(self):
        size, trips, loop, (counter, a, b) = (
            self.list().size,
            self.size(3),
            self.name(),
            (self.name() for _ in range(3)),
        )
        inits, types = (
            f"{counter} = {self.index(0)}, {a} = {self.like(size)}, {b} = {self.like(size)}",
            f"index, {LIST}, {LIST}",
        )
        self.lines.append(f"{loop}:3 = scf.while ({inits}) : ({types}) -> ({types}) {{")
        goes_on = self.emit(f"arith.cmpi slt, {counter}, {trips.name} : index")
        self.lines += [f"scf.condition({goes_on}) {counter}, {a}, {b} : {types}", "} do {"]
        self.lines.append(f"^bb0({counter}: index, {a}: {LIST}, {b}: {LIST}):")
        with self.region():
            self.sizes.append(Size(counter, trips.most))
            following = self.emit(f"arith.addi {counter}, {self.index(1)} : index")
            self.lines += [f"scf.yield {following}, {self._next(a, b)} : {types}", "}"]
        self.take(f"{loop}#1", _MAX_SIZE)

    def tiles(self):
        list, step, loop, start, whole = self.list(), self.random.choice([4, 16]), self.name(), self.name(), self.name()
        bounds = f"{self.index(0)} to {list.size.name} step {self.index(step)}"
        self.lines.append(f"{loop} = scf.for {start} = {bounds} iter_args({whole} = {list.name}) -> {LIST} {{")
        with self.region():
            size = self.emit(f"affine.min affine_map<(i, n) -> ({step}, n - i)>({start}, {list.size.name})")
            box = f"[{start}] [{size}] [1]"
            self.take(self.emit(f"tensor.extract_slice {whole}{box} : {LIST} to {LIST}"), step)
            tile = self.lists[-1]
            self.random.choice([self.compute, self.concat, self.call])()
            updated = self.emit(f"tensor.insert_slice {self.of_size(tile.size)} into {whole}{box} : {LIST} into {LIST}")
            self.lines += [f"scf.yield {updated} : {LIST}", "}"]
        self.lists.append(List(loop, list.size))

    def branch(self):
        size, condition, branch = self.list().size, self.test(self.size().name, self.size().name), self.name()
        self.lines.append(f"{branch} = scf.if {condition} -> {LIST} {{")
        for end in ("} else {", "}"):
            with self.region():
                self.statements(0, 2)
                chosen = self.list().name if self.random.random() < 0.2 else self.like(size)
                self.lines += [f"scf.yield {chosen} : {LIST}", end]
        self.take(branch, _MAX_SIZE)
