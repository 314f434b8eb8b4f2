"""Ops that only another release has. Each is declared like one of ours, with its translation."""

from typing import Any

from mlopt.ir import UNKNOWN_LOCATION, Builder
from mlopt.ods import Op, invariants
from mlopt.syntax.op_state import OpState
from mlopt.syntax.versions.rows import Difference


class ForeignOp(Op):
    """Lives only until the parser has translated it. It is not registered, so its name may also be that of 22's op."""

    def __init_subclass__(cls, written: str | None = None) -> None:
        super().__init_subclass__(written, register=False)

    def translate(self, builder: Builder) -> Op:
        """The op that takes its place. `builder` adds any others that it needs."""
        raise NotImplementedError

    def upgraded(self, builder: Builder) -> Op:
        invariants.check_counts(self)
        invariants.check_attrs_and_types(self)
        op = self.translate(builder)
        if op is self:
            return op
        op.attrs.update(self.discardable_attrs)
        for nested in op.walk():
            if nested.loc is UNKNOWN_LOCATION:
                nested.loc = self.loc
        self.erase()
        return op

    @classmethod
    def parse_mixed_list(cls, state: OpState, dynamic: str, static: str, *items: Any) -> None:
        state.set_mixed(dynamic, static, items)


class ForeignNamedOp(ForeignOp):
    """Of linalg. Its generic form shows a payload, which the new op brings for itself."""

    def upgraded(self, builder: Builder) -> Op:
        self.regions = ()
        return super().upgraded(builder)


class Foreign(Difference):
    def __init__(self, release: int, form: type[ForeignOp], summary: str) -> None:
        super().__init__(release, form.name, summary)
        self.form = form


def member(base: type[ForeignOp], name: str) -> Any:
    """One of several ops that differ only in name."""
    return type(base.__name__, (base,), {"__module__": base.__module__}, written=name)
