"""What a caller sees of a public function: its parameters, and its part of the header."""

from collections.abc import Iterator
from typing import NamedTuple

from mlopt.dialects.func.ops import FuncOp
from mlopt.emit.aliasing import Aliasing
from mlopt.emit.arenas import Arenas
from mlopt.emit.code import signature
from mlopt.emit.names import comment, identifier
from mlopt.emit.numbers import Number, UnsupportedError
from mlopt.emit.scope import Unit
from mlopt.interfaces.donation import is_donated, results_in_arguments
from mlopt.ir import DYNAMIC, MemRefType, Type, Value
from mlopt.ir.layouts import contiguous_layout, spell_size

_FACTS = ("type", "rank", "shape", "count")


class Port(NamedTuple):
    """An input or an output."""

    name: str
    type: Type
    number: Number
    is_const: bool = False
    remark: str = ""

    @property
    def shape(self) -> tuple[int, ...]:
        return self.type.shape if isinstance(self.type, MemRefType) else ()

    @property
    def is_pointer(self) -> bool:
        return isinstance(self.type, MemRefType) or self.number.is_complex or not self.is_const

    @property
    def dims(self) -> dict[int, str]:
        """The name of each dynamic size."""
        return {dim: f"{self.name}dim{dim}" for dim, size in enumerate(self.shape) if size == DYNAMIC}

    @property
    def declaration(self) -> str:
        type = self.number.part.c_type
        return f"{'const ' * self.is_const}{type} *{self.name}" if self.is_pointer else f"{type} {self.name}"


class Interface:
    def __init__(self, function: FuncOp, prefix: str, unit: Unit) -> None:
        self.function = function
        self.arenas = Arenas(function)
        self.aliasing = Aliasing(function, self.arenas.offsets, is_entry=True)
        self.inputs: dict[Value, Port] = {}
        self.outputs: list[Port] = []
        """One for each value that the function returns."""
        self.out_params: dict[Value, Port] = {}
        try:
            self._find_ports(unit)
        except UnsupportedError as error:
            raise function.error(f"cannot be written as C: {error}") from None
        facts = [f"_{port.name}_{fact}" for port in self.ports for fact in _FACTS]
        wanted = f"{prefix}_{identifier(function.sym_name) or 'function'}"
        self.name = unit.library.names.claim(wanted, ["_arena_bytes", "_arena_alignment", *facts])

    def _find_ports(self, unit: Unit) -> None:
        function = self.function

        def port(name: str, type: Type, is_const: bool = False, remark: str = "") -> Port:
            return Port(
                name, type, unit.number(type.element if isinstance(type, MemRefType) else type), is_const, remark
            )

        held = {argument: result for result, argument in results_in_arguments(function).items()}
        arguments = [argument for argument in function.body.entry.args if argument not in self.arenas.offsets]
        out_params = [it for it in arguments if function.argument_attr(it.index, "bufferize.result")]
        count = len(function.signature.results) + len({*held, *(it.index for it in out_params)})
        numbers = (number for number in range(count) if number not in held.values())
        for argument in arguments:
            _require_dense(argument.type)
            if argument in out_params:
                number = held[argument.index] if argument.index in held else next(numbers)
                self.out_params[argument] = port(f"output{number}", argument.type)
                continue
            is_donor = is_donated(function, argument.index) and isinstance(argument.type, MemRefType)
            is_const = not (is_donor or self.aliasing.is_written(argument))
            remark = f"holds result {held[argument.index]} afterwards" if argument.index in held else "overwritten"
            self.inputs[argument] = port(
                f"input{len(self.inputs)}", argument.type, is_const, "" if is_const else remark
            )
        self.outputs = [port(f"output{next(numbers)}", type) for type in function.signature.results]

    @property
    def ports(self) -> list[Port]:
        return [*self.inputs.values(), *self.out_params.values(), *self.outputs]

    @property
    def dims(self) -> list[str]:
        return [dim for port in (self.inputs | self.out_params).values() for dim in port.dims.values()]

    @property
    def arena_bytes(self) -> int:
        return self.arenas.size

    @property
    def signature(self) -> str:
        dims = [f"int64_t {dim}" for dim in self.dims]
        return signature(f"int {self.name}", [*(port.declaration for port in self.ports), *dims, "void *arena"])

    def header(self) -> Iterator[str]:
        macro, function = self.name.upper(), self.function
        yield comment(f"@{function.sym_name}")
        yield f"#define {macro}_ARENA_BYTES {self.arena_bytes}"
        yield f"#define {macro}_ARENA_ALIGNMENT {self.arenas.alignment}"
        for port in self.ports:
            yield ""
            yield from _describe(port, f"{macro}_{port.name.upper()}")
        yield ""
        yield f"{self.signature};"


def _describe(port: Port, macro: str) -> Iterator[str]:
    element = port.type.element if isinstance(port.type, MemRefType) else port.type
    spelled = "x".join([*map(spell_size, port.shape), str(element)])
    yield comment(f"{port.name}: {spelled}" + (f", {port.remark}" if port.remark else ""))
    yield f"#define {macro}_TYPE {port.number.part.c_type}"
    yield f"#define {macro}_RANK {len(port.shape)}"
    if port.shape:
        yield f"#define {macro}_SHAPE {{{', '.join(str(max(size, -1)) for size in port.shape)}}}"
    if not port.dims:
        count = port.type.num_elements if isinstance(port.type, MemRefType) else 1
        yield f"#define {macro}_COUNT {count * (1 + port.number.is_complex)}"


def _require_dense(type: Type) -> None:
    if not isinstance(type, MemRefType) or type.layout is None:
        return
    given, dense = type.strided, contiguous_layout(type.shape)
    pairs = zip((given.offset, *given.strides), (0, *dense.strides), strict=True) if given else [(0, 1)]
    if any(stated not in (DYNAMIC, actual) for stated, actual in pairs):
        raise UnsupportedError(f"an argument must be dense and row-major, which '{type}' is not")
