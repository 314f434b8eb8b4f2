"""Statements of the dialects that torch-mlir leaves beside linalg, for the groups of pipelines that ask for them."""

from tests.fuzz.writer import I1, I32, Value, commas, statement, tensor_like, tensor_type, typed, types


def _with_body(w, header, outputs, count, result, formula):
    """`formula` makes the text of the body's one op from the names of its `count` arguments."""
    results = w.open(outputs, f"tm_tensor.{header} outs({typed(outputs)}) {{")
    arguments = [w.fresh(I32) for _ in range(count)]
    with w.nested():
        w.line(f"^bb0({commas(f'{argument}: i32' for argument in arguments)}):")
        yielded = w.emit(result, formula(*arguments)) if formula else arguments[0]
        w.line(f"tm_tensor.yield {typed([yielded])}")
    w.line(f"}} -> {types(outputs)}")
    w.scope += results


def _combining(w):
    name = w.random.choice(["addi", "subi", "muli", "maxsi"])
    return lambda x, y: f"arith.{name} {x}, {y} : i32"


def _comparing(w):
    predicate = w.random.choice(["slt", "sle", "sgt", "sge", "ult", "ne"])
    return lambda x, y, *_: f"arith.cmpi {predicate}, {x}, {y} : i32"


def _with_dimension(w):
    source = w.any_tensor((1, 2, 3))
    return source, w.random.randrange(source.rank)


@statement(0)
def tm_scatter(w):
    original, count = w.any_tensor((1, 2)), w.random.choice([1, 2, 4])
    window = [w.random.randint(1, size) for size in original.shape[w.random.randint(0, original.rank) :]]
    extents = [1] * (original.rank - len(window)) + window
    dims = w.random.sample(range(original.rank), w.random.randint(max(original.rank - len(window), 1), original.rank))
    rows = [[w.random.randint(0, original.shape[dim] - extents[dim]) for dim in dims] for _ in range(count)]
    like = Value("", f"tensor<{count}x{len(dims)}xi64>")
    indices = w.emit(like, f"arith.constant dense<{rows}> : {like.type}", keep=False)
    inputs = typed([w.tensor((count, *window)), indices])
    header = f"scatter {{dimension_map = array<i64: {commas(dims)}>}} unique_indices(false) ins({inputs})"
    _with_body(w, header, [original], 2, I32, _combining(w) if w.chance(0.6) else None)


@statement(0)
def tm_scan(w):
    source, dim = _with_dimension(w)
    outputs = [w.destination(source.shape), w.tensor(source.shape[:dim] + source.shape[dim + 1 :])]
    header = f"scan dimension({dim}) inclusive({w.random.choice(['true', 'false'])}) ins({typed([source])})"
    _with_body(w, header, outputs, 2, I32, _combining(w))


@statement(0)
def tm_sort(w):
    keys, dim = _with_dimension(w)
    outputs = [keys, *(w.tensor(keys.shape) for _ in range(w.random.randrange(2)))]
    _with_body(w, f"sort dimension({dim})", outputs, 2 * len(outputs), I1, _comparing(w))


@statement(0)
def tm_topk(w):
    values, dim = _with_dimension(w)
    inputs = [values, *(w.tensor(values.shape) for _ in range(w.random.randrange(2)))]
    kept = (*values.shape[:dim], w.random.randint(1, values.shape[dim]), *values.shape[dim + 1 :])
    outputs = [w.tensor(kept), w.tensor(kept)]
    _with_body(w, f"topk dimension({dim}) ins({typed(inputs)})", outputs, 2, I1, _comparing(w))


def _global(w):
    """The name of a mutable global, and a pattern for what it holds."""
    name, shape = w.random.choice([("@first", (4,)), ("@first", (4,)), ("@second", (4,)), ("@square", (2, 2))])
    type = tensor_type(shape)
    w.declarations.add(f"ml_program.global private mutable {name}(dense<{len(name)}> : {type}) : {type}")
    return name, tensor_like(shape)


@statement(0)
def global_load(w):
    name, like = _global(w)
    w.emit(like, f"ml_program.global_load {name} : {like.type}")


@statement(0)
def global_store(w):
    name, like = _global(w)
    w.line(f"ml_program.global_store {name} = {typed([w.like(like)])}")


@statement(0, nests=True)
def global_update(w):
    name, like = _global(w)
    old = w.emit(like, f"ml_program.global_load {name} : {like.type}")
    w.statements(0, 1)
    at = commas([w.index(size) for size in like.shape])
    new = w.emit(like, f"tensor.insert {w.scalar()} into {old}[{at}] : {like.type}")
    w.statements(0, 1)
    w.line(f"ml_program.global_store {name} = {typed([new])}")
