"""Statements of the mlir-hlo dialects, for the groups of pipelines that ask for them."""

from math import prod

from tests.fuzz.writer import SHAPES, Value, commas, index_below, statement, tensor_like, typed


def _extents(w, shape):
    sizes = [w.size(size) for size in shape]
    like = Value("", f"tensor<{len(shape)}xindex>")
    return w.emit(like, f"tensor.from_elements {commas(sizes)} : {like.type}", keep=False)


def _generic(w, name, source, shape, attributes=""):
    extents, like = _extents(w, shape), tensor_like(shape, w.some_dims(len(shape), 0.5))
    w.emit(like, f'"{name}"({source}, {extents}) {attributes} : ({source.type}, {extents.type}) -> {like.type}')


@statement(0)
def dynamic_broadcast(w):
    source = w.any_tensor((0, 1, 2))
    shape = [w.random.choice([2, 4]) for _ in range(w.random.randint(max(source.rank, 1), 2))]
    targets = w.random.sample(range(len(shape)), source.rank)
    for target, size in zip(targets, source.shape, strict=True):
        if size != 1:
            shape[target] = size
    listed = f"dense<{targets or ''}> : tensor<{source.rank}xi64>"
    _generic(w, "mhlo.dynamic_broadcast_in_dim", source, shape, f"{{broadcast_dimensions = {listed}}}")


@statement(0)
def dynamic_reshape(w):
    source = w.any_tensor()
    count = prod(source.shape)
    shapes = [(count,), *(shape for shape in SHAPES if shape and prod(shape) == count)]
    _generic(w, "mhlo.dynamic_reshape", source, w.random.choice(shapes))


@statement(0, nests=True)
def tiled_loop(w):
    inputs, outputs = w.some_values(0, 2), [w.any_tensor() for _ in range(w.random.randint(1, 2))]
    trips = [w.index(4) if w.chance(0.3) else w.size(2) for _ in range(w.random.randint(1, 2))]
    counters = [w.fresh(index_below(max(limit.bound - 1, 1))) for limit in trips]
    arguments = [w.fresh(value) for value in inputs + outputs]
    bound = [f"{arg} = {value}: {value.type}" for arg, value in zip(arguments, inputs + outputs, strict=True)]
    lower, step = (commas([w.size(number)] * len(trips)) for number in (0, 1))
    header = f"gml_st.loop ({commas(counters)}) = ({lower}) to ({commas(trips)}) step ({step})"
    results = w.open(outputs, f"{header} ins ({commas(bound[: len(inputs)])}) outs ({commas(bound[len(inputs) :])}) {{")
    with w.nested([*counters, *arguments]):
        w.statements(0 if w.chance(0.2) else 1)
        w.line(f"gml_st.yield {typed(w.likes(outputs))}")
    w.line("}")
    w.scope += results
