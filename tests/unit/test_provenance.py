"""The line of the user's own code, which every message and report picks alike."""

from pathlib import Path

import pytest

import mlopt
from mlopt.cli.reports.places import CallSites

CONV = '"site-packages/torch/nn/modules/conv.py":565:0'


def location(text):
    module = mlopt.parse(f"func.func private @f() loc({text})")
    return next(op.loc for op in module.walk() if op.name == "func.func")


def stack(*frames):
    return f"callsite({frames[0]} at {stack(*frames[1:])})" if frames[1:] else frames[0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("unknown", ""),
        (CONV, "site-packages/torch/nn/modules/conv.py:565"),
        (stack(CONV, '"net.py":6:2', '"main.py":1:0'), "net.py:6:2"),
        (stack(CONV, '"/home/me/torch/net.py":6:0'), "/home/me/torch/net.py:6"),
        (stack(r'"C:\\lib\\jax\\lax.py":1:0', '"/lib/python3.12/functools.py":2:0', '"net.py":3:0'), "net.py:3"),
        (stack('"<eval_with_key>.0":5:0', '"my_torch/net.py":3:0'), "my_torch/net.py:3"),
        ('"/encoder/conv1/Conv"', "layer /encoder/conv1/Conv"),
        ('fused["Conv2D:", "model/conv1"]', "layer model/conv1"),
        ('fused["net.py":3:0, "net.py":4:0, "conv1"]', "net.py:3, layer conv1"),
        (f'fused[{CONV}, "net.py":4:0]', "net.py:4"),
        ('"jit(f)/Dense_0"(callsite("apply"("net.py":3:0) at "main"("run.py":9:0)))', "net.py:3, layer jit(f)/Dense_0"),
        ('callsite("apply"("net.py":3:0) at "main"("run.py":9:0))', "net.py:3"),
    ],
)
def test_the_users_line_and_the_layer(text, expected):
    assert str(location(text).provenance) == expected


def test_another_part_of_a_fused_location_is_no_caller():
    first, second = stack('"net.py":3:0', CONV, '"net.py":9:0'), stack('"net.py":4:0', '"net.py":10:0')
    assert [caller.line for caller in location(f"fused[{first}, {second}]").provenance.callers] == [9]


def test_call_sites_name_just_the_callers_that_differ():
    shared = '"block.py":3:0', '"block.py":20:0'
    locs = [location(stack(*shared, last, '"main.py":1:0')) for last in ('"block.py":30:0', '"net.py":7:0')]
    locs.append(location(stack('"block.py":4:0', '"main.py":1:0')))
    sites = CallSites(locs)
    assert [sites.of(loc) for loc in locs] == ["line 30", "net.py:7", None]


def test_errors_of_passes_and_of_runs_name_that_line():
    loc = "loc(" + stack(CONV, '"net.py":6:0') + ")"
    module = mlopt.parse(f"""func.func @main() {{
      %a = memref.alloc() : memref<4xf32> {loc}
      %i = arith.constant 4 : index
      %x = memref.load %a[%i] : memref<4xf32> {loc}
      return
    }} {loc}""")
    for fail in lambda: mlopt.execute(module), lambda: mlopt.run_passes(module, "plan-memory{limit=1}"):
        with pytest.raises(mlopt.DiagnosticError, match=r"this comes from net\.py:6") as caught:
            fail()
        assert "conv.py" not in str(caught.value)


@pytest.mark.parametrize(
    ("name", "passes"),
    [
        ("OwnershipBasedBufferDeallocation/dealloc-owners", "ownership-based-buffer-deallocation"),
        ("OwnershipBasedBufferDeallocation/dealloc-owners", "buffer-deallocation-pipeline{fewer-checks}"),
        ("buffer-deallocation", "buffer-deallocation"),
        ("one-shot-bufferize-contents", "one-shot-bufferize{allow-return-allocs-from-loops create-deallocs}"),
        ("plan-memory-calls", "plan-memory{arena-argument}"),
        ("bound-arguments", "bound-arguments{shapes=?x4,7},bufferize-pipeline,plan-memory{arena-argument}"),
    ],
)
def test_every_op_that_a_pass_makes_has_a_line(name, passes):
    path = Path(__file__).parents[1] / f"lit/Dialect/Bufferization/Transforms/{name}.mlir"
    mlopt.run_passes(module := mlopt.parse_file(path), passes)
    assert [op.name for op in module.walk()[1:] if op.loc.span is None] == []
