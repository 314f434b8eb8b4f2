"""What bufferization and deallocation say when they cannot go on: each message in full, and the line that it is at."""

import pytest

import mlopt

ONE_SHOT = "--one-shot-bufferize=bufferize-function-boundaries"
ARGUMENTS = "%t: !t, %u: !t, %m: memref<2xi8>, %far: memref<2xi8, 1>, %x: i8, %i: index, %c: i1, %mask: tensor<2xi1>"
UNSUPPORTED = "failed to legalize operation 'bufferization.{}' that was explicitly marked illegal".format

# For each case: a pass, the lines of a function's body, and the error and its notes.
CASES = {
    "pinned write destroys a tensor": (
        ONE_SHOT,
        [
            "%s = tensor.splat %x : !t",
            "%r = bufferization.materialize_in_destination %u in %s : (!t, !t) -> !t",
            "tensor.extract %s[%i] : !t",
        ],
        [
            "2: 'bufferization.materialize_in_destination' op not bufferizable under the given constraints: "
            "cannot avoid RaW conflict",
            "1: the tensor defined here",
            "2: would be overwritten here",
            "3: and is still read here",
        ],
    ),
    "loop yields a copy": (
        ONE_SHOT,
        [
            "%k = arith.constant dense<1> : !t",
            "%r = scf.for %j = %i to %i step %i iter_args(%a = %t) -> !t {",
            "%new = tensor.insert %x into %k[%j] : !t",
            "scf.yield %new : !t }",
        ],
        [
            "4: Yield operand #0 is not equivalent to the corresponding iter bbArg",
            "3: this op cannot work in place",
            "1: it would write to this tensor, which is read-only",
            "to let a loop yield a new buffer, pass the option allow-return-allocs-from-loops",
        ],
    ),
    "buffer that others may see": (
        ONE_SHOT,
        ["%v = bufferization.to_tensor %m : memref<2xi8> to !t", "tensor.extract %v[%i] : !t"],
        [
            "1: 'bufferization.to_tensor' op to_tensor ops without `restrict` are not supported by One-Shot Analysis",
            "add `restrict` if no other to_tensor exposes the same memory",
        ],
    ),
    "select by elements": (
        ONE_SHOT,
        ["%r = arith.select %mask, %t, %u : tensor<2xi1>, !t"],
        [
            "1: 'arith.select' op only i1 condition values are supported",
            "run --convert-elementwise-to-linalg first, to select element by element",
        ],
    ),
    "select between memory spaces": (
        ONE_SHOT,
        [
            "%v = bufferization.to_tensor %far restrict : memref<2xi8, 1> to !t",
            "%r = arith.select %c, %t, %v : !t",
        ],
        ["2: inconsistent memory space on true/false operands"],
    ),
    "tensors beside buffers": (
        ONE_SHOT,
        ["%r = linalg.softmax dimension(0) ins(%m : memref<2xi8>) outs(%t : !t) -> !t"],
        ["1: op does not have pure tensor semantics"],
    ),
    "op with no model": (
        ONE_SHOT,
        ["%r = arith.addi %t, %u : !t", "tensor.extract %r[%i] : !t"],
        [
            "1: op was not bufferized",
            "'arith.addi' has no bufferization: lower it first, or pass allow-unknown-ops to keep it on tensors",
        ],
    ),
    "unregistered op": (
        ONE_SHOT,
        ['"ext.unheard_of"(%t) : (!t) -> ()'],
        [
            "1: op was not bufferized",
            "'ext.unheard_of' has no bufferization: lower it first, or pass allow-unknown-ops to keep it on tensors",
            "to bufferize it in place, say what it reads and writes in a file for --declare-ops",
        ],
    ),
    "insertion that is filtered out": (
        "--one-shot-bufferize=dialect-filter=scf",
        [
            "%r = scf.forall (%j) in (1) shared_outs(%o = %t) -> !t { scf.forall.in_parallel {",
            "tensor.parallel_insert_slice %u into %o[0] [2] [1] : !t into !t } }",
        ],
        ["2: op was not bufferized"],
    ),
    "bitcast with no rank": (
        ONE_SHOT,
        ["%any = tensor.cast %t : !t to tensor<*xi8>", "%r = tensor.bitcast %any : tensor<*xi8> to tensor<2xui8>"],
        ["2: op was not bufferized", "run --prepare-bufferization to give the tensors a rank"],
    ),
    "custom call of dynamic size": (
        "--hlo-one-shot-bufferize",
        ['%r = "mhlo.custom_call"(%t) {call_target_name = "f"} : (!t) -> tensor<?xi8>'],
        ["1: 'mhlo.custom_call' op failed to bufferize op", "it may only take tensors, and return static tensors"],
    ),
    "reallocation": (
        "--ownership-based-buffer-deallocation",
        ["%r = memref.realloc %m : memref<2xi8> to memref<4xi8>"],
        [
            "1: memory free side-effect on MemRef value not supported!",
            "run --expand-realloc first, or use --buffer-deallocation-pipeline",
        ],
    ),
    "foreign branch": (
        "--ownership-based-buffer-deallocation",
        ['"ext.jump"() [^next] : () -> ()', "^next:"],
        ["1: only the branches of the cf dialect are supported"],
    ),
    "unknown effects": (
        "--ownership-based-buffer-deallocation",
        ['"ext.unheard_of"(%m) : (memref<2xi8>) -> ()'],
        ["1: ops with unknown memory side effects are not supported"],
    ),
    "stored buffer that is returned": (
        "--ownership-based-buffer-deallocation",
        [
            "return } func.func @g(%slot: memref<memref<i8>>) -> memref<i8> {",
            "%new = memref.alloc() : memref<i8>",
            "memref.store %new, %slot[] : memref<memref<i8>>",
            "return %new : memref<i8> } func.func @h() {",
        ],
        [
            "4: cannot return a buffer whose handle is also stored in memory",
            "the caller would free it too early; "
            "mark its allocation with bufferization.manual_deallocation to return a copy",
        ],
    ),
    "helper function in a function": (
        "func.func(bufferization-lower-deallocations)",
        ["bufferization.dealloc (%m, %m : memref<2xi8>, memref<2xi8>) if (%c, %c)"],
        [
            "1: library function required for generic lowering, "
            "but cannot be automatically inserted when operating on functions",
            f"1: {UNSUPPORTED('dealloc')}",
        ],
    ),
    "clone with gaps": (
        "--convert-bufferization-to-memref",
        [
            "%odd = memref.subview %m[1] [1] [2] : memref<2xi8> to !odd",
            "%r = bufferization.clone %odd : !odd to !odd",
        ],
        [f"2: {UNSUPPORTED('clone')}", "no new allocation has the layout of 'memref<1xi8, strided<[2], offset: 1>>'"],
    ),
}


@pytest.mark.parametrize(("flag", "body", "messages"), CASES.values(), ids=CASES)
def test_a_refusal_says_what_and_where(flag, body, messages):
    start = f"!t = tensor<2xi8> !odd = memref<1xi8, strided<[2], offset: 1>> func.func @f({ARGUMENTS}) {{"
    module = mlopt.parse("\n".join([start, *body, "return }"]), allow_unregistered=True)
    with pytest.raises(mlopt.DiagnosticError) as refusal:
        mlopt.run_passes(module, flag)
    said = [each for error in refusal.value.diagnostics for each in (error, *error.hints)]
    assert [f"{it.span.line - 1}: {it.message}" if it.span else it.message for it in said] == messages


def test_a_constant_outside_any_module_is_refused():
    module = mlopt.parse("func.func @f() { %k = arith.constant dense<1> : tensor<2xi8>  return }")
    function = module.walk()[1].clone()
    with pytest.raises(mlopt.DiagnosticError, match=r"error: failed to bufferize op(?s:.*) a constant needs a module"):
        mlopt.run_passes(function, "one-shot-bufferize")
