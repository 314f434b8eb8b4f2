"""How control and values pass between blocks, and between an op and its regions."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from mlopt.interfaces.traits import Terminator
from mlopt.ir import BlockArgument, Operation, Region, Use, Value
from mlopt.ods import Op, Operands, optional

KnownInteger = Callable[[Value], int | None]
"""Gives the value of an integer that an analysis found to be constant."""


class Flow(NamedTuple):
    """When control takes some edge, `target` gets the value of `source`."""

    source: Use
    target: Value


class Branch(Terminator):
    """Passes operands to the arguments of its successors."""

    def successor_uses(self, index: int) -> list[Use]:
        raise NotImplementedError

    def set_successor_operands(self, index: int, values: Sequence[Value]) -> None:
        raise NotImplementedError

    def set_edge_operands(self, passed: Mapping[int, Sequence[Value]]) -> None:
        """`set_successor_operands` for several successors. An op with many overrides this, to lay them out once."""
        for index, values in passed.items():
            self.set_successor_operands(index, values)

    def taken_successors(self, known: KnownInteger) -> Sequence[int]:
        """The positions of the successors that it may go to."""
        return range(len(self.successors))

    def flows(self) -> Iterator[Flow]:
        for index, block in enumerate(self.successors):
            yield from map(Flow, self.successor_uses(index), block.args)

    def verify(self) -> None:
        for index, block in enumerate(self.successors):
            uses = self.successor_uses(index)
            if len(uses) != len(block.args):
                raise self.loc.error(
                    f"branch has {len(uses)} operands for successor #{index}, but target block has {len(block.args)}"
                )
            for use, arg in zip(uses, block.args, strict=True):
                if use.value.type is not arg.type:
                    raise self.loc.error(f"type mismatch for bb argument #{arg.index} of successor #{index}")


class RegionTerminator(Terminator):
    """Leaves a region, for its parent op or for another of that op's regions."""

    @property
    def forwarded_uses(self) -> list[Use]:
        return self.operand_uses


class ReturnLike(RegionTerminator):
    """Forwards all its operands."""


class Yielding(ReturnLike):
    """Has no operands but the `values` that it forwards, and MLIR's usual syntax for them."""

    values: Operands = optional()
    syntax = "attr-dict ($values^ `:` type($values))?"


class FunctionReturn(ReturnLike):
    """Leaves a function."""


class RegionBranch(Op):
    """Runs its regions along declared edges. As a source or target, None is the op itself."""

    def targets(self, source: Region | None) -> Sequence[Region | None]:
        """Where control may go from `source`, whatever the operands are."""
        raise NotImplementedError

    def taken_targets(self, source: Region | None, known: KnownInteger) -> Sequence[Region | None]:
        """Those of `targets` that remain once some operands, of the op or of its terminators, are known."""
        return self.targets(source)

    def entry_uses(self, target: Region | None) -> list[Use]:
        """The operands that the op forwards when it starts with `target`."""
        return []

    def inputs_of(self, target: Region | None) -> Sequence[Value]:
        """The values that receive what is forwarded to `target`."""
        return self.results if target is None else target.entry.args

    def edges(self) -> Iterator[tuple[Operation, list[Use], Region | None]]:
        """Each edge as the op that takes it, what that forwards, and the target."""
        for target in self.targets(None):
            yield self, self.entry_uses(target), target
        for region in self.regions:
            for block in region.blocks:
                if isinstance(block.last, RegionTerminator):
                    for target in self.targets(region):
                        yield block.last, block.last.forwarded_uses, target

    def flows(self) -> Iterator[Flow]:
        for _, uses, target in self.edges():
            yield from map(Flow, uses, self.inputs_of(target))

    def reaches(self, source: Region, target: Region) -> bool:
        """Whether `target` can run after `source` within one execution of the op."""
        seen, pending = set(), list(self.targets(source))
        while pending:
            if (region := pending.pop()) is not None and region not in seen:
                seen.add(region)
                pending += self.targets(region)
        return target in seen

    def verify_regions(self) -> None:
        for source, uses, target in self.edges():
            inputs = self.inputs_of(target)
            origin = "parent" if source is self else f"Operation {source.name}"
            edge = f"from {origin} to {'parent' if target is None else f'Region #{target.index}'}"
            if len(uses) != len(inputs):
                raise self.error(
                    f"along control flow edge {edge}: region branch point has {len(uses)} operands, "
                    f"but region successor needs {len(inputs)} inputs"
                ).note("region branch point", source.loc.span)
            for index, (use, input) in enumerate(zip(uses, inputs, strict=True)):
                if use.value.type is not input.type:
                    raise self.error(
                        f"along control flow edge {edge}: successor operand type #{index} '{use.value.type}' "
                        f"should match successor input type #{index} '{input.type}'"
                    ).note("region branch point", source.loc.span)


