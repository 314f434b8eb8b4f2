"""Statements that tempt a pass to move or merge what it must not, and code that never runs."""

from tests.fuzz.writer import I1, I32, Value, commas, index_below, statement, tensor_like, typed

FAR = 1 << 40
INDEX = index_below(FAR + 1)


def _observe(w, scalar):
    w.line(f"vector.print {typed([scalar])}")
    return scalar


def _element(w, tensor):
    position = commas([w.index(size) for size in tensor.shape])
    return w.emit(I32, f"tensor.extract {tensor}[{position}] : {tensor.type}")


def _as_scalar(w, index):
    return w.emit(I32, f"arith.index_cast {index} : index to i32")


# Nested payloads


def _table(w, depth):
    """A tensor computed from its own index, from those around it, and perhaps from another such tensor."""
    like = tensor_like([w.random.choice([2, 4])])
    is_generic = w.chance(0.5)
    if is_generic:
        attributes = '{indexing_maps = [affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]}'
        like = dest = w.destination(like.shape)
        (result,) = w.open([like], f"linalg.generic {attributes} outs({typed([dest])}) {{")
    else:
        (result,) = w.open([like], "tensor.generate {")
    argument = w.fresh(I32 if is_generic else index_below(like.shape[0]))
    w.line(f"^bb0({argument}: {argument.type}):")
    with w.nested():
        index = w.emit(index_below(like.shape[0]), "linalg.index 0 : index", False) if is_generic else argument
        w.scope.append(index)
        inner = _element(w, _table(w, depth - 1) if depth else w.any_tensor())
        scaled = w.emit(I32, f"arith.muli {inner}, {w.constant(5)} : i32")
        total = w.emit(I32, f"arith.addi {scaled}, {_as_scalar(w, index)} : i32")
        w.line(f"{'linalg' if is_generic else 'tensor'}.yield {total} : i32")
    w.line(f"}} {'->' if is_generic else ':'} {like.type}")
    w.scope.append(result)
    return result


@statement(1, nests=True)
def nested_payload(w):
    _observe(w, _element(w, _table(w, w.random.choice([1, 1, 2]))))


# Ops that only their guard keeps from faulting. Each takes a row of four, and gives a scalar.


def _extract(w, row, operand):
    return w.emit(I32, f"tensor.extract {row}[{operand(3, FAR)}] : {row.type}")


def _insert(w, row, operand):
    return _element(w, w.emit(row, f"tensor.insert {w.scalar()} into {row}[{operand(0, -FAR)}] : {row.type}"))


def _extract_slice(w, row, operand):
    part = tensor_like([2])
    text = f"tensor.extract_slice {row}[{operand(2, 3)}] [2] [1] : {row.type} to {part.type}"
    return _element(w, w.emit(part, text))


def _insert_slice(w, row, operand):
    part = w.pick(lambda value: value.type == "tensor<2xi32>") or w.like(tensor_like([2]))
    text = f"tensor.insert_slice {part} into {row}[{operand(1, FAR)}] [2] [1] : {part.type} into {row.type}"
    return _element(w, w.emit(row, text))


def _transfer_read(w, row, operand):
    lanes, in_bounds = Value("", "vector<2xi32>", (2,)), w.random.choice(["true", "false"])
    head = f"vector.transfer_read {row}[{operand(2, -FAR)}], {w.scalar()} {{in_bounds = [{in_bounds}]}}"
    vector = w.emit(lanes, f"{head} : {row.type}, {lanes.type}")
    return w.emit(I32, f"vector.extract {vector}[{operand(1, 2)}] : i32 from {lanes.type}")


def _fill(w, row, operand):
    like = tensor_like([2], [0])
    empty = w.emit(like, f"tensor.empty({operand(2, -1)}) : {like.type}", keep=False)
    return _element(w, w.emit(like, f"linalg.fill ins({w.scalar()} : i32) outs({typed([empty])}) -> {like.type}"))


def _dim(w, row, operand):
    return _as_scalar(w, w.emit(INDEX, f"tensor.dim {row}, {operand(0, 1)} : {row.type}"))


