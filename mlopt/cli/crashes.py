"""Describes a fault in mlopt itself, or in a plug-in."""

from pathlib import Path
from traceback import extract_tb, format_exception, walk_tb

from mlopt.diagnostics import Diagnostic
from mlopt.ir import Operation, StringAttr
from mlopt.passes.manager import PassCrashError

_FRAMES_SHOWN = 3


def describe_crash(error: BaseException, plugin: str | None, with_traceback: bool) -> Diagnostic:
    where, function = "", None
    if isinstance(error, PassCrashError) and error.__cause__:
        where, root, error = f" in pass '{error.step.flag}'", error.op, error.__cause__
        function = _function_around(root) or _function_at_hand(error)
    if function and isinstance(name := function.attrs.get("sym_name"), StringAttr):
        where += f" on function @{name.value}"
    if with_traceback:
        trail = "".join(format_exception(error))
    else:
        frames = reversed(extract_tb(error.__traceback__)[-_FRAMES_SHOWN:])
        places = ", from ".join(f"{'/'.join(Path(f.filename).parts[-2:])}:{f.lineno}" for f in frames)
        trail = f"raised at {places}; --mlir-print-stacktrace-on-diagnostic shows the rest"
    culprit = "the plug-in" if plugin else "mlopt"
    advice = f"this is a fault in {culprit}; please report it with the input"
    hints = Diagnostic("note", trail), Diagnostic("note", advice)
    what = f"plug-in '{plugin}' failed" if plugin else "internal error"
    message = f"{what}{where}: {type(error).__name__}: {error}"
    return Diagnostic("error", message, function.loc.span if function else None, hints=hints)


def _function_around(op: Operation) -> Operation | None:
    return next((outer for outer in (op, *op.ancestors()) if outer.name == "func.func"), None)


def _function_at_hand(error: BaseException) -> Operation | None:
    """A pass on a module does not say where it is, but the ops in its innermost frames do."""
    for frame, _ in reversed(list(walk_tb(error.__traceback__))):
        for value in frame.f_locals.values():
            # An op whose constructor failed has no `block` yet.
            if isinstance(value, Operation) and hasattr(value, "block") and (function := _function_around(value)):
                return function
    return None
