"""Canonicalization of the arith dialect. Each module declares its folds and patterns when it is imported."""

from mlopt.dialects.arith.canonicalize import bitwise, casts, comparisons, floats, integers, reassociation
from mlopt.dialects.arith.ops import ConstantOp
from mlopt.dialects.ub.ops import POISON, PoisonOp
from mlopt.ir import Attribute, ElementsAttr, FloatAttr, IntegerAttr, IntegerType, Operation, Type, element_type
from mlopt.rewrite import constant_materializer

__all__ = ["bitwise", "casts", "comparisons", "floats", "integers", "reassociation"]


@constant_materializer("arith")
def materialize(attr: Attribute, type: Type) -> Operation | None:
    if attr is POISON:
        return PoisonOp(result=type)
    element = element_type(type)
    if isinstance(element, IntegerType) and not element.is_signless:
        return None
    fits = isinstance(attr, IntegerAttr | FloatAttr | ElementsAttr) and attr.type is type
    return ConstantOp(value=attr) if fits else None
