"""What a `loc(...)` says of the program that the input was exported from. Every message and report asks here."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mlopt.ir.location_attrs import CallSiteLoc, FileLoc, FusedLoc, LocationAttr, NameLoc, UnknownLoc
from mlopt.limits import temporary_cache

_FRAMEWORK = (
    r"(^|[/\\])(torch|torch_mlir|torch_xla|jax|jaxlib|flax|haiku|equinox|optax|tensorflow|keras|einops)[/\\]"
    r"|[/\\]python3\.\d+[/\\]\w+\.py$|^<(frozen |eval_with_key>)"
)
"""The files of frameworks, of Python itself, and those that a tracer generates."""

_INSTALLED = r"(site|dist)-packages[/\\]"


class Provenance(NamedTuple):
    line: FileLoc | None = None
    """The innermost line of the user's own code."""
    reached: FileLoc | None = None
    """The innermost line of all, if that is another."""
    callers: tuple[FileLoc, ...] = ()
    """The user's lines that led to `line`, innermost first."""
    layer: str | None = None

    def __str__(self) -> str:
        """Such as `net.py:6, layer encoder/conv1`. Empty if nothing is known."""
        line, layer = self.line.place if self.line else "", f"layer {self.layer}" if self.layer else ""
        return ", ".join(filter(None, [line, layer]))


@temporary_cache
def provenance_of(location: LocationAttr) -> Provenance:
    parts = list(_parts_of(location))
    layers = (part.name for part, is_frame in parts if isinstance(part, NameLoc) and _is_layer(part, is_frame))
    layer = next(layers, None)
    if not (stack := [part for part, _ in parts if isinstance(part, FileLoc)]):
        return Provenance(layer=layer)
    own = min(map(_foreignness, stack))
    line, *callers = (frame for frame in stack if _foreignness(frame) == own)
    return Provenance(line, None if line is stack[0] else stack[0], tuple(callers), layer)


def _parts_of(location: LocationAttr) -> Iterator[tuple[LocationAttr, bool]]:
    """Each part once, innermost first, and whether it is a frame of a call stack.

    Of a fused location, the parts after the first with a line of the user's are other ops' stacks, and are left out.
    """
    pending: list[tuple[LocationAttr, bool, int | None]] = [(location, False, None)]
    seen, own_lines = set[LocationAttr](), 0
    while pending:
        part, is_frame, own_lines_at_fusion = pending.pop()
        if part in seen or (own_lines_at_fusion not in (None, own_lines) and not _is_bare_name(part)):
            continue
        seen.add(part)
        yield part, is_frame
        match part:
            case FileLoc():
                own_lines += not _foreignness(part)
            case NameLoc(_, child):
                pending.append((child, True, None))
            case CallSiteLoc(callee, caller):
                pending += (caller, True, None), (callee, True, None)
            case FusedLoc(parts):
                pending += ((each, is_frame, own_lines) for each in reversed(parts))


def _is_bare_name(location: LocationAttr) -> bool:
    return isinstance(location, NameLoc) and isinstance(location.child, UnknownLoc)


def _is_layer(name: NameLoc, is_frame: bool) -> bool:
    """JAX names each frame after its Python function, and TensorFlow gives an op's type as `Conv2D:`."""
    return bool(name.name) and not name.name.endswith(":") and not (is_frame and isinstance(name.child, FileLoc))


def _foreignness(frame: FileLoc) -> int:
    """0 for the user's files. One in a folder that is merely called `torch` still comes before an installed one."""
    return 1 + bool(re.search(_INSTALLED, frame.file)) if re.search(_FRAMEWORK, frame.file) else 0
