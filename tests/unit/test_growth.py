"""Work is counted in calls of Python functions, which a busy machine does not change."""

import cProfile

import pytest

import mlopt
from benchmarks.shapes import program

ONE_SHOT = "one-shot-bufferize{bufferize-function-boundaries function-boundary-type-conversion=identity-layout-map}"

# The size is past the limits below which a pass takes the simple way.
ROWS = [
    ("nested_ifs", "bufferize-pipeline", 6, 7),
    ("nested_loops", "bufferize-pipeline", 6, 64),
    ("nested_slices", ONE_SHOT, 10, 2),
    ("concat", "bufferize-pipeline", 10, 2),
    ("selects", ONE_SHOT, 34, 35),
    ("diamonds", ONE_SHOT, 17, 2),
    ("switch", "canonicalize", 20, 3),
    ("sizes", "canonicalize", 34, 1),
    ("symbols", "cse", 20, 1),
    ("operands", "linalg-fuse-elementwise-ops", 34, 70),
    ("calls", f"{ONE_SHOT},func.func(plan-memory)", 8, 2),
]


def transformed(text, passes):
    module = mlopt.parse(text)
    mlopt.run_passes(module, passes)
    return module


def work(shape, passes, size):
    profile = cProfile.Profile(builtins=False)
    profile.runcall(transformed, "".join(program(shape, size)), passes)
    return sum(function.callcount for function in profile.getstats())


@pytest.mark.parametrize(("shape", "passes", "size", "printed"), ROWS, ids=[row[0] for row in ROWS])
def test_each_step_in_size_adds_the_same_work(shape, passes, size, printed):
    # This run also loads the dialects and passes, which would count as work.
    output = []
    mlopt.execute(transformed("".join(program(shape, size)), passes), output=output.append)
    assert "".join(output) == f"{printed}\n"

    small, medium, large = (work(shape, passes, size * factor) for factor in (1, 2, 3))
    assert large - medium < 1.06 * (medium - small)


def test_a_write_after_a_long_chain_of_choices_spares_each_tensor_that_may_be_chosen():
    ending = "return %v40 : tensor<64xi32>"
    late_write = """
      %written = tensor.insert %v39.seen into %v0[%at1] : tensor<64xi32>
      %zero = arith.constant 0 : i32
      %cleared = tensor.insert %zero into %written[%at1] : tensor<64xi32>
      %shown = tensor.extract %cleared[%at1] : tensor<64xi32>
      vector.print %shown : i32
    """
    # No choice takes the new tensor, so the last is still the argument.
    text = "".join(program("selects", 40)).replace("cmpi sge", "cmpi slt").replace(ending, late_write + ending)
    output = []
    mlopt.execute(transformed(text, ONE_SHOT), output=output.append)
    assert "".join(output) == "0\n1\n"
