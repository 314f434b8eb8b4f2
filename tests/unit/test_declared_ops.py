"""`--declare-ops`: the file, and what becomes of its ops."""

import pickle
from itertools import count

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mlopt
from mlopt.plugin.semantics import Buffer, Machine, computed, semantics

FILE = """\
# é
[ext.add]
reads = [0, 1]
writes = [2]
shares = [{ result = 0, operand = 2 }]

["ext.bump"]
reads = "all"
writes = [0]
shares = { result = 0, operand = 0 }

[ext.bump.and_copy]
reads = [0]
writes = [0]
shares = [
  { result = 1, operand = 0 },
]

[ext.twice]
reads = [0]

[ext.same]
shares = [{ result = 0, operand = 0 }]

[ext.send]
reads = [0]
"""
T = "tensor<4xf32>"
_serial = count()


@pytest.fixture(scope="module", autouse=True)
def declared(tmp_path_factory):
    """Saved as Notepad saves it. The ops get a meaning, on tensors and on buffers, so that programs can be run."""
    path = tmp_path_factory.mktemp("ops") / "ext.toml"
    path.write_bytes(FILE.replace("\n", "\r\n").strip().encode("utf-8-sig"))
    mlopt.declare_ops(path)
    ops = [mlopt.op_class(f"ext.{name}") for name in ("add", "bump", "bump.and_copy", "twice", "same")]

    @semantics
    def meaning(op: ops[0] | ops[1] | ops[2] | ops[3] | ops[4], run: Machine):
        held = run.all(op.operands)
        on_buffers = isinstance(held[0], Buffer)

        def read(index):
            return held[index].read() if on_buffers else held[index]

        def write(index, data):
            return (held[index].write(..., data), held[index])[1] if on_buffers else data

        def new(data):
            return run.memory.holding("heap", op.results[0].type, data) if on_buffers else data

        if op.name == "ext.same":
            return held[0]
        first = read(0)
        if op.name == "ext.add":
            return write(2, computed(first.array + read(1).array[::-1], [first, read(1)]))
        if op.name == "ext.twice":
            return new(computed(first.array * 2, [first]))
        bumped = computed(first.array + 1, [first])
        return write(0, bumped) if op.name == "ext.bump" else [new(first), write(0, bumped)]

    return path


def bufferized(body, *passes):
    module = mlopt.parse(f"func.func @main(%t: {T}, %x: f32) {{\n{body}\nreturn }}")
    mlopt.run_passes(module, *passes or ["bufferize-pipeline"])
    return mlopt.to_text(module)


STEPS = {"add": (3, 1), "bump": (1, 1), "bump.and_copy": (1, 2), "twice": (1, 1), "same": (1, 1)}


@st.composite
def programs(draw):
    def block(values, depth):
        lines = []
        for _ in range(draw(st.integers(1, 4))):
            name = f"%v{next(_serial)}"
            kind = draw(st.sampled_from([*STEPS, *["for", "if"] * (depth < 2)]))
            operands, results = STEPS.get(kind, (1, 1))
            picked = ", ".join(draw(st.sampled_from(values)) for _ in range(operands))
            if kind == "for":
                body = block([*values, f"{name}_arg"], depth + 1)
                header = f"scf.for {name}_i = %c0 to %c2 step %c1 iter_args({name}_arg = {picked}) -> {T}"
                lines.append(f"{name}:1 = {header} {{\n{body}\n}}")
            elif kind == "if":
                lines.append(f"{name}:1 = scf.if %p -> {T} {{\n{block(values, 2)}\n}} else {{\n{block(values, 2)}\n}}")
            else:
                signature = f"({', '.join([T] * operands)}) -> ({', '.join([T] * results)})"
                lines.append(f'{name}:{results} = "ext.{kind}"({picked}) : {signature}')
            values = [*values, *(f"{name}#{index}" for index in range(results))]
        last = (
            f"scf.yield {values[-1]} : {T}"
            if depth
            else f"return {values[-1]}, {draw(st.sampled_from(values))} : {T}, {T}"
        )
        return "\n".join([*lines, last])

    constants = "".join(f"%c{n} = arith.constant {n} : index\n" for n in range(3))
    constants += f"%k = arith.constant dense<[1., 2., 4., 8.]> : {T}\n"
    return f"func.func @main(%t: {T}, %p: i1) -> ({T}, {T}) {{\n{constants}{block(['%t', '%k'], 0)}\n}}"


@settings(max_examples=20)
@given(programs())
def test_random_programs_keep_their_meaning_and_the_output_reads_back(text):
    module = mlopt.parse(text)
    inputs = [[np.float32([3, 5, 7, 11]), choice] for choice in (True, False)]
    expected = [mlopt.execute(module, "main", each) for each in inputs]
    mlopt.run_passes(module, "bufferize-pipeline", "plan-memory")
    module = mlopt.parse(mlopt.to_text(module))
    assert np.array_equal([mlopt.execute(module, "main", each) for each in inputs], expected)


def test_an_op_works_in_place_unless_the_old_tensor_is_needed():
    chain = f"""%new = "ext.twice"(%t) : ({T}) -> {T}
        %a = "ext.bump"(%new, %x) : ({T}, f32) -> {T}
        "ext.send"(%a) : ({T}) -> ()"""
    assert "memref.copy" not in (text := bufferized(chain))
    assert '"ext.bump"(%0, %arg1) : (memref<4xf32>, f32) -> ()\n    "ext.send"(%0)' in text
    assert "memref.dealloc %0" in text
    assert bufferized(f'{chain}\n"ext.send"(%new) : ({T}) -> ()').count("memref.copy") == 1


