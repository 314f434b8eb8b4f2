"""Which ops the in-place analysis gives a copy: in each program, just those on the lines that say so."""

import pytest

import mlopt

ARGUMENTS = """%t: !t, %u: !t, %any: !any, %grid: !grid, %h: !half, %v: vector<4xi8>, %mask: vector<4xi1>,
    %x: i8, %i: index, %n: index, %c: i1"""
PROLOGUE = f"""!t = tensor<4xi8> !half = tensor<2xi8> !any = tensor<?xi8> !grid = tensor<2x4xi8> !m = memref<4xi8>
  func.func @f({ARGUMENTS}) {{
  %c0 = arith.constant 0 : index  %c1 = arith.constant 1 : index  %c2 = arith.constant 2 : index
"""


def write(tensor, result="%new", type="!t", at="%i"):
    return f"{result} = tensor.insert %x into {tensor}[{at}] : {type}"


def read(tensor, type="!t", at="%i"):
    return f"tensor.extract {tensor}[{at}] : {type}"


def check(body, options="", after=""):
    lines = f"{PROLOGUE}{body}\nreturn }}\n{after}".splitlines()
    module = mlopt.parse("\n".join(lines), allow_unregistered=True)
    always = "test-analysis-only bufferize-function-boundaries allow-return-allocs-from-loops allow-unknown-ops"
    mlopt.run_passes(module, f"one-shot-bufferize{{{always} {options}}}")
    copiers = [op for op in module.walk() if '"false"' in str(op.attrs.get("__inplace_operands_attr__"))]
    assert [lines[op.loc.span.line - 1] for op in copiers] == [line for line in lines if line.endswith("// copies")]


def cases(table):
    return pytest.mark.parametrize("body", table.values(), ids=table)


MADE = "%s = tensor.splat %x : !t"
FOR = "scf.for %j = %c0 to %n step %c1"


@cases(
    {
        "read in the other branch": f"""
            scf.if %c {{ {write("%t")} }} else {{ {read("%t")} }}""",
        "read in the other branch of a later trip": f"""
            {FOR} {{ scf.if %c {{ {read("%t")} }} else {{
            {write("%t")} // copies
            }} }}""",
        "defined anew in each trip": f"""
            {FOR} {{ {MADE} scf.if %c {{ {read("%s")} }} {write("%s")} }}""",
        "write after the loop that reads": f"""
            {FOR} {{ {read("%t")} }} {write("%t")}""",
        "read in the second region of a while loop": f"""
            scf.while : () -> () {{
            %new = linalg.fill ins(%x : i8) outs(%t : !t) -> !t // copies
            scf.condition(%c) }} do {{ {read("%t")} scf.yield }}""",
        "nothing to lose in an empty tensor": f"""
            %e = tensor.empty() : !t {write("%e")} {read("%e")}""",
        "only the size is read": f"""
            {write("%t")} tensor.dim %t, %c0 : !t""",
        "a view that nobody reads": f"""
            {write("%t")} %part = tensor.extract_slice %t[0] [2] [1] : !t to !half""",
        "either of two tensors is written": f"""
            %either = arith.select %c, %t, %u : !t // copies
            {write("%either")} {read("%u")}""",
        "the read is of either of two tensors": f"""
            %e = tensor.empty() : !t
            %either = arith.select %c, %e, %t : !t // copies
            {write("%t")} {read("%either")}""",
        "elementwise on an earlier state": """
            %cast = tensor.cast %t : !t to !any
            %r = linalg.add ins(%t, %t : !t, !t) outs(%cast : !any) -> !any""",
        "elementwise on a shifted view": """
            %high = tensor.extract_slice %t[1] [2] [1] : !t to !half // copies
            %low = tensor.extract_slice %t[0] [2] [1] : !t to !half
            %r = linalg.add ins(%high, %high : !half, !half) outs(%low : !half) -> !half""",
        "an op with no model may write": f"""
            "ext.op"(%t) : (!t) -> () // copies
            {read("%t")}""",
        "its result may be read-only": f"""
            %r = "ext.op"() : () -> !t
            {write("%r")} // copies""",
        "the elements of a broadcast overlap": f"""
            %shape = tensor.from_elements %n : tensor<1xindex>
            %r = "mhlo.dynamic_broadcast_in_dim"(%t, %shape) {{broadcast_dimensions = dense<0> : tensor<1xi64>}}
                : (!t, tensor<1xindex>) -> !any
            {write("%r", type="!any")} // copies""",
        "a tiled loop gives back its output": f"""
            %e = tensor.empty() : !t
            %r = gml_st.loop (%j) = (%c0) to (%n) step (%c1) outs (%a = %e: !t) {{ gml_st.yield %a : !t }} // copies
            %again = linalg.fill ins(%x : i8) outs(%e : !t) -> !t
            {read("%r")}""",
        "a memref is read after the write": f"""
            %m = bufferization.to_buffer %t read_only : !t to !m // copies
            {write("%t")} memref.load %m[%i] : !m""",
        "a memref is read before the write": f"""
            %m = bufferization.to_buffer %t read_only : !t to !m
            memref.load %m[%i] : !m {write("%t")}""",
        "a memref is read in the next trip": f"""
            %e = tensor.empty() : !t
            %m = bufferization.to_buffer %e read_only : !t to !m // copies
            {FOR} {{ memref.load %m[%i] : !m {write("%e")} }}""",
        "a memref goes out of sight": f"""
            %r = scf.execute_region -> !m {{
            %m = bufferization.to_buffer %t read_only : !t to !m // copies
            scf.yield %m : !m }} {write("%t")}""",
        "a memref may be written": f"""
            %m = bufferization.to_buffer %t : !t to !m // copies
            {read("%t")}""",
        "freeing a tensor does not read it": f"""
            {write("%t")} bufferization.dealloc_tensor %t : !t""",
    }
)
def test_order_and_aliases(body):
    check(body)


