"""Which result of a function leaves in which argument, as its signature says in JAX's words.

`tf.aliasing_output = N` on an argument is a *request* while the function still returns result N. Once the result has
left the signature it is a *record*: the caller reads result N from that argument. N keeps counting the results as they
were, so those that are still returned take the free numbers in order.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import TypeVar

from mlopt.interfaces.symbols import FunctionLike, symbol_name
from mlopt.ir import (
    UNIT,
    ArrayAttr,
    BaseMemRefType,
    DictionaryAttr,
    IntegerAttr,
    IntegerType,
    bool_attr,
    compatible_shapes,
)

T = TypeVar("T")

ALIASING_OUTPUT = "tf.aliasing_output"
_BUFFER_DONOR = "jax.buffer_donor"
_RECORDED = "mlopt.results_in_arguments"
"""On a function whose records could be taken for requests, since it returns other buffers of the same shapes."""


def is_donated(function: FunctionLike, argument: int) -> bool:
    """Whether the signature gives the memory of this argument to the function."""
    is_donor = function.argument_attr(argument, _BUFFER_DONOR) is bool_attr(True)
    return is_donor or function.argument_attr(argument, ALIASING_OUTPUT) is not None


def requested_results(function: FunctionLike) -> dict[int, int]:
    """For each returned result that is asked to leave in an argument, the position of that argument."""
    marks = _marks(function)
    return {} if _are_records(function, marks) else marks


def results_in_arguments(function: FunctionLike) -> dict[int, int]:
    """For each result that is no longer returned, in order, the position of the argument that holds it."""
    marks = _marks(function) if any(isinstance(type, BaseMemRefType) for type in function.signature.inputs) else {}
    return marks if _are_records(function, marks) else {}


def all_results(function: FunctionLike, arguments: Sequence[T], returned: Sequence[T]) -> list[T]:
    """The results of a call as its caller numbers them: those that it returned, and those that it left in arguments."""
    results = list(returned)
    for number, argument in results_in_arguments(function).items():
        results.insert(number, arguments[argument])
    return results


def records_after_moving(function: FunctionLike, moved: Mapping[int, int]) -> dict[int, int]:
    """What to record once the returned results at the keys of `moved` have gone to the arguments at its values."""
    records = results_in_arguments(function)
    numbers = [n for n in range(len(function.signature.results) + len(records)) if n not in records]
    return records | {numbers[result]: argument for result, argument in moved.items()}


def record_results(function: FunctionLike, records: Mapping[int, int]) -> None:
    """Make `records` the only marks of a function that has its new type. A request that was not met goes."""
    old = function.attrs.pop("arg_attrs", None)
    blank = [DictionaryAttr()] * len(function.signature.inputs)
    entries = [dict(attrs.entries) for attrs in getattr(old, "elements", blank)]
    for attrs in entries:
        attrs.pop(ALIASING_OUTPUT, None)
    for number, argument in records.items():
        entries[argument].pop(_BUFFER_DONOR, None)
        entries[argument][ALIASING_OUTPUT] = IntegerAttr(number, IntegerType(32))
    if any(entries):
        function.attrs["arg_attrs"] = ArrayAttr(tuple(map(DictionaryAttr.of, entries)))
    function.attrs.pop(_RECORDED, None)
    if records and not _are_records(function, records):
        function.attrs[_RECORDED] = UNIT
    function.mark_changed()


def _marks(function: FunctionLike) -> dict[int, int]:
    marks: dict[int, int] = {}
    for argument in range(len(function.signature.inputs)):
        if (mark := function.argument_attr(argument, ALIASING_OUTPUT)) is None:
            continue
        if not isinstance(mark, IntegerAttr) or mark.type is IntegerType(1) or mark.value < 0:
            raise function.loc.error(f"{_name(function, argument)} must be the number of a result, but is {mark}")
        if (rival := marks.setdefault(mark.value, argument)) != argument:
            raise function.loc.error(f"{_name(function, argument)} names result {mark.value}, as argument {rival} does")
    count = len(function.signature.results) + len(marks) * _are_buffers(function, marks.values())
    if marks and (last := max(marks)) >= count:
        raise function.loc.error(f"{_name(function, marks[last])} names result {last}, which does not exist")
    return dict(sorted(marks.items()))


def _name(function: FunctionLike, argument: int) -> str:
    return f"'{ALIASING_OUTPUT}' on argument {argument} of @{symbol_name(function)}"


def _are_buffers(function: FunctionLike, arguments: Collection[int]) -> bool:
    return all(isinstance(function.signature.inputs[argument], BaseMemRefType) for argument in arguments)


def _are_records(function: FunctionLike, marks: Mapping[int, int]) -> bool:
    def could_be_request(result: int, argument: int) -> bool:
        given, returned = function.signature.inputs[argument], function.signature.results[result : result + 1]
        assert isinstance(given, BaseMemRefType)
        return any(
            isinstance(type, BaseMemRefType) and type.element is given.element and compatible_shapes([type, given])
            for type in returned
        )

    if not _are_buffers(function, marks.values()):
        return False
    return _RECORDED in function.attrs or not all(could_be_request(*mark) for mark in marks.items())
