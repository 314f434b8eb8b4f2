"""Checks that verifying only what a pass changed finds all that verifying everything would."""

from contextlib import contextmanager

from mlopt.diagnostics import DiagnosticError
from mlopt.ir.changes import CLOCK
from mlopt.verifier import signature, verify


def _state(op):
    """What a change to the op itself may alter."""
    blocks = [[(block, [arg.type for arg in block.args], *block) for block in region.blocks] for region in op.regions]
    return signature(op), op.operands, op.successors, blocks


@contextmanager
def verifying_in_full(step, root, context):
    """An instrument. Passes seldom leave invalid IR, so it also asks that each changed op is marked."""
    before, start = {op: _state(op) for op in root.walk()}, CLOCK.tick()
    yield
    for op in root.walk():
        if op.has_changed_since(start):
            assert op is root or op.parent.has_changed_since(start), f"--{step.flag} left {op.parent} unmarked"
        else:
            assert _state(op) == before.get(op), f"--{step.flag} changed {op} without marking it"
    try:
        verify(root)
    except DiagnosticError as error:
        raise AssertionError(f"only a full verification finds this after --{step.flag}: {error}") from None
