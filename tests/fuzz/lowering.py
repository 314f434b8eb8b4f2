"""Statements for the passes that lower and simplify, for the groups of pipelines that ask for them."""

from tests.fuzz.writer import I32, Value, commas, index_below, statement, tensor_like

_INDEX = Value("", "index")


def _temporary(w, like, text):
    return w.emit(like, text, keep=False)


def _small_index(w):
    """Of either sign, and too small for a few products to overflow."""
    rest = _temporary(w, I32, f"arith.remsi {w.scalar()}, {w.constant(50)} : i32")
    return _temporary(w, _INDEX, f"arith.index_cast {rest} : i32 to index")


def _show(w, scalars):
    """Put them in a tensor, which later statements are likely to use."""
    like = tensor_like((4,))
    w.emit(like, f"tensor.from_elements {commas((scalars * 4)[:4])} : {like.type}")


def _show_indices(w, indices):
    _show(w, [_temporary(w, I32, f"arith.index_cast {index} : index to i32") for index in indices])


def _expression(w, depth=2):
    if not depth:
        return w.random.choice(["d0", "d1", "d0", "d1", str(w.random.randint(-5, 5))])
    kind = w.random.choice(["+", "-", "*", "mod", "floordiv", "ceildiv"])
    rhs = _expression(w, depth - 1) if kind in "+-" else w.random.randint(1, 5)
    return f"({_expression(w, depth - 1)} {kind} {rhs})"


def _map(w, results):
    return f"affine_map<(d0, d1) -> ({commas(_expression(w) for _ in range(results))})>"


@statement(0)
def affine_indices(w):
    indices = [_small_index(w), _small_index(w)]
    for name in w.random.choices(["apply", "apply", "min", "max"], k=2):
        text = f"affine.{name} {_map(w, 1 if name == 'apply' else 2)}({commas(indices[-2:])})"
        indices.append(_temporary(w, _INDEX, text))
    sizes = [w.random.randint(1, 4) for _ in range(4)]
    basis = [w.size(size) if w.chance(0.4) else size for size in sizes]
    digits = w.open(
        [_INDEX] * 3, f"affine.delinearize_index {indices[-1]} into ({commas(basis[:2])}) : index, index, index"
    )
    joined = _temporary(w, _INDEX, f"affine.linearize_index [{commas(digits)}] by ({commas(basis[2:])}) : index")
    _show_indices(w, [indices[2], *digits[:2], joined])


@statement(0)
def affine_nest(w):
    buffer = _temporary(w, Value("", "memref<4x4xi32>"), "memref.alloca() : memref<4x4xi32>")
    w.line(f"linalg.fill ins({w.scalar()} : i32) outs({buffer} : {buffer.type})")
    row, column, other = (w.fresh(_INDEX) for _ in range(3))

    def element():
        subscripts = commas(f"{_expression(w)} mod 4" for _ in range(2))
        return f"{buffer}[{subscripts.replace('d0', row.name).replace('d1', column.name)}] : {buffer.type}"

    w.line(f"affine.for {row} = 0 to 3 {{")
    w.line(f"affine.for {column} = max affine_map<(d0) -> (d0 - 1, 0)>({row}) to 4 step {w.random.randint(1, 2)} {{")
    with w.nested():
        tests = commas(
            f"{_expression(w)} {w.random.choice(['>=', '>=', '=='])} 0" for _ in range(w.random.randint(1, 2))
        )
        (chosen,) = w.open([I32], f"affine.if affine_set<(d0, d1) : ({tests})>({row}, {column}) -> i32 {{")
        w.line(f"affine.yield {_temporary(w, I32, f'affine.load {element()}')} : i32 }} else {{")
        w.line(f"affine.yield {w.constant(w.random.randrange(9))} : i32 }}")
        w.line(f"affine.store {_temporary(w, I32, f'arith.addi {chosen}, {w.constant(3)} : i32')}, {element()}")
    w.line("}}")
    kind = w.random.choice(["addi", "muli", "andi", "ori"])
    (total,) = w.open([I32], f'affine.parallel ({row}, {other}) = (0, 0) to (4, 4) reduce ("{kind}") -> i32 {{')
    w.line(f"affine.yield {_temporary(w, I32, f'affine.load {buffer}[{row}, {other}] : {buffer.type}')} : i32 }}")
    _show(w, [total])


