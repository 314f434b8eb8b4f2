"""Whole programs: a public @main, and private functions that it may call."""

from random import Random

from tests.fuzz import control, exports, floats, fusible, hazards, hlo, lowering, structured, tensors  # noqa: F401 - they declare the statements
from tests.fuzz.writer import I1, I32, SHAPES, STATEMENTS, Function, Writer, commas, tensor_like, typed, types


def generate(seed, extra=(), without=()):
    """A valid program that runs without a fault on any inputs. `extra` and `without` name statements."""
    if unknown := {*extra, *without} - STATEMENTS.keys():
        raise ValueError(f"no statement is called {commas(sorted(unknown))}; there are {commas(STATEMENTS)}")
    random = Random(seed)
    # Each program favours some statements and lacks others, which finds more than one even mix does.
    weights = {
        name: (3 if name in extra else weight) * random.choice([0.02, 1, 1, 3])
        for name, (_, weight, _) in STATEMENTS.items()
        if (weight or name in extra) and name not in without
    }
    functions, lines, declarations = [], [], set()
    for name in [*(f"f{number}" for number in range(random.choice([0, 0, 1, 2]))), "main"]:
        function, text = _function(writer := Writer(random, weights, list(functions)), name)
        declarations |= writer.declarations
        functions.append(function)
        lines += text
    return "\n".join([*sorted(declarations), *lines]) + "\n"


def _function(w, name):
    is_main = name == "main"
    shapes = w.random.choices(SHAPES, k=w.random.randint(1, 3))
    # The inputs of @main are made up from its types, so only its callees can have dynamic sizes.
    patterns = [tensor_like(shape, () if is_main else w.some_dims(len(shape))) for shape in shapes]
    function = Function(name, [w.fresh(pattern) for pattern in (*patterns, I1, I32, *[I1] * is_main)])
    w.scope += function.arguments
    w.statements(*((3, 10) if is_main else (0, 4)))
    function.results = w.some_values(2, 4) if is_main else w.some_values()
    w.line(f"return {typed(function.results)}")
    arguments = [
        f"{value}: {value.type}" + " {bufferization.writable = false}" * (value.kind == "tensor" and w.chance(0.1))
        for value in function.arguments
    ]
    header = f"func.func {'private ' * (not is_main)}@{name}({commas(arguments)}) -> ({types(function.results)}) {{"
    return function, [header, *w.lines, "}"]
