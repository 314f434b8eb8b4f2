"""Programs of StableHLO alone, in every element type. A statement gives the values that later ones may use."""

from math import prod
from random import Random

from tests.fuzz.stablehlo_writer import ELEMENTS, FLOATS, INTEGERS, REALS, Tensor, Writer, array, function
from tests.fuzz.writer import commas

EXACT = [*INTEGERS, "i1"]
ORDERED = [*REALS, "i1"]
INEXACT = ["f32", "f64", "complex<f32>", "complex<f64>"]

# The names of some elementwise ops, how many operands they take, and of which elements.
_EXACT_FUNCTIONS = [
    ("add multiply maximum minimum", 2, ORDERED),
    ("subtract divide remainder", 2, REALS),
    ("add subtract", 2, ["complex<f32>"]),
    ("and or xor", 2, EXACT),
    ("power shift_left shift_right_arithmetic shift_right_logical chlo.mulhi", 2, INTEGERS),
    ("negate not popcnt count_leading_zeros chlo.square", 1, INTEGERS),
    ("abs sign negate", 1, ["i8", "i64", *FLOATS]),
    ("ceil floor round_nearest_afz round_nearest_even", 1, FLOATS),
    ("chlo.next_after", 2, FLOATS),
    ("clamp", 3, ORDERED),
]
_ROUNDED_FUNCTIONS = [
    ("cbrt cosine exponential exponential_minus_one log logistic sine sqrt tanh", 1, INEXACT),
    ("chlo.acos chlo.acosh chlo.asin chlo.asinh chlo.atan chlo.atanh chlo.cosh chlo.sinh", 1, INEXACT),
    ("chlo.bessel_i1e chlo.digamma chlo.erf chlo.erf_inv chlo.erfc chlo.lgamma", 1, FLOATS),
    ("atan2 power chlo.zeta", 2, FLOATS),
]


def generate(seed):
    w = Writer(Random(seed))
    _statements(w, w.random.randint(2, 6))
    results = [_without_nans(w, x) for x in (*w.rounded, *w.scope[-3:], _input(w, "i1", ()))]
    return "\n".join([function("@main", w.arguments, w.lines, results), *w.functions]) + "\n"


def _without_nans(w, x):
    """A result that is all NaN would count as not checked."""
    if x.element in EXACT:
        return x
    marker = w.constant(x, ["42.0" if x.element in FLOATS else "(42.0, 0.0)"])
    return w.value("select", [w.compare("EQ", x, x), x, marker], x)


def _statements(w, count):
    for statement in w.random.choices(STATEMENTS, k=count):
        w.scope += statement(w)


def _input(w, element, shape):
    """A value of moderate size, for what is rounded."""
    w.arguments.append(argument := w.fresh(Tensor(element, tuple(shape))))
    return argument


def _other(rank, dims):
    return [dim for dim in range(rank) if dim not in dims]


def elementwise(w):
    names, arity, elements = w.random.choice(_EXACT_FUNCTIONS)
    first = w.any(elements)
    return w.op(w.random.choice(names.split()), [first, *(w.like(first) for _ in range(arity - 1))], [first])


def rounded(w):
    names, arity, elements = w.random.choice(_ROUNDED_FUNCTIONS)
    like = Tensor(w.random.choice(elements), w.shape())
    w.rounded += w.op(w.random.choice(names.split()), [_input(w, *like[:2]) for _ in range(arity)], [like])
    return []


def select(w):
    x = w.any()
    condition = w.compare(w.random.choice(["EQ", "NE", "LT", "LE", "GT", "GE"]), x, w.like(x))
    return w.op("select", [w.like(Tensor("i1")) if w.chance(0.3) else condition, x, w.like(x)], [x])


def convert(w):
    x = w.any()
    if x.element in FLOATS and w.chance(0.4):
        attrs = f"exponent_bits = {w.random.randint(1, 9)} : i32, mantissa_bits = {w.random.randint(0, 11)} : i32"
        return w.op("reduce_precision", [x], [x], attrs)
    return w.op("convert", [x], [Tensor(w.random.choice(ELEMENTS), x.shape)])


