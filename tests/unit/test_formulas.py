"""Formulas against Python's integers, and the simple forms by which equal sizes are seen to be equal."""

from itertools import product
from math import inf
from operator import add, mul, sub
from random import Random

import numpy as np
import pytest

import mlopt
from mlopt.analysis.symbolic import UNKNOWN, Formula, Parameter, constant, largest, value_at, without_counters
from mlopt.analysis.symbolic import operators as on
from mlopt.dialects.func.ops import FuncOp, ReturnOp
from mlopt.ir import Builder
from mlopt.memory.planning.arithmetic import Calculator

N, M = Formula.of(Parameter(0, 0, 7)), Formula.of(Parameter(0, 1, 5))
"""Sizes with bounds."""
A, B, C = (Formula.of(Parameter(1, dim)) for dim in range(3))
"""Sizes with none."""
X, Y = Formula.of(Parameter(2, None)), Formula.of(Parameter(3, None, 9))
"""Integers, which may be negative."""
NAMES = {formula.as_atom: name for name, formula in zip("nmabcxy", (N, M, A, B, C, X, Y), strict=True)}
ZERO, ONE, TWO, FOUR = map(constant, (0, 1, 2, 4))
TRIP = on.counter(ONE, A, ONE)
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
        b, ys = on.maximum(b, ONE), [max(y, 1) for y in ys]
    return symbolic(a, b), list(map(numeric, xs, ys))


def formulas_in_two_sizes(count):
    leaves = [(N, [n for n, _ in POINTS]), (M, [m for _, m in POINTS])]
    return [random_formula(Random(seed), leaves, 3) for seed in range(count)]


def at(formula, point):
    return value_at(formula, lambda parameter: point[parameter.dim])


def evaluated(source):
    return eval(source, vars(on) | globals())


def spelled(formula):
    return formula.spell(NAMES.get) if formula.is_known else "?"


def test_simplifying_keeps_the_value_and_the_largest_is_reached():
    for formula, values in formulas_in_two_sizes(120):
        assert [at(formula, point) for point in POINTS[::5]] == values[::5], formula
        assert largest(formula) == max(values), formula


def test_a_truncating_division_takes_a_divisor_of_either_sign():
    formula = on.truncating_div(N * 3 - 10, M * 2 - 5)
    assert [at(formula, point) for point in POINTS] == [int((3 * n - 10) / (2 * m - 5)) for n, m in POINTS]


def test_substituting_numbers_gives_the_value():
    substitute = on.Substitution({N.as_atom: constant(5), M.as_atom: constant(3)})
    for formula, values in formulas_in_two_sizes(60):
        assert substitute(formula).as_int == values[POINTS.index((5, 3))], formula


def test_no_trip_exceeds_the_formula_without_counters():
    trips = [(n, i) for n in range(8) for i in range(n)]
    leaves = [(N, [n for n, _ in trips]), (on.counter(ZERO, N - 1, ONE), [i for _, i in trips])]
    for seed in range(150):
        formula, values = random_formula(Random(seed), leaves, 3)
        most = without_counters(formula)
        at_size = [at(most, (n,)) for n in range(8)]
        assert all(at_size[n] >= value for (n, _), value in zip(trips, values, strict=True)), formula


def function_that_computes(formulas):
    results = ", ".join(["index"] * len(formulas))
    arguments = "%nm: memref<?x?xi8>, %abc: memref<?x?x?xi8>, %x: index, %y: i64"
    module = mlopt.parse(f"func.func @main({arguments}) -> ({results}) {{ cf.br ^end ^end: cf.br ^end }}")
    entry = module.find_all(FuncOp)[0].body.entry
    builder = Builder().move_before(branch := entry.terminator)
    builder.add(ReturnOp(values=list(map(Calculator(builder, entry.args).value, formulas))))
    branch.erase()
    return module


def test_the_ops_for_a_formula_compute_its_value():
    pairs = formulas_in_two_sizes(60)
    module = function_that_computes([formula for formula, _ in pairs])
    for index in 0, 8, 23, 27, 38, 47:
        results = mlopt.execute(module, "main", [np.zeros(POINTS[index], "i1"), np.zeros((1, 1, 1), "i1"), 0, 0])
        assert list(results) == [values[index] for _, values in pairs]


