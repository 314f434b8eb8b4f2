"""Try a seeded sample of mutants, list those that survive, and fail if the tests kill under 90%.

One run of TESTS shows what each costs and which statements it reaches. A mutant then meets only the tests that reach
it, cheap ones that are about its file first, until one fails. A kill counts only if that test passes with no mutant.
"""

import json
import sys
from collections import Counter
from functools import cache, partial
from itertools import compress
from math import sqrt
from pathlib import Path

import click

from tests.mutants.patching import Probes, patched
from tests.mutants.sample import SAFETY_CONDITIONS, draw, mutants_of, safety_mutants, source_files
from tests.mutants.suite import cpu_seconds, first_failure, in_fork, measure, passes_alone, with_tests

LEAST_KILLED = 0.9
SURVIVORS = Path("build/survivors.json")
LEAST_SECONDS = 0.01


@click.command(help=__doc__)
@click.argument("tests", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("--count", default=300, type=click.IntRange(0), help="Mutants to draw, besides the safety conditions.")
@click.option("--seed", default=0)
@click.option("--decisions", is_flag=True, help="Draw only changes to conditions, operators and numbers.")
@click.option("--within", multiple=True, type=Path, help="Draw only from this file or folder. May be repeated.")
@click.option("--again", is_flag=True, help="Try only the survivors of the last run.")
@click.option("--seconds", default=20.0, help="A mutant survives once its tests have passed for this much CPU time.")
@click.option("--unreached", is_flag=True, help="Also list the statements that no test reaches.")
def main(tests, count, seed, decisions, within, again, seconds, unreached):
    # The syntax trees stay behind in a fork, or every later fork would have to map them.
    chosen = last_survivors if again else partial(new_sample, count, seed, decisions, within)
    mutants = in_fork(lambda: [each.written_out() for each in chosen()]) or sys.exit("No mutants to try.")
    hunt = partial(find_survivors, mutants, seconds, unreached)
    survivors = with_tests(tests or [Path("tests/lit"), Path("tests/unit")], hunt)
    SURVIVORS.parent.mkdir(exist_ok=True)
    SURVIVORS.write_text(json.dumps([[str(mutant.path), mutant.name] for mutant in survivors]))
    print(f"Killed {share_killed(mutants, survivors)}.")
    print(f"Of the changed decisions: {share_killed([each for each in mutants if each.is_decision], survivors)}.")
    unsafe = [mutant.name for mutant in survivors if mutant.name in SAFETY_CONDITIONS]
    for name in unsafe:
        print(f"No test shows that {name}.")
    sys.exit(bool(unsafe) or len(mutants) - len(survivors) < LEAST_KILLED * len(mutants))


def new_sample(count, seed, only_decisions, within):
    paths = [path for path in source_files() if not within or any(map(path.is_relative_to, within))]
    mutants = [each for path in paths for each in mutants_of(path) if each.is_decision or not only_decisions]
    print(f"{len(mutants)} mutants in {len(paths)} files.", flush=True)
    return [*(each for each in safety_mutants(source_files()) if each.path in paths), *draw(mutants, count, seed)]


def last_survivors():
    wanted = {(Path(path), name) for path, name in json.loads(SURVIVORS.read_text())}
    mutants = [each for path in sorted({path for path, _ in wanted}) for each in mutants_of(path)]
    return [each for each in (*safety_mutants(source_files()), *mutants) if (each.path, each.name) in wanted]


def find_survivors(mutants, seconds, list_unreached, tests):
    probes = Probes(source_files())
    for test in measure(tests, probes):
        print(f"Left out, since it fails with no mutant: {test.name}", flush=True)
        tests.remove(test)
    print(f"{len(tests)} tests take {sum(test.seconds for test in tests):.0f} CPU-seconds.", flush=True)
    if list_unreached:
        for (path, line, _), *flags in zip(probes.statements, *(test.reached for test in tests), strict=True):
            if not any(flags):
                print(f"Unreached: {path}:{line}")
    survivors, kills = [], Counter()
    relevance = relevance_of(tests, probes)

    def promise(test, path):
        """What has killed one mutant of a file is likely to kill the next."""
        return relevance[test][path] * (1 + 3 * kills[path, test]) / (LEAST_SECONDS + test.seconds)

    for mutant in sorted(mutants, key=lambda mutant: (mutant.path, mutant.line)):
        statement = probes.statement_at(mutant.path, mutant.line)
        reaching = [test for test in tests if test.reached[statement]]
        reaching.sort(key=partial(promise, path=mutant.path), reverse=True)
        if killer := find_killer(mutant, reaching, seconds):
            kills[mutant.path, killer] += 1
        else:
            survivors.append(mutant)
            print(f"Survived, reached by {len(reaching)} tests: {mutant}", flush=True)
    return survivors


def relevance_of(tests, probes):
    """A test is about a file if it runs much of that and little else, and most so if few others run those parts."""
    reached_by = map(sum, zip(*(test.reached for test in tests), strict=True))
    weights = [(path, 1 / sqrt(count or 1)) for (path, *_), count in zip(probes.statements, reached_by, strict=True)]
    found = {}
    for test in tests:
        shares = Counter()
        for path, weight in compress(weights, test.reached):
            shares[path] += weight
        total = shares.total()
        found[test] = {path: share / sqrt(total) for path, share in shares.items()}
    return found


def find_killer(mutant, tests, seconds):
    source, end = mutant.source(), cpu_seconds() + seconds
    while tests:
        with patched(mutant.path, source):
            if (position := first_failure(tests, end - cpu_seconds())) is None:
                break
            # An earlier test in the same process may be to blame.
            fails_alone = position == 0 or not passes_alone(tests[position])
        if fails_alone and is_sound(tests[position]):
            return tests[position]
        tests = tests[position + 1 :]
    return None


is_sound = cache(passes_alone)


def share_killed(mutants, survivors):
    killed = sum(mutant not in survivors for mutant in mutants)
    return f"{killed} of {len(mutants)} ({killed / max(len(mutants), 1):.1%})"


main()
