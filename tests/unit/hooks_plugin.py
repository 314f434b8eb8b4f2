"""A plug-in whose model overrides every hook. The attribute `hook` of an op says which override takes effect."""

from mlopt.plugin import AnyLayout, Body, Effect, HasEffects, Op, Operands, Results, Terminator, optional
from mlopt.plugin.bufferize import Access, Alias, Model, Subset, bufferizable, memref_like


class UpdateOp(Op, name="hooks.update"):
    """Reads its operands, and writes the last of them, one for each result."""

    inputs: Operands = optional()
    outputs: Results = optional()


class RegionOp(Op, name="hooks.region"):
    body: Body


class EndOp(Terminator, name="hooks.end"):
    pass


class FlatWriteOp(HasEffects, name="hooks.flat_write"):
    buffers: Operands

    def effects(self):
        return [Effect("write", buffer) for buffer in self.buffers]


class StridedWriteOp(AnyLayout, HasEffects, name="hooks.strided_write"):
    buffers: Operands
    effects = FlatWriteOp.effects


def uses(op, hook):
    return op.attrs["hook"].value == hook


def inits(op):
    return op.operand_uses[len(op.operand_uses) - len(op.results) :]


@bufferizable
class HooksModel(Model[UpdateOp | RegionOp]):
    def accesses(self, op, context):
        tied = dict(zip(inits(op), op.results, strict=True))
        for use in op.operand_uses:
            aliases = [Alias(tied[use])] if use in tied else []
            yield Access(use, reads=True, writes=use in tied and not uses(op, "accesses"), aliases=aliases)

    def bufferize(self, op, builder):
        buffers = builder.buffers_of(use.value for use in inits(op))
        if uses(op, "bufferize"):
            builder.copy(buffers[0], buffers[0], "the test asks for it")
        return [builder.cast(buffer, builder.type_of(old)) for buffer, old in zip(buffers, op.results, strict=True)]

    def buffer_type(self, op, value, builder):
        if uses(op, "buffer_type"):
            return memref_like(value.type, dynamic=True)
        return super().buffer_type(op, value, builder)

    def is_writable(self, op, value, context):
        return not uses(op, "is_writable") and super().is_writable(op, value, context)

    def defines_contents(self, op, result, context):
        return False if uses(op, "defines_contents") else super().defines_contents(op, result, context)

    def shared_results(self, op, context):
        return [op.results] if uses(op, "shared_results") else super().shared_results(op, context)

    def repeats(self, op, region):
        return False if uses(op, "repeats") else super().repeats(op, region)

    def is_elementwise(self, op, read, write):
        return uses(op, "is_elementwise") or super().is_elementwise(op, read, write)

    def cannot_conflict(self, op, read, write):
        return uses(op, "cannot_conflict") or super().cannot_conflict(op, read, write)

    def subset(self, op):
        if not uses(op, "subset"):
            return super().subset(op)
        source, dest = op.operand_uses
        return Subset(source, dest, lambda value: value is dest.value, [dest.value], lambda _: dest.value)

    def check(self, op, facts, options):
        if uses(op, "check") and facts.are_equivalent(op.operands[0], op.results[0]):
            raise op.error("refuses to be in place")
        super().check(op, facts, options)

    def extra_copies(self, op, facts):
        return [(inits(op)[0], "the test asks for it")] if uses(op, "extra_copies") else super().extra_copies(op, facts)