def test_the_ops_for_a_formula_take_negative_numbers_and_a_divisor_of_zero():
    module = function_that_computes([on.floor_div(X, A), on.mod(X, A), on.floor_div(B, A), on.mod(B, A), X * Y, ZERO])
    for a, expected in (0, [-7, 0, 5, 0, 14, 0]), (1, [-7, 0, 5, 0, 14, 0]), (3, [-3, 2, 1, 2, 14, 0]):
        arguments = [np.zeros((1, 1), "i1"), np.zeros((a, 5, 1), "i1"), -7, -2]
        assert list(mlopt.execute(module, "main", arguments)) == expected


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("(A + B) * (A - B)", "a^2 - b^2"),
        ("B * A * 3 - 1 + A", "3 * a * b + a - 1"),
        ("-A - 1", "-a - 1"),
        ("A * 0", "0"),
        ("minimum(A, A + 1)", "a"),
        ("maximum(A, A + B)", "a + b"),
        ("maximum(X, ZERO)", "max(x, 0)"),
        ("minimum(N, constant(7))", "n"),
        ("minimum(N, constant(6))", "min(n, 6)"),
        ("minimum(A, constant(2**63 - 1))", "a"),
        ("minimum(A, constant(2**63 - 2))", "min(a, 9223372036854775806)"),
        ("maximum(A * 8, B * 12)", "4 * max(3 * b, 2 * a)"),
        ("maximum(maximum(A, B) * 2 + 1, A * 2)", "max(2 * b + 1, 2 * a + 1)"),
        ("maximum(maximum(A, B), C)", "max(c, b, a)"),
        ("maximum(C - maximum(A, B), ZERO)", "max(c - max(b, a), 0)"),
        ("maximum(maximum(A, B) * C, ONE)", "max(c * max(b, a), 1)"),
        ("maximum(maximum(A, B) + maximum(A, C), X)", "max(max(b, a) + max(c, a), x)"),
        ("maximum(minimum(A, B), C)", "max(min(b, a), c)"),
        ("grouped(A * 4 + B * 6)", "2 * (2 * a + 3 * b)"),
        ("maximum(grouped(A + B), C)", "max((a + b), c)"),
        ("floor_div(ZERO, A)", "0"),
        ("floor_div(A, ZERO)", "0"),
        ("floor_div(A * A * B * 6, A * B * 3)", "2 * a"),
        ("floor_div(A * B, A * A)", "floor((a * b) / (a^2))"),
        ("floor_div(A * 3, A * 2)", "floor((3 * a) / (2 * a))"),
        ("floor_div(A * 6 + 3, A * 2 + 1)", "3"),
        ("floor_div(A * 6 + 4, A * 2 + 1)", "floor((6 * a + 4) / (2 * a + 1))"),
        ("floor_div(A * 8 + B + 5, FOUR)", "2 * a + floor((b + 1) / 4) + 1"),
        ("floor_div(A * 2 + 3, FOUR)", "floor((a + 1) / 2)"),
        ("floor_div(A * 4 + 3, FOUR)", "a"),
        ("floor_div(N, constant(8))", "0"),
        ("floor_div(floor_div(A + 1, TWO) + 1, TWO)", "floor((a + 3) / 4)"),
        ("floor_div(floor_div(A, B), TWO)", "floor(floor(a / b) / 2)"),
        ("floor_div(floor_div(A, TWO) * 3, FOUR)", "floor((3 * floor(a / 2)) / 4)"),
        ("floor_div(mod(A, FOUR), TWO)", "floor((a mod 4) / 2)"),
        ("floor_div(A, X)", "?"),
        ("floor_div(A, B - 1)", "?"),
        ("ceil_div(A * B, B)", "a"),
        ("ceil_div(A, FOUR)", "floor((a + 3) / 4)"),
        ("truncating_div(X * A * 768, A * 64)", "12 * x"),
        ("truncating_div(A, FOUR)", "floor(a / 4)"),
        ("truncating_mod(A, FOUR)", "(a mod 4)"),
        ("mod(A * 8 + 5, FOUR)", "1"),
        ("mod(N, constant(8))", "n"),
        ("mod(A, X)", "?"),
        ("mod(A + 1, B * 2)", "((a + 1) mod (2 * b))"),
        ("mod(minimum(A, B), FOUR)", "(min(b, a) mod 4)"),
        ("align_up(A * 128, 64)", "128 * a"),
        ("align_up(A * 4, 64)", "64 * floor((a + 15) / 16)"),
        ("less(A + 1, A)", "0"),
        ("less(maximum(A, B) * C + 1, maximum(A, B) * C)", "0"),
        ("less(N, constant(8))", "1"),
        ("less(A, B)", "(b - a > 0)"),
        ("equal(A, A)", "1"),
        ("equal(A, A + 1)", "0"),
        ("equal(A, B) - equal(B, A)", "0"),
        ("equal(A, TWO)", "(a == 2)"),
        ("equal(N, constant(8))", "0"),
        ("select(ONE, A, UNKNOWN)", "a"),
        ("select(ZERO, UNKNOWN, B)", "b"),
        ("select(UNKNOWN, A, A)", "a"),
        ("select(less(A, B), A, B)", "min(b, a)"),
        ("select(less(A, B), B, A)", "max(b, a)"),
        ("select(less(A, B + 1), A, B)", "min(b, a)"),
        ("select(less(A, B + 2), A, B)", "((b + 2 - a > 0) ? a : b)"),
        ("select(equal(A, B), A, B)", "b"),
        ("select(equal(A, B), A, C)", "((b == a) ? a : c)"),
        ("TRIP + 1", "(1 .. a) + 1"),
    ],
)
def test_simple_forms(source, text):
    assert spelled(evaluated(source)) == text


