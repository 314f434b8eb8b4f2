"""The packer against the validator, and the validator against the definition."""

from itertools import combinations, permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

import mlopt
from benchmarks.packing import CAPACITY, cut_rectangle
from mlopt.packing import Item, extent, find_fault, pack, peak_of
from mlopt.packing.greedy import find_interference, first_fit, sweep
from mlopt.packing.restarts import shrink
from mlopt.packing.search import search

ITEMS = st.builds(
    lambda first, length, size, alignment: Item(first, first + length, size, alignment),
    st.integers(0, 12),
    st.integers(0, 6),
    st.integers(0, 40),
    st.sampled_from([1, 4, 16]),
)


@pytest.fixture(autouse=True)
def short_search(monkeypatch):
    monkeypatch.setattr("mlopt.packing.solver._MAX_TRIES", 50)
    monkeypatch.setattr("mlopt.packing.solver._HIGH_EFFORT_STEPS", 20_000)


@pytest.mark.parametrize("packer", [pack, sweep])
@given(items=st.lists(ITEMS, max_size=16))
def test_packings_are_valid(packer, items):
    offsets = packer(items)
    assert find_fault(items, offsets, extent(items, offsets)) is None
    assert extent(items, offsets) >= peak_of(items).size


@given(st.lists(ITEMS, max_size=16))
def test_the_peak_is_the_first_fullest_time(items):
    live = [sum(item.size for item in items if item.first <= time <= item.last) for time in range(20)]
    assert peak_of(items) == (max(live), live.index(max(live)))


@given(st.lists(st.tuples(ITEMS, st.integers(0, 6)), max_size=5))
def test_the_validator_finds_exactly_the_overlaps(placed):
    items, offsets = [item for item, _ in placed], [16 * slot for _, slot in placed]
    cells = [
        {(time, byte) for time in range(item.first, item.last + 1) for byte in range(offset, offset + item.size)}
        for item, offset in zip(items, offsets, strict=True)
    ]
    assert (find_fault(items, offsets, 200) is not None) == any(a & b for a, b in combinations(cells, 2))


@pytest.mark.parametrize(
    ("offsets", "size", "fault"),
    [
        ([0, 8], 16, None),
        ([0, 4], 16, "items 0 and 1 overlap"),
        ([0, 9], 17, "item 1 is misaligned"),
        ([0, 8], 15, "item 1 is outside the arena"),
        ([-8, 8], 16, "item 0 is outside the arena"),
    ],
)
def test_the_validator_names_the_fault(offsets, size, fault):
    assert find_fault([Item(0, 1, 8, 4), Item(1, 2, 8, 4)], offsets, size) == fault


def test_the_search_reaches_a_peak_that_the_greedy_orders_miss():
    items = [Item(*row) for row in [(0, 0, 5), (0, 2, 1), (0, 3, 2), (1, 4, 4), (3, 3, 5), (5, 6, 5)]]
    peak = peak_of(items).size
    assert extent(items, sweep(items)) > peak
    assert extent(items, search(items, find_interference(items, 100), peak, max_tries=4)) > peak
    assert extent(items, pack(items)) == peak


def test_items_that_all_interfere_are_still_packed_tightly():
    items = [Item(time, 5000, 1 + time % 7) for time in range(3000)]
    offsets = pack(items)
    assert find_fault(items, offsets, peak_of(items).size) is None


def test_the_same_items_get_the_same_offsets_when_the_search_is_long():
    items = [Item(n * 7 % 23, n * 7 % 23 + n % 9, 1 + n * 13 % 31, 4 ** (n % 3)) for n in range(60)]
    offsets = pack(items)
    assert extent(items, offsets) > peak_of(items).size
    assert pack(items) == offsets


@given(items=st.lists(ITEMS, max_size=16))
def test_high_effort_is_valid_and_never_worse(items):
    assert find_fault(items, pack(items, "high"), extent(items, pack(items))) is None


@given(items=st.lists(ITEMS, max_size=16), steps=st.integers(0, 5000))
def test_a_poor_packing_shrinks_to_a_valid_one_whenever_the_steps_run_out(items, steps):
    poor = [64 * index for index in range(len(items))]
    assert find_fault(items, shrink(items, poor, peak_of(items).size, steps), extent(items, poor)) is None


@given(st.lists(ITEMS.map(lambda item: item._replace(size=item.size + 1, alignment=1)), min_size=1, max_size=5))
def test_a_small_problem_shrinks_to_its_optimum(items):
    items.sort()
    interference, poor = find_interference(items, 100), [64 * index for index in range(len(items))]
    best = min(extent(items, first_fit(items, interference, order)) for order in permutations(range(len(items))))
    assert extent(items, shrink(items, poor, peak_of(items).size, 10**6)) == best


def test_the_search_ends_when_it_has_shown_that_the_peak_is_out_of_reach():
    rows = [(0, 0, 2), (0, 1, 2), (1, 2, 1), (1, 3, 1), (2, 2, 1), (2, 3, 1), (3, 4, 2), (4, 4, 2)]
    items = [Item(*row) for row in rows]
    assert (peak_of(items).size, extent(items, shrink(items, sweep(items), 4, 10**15))) == (4, 5)


def test_high_effort_finds_a_perfect_packing_and_always_the_same(monkeypatch):
    monkeypatch.setattr("mlopt.packing.solver._HIGH_EFFORT_STEPS", 10**6)
    items = cut_rectangle(100, seed=0)
    offsets, peak = pack(items, "high"), peak_of(items).size
    assert extent(items, pack(items)) > peak
    assert find_fault(items, offsets, peak) is None
    assert pack(items, "high") == offsets


def test_the_planner_offers_high_effort_when_that_may_meet_its_limit(monkeypatch):
    monkeypatch.setattr("mlopt.packing.solver._HIGH_EFFORT_STEPS", 10**6)
    events = []
    for n, (first, last, size, _) in enumerate(cut_rectangle(100, seed=0)):
        read = f"memref.load %m{n}[%i] : memref<{size}xi8>"
        events += [(first, 0, f"%m{n} = memref.alloc() : memref<{size}xi8>\n{read}"), (last, 1, read)]
    text = "\n".join(["func.func @f(%i: index) {", *(op for _, _, op in sorted(events)), "return }"])
    with pytest.raises(mlopt.DiagnosticError, match="effort=high may find"):
        mlopt.run_passes(mlopt.parse(text), f"plan-memory{{limit={CAPACITY}}}")
    mlopt.run_passes(module := mlopt.parse(text), f"plan-memory{{limit={CAPACITY} effort=high}}")
    assert f"memref.alloc() {{alignment = 64 : i64}} : memref<{CAPACITY}xi8>" in mlopt.to_text(module)


def test_a_piece_that_is_too_large_for_the_search_stays_as_it_is():
    items = [Item(time, time + time * 7 % 11 + 1, 1 + time * 13 % 31) for time in range(1001)]
    offsets, peak = sweep(items), peak_of(items).size
    assert extent(items, offsets) > peak
    assert shrink(items, offsets, peak, 10**15) == offsets


def test_interference_is_found_up_to_the_limit_on_pairs():
    items = [Item(0, 2, 1), Item(1, 3, 1), Item(3, 4, 1)]
    assert find_interference(items, 2) == [[1], [0, 2], [1]]
    assert find_interference(items, 1) is None


def test_no_items_need_no_bytes():
    assert extent([], pack([])) == 0
