"""Statements of the tensor, bufferization and arith dialects."""

from math import prod

from tests.fuzz.writer import I32, SHAPES, Value, commas, index_below, statement, tensor_like, types


def _position(w, tensor):
    return commas([w.index(size) for size in tensor.shape])


@statement(3)
def new_tensor(w):
    w.new_tensor(w.random.choice(SHAPES))


@statement(10)
def insert(w, dest=None):
    dest = dest or w.any_tensor()
    return w.emit(dest, f"tensor.insert {w.scalar()} into {dest}[{_position(w, dest)}] : {dest.type}")


@statement(8)
def extract(w):
    source = w.any_tensor()
    element = w.emit(I32, f"tensor.extract {source}[{_position(w, source)}] : {source.type}")
    if w.chance(0.7):
        w.line(f"vector.print {element} : i32")


def _slice(w, whole):
    """The text of a slice of `whole`, and a pattern of its part."""
    offsets, sizes, strides, shape, dynamic = [], [], [], [], []
    for extent in whole.shape:
        size = w.random.choice([size for size in (1, 2, 2, 4, extent) if size <= extent])
        stride = 2 if 2 * size <= extent + 1 and w.chance(0.2) else 1
        room = extent - (size - 1) * stride
        offsets.append(w.index(room) if w.chance(0.4) else w.random.randrange(room))
        strides.append(w.size(stride) if w.chance(0.05) else stride)
        sizes.append(w.size(size) if w.chance(0.15) else size)
        if isinstance(sizes[-1], Value):
            dynamic.append(len(shape))
        if sizes[-1] != 1 or w.chance(0.5):
            shape.append(size)
    return f"[{commas(offsets)}] [{commas(sizes)}] [{commas(strides)}]", tensor_like(shape, dynamic)


def _extract_slice(w, whole, text, part):
    return w.emit(part, f"tensor.extract_slice {whole}{text} : {whole.type} to {part.type}")


def _insert_slice(w, source, whole, text):
    return w.emit(whole, f"tensor.insert_slice {source} into {whole}{text} : {source.type} into {whole.type}")


@statement(7)
def extract_slice(w):
    whole = w.any_tensor((1, 2, 3))
    _extract_slice(w, whole, *_slice(w, whole))


@statement(7)
def insert_slice(w):
    whole = w.any_tensor((1, 2, 3))
    text, part = _slice(w, whole)
    _insert_slice(w, w.like(part), whole, text)


@statement(7, nests=True)
def tile(w):
    """Take a slice, work on it, and put it back: mostly where it came from."""
    whole = w.any_tensor((1, 2, 3))
    text, part = _slice(w, whole)
    piece = _extract_slice(w, whole, text, part)
    if w.chance(0.5):
        insert(w, piece)
    elif w.chance(0.5):
        w.emit(piece, f"linalg.fill ins({w.scalar()} : i32) outs({piece} : {piece.type}) -> {piece.type}")
    w.statements(0, 2)
    _insert_slice(w, w.like(part), whole if w.chance(0.8) else w.like(whole), text)


@statement(1)
def assemble(w):
    """Build a tensor from two halves."""
    whole = w.destination(w.random.choice([(4,), (4, 4), (4, 2)]))
    part = tensor_like((2, *whole.shape[1:]))
    for start in (0, 2):
        rest = whole.rank - 1
        text = f"[{commas([start] + [0] * rest)}] [{commas(part.shape)}] [{commas([1] * whole.rank)}]"
        half = w.cast(w.new_tensor(part.shape), part) if w.chance(0.6) else w.like(part)
        whole = w.emit(whole, f"tensor.insert_slice {half} into {whole}{text} : {part.type} into {whole.type}", start)


@statement(2)
def cast(w):
    source = w.any_tensor((1, 2, 3))
    if w.chance(0.2):
        unranked = w.emit(Value("", "tensor<*xi32>"), f"tensor.cast {source} : {source.type} to tensor<*xi32>", False)
        w.emit(source, f"tensor.cast {unranked} : tensor<*xi32> to {source.type}")
    else:
        w.cast(source, tensor_like(source.shape, w.some_dims(source.rank, 0.5)))


@statement(3)
def collapse(w):
    source = w.any_tensor((2, 3))
    like = tensor_like([prod(source.shape)], (0,) if source.dynamic else ())
    w.emit(like, f"tensor.collapse_shape {source} [[{commas(range(source.rank))}]] : {source.type} into {like.type}")


