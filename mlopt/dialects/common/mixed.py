"""Lists of indices that are partly static, such as `[%i, 4]`."""

from collections.abc import Callable, Sequence

from mlopt.interfaces import Mixed, constant_int, join_mixed
from mlopt.ir import DYNAMIC, Value
from mlopt.ods import Op
from mlopt.syntax import OpState, Printer, ValueRef


class MixedLists(Op):
    """Provides `custom<mixed_list>($operands, $dense_array)`."""

    @classmethod
    def parse_mixed_list(cls, state: OpState, dynamic: str, static: str, *items: ValueRef | int) -> None:
        state.set_mixed(dynamic, static, items)

    def print_mixed_list(self, printer: Printer, dynamic: str, static: str) -> str:
        return f"[{printer.mixed(join_mixed(getattr(self, static), getattr(self, dynamic)))}]"

    def verify_mixed_list(self, noun: str, length: int, static: Sequence[int], dynamic: Sequence[Value]) -> None:
        if len(static) != length:
            raise self.loc.error(f"expected {length} {noun} values, got {len(static)}")
        if len(dynamic) != static.count(DYNAMIC):
            raise self.loc.error(f"expected {static.count(DYNAMIC)} dynamic {noun} values")


def static_part(items: Sequence[Mixed]) -> tuple[int, ...]:
    """`items` with `DYNAMIC` for each SSA value."""
    return tuple([item if isinstance(item, int) else DYNAMIC for item in items])


def is_size(value: int) -> bool:
    return value >= 0


def is_stride(value: int) -> bool:
    return value not in (0, DYNAMIC)


def is_static(value: int) -> bool:
    return value != DYNAMIC


def inline_constants(items: Sequence[Mixed], accepts: Callable[[int], bool] = is_size) -> list[Mixed]:
    """`items` with each constant made static, if it is one that a type or attribute can hold there."""
    return [value if (value := constant_int(item)) is not None and accepts(value) else item for item in items]


def as_declared(items: Sequence[Mixed], declared: Sequence[int]) -> list[Mixed]:
    """`items`, with the number that a type declares wherever that is static."""
    return [item if known == DYNAMIC else known for item, known in zip(items, declared, strict=True)]
