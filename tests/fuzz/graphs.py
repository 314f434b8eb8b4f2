"""Random networks for `--fit-memory`: odd sizes, strides, dilations, shared producers and several results.

Most ops keep the size of what they read, and later ones prefer recent values, so that long chains can be tiled.
"""

from math import prod
from random import Random
from typing import NamedTuple

_MAX_ELEMENTS = 1500


class Tensor(NamedTuple):
    name: str
    shape: tuple
    element: str = "f32"

    @property
    def type(self):
        return f"tensor<{''.join(f'{size}x' for size in self.shape)}{self.element}>"

    @property
    def rank(self):
        return len(self.shape)

    def __str__(self):
        return self.name


def generate_graph(seed):
    g = _Graph(Random(seed))
    sizes = g.random.choice(
        [(1, 2, 9, 5), (2, 1, 12, 4), (1, 3, 17, 3), (3, 2, 6, 7), (4, 6, 5), (13, 6), (24, 4), (31,)]
    )
    g.values.append(g.argument([size + g.random.randrange(3) * (size > 3) for size in sizes]))
    weights = [weight * g.random.choice([0.1, 1, 1, 3]) for weight in _LAYERS.values()]
    for _ in range(g.random.randint(3, 12)):
        (layer,) = g.random.choices(list(_LAYERS), weights)
        source = g.values[-1] if g.chance(0.8) else g.random.choice(g.values)
        if (result := layer(g, source)) and result.rank and prod(result.shape) <= _MAX_ELEMENTS:
            g.values.append(result)
    results = [_reduce(g, g.values[-1]) if g.chance(0.5) else g.values[-1]]
    results += g.random.sample(g.values, min(g.random.choice([0, 0, 0, 1, 2]), len(g.values)))
    arguments = ", ".join(f"{it}: {it.type}{' {jax.buffer_donor = true}' * g.chance(0.1)}" for it in g.arguments)
    header = f"func.func @main({arguments}) -> ({_types(results)}) {{"
    return "\n".join([header, *g.lines, f"  return {_typed(results)}", "}\n"])


class _Graph:
    def __init__(self, random):
        self.random, self.lines, self.arguments, self.values = random, [], [], []
        self.zero = self.emit("arith.constant 0.0 : f32")
        self.half = self.emit("arith.constant 0.5 : f32")

    def chance(self, probability):
        return self.random.random() < probability

    def emit(self, text, results=1):
        self.lines.append(f"  %v{len(self.lines)}{f':{results}' * (results > 1)} = {text}")
        return f"%v{len(self.lines) - 1}"

    def tensor(self, shape, text, element="f32"):
        """`text` has `$` for the type of the result."""
        result = Tensor("", tuple(shape), element)
        return result._replace(name=self.emit(text.replace("$", result.type)))

    def argument(self, shape):
        self.arguments.append(Tensor(f"%a{len(self.arguments)}", tuple(shape)))
        return self.arguments[-1]

    def empty(self, shape, element="f32"):
        return self.tensor(shape, "tensor.empty() : $", element)

    def filled(self, shape):
        return self.tensor(shape, f"linalg.fill ins({self.half} : f32) outs({self.empty(shape)} : $) -> $")

    def like(self, shape):
        """An earlier value of this shape, which makes a residual connection, or else an argument."""
        known = [value for value in self.values if value.shape == tuple(shape)]
        return self.random.choice(known) if known and self.chance(0.85) else self.argument(shape)

    def init(self, shape):
        if self.chance(0.7):
            return self.filled(shape)
        if self.chance(0.5) or len(shape) < 2:
            return self.like(shape)
        others = [dim for dim in range(len(shape)) if dim != 1]
        bias = _typed([self.argument(shape[1:2])])
        return self.tensor(shape, f"linalg.broadcast ins({bias}) outs({self.empty(shape)} : $) dimensions = {others}")

    def named(self, name, inputs, shape, attributes=""):
        return self.tensor(shape, f"linalg.{name} {attributes} ins({_typed(inputs)}) outs({self.init(shape)} : $) -> $")

    def generic(self, loops, inputs, inits, body):
        """Operands come with their indices. The payload names them %x0, %x1... and %y0, %y1..."""
        dims = ", ".join(_dims(range(loops)))
        maps = ", ".join(f"affine_map<({dims}) -> ({', '.join(indices)})>" for _, indices in inputs + inits)
        kinds = ", ".join('"parallel"' if dim in inits[0][1] else '"reduction"' for dim in _dims(range(loops)))
        ins, outs = [value for value, _ in inputs], [value for value, _ in inits]
        args = [
            f"%{letter}{n}: {it.element}" for letter, group in (("x", ins), ("y", outs)) for n, it in enumerate(group)
        ]
        name = self.emit(
            f"linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}} "
            f"{f'ins({_typed(ins)})' * bool(ins)} outs({_typed(outs)}) {{\n"
            f"  ^bb0({', '.join(args)}):\n    " + body.replace("; ", "\n    ") + f"\n  }} -> ({_types(outs)})",
            len(outs),
        )
        return [init._replace(name=name + f"#{n}" * (len(outs) > 1)) for n, init in enumerate(outs)]


