"""Writes the analysis into the IR as attributes, for `test-analysis-only`."""

from itertools import count

from mlopt.bufferization.analysis.hazards import Conflict, ReadOnly
from mlopt.bufferization.analysis.in_place import Analysis
from mlopt.bufferization.one_shot import analyse
from mlopt.dialects.func.ops import FuncOp
from mlopt.interfaces.bufferization.accesses import FunctionSummary
from mlopt.interfaces.bufferization.model import Context
from mlopt.interfaces.bufferization.options import Options
from mlopt.interfaces.bufferization.tensors import is_tensor, owner_of, tensor_uses, tensors_defined_by
from mlopt.ir import (
    UNIT,
    ArrayAttr,
    IntegerAttr,
    Operation,
    StringAttr,
    TensorLikeType,
    Value,
)
from mlopt.syntax import PrintOptions
from mlopt.syntax.naming import Names


def annotate(root: Operation, options: Options, conflicts: bool, alias_sets: bool) -> None:
    context, labels = Context(options), ConflictLabels()
    for scope, analysis in list(analyse(root, context)):
        if analysis is None:
            continue
        annotate_decisions(scope, analysis)
        if conflicts:
            labels.annotate(analysis)
        if alias_sets:
            annotate_alias_sets(scope, analysis)
        if isinstance(scope, FuncOp) and scope in context.summaries and scope not in context.recursive:
            annotate_function(scope, context.summaries[scope], analysis)
    for op in root.walk():
        op.mark_changed()


def annotate_decisions(root: Operation, analysis: Analysis) -> None:
    for op in filter(tensor_uses, root.walk()):
        words = (str(use not in analysis.copies).lower() if is_tensor(use.value) else "none" for use in op.operand_uses)
        op.attrs["__inplace_operands_attr__"] = ArrayAttr(tuple(map(StringAttr, words)))


def annotate_alias_sets(root: Operation, analysis: Analysis) -> None:
    names = Names(root, PrintOptions()).values

    def alias_sets(values: list[Value]) -> ArrayAttr:
        sets = (analysis.aliases_of(value) for value in values if is_tensor(value))
        return ArrayAttr(tuple(ArrayAttr(tuple(StringAttr(names[alias]) for alias in each)) for each in sets))

    for op in root.walk():
        defined = tensors_defined_by(op)
        if any(value.op for value in defined):
            op.attrs["__opresult_alias_set_attr__"] = alias_sets(list(op.results))
        if not all(value.op for value in defined):
            regions = (tuple(alias_sets(list(block.args)) for block in region.blocks) for region in op.regions)
            op.attrs["__bbarg_alias_set_attr__"] = ArrayAttr(tuple(map(ArrayAttr, regions)))


class ConflictLabels:
    """Labels the ops behind each copy. The numbers run on from one function to the next."""

    def __init__(self) -> None:
        self._conflicts, self._read_only = count(), count()

    def annotate(self, analysis: Analysis) -> None:
        for reason in analysis.copies.values():
            if isinstance(reason, Conflict):
                label = f"C_{next(self._conflicts)}"
                reason.write.op.attrs[f"{label}[CONFL-WRITE: {reason.write.index}]"] = UNIT
                reason.read.op.attrs[f"{label}[READ: {reason.read.index}]"] = UNIT
                _label_value(reason.definition, f"{label}[DEF")
            elif isinstance(reason, ReadOnly):
                _label_value(reason.value, f"W_{next(self._read_only)}[NOT-WRITABLE")


def _label_value(value: Value, prefix: str) -> None:
    owner_of(value).attrs[f"{prefix}: {'result' if value.op else 'bbArg'} {value.index}]"] = UNIT


def annotate_function(function: FuncOp, summary: FunctionSummary, analysis: Analysis) -> None:
    accesses = {}
    for index, type in enumerate(function.signature.inputs):
        if isinstance(type, TensorLikeType):
            words = ["read"] * (index in summary.reads) + ["write"] * (index in summary.writes)
            accesses[index] = StringAttr("-".join(words) or "none")
    function.set_argument_attrs("bufferization.access", accesses)
    for op in function.returns:
        args = list(filter(is_tensor, function.body.entry.args))
        positions = [next((a.index for a in args if analysis.are_equivalent(value, a)), -1) for value in op.values]
        if max(positions, default=-1) >= 0:
            op.attrs["__equivalent_func_args__"] = ArrayAttr(tuple(map(IntegerAttr, positions)))
