"""A memref as C sees it: a pointer, and numbers that are known now or are the text of an expression."""

from collections.abc import Iterable, Sequence
from itertools import accumulate
from math import prod
from typing import NamedTuple

from mlopt.emit.numbers import Number

Term = int | str


def plus(*terms: Term) -> Term:
    known = sum(term for term in terms if isinstance(term, int))
    texts = [term for term in terms if isinstance(term, str)]
    return " + ".join([*texts, str(known)] if known else texts).replace("+ -", "- ") if texts else known


def times(*terms: Term) -> Term:
    known = prod(term for term in terms if isinstance(term, int))
    texts = [term for term in terms if isinstance(term, str)]
    if not texts or not known:
        return known
    if known == 1 and len(texts) == 1:
        return texts[0]
    return " * ".join([*map(grouped, texts), *[str(known)] * (known != 1)])


def grouped(term: Term) -> str:
    return f"({term})" if " + " in str(term) or " - " in str(term) else str(term)


def dot(indices: Iterable[Term], strides: Iterable[Term]) -> Term:
    return plus(*(times(index, stride) for index, stride in zip(indices, strides, strict=True)))


def row_major(sizes: Sequence[Term]) -> list[Term]:
    factors: list[Term] = [1, *reversed(sizes[1:])]
    return list(accumulate(factors, times))[::-1] if sizes else []


class Buffer(NamedTuple):
    pointer: str
    number: Number
    offset: Term
    sizes: Sequence[Term]
    strides: Sequence[Term]
    is_const: bool = False

    @staticmethod
    def dense(pointer: str, number: Number, sizes: Sequence[Term], is_const: bool = False) -> "Buffer":
        return Buffer(pointer, number, 0, sizes, row_major(sizes), is_const)

    @property
    def is_dense(self) -> bool:
        rows = zip(self.sizes, self.strides, row_major(self.sizes), strict=True)
        return all(size == 1 or stride == dense for size, stride, dense in rows)

    @property
    def start(self) -> str:
        """The address of the first element."""
        return self.pointer if self.offset == 0 else f"{self.pointer} + {grouped(self.offset)}"

    def writable(self) -> "Buffer":
        """For a variable or a parameter that other buffers are written through."""
        if not self.is_const:
            return self
        return self._replace(pointer=f"(({self.number.name} *){self.pointer})", is_const=False)

    def at(self, indices: Iterable[Term]) -> str:
        return f"{self.pointer}[{plus(self.offset, dot(indices, self.strides))}]"


def loaded(element: str, number: Number) -> str:
    """The spare bits of an integer in memory may hold anything."""
    if not (number.is_integer and number.has_spare_bits):
        return element
    return f"{element} != 0" if number.width == 1 else number.wrap(element)
