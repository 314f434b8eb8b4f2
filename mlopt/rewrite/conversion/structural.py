"""Converting the ops that only pass values on: their types change, and nothing else does.

Each function declares which of its ops are legal, and returns the patterns that make the others so.
"""

from collections.abc import Container

from mlopt.interfaces import Branch, CallLike, FunctionLike, RegionTerminator
from mlopt.ir import Operation, TypeAttr, Use
from mlopt.rewrite.conversion.rewriter import ConversionPattern, ConversionRewriter
from mlopt.rewrite.conversion.target import ConversionTarget
from mlopt.rewrite.conversion.type_converter import TypeConverter


def convert_functions(
    target: ConversionTarget, converter: TypeConverter, kept: Container[Operation] = ()
) -> list[ConversionPattern]:
    """The signatures and blocks of functions, and with them calls, function values, returns and branches.

    The ops in `kept` stay as they are.
    """

    def is_legal_function(op: FunctionLike) -> bool:
        return op in kept or (converter.keeps([op.signature]) and converter.has_legal_blocks(op))

    def convert_function(op: FunctionLike, rewriter: ConversionRewriter) -> bool:
        op.attrs["function_type"] = TypeAttr(converter.convert(op.signature))
        op.mark_changed()
        rewriter.convert_blocks(op)
        return True

    def convert_user(op: Operation, rewriter: ConversionRewriter) -> bool:
        return (isinstance(op, CallLike) or op.name in users) and _convert_types(op, rewriter)

    users = "func.constant", "func.return"
    target.legal(FunctionLike, when=is_legal_function)
    target.legal(CallLike, *users, when=lambda op: op in kept or converter.is_legal(op))
    return [convert_function, convert_user, *_convert_branches(target)]


def convert_control_flow(target: ConversionTarget, converter: TypeConverter, *names: str) -> list[ConversionPattern]:
    """The region-holding ops of these names, with their terminators and the branches between their blocks."""

    def is_covered(op: Operation) -> bool:
        owner = op.parent if isinstance(op, RegionTerminator) else op
        return owner is not None and owner.name in names

    def is_legal(op: Operation) -> bool:
        return not is_covered(op) or (converter.is_legal(op) and converter.has_legal_blocks(op))

    def convert(op: Operation, rewriter: ConversionRewriter) -> bool:
        return is_covered(op) and _convert_types(op, rewriter)

    target.legal(*names, RegionTerminator, when=is_legal)
    return [convert, *_convert_branches(target)]


def _convert_types(op: Operation, rewriter: ConversionRewriter) -> bool:
    rewriter.convert_operands(op.operand_uses)
    rewriter.convert_definitions(reversed(op.results))
    rewriter.convert_blocks(op)
    return True


def _convert_branches(target: ConversionTarget) -> list[ConversionPattern]:
    """A branch follows its successors, which the op around them has converted by then."""

    def stale_uses(op: Branch) -> list[Use]:
        edges = (zip(op.successor_uses(at), block.args, strict=True) for at, block in enumerate(op.successors))
        return [use for edge in edges for use, arg in edge if use.value.type is not arg.type]

    def convert_branch(op: Branch, rewriter: ConversionRewriter) -> bool:
        rewriter.convert_operands(stale_uses(op))
        return True

    target.legal(Branch, when=lambda op: not stale_uses(op))
    return [convert_branch]
