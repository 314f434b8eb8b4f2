"""What the region-holding ops of scf and affine have in common."""

from collections.abc import Sequence

from mlopt.interfaces import LoopLike, NoRegionArguments, RecursiveEffects, RegionBranch, SingleBlock, ensure_terminator
from mlopt.ir import INDEX, UNKNOWN_LOCATION, Block, BlockArgument, LocationAttr, Region, Type, Use, Value, types_of
from mlopt.ods import Body, Op, Results, region
from mlopt.syntax import Argument, OpState, Printer, ValueRef

Assignments = Sequence[tuple[ValueRef, ValueRef]]
"""A parsed `(%iter = %init, ...)`."""

Counters = Sequence[tuple[ValueRef, LocationAttr | None]]
"""A parsed `(%i loc(...), ...)`."""


def counter_arguments(counters: Counters) -> list[Argument]:
    return [Argument(ref, INDEX, written) for ref, written in counters]


def carried_arguments(state: OpState, field: str, pairs: Assignments, types: Sequence[Type]) -> list[Argument]:
    """Store the inits of `pairs` in an operand group, and return the block arguments that they start."""
    state.operands[field] = [init for _, init in pairs]
    state.types[field] = types
    return [Argument(ref, type) for (ref, _), type in zip(pairs, types, strict=False)]


class ArrowResults(Op):
    """Spells its `outputs` with `custom<result_arrow>`."""

    outputs: Results

    @classmethod
    def parse_result_arrow(cls, state: OpState, types: Sequence[Type] = ()) -> None:
        state.types["outputs"] = types

    def print_result_arrow(self, printer: Printer) -> str:
        return printer.arrow_types(self.result_types)


class IfThenElse(ArrowResults, SingleBlock, NoRegionArguments, RegionBranch, RecursiveEffects):
    """Runs one of two regions. Without results, the second may have no block."""

    then_region: Body = region(blocks=1)
    else_region: Body

    @property
    def then_block(self) -> Block:
        return self.then_region.entry

    @property
    def else_block(self) -> Block | None:
        return self.else_region.entry if self.else_region.blocks else None

    def targets(self, source: Region | None) -> Sequence[Region | None]:
        return [None] if source else [self.then_region, self.else_region if self.else_block else None]

    @classmethod
    def finish_parse(cls, state: OpState) -> None:
        state.fill_empty_regions()

    @classmethod
    def branches(cls, types: Sequence[Type], with_else: bool) -> tuple[Region, Region]:
        """Two new regions. Their blocks have a terminator only if there is nothing to yield."""
        regions = Region(Block()), Region(Block()) if with_else or types else Region()
        for body in regions:
            if body.blocks and not types and cls.implicit_terminator:
                ensure_terminator(body, cls.implicit_terminator, UNKNOWN_LOCATION)
        return regions


class CountedLoop(SingleBlock, LoopLike, RegionBranch, RecursiveEffects):
    """A sequential loop whose block takes an induction variable, then the values that it carries."""

    outputs: Results
    body: Body = region(blocks=1, header=False)

    @property
    def induction_variable(self) -> BlockArgument:
        return self.body.entry.args[0]

    @property
    def induction_variables(self) -> Sequence[BlockArgument]:
        return self.body.entry.args[:1]

    @property
    def iter_args(self) -> Sequence[BlockArgument]:
        return self.body.entry.args[1:]

    @property
    def yielded_uses(self) -> list[Use]:
        return self.body.entry.terminator.operand_uses

    @property
    def loop_results(self) -> Sequence[Value]:
        return self.results

    def targets(self, source: Region | None) -> Sequence[Region | None]:
        return [self.body, None]

    def entry_uses(self, target: Region | None) -> list[Use]:
        return self.init_uses

    def inputs_of(self, target: Region | None) -> Sequence[Value]:
        return self.iter_args if target else self.results

    @classmethod
    def new_body(cls, counter: Type, inits: Sequence[Value]) -> Region:
        """Its block has a terminator only if there is nothing to yield."""
        body = Region(Block([counter, *types_of(inits)]))
        if not inits and cls.implicit_terminator:
            ensure_terminator(body, cls.implicit_terminator, UNKNOWN_LOCATION)
        return body

    def spell_iter_args(self, printer: Printer) -> str:
        if not self.results:
            return ""
        inits = [use.value for use in self.init_uses]
        return f" iter_args{printer.assignments(self.iter_args, inits)} -> ({printer.types_of(inits)})"
