"""Offsets for buffers whose sizes are formulas."""

from random import Random

import pytest

from mlopt.analysis.symbolic import Formula, Parameter, constant, value_at
from mlopt.memory.planning.stacking import stack
from mlopt.packing import Item, find_fault, peak_of

BATCH, LENGTH = Formula.of(Parameter(0, 0)), Formula.of(Parameter(0, 1))
POINTS = [(0, 0), (1, 7), (33, 2), (1, 4000), (500, 300)]


def at(formula, point):
    return value_at(formula, lambda parameter: point[parameter.dim])


def percent_wasted(items, sizes, points):
    """At each point, where the plan must be valid."""
    offsets, total = stack(items, sizes)
    for point in points:
        sized = [item._replace(size=at(size, point)) for item, size in zip(items, sizes, strict=True)]
        assert find_fault(sized, [at(it, point) for it in offsets], at(total, point)) is None
        yield 100 * at(total, point) // max(peak_of(sized).size, 1) - 100


def test_buffers_of_mixed_alignments_overlap_at_no_size():
    for random in map(Random, range(3)):
        starts = [random.randrange(30) for _ in range(25)]
        items = [Item(it, it + random.randrange(8), 0, random.choice([4, 4, 32])) for it in starts]
        kinds = [BATCH, BATCH * LENGTH, LENGTH * LENGTH, constant(1)]
        *_, waste = percent_wasted(items, [random.choice(kinds) * random.randint(1, 9) for _ in items], POINTS)
        assert waste < 50


@pytest.mark.parametrize(("seed", "waste"), [(1, [0, 9, 0, 3]), (2, [0, 4, 0, 1]), (5, [0, 10, 1, 0])])
def test_the_order_suits_small_and_large_sizes_alike(seed, waste):
    """An arena's size is compiled into its callers, so a change to a heuristic has to show here."""
    below, kinds = Random(seed).randrange, [BATCH * 64, BATCH * LENGTH, LENGTH * 16, constant(4096)]
    items = [Item(first := below(30), first + below(16), 0) for _ in range(45)]
    assert list(percent_wasted(items, [kinds[below(4)] * (1 + below(9)) for _ in items], POINTS[1:])) == waste


def test_buffers_of_equal_size_reuse_each_other():
    offsets, total = stack([Item(time, time + 1, 0, 64) for time in range(50)], [BATCH * 64] * 50)
    assert (set(offsets), total) == ({constant(0), BATCH * 64}, BATCH * 128)


def test_buffers_that_never_meet_all_start_at_zero():
    offsets, total = stack([Item(0, 0, 0), Item(1, 2, 0), Item(3, 3, 0)], [BATCH, LENGTH, BATCH * 2])
    assert (offsets, str(total)) == ([constant(0)] * 3, "max(arg0.dim1, 2 * arg0.dim0)")


def test_a_long_offset_becomes_one_term():
    sizes = [Formula.of(Parameter(argument, 0)) for argument in range(11)]
    offsets, total = stack([Item(0, 0, 0)] * 11, sizes)
    assert sorted(len(offset.terms) for offset in offsets) == [0, 1, 1, 2, 2, 3, 4, 5, 6, 7, 8]
    assert value_at(total, lambda parameter: 1 << parameter.argument) == 2**11 - 1
