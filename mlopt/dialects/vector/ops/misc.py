"""Printing, and vectors and sizes that come from nothing."""

from collections.abc import Sequence
from typing import Annotated

from mlopt.dialects.vector.ops.base import is_vector_element, vector_of
from mlopt.interfaces import Effect, HasEffects, Pure
from mlopt.ir import INDEX, IndexType, Type, VectorType
from mlopt.ir.strings import quote
from mlopt.ods import Attr, Constraint, OptionalAttr, OptionalOperand, Result, String, default, dialect_enum, optional
from mlopt.syntax import OpState, Printer

_PUNCTUATION = dialect_enum(
    "vector.punctuation", "::mlir::vector::PrintPunctuation", ("no_punctuation", "newline", "comma", "open", "close")
)
Punctuation = Annotated[str, _PUNCTUATION]
Printable = Annotated[Type, Constraint("", lambda type: isinstance(type, VectorType) or is_vector_element(type))]
Steps = Annotated[
    VectorType, vector_of("vector of index values of ranks 1", lambda t: (t.rank, t.element) == (1, INDEX))
]


class PrintOp(HasEffects, name="vector.print"):
    """Writes a value, a string or a punctuation mark to the standard output."""

    source: OptionalOperand[Printable] = optional()
    punctuation: Attr[Punctuation] = default("newline")
    string_literal: OptionalAttr[String] = optional(name="stringLiteral")
    syntax = "($source^ `:` type($source))? custom<clauses>($string_literal, $punctuation) attr-dict"

    def effects(self) -> Sequence[Effect]:
        return (Effect("write"),)

    @classmethod
    def parse_clauses(cls, state: OpState, string: str, punctuation: str, *clauses: Sequence[str]) -> None:
        assert _PUNCTUATION.spelling
        for keyword, *parts in clauses:
            if keyword == "str":
                state.set(string, parts[0])
                continue
            try:
                state.set(punctuation, _PUNCTUATION.spelling.read(parts[1]))
            except ValueError as error:
                raise state.error(str(error)) from None

    def print_clauses(self, printer: Printer, *fields: str) -> str:
        if self.string_literal is not None:
            return f"str {quote(self.string_literal)}"
        return "" if self.punctuation == "newline" else f"punctuation <{self.punctuation}>"

    def verify(self) -> None:
        if self.string_literal is not None and (self.source or self.punctuation != "newline"):
            raise self.error("failed to verify that `source` or `punctuation` are not set when printing strings")


class VectorScaleOp(Pure, name="vector.vscale"):
    """The factor by which scalable dimensions grow at run time."""

    res: Result[IndexType] = optional()
    syntax = "attr-dict"
    result_name = "vscale"


class StepOp(Pure, name="vector.step"):
    """The vector 0, 1, 2, ..."""

    result: Result[Steps]
    syntax = "attr-dict `:` type($result)"
