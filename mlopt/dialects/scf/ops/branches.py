"""The ops that run one region once."""

from collections.abc import Sequence
from typing import Any, Self

from mlopt.dialects.scf.structured import ArrowResults, IfThenElse
from mlopt.interfaces import HasParent, KnownInteger, Pure, RegionBranch, SingleBlock
from mlopt.interfaces.control_flow import Yielding
from mlopt.interfaces.effects import Unspeculatable
from mlopt.ir import Block, IndexType, Region, Type, Value
from mlopt.ods import Attr, Bodies, Body, Bool, Flag, I64Array, Operand, Results, optional, region
from mlopt.syntax import OpState, Printer


class YieldOp(HasParent, Yielding, Pure, name="scf.yield"):
    """Ends a region, and passes `values` to the op that holds it."""

    parents = ("scf.execute_region", "scf.for", "scf.if", "scf.index_switch", "scf.while")


class ExecuteRegionOp(ArrowResults, RegionBranch, Unspeculatable, name="scf.execute_region"):
    """Runs a region that may have several blocks."""

    no_inline: Flag = optional()
    body: Body
    syntax = "custom<result_arrow> (`no_inline` $no_inline^)? $body attr-dict"

    @classmethod
    def of(cls, types: Sequence[Type], body: Region | None = None) -> Self:
        return cls(outputs=types, body=body or Region(Block()))

    @property
    def yields(self) -> list[YieldOp]:
        return [block.last for block in self.body.blocks if isinstance(block.last, YieldOp)]

    def targets(self, source: Region | None) -> Sequence[Region | None]:
        return [None] if source else [self.body]

    def verify(self) -> None:
        if not self.body.blocks:
            raise self.error("region needs to have at least one block")
        if self.body.entry.args:
            raise self.error("region cannot have any arguments")


class IfOp(IfThenElse, name="scf.if"):
    """Runs its first region if `condition` holds, and else its second."""

    condition: Operand[Bool]
    syntax = "$condition custom<result_arrow> $then_region (`else` $else_region^)? attr-dict"
    implicit_terminator = YieldOp

    @classmethod
    def of(cls, condition: Value, types: Sequence[Type] = (), with_else: bool = False) -> Self:
        """With results, both blocks are empty and the caller adds the yields. Without, they end in one."""
        then_region, else_region = cls.branches(types, with_else)
        return cls(condition=condition, outputs=types, then_region=then_region, else_region=else_region)

    def taken_targets(self, source: Region | None, known: KnownInteger) -> Sequence[Region | None]:
        targets, condition = self.targets(source), known(self.condition)
        return targets if source or condition is None else [targets[0 if condition else 1]]

    def print_result_arrow(self, printer: Printer) -> str:
        return f"-> ({printer.types_of(self.results)})" if self.results else ""

    def verify(self) -> None:
        if self.results and not self.else_block:
            raise self.error("must have an else block if defining values")


class IndexSwitchOp(SingleBlock, RegionBranch, Unspeculatable, name="scf.index_switch"):
    """Runs the region of the case that equals `arg`, or else the default."""

    arg: Operand[IndexType]
    cases: Attr[I64Array]
    outputs: Results
    default_region: Body = region(blocks=1)
    case_regions: Bodies = region(blocks=1)
    syntax = "$arg attr-dict (`->` type($outputs)^)? ` ` `` custom<switch_cases>($cases) $default_region"
    implicit_terminator = YieldOp

    @classmethod
    def of(cls, arg: Value, cases: Sequence[int], types: Sequence[Type] = ()) -> Self:
        """Every region gets an empty block."""
        regions = [Region(Block()) for _ in cases]
        return cls(arg=arg, cases=cases, outputs=types, default_region=Region(Block()), case_regions=regions)

    def region_for(self, value: int) -> Region:
        return self.case_regions[self.cases.index(value)] if value in self.cases else self.default_region

    def targets(self, source: Region | None) -> Sequence[Region | None]:
        return [None] if source else self.regions

    def taken_targets(self, source: Region | None, known: KnownInteger) -> Sequence[Region | None]:
        value = known(self.arg)
        return self.targets(source) if source or value is None else [self.region_for(value)]

    @classmethod
    def parse_switch_cases(cls, state: OpState, field: str, *parts: Any) -> None:
        state.set(field, parts[::2])
        state.regions["case_regions"] = parts[1::2]

    @classmethod
    def finish_parse(cls, state: OpState) -> None:
        state.fill_empty_regions()

    def print_switch_cases(self, printer: Printer, field: str) -> str:
        pairs = zip(self.cases, self.case_regions, strict=True)
        lines = [f"case {case} {printer.region(body, terminator=True)}" for case, body in pairs]
        return printer.newline.join(["", *lines, "default"])

    def verify(self) -> None:
        if len(self.cases) != len(self.case_regions):
            raise self.error(f"has {len(self.case_regions)} case regions but {len(self.cases)} case values")
        seen = set()
        for case in self.cases:
            if case in seen:
                raise self.error(f"has duplicate case value: {case}")
            seen.add(case)
        for index, body in enumerate(self.regions):
            self._verify_yield(body, f"case region #{index - 1}" if index else "default region")

    def _verify_yield(self, body: Region, name: str) -> None:
        last = body.entry.terminator
        if not isinstance(last, YieldOp):
            raise self.error(f"expected region to end with scf.yield, but got {last.name}")
        if len(last.values) != len(self.results):
            raise self.error(
                f"expected each region to return {len(self.results)} values, but {name} returns {len(last.values)}"
            ).note("see yield operation here", last.loc.span)
        for result, value in zip(self.results, last.values, strict=True):
            if result.type is not value.type:
                raise self.error(f"expected result #{result.index} of each region to be '{result.type}'").note(
                    f"{name} returns '{value.type}' here", last.loc.span
                )
