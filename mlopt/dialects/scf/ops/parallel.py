"""`scf.parallel` and its reductions."""

from collections.abc import Iterable, Sequence
from typing import Self

from mlopt.dialects.scf.ops.loops import counter_range, trip_count
from mlopt.dialects.scf.structured import ArrowResults, Counters, counter_arguments
from mlopt.interfaces import (
    AllocationScope,
    HasParent,
    Mixed,
    ParallelLoop,
    Pure,
    RegionBranch,
    RegionTerminator,
    SingleBlock,
    Terminator,
    constant_int,
)
from mlopt.interfaces.effects import Unspeculatable
from mlopt.ir import INDEX, Block, BlockArgument, IndexType, Region, Type, Use, Value, types_of
from mlopt.ods import Bodies, Body, Operand, Operands, optional, reads_anywhere, reads_parent, region
from mlopt.syntax import OpState, Printer, ValueRef


class ReduceReturnOp(HasParent, Terminator, Pure, name="scf.reduce.return"):
    """Ends a region of `scf.reduce`, with its two arguments combined."""

    result: Operand
    syntax = "$result attr-dict `:` type($result)"
    parents = ("scf.reduce",)

    @reads_parent
    def verify(self) -> None:
        assert self.block
        if self.block.args and self.result.type is not (wanted := self.block.args[0].type):
            raise self.error(f"must have type '{wanted}' (the type of the reduction inputs)")


class ReduceOp(HasParent, RegionTerminator, Unspeculatable, name="scf.reduce"):
    """Each of `values` is combined into a result of the loop, by the region at its position."""

    values: Operands = optional()
    reductions: Bodies = region(blocks=1)
    syntax = "`` custom<reductions> attr-dict"
    parents = ("scf.parallel",)

    @classmethod
    def of(cls, values: Sequence[Value] = ()) -> Self:
        """Each block has its two arguments, and no ops."""
        return cls(values=values, reductions=[Region(Block([value.type] * 2)) for value in values])

    @property
    def forwarded_uses(self) -> list[Use]:
        return []

    @classmethod
    def parse_reductions(
        cls, state: OpState, values: Sequence[ValueRef] = (), types: Sequence[Type] = (), *regions: Region
    ) -> None:
        state.operands["values"], state.types["values"], state.regions["reductions"] = values, types, regions

    def print_reductions(self, printer: Printer) -> str:
        values = f"({printer.values(self.values)} : {printer.types_of(self.values)})" if self.values else ""
        return f"{values} {', '.join(map(printer.region, self.reductions))}"

    def verify_regions(self) -> None:
        if len(self.reductions) != len(self.values):
            raise self.error(
                f"expects number of reduction regions: {len(self.reductions)} "
                f"to be the same as number of reduction operands: {len(self.values)}"
            )
        for index, (body, type) in enumerate(zip(self.reductions, self.operand_types, strict=True)):
            if types_of(body.entry.args) != (type, type):
                raise self.error(f"expected two block arguments with type '{type}' in the {index}-th reduction region")
            if not isinstance(body.entry.last, ReduceReturnOp):
                raise self.error("reduction bodies must be terminated with an 'scf.reduce.return' op")


class IndexSpace(SingleBlock, ParallelLoop, RegionBranch, AllocationScope, Unspeculatable):
    """Runs its block for each point of a grid. No value flows along its edges."""

    body: Body = region(blocks=1, header=False)

    @property
    def dimensions(self) -> Iterable[tuple[Mixed, Mixed, Mixed]]:
        """The lower bound, upper bound and step of each."""
        raise NotImplementedError

    @property
    def trip_counts(self) -> list[int | None]:
        return [trip_count(*dimension) for dimension in self.dimensions]

    @property
    def counter_ranges(self) -> Sequence[range | None]:
        return [counter_range(*dimension) for dimension in self.dimensions]

    def targets(self, source: Region | None) -> Sequence[Region | None]:
        return [self.body, None]

    def inputs_of(self, target: Region | None) -> Sequence[Value]:
        return ()


