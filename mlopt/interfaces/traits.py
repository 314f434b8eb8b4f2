"""Structural traits. An op lists them as base classes."""

from typing import ClassVar

from mlopt.ir import Attribute, Block, Location, Operation, Region, Value, compatible_shapes
from mlopt.ods import Op, UnregisteredOp, reads_parent
from mlopt.ods.registry import names_of


class Terminator(Op):
    @reads_parent
    def verify(self) -> None:
        if self.next is not None:
            raise self.error("must be the last operation in the parent block")


class HasParent(Op):
    """Stands directly inside one of the ops that `parents` names, or a subclass of one."""

    parents: ClassVar[tuple[str, ...]]

    @reads_parent
    def verify_structure(self) -> None:
        parent = self.parent
        if parent is None or not (parent.name in self.parents or set(self.parents) & set(names_of(type(parent)))):
            choice = "to be one of " * (len(self.parents) > 1)
            raise self.error(f"expects parent op {choice}'{', '.join(self.parents)}'")


class IsolatedFromAbove(Op):
    """Its regions use no value from outside."""


class Wrapper(Op):
    """Its region takes no helper ops. What an op in there needs is built in front of the wrapper."""


class Masking(Wrapper):
    """Changes what the one op inside it computes. That op equals none outside, and no other may join it."""


class GraphRegions(Op):
    """In its regions, a use may come before the definition."""


class NoTerminator(Op):
    """Its blocks need no terminator."""


class AffineScope(Op):
    """Values defined at the top level of its regions are valid affine symbols."""


class AllocationScope(Op):
    """Stack allocations made inside end with it."""


class Commutative(Op):
    """The order of its operands does not matter."""


class SingleBlock(Op):
    """Each region has at most one block, which ends in the `implicit_terminator` if there is one."""

    def verify_structure(self) -> None:
        for index, region in enumerate(self.regions):
            if len(region.blocks) > 1:
                raise self.error(f"expects region #{index} to have 0 or 1 blocks")
            if region.blocks and region.entry.first is None and not isinstance(self, NoTerminator):
                raise self.error("expects a non-empty block")

    def verify_regions(self) -> None:
        wanted = self.implicit_terminator
        for region in self.regions:
            if wanted and region.blocks and not isinstance(last := region.entry.terminator, wanted):
                raise self.error(f"expects regions to end with '{wanted.name}', found '{last.name}'").note(
                    f"in custom textual format, the absence of terminator implies '{wanted.name}'",
                    self.loc.span,
                )


class NoRegionArguments(Op):
    def verify_structure(self) -> None:
        for index, region in enumerate(self.regions):
            if region.blocks and region.entry.args:
                which = f"region #{index}" if len(self.regions) > 1 else "region"
                raise self.error(f"{which} should have no arguments")


class ConstantLike(Op):
    """Has no operands, and one result that is always `constant`."""

    @property
    def constant(self) -> Attribute:
        return self.attrs["value"]


class SameOperandsAndResultShape(Op):
    def verify(self) -> None:
        if not compatible_shapes(self.operand_types + self.result_types):
            raise self.error("requires the same shape for all operands and results")


def ensure_terminator(region: Region, terminator: type[Op], loc: Location) -> None:
    """Give `region` a block, and end it with an empty `terminator` unless it has one of any kind."""
    block = region.blocks[-1] if region.blocks else region.add(Block())
    if not isinstance(block.last, Terminator):
        block.insert(terminator.create(attrs=dict(terminator.definition.defaults), loc=loc))


def may_be_terminator(op: Operation) -> bool:
    return isinstance(op, (Terminator, UnregisteredOp))


def constant_of(value: Value) -> Attribute | None:
    """The attribute that `value` always equals, if a constant op defines it."""
    return value.op.constant if isinstance(value.op, ConstantLike) else None
