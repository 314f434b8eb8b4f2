"""What the shared analyses say of the buffers of small functions. Ops go by their `name` attributes."""

from itertools import product

import pytest

import mlopt
from mlopt.analysis.aliases import BufferFlow
from mlopt.analysis.live_ranges import LiveRanges
from mlopt.analysis.manager import Analyses
from mlopt.analysis.order import ProgramOrder
from mlopt.analysis.origins import BufferGroup, OriginAnalysis
from mlopt.analysis.readers import is_only_read
from mlopt.analysis.symbol_uses import hidden_symbols, references
from mlopt.dialects.func.ops import FuncOp

ARGUMENTS = "%a: !m, %b: !m, %slot: memref<!m>, %x: i8, %n: index, %c: i1"


def function_with(body):
    """The function, and its ops by name."""
    text = f"!m = memref<i8> func.func private @g(!m) -> !m  func.func @f({ARGUMENTS}) {{ {body} \n return }}"
    function = mlopt.parse(text, allow_unregistered=True).find_all(FuncOp)[1]
    return function, {op.attrs["name"].value: op for op in function.walk() if "name" in op.attrs}


def name_of(op):
    return op.attrs["name"].value if "name" in op.attrs else op.name


def test_points_nest_as_ops_do_and_a_value_exists_once_its_op_is_over():
    function, ops = function_with("""
      %before = arith.constant {name = "before"} 0 : i8
      %r = scf.if %c -> i8 {
        %inner = arith.addi %before, %x {name = "inner"} : i8
        scf.yield %inner : i8
      } else {
        scf.yield %x : i8
      } {name = "if"}""")
    order = ProgramOrder(function)
    for outer, inner in product(function.walk(), repeat=2):
        assert order.holds(outer, inner) == (inner in outer.walk())
    values = [function.body.entry.args[0], *(ops[name].results[0] for name in ("before", "inner", "if"))]
    positions = list(map(order.position, values))
    assert positions == sorted(set(positions))

    part = ProgramOrder(ops["if"])
    assert [part.position(value) < part.start[ops["if"]] for value in values] == [True, True, False, False]
    assert part.holds(function, ops["inner"])
    assert not part.holds(ops["if"], ops["before"])


ALLOC, FREE = '%m = memref.alloc() {name = "alloc"} : !m', 'memref.dealloc %m {name = "free"} : !m'
STORE, LOAD = 'memref.store %x, %m[] {name = "store"} : !m', 'memref.load %m[] {name = "load"} : !m'
VIEW, PAUSE = '%view = memref.cast %m {name = "view"} : !m to !m', "arith.constant true"
LOOP = 'scf.for %i = %n to %n step %n {{ {} scf.yield {{name = "end"}} }} {{name = "loop"}}'.format


@pytest.mark.parametrize(
    ("body", "needed", "held"),
    [
        (f"{ALLOC} {PAUSE}", "alloc alloc", "alloc func.return"),
        (f"{ALLOC} {VIEW} {STORE} {LOAD} {PAUSE} {FREE}", "store load", "alloc free"),
        (f"{ALLOC} {VIEW} {LOAD.replace('%m', '%view')} {FREE.replace('%m', '%view')}", "load load", "alloc free"),
        (f"{ALLOC} {PAUSE} {LOOP(f'{PAUSE} {LOAD}')} {FREE}", "loop end", "alloc free"),
        (LOOP(f"{ALLOC} {STORE} {LOAD} {FREE}"), "store load", "alloc free"),
        (f"{ALLOC} scf.if %c {{ {PAUSE} {LOAD} {FREE} }}", "load load", "alloc free"),
        (
            f'{ALLOC} "ext.any"() ({{ {LOAD} "ext.end"() : () -> () }}) : () -> () {FREE}',
            "ext.any ext.end",
            "alloc free",
        ),
        (
            f"{ALLOC} cf.br ^loop ^loop: {PAUSE} {LOAD} cf.cond_br %c, ^loop, ^done ^done: {FREE}",
            "arith.constant cf.cond_br",
            "alloc free",
        ),
        (f"cf.br ^loop ^loop: {ALLOC} {LOAD} {FREE} cf.cond_br %c, ^loop, ^done ^done:", "load load", "alloc free"),
    ],
)
def test_when_a_buffer_is_needed_and_when_it_is_held(body, needed, held):
    function, ops = function_with(body)
    ranges, buffer = LiveRanges(function, Analyses()), ops["alloc"].memref

    def ends(period):
        assert [time for time in range(20) if period.holds(time)] == list(range(period.first, period.last + 1))
        return " ".join(name_of(ranges.order.ops[time]) for time in period)

    assert (ends(ranges.needed(buffer)), ends(ranges.held(buffer))) == (needed, held)
    assert ends(ranges.held(buffer, escapes=True)) == "alloc func.return"
    assert ranges.is_freed(buffer) == ("free" in ops)
    assert not ranges.is_carried(buffer)


