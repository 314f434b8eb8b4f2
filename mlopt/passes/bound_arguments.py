"""`--bound-arguments`."""

import re
from dataclasses import dataclass
from typing import Annotated

from mlopt.dialects.func.ops import FuncOp
from mlopt.ir import Operation
from mlopt.memory.planning.bounding import bound_arguments
from mlopt.passes.base import Check, Help, Pass, PassContext

_SHAPE = re.compile(r"-?|(?:[0-9]{1,18}|\?)(?:x(?:[0-9]{1,18}|\?))*")
_Shapes = Check("shapes such as 4x512, with commas between them", lambda shapes: all(map(_SHAPE.fullmatch, shapes)))


@dataclass(frozen=True, kw_only=True)
class BoundArguments(Pass):
    """State the largest shape of each argument of the entry function, and assert it on entry."""

    anchor = "builtin.module"
    shapes: Annotated[tuple[str, ...], _Shapes, Help("such as 4x512,4x512; ? leaves a size open, - an argument")] = ()
    entry: Annotated[str, Help("the function; by default @main, or the only public one")] = ""

    def run(self, op: Operation, context: PassContext) -> None:
        sizes = ([] if shape in ("", "-") else shape.split("x") for shape in self.shapes)
        bound_arguments(self._function(op), [[None if it == "?" else int(it) for it in each] for each in sizes])

    def _function(self, module: Operation) -> FuncOp:
        functions = [function for function in module.find_all(FuncOp) if not function.is_declaration]
        name = self.entry.removeprefix("@")
        named = [function for function in functions if function.sym_name == (name or "main")]
        if name and not named:
            error = module.loc.error(f"there is no function @{name} with a body")
            raise error.suggest(name, [function.sym_name for function in functions])
        found = named or [function for function in functions if function.visibility == "public"]
        if not functions:
            raise module.loc.error("there is no function with a body, whose arguments could be bounded")
        if len(found) != 1:
            raise module.loc.error(f"{len(found)} functions could be the entry; name one with 'entry='")
        return found[0]
