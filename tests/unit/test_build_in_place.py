"""`--build-in-place` on random chains of buffers, against counting the live bytes at each op."""

from random import Random

import pytest

import mlopt
from mlopt.dialects.memref.ops import AllocOp, CopyOp, SubViewOp


def random_function(random):
    """One temporary is copied to the start of a larger buffer, while others come and go."""
    sizes = {"t": random.randint(1, 4)}
    sizes |= {"whole": sizes["t"] + random.randint(0, 4)} | {name: random.randint(1, 6) for name in "abc"}
    types = {name: f"memref<{size}xi8>" for name, size in sizes.items()}
    part = f"memref<{sizes['t']}xi8, strided<[1]>>"
    times = {name: sorted((random.random(), random.random())) for name in "abc"}
    times |= {name: (random.random() / 2, (1 + random.random()) / 2) for name in ("t", "whole")}
    copy = f"""%part = memref.subview %whole[0] [{sizes["t"]}] [1] : {types["whole"]} to {part}
        memref.copy %t, %part : {types["t"]} to {part}"""
    events = [(0.5, copy)]
    for name, (birth, death) in times.items():
        events += [(birth, f"%{name} = memref.alloc() : {types[name]}")]
        events += [(death, f"memref.load %{name}[%i] : {types[name]}")]
    return "\n".join(["func.func @f(%i: index) {", *(op for _, op in sorted(events)), "return }"])


def live_bytes(module):
    """At each op, if a buffer is freed after its last use."""
    ops = module.walk()
    live = [0] * len(ops)
    for alloc in module.find_all(AllocOp):
        views = [alloc.memref, *(op.result for op in alloc.memref.users if isinstance(op, SubViewOp))]
        for position in range(ops.index(alloc), max(ops.index(op) for view in views for op in view.users) + 1):
            live[position] += alloc.memref.type.num_elements
    return live


def built(text):
    mlopt.run_passes(module := mlopt.parse(text), "build-in-place")
    return module


def test_a_copy_stays_just_if_the_peak_would_rise(monkeypatch):
    stayed = 0
    for text in (random_function(Random(seed)) for seed in range(40)):
        with monkeypatch.context() as regardless:
            regardless.setattr("mlopt.memory.placement.pressure.Pressure.affords", lambda *_: True)
            would_rise = max(live_bytes(built(text))) > max(live_bytes(mlopt.parse(text)))
        assert bool(built(text).find_all(CopyOp)) == would_rise, text
        stayed += would_rise
    assert stayed >= 3


@pytest.mark.parametrize(
    ("element", "size", "stays"),
    [("i8", "128", False), ("i8", "129", True), ("i16", "64", False), ("vector<[4]xi8>", "17", True)],
)
def test_a_size_that_is_not_known_counts_as_a_typical_one(element, size, stays):
    """%other dies before %whole is born. Together they are no more than the temporary's 128 bytes beside it."""
    text = f"""func.func @f(%n: index) {{
      %t = memref.alloc(%n) : memref<?xi8>
      %other = memref.alloc() : memref<{size}x{element}>
      memref.load %other[%n] : memref<{size}x{element}>
      %whole = memref.alloc(%n) : memref<2x?xi8>
      %part = memref.subview %whole[0, 0] [1, %n] [1, 1] : memref<2x?xi8> to memref<?xi8, strided<[1]>>
      memref.copy %t, %part : memref<?xi8> to memref<?xi8, strided<[1]>>
      return
    }}"""
    assert bool(built(text).find_all(CopyOp)) == stays


@pytest.mark.parametrize(("between", "stays"), [(4, False), (5, True)])
def test_a_temporary_that_lives_too_long_stays(monkeypatch, between, stays):
    monkeypatch.setattr("mlopt.memory.placement.in_place._LONGEST_LIFE", 5)
    filler = "arith.constant true\n"
    text = f"""func.func @f(%out: memref<i8>) {{
      {filler} %t = memref.alloc() : memref<i8>
      {filler * between} memref.copy %t, %out : memref<i8> to memref<i8>
      return
    }}"""
    assert bool(built(text).find_all(CopyOp)) == stays