class ParallelOp(ArrowResults, IndexSpace, name="scf.parallel"):
    """Runs its body at each point of a box, in any order, and reduces the values that it ends with."""

    lower_bound: Operands[IndexType]
    upper_bound: Operands[IndexType]
    step: Operands[IndexType]
    init_vals: Operands = optional()
    syntax = "custom<parallel_header> custom<result_arrow> custom<parallel_body> attr-dict"
    implicit_terminator = ReduceOp

    @classmethod
    def of(
        cls, lower: Sequence[Value], upper: Sequence[Value], step: Sequence[Value], inits: Sequence[Value] = ()
    ) -> Self:
        """With `inits`, the block is empty and the caller adds the `ReduceOp`. Without, it ends in one."""
        body = Region(Block([INDEX] * len(step), [] if inits else [ReduceOp.of()]))
        return cls(lower_bound=lower, upper_bound=upper, step=step, init_vals=inits, outputs=types_of(inits), body=body)

    @property
    def dimensions(self) -> Iterable[tuple[Mixed, Mixed, Mixed]]:
        return zip(self.lower_bound, self.upper_bound, self.step, strict=True)

    @property
    def induction_variables(self) -> Sequence[BlockArgument]:
        return self.body.entry.args

    @classmethod
    def parse_parallel_header(cls, state: OpState, counters: Counters, *groups: list[ValueRef] | None) -> None:
        for field, group in zip(("lower_bound", "upper_bound", "step", "init_vals"), groups, strict=True):
            if field != "init_vals" and len(group or ()) != len(counters):
                raise state.error(f"expected {len(counters)} operands")
            state.operands[field] = group or ()
        state.entry_arguments = counter_arguments(counters)

    @classmethod
    def parse_parallel_body(cls, state: OpState, body: Region) -> None:
        state.regions["body"], state.types["init_vals"] = [body], state.types["outputs"]
        state.fill_empty_regions()

    def print_parallel_header(self, printer: Printer) -> str:
        groups = (self.induction_variables, self.lower_bound, self.upper_bound, self.step)
        inits = f" init ({printer.values(self.init_vals)})" if self.init_vals else ""
        return "({}) = ({}) to ({}) step ({})".format(*map(printer.values, groups)) + inits

    def print_parallel_body(self, printer: Printer) -> str:
        return printer.region(self.body, header=False, terminator=True)

    @reads_anywhere
    def verify(self) -> None:
        steps, block = self.step, self.body.entry
        if not steps:
            raise self.error("needs at least one tuple element for lowerBound, upperBound and step")
        if any(step is not None and step <= 0 for step in map(constant_int, steps)):
            raise self.error("constant step operand must be positive")
        for bounds in (steps, self.lower_bound, self.upper_bound):
            if len(block.args) != len(bounds):
                raise self.error(
                    f"expects the same number of induction variables: {len(block.args)} "
                    f"as bound and step values: {len(bounds)}"
                )
        if any(arg.type is not INDEX for arg in block.args):
            raise self.error("expects arguments for the induction variable to be of index type")
        if not isinstance(reduce := block.terminator, ReduceOp):
            raise self.error("expects body to terminate with 'scf.reduce'").note("terminator here", reduce.loc.span)
        for noun, count in (("reductions", len(reduce.regions)), ("initial values", len(self.init_vals))):
            if len(self.results) != count:
                raise self.error(
                    f"expects number of results: {len(self.results)} to be the same as number of {noun}: {count}"
                )
        for result, type in zip(self.results, reduce.operand_types, strict=False):
            if result.type is not type:
                raise reduce.error(
                    f"expects type of {result.index}-th reduction operand: '{type}' "
                    f"to be the same as the {result.index}-th result type: '{result.type}'"
                )