def _divide(w, row, operand):
    name = w.random.choice(["arith.divui", "arith.remsi", "arith.ceildivsi", "index.divs", "index.remu"])
    text = f"{name} {w.index(5)}, {operand(2, 0)}" + " : index" * name.startswith("arith")
    return _as_scalar(w, w.emit(INDEX, text))


def _delinearize(w, row, operand):
    text = f"affine.delinearize_index {w.index(4)} into ({operand(2, 0)}) : index, index"
    return _as_scalar(w, w.random.choice(w.open([INDEX, INDEX], text)))


_GUARDED = [_extract, _insert, _extract_slice, _insert_slice, _transfer_read, _dim, _divide, _delinearize]


@statement(3, nests=True)
def guarded(w, choices=_GUARDED):
    """A loop or a branch around an op whose operands are valid exactly when it runs."""
    runs, row, init = w.condition(), w.tensor((4,)), w.scalar()
    if w.chance(0.3):
        w.new_tensor((2,))
    outside = len(w.lines)

    def operand(valid, invalid):
        start = len(w.lines)
        text = f"arith.select {runs}, {w.constant(valid, INDEX)}, {w.constant(invalid, INDEX)} : index"
        value = w.emit(INDEX, text, keep=False)
        w.lines[outside:] = w.lines[start:] + w.lines[outside:start]
        return value

    if is_loop := w.chance(0.75):
        bounds = f"{w.fresh(INDEX)} = {w.size(0)} to {operand(2, 0)} step {w.size(1)}"
        carried = w.fresh(I32)
        (result,) = w.open([I32], f"scf.for {bounds} iter_args({carried} = {init}) -> i32 {{")
    else:
        carried, (result,) = init, w.open([I32], f"scf.if {runs} -> i32 {{")
    with w.nested():
        scalar = w.random.choice(choices)(w, row, operand)
        w.line(f"scf.yield {w.emit(I32, f'arith.addi {carried}, {scalar} : i32')} : i32")
    w.line("}" if is_loop else f"}} else {{ scf.yield {init} : i32 }}")
    w.scope.append(_observe(w, result))


@statement(0, nests=True)
def guarded_size(w):
    """Like mlir-opt's, the hoisting passes take any size of a heap allocation to be valid."""
    guarded(w, [_fill])


@statement(0)
def written_buffer(w):
    """Each `to_buffer` starts from the tensor's contents, whatever was stored through another."""
    source = w.any_tensor()
    like = Value("", source.type.replace("tensor", "memref"))
    position = commas([w.index(size) for size in source.shape])
    for _ in range(w.random.randint(1, 2)):
        buffer = w.emit(like, f"bufferization.to_buffer {source} : {source.type} to {like.type}", keep=False)
        old = _observe(w, w.emit(I32, f"memref.load {buffer}[{position}] : {like.type}"))
        if w.chance(0.7):
            new = w.emit(I32, f"arith.addi {old}, {w.constant(1)} : i32")
            w.line(f"memref.store {new}, {buffer}[{position}] : {like.type}")


@statement(2, nests=True)
def dead_blocks(w):
    """A loop of blocks that nothing leads to, or only a branch that is never taken."""
    if not w.can_branch:
        return
    patterns, (header, latch, after) = [w.scalar(), *w.some_values(0, 2)], (w.label() for _ in range(3))
    if w.chance(0.5):
        del patterns[1:]  # One-Shot Bufferize cannot infer a buffer type for an argument that nothing feeds.
        w.line(f"cf.br {after}")
    else:
        never = w.emit(I1, "arith.constant false", keep=False)
        w.line(f"cf.cond_br {never}, {header}({typed(patterns)}), {after}")
    arguments = [w.fresh(pattern) for pattern in patterns]
    w.line(f"{header}({commas(f'{value}: {value.type}' for value in arguments)}):")
    with w.nested(arguments, can_branch=True):
        w.statements(0, 2)
        w.line(f"cf.cond_br {w.condition()}, {latch}, {after}" if w.chance(0.7) else f"cf.br {latch}")
        w.line(f"{latch}:")
        bumped = w.emit(I32, f"arith.addi {arguments[0]}, {w.constant(3)} : i32")
        w.statements(0, 2)
        w.line(f"cf.br {header}({typed([bumped, *w.likes(patterns[1:])])})")
    w.line(f"{after}:")
