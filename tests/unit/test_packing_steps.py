"""Each step of the packer against a version that tries byte after byte."""

from itertools import combinations, count, islice, permutations
from random import Random

import pytest

from mlopt.packing import Item, extent, find_fault, pack, peak_of
from mlopt.packing.backtracking import Backtracking
from mlopt.packing.greedy import find_interference, first_fit, sweep
from mlopt.packing.levels import Strip, members
from mlopt.packing.pieces import cut_into_pieces, in_sections
from mlopt.packing.problem import independent_parts
from mlopt.packing.restarts import _luby, shrink
from mlopt.packing.search import search


def random_items(seed, number, alignments=(1,), times=8, life=4, size=6):
    below = Random(seed).randrange
    firsts = sorted(below(times) for _ in range(number))
    return [Item(it, it + below(life), 1 + below(size), alignments[below(len(alignments))]) for it in firsts]


def meet(a, b):
    return a.first <= b.last and b.first <= a.last


def lowest_offsets(items, order):
    offsets = {}
    for index in order:
        item = items[index]
        taken = [(at, at + items[other].size) for other, at in offsets.items() if meet(item, items[other])]
        places = count(0, item.alignment)
        offsets[index] = next(at for at in places if all(at + item.size <= a or b <= at for a, b in taken))
    return [offsets[index] for index in range(len(items))]


def test_first_fit_takes_the_lowest_free_offset():
    for seed in range(40):
        items, order = random_items(seed, 10, (1, 2, 4)), Random(seed).sample(range(10), 10)
        assert first_fit(items, find_interference(items, 100), order) == lowest_offsets(items, order)


def test_the_sweep_takes_the_tightest_hole():
    for seed in range(40):
        items, offsets = random_items(seed, 20, times=15), {}
        for index in sorted(range(20), key=lambda it: (items[it].first, -items[it].last)):
            item = items[index]
            live = sorted((at, at + items[it].size) for it, at in offsets.items() if items[it].last >= item.first)
            *bottoms, top = [0, *(stop for _, stop in live)]
            holes = [(start - bottom, bottom) for bottom, (start, _) in zip(bottoms, live, strict=True)]
            offsets[index] = min((hole for hole in holes if hole[0] >= item.size), default=(0, top))[1]
        assert sweep(items) == [offsets[index] for index in range(20)]


def test_the_sweep_passes_over_a_misaligned_hole_and_reuses_padding():
    sizes, lasts = [1, 4, 4, 7, 1, 8, 1], [9, 0, 9, 0, 9, 0, 9]
    before = [Item(time, 10 + last, size) for time, (size, last) in enumerate(zip(sizes, lasts, strict=True))]
    # The holes are [1, 5), [9, 16) and [17, 25).
    after = [Item(11, 19, 4, 4), Item(12, 19, 3), Item(13, 19, 9, 8), Item(14, 19, 6)]
    assert sweep(before + after) == [0, 1, 5, 9, 16, 17, 25, 12, 9, 32, 26]


def test_parts_are_cut_just_where_nothing_is_live():
    items = [Item(4, 4, 1), Item(0, 3, 1), Item(1, 1, 1), Item(3, 3, 1), Item(3, 9, 0), Item(6, 7, 1)]
    assert list(independent_parts(items, range(6))) == [[1, 2, 3], [0], [5]]
    assert list(independent_parts([Item(0, 0, 1), Item(1, 1, 1)], range(2))) == [[0], [1]]


def test_sections_keep_the_pairs_that_meet_and_none_is_spare():
    for seed in range(30):
        items = random_items(seed, 8, times=20, life=8)
        short = in_sections(items)
        assert [meet(*pair) for pair in combinations(short, 2)] == [meet(*pair) for pair in combinations(items, 2)]
        assert {it.first for it in short} == {it.last for it in short} == set(range(max(it.last for it in short) + 1))


def test_what_spans_a_piece_sinks_below_it():
    items = [Item(0, 3, 4), Item(0, 0, 2), Item(2, 3, 3), Item(2, 2, 1), Item(3, 3, 2), Item(0, 3, 2)]
    items += [Item(5, 6, 3), Item(5, 5, 2, 2)]  # Three bytes below it would misalign the last.
    offsets = [7, 0, 1, 0, 11, 5, 2, 0]
    assert [(sorted(indices), base) for indices, base in cut_into_pieces(items, offsets) if indices[1:]] == [
        ([6, 7], 0)
    ]
    assert offsets == [2, 6, 6, 9, 9, 0, 2, 0]


