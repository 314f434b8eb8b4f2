"""Canonicalization of the arith dialect."""

from mlopt.dialects.arith.ops import ConstantOp
from mlopt.ir import (
    Attribute,
    ElementsAttr,
    FloatAttr,
    IntegerAttr,
    IntegerType,
    Operation,
    Type,
    element_type,
)
from mlopt.rewrite import constant_materializer


@constant_materializer("arith")
def materialize(attr: Attribute, type: Type) -> Operation | None:
    element = element_type(type)
    if isinstance(element, IntegerType) and not element.is_signless:
        return None
    fits = isinstance(attr, IntegerAttr | FloatAttr | ElementsAttr) and attr.type is type
    return ConstantOp(value=attr) if fits else None
