"""What the ops of the scf dialect do. Parallel loops run in order, watched for races."""

from collections.abc import Iterable

from mlopt.dialects.scf import ops
from mlopt.interfaces import Mixed
from mlopt.interp import Data, Machine, Runtime, index_data, semantics
from mlopt.interp.indexing import loop_range
from mlopt.interp.races import Races


def _ranges(run: Machine, *bounds: Iterable[Mixed]) -> list[range]:
    return list(map(loop_range, *(run.indices(numbers, "a loop bound") for numbers in bounds)))


@semantics
def if_(op: ops.IfOp, run: Machine) -> list[Runtime]:
    region = op.then_region if run.condition(op.condition) else op.else_region
    return run.run(region.entry) if region.blocks else []


@semantics
def index_switch(op: ops.IndexSwitchOp, run: Machine) -> list[Runtime]:
    regions = dict(zip(op.cases, op.case_regions, strict=True))
    return run.run(regions.get(run.index(op.arg, "a branch"), op.default_region).entry)


@semantics
def execute_region(op: ops.ExecuteRegionOp, run: Machine) -> list[Runtime]:
    return run.run(op.body.entry)


@semantics
def for_(op: ops.ForOp, run: Machine) -> list[Runtime]:
    numbers, body = run.numbers(op.step.type), op.body.entry
    read = numbers.unsigned if op.unsigned_cmp else numbers.signed
    bounds = (int(read(run.array(bound, "a loop bound"))) for bound in (op.lower_bound, op.upper_bound, op.step))
    carried = run.all(op.init_args)
    for counter in loop_range(*bounds):
        carried = run.run(body, [Data(numbers.wrap(counter)), *carried])
    return carried


@semantics
def while_(op: ops.WhileOp, run: Machine) -> list[Runtime]:
    carried, condition = run.all(op.inits), op.condition_op.condition
    while True:
        carried = run.run(op.before.entry, carried)
        if not run.condition(condition):
            return carried
        carried = run.run(op.after.entry, carried)


@semantics
def condition(op: ops.ConditionOp, run: Machine) -> list[Runtime]:
    run.condition(op.condition)
    return run.all(op.args)


@semantics
def reduce(op: ops.ReduceOp | ops.ReduceReturnOp, run: Machine) -> list[Runtime]:
    return run.all(op.operands)


@semantics
def parallel(op: ops.ParallelOp, run: Machine) -> list[Runtime]:
    body, totals = op.body.entry, run.all(op.init_vals)
    for point in run.in_parallel(Races(op), _ranges(run, op.lower_bound, op.upper_bound, op.step)):
        items = run.run(body, [index_data(index) for index in point])
        pairs = zip(body.terminator.regions, totals, items, strict=True)
        totals = [run.run(reduction.entry, [total, item])[0] for reduction, total, item in pairs]
    return totals


@semantics
def forall(op: ops.ForallOp, run: Machine) -> list[Runtime]:
    """Every iteration reads the shared outputs as they were before the loop."""
    races, initial = Races(op), run.all(op.outputs)
    outputs, outer = [run.data(output).copy() for output in op.outputs], run.shared_outputs
    run.shared_outputs = {arg: (output, races) for arg, output in zip(op.iter_args, outputs, strict=True)}
    for point in run.in_parallel(races, _ranges(run, op.lower_bound, op.upper_bound, op.step)):
        run.run(op.body.entry, [*map(index_data, point), *initial])
    run.shared_outputs = outer
    return [output.read() for output in outputs]


@semantics
def in_parallel(op: ops.InParallelOp, run: Machine) -> None:
    run.run(op.body.entry)
