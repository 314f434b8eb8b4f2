"""The actions of `grammar/affine.lark`."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from mlopt.ir import AffineConstant, AffineDim, AffineExpr, AffineMap, AffineSymbol
from mlopt.ir.affine_expr import combine
from mlopt.syntax.lexer import INTEGER, TYPE_WORD, VALUE, WORD, Scanner, Token, terminal
from mlopt.syntax.reader import Phrase, Reader
from mlopt.syntax.terminals import ValueRef

MAX_OPERATORS = 1000
"""An expression is a tree as deep as it is long, and is walked by recursion."""

AFFINE = Phrase("affine")


class Variable(NamedTuple):
    """A bare identifier or an SSA value in an expression."""

    ref: ValueRef
    is_symbol: bool = False


class AffineSyntax(NamedTuple):
    """An expression whose variables have no positions yet, in postfix order."""

    steps: list[AffineExpr | Variable | str]
    offset: int

    def build(self, scanner: Scanner, resolve: Callable[[Variable], AffineExpr]) -> AffineExpr:
        stack: list[AffineExpr] = []
        for step in self.steps:
            if isinstance(step, str):
                rhs = stack.pop()
                stack[-1] = self._apply(scanner, step, stack[-1], rhs)
            else:
                stack.append(resolve(step) if isinstance(step, Variable) else step)
        return stack[0]

    def _apply(self, scanner: Scanner, operator: Any, lhs: AffineExpr, rhs: AffineExpr) -> AffineExpr:
        if operator == "*" and not (lhs.is_symbolic or rhs.is_symbolic):
            culprit = "at least one of the multiply operands"
        elif operator in ("floordiv", "ceildiv", "mod") and not rhs.is_symbolic:
            culprit = f"right operand of {operator}"
        else:
            return lhs - rhs if operator == "-" else combine(operator, lhs, rhs)
        raise scanner.error(f"non-affine expression: {culprit} has to be either a constant or symbolic", self.offset)


def map_of_values(scanner: Scanner, exprs: Iterable[AffineSyntax]) -> tuple[AffineMap, list[ValueRef]]:
    """The map for subscripts such as `[%i + symbol(%n)]`, and its operands: dimensions, then symbols."""
    dims: list[ValueRef] = []
    symbols: list[ValueRef] = []
    bound: dict[str, AffineExpr] = {}

    def resolve(variable: Variable) -> AffineExpr:
        ref = variable.ref
        if not ref.name.startswith("%"):
            raise scanner.error("use of undeclared identifier", ref.offset)
        if ref.name not in bound:
            bound[ref.name] = AffineSymbol(len(symbols)) if variable.is_symbol else AffineDim(len(dims))
            (symbols if variable.is_symbol else dims).append(ref)
        return bound[ref.name]

    results = tuple([expr.build(scanner, resolve) for expr in exprs])
    return AffineMap(len(dims), len(symbols), results), dims + symbols


def bind_names(reader: Reader, dims: Sequence[str], symbols: Sequence[str]) -> Callable[[Variable], AffineExpr]:
    """Resolves the identifiers that a map or set declares."""
    bound: dict[str, AffineExpr] = {}
    for names, kind in ((dims, AffineDim), (symbols, AffineSymbol)):
        for position, name in enumerate(names):
            if name in bound:
                raise reader.fault(f"redefinition of identifier '{name}'")
            bound[name] = kind(position)

    def resolve(variable: Variable) -> AffineExpr:
        name, offset = variable.ref.name, variable.ref.offset
        if name not in bound:
            raise reader.error(
                "unexpected ssa identifier" if name[0] == "%" else "use of undeclared identifier", offset
            )
        return bound[name]

    return resolve


Steps = list[AffineExpr | Variable | str]


@terminal("AFFINE_EXPR", (WORD, TYPE_WORD, VALUE, INTEGER, "(", "-"), "expected affine expression", rank=3)
def scan_affine_expr(reader: Reader, token: Token, context: Any) -> AffineSyntax:
    return AffineSyntax(reader.read(AFFINE, token), token.end())


@AFFINE.action
def constant(reader: Reader, value: int) -> Steps:
    return [AffineConstant(value)]


@AFFINE.action
def identifier(reader: Reader, name: str) -> Steps:
    return [Variable(ValueRef(name, reader.pos - len(name)))]


@AFFINE.action
def dimension(reader: Reader, ref: ValueRef) -> Steps:
    return [Variable(ref)]


@AFFINE.action
def symbol(reader: Reader, ref: ValueRef) -> Steps:
    return [Variable(ref, is_symbol=True)]


@AFFINE.action
def negation(reader: Reader, operand: Steps) -> Steps:
    return binary(reader, operand, "*", constant(reader, -1))


@AFFINE.action
def binary(reader: Reader, lhs: Steps, operator: str, rhs: Steps) -> Steps:
    lhs += [*rhs, operator]
    if len(lhs) // 2 > MAX_OPERATORS:
        raise reader.fault(f"an affine expression may have at most {MAX_OPERATORS} operators")
    return lhs
