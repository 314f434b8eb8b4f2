"""What a caller sees of a public function: its name and its parameters."""

from collections.abc import Sequence
from typing import NamedTuple

from mlopt.analysis.symbolic import Parameter, SymbolicSizes, bound_of, parameters_of
from mlopt.analysis.symbolic.formulas import Atom
from mlopt.dialects.func.ops import FuncOp
from mlopt.emit.aliasing import Aliasing
from mlopt.emit.arenas import Arenas
from mlopt.emit.code import signature
from mlopt.emit.names import identifier
from mlopt.emit.numbers import Number, UnsupportedError
from mlopt.emit.scope import Unit
from mlopt.interfaces.donation import is_donated, results_in_arguments
from mlopt.ir import DYNAMIC, MemRefType, Type, Value
from mlopt.ir.layouts import contiguous_layout

_FACTS = ("type", "rank", "shape", "count")


class Port(NamedTuple):
    """An input or an output."""

    name: str
    type: Type
    number: Number
    is_const: bool = False
    remarks: Sequence[str] = ()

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
        self.function, self._unit = function, unit
        self.arenas = Arenas(function)
        self.aliasing = Aliasing(function, self.arenas, is_entry=True)
        self.inputs: dict[Value, Port] = {}
        self.out_params: dict[Value, Port] = {}
        self.outputs: list[Port] = []
        """One for each value that the function returns."""
        try:
            self._find_ports()
        except UnsupportedError as error:
            raise function.error(f"cannot be written as C: {error}") from None
        facts = [f"_{port.name}_{fact}" for port in self.ports for fact in _FACTS]
        wanted = f"{prefix}_{identifier(function.sym_name) or 'function'}"
        self.name = unit.library.names.claim(wanted, ["_arena_bytes", "_arena_alignment", *facts])

    def _find_ports(self) -> None:
        """An output has the number that its result had at first, whichever way the others leave."""
        function = self.function
        held = {argument: result for result, argument in results_in_arguments(function).items()}
        arguments = [argument for argument in function.body.entry.args if argument not in self.arenas]
        out_params = {it.index for it in arguments if function.argument_attr(it.index, "bufferize.result")}
        count = len(function.signature.results) + len({*held, *out_params})
        numbers = iter(sorted({*range(count)} - {*held.values()}))
        for argument in arguments:
            _require_dense(argument.type)
            if argument.index in out_params:
                number = held[argument.index] if argument.index in held else next(numbers)
                self.out_params[argument] = self._port(f"output{number}", argument.type)
            else:
                self.inputs[argument] = self._input(argument, held.get(argument.index))
        for position, type in enumerate(function.signature.results):
            port = self._port(f"output{next(numbers)}", type)
            self.outputs.append(port._replace(remarks=self._sizes_of_result(position) if port.dims else []))

    def _port(self, name: str, type: Type) -> Port:
        return Port(name, type, self._unit.number(type.element if isinstance(type, MemRefType) else type))

    def _input(self, argument: Value, held: int | None) -> Port:
        port, remarks = self._port(f"input{len(self.inputs)}", argument.type), []
        if bound := bound_of(self.function, argument.index):
            remarks.append(f"at most {'x'.join('?' if size is None else str(size) for size in bound)}")
        is_donor = is_donated(self.function, argument.index) and isinstance(argument.type, MemRefType)
        if is_written := is_donor or self.aliasing.is_written(argument):
            remarks.append("may be overwritten" if held is None else f"holds result {held} afterwards")
        return port._replace(is_const=not is_written, remarks=remarks)

    def _sizes_of_result(self, position: int) -> list[str]:
        """The caller must make room for a result, and so needs its sizes in terms of what it passes."""
        sizes = self._unit.analyses.get(SymbolicSizes, self.function)
        shapes = {tuple(sizes.shape(last.values[position])) for last in self.function.returns}
        if len(shapes) != 1 or not all(size.is_known for shape in shapes for size in shape):
            return ["of sizes that depend on the data"]

        def name(atom: Atom) -> str:
            assert isinstance(atom, Parameter)
            return self.parameter(atom.argument, atom.dim)

        return [f"of the sizes [{', '.join(size.spell(name) for size in shapes.pop())}]"]

    def parameter(self, argument: int, dim: int | None) -> str:
        """The name for a dynamic size of an argument, or with None for the argument itself."""
        port = (self.inputs | self.out_params)[self.function.body.entry.args[argument]]
        return port.name if dim is None else port.dims[dim]

    @property
    def ports(self) -> list[Port]:
        return [*self.inputs.values(), *self.out_params.values(), *self.outputs]

    @property
    def dims(self) -> list[str]:
        return [dim for port in (self.inputs | self.out_params).values() for dim in port.dims.values()]

    @property
    def signature(self) -> str:
        dims = [f"int64_t {dim}" for dim in self.dims]
        return signature(f"int {self.name}", [*(port.declaration for port in self.ports), *dims, "void *arena"])

    @property
    def size_parameters(self) -> list[str]:
        """Each dynamic size, and then each integer input that the arena's size depends on."""
        inputs = (it for arena in self.arenas.dynamic.values() for it in arena.size.inputs)
        return [
            *self.dims,
            *(self.parameter(argument, None) for argument in sorted({a for a, d in inputs if d is None})),
        ]

    @property
    def size_signature(self) -> str | None:
        """Of the function that gives the arena's size. A caller whose shapes have no bounds may count on one."""
        sizes = (it for it in parameters_of(self.function) if it.dim is not None)
        if not self.arenas.dynamic and all(size.bound is not None for size in sizes):
            return None
        return signature(f"size_t {self.name}_arena_bytes", [f"int64_t {name}" for name in self.size_parameters])


def _require_dense(type: Type) -> None:
    if not isinstance(type, MemRefType) or type.layout is None:
        return
    given, dense = type.strided, contiguous_layout(type.shape)
    pairs = zip((given.offset, *given.strides), (0, *dense.strides), strict=True) if given else [(0, 1)]
    if any(stated not in (DYNAMIC, actual) for stated, actual in pairs):
        raise UnsupportedError(f"an argument must be dense and row-major, which '{type}' is not")
