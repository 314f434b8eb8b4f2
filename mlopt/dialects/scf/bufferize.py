"""Bufferization of structured control flow."""

from collections.abc import Iterable, Iterator, Sequence

from mlopt.dialects.scf import ops as scf
from mlopt.interfaces import Mixed, constant_int
from mlopt.interfaces.bufferization import control_flow
from mlopt.interfaces.bufferization.accesses import Access, Alias, Facts
from mlopt.interfaces.bufferization.control_flow import ChoiceModel, ForModel, LoopModel, YieldModel
from mlopt.interfaces.bufferization.model import BufferBuilder, Context, Model, bufferizable
from mlopt.interfaces.bufferization.options import Options
from mlopt.interfaces.bufferization.tensors import is_tensor, tensor_uses
from mlopt.interfaces.bufferization.type_rules import TypeRule, same_buffer_type
from mlopt.ir import BlockArgument, InsertPoint, Region, Use, Value

bufferizable(ChoiceModel[scf.IfOp | scf.ExecuteRegionOp])


@bufferizable
class IndexSwitchModel(ChoiceModel[scf.IndexSwitchOp]):
    mismatch = "inconsistent memory space on switch cases"


bufferizable(YieldModel[scf.YieldOp])


@bufferizable
class ScfForModel(ForModel[scf.ForOp]):
    def may_skip(self, op: scf.ForOp) -> bool:
        first, limit = constant_int(op.lower_bound), constant_int(op.upper_bound)
        return first is None or limit is None or limit <= first or (op.unsigned_cmp and first < 0 <= limit)


@bufferizable
class ConditionModel(YieldModel[scf.ConditionOp]):
    def target(self, op: scf.ConditionOp, use: Use) -> Value:
        assert op.parent
        return op.parent.results[use.index - 1]


Yields = list[tuple[BlockArgument | None, Use]]
"""Each tensor that a region hands on, after the region's own argument at that position if there is one."""


def _yields(region: Region) -> Yields:
    args, terminator = region.entry.args, region.entry.terminator
    uses = terminator.operand_uses[isinstance(terminator, scf.ConditionOp) :]
    return [
        (args[at] if at < len(args) and args[at].type is use.value.type else None, use)
        for at, use in enumerate(uses)
        if is_tensor(use.value)
    ]


def _round_trips(op: scf.WhileOp) -> dict[int, tuple[tuple[Value, Value], ...]]:
    """By position, the pairs that must be equivalent for one buffer to go all the way round."""
    before, after = ({arg.index: (arg, use.value) for arg, use in _yields(each) if arg} for each in op.regions)
    return {position: (before[position], after[position]) for position in before if position in after}


def _keeping_shape(op: scf.WhileOp, facts: Facts) -> set[int]:
    return {at for at, pairs in _round_trips(op).items() if all(facts.have_same_shape(*pair) for pair in pairs)}


@bufferizable
class WhileModel(LoopModel[scf.WhileOp]):
    """What the condition forwards is either a buffer that goes all the way round, or a new copy."""

    def round_trips(self, op: scf.WhileOp, facts: Facts) -> Iterator[tuple[Use, Value, Use]]:
        positions = _keeping_shape(op, facts)
        for region in op.regions:
            yield from (
                (op.init_uses[arg.index], arg, use) for arg, use in _yields(region) if arg and arg.index in positions
            )

    def accesses(self, op: scf.WhileOp, context: Context) -> Iterator[Access]:
        round_trips = _round_trips(op)
        for use in tensor_uses(op):
            pairs = round_trips.get(use.index)
            aliases = [Alias(op.results[use.index], provided=pairs)] if pairs else []
            yield Access(use, reads=True, writes=True, aliases=aliases, exclusive=True)

    def buffer_type(self, op: scf.WhileOp, value: Value, builder: BufferBuilder) -> TypeRule:
        if value.op is None and value.block is op.before.entry:
            return control_flow.carried_type(op, value.index)
        return same_buffer_type(op.before.entry.terminator.operands[1 + value.index])

    def check(self, op: scf.WhileOp, facts: Facts, options: Options) -> None:
        if options.allow_return_allocs_from_loops:
            return
        for region, noun, skipped in ((op.before, "Condition arg", 1), (op.after, "Yield operand", 0)):
            for arg, use in _yields(region):
                if arg is None or not facts.are_equivalent(arg, use.value):
                    raise control_flow.not_equivalent(f"{noun} #{use.index - skipped}", use, facts)

    def extra_copies(self, op: scf.WhileOp, facts: Facts) -> Iterable[tuple[Use, str]]:
        kept = {at for at, pairs in _round_trips(op).items() if all(facts.are_equivalent(*pair) for pair in pairs)}
        copied_back = _keeping_shape(op, facts) - kept if facts.options.copy_back_in_loops else set()
        shared = control_flow.yields_to_copy(_yields(op.before), op.before, facts) if copied_back else []
        forwarded = (use for _, use in _yields(op.before) if use.index - 1 not in kept)
        copies = [use for use in forwarded if use.index - 1 not in copied_back or use in shared]
        if copied_back or any(is_tensor(arg) and facts.is_written(arg) for arg in op.before.entry.args):
            copies += control_flow.yields_to_copy(_yields(op.after), op.after, facts)
        return [(use, control_flow.OWN_OR_NEW) for use in copies]

    def bufferize(self, op: scf.WhileOp, builder: BufferBuilder) -> None:
        for use in tensor_uses(op):
            use.set(builder.cast(builder.buffer_of(use.value), builder.buffer_type_of(op.iter_args[use.index])))
        builder.retype_all([*op.results, *reversed(op.before.entry.args), *reversed(op.after.entry.args)])


def _at_most_one_trip(first: Mixed, limit: Mixed, step: Mixed) -> bool:
    start, stop, stride = map(constant_int, (first, limit, step))
    return start is not None and stop is not None and stride is not None and start + stride >= stop


@bufferizable
class InParallelModel(Model[scf.InParallelOp]):
    def repeats(self, op: scf.InParallelOp, region: Region) -> bool:
        return False


@bufferizable
class ForallModel(Model[scf.ForallOp]):
    """All iterations work directly on the buffers of the shared outputs."""

    def accesses(self, op: scf.ForallOp, context: Context) -> Iterator[Access]:
        for use, result in zip(op.init_uses, op.results, strict=True):
            yield Access(use, reads=True, writes=True, aliases=[Alias(result)], exclusive=True)

    def repeats(self, op: scf.ForallOp, region: Region) -> bool:
        return not all(map(_at_most_one_trip, op.lower_bound, op.upper_bound, op.step))

    def buffer_type(self, op: scf.ForallOp, value: Value, builder: BufferBuilder) -> TypeRule:
        position = value.index if value.op else value.index - len(op.induction_variables)
        return same_buffer_type(op.outputs[position])

    def bufferize(self, op: scf.ForallOp, builder: BufferBuilder) -> Sequence[Value]:
        buffers, shared = builder.buffers_of(op.outputs), list(op.iter_args)
        for arg, buffer in zip(shared, buffers, strict=True):
            arg.replace_all_uses_with(builder.tensor_of(buffer, arg.type, InsertPoint.start_of(op.body.entry)))
        # Inserts that are left had no model, and would lose their meaning without the shared outputs.
        for insert in op.in_parallel.body.ops():
            raise insert.loc.error("op was not bufferized")
        op.body.entry.erase_args(arg.index for arg in shared)
        op.outputs = []
        builder.point.block.insert(op.rebuild(op.operands, (), [op.body.take()]), op)
        return buffers