@statement(0)
def strided_views(w):
    """Expands, slices and collapses a buffer with sizes that are dynamic, and often 1."""
    rows, columns, step = w.random.choice([1, 2]), w.random.choice([1, 1, 4]), w.random.choice([1, 2])
    buffer = _temporary(w, Value("", "memref<16xi32>"), "memref.alloca() : memref<16xi32>")
    for at in range(16):
        w.line(f"memref.store {w.constant(at)}, {buffer}[{w.size(at)}] : {buffer.type}")

    def view(type, text):
        return _temporary(w, Value("", type), f"{text} {type}")

    flat = view("memref<?xi32>", f"memref.cast {buffer} : {buffer.type} to")
    shape, sizes = w.random.choice(
        [("?x4", f"{w.size(4)}, 4"), ("4x?", f"4, {w.size(4)}"), ("?x?", commas([w.size(4)] * 2))]
    )
    grid = view(
        f"memref<{shape}xi32>", f"memref.expand_shape {flat} [[0, 1]] output_shape [{sizes}] : {flat.type} into"
    )
    offsets = w.index(2), w.index(5 - columns)
    triples = offsets, (w.size(rows), w.size(columns)), (w.size(step if columns == 1 else 1), w.size(1))
    slice = " ".join(f"[{commas(triple)}]" for triple in triples)
    part = view("memref<?x?xi32, strided<[?, ?], offset: ?>>", f"memref.subview {grid}{slice} : {grid.type} to")
    line = view("memref<?xi32, strided<[?], offset: ?>>", f"memref.collapse_shape {part} [[0, 1]] : {part.type} into")
    text = f"memref.extract_strided_metadata {part} : {part.type} -> memref<i32>, {commas(['index'] * 5)}"
    _, offset, _, size, stride, _ = w.open([_INDEX] * 6, text)
    last = _temporary(w, I32, f"memref.load {line}[{w.size(rows * columns - 1)}] : {line.type}")
    _show(w, [last, *(_temporary(w, I32, f"arith.index_cast {n} : index to i32") for n in (offset, size, stride))])


@statement(0)
def unrealized_casts(w):
    value = w.any_tensor((1, 2))
    for dynamic in (w.some_dims(value.rank, 0.5), w.some_dims(value.rank, 0.5), value.dynamic):
        like = tensor_like(value.shape, dynamic)
        value = w.emit(like, f"builtin.unrealized_conversion_cast {value} : {value.type} to {like.type}")


@statement(0)
def tile_updates(w):
    """A loop that reads and writes parts of a tensor in any order. They may overlap, or overrun if it never runs."""
    whole = tensor_like((8,), w.some_dims(1, 0.5))
    init, trips = w.like(whole), w.random.choice([0, 1, 2, 3, 3])
    upper = (
        _temporary(w, _INDEX, f"arith.maxsi {w.size(trips)}, {w.size(0)} : index") if w.chance(0.5) else w.size(trips)
    )
    starts = [w.random.choice([0, 2, 4, 6, 3]) for _ in range(w.random.randint(1, 2))]
    tiles = [(w.size(start if trips else start + 7), w.chance(0.5)) for start in starts]
    if w.chance(0.2):
        tiles.append((w.size(7), True))  # Its second lane reads the padding.
    padding, counter, carried = w.scalar(), w.fresh(index_below(3)), w.fresh(whole)
    header = f"scf.for {counter} = {w.size(0)} to {upper} step {w.size(1)} iter_args({carried} = {init})"
    results = w.open([whole], f"{header} -> {whole.type} {{")
    with w.nested():
        step = _temporary(w, I32, f"arith.index_cast {counter} : index to i32")
        total = _temporary(w, I32, f"arith.addi {step}, {padding} : i32")
        actions = [(tile, action) for action in ("read", "write") for tile in tiles]
        if w.chance(0.4):
            w.random.shuffle(actions)
        for (start, is_vector), action in actions:
            access = _read_tile if action == "read" else _write_tile
            carried, total = access(w, carried, total, start, is_vector, padding)
        w.line(f"scf.yield {carried} : {whole.type}")
    w.line("}")
    for start in (0, 4):
        w.emit(tensor_like((4,)), f"tensor.extract_slice {results[0]}[{start}] [4] [1] : {whole.type} to tensor<4xi32>")


_TILE, _LANES = tensor_like((2,)), Value("", "vector<2xi32>")


def _in_bounds(start):
    return "" if start.bound == 8 else "{in_bounds = [true]}"


def _read_tile(w, tensor, total, start, is_vector, padding):
    if is_vector:
        text = f"vector.transfer_read {tensor}[{start}], {padding} {_in_bounds(start)} : {tensor.type}, {_LANES.type}"
        item = _temporary(w, I32, f"vector.extract {_temporary(w, _LANES, text)}[1] : i32 from {_LANES.type}")
    else:
        tile = _temporary(w, _TILE, f"tensor.extract_slice {tensor}[{start}] [2] [1] : {tensor.type} to {_TILE.type}")
        item = _temporary(w, I32, f"tensor.extract {tile}[{w.size(1)}] : {_TILE.type}")
    return tensor, _temporary(w, I32, f"arith.addi {total}, {item} : i32")


def _write_tile(w, tensor, total, start, is_vector, padding):
    if is_vector:
        lanes = _temporary(w, _LANES, f"vector.broadcast {total} : i32 to {_LANES.type}")
        text = f"vector.transfer_write {lanes}, {tensor}[{start}] {_in_bounds(start)} : {_LANES.type}, {tensor.type}"
    else:
        tile = _temporary(w, _TILE, f"tensor.splat {total} : {_TILE.type}")
        text = f"tensor.insert_slice {tile} into {tensor}[{start}] [2] [1] : {_TILE.type} into {tensor.type}"
    return _temporary(w, tensor, text), total
