"""Shapes that grow in width, in depth or along one chain. Each gives the ops that lead from `%v0` to `%vN`."""

from collections.abc import Iterator

from benchmarks.snippets import SIZE, WHOLE, add, at, bump

_ANY = "tensor<?xi32>"
_FIRST_ROW = f"  %length = arith.index_cast %k : i32 to index\n  %row0 = tensor.splat %k[%length] : {_ANY}\n"
_TWICE = f"tensor<{2 * SIZE}xi32>"


def _layer(new: str, left: str, right: str) -> str:
    return f"  {new}.out = tensor.empty() : {WHOLE}\n" + add(new, left, right, f"{new}.out")


def _test(name: str, tensor: str) -> str:
    """Whether an element is at least `%k`."""
    return (
        f"  {name}.seen = tensor.extract {tensor}[%at1] : {WHOLE}\n  {name} = arith.cmpi sge, {name}.seen, %k : i32\n"
    )


def _each(pattern: str, count: int) -> str:
    return ", ".join(pattern.format(i) for i in range(count))


def nested_ifs(count: int) -> Iterator[str]:
    """Each branch computes a layer, and holds the next branch."""
    inputs = ["%v0", *(f"%inner{i}" for i in range(count))]
    results = [f"%v{count}", *(f"%result{i}" for i in range(1, count)), inputs[-1]]
    for i in range(count):
        yield _test(f"%large{i}", inputs[i]) + f"  {results[i]} = scf.if %large{i} -> {WHOLE} {{\n"
        yield _layer(inputs[i + 1], inputs[i], "%v0")
    for i in reversed(range(count)):
        yield f"  scf.yield {results[i + 1]} : {WHOLE}\n  }} else {{\n  scf.yield {inputs[i]} : {WHOLE}\n  }}\n"


def nested_loops(count: int) -> Iterator[str]:
    """Each loop computes a layer, and carries it through the next loop."""
    yield f"  %first = tensor.extract %v0[%at0] : {WHOLE}\n  %trips = arith.index_cast %first : i32 to index\n"
    for i in range(count):
        init, result = (f"%inner{i}", f"%result{i}") if i else ("%v0", f"%v{count}")
        yield f"  {result} = scf.for %i{i} = %at0 to %trips step %at1 iter_args(%carried{i} = {init}) -> {WHOLE} {{\n"
        yield _layer(f"%inner{i + 1}", f"%carried{i}", init)
    for i in range(count, 0, -1):
        yield f"  scf.yield %{'inner' if i == count else 'result'}{i} : {WHOLE}\n  }}\n"


def nested_slices(count: int) -> Iterator[str]:
    """Take a slice of a slice and so on, update the last, and put each back."""

    def type(i: int) -> str:
        return f"tensor<{SIZE + count - i}xi32>"

    yield f"  %part0 = tensor.splat %k : {type(0)}\n"
    for i in range(count):
        yield f"  %part{i + 1} = tensor.extract_slice %part{i}[1] [{SIZE + count - i - 1}] [1]"
        yield f" : {type(i)} to {type(i + 1)}\n"
    yield bump(f"%new{count}", f"%part{count}", "%at0", "%at0")
    for i in reversed(range(count)):
        yield f"  %new{i} = tensor.insert_slice %new{i + 1} into %part{i}[1] [{SIZE + count - i - 1}] [1]"
        yield f" : {type(i + 1)} into {type(i)}\n"
    yield f"  %v{count} = tensor.extract_slice %new0[{count - 1}] [{SIZE}] [1] : {type(0)} to {WHOLE}\n"


def _summed(pattern: str, count: int) -> Iterator[str]:
    for i in range(count):
        yield _layer(f"%v{i + 1}", f"%v{i}", pattern.format(i))


def _joined(parts: list[str]) -> Iterator[str]:
    count = len(parts)
    joined = f"tensor<{count * SIZE}xi32>"
    for i in range(count):
        yield _layer(f"%part{i}", f"%part{i - 1}" if i else "%v0", "%v0")
    yield f"  %joined = tensor.concat dim(0) {', '.join(parts)} : ({_each(WHOLE, count)}) -> {joined}\n"
    yield "  %start = arith.index_cast %k : i32 to index\n"
    yield f"  %v{count} = tensor.extract_slice %joined[%start] [{SIZE}] [1] : {joined} to {WHOLE}\n"


