"""Gives offsets to blocks of memory, so that two that are live at the same time share no byte. Knows no IR."""

from mlopt.packing.problem import Item, Peak, extent, peak_of
from mlopt.packing.solver import Effort, most_extent, pack
from mlopt.packing.validator import find_fault

__all__ = ["Effort", "Item", "Peak", "extent", "find_fault", "most_extent", "pack", "peak_of"]
