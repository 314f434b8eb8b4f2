"""The reason for a copy is data on the op."""

import copy
import pickle

import pytest

import mlopt
from mlopt.dialects.func import ops as func
from mlopt.dialects.memref import ops as memref
from mlopt.ir import Location
from mlopt.passes.pipeline import parse_pipeline

OVERWRITES_WHAT_IT_RETURNS = """
func.func @f(%t: tensor<4xf32>, %x: f32, %i: index) -> (tensor<4xf32>, tensor<4xf32>) {
  %u = tensor.insert %x into %t[%i] : tensor<4xf32>
  return %t, %u : tensor<4xf32>, tensor<4xf32>
}"""

LOOP = """
func.func @f(%t: tensor<4xf32>, %x: f32, %n: index) {
  scf.for %i = %n to %n step %n {
    %old = tensor.extract %t[%i] : tensor<4xf32>
    %u = tensor.insert %x into %t[%i] : tensor<4xf32>
  }
  return
}"""


def the_copy(module):
    (op,) = module.find_all(memref.CopyOp)
    return op


def bufferized(module, *then):
    mlopt.run_passes(module, "--one-shot-bufferize=bufferize-function-boundaries", *then)
    return module


@pytest.mark.parametrize("duplicate", [lambda op: op.clone(), copy.deepcopy, lambda op: pickle.loads(pickle.dumps(op))])
def test_it_survives_later_passes_and_duplication(duplicate):
    module = duplicate(bufferized(mlopt.parse(OVERWRITES_WHAT_IT_RETURNS), "canonicalize", "cse"))
    reason = the_copy(module).copy_reason
    assert reason.why == "a write would destroy a tensor that is also returned"
    assert [(role, loc.span.line) for role, loc in reason.witnesses] == [("defined", 2), ("written", 3), ("read", 4)]


def test_it_is_in_neither_the_text_nor_the_location():
    module = bufferized(mlopt.parse(OVERWRITES_WHAT_IT_RETURNS))
    assert type(the_copy(module).loc) is Location
    text = mlopt.to_text(module)
    the_copy(module).copy_reason = None
    assert mlopt.to_text(module) == text


def test_it_survives_the_lowering_of_a_clone():
    module = mlopt.parse("func.func @f(%m: memref<4xf32>) -> memref<4xf32> { return %m : memref<4xf32> }")
    mlopt.run_passes(module, "buffer-deallocation-pipeline", "convert-bufferization-to-memref")
    assert the_copy(module).copy_reason.why.startswith("the caller frees what a function returns")


def test_it_follows_the_order_of_the_ops_and_not_of_the_text():
    module = mlopt.parse(LOOP)
    (read,) = (op for op in module.walk() if op.name == "tensor.extract")
    read.loc = read.enclosing(func.FuncOp).returns[0].loc
    reason = the_copy(bufferized(module)).copy_reason
    assert reason.why == "a write in a loop would destroy a tensor that the next trip reads"
    assert [(role, loc.span.line) for role, loc in reason.witnesses] == [("defined", 2), ("written", 5), ("read", 7)]


ARGUMENTS = """%t: !t, %u: !t, %kept: !t {bufferization.writable = false}, %m: memref<4xf32>, %x: f32, %i: index,
    %grid: tensor<4x4xf32>, %shape: tensor<1xindex>"""
BOUNDARIES = "--one-shot-bufferize=bufferize-function-boundaries"
INSERT = "%new = tensor.insert %x into {}[%i] : !t  tensor.extract %new[%i] : !t".format
IN_PARALLEL = "%r = scf.forall (%j) in (2) shared_outs(%o = %t) -> !t {{ {} scf.forall.in_parallel {{ {} }} }}".format
SWAP_HALVES = IN_PARALLEL(
    "%low = tensor.extract_slice %o[0] [2] [1] : !t to !half  %high = tensor.extract_slice %o[2] [2] [1] : !t to !half",
    """tensor.parallel_insert_slice %low into %o[2] [2] [1] : !half into !t
    tensor.parallel_insert_slice %high into %o[0] [2] [1] : !half into !t""",
).replace("in (2)", "in (1)")
CORNER = "%corner = tensor.extract_slice %grid[0, 0] [2, 2] [1, 1] : tensor<4x4xf32> to tensor<2x2xf32>"


