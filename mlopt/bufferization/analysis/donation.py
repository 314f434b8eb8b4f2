"""Which function arguments are the caller's to keep."""

from mlopt.interfaces import FunctionLike
from mlopt.interfaces.donation import is_donated
from mlopt.ir import Value, bool_attr


def is_kept_by_caller(value: Value, donated: bool = False) -> bool:
    """Whether `value` is an argument that may not become a new destination. Its own mark overrides `donated`."""
    function = value.block.parent
    if value.op or not isinstance(function, FunctionLike) or not value.block.is_entry:
        return False
    mark = function.argument_attr(value.index, "bufferization.writable")
    return not (donated or is_donated(function, value.index)) if mark is None else mark is not bool_attr(True)


def is_read_only_argument(value: Value) -> bool:
    """Whether it is the caller's to keep even when every other argument is donated."""
    return is_kept_by_caller(value, donated=True)
