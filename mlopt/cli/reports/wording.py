"""Numbers in words."""

from collections.abc import Mapping

from mlopt.analysis.symbolic import Formula
from mlopt.memory.reports.amounts import Amount, Total

_MAX_FORMULA = 160
_UNITS = "B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"


def counted(number: int, one: str, many: str | None = None) -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def in_bytes(number: int) -> str:
    power = max(number.bit_length() - 1, 0) // 10
    if power >= len(_UNITS):
        return f"over 2^{number.bit_length() - 1} B"
    return f"{number / 1024**power:.1f} {_UNITS[power]}" if power else f"{number} B"


def spell_formula(formula: Formula | None) -> str | None:
    """None if it is too long to read."""
    text = str(formula)
    return text if formula and len(text) <= _MAX_FORMULA and "..." not in text else None


def spell_amount(amount: Amount, separator: str = ", ") -> str:
    """A dynamic one with no formula shows each number that it depends on as `?`, as its type does."""
    if amount.exact is not None:
        return in_bytes(amount.exact)
    if amount.formula and amount.formula.as_int is not None:
        return f"at most {in_bytes(amount.formula.as_int)}"
    size = _formula_in_bytes(amount.formula) or f"dynamic: {'? x ' * amount.unknowns}{in_bytes(amount.factor)}"
    return separator.join([*_at_bounds(amount.most), size, *["depends on data"] * amount.depends_on_data])


def spell_total(total: Total, separator: str = ", ") -> str:
    if not total.dynamic:
        return in_bytes(total.static)
    formula = _formula_in_bytes(total.formula) if total.formula.terms else None
    if not formula and all(amount.sample is not None for amount in total.dynamic):
        return "".join(_at_bounds(total.at_bounds)) or f"{in_bytes(total.at_sample)} at the sample"
    others = [amount for amount in total.dynamic if not (formula and amount.formula)]
    terms = [in_bytes(total.static) if total.static else None, formula]
    if from_data := sum(amount.depends_on_data for amount in others):
        terms.append(counted(from_data, "size that depends", "sizes that depend") + " on data")
    if unknown := len(others) - from_data:
        terms.append(counted(unknown, "dynamic size"))
    return separator.join([*_at_bounds(total.at_bounds), " + ".join(filter(None, terms))])


def _formula_in_bytes(formula: Formula | None) -> str | None:
    if formula is None or (text := spell_formula(formula)) is None:
        return None
    return f"({text}) B" if formula.terms[1:] else f"{text} B"


def _at_bounds(most: int | None) -> list[str]:
    return [] if most is None else [f"{in_bytes(most)} at the bounds"]


def spell_sum(factors: Mapping[int, int]) -> str:
    """Of amounts, given as the factor for each number of unknowns."""
    return " + ".join("? x " * unknowns + in_bytes(factor) for unknowns, factor in sorted(factors.items())) or "0 B"
