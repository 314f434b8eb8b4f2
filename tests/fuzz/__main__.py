"""python -m tests.fuzz --count N --seed S [--pipelines NAME]"""

import shlex
import sys
import time
from collections import Counter
from functools import partial

import click

from tests.fuzz import collect_seldom
from tests.fuzz.check import check, check_seed
from tests.fuzz.groups import group_names, load_group
from tests.fuzz.shrink import shrink


@click.command()
@click.option("--count", default=1000, show_default=True, help="Programs for each group of pipelines.")
@click.option("--seed", "first", default=0, show_default=True, help="The first program; the others follow it.")
@click.option("--pipelines", "names", multiple=True, type=click.Choice(group_names()), help="Only these groups.")
@click.option("--failures", default=1, show_default=True, help="Leave a group after this many failures.")
@click.option("--shrink/--no-shrink", "shrinks", default=True, help="Make a failing program smaller.")
@click.option("--show", is_flag=True, help="Print the programs instead of checking them.")
def main(count, first, names, failures, shrinks, show):
    """Run random programs through pipelines, and check that each keeps its meaning."""
    sys.setrecursionlimit(20_000)
    collect_seldom()
    has_failed = False
    for group in map(load_group, names or group_names()):
        if show:
            print("// -----\n".join(group.program(seed) for seed in range(first, first + count)))
            continue
        tally, start = Counter(right=0, refused=0, failed=0), time.process_time()
        for seed in range(first, first + count):
            text, failure = check_seed(group, seed)
            outcome = "right" if not failure else "refused" if failure.kind == "refused" else "failed"
            tally[outcome] += 1
            if outcome == "failed":
                _report(group, seed, text, failure, shrinks)
                has_failed = True
                if tally["failed"] >= failures:
                    break
        counts = ", ".join(f"{number} {outcome}" for outcome, number in tally.items())
        print(f"{group.name}: {counts}, in {time.process_time() - start:.1f} s", flush=True)
    sys.exit(has_failed)


def _report(group, seed, text, failure, shrinks):
    flags = group.flags(seed)
    if shrinks and failure.kind != "generator":
        again = partial(check, flags=flags, refusals=group.refusals, inputs=group.inputs)
        text = shrink(text, lambda smaller: getattr(again(smaller), "kind", "") == failure.kind)
        failure = again(text)
    notes = [
        *failure.message.splitlines(),
        f"again: python -m tests.fuzz --pipelines {group.name} --seed {seed} --count 1",
        f"or:    mlopt program.mlir --verify-semantics {shlex.join(flags)}",
    ]
    print(text + "".join(f"// {note}\n" for note in notes), flush=True)


main(prog_name="python -m tests.fuzz")
