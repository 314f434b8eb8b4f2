"""A buffer pass that is nested under each function knows as much about callees as it does on the module."""

import pytest

import mlopt

PROGRAM = """
func.func private @branches(%m: memref<4xi32>, %c: i1) {
  cf.cond_br %c, ^next, ^last
^next:
  cf.br ^last
^last:
  memref.copy %m, %m : memref<4xi32> to memref<4xi32>
  return
}
func.func private @frees(%m: memref<4xi32>) {
  memref.dealloc %m : memref<4xi32>
  return
}
func.func @main(%n: index, %c: i1, %slot: memref<memref<4xi32>>) {
  scf.for %i = %n to %n step %n {
    %consumed = memref.alloc() {consumed} : memref<4xi32>
    func.call @passes_on(%consumed) : (memref<4xi32>) -> ()
  }
  %consumed = memref.alloc() {consumed} : memref<4xi32>
  call @frees(%consumed) : (memref<4xi32>) -> ()
  %stored = memref.alloc() {stored} : memref<4xi32>
  call @stores(%stored, %slot) : (memref<4xi32>, memref<memref<4xi32>>) -> ()
  %borrowed = memref.alloc() {borrowed} : memref<4xi32>
  call @branches(%borrowed, %c) : (memref<4xi32>, i1) -> ()
  %loaded = memref.load %slot[] : memref<memref<4xi32>>
  memref.copy %loaded, %loaded : memref<4xi32> to memref<4xi32>
  memref.dealloc %stored : memref<4xi32>
  return
}
func.func private @passes_on(%m: memref<4xi32>) {
  call @frees(%m) : (memref<4xi32>) -> ()
  return
}
func.func private @stores(%m: memref<4xi32>, %slot: memref<memref<4xi32>>) {
  memref.store %m, %slot[] : memref<memref<4xi32>>
  return
}
"""


def after(pipeline):
    module = mlopt.parse(PROGRAM)
    mlopt.run_passes(module, pipeline)
    return mlopt.to_text(module)


@pytest.mark.parametrize(
    "flag",
    [
        "promote-buffers-to-stack",
        "buffer-loop-hoisting",
        "optimize-allocation-liveness",
        "ownership-based-buffer-deallocation",
        "buffer-deallocation-pipeline",
        "buffer-deallocation",
        "plan-memory",
    ],
)
def test_nesting_changes_nothing(flag):
    assert after(f"func.func({flag})") == after(flag)


def test_only_a_borrowed_buffer_goes_on_the_stack():
    text = after("func.func(promote-buffers-to-stack)")
    assert text.count("memref.alloca()") == text.count("memref.alloca() {borrowed}") == 1


@pytest.mark.parametrize("pipeline", ["promote-buffers-to-stack", "func.func(promote-buffers-to-stack)"])
@pytest.mark.parametrize(
    ("use", "is_promoted"),
    [
        ("func.call_indirect %f(%m) : (memref<4xi32>) -> ()", False),
        ("func.call @may_free(%m, %c) : (memref<4xi32>, i1) -> ()", False),
        ("bufferization.dealloc (%m : memref<4xi32>) if (%c)", False),
        ("bufferization.dealloc (%m : memref<4xi32>) if (%false)", True),
    ],
)
def test_a_free_counts_if_it_may_run(pipeline, use, is_promoted):
    module = mlopt.parse(f"""
    func.func private @frees(%m: memref<4xi32>) {{
      memref.dealloc %m : memref<4xi32>
      return
    }}
    func.func private @may_free(%m: memref<4xi32>, %c: i1) {{
      bufferization.dealloc (%m : memref<4xi32>) if (%c)
      return
    }}
    func.func @main(%c: i1) {{
      %false = arith.constant false
      %f = func.constant @frees : (memref<4xi32>) -> ()
      %m = memref.alloc() : memref<4xi32>
      {use}
      return
    }}""")
    mlopt.run_passes(module, pipeline)
    assert ("memref.alloca" in mlopt.to_text(module)) == is_promoted