def test_levels_follow_the_lowest_offset_of_each_item():
    for random in map(Random, range(60)):
        items = in_sections(random_items(random.random(), 7))
        strip = Strip(items, capacity := peak_of(items).size + random.randrange(6))
        levels, floors = strip.start(), dict.fromkeys(range(7), 0)
        while len(floors) > 1:
            wanted, floor = random.getrandbits(7), random.randrange(capacity // 2 + 1)
            tops = [floors[it] + items[it].size for it in members(wanted) if it in floors]
            assert strip.lowest_top(levels, wanted) == min([capacity, *tops])
            rising = [it for it in floors if wanted >> it & 1 and floors[it] < floor]
            floors |= dict.fromkeys(rising, floor)
            levels, risen, overfull = strip.lift(levels, wanted, floor)
            assert sorted(members(risen)) == rising
            assert {it: offset for offset, level, _ in levels for it in members(level)} == floors
            assert [offset for offset, *_ in levels] == [*sorted({*floors.values()}), capacity]
            too_full = [
                (number, section, above)
                for number, (offset, *_) in enumerate(levels)
                for section in range(8)
                if (above := [it for it in floors if floors[it] >= offset and items[it].is_live_at(section)])
                and offset + sum(items[it].size for it in above) > capacity
            ]
            if too_full:
                number, section, above = too_full[-1]
                assert overfull == number + 1
                assert strip.overflow(levels[number:]) == (section, sum(1 << it for it in above))
                break
            assert not overfull
            if levels[0][1].bit_count() > 1:
                levels = strip.without(levels, placed := next(members(levels[0][1])))
                del floors[placed]


def test_backtracking_finds_a_packing_just_when_there_is_one():
    for seed in range(60):
        items = random_items(seed, 5, times=4, life=3)
        interference = find_interference(items, 10)
        best = min(extent(items, first_fit(items, interference, order)) for order in permutations(range(5)))
        items = in_sections(Random(seed).sample(items, 5))
        run = Backtracking(items, best)
        assert run.run(10**6, 10**9)
        assert find_fault(items, run.offsets, best) is None
        if best > peak_of(items).size:
            assert Backtracking(items, best - 1).run(10**6, 10**9) is False


@pytest.mark.parametrize(("sizes", "offsets"), [((2, 4), [4, 0]), ((4, 2), [0, 4])])
def test_of_two_items_with_one_lifetime_the_one_that_needs_padding_may_lie_on_top(sizes, offsets):
    run = Backtracking([Item(0, 0, size, 4) for size in sizes], 6)
    assert (run.run(10**6, 10**9), run.offsets) == (True, offsets)


def test_backtracking_stops_at_either_limit():
    rows = [(0, 0, 2), (0, 1, 2), (1, 2, 1), (1, 3, 1), (2, 2, 1), (2, 3, 1), (3, 4, 2), (4, 4, 2)]
    items = [Item(*row) for row in rows]
    whole, few_ends, few_steps = (Backtracking(items, 4) for _ in range(3))
    assert whole.run(10**6, 10**9) is False
    assert (few_ends.run(2, 10**9), len(few_ends.overflows)) == (None, 3)
    assert few_steps.run(10**6, whole.steps // 2) is None
    assert whole.steps // 2 < few_steps.steps < whole.steps // 2 + 40


def test_runs_of_each_length_get_an_equal_share():
    assert list(islice(map(_luby, count(1)), 15)) == [1, 1, 2, 1, 1, 2, 4, 1, 1, 2, 1, 1, 2, 4, 8]


def test_sizes_are_padded_only_to_the_least_alignment():
    assert pack([Item(0, 1, 3), Item(0, 0, 2)]) == [0, 3]
    assert pack([Item(0, 1, 3, 4), Item(0, 0, 2, 4)]) == [0, 4]


HARD = [random_items(seed, 40, (1, 2), times=20, life=12, size=50) for seed in range(3)]
HARD += [random_items(seed, 40, (1, 4, 16), times=20, life=12, size=500) for seed in range(2)]


def searched(items, tries):
    return search(items, find_interference(items, 1000), peak_of(items).size, tries)


def shrunk(items, steps):
    return shrink(items, sweep(items), peak_of(items).size, steps)


@pytest.mark.parametrize(
    ("packer", "work", "waste"),
    [
        (searched, 1, [14, 10, 5, 142, 300]),
        (searched, 4, [3, 8, 5, 142, 300]),
        (searched, 30, [3, 5, 2, 132, 37]),
        (shrunk, 2_000, [32, 0, 0, 794, 487]),
        (shrunk, 10_000, [0, 0, 0, 794, 487]),
        (shrunk, 60_000, [0, 0, 0, 24, 39]),
    ],
)
def test_the_same_work_wastes_the_same_bytes_on_every_machine(packer, work, waste):
    """An arena's size is compiled into its callers, so a change to a heuristic has to show here."""
    assert [extent(items, packer(items, work)) - peak_of(items).size for items in HARD] == waste


@pytest.mark.parametrize(("tries", "made"), [(0, 4), (1, 4), (30, 30)])
def test_parts_share_the_work_and_each_gets_a_few_tries(monkeypatch, tries, made):
    items = HARD[4]
    looks = 10 * len(items) + sum(map(len, find_interference(items, 1000)))
    monkeypatch.setattr("mlopt.packing.solver._WORK", 2 * tries * looks)
    later = [item._replace(first=item.first + 100, last=item.last + 100) for item in items]
    assert pack(items + later)[: len(items)] == searched(items, made)


def test_items_that_interfere_too_much_for_a_search_are_swept(monkeypatch):
    monkeypatch.setattr("mlopt.packing.solver._WORK", 0)
    monkeypatch.setattr("mlopt.packing.solver._MAX_PAIRS_PER_ITEM", 2)
    assert pack(HARD[0]) == sweep(HARD[0])
