"""--bufferize-pipeline writes to no argument that the program itself does not write to."""

from mlopt.diagnostics import Source
from mlopt.interfaces import CallLike, DestinationStyle, Elementwise, FunctionLike, RegionTerminator, symbol_name
from mlopt.interfaces.bufferization.tensors import is_tensor
from mlopt.interp.equivalence import Baseline
from mlopt.passes.manager import run_pipeline
from mlopt.syntax import parse_source
from tests.fuzz.groups import pipeline_of
from tests.fuzz.programs import generate


def main_of(module):
    return next(op for op in module.find_all(FunctionLike) if symbol_name(op) == "main")


def may_be_a_destination(argument):
    seen, pending = set(), [argument]
    while pending:
        for use in pending.pop().uses:
            op = use.op
            if isinstance(op, DestinationStyle):
                if use in op.init_uses:
                    return True
            elif isinstance(op, CallLike) or op.name in ("tensor.parallel_insert_slice", "vector.mask"):
                return True
            elif not isinstance(op, Elementwise) or op.name == "arith.select":
                owner = op.parent if isinstance(op, RegionTerminator) and op.name != "func.return" else op
                blocks = [*op.successors, *(block for region in owner.regions for block in region.blocks)]
                heirs = set(filter(is_tensor, [*owner.results, *(arg for block in blocks for arg in block.args)]))
                pending += heirs - seen
                seen |= heirs
    return False


def test_an_argument_that_is_only_read_keeps_its_contents():
    checked = 0
    for seed in range(70):
        module = parse_source(Source(generate(seed, ["elementwise"]), "program.mlir"))
        tensors = [arg for arg in main_of(module).code.entry.args if is_tensor(arg) and arg.is_used]
        if kept := [arg.index for arg in tensors if not may_be_a_destination(arg)]:
            run_pipeline(pipeline_of(["--bufferize-pipeline"]), module)
            baseline = Baseline(module, max_trials=2, entry="main")
            baseline.record()
            for inputs, observation in baseline.trials["main", 0]:
                assert [n for n in kept if (observation.buffers[n].array != inputs[n].array).any()] == [], seed
            checked += len(kept)
    assert checked > 12
