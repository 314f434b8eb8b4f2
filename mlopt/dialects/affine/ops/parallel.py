"""`affine.parallel`."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Annotated, Any

from mlopt.dialects.affine.ops.control import AffineYieldOp, constant_range
from mlopt.dialects.affine.ops.spelling import spell_inline
from mlopt.dialects.affine.validity import is_defined_on, verify_inputs
from mlopt.dialects.arith.ops.flags import ATOMIC_KINDS
from mlopt.dialects.scf.structured import counter_arguments
from mlopt.interfaces import AllocationScope, HasPreconditions, ParallelLoop, RecursiveEffects, SingleBlock
from mlopt.ir import (
    I32,
    AffineConstant,
    AffineExpr,
    AffineMap,
    BlockArgument,
    DenseElementsAttr,
    FloatType,
    IndexType,
    IntegerType,
    RankedTensorType,
    Type,
    Value,
)
from mlopt.ods import Attr, AttrKind, Body, I64List, Operands, Results, optional, reads_anywhere, region
from mlopt.ods.attr_kinds import array_kind, integer_enum
from mlopt.syntax import AffineSyntax, OpState, Printer

Reductions = Annotated[Sequence[str], array_kind(integer_enum("reductions", ATOMIC_KINDS), "Reduction ops")]
GroupSizes = Annotated[
    Sequence[int],
    AttrKind(
        "32-bit signless integer elements attribute",
        lambda attr: isinstance(attr, DenseElementsAttr) and attr.type.element is I32 and attr.type.rank == 1,
        lambda sizes: DenseElementsAttr.of_bits(RankedTensorType(I32, (len(sizes),)), sizes),
        lambda attr: tuple(attr.at(index).value for index in range(attr.type.shape[0])),
    ),
]


def _grouped(map: AffineMap, sizes: Sequence[int]) -> list[Sequence[AffineExpr]]:
    return [map.results[start:stop] for start, stop in pairwise(accumulate(sizes, initial=0))]


def _can_reduce(kind: str, type: Type) -> bool:
    if kind == "assign":
        return True
    if kind.endswith("f"):
        return isinstance(type, FloatType)
    prefix = {"s": "si", "u": "ui"}.get(kind[-1], "")
    return isinstance(type, IntegerType) and str(type).startswith(prefix)


class AffineParallelOp(
    SingleBlock, ParallelLoop, AllocationScope, RecursiveEffects, HasPreconditions, name="affine.parallel"
):
    """Runs its body at each point of a box, in any order, and reduces what it yields.

    Each dimension takes a group of results from each map: the largest below, and the smallest above.
    """

    reductions: Attr[Reductions]
    lower_bounds_map: Attr[AffineMap] = optional(name="lowerBoundsMap")
    lower_bounds_groups: Attr[GroupSizes] = optional(name="lowerBoundsGroups")
    upper_bounds_map: Attr[AffineMap] = optional(name="upperBoundsMap")
    upper_bounds_groups: Attr[GroupSizes] = optional(name="upperBoundsGroups")
    steps: Attr[I64List]
    map_operands: Operands[IndexType]
    outputs: Results
    body: Body = region(blocks=1, header=False)
    syntax = """
        custom<grid>($lower_bounds_map, $lower_bounds_groups, $upper_bounds_map, $upper_bounds_groups, $steps)
        custom<reduce>($reductions) $body attr-dict
    """
    implicit_terminator = AffineYieldOp

    @property
    def induction_variables(self) -> Sequence[BlockArgument]:
        return self.body.entry.args

    @property
    def lower_bounds_operands(self) -> list[Value]:
        return self.operands[: self.lower_bounds_map.num_inputs]

    @property
    def upper_bounds_operands(self) -> list[Value]:
        return self.operands[self.lower_bounds_map.num_inputs :]

    @property
    def lower_bounds(self) -> list[Sequence[AffineExpr]]:
        """The group of each dimension."""
        return _grouped(self.lower_bounds_map, self.lower_bounds_groups)

    @property
    def upper_bounds(self) -> list[Sequence[AffineExpr]]:
        return _grouped(self.upper_bounds_map, self.upper_bounds_groups)

    @property
    def counter_ranges(self) -> Sequence[range | None]:
        return list(map(constant_range, self.lower_bounds, self.upper_bounds, self.steps))

    @property
    def preconditions_hold(self) -> bool:
        lower_is_defined = is_defined_on(self.lower_bounds_map, self.lower_bounds_operands)
        return lower_is_defined and is_defined_on(self.upper_bounds_map, self.upper_bounds_operands)

    @classmethod
    def parse_grid(cls, state: OpState, *parts: Any) -> None:
        counters, lower, upper, steps = parts[-4:]
        state.operands["map_operands"] = operands = []
        for side, groups in (("lower", lower), ("upper", upper)):
            map, refs = state.affine_map(expr for group in groups for expr in group)
            state.set(f"{side}_bounds_map", map)
            state.set(f"{side}_bounds_groups", [len(group) for group in groups])
            operands += refs
        state.set("steps", [1] * len(counters) if steps is None else _constant_steps(state, steps))
        state.entry_arguments = counter_arguments(counters)

    @classmethod
    def parse_reduce(
        cls, state: OpState, field: str, kinds: Sequence[str] | None, types: Sequence[Type] | None
    ) -> None:
        kinds = kinds or ()
        for kind in kinds:
            if kind not in ATOMIC_KINDS:
                raise state.error(f'invalid reduction value: "{kind}"')
        state.set(field, kinds)
        state.types["outputs"] = types or ()

    @classmethod
    def finish_parse(cls, state: OpState) -> None:
        state.fill_empty_regions()

    def print_grid(self, printer: Printer, *fields: str) -> str:
        def side(word: str, map: AffineMap, groups: list[Sequence[AffineExpr]], operands: list[Value]) -> str:
            texts = [(len(group), spell_inline(printer, map, group, operands)) for group in groups]
            return ", ".join(text if size == 1 else f"{word}({text})" for size, text in texts)

        lower = side("max", self.lower_bounds_map, self.lower_bounds, self.lower_bounds_operands)
        upper = side("min", self.upper_bounds_map, self.upper_bounds, self.upper_bounds_operands)
        steps = f" step ({printer.mixed(self.steps)})" * any(step != 1 for step in self.steps)
        return f"({printer.values(self.induction_variables)}) = ({lower}) to ({upper}){steps}"

    def print_reduce(self, printer: Printer, field: str) -> str:
        kinds = ", ".join(f'"{kind}"' for kind in self.reductions)
        return f"reduce ({kinds}) -> ({printer.types_of(self.results)})" if self.results else ""

    @reads_anywhere
    def verify(self) -> None:
        counts = len(self.induction_variables), len(self.lower_bounds_groups), len(self.upper_bounds_groups)
        if set(counts) != {len(self.steps)}:
            raise self.error(
                "the number of region arguments ({}) and the number of map groups for lower ({}) and upper bound ({}), "
                "and the number of steps ({}) must all match".format(*counts, len(self.steps))
            )
        sides = (
            ("lower", self.lower_bounds_map, self.lower_bounds_groups, self.lower_bounds_operands),
            ("upper", self.upper_bounds_map, self.upper_bounds_groups, self.upper_bounds_operands),
        )
        for side, map, groups, operands in sides:
            if min(groups, default=1) < 1:
                raise self.error(f"expected {side} bound map to have at least one result")
            if sum(groups) != len(map.results):
                raise self.error(f"expected {side} bounds map to have {sum(groups)} results")
            if len(operands) != map.num_inputs:
                raise self.error(f"expected {side} bounds map to have as many inputs as operands")
        if len(self.reductions) != len(self.results):
            raise self.error("a reduction must be specified for each output")
        if not all(_can_reduce(kind, type) for kind, type in zip(self.reductions, self.result_types, strict=True)):
            raise self.error("result type cannot match reduction attribute")
        for _, map, _, operands in sides:
            verify_inputs(self, operands, map.num_dims)


def _constant_steps(state: OpState, exprs: Sequence[AffineSyntax]) -> list[int]:
    steps = [step.value for step in state.affine_map(exprs)[0].results if isinstance(step, AffineConstant)]
    if len(steps) != len(exprs):
        raise state.error("steps must be constant integers")
    return steps
