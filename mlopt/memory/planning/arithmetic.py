"""Ops that compute formulas. They are defined for all values of the parameters, so they may run anywhere."""

from collections.abc import Callable, Hashable, Sequence
from functools import reduce

from mlopt.analysis.symbolic import Formula, Parameter
from mlopt.analysis.symbolic.formulas import Applied, Atom
from mlopt.dialects.arith import ops as arith
from mlopt.dialects.common.lookup import op_for
from mlopt.ir import INDEX, Builder, Value


class Calculator:
    """Builds each number once. `source` is the function's arguments, or gives the value of each parameter."""

    def __init__(self, builder: Builder, source: Sequence[Value] | Callable[[Parameter], Value]) -> None:
        self._builder, self._source = builder, source
        self._atoms: dict[Atom, Value] = {}
        self._built: dict[Hashable, Value] = {}

    def value(self, formula: Formula) -> Value:
        for atom in formula.atoms(skipped=self._atoms):
            assert isinstance(atom, Parameter | Applied)
            self._atoms[atom] = self._parameter(atom) if isinstance(atom, Parameter) else self._applied(atom)
        return self._polynomial(formula)

    def _parameter(self, parameter: Parameter) -> Value:
        if callable(self._source):
            return self._source(parameter)
        argument = self._source[parameter.argument]
        if parameter.dim is not None:
            return self._builder.value(op_for(argument.type, "dim")(source=argument, index=self._number(parameter.dim)))
        return (
            argument
            if argument.type is INDEX
            else self._builder.value(arith.IndexCastOp(source=argument, result=INDEX))
        )

    def _applied(self, atom: Applied) -> Value:
        operands = [self._polynomial(operand) for operand in atom.operands]
        match atom.operator:
            case "min" | "max":
                kind = arith.MinSIOp if atom.operator == "min" else arith.MaxSIOp
                return reduce(lambda a, b: self._binary(kind, a, b), operands)
            case "div" | "mod":
                return self._divide(atom, *operands)
            case "positive":
                return self._select(
                    self._compare("sgt", operands[0], self._number(0)), self._number(1), self._number(0)
                )
            case "equal":
                return self._select(self._compare("eq", *operands), self._number(1), self._number(0))
        assert atom.operator == "select"
        return self._select(self._compare("ne", operands[0], self._number(0)), *operands[1:])

    def _divide(self, atom: Applied, dividend: Value, divisor: Value) -> Value:
        if atom.operands[1].range.low < 1:
            divisor = self._binary(arith.MaxSIOp, divisor, self._number(1))
        if atom.operands[0].range.low >= 0:
            return self._binary(arith.DivUIOp if atom.operator == "div" else arith.RemUIOp, dividend, divisor)
        quotient = self._binary(arith.FloorDivSIOp, dividend, divisor)
        if atom.operator == "div":
            return quotient
        return self._binary(arith.SubIOp, dividend, self._binary(arith.MulIOp, quotient, divisor))

    def _polynomial(self, formula: Formula) -> Value:
        terms = []
        for monomial, coefficient in formula.terms:
            factors = [self._atoms[atom] for atom in monomial]
            if coefficient != 1 or not factors:
                factors.append(self._number(coefficient))
            terms.append(reduce(lambda a, b: self._binary(arith.MulIOp, a, b), factors))
        return reduce(lambda a, b: self._binary(arith.AddIOp, a, b), terms) if terms else self._number(0)

    def _number(self, number: int) -> Value:
        if number not in self._built:
            self._built[number] = arith.index_value(self._builder, number)
        return self._built[number]

    def _binary(self, kind: type[arith.IntegerBinaryOp], a: Value, b: Value) -> Value:
        if (kind, a, b) not in self._built:
            self._built[kind, a, b] = self._builder.value(kind(lhs=a, rhs=b))
        return self._built[kind, a, b]

    def _compare(self, predicate: str, a: Value, b: Value) -> Value:
        return self._builder.value(arith.CmpIOp(predicate=predicate, lhs=a, rhs=b))

    def _select(self, condition: Value, a: Value, b: Value) -> Value:
        return self._builder.value(arith.SelectOp(condition=condition, true_value=a, false_value=b))