@pytest.mark.parametrize(
    "function", [add, sub, mul, on.minimum, on.maximum, on.less, on.equal, *(symbolic for symbolic, _ in DIVISIONS)]
)
def test_what_is_computed_from_the_unknown_is_unknown(function):
    for a, b in (A, UNKNOWN), (UNKNOWN, A), (UNKNOWN, UNKNOWN), (ZERO, UNKNOWN), (UNKNOWN, ONE):
        assert function(a, b) is UNKNOWN
    assert on.Substitution({A.as_atom: UNKNOWN})(function(A, B + 2)) is UNKNOWN


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("A + B", "a + b"),
        ("TRIP * 2 + B", "2 * a + b"),
        ("B - TRIP", "b - 1"),
        ("TRIP * B", "a * b"),
        ("TRIP * TRIP", "a^2"),
        ("C - TRIP * B", "c - b"),
        ("TRIP + X * B", "b * x + a"),
        ("counter(ZERO, A, ONE) * B", "a * b"),
        ("TRIP * X", "?"),
        ("counter(-FOUR, FOUR, ONE) * N", "28"),
        ("counter(TRIP, TRIP + B, TWO)", "a + b"),
        ("C - counter(TRIP + 2, B, TWO)", "c - 3"),
        ("minimum(B, C - TRIP)", "min(c - 1, b)"),
        ("minimum(B, TRIP * X)", "b"),
        ("C - minimum(B, TRIP)", "c - min(b, 1)"),
        ("maximum(B, TRIP)", "max(b, a)"),
        ("C - maximum(B, TRIP * X)", "c - b"),
        ("select(less(X, Y), TRIP, B)", "max(b, a)"),
        ("C - select(less(X, Y), TRIP, B)", "c - min(b, 1)"),
        ("floor_div(TRIP, FOUR)", "floor(a / 4)"),
        ("floor_div(TRIP, B + 1)", "floor(a / (b + 1))"),
        ("C - floor_div(TRIP + 8, B + 1)", "c - floor(9 / (b + 1))"),
        ("floor_div(TRIP, B)", "?"),
        ("floor_div(N, TRIP)", "7"),
        ("mod(TRIP, B)", "max(b - 1, 0)"),
        ("C - mod(TRIP, B)", "c"),
        ("less(TRIP, B) * C", "c"),
    ],
)
def test_the_most_in_any_trip(source, text):
    assert spelled(without_counters(evaluated(source))) == text


def test_the_largest_value_is_found_among_more_points_than_could_be_tried():
    n, m = Formula.of(Parameter(4, 0, 1000)), Formula.of(Parameter(4, 1, 300))
    assert largest(n - on.floor_div(n, TWO)) == 500
    assert largest(m * 2 - on.mod(m, FOUR) * 9 - n) == 600
    assert 250_000 <= largest(n * (constant(1000) - n)) < 260_000


def test_what_has_no_bound_has_a_largest_value_only_under_a_minimum():
    assert [largest(it) for it in (A, X, -Y, Y, on.minimum(A, FOUR) - B, ONE - A)] == [None, None, None, 9, 4, 1]


def test_a_parameter_with_no_bound_is_typically_modest():
    parameters = Parameter(5, 0), Parameter(5, 1, 4096), Parameter(6, None), Parameter(7, None, 3)
    assert [it.range for it in parameters] == [(0, inf), (0, 4096), (-inf, inf), (-inf, 3)]
    assert [it.typical_range for it in parameters] == [(0, 256), (0, 4096), (-256, 256), (-256, 3)]
    assert (on.floor_div(Formula.of(parameters[0]), FOUR) + 1).typical_range == (1, 65)


def test_parameters_are_named_after_their_arguments_and_listed_in_order():
    formula = on.minimum(X, M) * 2 - N * N + B
    assert str(formula) == "arg1.dim1 + 2 * min(arg2, arg0.dim1) - arg0.dim0^2"
    assert list(map(str, formula.parameters)) == ["arg0.dim0", "arg0.dim1", "arg1.dim1", "arg2"]
    assert str(on.minimum(X, M).as_atom) == "min(arg2, arg0.dim1)"
    assert str(UNKNOWN) == "?"


def test_a_part_that_is_too_long_to_read_is_left_out():
    sizes = [Formula.of(Parameter(argument, None)) for argument in range(10, 40)]
    assert str(on.maximum(*sizes[:28]) + 1) == f"max({', '.join(map(str, sizes[27::-1]))}) + 1"
    assert str(on.maximum(*sizes[:29]) + 1) == "... + 1"


def test_substituting_opens_a_group_only_if_it_is_short():
    sizes = [Formula.of(Parameter(argument, None)) for argument in range(10, 19)]
    short, long, substitute = sum(sizes[1:], ZERO), sum(sizes, ZERO), on.Substitution({})
    assert (substitute(on.grouped(short)), substitute(on.grouped(long))) == (short, on.grouped(long))
