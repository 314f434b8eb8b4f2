"""All the differences, and the classes that they give an op in each release."""

from functools import cache

from mlopt.ir import Attribute
from mlopt.ods import Op, find_op
from mlopt.syntax.versions import READABLE, attributes, later, missing, names, removed, repairs, spellings
from mlopt.syntax.versions.rows import Declaration, Difference

DIFFERENCES: tuple[Difference, ...] = (
    *missing.ROWS,
    *attributes.ROWS,
    *repairs.ROWS,
    *names.ROWS,
    *spellings.ROWS,
    *removed.ROWS,
    *later.ROWS,
)
"""In the order in which they write: an op that is replaced needs no more rows."""

FOREIGN_OPS = {row.form.name: row.form for row in (*removed.ROWS, *later.ROWS)}


@cache
def differences(name: str, version: int) -> tuple[Difference, ...]:
    """Those between 22 and `version`, for the op that 22 calls `name`."""
    return tuple(row for row in DIFFERENCES if (name in row.ops or not row.ops) and row.holds_in(version))


@cache
def class_in(op_class: type[Op], version: int) -> type[Op]:
    """The class that parses and prints an op as `version` does: a subclass that is not registered, or its own."""
    rows = differences(op_class.name, version)
    return _declared(op_class, tuple(row for row in rows if type(row).declare is not Difference.declare))


def forms_of(name: str) -> tuple[type[Op] | None, dict[str, Attribute], list[type[Op]]]:
    """For an op's name in any release: its class in 22, the attributes that it implies, and the classes to try.

    Those are all that may parse it, the latest first, but for the class that has this name in 22.
    """
    current = find_op(name)
    op_class, implied = (current, {}) if current else names.renamed_op(name)
    forms = [class_in(op_class, version) for version in reversed(READABLE)] if op_class else []
    if name in FOREIGN_OPS:
        forms.append(FOREIGN_OPS[name])
    return op_class, implied, [form for form in dict.fromkeys(forms) if form is not current]


@cache
def _declared(op_class: type[Op], rows: tuple[Difference, ...]) -> type[Op]:
    if not rows:
        return op_class
    declaration = Declaration(op_class)
    for row in rows:
        row.declare(declaration)
    members = {"syntax": declaration.syntax, "__annotations__": declaration.hints, "__module__": __name__}
    other: type[Op] = type(
        op_class.__name__, (op_class,), members | declaration.members, name=declaration.name, register=False
    )
    other.definition.inherent_keys -= declaration.discardable
    return other
