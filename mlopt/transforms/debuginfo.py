"""Forgetting where ops come from."""

from mlopt.ir import Location, Operation
from mlopt.ir.location_attrs import UnknownLoc


def strip_locations(root: Operation) -> None:
    """Every location prints as unknown. Errors still point into the input."""
    for op in root.walk():
        op.loc = _stripped(op.loc)
        for region in op.regions:
            for block in region.blocks:
                for arg in block.args:
                    arg.loc = _stripped(arg.loc)


def _stripped(loc: Location) -> Location:
    stripped = Location(loc.source, loc.offset)
    stripped.written = UnknownLoc()
    return stripped
