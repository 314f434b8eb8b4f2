"""`--bound-arguments`, and what the planner says of a function's bytes."""

import pytest

import mlopt
from mlopt.analysis.symbolic import parameters_of
from mlopt.dialects.cf.ops import AssertOp
from mlopt.dialects.func.ops import FuncOp
from mlopt.memory.planning.ceilings import footprint_ceilings

MIXED = "%a: memref<?x?xi8> {demo.tag}, %n: i64, %static: tensor<2xi8>, %x: i32, %scalar: tensor<i8>"


def bounded(arguments, *shapes, body=""):
    module = mlopt.parse(f"func.func @f({arguments}) {{ {body} return }}")
    mlopt.run_passes(module, *(f"--bound-arguments=shapes={each}" for each in shapes))
    return module.find_all(FuncOp)[0]


def assertions(function):
    return [(op.msg, op.arg.op.predicate, op.arg.op.rhs.op.value.value) for op in function.find_all(AssertOp)]


@pytest.mark.parametrize(
    ("shapes", "bounds"),
    [("3x0,2", [3, 0, None]), ("?x4,7,2,-,-", [None, 4, 7]), ("-,7,?,-,-", [None, None, 7])],
)
def test_shapes_go_to_all_arguments_or_to_those_with_dimensions(shapes, bounds):
    function = bounded(MIXED, shapes)
    assert [it.bound for it in parameters_of(function)] == bounds
    assert [number for *_, number in assertions(function)] == [it for it in bounds if it is not None]
    assert function.argument_attr(0, "demo.tag")
    assert not function.argument_attr(2, "mlopt.bound")


def test_an_unranked_argument_counts_as_one_with_dimensions():
    assert [it.bound for it in parameters_of(bounded("%t: tensor<*xi8>, %x: i8, %m: memref<?xi8>", "-,3"))] == [3]


def test_each_bound_is_asserted_once():
    assert assertions(bounded(MIXED, "?x4,-,-,-,-", "-,7,-,-,-", "-,7,-,-,-")) == [
        ("dimension 1 of argument 0 is over its bound of 4", "sle", 4),
        ("argument 1 is over its bound of 7", "sle", 7),
    ]


@pytest.mark.parametrize("before", ["vector.print %n : index", "scf.if %c {}"])
def test_an_assertion_that_comes_after_other_work_does_not_count(before):
    late = f"""{before}
      %seven = arith.constant 7 : index
      %fits = arith.cmpi sle, %n, %seven : index
      cf.assert %fits, "argument 0 is over its bound of 7"
    """
    assert len(assertions(bounded("%n: index, %c: i1", "7,-", body=late))) == 2


@pytest.mark.parametrize(
    ("arguments", "shapes", "message"),
    [
        ("%m: memref<?xi8>", "1,2", "@f has 1 argument, but 'shapes' lists 2"),
        (MIXED, "1", "@f has 5 arguments, 2 of them with dimensions, but 'shapes' lists 1"),
        ("%n: index", "?x2", "the bound ?x2 contradicts the type 'index' of argument 0, which is one number"),
        ("%x: i32", "2", "the bound 2 contradicts the type 'i32' of argument 0, which takes no bound"),
        (
            "%t: tensor<*xi8>",
            "2",
            "the bound 2 contradicts the type 'tensor<*xi8>' of argument 0, which takes no bound",
        ),
    ],
)
def test_a_bound_that_does_not_suit_its_argument_is_refused(arguments, shapes, message):
    with pytest.raises(mlopt.DiagnosticError) as refusal:
        bounded(arguments, shapes)
    assert refusal.value.diagnostics[0].message == message


def notes_over_the_limit(sizes, options):
    steps = [f"%m{n} = memref.alloc() : memref<{size}xi8>" for n, size in enumerate(sizes)]
    steps += [f"memref.load %m{n}[%i] : memref<{size}xi8>" for _ in range(2) for n, size in enumerate(sizes)]
    module = mlopt.parse("\n".join(["func.func @f(%i: index) {", *steps, "return }"]))
    with pytest.raises(mlopt.DiagnosticError) as refusal:
        mlopt.run_passes(module, f"--plan-memory={options}")
    return [note.message for note in refusal.value.diagnostics[0].hints]


def test_the_ten_largest_buffers_at_the_peak_are_named():
    named = [f"live at the peak: {size} bytes of 'memref<{size}xi8>'" for size in range(12, 2, -1)]
    assert notes_over_the_limit(range(1, 13), "alignment=1 limit=77") == [*named, "and 2 more, of 3 bytes in all"]


def test_padding_counts_before_more_effort_is_offered():
    assert len(notes_over_the_limit([3, 3], "alignment=4 limit=6")) == 2


def test_a_ceiling_holds_each_arena_and_each_other_buffer():
    body = """%a = memref.alloc() : memref<3xi8>
      %b = memref.alloc() : memref<3xi8>
      memref.copy %a, %b : memref<3xi8> to memref<3xi8>
      %far = memref.alloc() : memref<20xi8, 1>
      %stack = memref.alloca() : memref<100xi8>
      %returned = memref.alloc() : memref<1000xi8>"""
    text = f"func.func @f(%n: index) -> memref<1000xi8> {{ {body} MORE return %returned : memref<1000xi8> }}"
    assert list(footprint_ceilings(mlopt.parse(text.replace("MORE", "")), 4).values()) == [8 + 20 + 100 + 1000]
    for more in "memref.alloc(%n) : memref<?xi8>", "call @f(%n) : (index) -> memref<1000xi8>":
        assert footprint_ceilings(mlopt.parse(text.replace("MORE", more)), 4) is None
