"""Writes one random function. It knows the run-time shape of every tensor, so all that it writes is in bounds."""

from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from math import prod

SHAPES = [(4,), (4,), (4,), (2,), (2, 2), (2, 4), (2, 4), (4, 4), (4, 2), (1, 4), ()]

STATEMENTS = {}
"""By name: the function that writes it, how often, and whether it holds other statements."""


def statement(weight, nests=False):
    """Declare a kind of statement. One of weight 0 is only for the groups of pipelines that ask for it."""

    def declare(write):
        STATEMENTS[write.__name__.rstrip("_")] = write, weight, nests
        return write

    return declare


def tensor_type(shape, dynamic=()):
    return "tensor<" + "".join("?x" if dim in dynamic else f"{size}x" for dim, size in enumerate(shape)) + "i32>"


def commas(items):
    return ", ".join(map(str, items))


def types(values):
    return commas(value.type for value in values)


def typed(values):
    return f"{commas(values)} : {types(values)}" if values else ""


@dataclass(frozen=True)
class Value:
    """`shape` is the run-time shape of a tensor or vector. An index is less than its `bound`."""

    name: str
    type: str
    shape: tuple = ()
    dynamic: tuple = ()
    bound: int = 0

    def __str__(self):
        return self.name

    @property
    def kind(self):
        return self.type.partition("<")[0]

    @property
    def rank(self):
        return len(self.shape)


def tensor_like(shape, dynamic=()):
    """A pattern for `Writer.emit` and `Writer.like`."""
    return Value("", tensor_type(shape, dynamic), tuple(shape), tuple(dynamic))


I32, I1 = Value("", "i32"), Value("", "i1")


def index_below(bound):
    return Value("", "index", bound=bound)


@dataclass
class Function:
    name: str
    arguments: list
    results: list = field(default_factory=list)


class Writer:
    def __init__(self, random, weights, callees):
        self.random = random
        self.callees = callees
        self.lines = []
        self.declarations = set()
        """The lines that the function needs at the top of its module."""
        self.scope = []
        self.blanks = []
        """Tensors with undefined contents, which may only be overwritten."""
        self.depth = 0
        self.can_branch = True
        self._weights = weights
        self._numbers = count()

    # Text

    def line(self, text):
        self.lines.append("  " * (self.depth + 1) + text)

    def fresh(self, like):
        return Value(f"%v{next(self._numbers)}", like.type, like.shape, like.dynamic, like.bound)

    def label(self):
        return f"^bb{next(self._numbers)}"

    def emit(self, like, text, keep=True):
        """Write an op with one result. `keep` offers it to later statements."""
        value = self.fresh(like)
        self.line(f"{value} = {text}")
        if keep:
            self.scope.append(value)
        return value

    def open(self, likes, text):
        """Write the first line of an op. Its results are for the caller to put in scope."""
        results = [self.fresh(like) for like in likes]
        self.line(f"{commas(results)} = {text}" if results else text)
        return results

    @contextmanager
    def nested(self, arguments=(), can_branch=False):
        """What is defined inside is forgotten after."""
        outer = self.scope, self.blanks, self.can_branch
        self.scope, self.blanks, self.can_branch = [*self.scope, *arguments], [*self.blanks], can_branch
        self.depth += 1
        yield
        self.depth -= 1
        self.scope, self.blanks, self.can_branch = outer

    def statements(self, low=1, high=3):
        names = [name for name in self._weights if self.depth < 3 or not STATEMENTS[name][2]]
        weights = [self._weights[name] / (1 + self.depth * STATEMENTS[name][2]) for name in names]
        for name in self.random.choices(names, weights, k=self.random.randint(low, high)):
            STATEMENTS[name][0](self)

    # Choosing values

    def chance(self, probability):
        return self.random.random() < probability

    def pick(self, accepts):
        """A value in scope, or None. Half the time it is a recent one, and otherwise as likely an old one."""
        found = [value for value in self.scope if accepts(value)]
        return self.random.choice(found[-2:] if self.chance(0.5) else found) if found else None

    def constant(self, number, like=I32):
        return self.emit(like, f"arith.constant {number} : {like.type}", keep=False)

    def size(self, number):
        return self.constant(number, index_below(number + 1))

    def scalar(self):
        old = self.pick(lambda value: value.type == "i32")
        return old if old and self.chance(0.6) else self.constant(self.random.choice([0, 1, -1, *range(2, 20)]))

    def index(self, bound):
        old = self.pick(lambda value: value.type == "index" and value.bound <= bound)
        return old if old and self.chance(0.6) else self.size(self.random.randrange(bound))

    def condition(self):
        old = self.pick(lambda value: value.type == "i1")
        if old and self.chance(0.7):
            return old
        predicate = self.random.choice(["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"])
        return self.emit(I1, f"arith.cmpi {predicate}, {self.scalar()}, {self.scalar()} : i32")

    def some_dims(self, rank, probability=0.2):
        return tuple(dim for dim in range(rank) if self.chance(probability))

    def any_tensor(self, ranks=(0, 1, 2, 3)):
        old = self.pick(lambda value: value.kind == "tensor" and value.rank in ranks)
        return old or self.tensor(self.random.choice([shape for shape in SHAPES if len(shape) in ranks]))

    def tensor(self, shape):
        old = self.pick(lambda value: value.kind == "tensor" and value.shape == tuple(shape))
        return old if old and self.chance(0.9) else self.new_tensor(tuple(shape))

    def new_tensor(self, shape):
        if self.chance(0.6):
            blank = self.blank(shape)
            return self.emit(blank, f"linalg.fill ins({self.scalar()} : i32) outs({typed([blank])}) -> {blank.type}")
        rows = [str(self.random.randrange(100)) for _ in range(prod(shape))]
        for size in reversed(shape):
            rows = [f"[{commas(rows[start : start + size])}]" for start in range(0, len(rows), size)]
        return self.emit(tensor_like(shape), f"arith.constant dense<{rows[0]}> : {tensor_type(shape)}")

    def blank(self, shape):
        old = [blank for blank in self.blanks if blank.shape == shape]
        if old and self.chance(0.5):
            return self.random.choice(old)
        like = tensor_like(shape, self.some_dims(len(shape)))
        op = "tensor.empty" if self.chance(0.8) else "bufferization.alloc_tensor"
        self.blanks.append(self.emit(like, f"{op}({self.dynamic_sizes(like)}) : {like.type}", keep=False))
        return self.blanks[-1]

    def dynamic_sizes(self, like):
        return commas([self.size(like.shape[dim]) for dim in like.dynamic])

    def destination(self, shape):
        """A tensor for an op that overwrites all of it."""
        return self.blank(tuple(shape)) if self.chance(0.3) else self.tensor(shape)

    def cast(self, tensor, like):
        if tensor.type == like.type:
            return tensor
        return self.emit(like, f"tensor.cast {tensor} : {tensor.type} to {like.type}", keep=self.chance(0.5))

    def like(self, pattern):
        """A value that can stand wherever `pattern` does."""
        if pattern.kind == "tensor":
            return self.cast(self.tensor(pattern.shape), pattern)
        if pattern.type == "index":
            return self.index(pattern.bound)
        return self.scalar() if pattern.type == "i32" else self.condition()

    def likes(self, patterns):
        return [self.like(pattern) for pattern in patterns]

    def some_values(self, low=1, high=3):
        """Mostly tensors, and perhaps the same one twice."""
        return [
            self.any_tensor() if self.chance(0.85) else self.scalar() for _ in range(self.random.randint(low, high))
        ]
