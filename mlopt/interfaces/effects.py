"""What ops do to memory. An op that says nothing may do anything."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from mlopt.interfaces.symbols import Symbol
from mlopt.interfaces.traits import Terminator
from mlopt.ir import Operation, Value
from mlopt.ods import Op

EffectKind = Literal["allocate", "free", "read", "write"]


class Effect(NamedTuple):
    """An effect on the memory of `value`, or on unknown memory if that is None."""

    kind: EffectKind
    value: Value | None = None
    on_stack: bool = False


class HasEffects(Op):
    """Its effects are known."""

    def effects(self) -> Iterable[Effect]:
        raise NotImplementedError

    @property
    def is_speculatable(self) -> bool:
        """Whether it can run where it would not have: it neither traps nor runs forever."""
        return False


class NoEffects(HasEffects):
    """Touches no memory, but may have undefined behaviour."""

    def effects(self) -> Iterable[Effect]:
        return ()


class Pure(NoEffects):
    @property
    def is_speculatable(self) -> bool:
        return True


class RecursiveEffects(Pure):
    """Has the effects of the ops inside it, and is speculatable if they are."""


def effects_of(op: Operation) -> list[Effect] | None:
    """All effects of `op` and of what it runs, or None if some are unknown."""
    found: list[Effect] = []
    pending = [op]
    while pending:
        current = pending.pop()
        if not isinstance(current, HasEffects):
            return None
        found += current.effects()
        if isinstance(current, RecursiveEffects):
            pending += [nested for region in current.regions for nested in region.ops()]
    return found


def is_effect_free(op: Operation) -> bool:
    if isinstance(op, NoEffects) and not op.regions:
        return True
    return effects_of(op) == []


def is_speculatable(op: Operation) -> bool:
    ops = op.walk() if isinstance(op, RecursiveEffects) else [op]
    return all(isinstance(nested, HasEffects) and nested.is_speculatable for nested in ops)


def is_pure(op: Operation) -> bool:
    return is_effect_free(op) and is_speculatable(op)


def is_removable(op: Operation) -> bool:
    """Whether `op` could go if its results were unused: it only reads, or allocates those results."""
    if isinstance(op, Terminator | Symbol):
        return False
    if isinstance(op, NoEffects) and not op.regions:
        return True
    effects = effects_of(op)
    if effects is None:
        return False
    allocated = {effect.value for effect in effects if effect.kind == "allocate"}
    return all(
        effect.kind in ("read", "allocate") or (effect.value in allocated and effect.value in op.results)
        for effect in effects
    )


def is_dead(op: Operation) -> bool:
    return not op.is_used and is_removable(op)
