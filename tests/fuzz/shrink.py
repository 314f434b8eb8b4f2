"""Makes a failing program smaller, one op at a time."""

from mlopt.diagnostics import Source
from mlopt.dialects.func.ops import FuncOp
from mlopt.interfaces import Terminator
from mlopt.ir import INDEX
from mlopt.syntax import parse_source, print_op


def shrink(text, still_fails, budget=600):
    """Keeps each edit after which `still_fails(text)`, and tries at most `budget` of them."""
    module, has_shrunk = parse_source(Source(text, "program.mlir")), True
    while has_shrunk:
        has_shrunk = False
        for position in range(len(module.walk()) - 1, 0, -1):
            ops = module.walk()
            for edit in _edits(ops[position]) if position < len(ops) else ():
                if (budget := budget - 1) < 0:
                    return text
                candidate = module.clone()
                edit(candidate.walk()[position])
                _sweep(candidate)
                if still_fails(smaller := print_op(candidate) + "\n"):
                    module, text, has_shrunk = candidate, smaller, True
                    break
    return text


def _edits(op):
    if isinstance(op, FuncOp):
        if op.sym_name != "main":
            return [lambda function: function.erase()]
        return [lambda function, n=n: _drop_result(function, n) for n in range(len(op.signature.results))]
    if op.name in ("arith.addi", "arith.cmpi") and op.lhs.type is INDEX:
        return []  # It counts the trips of a loop, which would never end without it.
    if isinstance(op, Terminator) or op.name == "tensor.parallel_insert_slice":
        return []
    return [_bypass] if all(_stand_in(op, result) for result in op.results if result.is_used) else []


def _stand_in(op, result):
    """Another value for a result: an operand, or else an argument of the function."""
    candidates = [*reversed(op.operands), *op.enclosing(FuncOp).body.entry.args]
    return next((value for value in candidates if value.type is result.type), None)


def _bypass(op):
    for result in op.results:
        result.replace_all_uses_with(_stand_in(op, result))
    op.erase()


def _drop_result(function, position):
    for op in function.returns:
        op.splice_operands(position, position + 1, [])
    function.function_type = function.signature.replace(results=function.returns[0].operand_types)


def _sweep(module):
    """Unused constants are never the cause, and would each cost a try."""
    for op in module.walk():
        if op.name == "arith.constant" and not op.is_used:
            op.erase()
