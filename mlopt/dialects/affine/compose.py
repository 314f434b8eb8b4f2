"""Composing a map with the ops that compute its operands, and building index arithmetic that is already folded."""

from collections.abc import Sequence
from itertools import islice

from mlopt.dialects.affine.applied import Applied, Inputs, is_affine, replace_in
from mlopt.dialects.affine.ops import AffineApplyOp, AffineDelinearizeIndexOp
from mlopt.interfaces import Mixed
from mlopt.ir import AffineBinary, AffineDim, AffineExpr, AffineMap, AffineSymbol, Builder, Value

MAX_COMPOSED_NODES = 200
"""A larger expression is not merged into its users, or a long chain would take quadratic time and space."""


def composed_apply(builder: Builder, map: AffineMap, operands: Sequence[Mixed]) -> Mixed:
    """The one result of `map`: a constant or an operand if it folds, and else a new `affine.apply`."""
    applied = compose(Applied.of_mixed(map, operands))
    if (constants := applied.constants) is not None:
        return constants[0]
    return applied.operand_of(applied.map.results[0]) or builder.value(AffineApplyOp.of(*applied))


def is_small(map: AffineMap) -> bool:
    nodes = (node for expr in map.results for node in expr.walk())
    return next(islice(nodes, MAX_COMPOSED_NODES, None), None) is None


def compose(applied: Applied) -> Applied:
    """Merge the `affine.apply` ops that feed the map into it, and simplify."""
    composition = _Composition(applied)
    while composition.step():
        pass
    return composition.inputs.apply(composition.results).canonical().simplified()


class _Composition:
    def __init__(self, applied: Applied) -> None:
        self.inputs = Inputs(applied.dims, applied.symbols)
        self.results: Sequence[AffineExpr] = applied.map.results
        self.absorbed: set[AffineExpr] = set()
        """The variables that no longer occur."""

    def variables(self) -> list[tuple[AffineExpr, Value]]:
        dims = [(AffineDim(position), value) for position, value in enumerate(self.inputs.dims)]
        symbols = [(AffineSymbol(position), value) for position, value in enumerate(self.inputs.symbols)]
        return [pair for pair in (*dims, *symbols) if pair[0] not in self.absorbed]

    def step(self) -> bool:
        for variable, value in self.variables():
            if isinstance(value.op, AffineApplyOp) and self.absorb(variable, value.op):
                return True
            if isinstance(value.op, AffineDelinearizeIndexOp) and self.undo_delinearize(value.op):
                return True
        return False

    def absorb(self, variable: AffineExpr, producer: AffineApplyOp) -> bool:
        if producer.result in producer.operands:
            return False  # In a graph region.
        if not is_small(producer.map) or len(self.absorbed) > MAX_COMPOSED_NODES:
            return False
        inputs = Inputs(self.inputs.dims, self.inputs.symbols)
        (replacement,) = inputs.adopt(Applied(producer.map, producer.operands).canonical())
        results = [replace_in(expr, {variable: replacement}) for expr in self.results]
        if variable.is_symbolic and not all(map(is_affine, results)):
            return False
        self.inputs, self.results = inputs, results
        self.absorbed.add(variable)
        return True

    def undo_delinearize(self, op: AffineDelinearizeIndexOp) -> bool:
        """A sum of all digits of an index, each times its stride -> that index"""
        digits = {value.index: variable for variable, value in self.variables() if value.op is op}
        if op.dynamic_basis or len(digits) < len(op.results):
            return False
        wanted, stride = set(), 1
        for index, size in reversed(list(enumerate(op.padded_basis))):
            wanted.add(digits[index] * stride)
            stride *= size if isinstance(size, int) else 1
        inputs = Inputs(self.inputs.dims, self.inputs.symbols)
        whole = inputs.add(op.linear_index, any(digit.is_symbolic for digit in digits.values()))
        replacements: dict[AffineExpr, AffineExpr] = {}
        for node in (node for expr in self.results for node in expr.walk()):
            if len(terms := addends(node)) > 1 and wanted <= set(terms):
                for term in wanted:
                    terms.remove(term)
                replacements[node] = sum(terms, whole)
        if replacements:
            self.inputs, self.results = inputs, [replace_in(expr, replacements) for expr in self.results]
        return bool(replacements)


def addends(expr: AffineExpr) -> list[AffineExpr]:
    """The terms of a sum that leans left, in order."""
    terms = []
    while isinstance(expr, AffineBinary) and expr.kind == "+":
        terms.append(expr.rhs)
        expr = expr.lhs
    return [expr, *reversed(terms)]