def concat(count: int) -> Iterator[str]:
    """Join the results of all layers."""
    return _joined([f"%part{i}" for i in range(count)])


def reversed_concat(count: int) -> Iterator[str]:
    """Join the results of all layers, the last one first."""
    return _joined([f"%part{i}" for i in reversed(range(count))])


def nested_pads(count: int) -> Iterator[str]:
    """Pad a matrix again and again, so that each can be built inside the next."""

    def type(i: int) -> str:
        return f"tensor<{1 + i}x{SIZE + i}xi32>"

    yield f"  %padded0 = tensor.splat %k : {type(0)}\n"
    for i in range(count):
        yield f"""\
  %margin{i} = arith.constant {i + 2} : i32
  %padded{i + 1} = tensor.pad %padded{i} low[0, 1] high[1, 0] {{
  ^bb0(%row: index, %column: index):
    tensor.yield %margin{i} : i32
  }} : {type(i)} to {type(i + 1)}
"""
    yield "  %start = arith.index_cast %k : i32 to index\n"
    yield f"  %v{count} = tensor.extract_slice %padded{count}[0, %start] [1, {SIZE}] [1, 1]"
    yield f" : {type(count)} to {WHOLE}\n"


def shared_outputs(count: int) -> Iterator[str]:
    """One parallel loop that updates many tensors."""
    one = "tensor<1xi32>"
    for i in range(count):
        yield _layer(f"%init{i}", f"%init{i - 1}" if i else "%v0", "%v0")
    shared = _each("%shared{0} = %init{0}", count)
    yield f"  %all:{count} = scf.forall (%i) in (2) shared_outs({shared}) -> ({_each(WHOLE, count)}) {{\n"
    for i in range(count):
        yield f"  %old{i} = tensor.extract_slice %shared{i}[%i] [1] [1] : {WHOLE} to {one}\n"
        yield add(f"%new{i}", f"%old{i}", f"%old{i}", f"%old{i}", one)
    yield "  scf.forall.in_parallel {\n"
    for i in range(count):
        yield f"    tensor.parallel_insert_slice %new{i} into %shared{i}[%i] [1] [1] : {one} into {WHOLE}\n"
    yield "  }\n  }\n"
    yield from _summed("%all#{}", count)


def cast_arguments(count: int) -> Iterator[str]:
    """One loop that carries many tensors, each cast to a dynamic size."""
    for i in range(count):
        yield _layer(f"%init{i}", f"%init{i - 1}" if i else "%v0", "%v0")
        yield f"  %any{i} = tensor.cast %init{i} : {WHOLE} to {_ANY}\n"
    carried, types = _each("%old{0} = %any{0}", count), _each(_ANY, count)
    yield f"  %all:{count} = scf.for %i = %at0 to %at2 step %at1 iter_args({carried}) -> ({types}) {{\n"
    for i in range(count):
        yield f"  %new{i} = tensor.insert %k into %old{i}[%i] : {_ANY}\n"
    yield f"  scf.yield {_each('%new{}', count)} : {types}\n  }}\n"
    for i in range(count):
        yield f"  %result{i} = tensor.cast %all#{i} : {_ANY} to {WHOLE}\n"
    yield from _summed("%result{}", count)


def block_arguments(count: int) -> Iterator[str]:
    """One loop made of branches, which carries many tensors and replaces each."""
    types = _each(WHOLE, count)
    for i in range(count):
        yield _layer(f"%init{i}", f"%init{i - 1}" if i else "%v0", "%v0")
    yield f"  cf.br ^head({_each('%init{}', count)} : {types})\n^head({_each(f'%old{{}}: {WHOLE}', count)}):\n"
    yield _test("%done", "%old0") + "  cf.cond_br %done, ^end, ^body\n^body:\n"
    for i in range(count):
        yield _layer(f"%new{i}", f"%old{i}", "%v0")
    yield f"  cf.br ^head({_each('%new{}', count)} : {types})\n^end:\n"
    yield from _summed("%old{}", count)


