"""The ops of the ub dialect."""

from typing import Annotated

from mlopt.interfaces import ConstantLike, Pure, Terminator
from mlopt.ir import Attribute, OpaqueAttr
from mlopt.ods import Attr, AttrKind, Result, default

POISON = OpaqueAttr("ub.poison")
"""The constant that stands for a poison value of any type."""

Poison = Annotated[Attribute, AttrKind("PoisonAttrInterface instance", lambda attr: attr is POISON)]


class PoisonOp(ConstantLike, Pure, name="ub.poison"):
    """A value that stands for undefined behaviour, once something depends on it."""

    value: Attr[Poison] = default(POISON)
    result: Result
    syntax = "attr-dict (`<` $value^ `>`)? `:` type($result)"


class UnreachableOp(Terminator, name="ub.unreachable"):
    """Ends a block that no valid run reaches."""

    syntax = "attr-dict"
