"""All the differences, and the classes that they give an op in each release."""

from functools import cache

from mlopt.ods import Op
from mlopt.syntax.versions import attributes, later, missing, names, removed, repairs, spellings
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