def cases(count: int) -> Iterator[str]:
    """One `scf.index_switch`, in which each case updates the tensor."""
    yield f"  %choice = arith.index_cast %k : i32 to index\n  %v{count} = scf.index_switch %choice -> {WHOLE}\n"
    for i in range(count):
        yield f"  case {i} {{\n{bump('%updated', '%v0', at(i), at(i))}  scf.yield %updated : {WHOLE}\n  }}\n"
    yield f"  default {{\n  scf.yield %v0 : {WHOLE}\n  }}\n"


def invariants(count: int) -> Iterator[str]:
    """Each loop of a nest computes a number that no trip changes."""
    yield "  %trips = arith.index_cast %k : i32 to index\n"
    for i in range(count):
        init, result = (f"%inner{i}", f"%result{i}") if i else ("%v0", f"%v{count}")
        yield f"  {result} = scf.for %i{i} = %at0 to %trips step %at1 iter_args(%carried{i} = {init}) -> {WHOLE} {{\n"
        yield f"  %sum{i} = arith.addi {f'%sum{i - 1}' if i else '%k'}, %k : i32\n"
        yield f"  %inner{i + 1} = tensor.insert %sum{i} into %carried{i}[%at1] : {WHOLE}\n"
    for i in range(count, 0, -1):
        yield f"  scf.yield %{'inner' if i == count else 'result'}{i} : {WHOLE}\n  }}\n"


def wide_call(count: int) -> Iterator[str]:
    """One call of `@layers`, which takes many tensors and returns as many new ones."""
    types = _each(WHOLE, count)
    for i in range(count):
        yield _layer(f"%input{i}", f"%input{i - 1}" if i else "%v0", "%v0")
    yield f"  %all:{count} = func.call @layers({_each('%input{}', count)}) : ({types}) -> ({types})\n"
    yield from _summed("%all#{}", count)


def layers(count: int) -> Iterator[str]:
    """The function that `wide_call` calls."""
    yield f"func.func private @layers({_each(f'%in{{}}: {WHOLE}', count)}) -> ({_each(WHOLE, count)}) {{\n"
    for i in range(count):
        yield _layer(f"%new{i}", f"%in{i}", f"%in{(i + 1) % count}")
    yield f"  return {_each('%new{}', count)} : {_each(WHOLE, count)}\n}}\n"


def operands(count: int) -> Iterator[str]:
    """One elementwise op that sums the results of many, so that fusion keeps adding to its operands."""
    for i in range(count):
        yield bump(f"%input{i}", "%v0", at(i), at(i)) + _layer(f"%term{i}", f"%input{i}", "%v0")
    yield f"""\
  %out = tensor.empty() : {WHOLE}
  %v{count} = linalg.generic {{indexing_maps = [{_each("#same", count + 1)}], iterator_types = ["parallel"]}}
      ins({_each("%term{}", count)} : {_each(WHOLE, count)}) outs(%out : {WHOLE}) {{
  ^bb0({_each("%x{}: i32", count + 1)}):
"""
    for i in range(count):
        yield f"    %sum{i} = arith.addi {f'%sum{i - 1}' if i else '%k'}, %x{i} : i32\n"
    yield f"    linalg.yield %sum{count - 1} : i32\n  }} -> {WHOLE}\n"


def switch(count: int) -> Iterator[str]:
    """One `cf.switch`, which passes each case an argument that it does not use."""
    yield f"  cf.switch %k : i32, [default: ^end(%v0 : {WHOLE}), {_each('{0}: ^case{0}(%k : i32)', count)}]\n"
    for i in range(count):
        yield f"^case{i}(%unused{i}: i32):\n  %number{i} = arith.constant {i + 2} : i32\n"
        yield f"  %set{i} = tensor.insert %number{i} into %v0[%at1] : {WHOLE}\n  cf.br ^end(%set{i} : {WHOLE})\n"
    yield f"^end(%v{count}: {WHOLE}):\n"