def _types(values):
    return ", ".join(value.type for value in values)


def _typed(values):
    return f"{', '.join(map(str, values))} : {_types(values)}"


def _dims(loops):
    return [f"d{loop}" for loop in loops]


def _with(items, dim, item):
    return [*items[:dim], item, *items[dim + 1 :]]


def _elementwise(g, x):
    all = _dims(range(x.rank))
    loops = range(x.rank) if g.chance(0.6) else sorted(g.random.sample(range(x.rank), g.random.randint(0, x.rank)))
    other = g.like([x.shape[loop] for loop in loops])
    body = f"%r = arith.{g.random.choice(['addf', 'subf', 'mulf', 'maximumf'])} %x0, %x1 : f32; linalg.yield %r : f32"
    return g.generic(x.rank, [(x, all), (other, _dims(loops))], [(g.empty(x.shape), all)], body)[0]


def _indexed(g, x):
    """Depends on its position, and may read backwards, or check something on the way."""
    all, loop = _dims(range(x.rank)), g.random.randrange(x.rank)
    reads = _with(all, loop, f"{x.shape[loop] - 1} - d{loop}") if g.chance(0.15) else all
    check = '%ok = arith.cmpi eq, %i, %i : index; cf.assert %ok, "never"; ' * g.chance(0.2)
    body = (
        f"%i = linalg.index {loop} : index; {check}%n = arith.index_cast %i : index to i32; "
        "%f = arith.sitofp %n : i32 to f32; %r = arith.addf %x0, %f : f32; linalg.yield %r : f32"
    )
    return g.generic(x.rank, [(x, reads)], [(g.empty(x.shape), all)], body)[0]


def _through_f64(g, x):
    all = _dims(range(x.rank))
    widen = "%r = arith.extf %x0 : f32 to f64; linalg.yield %r : f64"
    (wide,) = g.generic(x.rank, [(x, all)], [(g.empty(x.shape, "f64"), all)], widen)
    narrow = "%s = arith.mulf %x0, %x1 : f64; %r = arith.truncf %s : f64 to f32; linalg.yield %r : f32"
    return g.generic(x.rank, [(wide, all), (wide, all)], [(g.empty(x.shape), all)], narrow)[0]


def _two_results(g, x):
    all = _dims(range(x.rank))
    body = f"%a = arith.addf %x0, {g.half} : f32; %b = arith.mulf %x0, %a : f32; linalg.yield %a, %b : f32, f32"
    first, second = g.generic(x.rank, [(x, all)], [(g.empty(x.shape), all), (g.empty(x.shape), all)], body)
    g.values.append(first)
    return second


_IN_ORDER = "%h = arith.mulf %y0, {half} : f32; %r = arith.addf %h, %x0 : f32; linalg.yield %r : f32"
"""A sum whose value shows the order of its terms."""


def _reduce(g, x):
    kept = sorted(g.random.sample(range(x.rank), g.random.randrange(x.rank)))
    init = g.init([x.shape[loop] for loop in kept])
    return g.generic(x.rank, [(x, _dims(range(x.rank)))], [(init, _dims(kept))], _IN_ORDER.format(half=g.half))[0]


