"""The source file and the header for a module that `--prepare-for-c` has run on."""

from collections.abc import Iterator

from mlopt.emit.functions import define_callee, define_entry
from mlopt.emit.header import header_lines
from mlopt.emit.helpers import MACROS
from mlopt.emit.interface import Interface
from mlopt.emit.library import Section
from mlopt.emit.names import identifier
from mlopt.emit.prepare import public_functions
from mlopt.emit.scope import Unit
from mlopt.ir import Operation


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
        self._public = [name for interface in self.interfaces for name in define_entry(interface, self._unit)]
        callees: list[str] = []
        while pending := list(self._unit.callees)[len(callees) :]:
            callees += [define_callee(function, self._unit) for function in pending]
        self._definitions = self._unit.library.reached_from([*callees, *self._public])

    @property
    def private_names(self) -> list[str]:
        """What the source file defines for itself, and would clash with in another that it was joined to."""
        return [name for name in self._unit.library.definitions if name not in self._public]

    def header(self) -> Iterator[bytes]:
        yield "".join(f"{line}\n" for line in header_lines(self.interfaces, self._unit.failures, self._guard)).encode()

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
