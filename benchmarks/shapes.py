"""Tensor programs of any size: python -m benchmarks.shapes SHAPE N

Each works on a tensor of 64 integers, and has a @main that prints one element of the result. Those here repeat one step
N times. Those of `structures` are N wide or N deep.
"""

from collections.abc import Callable, Iterator

import click

from benchmarks.snippets import PART, SIGNATURE, SIZE, TILE, WHOLE, add, at, bump
from benchmarks.structures import STRUCTURES, layers

PRELUDE = """\
#same = affine_map<(i) -> (i)>
#pointwise = {indexing_maps = [#same, #same, #same], iterator_types = ["parallel"]}
#same2 = affine_map<(i, j) -> (i, j)>
#pointwise2 = {indexing_maps = [#same2, #same2, #same2], iterator_types = ["parallel", "parallel"]}
"""
MAIN = f"""\
func.func @main() {{
  %at = arith.constant 1 : index
  %k = arith.constant 1 : i32
  %ones = tensor.splat %k : {WHOLE}
  %result = func.call @work(%ones, %k) : ({WHOLE}, i32) -> {WHOLE}
  %element = tensor.extract %result[%at] : {WHOLE}
  vector.print %element : i32
  return
}}
"""

Step = Callable[[int, str, str], str]
"""The ops of step `i`, which lead from the value `old` to the value `new`."""


def inserts(i: int, old: str, new: str) -> str:
    """Read one element and write the next."""
    return bump(new, old, at(i), at(i + 1))


def tiles(i: int, old: str, new: str) -> str:
    """Take a slice, compute on it and put it back."""
    tile = f"[{i * TILE % SIZE}] [{TILE}] [1]"
    return (
        (f"  %bias = tensor.splat %k : {PART}\n" if i == 0 else "")
        + f"  {old}.tile = tensor.extract_slice {old}{tile} : {WHOLE} to {PART}\n"
        + add(f"{new}.part", f"{old}.tile", "%bias", f"{old}.tile", PART)
        + f"  {new} = tensor.insert_slice {new}.part into {old}{tile} : {PART} into {WHOLE}\n"
    )


def _layer(i: int, old: str, new: str, other: str) -> str:
    return (f"  %shared = tensor.empty() : {WHOLE}\n" if i == 0 else "") + add(new, old, other, "%shared")


def shared_empty(i: int, old: str, new: str) -> str:
    """An elementwise layer. All layers name one `tensor.empty`, as they do after CSE."""
    return _layer(i, old, new, "%v0")


def residual(i: int, old: str, new: str) -> str:
    """Like `shared_empty`, with a skip connection around every four layers."""
    return _layer(i, old, new, f"%v{i - 3 if i % 4 == 3 else 0}")


def fresh_empty(i: int, old: str, new: str) -> str:
    """An elementwise layer with a `tensor.empty` of its own."""
    return f"  {new}.out = tensor.empty() : {WHOLE}\n" + add(new, old, "%v0", f"{new}.out")


def loops(i: int, old: str, new: str) -> str:
    """A loop that carries the tensor and updates it."""
    return f"""\
  {new} = scf.for %i = %at0 to %at{TILE} step %at1 iter_args(%carried = {old}) -> {WHOLE} {{
{bump("%updated", "%carried", "%i", "%i")}  scf.yield %updated : {WHOLE}
  }}
"""


def ifs(i: int, old: str, new: str) -> str:
    """Update the tensor or pass it on, as one of its elements says."""
    return f"""\
  {old}.seen = tensor.extract {old}[{at(i)}] : {WHOLE}
  {old}.large = arith.cmpi sge, {old}.seen, %k : i32
  {new} = scf.if {old}.large -> {WHOLE} {{
{inserts(i, old, "%updated")}  scf.yield %updated : {WHOLE}
  }} else {{
  scf.yield {old} : {WHOLE}
  }}
"""


def conflicts(i: int, old: str, new: str) -> str:
    """Read the tensor's version before last, which makes nearly every write need a copy."""
    return bump(new, old, at(i), at(i), read=f"%v{max(i - 1, 0)}")


def weights(i: int, old: str, new: str) -> str:
    """An elementwise layer with an input of its own, so that the fused op has an operand for each layer."""
    return f"  {new}.weight = tensor.splat %k : {WHOLE}\n" + _layer(i, old, new, f"{new}.weight")


def ladder(i: int, old: str, new: str) -> str:
    """An elementwise layer on the two before it, so that fusion can only proceed from the end."""
    return _layer(i, old, new, f"%v{max(i - 1, 0)}")


def rows(i: int, old: str, new: str) -> str:
    """An elementwise layer on one row of dynamic length, which asks the layer before it for that length."""
    flat, row = "tensor<?xi32>", "tensor<1x?xi32>"
    start = f"""\
  %flat = tensor.cast {old} : {WHOLE} to {flat}
  %length = tensor.dim %flat, %at0 : {flat}
  {old}.row = tensor.expand_shape %flat [[0, 1]] output_shape [1, %length] : {flat} into {row}
"""
    return f"""\
{start * (i == 0)}  {new}.length = tensor.dim {old}.row, %at1 : {row}
  {new}.out = tensor.empty({new}.length) : {row}
{add(f"{new}.row", f"{old}.row", "%v0.row", f"{new}.out", row, "#pointwise2")}\
  {new}.flat = tensor.collapse_shape {new}.row [[0, 1]] : {row} into {flat}
  {new} = tensor.cast {new}.flat : {flat} to {WHOLE}
"""