def bitcast(w):
    x = w.any(["i32", "ui32"])
    parts = w.value("bitcast_convert", [x], Tensor("ui8", (*x.shape, 4)))
    return [parts, w.value("bitcast_convert", [w.like(parts)], x)]


def iota(w):
    like = Tensor(w.random.choice(REALS), w.shape([1, 2, 3]))
    attrs = f"iota_dimension = {w.random.randrange(like.rank)}"
    return (
        w.op("dynamic_iota", [w.vector(like.shape)], [like], attrs)
        if w.chance(0.3)
        else [w.value("iota", [], like, attrs)]
    )


def broadcast(w):
    x = w.any()
    shape = list(w.shape([min(x.rank + extra, 4) if x.rank < 4 else x.rank for extra in (0, 1, 2)]))
    targets = w.random.sample(range(len(shape)), x.rank)
    for size, target in zip(x.shape, targets, strict=True):
        shape[target] = shape[target] if size == 1 else size
    attrs = f"broadcast_dimensions = {array(targets)}"
    if w.chance(0.5):
        return w.op("dynamic_broadcast_in_dim", [x, w.vector(shape)], [x.shaped(shape)], attrs)
    return [w.value("broadcast_in_dim", [x], x.shaped(shape), attrs)]


def reshape(w):
    x, shape = w.any(), []
    rest = prod(x.shape)
    while rest > 1 or w.chance(0.3):
        shape.append(w.random.choice([size for size in range(1, max(rest, 1) + 1) if rest % size == 0]))
        rest //= shape[-1]
    shape += [0] * (rest == 0)
    if w.chance(0.5):
        return w.op("dynamic_reshape", [x, w.vector(shape)], [x.shaped(shape)])
    return [w.value("reshape", [x], x.shaped(shape))]


def transpose(w):
    x = w.any()
    order = w.random.sample(range(x.rank), x.rank)
    return w.op("transpose", [x], [x.shaped(x.shape[dim] for dim in order)], f"permutation = {array(order)}")


def reverse(w):
    x = w.any()
    return w.op("reverse", [x], [x], f"dimensions = {array(w.some(range(x.rank)))}")


def concatenate(w):
    x = w.any(least_rank=1)
    axis, extra = w.random.randrange(x.rank), w.random.randint(0, 2)

    def along(size):
        return x.shaped((*x.shape[:axis], size, *x.shape[axis + 1 :]))

    return w.op("concatenate", [x, w.like(along(extra)), x], [along(2 * x.shape[axis] + extra)], f"dimension = {axis}")