@pytest.mark.parametrize("small_region", [32, 1])
@cases(
    {
        "the next trip reads": f"""
            {MADE} cf.br ^head
            ^head: {read("%s")} cf.br ^body
            ^body: cf.br ^latch
            ^latch: %new = linalg.fill ins(%x : i8) outs(%s : !t) -> !t // copies
            cf.cond_br %c, ^head, ^done
            ^done:""",
        "the next trip defines it anew": f"""
            cf.br ^head
            ^head: {MADE} cf.br ^body
            ^body: {read("%s")} cf.br ^latch
            ^latch: {write("%s")} cf.cond_br %c, ^head, ^done
            ^done:""",
        "an inner loop comes back without the definition": f"""
            cf.br ^head
            ^head: {MADE} cf.br ^body
            ^body: {read("%s")} cf.br ^inner
            ^inner: %new = linalg.fill ins(%x : i8) outs(%s : !t) -> !t // copies
            cf.cond_br %c, ^body, ^latch
            ^latch: cf.cond_br %c, ^head, ^done
            ^done:""",
        "the write is after the loop": f"""
            cf.br ^head
            ^head: {read("%t")} cf.cond_br %c, ^head, ^done
            ^done: {write("%t")}""",
        "a branch writes before the join reads": f"""
            cf.cond_br %c, ^writes, ^join
            ^writes: {write("%t")} // copies
            cf.br ^join
            ^join: {read("%t")}""",
        "a block argument is written on the way to its read": f"""
            cf.br ^first(%t : !t)
            ^first(%a: !t): cf.br ^second
            ^second: {write("%a")} // copies
            cf.br ^third
            ^third: scf.if %c {{ {read("%a")} }}""",
    }
)
def test_branches_in_small_and_large_regions(monkeypatch, small_region, body):
    monkeypatch.setattr("mlopt.bufferization.analysis.conflicts._SMALL_REGION", small_region)
    check(body)


def part(tensor, result, at):
    return f"{result} = tensor.extract_slice {tensor}[{at}] [2] [1] : !t to !half"


def put(source, tensor, at, result="%r"):
    return f"{result} = tensor.insert_slice {source} into {tensor}[{at}] [2] [1] : !half into !t"


UPDATE_PART = write("%part", "%updated", "!half")


