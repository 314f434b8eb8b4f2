"""The parser and the printer."""

from mlopt.syntax.op_state import Argument, OpState
from mlopt.syntax.parser import parse_source
from mlopt.syntax.print_options import PrintOptions
from mlopt.syntax.printer import Printer, print_op, print_pieces
from mlopt.syntax.read_affine import AffineSyntax
from mlopt.syntax.terminals import BlockRef, Number, ValueRef

__all__ = [
    "AffineSyntax",
    "Argument",
    "BlockRef",
    "Number",
    "OpState",
    "PrintOptions",
    "Printer",
    "ValueRef",
    "parse_source",
    "print_op",
    "print_pieces",
]
