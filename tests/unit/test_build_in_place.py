"""`--build-in-place` on random chains of buffers, against counting live bytes and against the interpreter."""

from random import Random

import numpy as np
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
        views = [alloc.memref]
        for view in views:
            views += [op.result for op in view.users if isinstance(op, SubViewOp)]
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


def random_copies(random):
    """Buffers of one, two or four elements are filled, printed, and copied to parts of each other."""
    sizes, lines = {"%given": 4}, []

    def part(name, size):
        at, view = random.randrange(sizes[name] // size) * size, f"%part{len(lines)}"
        type = f"memref<{size}xi8, strided<[1], offset: {at}>>"
        lines.append(f"{view} = memref.subview {name}[{at}] [{size}] [1] : memref<{sizes[name]}xi8> to {type}")
        return view, type

    def fill(name, type):
        lines.append(f"%x{len(lines)} = arith.constant {len(lines)} : i8")
        lines.append(f"linalg.fill ins(%x{len(lines) - 1} : i8) outs({name} : {type})")

    def show(name):
        view, type = part(name, 1)
        lines.append(f"%x{len(lines)} = memref.load {view}[%c0] : {type}  vector.print %x{len(lines)} : i8")

    for step in range(12):
        name, choice = random.choice(list(sizes)[-3:]), random.random()
        larger = [other for other in sizes if other != name and sizes[other] >= sizes[name]]
        if choice < 0.35 or not larger:
            sizes[new := f"%m{step}"] = size = random.choice([1, 2, 4])
            lines.append(f"{new} = memref.alloc() : memref<{size}xi8>")
            fill(new, f"memref<{size}xi8>")
        elif choice < 0.8:
            view, type = part(random.choice(larger), sizes[name])
            lines.append(f"memref.copy {name}, {view} : memref<{sizes[name]}xi8> to {type}")
        elif choice < 0.9:
            fill(*part(name, 1))
        else:
            show(name)
    for name in random.sample(list(sizes), 2):
        show(name)
    return "\n".join(["func.func @main(%given: memref<4xi8>) { %c0 = arith.constant 0 : index", *lines, "return }"])


def printed_by(module):
    printed = []
    mlopt.execute(module, inputs=[np.int8([-1, -2, -3, -4])], output=printed.append)
    return printed


def every_op(accesses, temporary, copy, last, part):
    ops = list(temporary.block)
    return [(op, accesses._touches(op)) for op in ops[ops.index(temporary) + 1 : ops.index(last) + 1]]


def test_the_index_of_accesses_misses_nothing_that_a_look_at_every_op_finds(monkeypatch):
    removed = 0
    for text in (random_copies(Random(seed)) for seed in range(30)):
        module = built(text)
        assert printed_by(module) == printed_by(original := mlopt.parse(text)), text
        assert max(live_bytes(module)) <= max(live_bytes(original)), text
        with monkeypatch.context() as naive:
            naive.setattr("mlopt.memory.placement.accesses.Accesses.suspects", every_op)
            assert mlopt.to_text(built(text)) == mlopt.to_text(module), text
        removed += text.count("memref.copy") - len(module.find_all(CopyOp))
    assert removed > 10