@cases(
    {
        "a part goes back to its place": f"""
            {part("%t", "%part", "%i")} {UPDATE_PART} {write("%updated", "%again", "!half")} {put("%again", "%t", "%i")}
            {read("%r")}""",
        "it goes to another place": f"""
            {part("%t", "%part", "%i")} // copies
            {UPDATE_PART} {put("%updated", "%t", "%n")} {read("%r")}""",
        "it is still read once it is back": f"""
            {part("%t", "%part", "%i")} {UPDATE_PART} {put("%updated", "%t", "%i")} {read("%updated", "!half")}""",
        "it may be another tensor's part": f"""
            {part("%t", "%own", "%i")} // copies
            %part = arith.select %c, %own, %h : !half
            {UPDATE_PART} {put("%updated", "%t", "%i")} {read("%r")}""",
        "each trip updates the part of its own state": f"""
            %last = {FOR} iter_args(%a = %t) -> !t {{
            {part("%a", "%part", "%j")} {UPDATE_PART} {put("%updated", "%a", "%j")} scf.yield %r : !t }}""",
        "an insertion over everything reads nothing": f"""
            {write("%t")} %r = tensor.insert_slice %u into %t[0] [4] [1] : !t into !t""",
        "one that may be shifted does": f"""
            {write("%t")} // copies
            %r = tensor.insert_slice %u into %t[%i] [4] [1] : !t into !t""",
        "so does one that may have gaps": f"""
            {write("%t")} // copies
            %r = tensor.insert_slice %u into %t[0] [4] [%i] : !t into !t""",
    }
)
def test_slices(body):
    check(body)


@cases(
    {
        "another element": f"{write('%t', at='%c0')} {read('%t', at='%c1')}",
        "the same element": f"{write('%t', at='%c1')} // copies\n{read('%t', at='%c1')}",
        "any element": f"{write('%t', at='%c1')} // copies\n{read('%t')}",
        "another half": f"{part('%t', '%part', 0)} {UPDATE_PART} {read('%t', at='%c2')}",
        "the same half": f"{part('%t', '%part', 0)} // copies\n{UPDATE_PART} {read('%t', at='%c1')}",
        "an insertion beside the read": f"{put('%h', '%t', 0)} {read('%t', at='%c2')}",
        "a second insertion keeps the rest": f"{put('%h', '%t', 0)} // copies\n{put('%h', '%t', 2, '%other')}",
        "another row": f"""
            %row = tensor.extract_slice %grid[1, 0] [1, 4] [1, 1] : !grid to !t
            {write("%row", at="%c0")} {write("%new", "%again", at="%c1")} {read("%grid", "!grid", "%c1, %c2")}""",
    }
)
def test_slices_that_are_compared(body):
    check(body, "compare-slices")


