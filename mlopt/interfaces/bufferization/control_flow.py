"""Models that the control-flow ops of several dialects share."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import TypeVar

from mlopt.diagnostics import DiagnosticError
from mlopt.interfaces import LoopLike, RegionTerminator, incoming_uses
from mlopt.interfaces.bufferization.accesses import Access, Alias, Facts
from mlopt.interfaces.bufferization.model import BufferBuilder, Context, Model, OpT
from mlopt.interfaces.bufferization.options import Options
from mlopt.interfaces.bufferization.tensors import is_tensor, owner_of, tensor_uses
from mlopt.interfaces.bufferization.type_rules import Joined, TypeRule, same_buffer_type
from mlopt.ir import BlockArgument, Operation, Region, Use, Value

LoopT = TypeVar("LoopT", bound=LoopLike)

OWN_OR_NEW = "a loop may only yield its own argument's buffer or a new one"


def block_argument_type(arg: BlockArgument) -> Joined:
    """The rule for an argument of a block that branches lead to."""
    sources = [use.value for use in incoming_uses(arg)]
    message = "incoming operands of block argument have inconsistent memory spaces"
    return Joined(sources, lambda: owner_of(arg).error(message))


def yields_of(op: Operation) -> list[Operation]:
    blocks = (block for region in op.regions for block in region.blocks)
    return [block.last for block in blocks if isinstance(block.last, RegionTerminator)]


class ChoiceModel(Model[OpT]):
    """An op that runs one of its regions, once, and returns what that yields."""

    mismatch = "inconsistent memory space on then/else branches"

    def repeats(self, op: OpT, region: Region) -> bool:
        return False

    def buffer_type(self, op: OpT, value: Value, builder: BufferBuilder) -> TypeRule:
        if isinstance(value, BlockArgument):
            return block_argument_type(value)
        sources = [terminator.operand_uses[value.index].value for terminator in yields_of(op)]
        return Joined(sources, lambda: op.loc.error(self.mismatch))

    def bufferize(self, op: OpT, builder: BufferBuilder) -> Sequence[Value] | None:
        for region in op.regions:
            builder.retype_blocks(region.blocks)
        builder.retype_all(op.results)
        return None


class YieldModel(Model[OpT]):
    """Hands its operands to the parent's results, or to the next trip if the parent is a loop."""

    def accesses(self, op: OpT, context: Context) -> Iterator[Access]:
        parent = op.parent
        assert parent
        is_only = len(parent.regions) == 1 == len(parent.regions[0].blocks)
        for use in tensor_uses(op):
            aliases = [] if isinstance(parent, LoopLike) else [Alias(parent.results[use.index], definite=is_only)]
            # A copy here would make the region yield an allocation, so any conflict is settled elsewhere.
            yield Access(use, reads=True, aliases=aliases, pinned=True)

    def target(self, op: OpT, use: Use) -> Value:
        """The value whose buffer type the operand must have."""
        parent = op.parent
        assert parent
        if isinstance(parent, LoopLike):
            return parent.iter_args[use.index]
        # Once the first yield is rewritten it has that type, which spares each other one a look at all.
        first = parent.regions[0].entry.last
        settled = first.operand_uses[use.index].value if isinstance(first, type(op)) else use.value
        return parent.results[use.index] if is_tensor(settled) else settled

    def bufferize(self, op: OpT, builder: BufferBuilder) -> None:
        assert op.parent
        if builder.context.model_of(op.parent) is None:
            return
        builder.forget_types(op.parent)
        for use in tensor_uses(op):
            buffer = builder.buffer_of(use.value)
            use.set(builder.cast(buffer, builder.buffer_type_of(self.target(op, use))))


class LoopModel(Model[LoopT]):
    def round_trips(self, op: LoopT, facts: Facts) -> Iterator[tuple[Use, Value, Use]]:
        """For each tensor that could stay in its init's buffer: that init, a region's argument, and what it yields."""
        raise NotImplementedError


class ForModel(LoopModel[LoopT]):
    """A loop with one region, whose iteration arguments become its results.

    Inside, an argument is a buffer of its own: the loop as a whole writes to each init. That holds
    as long as a trip yields either that same buffer or a new one, which `extra_copies` sees to.
    """

    def may_skip(self, op: LoopT) -> bool:
        """Whether the loop may make no trip at all."""
        return True

    def carried(self, op: LoopT) -> Iterator[tuple[Use, BlockArgument, Use, Value]]:
        for row in zip(op.init_uses, op.iter_args, op.yielded_uses, op.results, strict=True):
            if is_tensor(row[1]):
                yield row

    def round_trips(self, op: LoopT, facts: Facts) -> Iterator[tuple[Use, Value, Use]]:
        return ((init, arg, use) for init, arg, use, _ in self.carried(op) if facts.have_same_shape(arg, use.value))

    def accesses(self, op: LoopT, context: Context) -> Iterator[Access]:
        for init, arg, yielded, result in self.carried(op):
            alias = Alias(result, provided=((arg, yielded.value),))
            yield Access(init, self.may_skip(op), True, [alias], reads_through=arg, exclusive=True)

    def buffer_type(self, op: LoopT, value: Value, builder: BufferBuilder) -> TypeRule:
        if value.op:
            return same_buffer_type(op.iter_args[value.index])
        return carried_type(op, value.index - len(op.induction_variables))

    def check(self, op: LoopT, facts: Facts, options: Options) -> None:
        for _, arg, yielded, result in () if options.allow_return_allocs_from_loops else self.carried(op):
            if not facts.are_equivalent(arg, yielded.value):
                raise not_equivalent(f"Yield operand #{result.index}", yielded, facts)

    def extra_copies(self, op: LoopT, facts: Facts) -> Iterable[tuple[Use, str]]:
        carried = [(arg, use) for _, arg, use, _ in self.carried(op)]
        return [(use, OWN_OR_NEW) for use in yields_to_copy(carried, op.regions[0], facts)]

    def bufferize(self, op: LoopT, builder: BufferBuilder) -> None:
        carried = [(init, arg, result, builder.buffer_type_of(arg)) for init, arg, _, result in self.carried(op)]
        for init, _, result, type in carried:
            init.set(builder.cast(builder.buffer_of(init.value), type))
            builder.retype(result, type)
        for _, arg, _, type in reversed(carried):
            builder.retype(arg, type)


def carried_type(loop: LoopLike, position: int) -> Joined:
    sources = loop.init_uses[position].value, loop.yielded_uses[position].value
    return Joined(sources, lambda: loop.error("init_arg and yielded value bufferize to inconsistent memory spaces"))


def yields_to_copy(carried: Sequence[tuple[Value | None, Use]], region: Region, facts: Facts) -> list[Use]:
    """The yields that are neither their own argument's buffer nor a new, writable one of their own."""
    copied: list[Use] = []
    kept: set[Hashable] = set()
    for arg, use in carried:
        inside = (
            alias is arg or (region.contains(alias.block) and (alias.op or alias.block.region is not region))
            for alias in facts.aliases_of(use.value)
        )
        if facts.is_writable(use.value) and facts.class_of(use.value) not in kept and all(inside):
            kept.add(facts.class_of(use.value))
        elif not (arg and facts.are_equivalent(arg, use.value)):
            copied.append(use)
    return copied


def not_equivalent(what: str, use: Use, facts: Facts) -> DiagnosticError:
    error = use.op.loc.error(f"{what} is not equivalent to the corresponding iter bbArg")
    return facts.explain_origin(use.value, error).hint(
        "to let a loop yield a new buffer, pass the option allow-return-allocs-from-loops"
    )
