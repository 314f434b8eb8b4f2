"""Shapes and sizes as formulas in a function's arguments, for tensors and memrefs alike."""

from mlopt.analysis.symbolic.bounds import bound_of, has_bounds, parameters_of, set_bound
from mlopt.analysis.symbolic.extremes import largest, value_at, without_counters
from mlopt.analysis.symbolic.facts import Facts, size_rule
from mlopt.analysis.symbolic.formulas import UNKNOWN, Formula, Parameter, constant
from mlopt.analysis.symbolic.shapes import SymbolicSizes

__all__ = [
    "UNKNOWN",
    "Facts",
    "Formula",
    "Parameter",
    "SymbolicSizes",
    "bound_of",
    "constant",
    "has_bounds",
    "largest",
    "parameters_of",
    "set_bound",
    "size_rule",
    "value_at",
    "without_counters",
]
