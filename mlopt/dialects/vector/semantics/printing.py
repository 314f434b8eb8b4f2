"""`vector.print`."""

from mlopt.dialects.vector.ops import PrintOp
from mlopt.interp import Machine, semantics
from mlopt.interp.printing import spell_number, spell_vector
from mlopt.interp.runner_library import PUNCTUATION
from mlopt.ir import INDEX, VectorType, element_type


@semantics
def print_(op: PrintOp, run: Machine) -> None:
    if op.string_literal is not None:
        run.output(op.string_literal)
        return
    text = ""
    if op.source:
        array = run.array(op.source, "a print")
        numbers = run.numbers(op.source.type)
        if element_type(op.source.type) is INDEX or numbers.width == 1:
            array = numbers.unsigned(array)
        text = spell_vector(array) if isinstance(op.source.type, VectorType) else spell_number(array[()])
    run.output(text + PUNCTUATION.get(op.punctuation, ""))
