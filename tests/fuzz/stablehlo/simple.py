"""The elementwise ops, and those that move elements."""

from math import prod

from tests.fuzz.stablehlo.writer import (
    ELEMENTS,
    EXACT,
    FLOATS,
    INTEGERS,
    ORDERED,
    REALS,
    Tensor,
    array,
)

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


def elementwise(w):
    names, arity, elements = w.random.choice(_EXACT_FUNCTIONS)
    first = w.any(elements)
    return w.op(w.random.choice(names.split()), [first, *(w.like(first) for _ in range(arity - 1))], [first])


def rounded(w):
    names, arity, elements = w.random.choice(_ROUNDED_FUNCTIONS)
    like = Tensor(w.random.choice(elements), w.shape())
    w.rounded += w.op(w.random.choice(names.split()), [w.input(*like[:2]) for _ in range(arity)], [like])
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


STATEMENTS = [
    *[elementwise] * 4, rounded, select, convert, bitcast, iota, *[broadcast] * 2, reshape, transpose, reverse,
    concatenate, slice_, *[dynamic_slice] * 2, pad,
]  # fmt: skip
