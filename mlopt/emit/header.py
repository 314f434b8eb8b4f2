"""The text of the header."""

from collections.abc import Iterator, Mapping, Sequence

from mlopt.emit.interface import Interface, Port
from mlopt.emit.names import comment
from mlopt.ir import MemRefType
from mlopt.ir.layouts import spell_size

_CONTRACT = """\
/* Written by mlopt.
 *
 * Arrays are dense and row-major. An i1 takes a byte, a float of under 32 bits is its bits, and a complex number is its
 * real and its imaginary part. In a _SHAPE, -1 is a size that varies. An array that is written may overlap no other.
 * The arena is scratch memory of the given size and alignment: it needs no contents, and keeps none between calls.
 * A function returns 0, or the code of the assertion that failed. */"""


def header_lines(interfaces: Sequence[Interface], failures: Mapping[str, int], guard: str) -> Iterator[str]:
    yield from (_CONTRACT, f"#ifndef {guard}", f"#define {guard}", "", "#include <stdint.h>")
    if any(interface.size_signature for interface in interfaces):
        yield "#include <string.h> /* For size_t. */"
    yield from ("", "#ifdef __cplusplus", 'extern "C" {', "#endif", "")
    if failures:
        yield from (*(comment(f"Code {code}: {message}") for message, code in failures.items()), "")
    for interface in interfaces:
        yield from _function(interface)
    yield from ("#ifdef __cplusplus", "}", "#endif", "", "#endif")


def _function(interface: Interface) -> Iterator[str]:
    macro, arenas = interface.name.upper(), interface.arenas
    yield comment(f"@{interface.function.sym_name}")
    if not arenas.dynamic:
        yield f"#define {macro}_ARENA_BYTES {arenas.size}"
    yield from (f"#define {macro}_ARENA_ALIGNMENT {arenas.alignment}", "")
    for port in interface.ports:
        yield from (*_port(port, f"{macro}_{port.name.upper()}"), "")
    if interface.size_signature:
        yield f"{interface.size_signature};"
    yield from (f"{interface.signature};", "")


def _port(port: Port, macro: str) -> Iterator[str]:
    element = port.type.element if isinstance(port.type, MemRefType) else port.type
    spelled = "x".join([*map(spell_size, port.shape), str(element)])
    yield comment(", ".join([f"{port.name}: {spelled}", *port.remarks]))
    yield f"#define {macro}_TYPE {port.number.part.c_type}"
    yield f"#define {macro}_RANK {len(port.shape)}"
    if port.shape:
        yield f"#define {macro}_SHAPE {{{', '.join(str(max(size, -1)) for size in port.shape)}}}"
    if not port.dims:
        count = port.type.num_elements if isinstance(port.type, MemRefType) else 1
        yield f"#define {macro}_COUNT {count * (1 + port.number.is_complex)}"
