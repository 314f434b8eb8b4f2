"""From what exporters print to the dialects that are bufferized. Each lowering loads only if its ops are met."""

from collections import Counter
from dataclasses import dataclass
from functools import cache
from typing import Annotated

from mlopt.interfaces import CallLike, FunctionLike, SymbolTable
from mlopt.ir import Operation
from mlopt.passes.base import Help, Pass, PassContext

_Donation = Annotated[bool, Help("let a public function update any of its arguments in place")]

_MAX_COPIED_OPS = 1000
"""A function of more ops than this is inlined only if it has one caller."""


@dataclass(frozen=True, kw_only=True)
class StablehloLegalizeToLinalg(Pass):
    """Lower StableHLO and chlo's functions to linalg, tensor, scf and arith."""

    donate_arguments: _Donation = False

    def run(self, op: Operation, context: PassContext) -> None:
        _legalize_stablehlo(op, self.donate_arguments, inline=False)


@dataclass(frozen=True, kw_only=True)
class LowerFrontEnds(Pass):
    """Lower tm_tensor, and StableHLO after inlining its small private functions. Without them, do nothing."""

    donate_arguments: _Donation = False

    def run(self, op: Operation, context: PassContext) -> None:
        _legalize_stablehlo(op, self.donate_arguments, inline=True)
        if legalize_tm_tensor(op) and not self.donate_arguments:
            _protect_arguments(op)


def legalize_tm_tensor(root: Operation) -> bool:
    """Returns whether there was any to lower."""
    if found := [op for op in root.walk_postorder() if op.name.startswith("tm_tensor.")]:
        from mlopt.convert.tm_tensor import lower_tm_tensor

        lower_tm_tensor(found)
    return bool(found)


def _is_stablehlo(op: Operation) -> bool:
    """chlo's op on shapes is from mlir-hlo's time, and is bufferized as it is."""
    return op.name.startswith(("stablehlo.", "chlo.", "sdy.")) and op.name != "chlo.minimum_broadcast_shapes"


def _legalize_stablehlo(root: Operation, donate_arguments: bool, inline: bool) -> None:
    if not any(map(_is_stablehlo, root.walk())):
        return
    from mlopt.convert.stablehlo import lower_stablehlo, prepare_stablehlo
    from mlopt.transforms.symbol_dce import erase_dead_symbols

    prepare_stablehlo(root)
    if inline:
        _inline_small_functions(root)
    lower_stablehlo(root)
    if inline and isinstance(root, SymbolTable):
        erase_dead_symbols(root)  # Those that only a custom call named.
    if not donate_arguments:
        _protect_arguments(root)


def _protect_arguments(root: Operation) -> None:
    """An exported function leaves its arguments as they were, whatever its ops name as their destinations."""
    from mlopt.convert.stablehlo import protect_arguments

    for function in root.find_all(FunctionLike):
        if function.visibility == "public" and not function.is_declaration:
            protect_arguments(function)


def _inline_small_functions(root: Operation) -> None:
    """JAX wraps `where`, `relu` and each loop's body in a function, whose results would each need a buffer."""
    from mlopt.transforms.inline import InlinePolicy, inline_calls

    callers = Counter(call.callee_name for call in root.find_all(CallLike))

    @cache
    def is_small(callee: FunctionLike) -> bool:
        return len(callee.walk()) <= _MAX_COPIED_OPS

    def accepts(call: CallLike, callee: FunctionLike) -> bool:
        return callee.visibility == "private" and (callers[call.callee_name] == 1 or is_small(callee))

    inline_calls(root, InlinePolicy(accepts=accepts))
