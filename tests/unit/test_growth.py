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
# The parser skips repeated ops only up to some length, so with these it would blur what the passes do.
PASS_ROWS = [
    ("reversed_concat", f"{ONE_SHOT},build-in-place", 10, 11),
    ("nested_pads", f"{ONE_SHOT},canonicalize,build-in-place", 6, 5),
    ("shared_outputs", ONE_SHOT, 10, 131),
    ("cases", ONE_SHOT, 10, 2),
    ("switch", ONE_SHOT, 34, 3),
    ("wide_call", f"{ONE_SHOT},func.func(buffer-hoisting)", 24, 649),
    ("block_arguments", f"{ONE_SHOT},buffer-deallocation-pipeline", 6, 28),
    ("cast_arguments", "canonicalize", 50, 51),
    ("growing_pads", "fit-memory", 6, 8),
    ("inserted_updates", "eliminate-empty-tensors", 60, 62),
    ("invariants", "loop-invariant-code-motion", 6, 7),
]


def transformed(text, passes):
    module = mlopt.parse(text)
    mlopt.run_passes(module, passes)
    return module


def work(function, *arguments):
    profile = cProfile.Profile(builtins=False)
    profile.runcall(function, *arguments)
    return sum(function.callcount for function in profile.getstats())


def assert_linear(work_on, shape, passes, size, printed):
    texts = ["".join(program(shape, size * factor)) for factor in (1, 2, 3)]
    # This run also loads the dialects and passes, which would count as work.
    output = []
    mlopt.execute(transformed(texts[0], passes), output=output.append)
    assert "".join(output) == f"{printed}\n"

    small, medium, large = map(work_on, texts)
    assert large - medium < 1.06 * (medium - small)


@pytest.mark.parametrize(("shape", "passes", "size", "printed"), ROWS, ids=[row[0] for row in ROWS])
def test_each_step_in_size_adds_the_same_work(shape, passes, size, printed):
    assert_linear(lambda text: work(transformed, text, passes), shape, passes, size, printed)


@pytest.mark.parametrize(("shape", "passes", "size", "printed"), PASS_ROWS, ids=[row[0] for row in PASS_ROWS])
def test_each_step_in_size_adds_the_same_work_to_the_passes(shape, passes, size, printed):
    assert_linear(lambda text: work(mlopt.run_passes, mlopt.parse(text), passes), shape, passes, size, printed)


def test_each_result_that_a_caller_comes_to_allocate_adds_the_same_work():
    def work_on(text):
        return work(mlopt.run_passes, transformed(text, "bufferize-pipeline"), "plan-memory")

    assert_linear(work_on, "wide_call", "bufferize-pipeline,plan-memory", 24, 649)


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


@pytest.mark.parametrize("target", ["^case39(%k : i32)", "^again"], ids=["falls through", "loops"])
def test_a_case_of_a_wide_switch_spares_what_a_case_after_it_reads(target):
    text = "".join(program("switch", 40))
    show = "%shown = tensor.extract %set1[%at1] : tensor<64xi32> vector.print %shown : i32"
    # Case 1 sets element 1 to 3. Case 39 then sets element 0 of the tensor as it was.
    text = text.replace("cf.br ^end(%set1 : tensor<64xi32>)", f"{show} cf.br {target}")
    text = text.replace("%number39 into %v0[%at1]", "%number39 into %v0[%at0]")
    if target == "^again":
        text = text.replace("cf.switch %k", "cf.br ^head(%k : i32) ^head(%which: i32): cf.switch %which")
        text = text.replace("^end(%v40", "^again: %last = arith.constant 39 : i32 cf.br ^head(%last : i32) ^end(%v40")
    output = []
    mlopt.execute(transformed(text, ONE_SHOT), output=output.append)
    assert "".join(output) == "3\n1\n"
