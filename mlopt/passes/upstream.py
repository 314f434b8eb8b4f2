"""The error for a pass that MLIR has and mlopt lacks. `upstream.txt` holds the flags of all of mlir-opt 22's."""

import os
from collections.abc import Sequence

from mlopt.diagnostics import DiagnosticError
from mlopt.passes.table import has_pass


def refuse_if_upstream(flag: str, options: str, anchors: Sequence[str] = ()) -> None:
    """`anchors` are the ops that the pass is nested under in a `--pass-pipeline`, outermost first."""
    if has_pass(flag):
        return
    with open(os.path.join(os.path.dirname(__file__), "upstream.txt"), encoding="ascii") as names:
        if flag not in names.read().split():
            return
    from shlex import quote  # Start-up does not pay for an error.

    if anchors:
        element = f"{flag}{{{options}}}" if options else flag
        argument = f"--pass-pipeline={quote('('.join([*anchors, element]) + ')' * len(anchors))}"
    else:
        argument = f"--{flag}={quote(options)}" if options else f"--{flag}"
    raise DiagnosticError(f"'{flag}' is a pass of MLIR that mlopt does not have").hint(
        f"pipe through mlir-opt for it: mlopt ... | mlir-opt {argument} | mlopt ..."
    )
