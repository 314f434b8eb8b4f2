"""What is known of the integers and shapes of one function, and how a dialect's `formulas` facet adds to it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

from mlopt.analysis.symbolic.formulas import UNKNOWN, Applied, Atom, Formula, constant
from mlopt.analysis.symbolic.operators import ONE, ZERO, Substitution, counter, positive
from mlopt.interfaces import Mixed, constant_int
from mlopt.ir import DYNAMIC, I1, INDEX, IntegerType, MemRefType, RankedTensorType, Type, Value
from mlopt.ods import RuleTable, annotated_roots

Shape = Sequence[Formula]
Rule = Callable[[Any, "Facts"], Formula | Shape | None]
RuleT = TypeVar("RuleT", bound=Rule)

SIZE_RULES: RuleTable[Rule] = RuleTable("formulas")

_MAX_TERMS = 32
_MAX_DEGREE = 12
_MAX_DEPTH = 64
_MAX_EQUATIONS = 256
_SIZE_WIDTH = 32


def size_rule(rule: RuleT) -> RuleT:
    """For the ops that its first parameter is annotated with. It runs before the regions of the op are looked at.

    It returns the value of the first result if that is an integer, or its shape. It may `define` other values.
    """
    SIZE_RULES.add(annotated_roots(rule), rule)
    return rule


def is_tracked(type: Type) -> bool:
    """Whether a value of this type has anything to find out: it is an integer, or has a dynamic size."""
    if isinstance(type, RankedTensorType | MemRefType):
        return not type.has_static_shape
    return type is INDEX or isinstance(type, IntegerType)


class Facts:
    """Integers are signed, except that an `i1` is 0 or 1."""

    def __init__(self, index_width: int) -> None:
        self.defined: dict[Value, tuple[Formula, ...]] = {}
        """The shape of each value, or the value itself as the only item."""
        self.elements: dict[Value, list[Formula]] = {}
        """The present contents of those tensors and buffers of rank 1 that hold sizes."""
        self._index_width, self._counters = index_width, 0
        self._equations: dict[Atom, Formula] = {}
        self._rewrite = Substitution({})

    def integer(self, value: Mixed) -> Formula:
        return constant(value) if isinstance(value, int) else self.of(value)[0]

    def integers(self, values: Iterable[Mixed]) -> list[Formula]:
        return [self.integer(value) for value in values]

    def of(self, value: Value) -> Shape:
        """As in `defined`, in the light of the assertions so far. Empty if the rank is not known."""
        stated = self.stated(value)
        return [self._rewrite(it) for it in stated] if self._equations else stated

    def stated(self, value: Value) -> tuple[Formula, ...]:
        """As of its definition."""
        if (known := self.defined.get(value)) is not None:
            return known
        if isinstance(value.type, RankedTensorType | MemRefType):
            return tuple(UNKNOWN if size == DYNAMIC else constant(size) for size in value.type.shape)
        if not is_tracked(value.type):
            return ()
        return (UNKNOWN if (number := constant_int(value)) is None else constant(number),)

    def element(self, container: Value, indices: Sequence[Value]) -> Formula:
        elements = self.elements.get(container, ())
        index = self.integer(indices[0]).as_int if elements else None
        return elements[index] if index is not None and 0 <= index < len(elements) else UNKNOWN

    def define(self, value: Value, known: Formula | Shape) -> None:
        type = value.type
        known = [it if _is_small(it) else UNKNOWN for it in ([known] if isinstance(known, Formula) else known)]
        if isinstance(type, RankedTensorType | MemRefType):
            pairs = zip(type.shape, known or [UNKNOWN] * type.rank, strict=True)
            self.defined[value] = tuple(it if size == DYNAMIC else constant(size) for size, it in pairs)
        elif is_tracked(type):
            self.defined[value] = (known[0] if self._fits(known[0], type) else UNKNOWN,)

    def define_counter(self, value: Value, start: Formula, stop: Formula) -> None:
        """`value` differs from trip to trip, and lies in `range(start, stop)`."""
        self._counters += 1
        self.define(value, counter(start, stop - 1, constant(self._counters)))

    def assume(self, condition: Formula) -> None:
        """For an assertion that every later op of the function comes after."""
        for test in condition.factors if len(condition.terms) == 1 else ():
            for sides in _equations_from(test):
                if len(self._equations) < _MAX_EQUATIONS:
                    self._equate(*map(self._rewrite, sides))

    def _equate(self, a: Formula, b: Formula) -> None:
        """Keep the simpler side, or the one with the tighter bound."""
        a, b = sorted((a, b), key=lambda it: (it.depth, it.range.high, it.key))
        for kept, atom in ((a, b.as_atom), (b, a.as_atom)):
            if atom and atom not in kept.atoms():
                replace = Substitution({atom: kept})
                self._equations = {old: replace(new) for old, new in self._equations.items()} | {atom: kept}
                self._rewrite = Substitution(self._equations)
                return

    def _fits(self, formula: Formula, type: Type) -> bool:
        """Formulas do not wrap around. In a type that is wide enough for sizes, what fits modest ones is trusted."""
        width = type.width if isinstance(type, IntegerType) else self._index_width
        low, high = formula.typical_range if width >= _SIZE_WIDTH or type is INDEX else formula.range
        return 0 <= low <= high <= 1 if type is I1 else -(2 ** (width - 1)) <= low <= high < 2 ** (width - 1)


def _equations_from(test: Atom) -> Iterator[Sequence[Formula]]:
    """Pairs of formulas that are equal wherever `test` holds."""
    if isinstance(test, Applied) and test.operator == "equal":
        yield test.operands
    elif isinstance(test, Applied) and test.operator == "positive":
        (margin,) = test.operands
        yield Formula.of(test), ONE
        yield positive(ONE - margin), ZERO
        if margin.range.high == 1:  # No term has slack, as in torch-mlir's "at most one size is negative".
            for atoms, coefficient in margin.terms:
                if len(atoms) == 1:
                    low, high = atoms[0].range
                    yield Formula.of(atoms[0]), constant(int(high if coefficient > 0 else low))


def _is_small(formula: Formula) -> bool:
    """The limits keep the cost of each op constant."""
    is_short = len(formula.terms) <= _MAX_TERMS and all(len(atoms) <= _MAX_DEGREE for atoms, _ in formula.terms)
    return is_short and formula.depth <= _MAX_DEPTH
