"""The greedy driver's limits, and how its work grows."""

import subprocess
import sys

import pytest

from mlopt.diagnostics import Source
from mlopt.dialects.arith.ops import AddIOp, SubIOp
from mlopt.dialects.scf.ops import ForOp
from mlopt.rewrite import GreedyConfig, apply_patterns
from mlopt.syntax import parse_source

CHAIN = """
func.func @f(%x: i32, %y: i32) -> i32 {
  %0 = arith.addi %x, %y : i32
  %1 = arith.addi %0, %x : i32
  return %1 : i32
}"""


def add_to_sub(op: AddIOp, rewriter):
    rewriter.replace(op, SubIOp(lhs=op.lhs, rhs=op.rhs))
    return True


def arith_names(module):
    return [op.name.removeprefix("arith.") for op in module.walk() if op.dialect == "arith"]


@pytest.mark.parametrize(("top_down", "wanted"), [(True, ["subi", "addi"]), (False, ["addi", "subi"])])
def test_limits_stop_the_driver(top_down, wanted):
    module = parse_source(Source(CHAIN))
    assert not apply_patterns(module, [add_to_sub], GreedyConfig(top_down, max_iterations=1, max_rewrites=1))
    assert arith_names(module) == wanted


def test_visits_to_a_loop_do_not_grow_with_its_body():
    def visits(count):
        step = "%{0} = arith.addi %i, %n : index  memref.store %{0}, %m[] : memref<index>\n"
        body = "".join(map(step.format, range(count)))
        text = f"func.func @f(%m: memref<index>, %n: index) {{ scf.for %i = %n to %n step %n {{ {body} }} return }}"
        seen = []

        def watch(op: ForOp, rewriter):
            seen.append(op)
            return False

        assert apply_patterns(parse_source(Source(text)), [add_to_sub, watch], GreedyConfig(top_down=True))
        return len(seen)

    assert visits(200) == visits(400)


PATTERNS_OF_PAD = """
import sys
from mlopt.dialects.tensor.ops import PadOp
from mlopt.ods.registry import load_facet
from mlopt.rewrite import canonical_patterns, canonicalization

@canonicalization
def of_a_plugin(op: PadOp, rewriter): ...

for dialect in sys.argv[1:]:
    load_facet(dialect, "canonicalize")
print(*(pattern.label for pattern in canonical_patterns(object.__new__(PadOp))))
"""


def test_the_order_of_patterns_is_not_that_of_loading():
    one, other = (
        subprocess.check_output([sys.executable, "-c", PATTERNS_OF_PAD, *dialects], text=True).split()
        for dialects in (["linalg", "tensor"], ["tensor", "linalg"])
    )
    assert one == other
    linalgs, *tensors, plugins = one
    assert (linalgs, plugins) == ("FoldFillWithPad", "OfAPlugin")
    assert tensors