@pytest.mark.parametrize(
    ("op", "keeps_contents"),
    [
        ("vector.transfer_write %v, %t[%c0] : vector<4xi8>, !t", False),
        ("vector.transfer_write %v, %t[%c1] : vector<4xi8>, !t", True),
        ("vector.transfer_write %v, %t[%c0], %mask : vector<4xi8>, !t", True),
        ("vector.mask %mask { vector.transfer_write %v, %t[%c0] : vector<4xi8>, !t } : vector<4xi1> -> !t", True),
        ("vector.transfer_write %v, %any[%c0] : vector<4xi8>, !any", True),
        ("vector.transfer_write %v, %grid[%c0, %c0] : vector<4xi8>, !grid", True),
        ("vector.scatter %t[%c0] [%v], %mask, %v : !t, vector<4xi8>, vector<4xi1>, vector<4xi8> -> !t", True),
        ("linalg.fill ins(%x : i8) outs(%t : !t) -> !t", False),
        ("linalg.copy ins(%u : !t) outs(%t : !t) -> !t", False),
        ("linalg.reduce { arith.addi } ins(%grid : !grid) outs(%t : !t) dimensions = [0]", True),
        ("scf.for %j = %c0 to %c1 step %c1 iter_args(%a = %t) -> !t { FILL scf.yield %f : !t }", False),
        ("scf.for %j = %c1 to %c1 step %c1 iter_args(%a = %t) -> !t { FILL scf.yield %f : !t }", True),
        ("scf.for %j = %c0 to %n step %c1 iter_args(%a = %t) -> !t { FILL scf.yield %f : !t }", True),
        ("scf.for %j = %n to %c1 step %c1 iter_args(%a = %t) -> !t { FILL scf.yield %f : !t }", True),
        ("scf.for %j = %minus to %c0 step %c1 iter_args(%a = %t) -> !t { FILL scf.yield %f : !t }", False),
        ("scf.for unsigned %j = %minus to %c0 step %c1 iter_args(%a = %t) -> !t { FILL scf.yield %f : !t }", True),
        ("scf.for unsigned %j = %c0 to %c1 step %c1 iter_args(%a = %t) -> !t { FILL scf.yield %f : !t }", False),
        ("gml_st.loop (%j) = (%c0) to (%c1) step (%c1) outs (%a = %t: !t) { FILL gml_st.yield %f : !t }", False),
        ("gml_st.loop (%j) = (%c1) to (%c1) step (%c1) outs (%a = %t: !t) { FILL gml_st.yield %f : !t }", True),
        ("gml_st.loop (%j) = (%c0) to (%n) step (%c1) outs (%a = %t: !t) { FILL gml_st.yield %f : !t }", True),
        ("gml_st.loop (%j) = (%c0) to (%c1) step (%c1) outs (%a = %t: !t) { gml_st.yield %a : !t }", True),
    ],
)
def test_an_op_needs_its_destination_unless_it_is_sure_to_overwrite_all(op, keeps_contents):
    tensor, type, at = ("%grid", "!grid", "%i, %i") if "%grid[" in op else ("%t", "!t", "%i")
    tensor, type = ("%any", "!any") if "%any" in op else (tensor, type)
    op = op.replace("FILL", "%f = linalg.fill ins(%x : i8) outs(%a : !t) -> !t")
    check(f"""%minus = arith.constant -1 : index
        {write(tensor, type=type, at=at)} {"// copies" * keeps_contents}
        %r = {op} {read("%r", type, at)}""")


def forall(bounds, body, inserts=""):
    return (
        f"%r = scf.forall (%j) {bounds} shared_outs(%o = %t) -> !t {{ {body}\nscf.forall.in_parallel {{ {inserts} }} }}"
    )


def put_in_parallel(source, at):
    return f"tensor.parallel_insert_slice {source} into %o[{at}] [2] [1] : !half into !t"


FILL_U = "%f = linalg.fill ins(%x : i8) outs(%u : !t) -> !t"


@cases(
    {
        "two iterations write one tensor": forall("in (2)", f"{FILL_U} // copies\n{read('%f')}"),
        "there may be two": forall("in (%n)", f"{FILL_U} // copies\n{read('%f')}"),
        "there is one": forall("= (1) to (4) step (3)", f"{FILL_U} {read('%f')}"),
        "the step leaves room for another": forall("= (1) to (5) step (3)", f"{FILL_U} // copies\n{read('%f')}"),
        "they write a view of what is read before": read("%u")
        + forall(
            "in (2)", f"{part('%u', '%part', 0)} // copies\n%f = linalg.fill ins(%x : i8) outs(%part : !half) -> !half"
        ),
        "each writes its own tensor": forall("in (2)", f"{MADE} {write('%s')} {read('%new')}"),
        "each writes its own part": forall(
            "in (2)", f"{part('%o', '%part', '%j')} {UPDATE_PART}", put_in_parallel("%updated", "%j")
        ),
        "a part is scratch space": forall(
            "in (2)", f"{part('%o', '%part', '%i')} // copies\n{UPDATE_PART}", put_in_parallel("%h", "%j")
        ),
        "all is replaced afterwards": forall(
            "in (1)", write("%o"), "tensor.parallel_insert_slice %u into %o[0] [4] [1] : !t into !t"
        ),
    }
)
def test_parallel_loops(body):
    check(body)


