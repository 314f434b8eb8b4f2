"""Builds ops by name, since the parser lies below the dialects."""

from typing import Any

from mlopt.ir import Builder, Value, index_attr
from mlopt.ods import Op, find_op


def op_class(name: str) -> Any:
    found = find_op(name)
    assert found, name
    return found


def new(name: str, **fields: Any) -> Op:
    op: Op = op_class(name)(**fields)
    return op


def index_constant(builder: Builder, value: int) -> Value:
    return builder.value(new("arith.constant", value=index_attr(value)))
