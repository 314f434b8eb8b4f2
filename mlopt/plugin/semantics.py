"""What a plug-in needs to make its ops run in the interpreter. This imports NumPy."""

from mlopt.interp import Buffer, Data, Fault, Machine, computed, semantics

__all__ = ["Buffer", "Data", "Fault", "Machine", "computed", "semantics"]
