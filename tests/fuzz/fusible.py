"""Chains of structured ops, reshapes and pads in which most values have one use, as fusion needs."""

from math import prod

from tests.fuzz.writer import I32, commas, index_below, statement, tensor_like, typed, types

_MAX_RANK, _MAX_ELEMENTS = 4, 48


@statement(0)
def generic_chain(w):
    _chain(w, {_generic: 8, _transpose: 1, _named: 1})


@statement(0)
def reshape_chain(w):
    _chain(w, {_generic: 4, _expand: 2, _collapse: 2, _transpose: 1, _named: 1})


@statement(0)
def pad_chain(w):
    _chain(w, {_pad: 3, _expand: 3, _collapse: 2, _generic: 1})


def _chain(w, weights):
    value = w.any_tensor()
    for step in w.random.choices(list(weights), list(weights.values()), k=w.random.randint(2, 6)):
        value = step(w, value)
        if w.chance(0.15):
            w.scope.append(value)
        if value.rank and w.chance(0.15):
            size = _dim(w, value, w.random.randrange(value.rank))
            w.emit(I32, f"arith.index_cast {size} : index to i32")
    w.scope.append(value)


def _dim(w, value, dim):
    return w.emit(index_below(value.shape[dim] + 1), f"tensor.dim {value}, {w.size(dim)} : {value.type}", keep=False)


def _map(count, results):
    return f"affine_map<({commas(f'd{loop}' for loop in range(count))}) -> ({commas(results)})>"


def _dims(loops):
    return [f"d{loop}" for loop in loops]


def _shuffled(w, items):
    return w.random.sample(list(items), len(items)) if w.chance(0.4) else list(items)


def _generic(w, source):
    """Reads `source` through a transpose, a broadcast or a reversal; it may reduce, and may have two results."""
    added = [w.random.choice([1, 1, 2])] * (w.chance(0.3) and source.rank < _MAX_RANK)
    shape = [*source.shape, *added * (prod(source.shape) < _MAX_ELEMENTS)]
    order = _shuffled(w, range(len(shape)))
    sizes = [shape[order.index(loop)] for loop in range(len(shape))]
    reduced = w.some_dims(len(sizes), 0.5) if w.chance(0.25) else ()
    parallel = [loop for loop in range(len(sizes)) if loop not in reduced]

    reads = [
        f"{sizes[loop] - 1} - d{loop}" if loop in parallel and w.chance(0.08) else f"d{loop}"
        for loop in order[: source.rank]
    ]
    inputs = [(source, reads)] * (1 + w.chance(0.15))
    for _ in range(w.random.randint(0, 2)):
        loops = _shuffled(w, w.some_dims(len(sizes), 0.8))
        inputs.insert(w.random.randint(0, len(inputs)), (_side_input(w, [sizes[loop] for loop in loops]), _dims(loops)))
    if unbound := [loop for loop in reduced if loop not in order[: source.rank]]:
        inputs.append((w.tensor([sizes[loop] for loop in unbound]), _dims(unbound)))

    accumulates, inits = bool(reduced) or w.chance(0.2), []
    for _ in range(1 + w.chance(0.15)):
        loops = _shuffled(w, parallel)
        if len(loops) == 1 and w.chance(0.15):
            inits.append((w.tensor([sizes[loops[0]]] * 2), _dims(loops * 2)))
        else:
            inits.append(((w.tensor if accumulates else w.destination)([sizes[i] for i in loops]), _dims(loops)))
    kinds = ['"reduction"' if loop in reduced else '"parallel"' for loop in range(len(sizes))]
    return w.random.choice(_write_generic(w, inputs, inits, kinds, accumulates))


def _side_input(w, shape):
    if w.chance(0.2):
        like = tensor_like(shape)
        return w.emit(like, f"arith.constant dense<{w.random.randrange(9)}> : {like.type}", keep=False)
    return _generic_copy(w, w.tensor(shape)) if w.chance(0.3) else w.tensor(shape)


def _generic_copy(w, source):
    loops = _dims(range(source.rank))
    kinds = ['"parallel"'] * source.rank
    return _write_generic(w, [(source, loops)], [(w.destination(source.shape), loops)], kinds, False)[0]


