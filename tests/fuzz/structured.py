"""Statements of the linalg and vector dialects."""

from tests.fuzz.writer import I32, Value, commas, index_below, statement, tensor_like, typed, types


def _operands(inputs, inits):
    return (f"ins({typed(inputs)}) " if inputs else "") + f"outs({typed(inits)})"


def _mixed(w, values):
    """A scalar that depends on all of `values`, and on their order."""
    total, *others = values or [w.scalar()]
    for value in others:
        scaled = w.emit(I32, f"arith.muli {total}, {w.constant(3)} : i32", keep=False)
        total = w.emit(I32, f"arith.addi {scaled}, {value} : i32", keep=False)
    return total


@statement(5)
def fill(w):
    dest = w.any_tensor()
    w.emit(dest, f"linalg.fill {_operands([w.scalar()], [dest])} -> {dest.type}")


@statement(2)
def copy(w):
    source = w.any_tensor()
    dest = w.destination(source.shape)
    w.emit(dest, f"linalg.copy {_operands([source], [dest])} -> {dest.type}")


@statement(2)
def binary(w):
    lhs = w.any_tensor()
    dest, name = w.destination(lhs.shape), w.random.choice(["add", "sub", "mul"])
    w.emit(dest, f"linalg.{name} {_operands([lhs, w.tensor(lhs.shape)], [dest])} -> {dest.type}")


@statement(2)
def matmul(w):
    lhs = w.any_tensor((2,))
    (rows, inner), columns = lhs.shape, w.random.choice([2, 4])
    rhs, dest = w.tensor((inner, columns)), w.tensor((rows, columns))
    w.emit(dest, f"linalg.matmul {_operands([lhs, rhs], [dest])} -> {dest.type}")


@statement(2)
def transpose(w):
    source = w.any_tensor((2,))
    dest = w.destination(source.shape[::-1])
    source = w.cast(source, tensor_like(source.shape, [1 - dim for dim in reversed(dest.dynamic)]))
    w.emit(dest, f"linalg.transpose {_operands([source], [dest])} permutation = [1, 0]")


@statement(1)
def broadcast(w):
    source = w.any_tensor((0, 1))
    dest = w.destination((w.random.choice([2, 4]), *source.shape))
    source = w.cast(source, tensor_like(source.shape, [dim - 1 for dim in dest.dynamic if dim]))
    w.emit(dest, f"linalg.broadcast {_operands([source], [dest])} dimensions = [0]")


@statement(1)
def reduce(w):
    source = w.any_tensor((1, 2))
    dest = w.like(tensor_like(source.shape[1:], [dim - 1 for dim in source.dynamic if dim]))
    w.emit(dest, f"linalg.reduce {{ arith.addi }} {_operands([source], [dest])} dimensions = [0]")


@statement(1)
def map_(w):
    dest = w.destination(w.any_tensor().shape)
    w.emit(dest, f"linalg.map {{ arith.subi }} {_operands(w.likes([dest, dest]), [dest])}")


def _access(w, sizes):
    """The results of an input's indexing map, and the shape that they cover."""
    loops = list(range(len(sizes)))
    if w.chance(0.3):
        loops = w.random.sample(loops, w.random.randint(0, len(loops)))
    exprs = [f"{sizes[loop] - 1} - d{loop}" if w.chance(0.08) else f"d{loop}" for loop in loops]
    return exprs, [sizes[loop] for loop in loops]


@statement(10)
def generic(w):
    """Elementwise, transposing, reversing, broadcasting or reducing; or writing only a diagonal."""
    first = w.any_tensor()
    sizes, loops = first.shape, [f"d{loop}" for loop in range(first.rank)]
    accesses = [_access(w, sizes) for _ in range(w.random.randint(0, 2))]
    inputs, maps = [w.tensor(shape) for _, shape in accesses], [exprs for exprs, _ in accesses]
    written = list(range(first.rank))
    is_reduction, is_diagonal = first.rank > 0 and w.chance(0.2), sizes in ((2,), (4,)) and w.chance(0.15)
    if is_reduction:
        written.remove(w.random.choice(written))
    elif is_diagonal:
        written *= 2
    elif w.chance(0.15):
        written.reverse()
    if is_reduction or w.chance(0.6):
        inputs, maps = [first, *inputs], [loops, *maps]
    reads = [is_reduction or w.chance(0.4) for _ in range(2 if w.chance(0.2) else 1)]
    shape = [sizes[loop] for loop in written]
    inits = [w.tensor(shape) if is_read or is_diagonal else w.destination(shape) for is_read in reads]
    maps += [[loops[loop] for loop in written]] * len(inits)
    spelled = commas(f"affine_map<({commas(loops)}) -> ({commas(exprs)})>" for exprs in maps)
    iterators = commas('"parallel"' if loop in written else '"reduction"' for loop in range(first.rank))
    attributes = f"{{indexing_maps = [{spelled}], iterator_types = [{iterators}]}}"
    results = w.open(inits, f"linalg.generic {attributes} {_operands(inputs, inits)} {{")
    arguments = [w.fresh(I32) for _ in maps]
    w.line(f"^bb0({commas(f'{argument}: i32' for argument in arguments)}):")
    with w.nested():
        items = [argument for argument in arguments[: len(inputs)] if w.chance(0.9)] + _extras(w, sizes)
        olds = zip(arguments[len(inputs) :], reads, strict=True)
        w.line(f"linalg.yield {typed([_mixed(w, [old] * is_read + items) for old, is_read in olds])}")
    w.line(f"}} -> ({types(inits)})")
    w.scope += results