CALLEES = f"""
  func.func private @external(!t) -> !t
  func.func private @only_reads(!t {{bufferization.access = "read"}})
  func.func private @only_writes(!t {{bufferization.access = "write"}})
  func.func @ignores(%a: !t) {{ return }}
  func.func @second(%a: !t, %b: !t) -> !t {{ return %b : !t }}
  func.func @twice(%x: i8) -> (!t, !t) {{ {MADE} return %s, %s : !t, !t }}
  func.func @weights() -> !t {{ %w = arith.constant dense<1> : !t  return %w : !t }}
  func.func @ping(%a: !t, %b: !t, %x: i8, %i: index, %c: i1) -> !t {{
    %r = scf.if %c -> !t {{
      %s = func.call @pong(%a, %b, %x, %i, %c) : (!t, !t, i8, index, i1) -> !t  scf.yield %s : !t
    }} else {{ {read("%b")} {write("%a")} scf.yield %new : !t }}
    return %r : !t
  }}
  func.func @pong(%a: !t, %b: !t, %x: i8, %i: index, %c: i1) -> !t {{
    %r = call @ping(%a, %b, %x, %i, %c) : (!t, !t, i8, index, i1) -> !t  return %r : !t
  }}
"""
PONG = "%r = call @pong(%t, %u, %x, %i, %c) : (!t, !t, i8, index, i1) -> !t"


@cases(
    {
        "an external function may write": f"%r = call @external(%t) : (!t) -> !t // copies\n{read('%t')}",
        "and read": f"{write('%t')} // copies\n%r = call @external(%t) : (!t) -> !t",
        "its result may be written": f"%r = call @external(%t) : (!t) -> !t {write('%r')}",
        "declared to read": f"""
            call @only_reads(%t) : (!t) -> ()
            {write("%t")} // copies
            call @only_reads(%t) : (!t) -> ()""",
        "declared to write": f"{write('%t')} call @only_writes(%t) : (!t) -> ()",
        "an argument that is ignored": f"{write('%t')} call @ignores(%t) : (!t) -> ()",
        "the argument that is not returned": f"%r = call @second(%t, %u) : (!t, !t) -> !t {write('%r')} {read('%t')}",
        "the one that is": f"%r = call @second(%t, %u) : (!t, !t) -> !t // copies\n{write('%r')} {read('%u')}",
        "two results in one buffer": f"""
            %a, %b = call @twice(%x) : (i8) -> (!t, !t)
            {write("%a")} // copies
            {read("%b")}""",
        "a constant is returned": f"%r = call @weights() : () -> !t\n{write('%r')} // copies",
        "a recursion writes one argument": f"{PONG} // copies\n{read('%t')}",
        "and only reads the other": f"{PONG} {write('%r')} {read('%u')}",
        "but does read it": f"{write('%u')} // copies\n{PONG}",
    }
)
def test_calls(body):
    check(body, after=CALLEES)


def test_from_terminators_the_whole_chain_that_is_yielded_goes_first():
    body = f"""%last = {FOR} iter_args(%a = %t) -> !t {{
        %first = linalg.fill ins(%x : i8) outs(%a : !t) -> !t
        %scratch = linalg.fill ins(%x : i8) outs(%a : !t) -> !t // copies
        {write("%first")} {read("%scratch")} scf.yield %new : !t }}"""
    check(body, "analysis-heuristic=bottom-up-from-terminators")


def test_the_fuzzer_decides_by_its_seed_who_gets_a_buffer():
    def winner(options):
        fills = "".join(f"%f{n} = linalg.fill ins(%x : i8) outs(%t : !t) -> !t " for n in range(20))
        module = mlopt.parse(f"{PROLOGUE} {fills} {' '.join(read(f'%f{n}') for n in range(20))} return }}")
        mlopt.run_passes(module, f"one-shot-bufferize{{test-analysis-only bufferize-function-boundaries {options}}}")
        marks = [str(op.attrs["__inplace_operands_attr__"]) for op in module.walk() if op.name == "linalg.fill"]
        return marks.index('["none", "true"]')

    shuffled = ["analysis-heuristic=fuzzer", "analysis-heuristic=top-down analysis-fuzzer-seed=1"]
    winners = list(map(winner, shuffled))
    assert winners == list(map(winner, shuffled))
    assert len({*winners, winner("analysis-heuristic=top-down"), winner("")}) == 4


def test_a_constant_global_is_never_written():
    load = "%g = ml_program.global_load_const @g : !t"
    check(f"{load}\n{write('%g')} // copies", after="ml_program.global private @g(dense<1> : !t) : !t")