def pads(i: int, old: str, new: str) -> str:
    """Shift the elements by one."""
    wide = f"tensor<{SIZE + 1}xi32>"
    return f"""\
  {new}.wide = tensor.pad {old} low[1] high[0] {{
  ^bb0(%index: index):
    tensor.yield %k : i32
  }} : {WHOLE} to {wide}
  {new} = tensor.extract_slice {new}.wide[0] [{SIZE}] [1] : {wide} to {WHOLE}
"""


def casts(i: int, old: str, new: str) -> str:
    """Cast to a dynamic size and back."""
    return f"""\
  {old}.any = builtin.unrealized_conversion_cast {old} : {WHOLE} to tensor<?xi32>
  {new} = builtin.unrealized_conversion_cast {old}.any : tensor<?xi32> to {WHOLE}
"""


def tile_loops(i: int, old: str, new: str) -> str:
    """A loop that updates the same tile on each trip."""
    return f"""\
  {new} = scf.for %i = %at0 to %at{TILE} step %at1 iter_args(%carried = {old}) -> {WHOLE} {{
{tiles(0, "%carried", "%updated")}  scf.yield %updated : {WHOLE}
  }}
"""


def foralls(i: int, old: str, new: str) -> str:
    """A parallel loop in which each iteration sets one element."""
    return f"""\
  {new} = scf.forall (%i) in ({TILE}) shared_outs(%shared = {old}) -> {WHOLE} {{
    %one = tensor.splat %k : tensor<1xi32>
    scf.forall.in_parallel {{
      tensor.parallel_insert_slice %one into %shared[%i] [1] [1] : tensor<1xi32> into {WHOLE}
    }}
  }}
"""


def slices(i: int, old: str, new: str) -> str:
    """Update a slice of the last slice."""
    part = f"  {old}.part = tensor.extract_slice {old}[%at0] [{SIZE}] [%at1] : {WHOLE} to {WHOLE}\n"
    return part + inserts(i, f"{old}.part", new)


def wide_layers(i: int, old: str, new: str) -> str:
    """A residual layer whose hidden tensor is 64 times as large as its input, and worth tiling."""
    hidden, maps = f"tensor<{SIZE}x{SIZE}xi32>", "affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (j)>, #same2"
    return (
        f"  %mixing = arith.constant dense<1> : {hidden}\n" * (i == 0)
        + f"""\
  {new}.empty = tensor.empty() : {hidden}
  {new}.hidden = linalg.generic {{indexing_maps = [{maps}], iterator_types = ["parallel", "parallel"]}}
      ins({old}, %v0 : {WHOLE}, {WHOLE}) outs({new}.empty : {hidden}) {{
  ^bb0(%left: i32, %right: i32, %out: i32):
    %both = arith.xori %left, %right : i32
    linalg.yield %both : i32
  }} -> {hidden}
  {new}.zeros = linalg.fill ins(%k : i32) outs({new}.empty : {hidden}) -> {hidden}
  {new}.mixed = linalg.matmul ins({new}.hidden, %mixing : {hidden}, {hidden}) outs({new}.zeros : {hidden}) -> {hidden}
  {new} = linalg.matvec ins({new}.mixed, %v0 : {hidden}, {WHOLE}) outs({old} : {WHOLE}) -> {WHOLE}
"""
    )


def selects(i: int, old: str, new: str) -> str:
    """Choose between the tensor and a new one, so that the last may be any of them."""
    return f"""\
{fresh_empty(i, old, f"{new}.other")}  {old}.seen = tensor.extract {old}[{at(i)}] : {WHOLE}
  {old}.large = arith.cmpi sge, {old}.seen, %k : i32
  {new} = arith.select {old}.large, {new}.other, {old} : {WHOLE}
"""


def _repeated(step: Step, count: int) -> Iterator[str]:
    for i in range(count):
        yield step(i, f"%v{i}", f"%v{i + 1}")


def _one_function(body: Iterator[str], count: int) -> Iterator[str]:
    yield f"func.func @work{SIGNATURE} {{\n"
    for position in range(SIZE):
        yield f"  {at(position)} = arith.constant {position} : index\n"
    yield from body
    yield f"  return %v{count} : {WHOLE}\n}}\n"


def _chain_of_calls(count: int) -> Iterator[str]:
    for i in range(count):
        yield f"func.func {f'private @work{i}' if i else '@work'}{SIGNATURE} {{\n"
        yield f"  %at = arith.constant {i % SIZE} : index\n" + bump("%v1", "%v0", "%at", "%at")
        if i == count - 1:
            yield f"  return %v1 : {WHOLE}\n}}\n"
        else:
            yield f"  %v2 = func.call @work{i + 1}(%v1, %k) : ({WHOLE}, i32) -> {WHOLE}\n  return %v2 : {WHOLE}\n}}\n"


_STEPS = {step.__name__: step for step in (inserts, tiles, shared_empty, residual, fresh_empty, loops, ifs, conflicts)}
SHAPES = [*_STEPS, "calls"]
_STEPS |= {
    step.__name__: step
    for step in (weights, ladder, rows, pads, casts, tile_loops, foralls, slices, wide_layers, selects)
}
"""These serve only a few rows each."""


def program(shape: str, count: int) -> Iterator[str]:
    """The text, in pieces."""
    yield PRELUDE
    if shape == "calls":
        yield from _chain_of_calls(count)
    else:
        yield from _one_function(
            _repeated(_STEPS[shape], count) if shape in _STEPS else STRUCTURES[shape](count), count
        )
    if shape == "wide_call":
        yield from layers(count)
    yield MAIN


@click.command()
@click.argument("shape", type=click.Choice([*_STEPS, "calls", *STRUCTURES]))
@click.argument("count", metavar="N", type=click.IntRange(min=1))
def main(shape: str, count: int) -> None:
    """Print a tensor program of a shape and a size."""
    click.echo("".join(program(shape, count)), nl=False)


if __name__ == "__main__":
    main()