def _normalize(g, x):
    all = _dims(range(x.rank))
    (total,) = g.generic(x.rank, [(x, all)], [(g.filled(x.shape[:-1]), all[:-1])], _IN_ORDER.format(half=g.half))
    body = "%r = arith.subf %x0, %x1 : f32; linalg.yield %r : f32"
    return g.generic(x.rank, [(x, all), (total, all[:-1])], [(g.empty(x.shape), all)], body)[0]


def _softmax(g, x):
    operands = f"ins({_typed([x])}) outs({g.empty(x.shape)} : $)"
    return g.tensor(x.shape, f"linalg.softmax dimension({g.random.randrange(x.rank)}) {operands} -> $")


def _pad(g, x, low=None, high=None):
    low, high = (it or [g.random.choice([0, 0, 1, 4]) for _ in x.shape] for it in (low, high))
    shape = [sum(sizes) for sizes in zip(low, x.shape, high, strict=True)]
    args = ", ".join(f"%i{dim}: index" for dim in range(x.rank))
    body = f"{{\n  ^bb0({args}):\n    tensor.yield {g.half} : f32\n  }}"
    return g.tensor(shape, f"tensor.pad {x} low{low} high{high} {body} : {x.type} to $")


def _windows(g, x, dims):
    """Pads `x` most of the time. Returns that, and for each of `dims` a kernel size, stride, dilation and extent."""
    kernels = [
        (g.random.choice([1, 2, 3, 3]), g.random.choice([1, 1, 1, 2, 3]), g.random.choice([1, 1, 2])) for _ in dims
    ]
    reach = {dim: (size - 1) * dilation for dim, (size, _, dilation) in zip(dims, kernels, strict=True)}
    if g.chance(0.8) or any(x.shape[dim] <= reach[dim] for dim in dims):
        low = [reach.get(dim, 0) // 2 for dim in range(x.rank)]
        x = _pad(g, x, low, [reach.get(dim, 0) - low[dim] for dim in range(x.rank)])
    extents = [(x.shape[dim] - reach[dim] - 1) // stride + 1 for dim, (_, stride, _) in zip(dims, kernels, strict=True)]
    return x, *zip(*kernels, strict=True), extents


def _convolve(g, x):
    if x.rank != 4:
        return _stencil(g, x)
    x, sizes, strides, dilations, extents = _windows(g, x, (2, 3))
    attributes = (
        f"{{strides = dense<{list(strides)}> : vector<2xi64>, dilations = dense<{list(dilations)}> : vector<2xi64>}}"
    )
    if g.chance(0.3):
        return g.named("pooling_nchw_max", [x, g.empty(sizes)], [*x.shape[:2], *extents], attributes)
    channels = g.random.choice([x.shape[1], x.shape[1], 1, 4])
    weights = g.argument([channels, x.shape[1], *sizes])
    return g.named("conv_2d_nchw_fchw", [x, weights], [x.shape[0], channels, *extents], attributes)


def _stencil(g, x):
    dim, all = g.random.randrange(x.rank), _dims(range(x.rank))
    x, (size,), (stride,), (dilation,), (extent,) = _windows(g, x, (dim,))
    tap = f"({size - 1} - d{x.rank})" if g.chance(0.2) else f"d{x.rank}"
    inputs = [(x, _with(all, dim, f"d{dim} * {stride} + {tap} * {dilation}")), (g.argument([size]), [f"d{x.rank}"])]
    return g.generic(x.rank + 1, inputs, [(g.init(_with(x.shape, dim, extent)), all)], _IN_ORDER.format(half=g.half))[0]


def _matmul(g, x):
    if x.rank not in (2, 3):
        return _collapse(g, x)
    *batch, rows, inner = x.shape
    columns = g.random.choice([inner, rows, 3, 11])
    weights = g.like([*batch, inner, columns])
    if g.chance(0.4):
        weights = _transpose(g, g.like([*batch, columns, inner]), [0, 2, 1] if batch else [1, 0])
    return g.named("batch_matmul" if batch else "matmul", [x, weights], [*batch, rows, columns])


def _transpose(g, x, order=None):
    order = order or g.random.sample(range(x.rank), x.rank)
    shape = [x.shape[dim] for dim in order]
    return g.tensor(shape, f"linalg.transpose ins({_typed([x])}) outs({g.empty(shape)} : $) permutation = {order}")


def _broadcast(g, x):
    dim = g.random.randint(0, x.rank)
    shape = [*x.shape[:dim], g.random.randint(1, 4), *x.shape[dim:]]
    wide = g.tensor(shape, f"linalg.broadcast ins({_typed([x])}) outs({g.empty(shape)} : $) dimensions = [{dim}]")
    return _collapse(g, wide) if wide.rank > 4 or g.chance(0.4) else wide


def _groups(rank, dim):
    """Of `rank` dimensions, `dim` and the next are one group."""
    return [*([each] for each in range(dim)), [dim, dim + 1], *([each] for each in range(dim + 2, rank))]


def _collapse(g, x):
    if x.rank < 2:
        return _expand(g, x)
    dim = g.random.randrange(x.rank - 1)
    shape = [*x.shape[:dim], x.shape[dim] * x.shape[dim + 1], *x.shape[dim + 2 :]]
    return g.tensor(shape, f"tensor.collapse_shape {x} {_groups(x.rank, dim)} : {x.type} into $")


def _expand(g, x):
    if x.rank > 3:
        return _collapse(g, x)
    dim = g.random.randrange(x.rank)
    outer = g.random.choice([n for n in range(1, x.shape[dim] + 1) if x.shape[dim] % n == 0])
    shape = [*x.shape[:dim], outer, x.shape[dim] // outer, *x.shape[dim + 1 :]]
    return g.tensor(shape, f"tensor.expand_shape {x} {_groups(x.rank + 1, dim)} output_shape {shape} : {x.type} into $")


def _part(g, x, dim, start, size, stride=1):
    shape = _with(x.shape, dim, size)
    box = f"{_with([0] * x.rank, dim, start)} {shape} {_with([1] * x.rank, dim, stride)}"
    if size == 1 and x.rank > 1 and g.chance(0.5):
        del shape[dim]
    return g.tensor(shape, f"tensor.extract_slice {x}{box} : {x.type} to $")


def _slice(g, x):
    dim, stride = g.random.randrange(x.rank), g.random.choice([1, 1, 2])
    start = g.random.randrange(min(x.shape[dim], 3))
    most = (x.shape[dim] - start - 1) // stride + 1
    return _part(g, x, dim, start, max(1, most - g.random.randrange(3)), stride)


def _gates(g, x):
    """Two slices of one value, which may overlap, meet again."""
    dim = g.random.randrange(x.rank)
    size = g.random.choice([max(x.shape[dim] // 2, 1), max(x.shape[dim] - 2, 1)])
    first, second = _part(g, x, dim, 0, size), _part(g, x, dim, x.shape[dim] - size, size)
    if first.shape != second.shape:
        return first
    return g.tensor(first.shape, f"arith.subf {first}, {second} : $")


def _concat(g, x):
    dim = g.random.randrange(x.rank)
    parts = [x, g.like(_with(x.shape, dim, g.random.choice([x.shape[dim], 2])))]
    g.random.shuffle(parts)
    shape = _with(x.shape, dim, sum(part.shape[dim] for part in parts))
    return g.tensor(shape, f"tensor.concat dim({dim}) {parts[0]}, {parts[1]} : ({_types(parts)}) -> $")


def _spread(g, x):
    """As a transposed convolution does."""
    dim, stride, start = g.random.randrange(x.rank), g.random.choice([1, 2, 3]), g.random.randrange(3)
    dest = g.init(_with(x.shape, dim, start + x.shape[dim] * stride))
    box = f"{_with([0] * x.rank, dim, start)} {list(x.shape)} {_with([1] * x.rank, dim, stride)}"
    return g.tensor(dest.shape, f"tensor.insert_slice {x} into {dest}{box} : {x.type} into $")


_LAYERS = {
    _elementwise: 5, _convolve: 6, _stencil: 1, _matmul: 3, _indexed: 1.5, _through_f64: 0.7, _two_results: 0.7,
    _normalize: 1, _softmax: 0.5, _reduce: 0.3, _pad: 0.7, _transpose: 1, _broadcast: 0.7, _collapse: 1, _expand: 1,
    _slice: 1, _gates: 1, _concat: 1, _spread: 0.7,
}  # fmt: skip
