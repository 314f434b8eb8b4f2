"""Shapes that grow in width, in depth or along one chain. Each gives the ops that lead from `%v0` to `%vN`."""

from collections.abc import Iterator

from benchmarks.snippets import SIZE, WHOLE, add, at, bump

_ANY = "tensor<?xi32>"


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


def concat(count: int) -> Iterator[str]:
    """Join the results of all layers."""
    joined = f"tensor<{count * SIZE}xi32>"
    for i in range(count):
        yield _layer(f"%part{i}", f"%part{i - 1}" if i else "%v0", "%v0")
    yield f"  %joined = tensor.concat dim(0) {_each('%part{}', count)} : ({_each(WHOLE, count)}) -> {joined}\n"
    yield "  %start = arith.index_cast %k : i32 to index\n"
    yield f"  %v{count} = tensor.extract_slice %joined[%start] [{SIZE}] [1] : {joined} to {WHOLE}\n"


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


def sizes(count: int) -> Iterator[str]:
    """Ask each tensor of a chain of updates for its size."""
    yield f"  %length = arith.index_cast %k : i32 to index\n  %row0 = tensor.splat %k[%length] : {_ANY}\n"
    for i in range(count):
        yield f"  %size{i} = tensor.dim %row{i}, %at0 : {_ANY}\n  %n{i} = arith.index_cast %size{i} : index to i32\n"
        yield f"  %row{i + 1} = linalg.fill ins(%n{i} : i32) outs(%row{i} : {_ANY}) -> {_ANY}\n"
    yield f"  %last = tensor.extract %row{count}[%at0] : {_ANY}\n"
    yield f"  %v{count} = tensor.insert %last into %v0[%at1] : {WHOLE}\n"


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
    for shape in (nested_ifs, nested_loops, nested_slices, concat, operands, switch, diamonds, sizes, symbols)
}
