"""python -m tests.fuzz.in_c --count N --seed S"""

import re
import sys
from collections import Counter

import click

import mlopt
from mlopt.diagnostics import DiagnosticError
from mlopt.interp.entry import find_entry
from mlopt.interp.equivalence.samples import sample_inputs
from tests.fuzz.native import OPTIMIZED, SANITIZED, Case, fault, run_all
from tests.fuzz.programs import generate

_BATCH = 50
_EXTRA = (
    "generic_chain", "reshape_chain", "pad_chain", "written_buffer", "affine_indices", "affine_nest", "strided_views",
    "tile_updates", "elementwise",
)  # fmt: skip
_PIPELINES = ((), ("bufferize-pipeline{donate-arguments}",), ("fit-memory",), (), ("bufferize-pipeline", "plan-memory"))


def program_for(seed):
    """Without its printing, which a device cannot do."""
    return re.sub(r".*vector\.print .*\n", "", generate(seed, _EXTRA if seed % 2 else ()))


def case_for(seed):
    text = program_for(seed)
    samples = list(sample_inputs(find_entry(mlopt.parse(text), "main")))
    return Case(text, [data.array for data in samples[seed // 2 % 2]], _PIPELINES[seed % len(_PIPELINES)])


def check_seeds(seeds, compiler=SANITIZED):
    """For each seed: "right", "refused" or "failed", and the reason."""
    cases = {}
    for seed in seeds:
        try:
            cases[seed] = case_for(seed)
        except DiagnosticError as error:
            yield seed, "refused", error.diagnostics[0].message
    for (seed, case), outcome in zip(cases.items(), run_all(cases.values(), compiler), strict=True):
        message = fault(case, outcome)
        yield seed, "failed" if message else "right", message


@click.command()
@click.option("--count", default=1000, show_default=True, help="How many programs.")
@click.option("--seed", "first", default=0, show_default=True, help="The first program; the others follow it.")
@click.option("--show", is_flag=True, help="Print the first program instead.")
def main(count, first, show):
    """Compare random programs between C and the interpreter. Batches take turns: the sanitizers, then -O2."""
    sys.setrecursionlimit(20_000)
    if show:
        print(program_for(first))
        return
    tally = Counter(right=0, refused=0, failed=0)
    for start in range(first, first + count, _BATCH):
        seeds = range(start, min(start + _BATCH, first + count))
        for seed, verdict, message in check_seeds(seeds, OPTIMIZED if start // _BATCH % 2 else SANITIZED):
            tally[verdict] += 1
            if message:
                print(f"seed {seed} {verdict}: {message}", flush=True)
    print(", ".join(f"{number} {verdict}" for verdict, number in tally.items()))
    sys.exit(bool(tally["failed"]))


if __name__ == "__main__":
    main(prog_name="python -m tests.fuzz.in_c")
