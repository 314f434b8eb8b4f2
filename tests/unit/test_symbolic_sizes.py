"""Formulas against Python's integers, and the arenas that are built on them."""

from itertools import product
from operator import add, mul, sub
from random import Random

import pytest

from mlopt.analysis.manager import Analyses
from mlopt.analysis.symbolic import Formula, Parameter, SymbolicSizes, constant, largest, value_at, without_counters
from mlopt.analysis.symbolic import operators as on
from mlopt.diagnostics import Source
from mlopt.interfaces import FunctionLike
from mlopt.memory.planning.stacking import stack
from mlopt.packing import Item, find_fault, peak_of
from mlopt.syntax import parse_source

N, M = Formula.of(Parameter(0, 0, 7)), Formula.of(Parameter(0, 1, 5))
POINTS = list(product(range(8), range(6)))


def truncated(a, b):
    return abs(a) // b * (1 if a >= 0 else -1)


ARITHMETIC = [(add, add), (sub, sub), (mul, mul), (on.minimum, min), (on.maximum, max)]
ARITHMETIC += [(on.less, lambda a, b: int(a < b)), (on.equal, lambda a, b: int(a == b))]
ARITHMETIC += [(lambda a, b: on.select(on.less(a, b), a, b + 1), lambda a, b: a if a < b else b + 1)]
DIVISIONS = [(on.floor_div, lambda a, b: a // b), (on.ceil_div, lambda a, b: -(-a // b)), (on.mod, lambda a, b: a % b)]
DIVISIONS += [(on.truncating_div, truncated), (on.truncating_mod, lambda a, b: a - b * truncated(a, b))]


def random_formula(random, leaves, depth):
    """With its value at each point."""
    if not depth or random.random() < 0.15:
        number = random.choice([-3, 1, 2, 4, 6])
        return random.choice([*leaves, (constant(number), [number] * len(leaves[0][1]))])
    (a, xs), (b, ys) = (random_formula(random, leaves, depth - 1) for _ in range(2))
    symbolic, numeric = random.choice(ARITHMETIC + DIVISIONS)
    if (symbolic, numeric) in DIVISIONS:
        b, ys = on.maximum(b, constant(1)), [max(y, 1) for y in ys]
    return symbolic(a, b), list(map(numeric, xs, ys))


def at(formula, point):
    return value_at(formula, lambda parameter: point[parameter.dim])


def test_simplifying_keeps_the_value_and_nothing_exceeds_the_largest():
    leaves = [(N, [n for n, _ in POINTS]), (M, [m for _, m in POINTS])]
    for seed in range(150):
        formula, values = random_formula(Random(seed), leaves, 3)
        assert [at(formula, point) for point in POINTS[::3]] == values[::3], formula
        assert largest(formula) >= max(values), formula


def test_no_trip_exceeds_the_formula_without_counters():
    trips = [(n, i) for n in range(8) for i in range(n)]
    leaves = [(N, [n for n, _ in trips]), (on.counter(constant(0), N - 1, constant(1)), [i for _, i in trips])]
    for seed in range(150):
        formula, values = random_formula(Random(seed), leaves, 3)
        most = without_counters(formula)
        assert all(at(most, trip) >= value for trip, value in zip(trips, values, strict=True)), formula


@pytest.mark.parametrize(
    ("formula", "text", "most"),
    [
        (N * M * 4 + N * N - 1, "arg0.dim0^2 + 4 * arg0.dim0 * arg0.dim1 - 1", 188),
        (on.truncating_div(N * M * 768, M * 64), "12 * arg0.dim0", 84),
        (on.floor_div(on.floor_div(N + 1, constant(2)) + 1, constant(2)), "floor((arg0.dim0 + 3) / 4)", 2),
        (N - on.floor_div(N, constant(2)), "arg0.dim0 - floor(arg0.dim0 / 2)", 4),
        (on.select(on.less(N, M), N, M), "min(arg0.dim1, arg0.dim0)", 5),
        (constant(9) - N, "9 - arg0.dim0", 9),
        (Formula.of(Parameter(2, None)) * 2, "2 * arg2", None),
    ],
)
def test_text_and_largest_value(formula, text, most):
    assert (str(formula), largest(formula)) == (text, most)


def returned_shapes(text):
    module = parse_source(Source(text, "in.mlir"))
    sizes, returned = SymbolicSizes(module, Analyses()), module.find_all(FunctionLike)[-1].returns[0].values
    return [" x ".join(map(str, sizes.shape(value))) for value in returned]


def test_shapes_of_tensors():
    text = """
    func.func @twice(%t: tensor<?xi8>) -> tensor<?xi8> {
      %r = tensor.concat dim(0) %t, %t : (tensor<?xi8>, tensor<?xi8>) -> tensor<?xi8>
      return %r : tensor<?xi8>
    }
    func.func @f(%a: tensor<?x3xi8>, %b: tensor<?xi8>, %x: i8) -> (tensor<?xi8>, tensor<?xi8>, tensor<?xi8>, tensor<?xi8>, tensor<?xi8>, tensor<?xi8>) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %n = tensor.dim %a, %c0 : tensor<?x3xi8>
      %m = tensor.dim %b, %c0 : tensor<?xi8>
      %flat = tensor.collapse_shape %a [[0, 1]] : tensor<?x3xi8> into tensor<?xi8>
      %padded = tensor.pad %flat low[1] high[%m] { ^bb0(%i: index): tensor.yield %x : i8 } : tensor<?xi8> to tensor<?xi8>
      %loop:2 = scf.for %i = %c0 to %n step %c1 iter_args(%p = %b, %q = %b) -> (tensor<?xi8>, tensor<?xi8>) {
        %same = tensor.insert %x into %p[%i] : tensor<?xi8>
        %longer = func.call @twice(%q) : (tensor<?xi8>) -> tensor<?xi8>
        scf.yield %same, %longer : tensor<?xi8>, tensor<?xi8>
      }
      %before = call @twice(%b) : (tensor<?xi8>) -> tensor<?xi8>
      %equal = arith.cmpi eq, %n, %m : index
      cf.assert %equal, "mismatched size for broadcast"
      %after = call @twice(%b) : (tensor<?xi8>) -> tensor<?xi8>
      %count = arith.index_cast %x : i8 to index
      %data = tensor.empty(%count) : tensor<?xi8>
      return %padded, %loop#0, %loop#1, %before, %after, %data : tensor<?xi8>, tensor<?xi8>, tensor<?xi8>, tensor<?xi8>, tensor<?xi8>, tensor<?xi8>
    }"""  # noqa: E501
    padded = "3 * arg0.dim0 + arg1.dim0 + 1"
    assert returned_shapes(text) == [padded, "arg1.dim0", "?", "2 * arg1.dim0", "2 * arg0.dim0", "?"]


def test_stacked_buffers_overlap_at_no_size():
    n, m = Formula.of(Parameter(0, 0)), Formula.of(Parameter(0, 1))
    for random in map(Random, range(4)):
        starts = [random.randrange(30) for _ in range(25)]
        items = [Item(it, it + random.randrange(8), 0, random.choice([4, 4, 32])) for it in starts]
        sizes = [random.choice([n, n * m, m * m, constant(1)]) * random.randint(1, 9) for _ in items]
        offsets, total = stack(items, sizes)
        for point in [(0, 0), (1, 7), (33, 2), (500, 300)]:
            sized = [item._replace(size=at(size, point)) for item, size in zip(items, sizes, strict=True)]
            assert find_fault(sized, [at(it, point) for it in offsets], at(total, point)) is None
        assert at(total, point) < 1.5 * peak_of(sized).size


def test_buffers_of_equal_size_reuse_each_other():
    size = Formula.of(Parameter(0, 0)) * 64
    offsets, total = stack([Item(time, time + 1, 0, 64) for time in range(50)], [size] * 50)
    assert (set(offsets), total) == ({constant(0), size}, size * 2)
