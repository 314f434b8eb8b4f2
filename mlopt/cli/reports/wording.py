"""Numbers in words."""

from collections.abc import Mapping

from mlopt.memory.reports.amounts import Amount, Total

_UNITS = "B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"


def counted(number: int, one: str, many: str | None = None) -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def in_bytes(number: int) -> str:
    power = max(number.bit_length() - 1, 0) // 10
    if power >= len(_UNITS):
        return f"over 2^{number.bit_length() - 1} B"
    return f"{number / 1024**power:.1f} {_UNITS[power]}" if power else f"{number} B"


def spell_amount(amount: Amount) -> str:
    """A dynamic one shows each number that it depends on as `?`, as its type does."""
    if amount.exact is None:
        return f"dynamic: {'? x ' * amount.unknowns}{in_bytes(amount.factor)}"
    return in_bytes(amount.exact)


def spell_sum(factors: Mapping[int, int]) -> str:
    """Of amounts, given as the factor for each number of unknowns."""
    return " + ".join("? x " * unknowns + in_bytes(factor) for unknowns, factor in sorted(factors.items())) or "0 B"


def spell_total(total: Total) -> str:
    if not total.num_dynamic:
        return in_bytes(total.static)
    dynamic = counted(total.num_dynamic, "dynamic size")
    return f"{in_bytes(total.static)} + {dynamic}" if total.static else dynamic
