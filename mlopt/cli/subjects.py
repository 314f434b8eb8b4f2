"""`--mlir-print-op-on-diagnostic`."""

from mlopt.diagnostics import Diagnostic
from mlopt.interfaces import IsolatedFromAbove
from mlopt.ir import Operation
from mlopt.syntax import PrintOptions, print_op


def with_current_op(diagnostic: Diagnostic, root: Operation) -> Diagnostic:
    """Adds a note that shows the op. It is found by its place, which several ops may share once passes have run."""
    there = [op for op in root.walk() if diagnostic.span and op.loc.span == diagnostic.span]
    if not there:
        return diagnostic
    op = next((op for op in there if f"'{op.name}'" in diagnostic.message), there[-1])
    options = PrintOptions(generic=True, local_scope=True, max_elements=16)
    text = print_op(op, options, op.enclosing(IsolatedFromAbove))
    gap = "\n" * ("\n" in text)
    note = Diagnostic("note", f"see current operation: {gap}{text}", diagnostic.span)
    return diagnostic._replace(notes=(note, *diagnostic.notes))
