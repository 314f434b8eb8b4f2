"""Writes one StableHLO function. Its ops are total, so any operands of the right types will do."""

from contextlib import contextmanager
from itertools import count
from math import prod
from typing import NamedTuple

from tests.fuzz.writer import commas

INTEGERS = ["i8", "i32", "i32", "i64", "ui8", "ui32", "ui64"]
FLOATS = ["f32", "f32", "f64", "f16", "bf16"]
REALS = [*INTEGERS, *FLOATS]
EXACT = [*INTEGERS, "i1"]
ORDERED = [*REALS, "i1"]
ELEMENTS = [*ORDERED, "complex<f32>"]


class Tensor(NamedTuple):
    element: str
    shape: tuple = ()
    name: str = ""

    def __str__(self):
        return self.name

    @property
    def rank(self):
        return len(self.shape)

    @property
    def type(self):
        return f"tensor<{''.join(f'{size}x' for size in self.shape)}{self.element}>"

    def shaped(self, shape):
        return Tensor(self.element, tuple(shape))


def types(tensors):
    return commas(tensor.type for tensor in tensors)


def array(numbers):
    numbers = list(numbers)
    return f"array<i64: {commas(numbers)}>" if numbers else "array<i64>"


class Writer:
    def __init__(self, random):
        self.random = random
        self.arguments, self.scope, self.lines, self.functions = [], [], [], []
        self.rounded = []
        """Values whose last digits may change. They are returned, and nothing is computed from them."""
        self._numbers = count()

    def chance(self, probability):
        return self.random.random() < probability

    def fresh(self, like):
        return like._replace(name=f"%v{next(self._numbers)}")

    def shape(self, ranks=(0, 1, 1, 2, 2, 2, 3)):
        return tuple(0 if self.chance(0.01) else self.random.randint(1, 4) for _ in range(self.random.choice(ranks)))

    def some(self, items):
        """A subset, in random order."""
        return self.random.sample(list(items), self.random.randint(0, len(items)))

    # Operands

    def any(self, elements=ELEMENTS, least_rank=0):
        known = [t for t in self.scope if t.element in elements and t.rank >= least_rank and prod(t.shape) <= 64]
        if known and self.chance(0.75):
            return self.random.choice(known[-5:])
        return self.like(Tensor(self.random.choice(elements), self.shape(range(least_rank, 4))))

    def like(self, wanted):
        known = [tensor for tensor in self.scope if tensor.type == wanted.type]
        if known and self.chance(0.6):
            return self.random.choice(known)
        if self.chance(0.4):
            count = 1 if self.chance(0.3) else prod(wanted.shape)
            return self.constant(wanted, [self._number(wanted.element) for _ in range(count)])
        self.scope.append(argument := self.input(wanted.element, wanted.shape))
        return argument

    def input(self, element, shape):
        """A new argument. Its floats are of moderate size."""
        self.arguments.append(argument := self.fresh(Tensor(element, tuple(shape))))
        return argument

    def _number(self, element):
        if element == "i1":
            return self.random.choice(["true", "false"])
        if element in INTEGERS:
            width = int(element.lstrip("ui"))
            return self.random.choice([0, 1, 2, 3, 7, width, 2**width - 1, 2 ** (width - 1), 2 ** (width - 1) - 1])
        parts = self.random.choices(["0.0", "-0.0", "1.0", "-1.5", "2.5", "0.3", "-7.0", "300.0"], k=2)
        return parts[0] if element in FLOATS else f"({commas(parts)})"

    def constant(self, like, items):
        for size in reversed(like.shape) if len(items) > 1 else ():
            items = [f"[{commas(items[start : start + size])}]" for start in range(0, len(items), size)]
        self.lines.append(f"{(result := self.fresh(like))} = stablehlo.constant dense<{commas(items)}> : {like.type}")
        return result

    def vector(self, numbers):
        numbers = list(numbers)
        return self.constant(Tensor("i32", (len(numbers),)), numbers)

    def indices(self, shape):
        """Mostly near the bounds, sometimes far outside."""
        like = Tensor(self.random.choice(INTEGERS), tuple(shape))
        if self.chance(0.4):
            return self.like(like)
        return self.constant(like, [self.random.randint(-(like.element[0] == "i"), 3) for _ in range(prod(shape))])

    # Ops

    def op(self, name, operands, results, attrs="", regions=(), may_be_dynamic=True):
        """Adds the op and gives its results, which are not yet in scope."""
        results = [self.fresh(result) for result in results]
        head = f'"{name if "." in name else f"stablehlo.{name}"}"'
        tail = f" ({commas(regions)})" * bool(regions) + f" {{{attrs}}}"
        if may_be_dynamic and self.chance(0.15):
            self._call_dynamic(head, tail, operands, results)
        else:
            self.lines.append(_statement(head, tail, operands, results))
        return results

    def _call_dynamic(self, head, tail, operands, results):
        """The op goes to a function that knows no size but those of index vectors and shapes."""

        def vague(tensor):
            is_list = tensor.element == "i32" and tensor.rank == 1
            return self.fresh(tensor if is_list else tensor.shaped("?" * tensor.rank))

        name, inner, outer = f"@f{len(self.functions)}", list(map(vague, operands)), list(map(vague, results))
        self.functions.append(function(f"private {name}", inner, [_statement(head, tail, inner, outer)], outer))
        for old, new in zip(operands, inner, strict=True):
            self.lines.append(f"{new} = tensor.cast {old} : {old.type} to {new.type}")
        self.lines.append(_statement('"func.call"', f" {{callee = {name}}}", inner, outer))
        for old, new in zip(outer, results, strict=True):
            self.lines.append(f"{new} = tensor.cast {old} : {old.type} to {new.type}")

    def value(self, name, operands, like=None, attrs=""):
        """For the ops that others are made of, which stay where they are."""
        return self.op(name, operands, [like or operands[0]], attrs, may_be_dynamic=False)[0]

    def compare(self, direction, lhs, rhs, is_total=False):
        attrs = f"comparison_direction = #stablehlo<comparison_direction {direction}>"
        attrs += ", compare_type = #stablehlo<comparison_type TOTALORDER>" * (is_total and lhs.element in FLOATS)
        return self.value("compare", [lhs, rhs], Tensor("i1", lhs.shape), attrs)

    @contextmanager
    def _nested(self, arguments):
        outer = self.lines, self.scope, self.rounded
        self.lines, self.scope, self.rounded = [], [*self.scope, *arguments], []
        yield
        self.lines, self.scope, self.rounded = outer

    def region(self, likes, body):
        """`body` gets the arguments and gives the results."""
        arguments = list(map(self.fresh, likes))
        with self._nested(arguments):
            returned = _statement('"stablehlo.return"', "", body(*arguments), [])
            return "\n".join([f"{{ ^bb0({_declared(arguments)}):", *self.lines, returned, "}"])


def _declared(arguments):
    return commas(f"{argument}: {argument.type}" for argument in arguments)


def _statement(head, tail, operands, results):
    names = f"{commas(results)} = " * bool(results)
    return f"{names}{head}({commas(operands)}){tail} : ({types(operands)}) -> ({types(results)})"


def function(name, arguments, lines, results):
    header = f"func.func {name}({_declared(arguments)}) -> ({types(results)}) {{"
    return "\n".join([header, *lines, _statement('"func.return"', "", results, []), "}"])