def _write_generic(w, inputs, inits, kinds, accumulates):
    ins, outs = [value for value, _ in inputs], [value for value, _ in inits]
    maps = commas(_map(len(kinds), results) for _, results in inputs + inits)
    traits = f"{{indexing_maps = [{maps}], iterator_types = [{commas(kinds)}]}}"
    results = w.open(outs, f"linalg.generic {traits} ins({typed(ins)}) outs({typed(outs)}) {{")
    elements = [w.fresh(I32) for _ in ins + outs]
    w.line(f"^bb0({commas(f'{element}: i32' for element in elements)}):")
    with w.nested():
        terms = [element for element in elements[: len(ins)] if w.chance(0.9)]
        for loop in w.some_dims(len(kinds), 0.25):
            index = w.emit(index_below(_MAX_ELEMENTS), f"linalg.index {loop} : index", keep=False)
            terms.append(w.emit(I32, f"arith.index_cast {index} : index to i32"))
        w.line(f"linalg.yield {typed([_mix(w, [old] * accumulates + terms) for old in elements[len(ins) :]])}")
    w.line(f"}} -> ({types(outs)})")
    return results


def _mix(w, terms):
    """A value that depends on the order of `terms`, and so on the order of a sum that starts with them."""
    total, *rest = terms or [w.scalar()]
    for term in rest:
        scaled = w.emit(I32, f"arith.muli {total}, {w.constant(3)} : i32")
        total = w.emit(I32, f"arith.addi {scaled}, {term} : i32")
    return total


def _transpose(w, source):
    order = w.random.sample(range(source.rank), source.rank)
    source = w.cast(source, tensor_like(source.shape))
    like = tensor_like([source.shape[dim] for dim in order])
    init = w.like(like)
    text = f"linalg.transpose ins({typed([source])}) outs({typed([init])}) permutation = {order}"
    return w.emit(like, text, keep=False) if order else source


def _named(w, source):
    if source.rank == 2:
        other, init, name = w.tensor((source.shape[1], 2)), w.tensor((source.shape[0], 2)), "matmul"
    else:
        other, init, name = w.tensor(source.shape), w.destination(source.shape), "sub"
    return w.emit(init, f"linalg.{name} ins({typed([source, other])}) outs({typed([init])}) -> {init.type}", keep=False)


def _expand(w, source):
    if not 0 < source.rank < _MAX_RANK:
        return source
    dim = w.random.randrange(source.rank)
    size = source.shape[dim]
    inner = w.random.choice([factor for factor in range(1, size + 1) if size % factor == 0])
    shape = (*source.shape[:dim], size // inner, inner, *source.shape[dim + 1 :])
    like = tensor_like(shape, [d + (d > dim) for d in source.dynamic])
    groups = [[d, d + 1] if d == dim else [d + (d > dim)] for d in range(source.rank)]
    sizes = commas(w.size(size) if d in like.dynamic else size for d, size in enumerate(shape))
    text = f"tensor.expand_shape {source} {groups} output_shape [{sizes}] : {source.type} into {like.type}"
    return w.emit(like, text, keep=False)


def _collapse(w, source):
    if source.rank < 2:
        return source
    dim = w.random.randrange(source.rank - 1)
    groups = [[d, d + 1] if d == dim else [d + (d > dim)] for d in range(source.rank - 1)]
    shape = [prod(source.shape[d] for d in group) for group in groups]
    like = tensor_like(shape, sorted({d - (d > dim) for d in source.dynamic}))
    return w.emit(like, f"tensor.collapse_shape {source} {groups} : {source.type} into {like.type}", keep=False)


def _pad(w, source):
    if not source.rank or prod(source.shape) > _MAX_ELEMENTS:
        return source
    low, high = ([int(w.chance(0.25)) for _ in source.shape] for _ in range(2))
    like = tensor_like(list(map(sum, zip(source.shape, low, high, strict=True))), source.dynamic)
    indices, value = [w.fresh(index_below(size)) for size in like.shape], w.scalar()
    (result,) = w.open([like], f"tensor.pad {source} low{low} high{high} {{")
    w.line(f"^bb0({commas(f'{index}: index' for index in indices)}):")
    with w.nested():
        if w.chance(0.3):
            value = w.emit(I32, f"arith.index_cast {indices[-1]} : index to i32") if w.chance(0.5) else w.constant(7)
        w.line(f"tensor.yield {value} : i32")
    w.line(f"}} : {source.type} to {like.type}")
    return result