def reasons(body, *passes):
    text = f"!t = tensor<4xf32> !half = tensor<2xf32> func.func @f({ARGUMENTS}) {{ {body} \n return }}"
    mlopt.run_passes(module := mlopt.parse(text), *passes)
    return [op.copy_reason for op in module.walk() if op.name in ("memref.copy", "bufferization.clone")]


@pytest.mark.parametrize(
    ("body", "why", "remedy", "roles"),
    [
        (
            INSERT("%t") + " tensor.extract %t[%i] : !t",
            "a write would destroy a tensor that is read later",
            "move the read",
            "defined written read",
        ),
        (
            "%s = tensor.splat %x : !t " + INSERT("%s") + " tensor.extract %s[%i] : !t",
            "a filled tensor is written to while it is still needed",
            "fill a new tensor",
            "defined written read",
        ),
        (
            "%r = linalg.matvec ins(%grid, %t : tensor<4x4xf32>, !t) outs(%t : !t) -> !t",
            "an op would overwrite a tensor that it also reads through another operand",
            "give the op a destination",
            "defined written read",
        ),
        (
            "scf.for %j = %i to %i step %i { " + INSERT("%t") + " }",
            "a write in a loop would destroy a tensor that the next trip reads",
            "carry the tensor",
            "defined written read",
        ),
        (
            "%c = arith.constant dense<1.0> : !t " + INSERT("%c"),
            "a constant is written to",
            "start from a tensor.empty",
            "defined written",
        ),
        (
            "%view = bufferization.to_tensor %m restrict : memref<4xf32> to !t " + INSERT("%view"),
            "a tensor that stands for a read-only buffer is written to",
            "mark the bufferization.to_tensor",
            "defined written",
        ),
        (INSERT("%kept"), "a function argument that is not writable is written to", "donate", "defined written"),
        (
            "scf.forall (%j) in (2) { " + INSERT("%t") + " }",
            "all iterations of a parallel loop would write to one buffer",
            "write to a slice",
            "written",
        ),
        (
            "%copy = bufferization.alloc_tensor() copy(%t) : !t  tensor.extract %copy[%i] : !t",
            "bufferization.alloc_tensor asks for it",
            "",
            "",
        ),
        (
            "%r = tensor.insert_slice %t into %grid[0, 0] [1, 4] [1, 1] : !t into tensor<4x4xf32>",
            "the source of tensor.insert_slice was not computed in place",
            "compute the source in a tensor.extract_slice of the same part of the destination",
            "",
        ),
        (
            "%r = bufferization.materialize_in_destination %u in %t : (!t, !t) -> !t",
            "the source of bufferization.materialize_in_destination was not computed in place",
            "compute the source with the destination",
            "",
        ),
        (SWAP_HALVES, "the source of tensor.parallel_insert_slice may be overwritten before it is read", "", ""),
        (
            CORNER + " %flat = tensor.collapse_shape %corner [[0, 1]] : tensor<2x2xf32> into !t",
            "a reshape needs",
            "",
            "",
        ),
        (
            CORNER + ' %flat = "mhlo.dynamic_reshape"(%corner, %shape) : (tensor<2x2xf32>, tensor<1xindex>) -> !t',
            "a reshape needs",
            "",
            "",
        ),
        (
            CORNER + ' %r = "mhlo.custom_call"(%corner) {call_target_name = "f"} : (tensor<2x2xf32>) -> !t',
            "a custom call needs",
            "",
            "",
        ),
        (
            "%r = gml_st.loop (%j) = (%i) to (%i) step (%i) outs (%a = %t: !t) { gml_st.yield %u : !t }",
            "gml_st.yield updates an output",
            "",
            "",
        ),
        (
            """%r:2 = gml_st.loop (%j) = (%i) to (%i) step (%i) outs (%a = %t: !t, %b = %u: !t) {
              gml_st.yield %b, %a : !t, !t }""",
            "an output of gml_st.loop would be overwritten before the yield has read it",
            "",
            "",
        ),
        (
            CORNER + " %flat = tensor.reshape %corner(%shape) : (tensor<2x2xf32>, tensor<1xindex>) -> !t",
            "a reshape needs",
            "",
            "",
        ),
    ],
)
def test_each_cause_has_its_own_words(body, why, remedy, roles):
    reason = reasons(body, BOUNDARIES)[0]
    assert reason.why.startswith(why)
    assert (reason.remedy or "").startswith(remedy)
    assert [role for role, _ in reason.witnesses] == roles.split()


