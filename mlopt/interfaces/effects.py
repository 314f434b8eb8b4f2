"""What ops do to memory. An op that says nothing may do anything."""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple, get_args

from mlopt.interfaces.symbols import Symbol
from mlopt.interfaces.traits import Terminator
from mlopt.ir import Operation, Value
from mlopt.ods import Op

EffectKind = Literal["allocate", "free", "read", "write"]
_ALL_KINDS = frozenset[EffectKind](get_args(EffectKind))
_HARMLESS_KINDS = frozenset[EffectKind](("allocate", "read"))
_NO_KINDS = frozenset[EffectKind]()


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


class Unspeculatable(RecursiveEffects):
    """Has the effects of the ops inside it, and stays where it is even if they could move."""

    @property
    def is_speculatable(self) -> bool:
        return False


class MayFree(Op):
    """Frees buffers under a condition, which no `Effect` can say."""

    @property
    def maybe_freed(self) -> list[Value]:
        raise NotImplementedError


class CapturesBuffers(Op):
    """Depends on the address of its buffer operands, or leaves a way to reach their memory that is no alias."""


def _each_effect(op: Operation) -> Iterator[Effect | None]:
    """None stands for an op whose effects are unknown. Lazy, so that a query can stop early in a long body."""
    pending = [iter((op,))]
    while pending:
        current = next(pending[-1], None)
        if current is None:
            pending.pop()
        elif not isinstance(current, HasEffects):
            yield None
        else:
            yield from current.effects()
            if isinstance(current, RecursiveEffects):
                pending += [reversed(block) for region in current.regions for block in region.blocks]


def _effects_inside(op: Operation) -> Iterator[Effect | None]:
    """Like `_each_effect` without the op's own, and outer ops first, so that a query can stop early in a deep nest."""
    holders = [op]
    for holder in holders:
        for block in [block for region in holder.regions for block in region.blocks]:
            for nested in reversed(block):
                yield from nested.effects() if isinstance(nested, HasEffects) else [None]
                if isinstance(nested, RecursiveEffects):
                    holders.append(nested)


def effects_of(op: Operation) -> list[Effect] | None:
    """All effects of `op` and of what it runs, or None if some are unknown."""
    found: list[Effect] = []
    for effect in _each_effect(op):
        if effect is None:
            return None
        found.append(effect)
    return found


def is_effect_free(op: Operation) -> bool:
    if isinstance(op, NoEffects) and not op.regions:
        return True
    return not any(True for _ in _each_effect(op))


def is_speculatable(op: Operation) -> bool:
    ops = op.walk() if isinstance(op, RecursiveEffects) else [op]
    return all(isinstance(nested, HasEffects) and nested.is_speculatable for nested in ops)


def is_pure(op: Operation) -> bool:
    return is_effect_free(op) and is_speculatable(op)


def is_removable(op: Operation) -> bool:
    """Whether `op` could go if its results were unused: it only reads, or allocates those results."""
    if not _is_removable_itself(op):
        return False
    if not op.regions or not isinstance(op, RecursiveEffects):
        return True
    return all(effect is not None and effect.kind in _HARMLESS_KINDS for effect in _effects_inside(op))


def _is_removable_itself(op: Operation) -> bool:
    if isinstance(op, (Terminator, Symbol)) or not isinstance(op, HasEffects):
        return False
    if isinstance(op, NoEffects) and not op.regions:
        return True
    allocated, changed = set(), set()
    for effect in op.effects():
        if effect.kind == "allocate":
            allocated.add(effect.value)
        elif effect.kind != "read":
            if effect.value not in op.results:
                return False
            changed.add(effect.value)
    return changed <= allocated


def is_dead(op: Operation) -> bool:
    return not op.is_used and is_removable(op)


class NestedEffects:
    """For asking about every op of a nest, which looks into each region only once. Valid while no effect changes."""

    def __init__(self) -> None:
        self._inside: dict[Operation, frozenset[EffectKind]] = {}

    def kinds(self, op: Operation) -> frozenset[EffectKind]:
        """Those of the effects of `op` and of what it runs. An op that says nothing has all."""
        if not isinstance(op, HasEffects):
            return _ALL_KINDS
        if isinstance(op, NoEffects) and not op.regions:
            return _NO_KINDS
        kinds = self._kinds_inside(op)
        for effect in op.effects():
            if effect.kind not in kinds:
                kinds |= {effect.kind}
        return kinds

    def is_removable(self, op: Operation) -> bool:
        return _is_removable_itself(op) and (not op.regions or self._kinds_inside(op) <= _HARMLESS_KINDS)

    def _kinds_inside(self, op: Operation) -> frozenset[EffectKind]:
        if not op.regions or not isinstance(op, RecursiveEffects):
            return _NO_KINDS
        if op not in self._inside:
            kinds = _NO_KINDS
            for region in op.regions:
                for block in region.blocks:
                    for nested in block:
                        if nested.regions or not isinstance(nested, NoEffects):
                            kinds |= self.kinds(nested)
            self._inside[op] = kinds
        return self._inside[op]