def test_an_op_keeps_its_properties_attributes_and_regions():
    region = '({\n      "ext.send"(%arg1) : (f32) -> ()\n    })'
    op = '"ext.send"(%arg0) <{a = 1 : i64}> ' + region + " {b, operandSegmentSizes = array<i32: 1>}"
    text = bufferized(op.replace("%arg0", "%t").replace("%arg1", "%x") + f" : ({T}) -> ()")
    assert op in text
    assert mlopt.to_text(pickle.loads(pickle.dumps(mlopt.parse(text)))) == text


@pytest.mark.parametrize(
    ("op", "line", "message"),
    [
        (f'"ext.add"(%t, %t) : ({T}, {T}) -> {T}', 4, "has no operand 2: it has 2"),
        (f'"ext.add"(%t, %t, %t) : ({T}, {T}, {T}) -> ()', 5, "has no result 0"),
        (f'"ext.bump"(%x, %t) : (f32, {T}) -> {T}', 9, "has a 'f32' as operand 0, which has no buffer"),
        (f'"ext.bump.and_copy"(%t) : ({T}) -> {T}', 15, "has no result 1"),
        (f'"ext.send"(%t, %t) : ({T}, {T}) -> ()', 25, "as operand 1, which no key lists"),
        (f'"ext.same"(%t) : ({T}) -> memref<4xf32>', 23, "cannot share between a tensor and a buffer"),
    ],
)
def test_a_declaration_that_does_not_fit_an_op_is_an_error_at_its_line(declared, op, line, message):
    with pytest.raises(mlopt.DiagnosticError, match=message) as raised:
        bufferized(op)
    assert str(raised.value).startswith(f"{declared}:{line}:1: error")
    assert "<string>:2:1: note: the op is here" in str(raised.value)


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ("[a.b]\nreads = [0\nwrites = []", 3, "invalid TOML"),
        ("[a.b]\nreads = [0,", 2, "invalid TOML"),
        ("[a.b]\n\n[a.b]", 3, "twice"),
        ("[a.b]\nreads = []\nreads = []\n", 3, "invalid TOML"),
        ('[a.b]\n["a.b"]', 2, "'a.b' is declared twice"),
        ("[a.b]\n[ext.add]", 2, "'ext.add' is declared twice"),
        ("[a.b]\nreads = [\n0,\n]\n  write = [0]", 5, "unknown key 'write'.*did you mean 'writes'"),
        ("[a.b]\nshare = { result = 0, operand = 0 }", 2, "did you mean 'shares'"),
        ("[a.b]\nshares = [{ result = 0, operands = 0 }]", 2, "did you mean 'operand'"),
        ("[a.b]\nreads = 0", 2, "must list operands"),
        ("[a.b]\nreads = [true]", 2, "must list operands"),
        ("[a.b]\nwrites = [-1]", 2, "must list operands"),
        ("[a.b]\nwrites = [1, 1]", 2, "lists an operand twice"),
        ("[a.b]\nshares = [0]", 2, "must list pairs"),
        ("[a.b]\nshares = [{result = 0, operand = 0}, {result = 0, operand = 1}]", 2, "lists result 0 twice"),
        ("[a.b]\n[linalg.add]", 2, "already an op called 'linalg.add'"),
        ("[bufferization.to_memref]", 1, "already an op"),
        ("# ops\nreads = [0]", 2, "full name of an op"),
        ("[a.b]\n[add]\nreads = [0]", 2, "full name of an op"),
        ("# ops\n[[op]]\nname = 'a.b'", 2, "full name of an op"),
    ],
)
def test_a_slip_in_the_file_is_an_error_at_its_line_and_declares_nothing(tmp_path, text, line, message):
    (path := tmp_path / "slip.toml").write_text(text)
    with pytest.raises(mlopt.DiagnosticError, match=f"(?s){message}") as raised:
        mlopt.declare_ops(path)
    assert raised.value.diagnostics[0].span.line == line
    with pytest.raises(mlopt.DiagnosticError, match="--declare-ops"):
        mlopt.parse('"a.b"() : () -> ()')


def test_reading_a_file_again_updates_its_ops(tmp_path):
    op, path = f'"again.op"(%t) : ({T}) -> ()\n"ext.send"(%t) : ({T}) -> ()', tmp_path / "again.toml"
    for writes, copies in (([], 0), ([0], 1)):
        path.write_text(f"[again.op]\nreads = [0]\nwrites = {writes}")
        mlopt.declare_ops(path)
        assert bufferized(op).count("memref.copy") == copies


@pytest.mark.parametrize("block", [f'^bb0(%a: {T}): "other.end"() : () -> ()', f'"other.end"(%t) : ({T}) -> ()'])
def test_tensors_in_a_region_are_refused(block):
    text = f'func.func @f(%t: {T}) {{ "ext.send"(%t) ({{ {block} }}) : ({T}) -> ()\nreturn }}'
    with pytest.raises(mlopt.DiagnosticError, match=r"op passes tensors to or from a region(?s:.*) write a plug-in"):
        mlopt.run_passes(mlopt.parse(text, allow_unregistered=True), "one-shot-bufferize")


def test_a_result_that_shares_without_a_write_may_be_any_view():
    text = bufferized(f'%r = "ext.same"(%t) : ({T}) -> {T}  "ext.send"(%r) : ({T}) -> ()')
    assert '"ext.same"(%arg0) : (memref<4xf32>) -> memref<4xf32, strided<[?], offset: ?>>' in text


def test_an_unknown_op_that_stops_bufferization_points_to_the_flag():
    module = mlopt.parse(f'func.func @f(%t: {T}) {{ "other.op"(%t) : ({T}) -> ()\nreturn }}', allow_unregistered=True)
    with pytest.raises(mlopt.DiagnosticError, match="--declare-ops"):
        mlopt.run_passes(module, "one-shot-bufferize")
