"""A checked interpreter. It is the oracle for the passes, so it shares no logic with them."""

from mlopt.interp.data import Data, bool_data, chosen, computed, index_data, joined
from mlopt.interp.entry import execute
from mlopt.interp.faults import Fault, Leak, OutOfSteps, Stop, Unrunnable, require_same_shape
from mlopt.interp.machine import Jump, Machine, Runtime, freeing, is_lanewise, lanewise, semantics
from mlopt.interp.memory import Buffer
from mlopt.interp.numbers import Array, Numbers, numbers_of

__all__ = [
    "Array", "Buffer", "Data", "Fault", "Jump", "Leak", "Machine", "Numbers", "OutOfSteps", "Runtime", "Stop",
    "Unrunnable", "bool_data", "chosen", "computed", "execute", "freeing",
    "index_data", "is_lanewise", "joined", "lanewise",
    "numbers_of", "require_same_shape", "semantics",
]  # fmt: skip