def _extras(w, sizes):
    """Perhaps a loop's index, or an element of a tensor from outside the payload."""
    if not sizes or w.chance(0.8):
        return []
    loop = w.random.randrange(len(sizes))
    index = w.emit(index_below(sizes[loop]), f"linalg.index {loop} : index")
    table = w.pick(lambda value: value.kind == "tensor" and value.rank)
    if table and w.chance(0.5):
        return [w.emit(I32, f"tensor.extract {table}[{commas([w.index(n) for n in table.shape])}] : {table.type}")]
    return [w.emit(I32, f"arith.index_cast {index} : index to i32")]


def _vector_like(shape, element="i32"):
    return Value("", f"vector<{''.join(f'{size}x' for size in shape)}{element}>", tuple(shape))


def _transfer(w, tensor):
    """A vector's shape, the indices, perhaps a mask, and the attributes. The vector may stick out of the tensor."""
    dims = list(range(tensor.rank))[-w.random.randint(1, tensor.rank) :]
    if w.chance(0.2):
        dims = w.random.sample(range(tensor.rank), len(dims))
    is_whole = w.chance(0.4)
    widths = {dim: tensor.shape[dim] if is_whole else w.random.choice([1, 2, 4]) for dim in dims}
    inside = {dim: widths.get(dim, 1) <= size and (is_whole or w.chance(0.6)) for dim, size in enumerate(tensor.shape)}
    indices = [w.index(size - (widths.get(dim, 1) - 1) * inside[dim]) for dim, size in enumerate(tensor.shape)]
    mask = None
    if w.chance(0.35):
        like = _vector_like([widths[dim] for dim in sorted(dims)], "i1")
        mask = w.emit(like, f"vector.create_mask {commas([w.index(n + 1) for n in like.shape])} : {like.type}", False)
    loops = commas(f"d{dim}" for dim in range(tensor.rank))
    attributes = (
        f"{{in_bounds = [{commas(str(inside[dim]).lower() for dim in dims)}], "
        f"permutation_map = affine_map<({loops}) -> ({commas(f'd{dim}' for dim in dims)})>}}"
    )
    return _vector_like([widths[dim] for dim in dims]), commas(indices), mask, attributes


def _masked(w, like, mask, head, tail):
    """The mask is an operand of the transfer, or of a `vector.mask` around it."""
    if mask and w.chance(0.4):
        return w.emit(like, f"vector.mask {mask} {{ {head} {tail} }} : {mask.type} -> {like.type}")
    return w.emit(like, f"{head}, {mask} {tail}" if mask else f"{head} {tail}")


def _read(w, source, like, indices, mask, attributes):
    head = f"vector.transfer_read {source}[{indices}], {w.scalar()}"
    return _masked(w, like, mask, head, f"{attributes} : {source.type}, {like.type}")


@statement(3)
def transfer_read(w):
    source = w.any_tensor((1, 2, 3))
    vector = _read(w, source, *_transfer(w, source))
    if w.chance(0.6):
        w.line(f"vector.print {typed([vector])}")


@statement(7)
def transfer_write(w):
    dest = w.any_tensor((1, 2, 3))
    like, indices, mask, attributes = transfer = _transfer(w, dest)
    vector = w.pick(lambda value: value.type == like.type)
    if w.chance(0.3):
        vector = _read(w, w.tensor(dest.shape), like, indices, mask if w.chance(0.7) else None, attributes)
    elif not vector or w.chance(0.3):
        vector = w.emit(like, f"vector.broadcast {w.scalar()} : i32 to {like.type}")
    if w.chance(0.3):
        vector = w.emit(like, f"arith.addi {vector}, {vector} : {like.type}")
    head = f"vector.transfer_write {vector}, {dest}[{indices}]"
    written = _masked(w, dest, mask if w.chance(0.8) else None, head, f"{attributes} : {like.type}, {dest.type}")
    if w.chance(0.15):
        w.line(f"vector.print {typed([_read(w, written, *transfer)])}")
