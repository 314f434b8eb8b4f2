"""Programs of StableHLO alone, in every element type. A statement gives the values that later ones may use."""

from random import Random

from tests.fuzz.stablehlo import composite, simple
from tests.fuzz.stablehlo.writer import EXACT, FLOATS, INTEGERS, Tensor, Writer, function


def generate(seed):
    w = Writer(Random(seed))
    _statements(w, w.random.randint(2, 6))
    results = [_without_nans(w, x) for x in (*w.rounded, *w.scope[-3:], w.input("i1", ()))]
    return "\n".join([function("@main", w.arguments, w.lines, results), *w.functions]) + "\n"


def _without_nans(w, x):
    """A result that is all NaN would count as not checked."""
    if x.element in EXACT:
        return x
    marker = w.constant(x, ["42.0" if x.element in FLOATS else "(42.0, 0.0)"])
    return w.value("select", [w.compare("EQ", x, x), x, marker], x)


def _statements(w, count):
    for statement in w.random.choices(STATEMENTS, k=count):
        w.scope += statement(w)


def _block(w, results):
    if len(w.scope) < 30:
        _statements(w, w.random.randint(0, 2))
    return [w.like(result) for result in results]


def branch(w):
    results, is_case = [w.any() for _ in range(w.random.randint(1, 2))], w.chance(0.5)
    selector = w.like(Tensor("i32" if is_case else "i1"))
    regions = [w.region([], lambda: _block(w, results)) for _ in range(w.random.randint(1, 3) if is_case else 2)]
    return w.op("case" if is_case else "if", [selector], results, "", regions, may_be_dynamic=False)


def loop(w):
    """`NE` keeps a loop from being seen as counted."""
    like, direction = Tensor(w.random.choice(INTEGERS)), w.random.choice(["LT", "LT", "NE"])
    start, step, trips = w.random.randint(0, 2), w.random.randint(1, 2), w.random.randint(0, 3)
    state = [w.constant(like, [start]), w.constant(like, [start + step * trips]), w.any(), w.any()]

    def body(counter, limit, *carried):
        return [w.value("add", [counter, w.constant(like, [step])]), limit, *_block(w, carried)]

    regions = [
        w.region(state, lambda counter, limit, *_: [w.compare(direction, counter, limit)]),
        w.region(state, body),
    ]
    return w.op("while", state, state, "", regions, may_be_dynamic=False)


STATEMENTS = [*simple.STATEMENTS, *composite.STATEMENTS, branch, loop]
