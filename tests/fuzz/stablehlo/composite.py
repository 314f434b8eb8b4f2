"""The ops with slices, windows, sums or regions on single elements."""

from mlopt.dialects.stablehlo.ops import other_dims
from tests.fuzz.stablehlo.writer import EXACT, INTEGERS, ORDERED, Tensor, array
from tests.fuzz.writer import commas


def _addressing(w, x, names):
    """The indices, the sizes of a slice, the shape of all slices, and the attribute's body."""
    single = [dim for dim in w.some(range(x.rank)) if x.shape[dim]]
    batching = single[: w.random.randint(0, 1)]
    indexed = w.some(other_dims(x.rank, batching))
    sizes = [1 if dim in single else w.random.randint(min(n, 1), n) for dim, n in enumerate(x.shape)]
    counts = list(w.shape([0, 1, 1, 2]))
    place = w.random.randint(0, len(counts))
    counts[place:place] = [x.shape[dim] for dim in batching]
    vector_dim = w.random.randint(0, len(counts))
    is_implied = vector_dim == len(counts) and len(indexed) == 1 and w.chance(0.5)
    indices = w.indices(counts if is_implied else [*counts[:vector_dim], len(indexed), *counts[vector_dim:]])
    kept = other_dims(x.rank, single)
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
        w, "reduce", _alike(w, x), [x.shape[d] for d in other_dims(x.rank, dims)], f"dimensions = {array(dims)}"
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
    operands = [w.like(Tensor(element, tuple(s))) if element in EXACT else w.input(element, s) for s in shapes[:2]]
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
        result += [shape[dim] for dim in other_dims(len(shape), paired)]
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


STATEMENTS = [
    gather, *[scatter] * 2, reduce, reduce_window, running_total, select_and_scatter, sort, dot_general, convolution,
]  # fmt: skip
