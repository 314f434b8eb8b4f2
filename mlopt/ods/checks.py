"""An op class's `verify` hooks, and how far each of them looks.

A hook sees the op's attributes, the types of its operands and results, its successors and what it holds, unless it
says that it reads more. The verifier repeats a hook only when something that it sees may differ.
"""

from collections.abc import Callable
from enum import IntEnum
from typing import Any, NamedTuple, TypeVar

from mlopt.ir import Operation
from mlopt.ods.op import Op

Hook = Callable[[Any], None]
HookT = TypeVar("HookT", bound=Hook)


class Reach(IntEnum):
    OP = 0
    PARENT = 1
    ANYWHERE = 2


_reaches: dict[Hook, Reach] = {}


def reads_parent(hook: HookT) -> HookT:
    """For a hook that also looks at the op's parent, or at the op's place in it."""
    _reaches[hook] = Reach.PARENT
    return hook


def reads_anywhere(hook: HookT) -> HookT:
    """For a hook that looks further, as at the ops that define the operands."""
    _reaches[hook] = Reach.ANYWHERE
    return hook


def reach_of(hook: Hook, op_class: type[Op]) -> Reach:
    """A plug-in need not say: every hook of its ops may look anywhere."""
    is_built_in = op_class.__module__.startswith("mlopt.") and hook.__module__.startswith("mlopt.")
    return _reaches.get(hook, Reach.OP) if is_built_in else Reach.ANYWHERE


class Hooks(NamedTuple):
    structural: list[Hook]
    on_entry: list[Hook]
    on_exit: list[Hook]


def hooks_by_reach(op_class: type[Operation]) -> list[Hooks | None]:
    """For each `Reach`, the hooks that look at least that far, if there are any."""
    if not issubclass(op_class, Op):
        return [None for _ in Reach]
    # The first of each name is `Op`'s own, which does nothing.
    groups = [op_class.definition.hooks(name)[1:] for name in ("verify_structure", "verify", "verify_regions")]
    found = [
        Hooks(*([hook for hook in group if reach_of(hook, op_class) >= least] for group in groups)) for least in Reach
    ]
    return [hooks if any(hooks) else None for hooks in found]