def test_which_buffers_are_one_allocation():
    function, ops = function_with("""
      %m = memref.alloc() {name = "m"} : !m
      %other = memref.alloca() {name = "other"} : !m
      %view = memref.cast %m {name = "view"} : !m to !m
      %same = arith.select %c, %m, %view {name = "same"} : !m
      %either = arith.select %c, %m, %other {name = "either"} : !m
      %mixed = arith.select %c, %other, %a {name = "mixed"} : !m
      %loaded = memref.load %slot[] {name = "loaded"} : memref<!m>
      %new = call @g(%m) {name = "new"} : (!m) -> !m""")
    values = {name: op.results[0] for name, op in ops.items()} | dict(zip("ab", function.body.entry.args, strict=False))
    origins = OriginAnalysis(BufferFlow(function, Analyses()), new={values["new"]})
    answers = {
        True: ["m view", "m same", "either either", "a a"],
        False: ["m other", "m a", "either a", "view mixed", "new m", "new a"],
        None: ["m either", "either mixed", "a b", "b mixed", "m loaded", "a loaded"],
    }
    for answer, pairs in answers.items():
        for first, second in ([values[name] for name in pair.split()] for pair in pairs):
            assert origins.same_allocation(first, second) is origins.same_allocation(second, first) is answer
            assert origins.may_alias(first, second) == (answer is not False)
    buffers = list(values.values())
    for first, second, sought in product(buffers, repeat=3):
        group = BufferGroup(origins, [first, second])
        assert group.may_alias(sought) == (origins.may_alias(first, sought) or origins.may_alias(second, sought))
        assert group.may_alias(first, skipping=0) == origins.may_alias(first, second)


def test_a_new_allocation_is_not_what_an_earlier_trip_handed_on():
    function, ops = function_with(f"""%last = scf.for %i = %n to %n step %n iter_args(%old = %a) -> !m {{
      {ALLOC} scf.yield %m : !m }} {{name = "loop"}}""")
    origins, new, loop = OriginAnalysis(BufferFlow(function, Analyses())), ops["alloc"].memref, ops["loop"]
    assert not origins.may_alias(new, loop.iter_args[0])
    assert not origins.may_alias(loop.iter_args[0], new)
    assert origins.may_alias(new, loop.results[0])


def test_each_result_of_a_wide_call_may_be_each_operand():
    types = "!m, !m, !m"
    function, ops = function_with(f"""{ALLOC} %f = "ext.function"() : () -> (({types}) -> ({types}))
      %r:3 = func.call_indirect %f(%a, %b, %m) {{name = "call"}} : ({types}) -> ({types})""")
    flow = BufferFlow(function, Analyses())
    assert all(flow.behind([result]) >= {*ops["call"].operands[1:]} for result in ops["call"].results)


@pytest.mark.parametrize(
    ("use", "only_reads"),
    [
        (LOAD, True),
        ("memref.copy %m, %a : !m to !m", True),
        (f"{VIEW} {LOAD.replace('%m', '%view')}", True),
        (f"{VIEW} {STORE.replace('%m', '%view')}", False),
        (FREE, False),
        ("memref.store %m, %slot[] : memref<!m>", False),
        ("%r = call @g(%m) : (!m) -> !m", False),
        ("cf.br ^next(%m : !m) ^next(%passed: !m):", False),
        ("scf.for %i = %n to %n step %n iter_args(%it = %m) -> !m { scf.yield %a : !m }", False),
    ],
)
def test_whether_a_buffer_is_only_read(use, only_reads):
    assert is_only_read(function_with(f"{ALLOC} {use}")[1]["alloc"].memref) == only_reads


def test_symbols_are_named_at_any_depth_of_an_attribute():
    attrs = 'a = [{b = @one}], c = distinct[0]<@two>, d = #ext.text<@three::@"and four">'
    _, ops = function_with(f'"ext.op"() <{{e = @five}}> {{name = "op", {attrs}}} : () -> ()')
    found = sorted((it.root, *it.nested) for it in references(ops["op"]))
    assert found == [("five",), ("one",), ("three", "and four"), ("two",)]


def test_a_nested_symbol_is_hidden_unless_a_path_from_outside_leads_to_it():
    module = mlopt.parse("""module {
      func.func nested @top()
      module @open { func.func private @own() func.func nested @reachable() }
      module @shut attributes {sym_visibility = "private"} { func.func nested @behind() }
    }""")
    assert [op.sym_name for op in hidden_symbols(module)] == ["top", "own", "reachable", "shut", "behind"]
    inner = [op for op in module.walk() if op.name == "builtin.module"][1]
    assert [op.sym_name for op in hidden_symbols(inner)] == ["own"]