def diamonds(count: int) -> Iterator[str]:
    """One loop made of branches, in which each step may update the tensor."""
    yield f"  cf.br ^join0(%v0 : {WHOLE})\n"
    for i in range(count):
        yield f"^join{i}(%old{i}: {WHOLE}):\n" + _test(f"%large{i}", f"%old{i}")
        yield f"  cf.cond_br %large{i}, ^update{i}, ^join{i + 1}(%old{i} : {WHOLE})\n^update{i}:\n"
        yield bump(f"%new{i}", f"%old{i}", at(i), at(i)) + f"  cf.br ^join{i + 1}(%new{i} : {WHOLE})\n"
    yield f"^join{count}(%v{count}: {WHOLE}):\n" + _test("%done", f"%v{count}")
    yield f"  cf.cond_br %done, ^end, ^join0(%v{count} : {WHOLE})\n^end:\n"


def _element_of_last_row(count: int, index: int) -> Iterator[str]:
    yield f"  %last = tensor.extract %row{count}[{at(index)}] : {_ANY}\n"
    yield f"  %v{count} = tensor.insert %last into %v0[%at1] : {WHOLE}\n"


def sizes(count: int) -> Iterator[str]:
    """Ask each tensor of a chain of updates for its size."""
    yield _FIRST_ROW
    for i in range(count):
        yield f"  %size{i} = tensor.dim %row{i}, %at0 : {_ANY}\n  %n{i} = arith.index_cast %size{i} : index to i32\n"
        yield f"  %row{i + 1} = linalg.fill ins(%n{i} : i32) outs(%row{i} : {_ANY}) -> {_ANY}\n"
    yield from _element_of_last_row(count, 0)


def growing_pads(count: int) -> Iterator[str]:
    """Each layer pads a row of dynamic length, and asks for the new length."""
    yield _FIRST_ROW
    for i in range(count):
        yield f"  %padded{i} = tensor.pad %row{i} low[1] high[0] {{\n  ^bb0(%index: index):\n"
        yield f"    tensor.yield %k : i32\n  }} : {_ANY} to {_ANY}\n"
        yield f"  %size{i} = tensor.dim %padded{i}, %at0 : {_ANY}\n  %out{i} = tensor.empty(%size{i}) : {_ANY}\n"
        yield add(f"%row{i + 1}", f"%padded{i}", f"%padded{i}", f"%out{i}", _ANY)
    yield from _element_of_last_row(count, 2)


def inserted_updates(count: int) -> Iterator[str]:
    """Update one new tensor again and again, and insert each state into a tensor that is made only then."""
    yield _layer("%state0", "%v0", "%v0")
    for i in range(count):
        yield add(f"%state{i + 1}", f"%state{i}", "%v0", f"%state{i}")
        yield f"  %seen{i} = tensor.extract %state{i + 1}[%at0] : {WHOLE}\n"
        yield f"  %wide{i} = tensor.splat %seen{i} : {_TWICE}\n"
        yield f"  %both{i} = tensor.insert_slice %state{i + 1} into %wide{i}[1] [{SIZE}] [1] : {WHOLE} into {_TWICE}\n"
        yield f"  %v{i + 1} = tensor.extract_slice %both{i}[0] [{SIZE}] [1] : {_TWICE} to {WHOLE}\n"


def symbols(count: int) -> Iterator[str]:
    """An affine loop in which each symbol is computed from the one before."""
    buffer = f"memref<{SIZE}xi32>"
    yield f"  %buffer = memref.alloca() : {buffer}\n  %symbol0 = arith.index_cast %k : i32 to index\n"
    yield "  affine.for %i = 0 to 2 {\n"
    for i in range(count):
        yield f"    %symbol{i + 1} = arith.muli %symbol{i}, %symbol0 : index\n"
        yield f"    affine.store %k, %buffer[%i + symbol(%symbol{i + 1})] : {buffer}\n"
    yield f"  }}\n  %stored = memref.load %buffer[%at2] : {buffer}\n"
    yield f"  %v{count} = tensor.insert %stored into %v0[%at1] : {WHOLE}\n"


STRUCTURES = {
    shape.__name__: shape
    for shapes in (
        (nested_ifs, nested_loops, nested_slices, nested_pads, invariants, diamonds, sizes, symbols),
        (growing_pads, inserted_updates),
        (concat, reversed_concat, operands, switch, cases, shared_outputs, cast_arguments, block_arguments, wide_call),
    )
    for shape in shapes
}