def test_an_option_that_causes_a_copy_is_named():
    (argument,) = reasons(INSERT("%t"), "--one-shot-bufferize")
    assert argument.options == ("bufferize-function-boundaries",)
    _, source, *_ = unanalysed = reasons(SWAP_HALVES, f"{BOUNDARIES} copy-before-write")
    assert unanalysed[0][:2] == (
        "without an analysis, every write goes to a new buffer",
        "use --bufferize-pipeline, or --one-shot-bufferize without copy-before-write",
    )
    assert source.why == "an earlier insertion of this iteration overwrites the source"


def test_a_clone_for_a_static_owner_names_the_pipeline_that_needs_none():
    body = """%c = arith.constant true
      cf.cond_br %c, ^new, ^join(%m : memref<4xf32>)
    ^new:
      %new = memref.alloc() : memref<4xf32>
      cf.br ^join(%new : memref<4xf32>)
    ^join(%either: memref<4xf32>):"""
    assert {reason[:2] for reason in reasons(body, "--buffer-deallocation")} == {
        (
            "--buffer-deallocation gives a value that may be one of several buffers its own",
            "use --buffer-deallocation-pipeline, which passes ownership along instead",
        )
    }


FILLED = "%e = tensor.empty() : !t  %s = linalg.fill ins(%x : f32) outs(%e : !t) -> !t"
INTO_GRID = "%r = tensor.insert_slice %s into %grid[0, 0] [1, 4] [1, 1] : !t into tensor<4x4xf32>"


@pytest.mark.parametrize(
    ("body", "since", "remedy"),
    [
        (INTO_GRID.replace("%s", "%t"), "the source is an argument", "have the caller pass"),
        (f"%s = arith.constant dense<1.0> : !t {INTO_GRID}", "the source is a constant", None),
        (f"{FILLED} scf.execute_region {{ {INTO_GRID} scf.yield }}", "the source is a constant", None),
        (
            f"{FILLED} %r = tensor.concat dim(0) %s, %s : (!t, !t) -> tensor<8xf32>",
            "the source already lies in another part",
            "let the ops that use the result",
        ),
        (
            f"%c = arith.constant dense<1.0> : tensor<5xf32> %s = tensor.extract_slice %c[1] [4] [1] : tensor<5xf32> to !t {INTO_GRID}",  # noqa: E501
            "the source is a view",
            None,
        ),
        (f"{FILLED} {INTO_GRID} {INSERT('%s')}", "the source is used after the copy", "let later ops read"),
    ],
)
def test_a_copy_that_building_in_place_leaves_says_why(body, since, remedy):
    (reason,) = reasons(body, BOUNDARIES, "--build-in-place")
    assert reason.cure == "build-in-place"
    assert reason.declined.startswith(since)
    assert reason.remedy.startswith(remedy) if remedy else reason.remedy is None


def test_a_pipeline_counts_the_passes_that_its_steps_cover():
    assert "choose-destinations" not in parse_pipeline("builtin.module(cse,canonicalize)").flags
    assert {"cse", "choose-destinations"} <= parse_pipeline("builtin.module(cse,prepare-for-c)").flags
