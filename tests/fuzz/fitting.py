"""python -m tests.fuzz.fitting --count N --seed S

Each random graph must give the same bits after two treatments:

- A loop that is picked at random, whether or not it would save memory.
- `--fit-memory` under a random limit. If it accepts the limit, so must `--plan-memory`.

Each footprint must also lie between the floor and the ceiling by which fitting spares itself a plan.
"""

import re
import sys
import time
from collections import Counter
from itertools import islice
from random import Random

import click
import numpy as np

import mlopt
from mlopt.diagnostics import DiagnosticError
from mlopt.dialects.func.ops import FuncOp
from mlopt.fitting.estimate import Estimate
from mlopt.fitting.floor import footprint_floor
from mlopt.fitting.graph import Graph
from mlopt.fitting.tiling.chains import Chain
from mlopt.fitting.tiling.loops import build_loops
from mlopt.fitting.tiling.routes import Routes
from mlopt.fitting.tiling.trips import Schedule
from mlopt.memory.planning.ceilings import footprint_ceilings
from mlopt.memory.reports.memory import accounts_of
from tests.fuzz import collect_seldom
from tests.fuzz.graphs import generate_graph

_ALIGNMENT = 4


def check_graph(seed):
    """Raises on a fault. Returns words for what was exercised."""
    random, original = Random(seed), mlopt.parse(generate_graph(seed))
    (function,) = original.find_all(FuncOp)
    values = np.random.default_rng(seed)
    inputs = [values.uniform(-1, 1, type.shape).astype(np.float32) for type in function.signature.inputs]
    wanted = _bits(original, inputs)

    tiled = original.clone()
    seen = _tile_at_random(tiled.find_all(FuncOp)[0], random)
    mlopt.verify(tiled)
    assert _bits(tiled, inputs) == wanted, "a loop changed the results"

    plain = _planned(original.clone())
    assert footprint_floor(function) <= plain, "the floor is too high"
    fitted, limit = _fitted(original, int(plain * random.uniform(0.2, 1)))
    mlopt.verify(fitted)
    seen.add(
        "tiled for a limit" if "mlopt.tight_lifetimes" in fitted.find_all(FuncOp)[0].attrs else "no loop for a limit"
    )
    assert _planned(fitted, f"limit={limit}") <= min(limit, plain), "the footprint is too large"
    assert _bits(fitted, inputs) == wanted, f"--fit-memory=limit={limit} changed the results"
    return seen


def _bits(module, inputs):
    return [result.tobytes() for result in mlopt.execute(module, "main", [array.copy() for array in inputs])]


def _tile_at_random(function, random):
    estimate = Estimate(graph := Graph(function.body.entry))
    routes = Routes(graph)
    ends = [(end, cut) for end, step in enumerate(graph.steps) for cut in routes.cuts_of(step)]
    chains = [Chain(estimate, routes, *random.choice(ends), random.random() < 0.7) for _ in range(6 * bool(ends))]
    for chain in chains:
        list(islice(chain.grow(), random.randint(1, 20)))
    if not chains:
        return set()
    chain = max(chains, key=lambda it: len(it.tiled) + 3 * it.has_halo)
    schedule = Schedule(chain, random.choice([1, 2, 3, random.randint(1, chain.cut.extent)]))
    build_loops(chain, schedule)
    features = {
        "carried halo": schedule.carried,
        "recomputed halo": chain.has_halo and not chain.carries,
        "overwritten input": schedule.overwritten,
        "several outputs": len(chain.outputs) > 1,
        "cut sum": chain.cut.accumulates,
    }
    return {name for name, is_there in features.items() if is_there}


def _fitted(module, limit):
    """A refusal names the least footprint, which must then do as a limit."""
    try:
        mlopt.run_passes(module, f"--fit-memory=limit={limit} alignment={_ALIGNMENT}")
    except DiagnosticError as error:
        limit = int(re.search(r"least footprint found is (\d+)", str(error))[1])
        mlopt.run_passes(module, f"--fit-memory=limit={limit} alignment={_ALIGNMENT}")
    return module, limit


def _planned(module, options=""):
    mlopt.run_passes(module, "--bufferize-pipeline", verify_each=False)
    ceilings = footprint_ceilings(module, _ALIGNMENT)
    mlopt.run_passes(module, f"--plan-memory=alignment={_ALIGNMENT} {options}", verify_each=False)
    (account,) = accounts_of(module)
    assert account.footprint() <= ceilings[account.function], "the ceiling is too low"
    return account.footprint()


@click.command()
@click.option("--count", default=1000, show_default=True, help="Graphs to check.")
@click.option("--seed", "first", default=0, show_default=True, help="The first graph; the others follow it.")
@click.option("--show", is_flag=True, help="Print the graphs instead of checking them.")
def main(count, first, show):
    """Check that random graphs keep their results bit for bit under --fit-memory."""
    if show:
        return click.echo("// -----\n".join(map(generate_graph, range(first, first + count))))
    collect_seldom()
    tally, start = Counter(right=0, failed=0), time.process_time()
    for seed in range(first, first + count):
        try:
            tally.update(["right", *check_graph(seed)])
        except Exception as error:
            print(f"seed {seed}: {type(error).__name__}: {error}", flush=True)
            tally["failed"] += 1
            if count == 1:
                raise
    counts = ", ".join(f"{number} {outcome}" for outcome, number in tally.items())
    click.echo(f"fitting: {counts}, in {time.process_time() - start:.1f} s", err=True)
    sys.exit(bool(tally["failed"]))


if __name__ == "__main__":
    main()
