"""The C function for a `func.func`: a public one as its header declares it, or one that the file itself calls."""

from mlopt.dialects.func.ops import FuncOp
from mlopt.emit import arithmetic, memrefs, structured  # noqa: F401 - they hold the rules
from mlopt.emit.aliasing import Aliasing
from mlopt.emit.arenas import Arenas
from mlopt.emit.buffers import Buffer, Term, grouped, loaded, plus
from mlopt.emit.code import declaration, signature
from mlopt.emit.control import write_region
from mlopt.emit.interface import Interface, Port
from mlopt.emit.library import Definition, Section
from mlopt.emit.names import IDENTIFIER, comment
from mlopt.emit.numbers import UnsupportedError
from mlopt.emit.prepare import allocation_behind
from mlopt.emit.scope import Scope, Unit
from mlopt.ir import I8, MemRefType, Operation, Value


def define_entry(interface: Interface, unit: Unit) -> list[str]:
    """Returns the names of the public functions that it defines."""
    function, scope = interface.function, Scope(unit, interface.aliasing)
    if interface.dims:
        scope.fail_if(" || ".join(f"{dim} < 0" for dim in interface.dims), "a size is negative")
    for argument, port in (interface.inputs | interface.out_params).items():
        _bind_input(argument, port, scope)
    _bind_arenas(interface, scope)
    for last in function.returns:
        for value, port in zip(last.values, interface.outputs, strict=True):
            if allocation := allocation_behind(value):
                scope.buffers[allocation] = Buffer.dense(_pointer(port), port.number, [])

    def leave(last: Operation) -> None:
        for value, port in zip(last.operands, interface.outputs, strict=True):
            if not isinstance(value.type, MemRefType):
                scope.code.add(f"*{_pointer(port)} = {scope.text(value)};")

    write_region(function.body, scope, leave)
    parameters = [*(port.name for port in interface.ports), *interface.dims, "arena"]
    unit.library.definitions[interface.name] = _definition(function, interface.signature, parameters, scope)
    if not (head := interface.size_signature):
        return [interface.name]
    scope, name = Scope(unit, interface.aliasing), f"{interface.name}_arena_bytes"
    size = f"(size_t){grouped(_bind_arenas(interface, scope))}"
    unit.library.definitions[name] = _definition(function, head, interface.size_parameters, scope, size)
    return [name, interface.name]


def _bind_arenas(interface: Interface, scope: Scope) -> Term:
    """Returns the bytes that they take together."""
    arenas, byte = interface.arenas, scope.unit.number(I8)
    for arena, offset in arenas.static.items():
        scope.buffers[arena] = Buffer("(i8 *)arena", byte, offset, arena.shape, [1])
    end: Term = arenas.size
    for arena, (alignment, (sizer, inputs)) in arenas.dynamic.items():
        *ops, last = sizer.code.entry
        scope.scalars |= {arg: interface.parameter(*it) for arg, it in zip(sizer.code.entry.args, inputs, strict=True)}
        scope.write(ops)
        start = end and scope.named(f"({plus(end, alignment - 1)}) / {alignment} * {alignment}")
        scope.buffers[arena] = Buffer("(i8 *)arena", byte, start, [scope.term(last.operands[0])], [1])
        end = plus(start, scope.term(last.operands[0]))
    return end


def _pointer(port: Port) -> str:
    """The header has no type for a complex number, and speaks of pairs."""
    return f"(({'const ' * port.is_const}{port.number.name} *){port.name})" if port.number.is_complex else port.name


def _bind_input(argument: Value, port: Port, scope: Scope) -> None:
    if isinstance(port.type, MemRefType):
        sizes: list[Term] = [port.dims.get(dim, size) for dim, size in enumerate(port.shape)]
        scope.buffers[argument] = Buffer.dense(_pointer(port), port.number, sizes, port.is_const)
    else:
        scope.let(argument, f"*{_pointer(port)}" if port.is_pointer else loaded(port.name, port.number))


def define_callee(function: FuncOp, unit: Unit) -> str:
    """Returns the key of its body. Its name stands for a prototype, since it may call itself."""
    name, scope = unit.callees[function], Scope(unit, Aliasing(function, Arenas(function), is_entry=False))
    parameters: dict[str, str] = {}
    try:
        for argument in function.body.entry.args:
            parts = {scope.code.fresh("a"): type for type in scope.part_types(argument.type)}
            scope.bind(argument, list(parts))
            parameters |= parts
        types = [type for result in function.signature.results for type in scope.part_types(result)]
    except UnsupportedError as error:
        raise function.error(f"cannot be written as C: {error}") from None
    results = {scope.code.fresh("result"): declaration(type, "*") for type in types}

    def leave(last: Operation) -> None:
        for result, part in zip(results, (part for value in last.operands for part in scope.parts(value)), strict=True):
            scope.code.add(f"*{result} = {part};")

    write_region(function.body, scope, leave)
    parameters |= results
    head = signature(f"static int {name}", [declaration(type, parameter) for parameter, type in parameters.items()])
    unit.library.define(name, Section.PROTOTYPES, f"{head};")
    unit.library.definitions[head] = _definition(function, head, list(parameters), scope)
    return head


def _definition(function: FuncOp, head: str, parameters: list[str], scope: Scope, result: str = "0") -> Definition:
    scope.code.add(f"return {result};")
    body = scope.code.finish()
    unused = "".join(f"  (void){name};\n" for name in parameters if name not in body.names)
    text = f"{comment(f'@{function.sym_name}')}\n{head} {{\n{unused}{body.text}}}"
    return Definition(Section.FUNCTIONS, [*IDENTIFIER.findall(head), *body.names], text)
