"""The source file and the header for a module that `--prepare-for-c` has run on."""

from collections.abc import Iterator

from mlopt.emit.functions import define_callee, define_entry
from mlopt.emit.helpers import MACROS
from mlopt.emit.interface import Interface
from mlopt.emit.library import Section
from mlopt.emit.names import comment, identifier
from mlopt.emit.prepare import public_functions
from mlopt.emit.scope import Unit
from mlopt.ir import Operation

_CONTRACT = """\
/* Written by mlopt.
 *
 * Arrays are dense and row-major. An i1 takes a byte, a float of under 32 bits is its bits, and a complex number is its
 * real and its imaginary part. In a _SHAPE, -1 is a size that varies. An array that is written may overlap no other.
 * The arena is scratch memory of the given size and alignment: it needs no contents, and keeps none between calls.
 * A function returns 0, or the code of the assertion that failed. */"""


class Program:
    """Every error is raised on construction. Writing cannot fail."""

    def __init__(self, module: Operation, stem: str) -> None:
        self._stem, self._unit = stem, Unit(module)
        prefix = identifier(stem)
        self._prefix = prefix if prefix[:1].isalpha() else f"model_{prefix}".rstrip("_")
        functions = public_functions(module)
        if not functions:
            raise module.loc.error("there is no public function to write as C")
        self.interfaces = [Interface(function, self._prefix, self._unit) for function in functions]
        self._guard = self._unit.library.names.claim(f"{self._prefix}_h_included").upper()
        for interface in self.interfaces:
            define_entry(interface, self._unit)
        callees: list[str] = []
        while pending := list(self._unit.callees)[len(callees) :]:
            callees += [define_callee(function, self._unit) for function in pending]
        self._definitions = self._unit.library.reached_from([*callees, *(it.name for it in self.interfaces)])

    @property
    def private_names(self) -> list[str]:
        """What the source file defines for itself, and would clash with in another that it was joined to."""
        public = {interface.name for interface in self.interfaces}
        return [name for name in self._unit.library.definitions if name not in public]

    def header(self) -> Iterator[bytes]:
        lines = [_CONTRACT, f"#ifndef {self._guard}", f"#define {self._guard}", "", "#include <stdint.h>", ""]
        lines += ["#ifdef __cplusplus", 'extern "C" {', "#endif", ""]
        if failures := self._unit.failures:
            lines += [*(comment(f"Code {code}: {message}") for message, code in failures.items()), ""]
        for interface in self.interfaces:
            lines += [*interface.header(), ""]
        lines += ["#ifdef __cplusplus", "}", "#endif", "", "#endif", ""]
        yield "\n".join(lines).encode()

    def source(self) -> Iterator[bytes]:
        includes = f'#include "{self._stem}.h"\n\n#include <math.h>\n#include <string.h>\n'
        yield f"/* Written by mlopt. The header says how to call it. */\n{includes}\n{MACROS}".encode()
        previous = None
        for section, _, text in self._definitions:
            is_listed = section == previous and section in (Section.TYPES, Section.PROTOTYPES)
            yield b"" if is_listed else b"\n"
            yield from [text.encode()] if isinstance(text, str) else text()
            yield b"\n"
            previous = section
