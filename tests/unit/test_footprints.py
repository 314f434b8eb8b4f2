"""The indexes and the disjointness test of the in-place analysis, against plain enumeration."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mlopt.analysis.footprints import Footprint
from mlopt.bufferization.analysis.intervals import IntervalIndex, PointIndex
from mlopt.interfaces import Slice
from mlopt.ir import DYNAMIC, F32, INDEX, Block, RankedTensorType

POINTS = st.integers(0, 70)
SLICES = st.lists(st.tuples(st.integers(0, 9), st.integers(0, 9), st.integers(1, 4)), min_size=1, max_size=3)


@given(st.lists(st.tuples(POINTS, POINTS, POINTS), max_size=40))
def test_intervals_are_found_while_the_index_grows(steps):
    index, intervals = IntervalIndex(), []
    for one_end, other_end, point in steps:
        first, last = sorted((one_end, other_end))
        index.add(first, last, len(intervals))
        intervals.append(range(first, last + 1))
        assert sorted(index.covering(point)) == [n for n, interval in enumerate(intervals) if point in interval]


@given(st.lists(POINTS), POINTS, POINTS)
def test_points_are_found_in_order(points, first, last):
    index = PointIndex()
    for point in points:
        index.add(point, point)
    assert list(index.within(first, last)) == sorted(point for point in points if first <= point <= last)


def follow(root, slices):
    footprint, elements = Footprint.whole(root), list(range(root.type.shape[0]))
    for offset, size, stride in slices:
        footprint = footprint.sliced(Slice((offset,), (size,), (stride,)))
        elements = elements[offset::stride][:size]
    return footprint, set(elements)


@given(SLICES, SLICES)
def test_slices_that_share_an_element_are_never_disjoint(first, second):
    (root,) = Block([RankedTensorType(F32, (40,))]).args
    (a, a_elements), (b, b_elements) = follow(root, first), follow(root, second)
    assert set(a.indices[0]) == a_elements
    assert not (a.is_disjoint_from(b) and a_elements & b_elements)


def test_interleaved_slices_are_disjoint():
    (root,) = Block([RankedTensorType(F32, (40,))]).args
    assert follow(root, [(0, 9, 2)])[0].is_disjoint_from(follow(root, [(1, 9, 4)])[0])


@pytest.mark.parametrize(
    ("first", "second", "are_disjoint"),
    [
        ((0, 4, 1), (4, 4, 1), True),
        ((0, 5, 1), (4, 4, 1), False),
        ((9, 0, 1), (0, 20, 1), True),
        ((0, 4, 1), (4, None, 1), True),
        ((0, None, 1), (4, 4, 1), False),
        ((0, 4, 1), (None, 4, 1), False),
        ((0, 4, 1), (4, 4, None), False),
        ((0, 4, 1), (4, 4, -1), False),
        ((0, 4, 1), (4, 4, 0), False),
    ],
)
def test_what_is_dynamic_may_be_anything(first, second, are_disjoint):
    root, unknown = Block([RankedTensorType(F32, (DYNAMIC,)), INDEX]).args
    a, b = (
        Footprint.whole(root).sliced(Slice(*((unknown if it is None else it,) for it in row)))
        for row in (first, second)
    )
    assert a.is_disjoint_from(b) == b.is_disjoint_from(a) == are_disjoint
