"""What a plug-in needs to make its ops run in the interpreter. This imports NumPy."""

from mlopt.interp import Buffer, Data, Fault, Machine, Runtime, computed, index_data, require_same_shape, semantics
from mlopt.interp.faults import spell_shape
from mlopt.interp.indexing import loop_range
from mlopt.interp.machine import grid_points
from mlopt.interp.reshaping import require_same_count

__all__ = [
    "Buffer", "Data", "Fault", "Machine", "Runtime", "computed", "grid_points", "index_data", "loop_range",
    "require_same_count", "require_same_shape", "semantics", "spell_shape",
]  # fmt: skip