def slice_(w):
    x = w.any(least_rank=1)
    ranges = [
        range(start := w.random.randint(0, n // 2), w.random.randint(min(start + 1, n), n), w.random.randint(1, 2))
        for n in x.shape
    ]
    result, lists = (
        x.shaped(map(len, ranges)),
        [[getattr(r, part) for r in ranges] for part in ("start", "stop", "step")],
    )
    if w.chance(0.3):
        return w.op("real_dynamic_slice", [x, *map(w.vector, lists)], [result])
    return w.op(
        "slice", [x], [result], "start_indices = {}, limit_indices = {}, strides = {}".format(*map(array, lists))
    )


def dynamic_slice(w):
    x = w.any()
    part, start = x.shaped(w.random.randint(min(n, 1), n) for n in x.shape), w.indices(())
    starts = [w.like(start) if w.chance(0.5) else start for _ in x.shape]
    if w.chance(0.4):
        return w.op("dynamic_slice", [x, *starts], [part], f"slice_sizes = {array(part.shape)}")
    return w.op("dynamic_update_slice", [x, w.like(part), *starts], [x])


def pad(w):
    x = w.any(least_rank=1)
    gaps, low = ([w.random.choice(amounts) for _ in x.shape] for amounts in ([0, 0, 0, 1, 2], [-2, -1, 0, 0, 1, 2]))
    spread = [before + n + max(n - 1, 0) * gap for before, n, gap in zip(low, x.shape, gaps, strict=True)]
    high = [max(w.random.randint(-1, 1), -size) for size in spread]
    operands, result = [x, w.like(x.shaped(()))], x.shaped(map(sum, zip(spread, high, strict=True)))
    if w.chance(0.3):
        return w.op("dynamic_pad", [*operands, *map(w.vector, (low, high, gaps))], [result])
    attrs = f"edge_padding_low = {array(low)}, edge_padding_high = {array(high)}, interior_padding = {array(gaps)}"
    return w.op("pad", operands, [result], attrs)


def _addressing(w, x, names):
    """The indices, the sizes of a slice, the shape of all slices, and the attribute's body."""
    single = [dim for dim in w.some(range(x.rank)) if x.shape[dim]]
    batching = single[: w.random.randint(0, 1)]
    indexed = w.some(_other(x.rank, batching))
    sizes = [1 if dim in single else w.random.randint(min(n, 1), n) for dim, n in enumerate(x.shape)]
    counts = list(w.shape([0, 1, 1, 2]))
    place = w.random.randint(0, len(counts))
    counts[place:place] = [x.shape[dim] for dim in batching]
    vector_dim = w.random.randint(0, len(counts))
    is_implied = vector_dim == len(counts) and len(indexed) == 1 and w.chance(0.5)
    indices = w.indices(counts if is_implied else [*counts[:vector_dim], len(indexed), *counts[vector_dim:]])
    kept = _other(x.rank, single)
    window = sorted(w.random.sample(range(len(counts) + len(kept)), len(kept)))
    for dim, operand_dim in zip(window, kept, strict=True):
        counts.insert(dim, sizes[operand_dim])
    lists = window, sorted(single[len(batching) :]), batching, [place + (place >= vector_dim)] * len(batching), indexed
    entries = [f"{name} = {dims}" for name, dims in zip(names.split(), lists, strict=True)]
    return indices, sizes, counts, f"<{commas(entries)}, index_vector_dim = {vector_dim}>"


def gather(w):
    x = w.any()
    names = "offset_dims collapsed_slice_dims operand_batching_dims start_indices_batching_dims start_index_map"
    indices, sizes, shape, body = _addressing(w, x, names)
    attrs = f"dimension_numbers = #stablehlo.gather{body}"
    if w.chance(0.3):
        return w.op("dynamic_gather", [x, indices, w.vector(sizes)], [x.shaped(shape)], attrs)
    return w.op("gather", [x, indices], [x.shaped(shape)], f"{attrs}, slice_sizes = {array(sizes)}")


def _alike(w, first):
    """One or two tensors of one shape."""
    return [first, w.like(Tensor(w.random.choice(ORDERED), first.shape))][: w.random.choice([1, 1, 2])]


def _combiner(w, inputs):
    """Some depend on the order of their elements. A long sum of floats would also depend on the interpreter's."""

    def combine(total, item):
        names = ["maximum", "minimum", None, "add" if total.element in EXACT else "subtract"]
        name = w.random.choice(names + ["subtract", "multiply"] * (total.element in INTEGERS))
        return w.value(name, [total, item]) if name else item

    scalars = [tensor.shaped(()) for tensor in inputs]
    return w.region(scalars * 2, lambda *args: list(map(combine, args[: len(inputs)], args[len(inputs) :])))


def scatter(w):
    inputs = _alike(w, w.any(ORDERED))
    names = "update_window_dims inserted_window_dims input_batching_dims scatter_indices_batching_dims"
    indices, _, shape, body = _addressing(w, inputs[0], f"{names} scatter_dims_to_operand_dims")
    operands = [*inputs, indices, *(w.like(x.shaped(shape)) for x in inputs)]
    attrs = f"scatter_dimension_numbers = #stablehlo.scatter{body}"
    return w.op("scatter", operands, inputs, attrs, [_combiner(w, inputs)])


def _reduction(w, name, inputs, shape, attrs):
    inits = [w.like(x.shaped(())) for x in inputs]
    return w.op(name, [*inputs, *inits], [x.shaped(shape) for x in inputs], attrs, [_combiner(w, inputs)])


def reduce(w):
    x = w.any(ORDERED)
    dims = w.some(range(x.rank))
    return _reduction(
        w, "reduce", _alike(w, x), [x.shape[d] for d in _other(x.rank, dims)], f"dimensions = {array(dims)}"
    )


def _window(w, shape, dilates):
    """The window's sizes, strides, dilations of the base and of itself, and padding; and its positions."""
    amounts = [1, 2, 2, 3], [1, 1, 2], *[[1, 1, 1, 2] if dilates else [1]] * 2
    lists = [[w.random.choice(choices) for _ in shape] for choices in amounts]
    padding = [[w.random.choice([-(n > 0), 0, 0, 1, 2]), w.random.randint(0, 1)] for n in shape]
    counts = [
        len(range(0, sum(margins) + n + max(n - 1, 0) * (spread - 1) - (size - 1) * gap, stride))
        for n, size, stride, spread, gap, margins in zip(shape, *lists, padding, strict=True)
    ]
    return *lists, f"padding = dense<{padding or ''}> : tensor<{len(shape)}x2xi64>", counts


def reduce_window(w):
    x = w.any(ORDERED)
    *lists, padding, counts = _window(w, x.shape, dilates=True)
    attrs = "window_dimensions = {}, window_strides = {}, base_dilations = {}, window_dilations = {}, "
    return _reduction(w, "reduce_window", _alike(w, x), counts, attrs.format(*map(array, lists)) + padding)


def running_total(w):
    x = w.any(ORDERED, least_rank=1)
    axis = w.random.randrange(x.rank)
    window = [max(size, 1) if dim == axis else 1 for dim, size in enumerate(x.shape)]
    padding = [[size - 1, 0][:: w.random.choice([1, -1])] for size in window]
    attrs = f"window_dimensions = {array(window)}, padding = dense<{padding}> : tensor<{x.rank}x2xi64>"
    return _reduction(w, "reduce_window", [x], x.shape, attrs)


def select_and_scatter(w):
    x = w.any(ORDERED)
    sizes, strides, _, _, padding, counts = _window(w, x.shape, dilates=False)
    select = w.region([x.shaped(())] * 2, lambda a, b: [w.compare(w.random.choice(["GE", "LT"]), a, b)])
    operands, attrs = (
        [x, w.like(x.shaped(counts)), w.like(x.shaped(()))],
        f"window_strides = {array(strides)}, {padding}",
    )
    return w.op(
        "select_and_scatter", operands, [x], f"window_dimensions = {array(sizes)}, {attrs}", [select, _combiner(w, [x])]
    )


def sort(w):
    x = w.like(Tensor(w.random.choice(ORDERED), (w.random.randint(5, 11),))) if w.chance(0.3) else w.any(ORDERED, 1)
    if w.chance(0.3):
        shape = (*x.shape[:-1], w.random.randint(0, x.shape[-1]))
        return w.op("chlo.top_k", [x], [x.shaped(shape), Tensor("i32", shape)], f"k = {shape[-1]}")
    inputs = _alike(w, x)
    scalars = [tensor.shaped(()) for tensor in inputs for _ in range(2)]
    comparator = w.region(scalars, lambda a, b, *_: [w.compare(w.random.choice(["LT", "GT"]), a, b, is_total=True)])
    return w.op("sort", inputs, inputs, f"dimension = {w.random.randrange(-x.rank, x.rank)}", [comparator])


def _product(w, name, shapes, attrs):
    element = w.random.choice([*EXACT, "f32", "f16", "complex<f64>"])
    operands = [w.like(Tensor(element, tuple(s))) if element in EXACT else _input(w, element, s) for s in shapes[:2]]
    results = w.op(name, operands, [Tensor(element, tuple(shapes[2]))], attrs)
    w.rounded += results * (element not in EXACT)
    return results * (element in EXACT)


def _shuffled(w, sizes):
    """A shape with these sizes, and where each of them went."""
    places = w.random.sample(range(len(sizes)), len(sizes))
    return [sizes[places.index(dim)] for dim in range(len(sizes))], places


def dot_general(w):
    batch, summed = w.shape([0, 0, 1]), w.shape([0, 1, 1, 2])
    shapes, entries, result = [], [], list(batch)
    for side in "lhs", "rhs":
        shape, places = _shuffled(w, batch + summed + w.shape([0, 1, 1, 2]))
        paired = places[: len(batch + summed)]
        shapes.append(shape)
        result += [shape[dim] for dim in _other(len(shape), paired)]
        entries += (
            f"{side}_batching_dimensions = {paired[: len(batch)]}",
            f"{side}_contracting_dimensions = {paired[len(batch) :]}",
        )
    return _product(w, "dot_general", [*shapes, result], f"dot_dimension_numbers = #stablehlo.dot<{commas(entries)}>")


def convolution(w):
    space, (batch, inputs, outputs) = w.shape([0, 1, 2]), w.random.choices([1, 2], k=3)
    by_feature, by_batch = w.random.choice([(1, 1), (1, 1), (2, 1), (1, 2)])
    window, *steps, padding, counts = _window(w, space, dilates=True)
    outputs *= by_feature * by_batch
    shapes, layouts = [], []
    roles = (batch * by_batch, inputs * by_feature, *space), (outputs, inputs, *window), (batch, outputs, *counts)
    for sizes, letters in zip(roles, ("bf", "oi", "bf"), strict=True):
        shape, places = _shuffled(w, sizes)
        shapes.append(shape)
        layouts.append([[*letters, *range(len(space))][places.index(dim)] for dim in range(len(shape))])
    attrs = [
        "dimension_numbers = #stablehlo.conv<[{}]x[{}]->[{}]>".format(*map(commas, layouts)),
        "window_strides = {}, lhs_dilation = {}, rhs_dilation = {}".format(*map(array, steps)),
        f"feature_group_count = {by_feature}, batch_group_count = {by_batch}, {padding}",
        f"window_reversal = array<i1{': ' * bool(space)}{commas(w.random.choice(['true', 'false']) for _ in space)}>",
    ]
    return _product(w, "convolution", shapes, commas(attrs))


def _block(w, results):
    if len(w.scope) < 30:
        _statements(w, w.random.randint(0, 2))
    return [w.like(result) for result in results]


def branch(w):
    results, is_case = [w.any() for _ in range(w.random.randint(1, 2))], w.chance(0.5)
    selector = w.like(Tensor("i32" if is_case else "i1"))
    regions = [w.region([], lambda: _block(w, results)) for _ in range(w.random.randint(1, 3) if is_case else 2)]
    return w.op("case" if is_case else "if", [selector], results, "", regions, may_be_dynamic=False)


def loop(w):
    """`NE` keeps a loop from being seen as counted."""
    like, direction = Tensor(w.random.choice(INTEGERS)), w.random.choice(["LT", "LT", "NE"])
    start, step, trips = w.random.randint(0, 2), w.random.randint(1, 2), w.random.randint(0, 3)
    state = [w.constant(like, [start]), w.constant(like, [start + step * trips]), w.any(), w.any()]

    def body(counter, limit, *carried):
        return [w.value("add", [counter, w.constant(like, [step])]), limit, *_block(w, carried)]

    regions = [
        w.region(state, lambda counter, limit, *_: [w.compare(direction, counter, limit)]),
        w.region(state, body),
    ]
    return w.op("while", state, state, "", regions, may_be_dynamic=False)


STATEMENTS = [
    *[elementwise] * 4, rounded, select, convert, bitcast, iota, *[broadcast] * 2, reshape, transpose, reverse,
    concatenate, slice_, *[dynamic_slice] * 2, pad, gather, *[scatter] * 2, reduce, reduce_window, running_total,
    select_and_scatter, sort, dot_general, convolution, branch, loop,
]  # fmt: skip
