"""Statements that branch, loop and call."""

from tests.fuzz.writer import I1, commas, index_below, statement, tensor_like, typed, types


def _declared(values):
    return commas(f"{value}: {value.type}" for value in values)


def _assigned(arguments, values):
    return commas(f"{argument} = {value}" for argument, value in zip(arguments, values, strict=True))


def _yielding(w, patterns, arguments=(), terminator="scf.yield", can_branch=False):
    with w.nested(arguments, can_branch):
        w.statements(0 if w.chance(0.3) else 1)
        w.line(f"{terminator} {typed(w.likes(patterns))}")


def _trips(w):
    """An upper bound of at most 4, which may be 0."""
    return w.index(5) if w.chance(0.4) else w.size(w.random.choice([1, 2, 2, 3, 4]))


@statement(5, nests=True)
def if_(w):
    patterns = w.some_values(0 if w.chance(0.3) else 1)
    results = w.open(patterns, f"scf.if {w.condition()} -> ({types(patterns)}) {{")
    _yielding(w, patterns)
    w.line("} else {")
    _yielding(w, patterns)
    w.line("}")
    w.scope += results


@statement(1, nests=True)
def index_switch(w):
    patterns = w.some_values()
    results = w.open(patterns, f"scf.index_switch {w.index(3)} -> {types(patterns)}")
    for case in ("case 0", "case 1", "default"):
        w.line(f"{case} {{")
        _yielding(w, patterns)
        w.line("}")
    w.scope += results


@statement(1, nests=True)
def execute_region(w):
    patterns = w.some_values()
    results = w.open(patterns, f"scf.execute_region -> ({types(patterns)}) {{")
    _yielding(w, patterns, can_branch=True)
    w.line("}")
    w.scope += results


@statement(7, nests=True)
def for_(w):
    inits, upper = w.some_values(), _trips(w)
    counter, carried = w.fresh(index_below(max(upper.bound - 1, 1))), [w.fresh(init) for init in inits]
    bounds = f"{counter} = {w.size(0)} to {upper} step {w.size(2 if w.chance(0.1) else 1)}"
    results = w.open(inits, f"scf.for {bounds} iter_args({_assigned(carried, inits)}) -> ({types(inits)}) {{")
    _yielding(w, inits, [counter, *carried])
    w.line("}")
    w.scope += results


@statement(1, nests=True)
def affine_for(w):
    inits, trips = w.some_values(), w.random.randint(0, 3)
    counter, carried = w.fresh(index_below(max(trips, 1))), [w.fresh(init) for init in inits]
    header = f"affine.for {counter} = 0 to {trips} iter_args({_assigned(carried, inits)}) -> ({types(inits)}) {{"
    results = w.open(inits, header)
    _yielding(w, inits, [counter, *carried], "affine.yield")
    w.line("}")
    w.scope += results


def _continues(w, counter, trips):
    return w.emit(I1, f"arith.cmpi ult, {counter}, {trips} : index", keep=False)


def _next(w, counter):
    return w.emit(counter, f"arith.addi {counter}, {w.size(1)} : index", keep=False)


@statement(3, nests=True)
def while_(w):
    trips, inits = _trips(w), w.some_values()
    passed = inits if w.chance(0.6) else w.some_values()
    before = [w.fresh(pattern) for pattern in (trips, *inits)]
    after = [w.fresh(pattern) for pattern in (index_below(max(trips.bound - 1, 1)), *passed)]
    header = f"scf.while ({_assigned(before, [w.size(0), *inits])}) : ({types(before)}) -> ({types(after)}) {{"
    results = w.open([trips, *passed], header)
    with w.nested(before):
        w.statements(0, 2)
        forwarded = before[1:] if passed is inits and w.chance(0.5) else w.likes(passed)
        w.line(f"scf.condition({_continues(w, before[0], trips)}) {typed([before[0], *forwarded])}")
    w.line("} do {")
    w.line(f"^bb0({_declared(after)}):")
    with w.nested(after):
        w.statements()
        w.line(f"scf.yield {typed([_next(w, after[0]), *w.likes(inits)])}")
    w.line("}")
    w.scope += results


@statement(3, nests=True)
def forall(w):
    """Each iteration owns one row of every shared output."""
    rows = w.random.choice([1, 2, 2, 4])
    shapes = [(rows, 4), (rows, 2), (rows,)]
    outputs = [w.tensor(w.random.choice(shapes)) for _ in range(2 if w.chance(0.3) else 1)]
    row, shared = w.fresh(index_below(rows)), [w.fresh(output) for output in outputs]
    header = f"scf.forall ({row}) in ({rows}) shared_outs({_assigned(shared, outputs)}) -> ({types(outputs)}) {{"
    results = w.open(outputs, header)
    with w.nested([row]):
        slices = []
        for output in shared:
            text = f"[{row}, 0] [1, {output.shape[1]}] [1, 1]" if output.rank == 2 else f"[{row}] [1] [1]"
            part = tensor_like(output.shape[1:] if w.chance(0.5) else (1, *output.shape[1:]))
            slices.append((output, text, part))
            if w.chance(0.8):
                w.emit(part, f"tensor.extract_slice {output}{text} : {output.type} to {part.type}")
        w.statements()
        sources = [w.like(part) for _, _, part in slices]
        w.line("scf.forall.in_parallel {")
        for source, (output, text, _) in zip(sources, slices, strict=True):
            w.line(f"  tensor.parallel_insert_slice {source} into {output}{text} : {source.type} into {output.type}")
        w.line("}")
    w.line("}")
    w.scope += results


def _edge(label, values):
    return f"{label}({typed(values)})" if values else label


def _block(w, label, patterns):
    arguments = [w.fresh(pattern) for pattern in patterns]
    w.line(f"{label}({_declared(arguments)}):" if arguments else f"{label}:")
    return arguments


@statement(3, nests=True)
def cf_diamond(w):
    """A side may be empty, so that the branch goes straight to the join."""
    if not w.can_branch:
        return if_(w)
    patterns, join = w.some_values(0), w.label()
    sides = [(w.label(), w.some_values(0, 2)) if w.chance(0.75) else (join, w.likes(patterns)) for _ in range(2)]
    w.line(f"cf.cond_br {w.condition()}, {commas(_edge(*side) for side in sides)}")
    for label, passed in sides:
        if label != join:
            with w.nested(_block(w, label, passed), can_branch=True):
                w.statements()
                w.line(f"cf.br {_edge(join, w.likes(patterns))}")
    w.scope += _block(w, join, patterns)
    return None


@statement(3, nests=True)
def cf_loop(w):
    if not w.can_branch:
        return for_(w)
    trips, inits, (header, body, after) = _trips(w), w.some_values(0), (w.label() for _ in range(3))
    w.line(f"cf.br {_edge(header, [w.size(0), *inits])}")
    counter, *carried = _block(w, header, [trips, *inits])
    w.scope += [counter, *carried]
    w.statements(0, 1)
    leaving = w.some_values(0, 2)
    w.line(f"cf.cond_br {_continues(w, counter, trips)}, {body}, {_edge(after, leaving)}")
    with w.nested(_block(w, body, []), can_branch=True):
        w.statements()
        w.line(f"cf.br {_edge(header, [_next(w, counter), *w.likes(inits)])}")
    w.scope += _block(w, after, leaving)
    return None


@statement(6)
def call(w):
    if w.callees:
        callee = w.random.choice(w.callees)
        arguments = commas(w.likes(callee.arguments))
        signature = f"({types(callee.arguments)}) -> ({types(callee.results)})"
        w.scope += w.open(callee.results, f"func.call @{callee.name}({arguments}) : {signature}")