@statement(3)
def expand(w):
    source = w.any_tensor((1, 2))
    *outer, last = source.shape
    inner = w.random.choice([size for size in (1, 2, 4) if last % size == 0])
    like = tensor_like([*outer, last // inner, inner], source.dynamic)
    groups = [[0, 1]] if source.rank == 1 else [[0], [1, 2]]
    sizes = commas([w.size(size) if dim in like.dynamic else size for dim, size in enumerate(like.shape)])
    w.emit(like, f"tensor.expand_shape {source} {groups} output_shape [{sizes}] : {source.type} into {like.type}")


@statement(1)
def reshape(w):
    source = w.any_tensor((1, 2, 3))
    shape = w.random.choice([s for s in (*SHAPES, (prod(source.shape),)) if s and prod(s) == prod(source.shape)])
    like, extents = tensor_like(shape, w.some_dims(len(shape))), Value("", f"tensor<{len(shape)}xindex>")
    sizes = w.emit(extents, f"tensor.from_elements {commas([w.size(n) for n in shape])} : {extents.type}", False)
    w.emit(like, f"tensor.reshape {source}({sizes}) : ({source.type}, {sizes.type}) -> {like.type}")


@statement(1)
def from_elements(w):
    like = tensor_like(w.random.choice([(), (2,), (4,), (2, 2)]))
    w.emit(like, f"tensor.from_elements {commas([w.scalar() for _ in range(prod(like.shape))])} : {like.type}")


@statement(1)
def splat(w):
    like = tensor_like(w.random.choice(SHAPES))
    w.emit(like, f"tensor.splat {w.scalar()} : {like.type}")


def _element_body(w, results, bounds, closing):
    indices = [w.fresh(index_below(bound)) for bound in bounds]
    w.line(f"^bb0({commas(f'{index}: index' for index in indices)}):")
    with w.nested(indices):
        if w.chance(0.5):
            source = w.pick(lambda value: value.kind == "tensor")
            if source:
                w.emit(I32, f"tensor.extract {source}[{_position(w, source)}] : {source.type}")
        elif w.chance(0.5):
            w.emit(I32, f"arith.index_cast {w.random.choice(indices)} : index to i32")
        w.line(f"tensor.yield {w.scalar()} : i32")
    w.line(f"}} : {closing}")
    w.scope += results


@statement(1)
def generate(w):
    shape = w.random.choice([shape for shape in SHAPES if shape])
    like = tensor_like(shape, w.some_dims(len(shape)))
    _element_body(w, w.open([like], f"tensor.generate {w.dynamic_sizes(like)} {{"), shape, like.type)


@statement(1)
def pad(w):
    source = w.any_tensor((1, 2))
    extra = [max(4 - size, 0) if w.chance(0.7) else 0 for size in source.shape]
    low = [w.random.randint(0, amount) for amount in extra]
    high = [amount - before for amount, before in zip(extra, low, strict=True)]
    like = tensor_like([size + amount for size, amount in zip(source.shape, extra, strict=True)], source.dynamic)
    results = w.open([like], f"tensor.pad {source} low{low} high{high} {{")
    _element_body(w, results, like.shape, f"{source.type} to {like.type}")


@statement(1)
def concat(w):
    parts = [w.tensor(shape := w.random.choice([(2,), (2, 2), (2, 4), (1, 4)])), w.tensor(shape)]
    shape = (2 * shape[0], *shape[1:])
    like = tensor_like(shape, sorted({*parts[0].dynamic, *parts[1].dynamic}))
    w.emit(like, f"tensor.concat dim(0) {commas(parts)} : ({types(parts)}) -> {like.type}")


@statement(1)
def dim(w):
    source = w.any_tensor((1, 2, 3))
    position = w.random.randrange(source.rank)
    size = w.emit(index_below(source.shape[position] + 1), f"tensor.dim {source}, {w.size(position)} : {source.type}")
    w.emit(I32, f"arith.index_cast {size} : index to i32")


@statement(1)
def copy_tensor(w):
    source = w.any_tensor()
    w.emit(source, f"bufferization.alloc_tensor() copy({source}) : {source.type}")


@statement(0)
def materialize(w):
    """Bufferization refuses this when the destination cannot be written in place."""
    dest = w.any_tensor()
    text = f"{w.like(dest)} in {dest} : ({dest.type}, {dest.type}) -> {dest.type}"
    w.emit(dest, f"bufferization.materialize_in_destination {text}")


@statement(0)
def elementwise(w):
    """Bufferization needs `--convert-elementwise-to-linalg` first."""
    lhs = w.any_tensor()
    w.emit(lhs, f"arith.{w.random.choice(['addi', 'muli', 'subi', 'xori'])} {lhs}, {w.like(lhs)} : {lhs.type}")


@statement(3)
def select(w):
    (first,) = w.some_values(1, 1)
    w.emit(first, f"arith.select {w.condition()}, {first}, {w.like(first)} : {first.type}")


@statement(3)
def arithmetic(w):
    for _ in range(w.random.randint(1, 3)):
        if w.chance(0.6):
            name = w.random.choice(["addi", "addi", "subi", "muli", "andi", "ori", "xori", "maxsi", "minui"])
            w.emit(I32, f"arith.{name} {w.scalar()}, {w.scalar()} : i32")
        elif w.chance(0.5):
            name = w.random.choice(["divsi", "remsi", "divui", "floordivsi", "ceildivsi", "shli", "shrsi", "shrui"])
            w.emit(I32, f"arith.{name} {w.scalar()}, {w.constant(w.random.randint(1, 8))} : i32")
        elif w.chance(0.5):
            narrow = w.emit(Value("", "i8"), f"arith.trunci {w.scalar()} : i32 to i8", keep=False)
            w.emit(I32, f"arith.{w.random.choice(['extsi', 'extui'])} {narrow} : i8 to i32")
        else:
            w.emit(I32, f"arith.{w.random.choice(['extsi', 'extui'])} {w.condition()} : i1 to i32")


@statement(2)
def computed_index(w):
    bound = w.random.choice([2, 2, 3, 4])
    if w.chance(0.5):
        wide = w.emit(index_below(0), f"arith.index_cast {w.scalar()} : i32 to index", keep=False)
        w.emit(index_below(bound), f"arith.remui {wide}, {w.size(bound)} : index")
    else:
        expr = w.random.choice([f"(d0 + d1) mod {bound}", f"(d0 * 3 + d1 floordiv 2) mod {bound}", f"{bound - 1} - d0"])
        w.emit(index_below(bound), f"affine.apply affine_map<(d0, d1) -> ({expr})>({w.index(bound)}, {w.index(4)})")