class LoopLike(Op):
    """Runs its `loop_regions` any number of times."""

    @property
    def loop_regions(self) -> Sequence[Region]:
        return self.regions

    @property
    def induction_variables(self) -> Sequence[BlockArgument]:
        return ()

    @property
    def init_uses(self) -> list[Use]:
        """The first values of the `iter_args`."""
        return []

    @property
    def iter_args(self) -> Sequence[BlockArgument]:
        return ()

    @property
    def yielded_uses(self) -> list[Use]:
        """The next values of the `iter_args`, if the loop yields them."""
        return []

    @property
    def loop_results(self) -> Sequence[Value] | None:
        """The last values of the `iter_args`, if those are the loop's results."""
        return None

    @property
    def counter_ranges(self) -> Sequence[range | None]:
        """The rising values of each induction variable, where constants give them."""
        return [None] * len(self.induction_variables)

    @property
    def trip_counts(self) -> Sequence[int | None]:
        """How many values each induction variable takes, where that is known. A loop without one has one unknown."""
        ranges = self.counter_ranges or [None]
        return [None if r is None else max(0, -((r.start - r.stop) // r.step)) for r in ranges]

    def always_enters(self, region: Region) -> bool:
        """Whether each execution of the loop starts by running `region`."""
        return all(self.trip_counts)

    def verify_regions(self) -> None:
        inits = ("init", [use.value for use in self.init_uses])
        args = ("region iter_arg", self.iter_args)
        pairs: list[tuple[tuple[str, Sequence[Value]], ...]] = [(inits, args)]
        if self.yielded_uses:
            pairs.append((args, ("yielded value", [use.value for use in self.yielded_uses])))
        if self.loop_results is not None:
            pairs.append((args, ("loop result", self.loop_results)))
        for (noun, left), (other, right) in pairs:
            if len(left) != len(right):
                raise self.error(f"different number of {noun}s and {other}s: {len(left)} != {len(right)}")
        for (noun, left), (other, right) in pairs:
            for index, (a, b) in enumerate(zip(left, right, strict=True)):
                if a.type is not b.type:
                    raise self.error(
                        f"{index}-th {noun} and {index}-th {other} have different type: '{a.type}' != '{b.type}'"
                    )


class ParallelLoop(LoopLike):
    """Its iterations may run at the same time."""


class SelectLike(Op):
    """Its one result is one of `choices`, when its first operand is a scalar."""

    @property
    def choices(self) -> list[Use]:
        return self.operand_uses[1:]


def is_repetitive(region: Region) -> bool:
    """Whether one execution of the parent op may run `region` more than once."""
    op = region.parent
    if isinstance(op, LoopLike) and region in op.loop_regions:
        return True
    return isinstance(op, RegionBranch) and op.reaches(region, region)


def incoming_uses(arg: BlockArgument) -> list[Use]:
    """The branch operands that feed an argument of a block other than the entry."""
    edges = reversed(arg.block.incoming)
    return [op.successor_uses(index)[arg.index] for op, index in edges if isinstance(op, Branch)]
