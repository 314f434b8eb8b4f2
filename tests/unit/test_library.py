"""mlopt inside another program: threads, memory, copies and pickles."""

import copy
import gc
import pickle
import subprocess
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest

import mlopt
from mlopt.ir import F32, AffineDim, ArrayAttr, IntegerAttr, StringAttr, TupleType
from mlopt.limits import lifted_limits

PROGRAM = """
func.func @main(%x: tensor<3x77xf32> loc("x")) -> tensor<3x77xf32> {
  %c = arith.constant dense<1.625> : tensor<3x77xf32>
  %y = linalg.add ins(%x, %c : tensor<3x77xf32>, tensor<3x77xf32>) outs(%x : tensor<3x77xf32>) -> tensor<3x77xf32>
  return %y : tensor<3x77xf32>
}"""
ODDITIES = """
func.func @jump(%c: i1) {
  cf.br ^late
^early:
  "a.use"(%v) <{p = 1}> {a = dense_resource<blob> : tensor<1xi8>, b = dense_resource<blob> : tensor<i8>} : (i1) -> ()
  return
^late:
  %v = arith.xori %c, %c : i1
  cf.cond_br %v, ^early, ^late
}
{-# dialect_resources: {builtin: {blob: "0x0100000007"}}, external_resources: {tool: {key: true}} #-}"""
COPIERS = [copy.deepcopy, lambda it: pickle.loads(pickle.dumps(it)), lambda it: pickle.loads(pickle.dumps(it, 0))]


@pytest.fixture
def default_recursion_limit():
    before = sys.getrecursionlimit()
    sys.setrecursionlimit(1000)
    yield
    sys.setrecursionlimit(before)


def test_threads_that_start_together_load_dialects_and_passes_whole():
    script = f"""
import sys, mlopt
from concurrent.futures import ThreadPoolExecutor
sys.setswitchinterval(1e-5)
def work(_):
    module = mlopt.parse({PROGRAM!r})
    mlopt.run_passes(module, "bufferize-pipeline", "convert-linalg-to-loops", "canonicalize")
    return mlopt.to_text(module)
assert set(ThreadPoolExecutor(6).map(work, range(6))) == {{work(0)}}
"""
    subprocess.run([sys.executable, "-c", script], check=True, timeout=120)


def test_threads_intern_one_complete_object():
    def work(_):
        made = [StringAttr(f"shared {number}") for number in range(3000)]
        assert all(attr.value for attr in made)
        return made

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        first, *others = ThreadPoolExecutor(4).map(work, range(4))
    finally:
        sys.setswitchinterval(interval)
    assert others == [first] * 3


@pytest.mark.usefixtures("default_recursion_limit")
def test_overlapping_calls_keep_the_recursion_limit_but_let_the_collector_run():
    with lifted_limits:
        ThreadPoolExecutor(1).submit(mlopt.parse, "").result()
        assert sys.getrecursionlimit() > 1000
        assert gc.isenabled()
    assert sys.getrecursionlimit() == 1000


def test_a_dropped_module_is_freed_with_its_types_attributes_and_source():
    module = mlopt.parse(PROGRAM)
    constant = module.walk()[2]
    held = [weakref.ref(it) for it in (module, constant.value, constant.result.type, constant.loc.source)]
    mlopt.run_passes(module, "linalg-generalize-named-ops", "bufferize-pipeline")
    mlopt.execute(module, "main", [[[0.0] * 77] * 3])
    mlopt.to_text(module)
    del module, constant
    gc.collect()
    assert [ref() for ref in held] == [None] * 4


@pytest.mark.usefixtures("default_recursion_limit")
@pytest.mark.parametrize("copier", COPIERS)
def test_a_copy_of_a_type_or_attribute_is_the_same_object(copier):
    deep_type, deep_attr, long_sum = F32, IntegerAttr(1), AffineDim(0)
    for position in range(1, 900):
        deep_type, deep_attr = TupleType((deep_type, deep_type)), ArrayAttr((deep_attr,))
        long_sum += AffineDim(position)
    assert all(copier(it) is it for it in (F32, IntegerAttr(-1), deep_type, deep_attr, long_sum))


@pytest.mark.parametrize("copier", COPIERS)
def test_a_copy_of_a_module_is_exact_and_independent(copier):
    module = mlopt.parse(PROGRAM + ODDITIES, allow_unregistered=True)
    mlopt.run_passes(module, "one-shot-bufferize{allow-unknown-ops}")
    options = mlopt.PrintOptions(debuginfo=True)
    text, op = mlopt.to_text(module, options), module.find_all(mlopt.op_class("arith.xori"))[0]
    result, twin = copier((op.results[0], module))
    assert mlopt.to_text(twin, options) == text
    assert result is twin.find_all(type(op))[0].results[0]

    def use_orders(root):
        ops = root.walk()
        return [[ops.index(user) for user in op.users if user in ops] for op in ops]

    assert use_orders(twin) == use_orders(module)
    mlopt.run_passes(twin, "convert-linalg-to-loops")
    assert mlopt.to_text(module, options) == text != mlopt.to_text(twin, options)


@pytest.mark.usefixtures("default_recursion_limit")
@pytest.mark.parametrize("copier", COPIERS[:2])
def test_long_and_deep_modules_copy_without_recursion(copier):
    chain = "".join(f"%v{n + 1} = arith.xori %v{n}, %v{n} : i1\n" for n in range(1500))
    module = mlopt.parse(f"func.func @f(%v0: i1) {{ {'scf.if %v0 {' * 190} {chain} {'}' * 190} return }}")
    assert mlopt.to_text(copier(module)) == mlopt.to_text(module)


def test_a_pickle_loads_in_a_process_that_has_no_dialect_yet():
    module = mlopt.parse(PROGRAM)
    script = "import pickle, sys; it = pickle.load(sys.stdin.buffer); import mlopt; print(end=mlopt.to_text(it))"
    printed = subprocess.check_output([sys.executable, "-c", script], input=pickle.dumps(module))
    assert printed.decode() == mlopt.to_text(module)
