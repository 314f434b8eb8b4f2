"""`arith.constant`, and shorthands for building one."""

from collections.abc import Sequence
from typing import Annotated, Any

from mlopt.interfaces import ConstantLike, Mixed, Pure
from mlopt.ir import (
    I1,
    Attribute,
    Builder,
    DenseElementsAttr,
    ElementsAttr,
    FloatAttr,
    IntegerAttr,
    IntegerType,
    Value,
    VectorType,
    bool_attr,
    index_attr,
)
from mlopt.ods import Attr, AttrKind, Result, derived

Typed = Annotated[Attribute, AttrKind("TypedAttr instance", lambda attr: hasattr(attr, "type"))]


class ConstantOp(ConstantLike, Pure, name="arith.constant"):
    """The number or the elements that `value` holds."""

    value: Attr[Typed]
    result: Result = derived(lambda value: value.type, "value", summary="all of {value, result} have same type")
    syntax = "attr-dict $value"

    def result_names(self) -> Sequence[str]:
        value = self.attrs["value"]
        if not isinstance(value, IntegerAttr):
            return ("cst",)
        if value.type is I1:
            return ("true" if value.value else "false",)
        return (f"c{value.value}_{value.type}" if isinstance(value.type, IntegerType) else f"c{value.value}",)

    def verify(self) -> None:
        value, type = self.value, self.result.type
        if isinstance(type, IntegerType) and not type.is_signless:
            raise self.error("integer return type must be signless")
        if not isinstance(value, IntegerAttr | FloatAttr | ElementsAttr):
            raise self.error("value must be an integer, float, or elements attribute")
        if isinstance(type, VectorType) and type.is_scalable and not _is_splat(value):
            raise self.error(  # The misspelling is mlir-opt's.
                "intializing scalable vectors with elements attribute is not supported unless it's a vector splat"
            )


def _is_splat(value: Any) -> bool:
    return isinstance(value, DenseElementsAttr) and value.is_splat


def index_value(builder: Builder, index: Mixed) -> Value:
    """`index` as an SSA value: a new constant if it is static."""
    return builder.value(ConstantOp(value=index_attr(index))) if isinstance(index, int) else index


def bool_value(builder: Builder, value: bool) -> Value:
    return builder.value(ConstantOp(value=bool_attr(value)))
