"""A function in which no buffer changes its owner is freed without flags, and comes out just as it would with them."""

from random import Random

import pytest

import mlopt
from mlopt.memory.deallocation import pipeline

STEPS = [
    "NEW = memref.alloc() : !m  memref.copy OLD, NEW : !m to !m",
    "NEW = memref.alloca() : !m  memref.copy OLD, NEW : !m to !m",
    "NEW = memref.alloc() : !m  memref.store NEW, %slot[] : memref<!m>",
    "NEW = memref.get_global @global : !m  memref.copy OLD, NEW : !m to !m",
    "scf.if %c { NEW_ = memref.alloc() : !m  memref.copy OLD, NEW_ : !m to !m }  NEW = memref.get_global @global : !m",
    "NEW_ = arith.constant true  vector.print NEW_ : i1  NEW = memref.get_global @global : !m",
    "NEW_ = arith.constant false  vector.print NEW_ : i1  NEW = memref.get_global @global : !m",
]


def module_with(body):
    return f"""!m = memref<i8>  memref.global @global : !m  func.func private @make() -> !m
      func.func @f(%v0: !m, %c: i1) -> !m {{
        %seven = arith.constant 7 : i8  vector.print %seven : i8  %slot = memref.alloca() : memref<!m>
        {body}
      }}"""


def random_body(random):
    steps = random.sample(STEPS, 5)
    lines = [step.replace("NEW", f"%v{n + 1}").replace("OLD", f"%v{n}") for n, step in enumerate(steps)]
    returnable = [0, *(n + 1 for n, step in enumerate(steps) if "%slot" not in step)]
    return "\n".join([*lines, f"return %v{random.choice(returnable)} : !m"])


def freed(text):
    mlopt.run_passes(module := mlopt.parse(text), "buffer-deallocation-pipeline")
    return mlopt.to_text(module)


BODIES = [*(random_body(Random(seed)) for seed in range(12)), "%r = call @make() : () -> !m  return %r : !m"]


@pytest.mark.parametrize("body", BODIES, ids=range(len(BODIES)))
def test_the_text_is_that_of_the_flags(monkeypatch, body):
    text, free_statically = module_with(body), pipeline.free_statically
    monkeypatch.setattr(pipeline, "free_statically", lambda *_: False)
    with_flags = freed(text)
    monkeypatch.setattr(
        pipeline, "free_statically", lambda *given: free_statically(*given) or pytest.fail("needs flags")
    )
    assert freed(text) == with_flags
