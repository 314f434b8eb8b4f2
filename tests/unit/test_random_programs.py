"""A quick seeded batch of random programs. `make fuzz` runs a long one."""

import re

import pytest

from mlopt.dialects.memref.ops import CopyOp
from mlopt.passes.one_shot import OneShotBufferize
from tests.fuzz.check import check, check_seed
from tests.fuzz.groups import group_names, load_group
from tests.fuzz.programs import generate
from tests.fuzz.shrink import shrink

COUNT = 16


@pytest.mark.parametrize("name", group_names())
def test_pipelines_keep_meaning(name):
    group = load_group(name)
    count = COUNT // 2 if group.inputs or name == "fitting" else COUNT  # Those run or plan several times.
    failures = {seed: failure for seed in range(count) if (failure := check_seed(group, seed)[1])}
    wrong = {seed: failure.message for seed, failure in failures.items() if failure.kind != "refused"}
    assert not wrong, f"python -m tests.fuzz --pipelines {name} --seed {min(wrong)} --count 1"
    assert len(failures) < count / 2


def test_a_seed_gives_one_program():
    assert generate(7) == generate(7) != generate(8)


def test_programs_cover_the_ops_that_matter_to_bufferization():
    used = set(re.findall(r"\b[a-z]+\.[a-z_]+", "".join(map(generate, range(80)))))
    assert used >= {
        "cf.cond_br", "func.call", "linalg.generic", "scf.for", "scf.forall", "scf.if", "scf.while",
        "tensor.collapse_shape", "tensor.insert_slice", "vector.mask", "vector.transfer_write",
        "affine.delinearize_index", "arith.divf", "complex.create", "linalg.index", "tensor.generate",
    }  # fmt: skip


def test_a_lost_copy_is_found_and_shrunk(monkeypatch):
    bufferize, flags = OneShotBufferize.run, load_group("one-shot").flags(0)

    def lose_copies(self, op, context):
        bufferize(self, op, context)
        for copy in op.find_all(CopyOp):
            copy.erase()

    def is_wrong(text):
        return getattr(check(text, flags), "kind", None) == "wrong"

    monkeypatch.setattr(OneShotBufferize, "run", lose_copies)
    text = next(filter(is_wrong, sorted(map(generate, range(40)), key=len)))
    smaller = shrink(text, is_wrong, budget=20)
    assert is_wrong(smaller)
    assert smaller.count("\n") < text.count("\n")
