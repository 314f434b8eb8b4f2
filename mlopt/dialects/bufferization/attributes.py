"""The attributes that the dialect defines for other dialects' ops, and for the arguments of functions."""

from mlopt.interfaces import FunctionLike
from mlopt.ir import I1, AffineMap, Attribute, DialectAttr, IntegerAttr, Operation, StridedLayout, StringAttr
from mlopt.ods.dialect_attrs import register_check

_ACCESSES = ("none", "read", "write", "read-write")
_NAMES = ("bufferization.access", "bufferization.buffer_layout", "bufferization.writable")


def _verify_argument_attr(function: Operation, name: str, attr: Attribute) -> None:
    """One that was ignored for a slip would let bufferization overwrite an argument that the caller still needs."""
    error = function.loc.error
    match name.removeprefix("bufferization."):
        case "writable":
            if not isinstance(attr, IntegerAttr) or attr.type is not I1:
                raise error(f"'{name}' is expected to be a boolean attribute")
            if isinstance(function, FunctionLike) and function.is_declaration:
                raise error(f"'{name}' is invalid on external functions")
        case "access":
            if not isinstance(attr, StringAttr):
                raise error(f"'{name}' is expected to be a string attribute")
            if attr.value not in _ACCESSES:
                raise error(f"invalid value for '{name}'").hint(f"it is one of {', '.join(_ACCESSES)}")
        case "buffer_layout":
            if not isinstance(attr, AffineMap | StridedLayout | DialectAttr):
                raise error(f"'{name}' is expected to be a memref layout attribute")
        case _:
            unknown = error(f"attribute '{name}' not supported as a region arg attribute by the bufferization dialect")
            raise unknown.hint(f"the dialect has {', '.join(_NAMES)}")


def _verify_op_attr(op: Operation, name: str, attr: Attribute) -> None:
    # Up to MLIR 17, `escape` marked the allocations that bufferization must not free.
    if name not in ("bufferization.manual_deallocation", "bufferization.escape"):
        raise op.loc.error(f"attribute '\"{name}\"' not supported as an op attribute by the bufferization dialect")


register_check("bufferization", "argument", _verify_argument_attr)
register_check("bufferization", "op", _verify_op_attr)
