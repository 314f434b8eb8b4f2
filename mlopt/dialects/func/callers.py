"""Who depends on a function's signature. A pass may change it only if it can update them all."""

from collections import defaultdict

from mlopt.analysis.symbol_uses import named_symbols
from mlopt.dialects.func.ops import CallOp, FuncOp
from mlopt.interfaces import Symbols
from mlopt.ir import Operation, TensorType
from mlopt.ods import UnregisteredOp


class Callers:
    """The ops under `root` that name each function, as they were on construction."""

    def __init__(self, root: Operation) -> None:
        self.calls: defaultdict[Operation, list[CallOp]] = defaultdict(list)
        self.others: defaultdict[Operation, list[Operation]] = defaultdict(list)
        """Those that take its address, or that name it to an end which is not known."""
        symbols = Symbols()
        for op in root.walk():
            callee = symbols.lookup(op, op.callee) if isinstance(op, CallOp) else None
            for symbol in named_symbols(op, symbols):
                if isinstance(op, CallOp) and symbol is callee:
                    self.calls[symbol].append(op)
                    callee = None
                else:
                    self.others[symbol].append(op)

    def are_all_calls(self, function: Operation) -> bool:
        return not self.others.get(function)

    def exist(self, function: Operation) -> bool:
        return bool(self.calls.get(function) or self.others.get(function))

    def tensor_boundaries(self) -> set[Operation]:
        """Each function that an unknown op on tensors names, with its returns and calls. That op passes no buffers."""
        kept: set[Operation] = set()
        for function, users in self.others.items():
            if isinstance(function, FuncOp) and any(map(_is_unknown_on_tensors, users)):
                kept.update([function, *function.returns, *self.calls[function]])
        return kept


def _is_unknown_on_tensors(op: Operation) -> bool:
    return isinstance(op, UnregisteredOp) and any(isinstance(t, TensorType) for t in op.operand_types + op.result_types)
