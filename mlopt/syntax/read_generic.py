"""Builds an op from the parts of its generic form."""

from mlopt.interfaces import Terminator
from mlopt.ir import I32, Attribute, DenseArrayAttr, DictionaryAttr, FunctionType, Location, Operation, Region, Type
from mlopt.ods import Op, UnregisteredOp, find_op
from mlopt.syntax.older.attributes import GenericOp, upgrade_attrs
from mlopt.syntax.older.forms import generic_form
from mlopt.syntax.older.names import RENAMED_OPS, implied_attrs
from mlopt.syntax.reader import Reader
from mlopt.syntax.scopes import Scopes
from mlopt.syntax.terminals import BlockRef, ValueRef
from mlopt.syntax.unknown_ops import check_unregistered


def generic_op(
    reader: Reader,
    scopes: Scopes,
    name: str,
    loc: Location,
    refs: list[ValueRef],
    labels: list[BlockRef] | None,
    properties: Attribute | None,
    regions: list[Region] | None,
    dictionary: DictionaryAttr | None,
    signature: Type,
) -> Operation:
    inherent = dict(properties.entries if isinstance(properties, DictionaryAttr) else ())
    attrs = dict(dictionary.entries if dictionary else ())
    op_class = generic_form(name, attrs | inherent) or find_op(RENAMED_OPS.get(name, name))
    if labels and op_class and not issubclass(op_class, Terminator):
        raise loc.error("successors in non-terminator")
    if not isinstance(signature, FunctionType):
        raise reader.error("expected function type")
    if len(refs) != len(signature.inputs):
        plural = "s" * (len(refs) != 1)
        raise reader.error(f"expected {len(refs)} operand type{plural} but had {len(signature.inputs)}")
    operands = list(map(scopes.use, refs, signature.inputs))
    successors = [scopes.use_block(label) for label in labels or ()]
    if op_class is None:
        check_unregistered(name, loc, reader.allow_unregistered)
        op = UnregisteredOp.create(operands, signature.results, attrs, regions or (), successors, None, loc)
        op.name, op.properties = name, properties
        return op
    if properties is not None and not isinstance(properties, DictionaryAttr):
        raise loc.error(f"invalid properties {properties} for op {name}: expected DictionaryAttr to set properties")
    attrs = op_class.definition.defaults | implied_attrs(name) | attrs | inherent
    upgrade_attrs(GenericOp(name, attrs, len(operands), reader.predates_properties and properties is None))
    segments = _take_segments(op_class, attrs, loc)
    return op_class.create(operands, signature.results, attrs, regions or (), successors, segments, loc)


def _take_segments(op_class: type[Op], attrs: dict[str, Attribute], loc: Location) -> tuple[int, ...] | None:
    definition = op_class.definition
    if not definition.has_segments:
        return None
    sizes = attrs.pop("operandSegmentSizes", None)
    if not isinstance(sizes, DenseArrayAttr) or sizes.element is not I32:
        return (0,) * len(definition.operands)
    if len(sizes.values) != len(definition.operands):
        raise loc.error(f"size mismatch in attribute conversion: {len(sizes.values)} vs {len(definition.operands)}")
    return sizes.values
