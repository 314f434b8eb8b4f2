"""What `memref.prefetch` and `affine.prefetch` share."""

from typing import Annotated, Any

from mlopt.ir import I32
from mlopt.ods import Attr, Boolean, Op, integer_that, optional
from mlopt.syntax import OpState, Printer

HINTS = "custom<prefetch_hints>($is_write, $locality_hint, $is_data_cache)"

Locality = Annotated[
    int, integer_that(I32, "whose minimum value is 0 whose maximum value is 3", lambda value: 0 <= value <= 3)
]


class PrefetchHints(Op):
    """Reads and prints `HINTS`."""

    is_write: Attr[Boolean] = optional(name="isWrite")
    locality_hint: Attr[Locality] = optional(name="localityHint")
    is_data_cache: Attr[Boolean] = optional(name="isDataCache")

    @classmethod
    def parse_prefetch_hints(cls, state: OpState, *parts: Any) -> None:
        access, locality, cache = parts[-3:]
        if access not in ("read", "write"):
            raise state.error("rw specifier has to be 'read' or 'write'")
        if cache not in ("data", "instr"):
            raise state.error("cache type has to be 'data' or 'instr'")
        state.set("is_write", access == "write")
        state.set("locality_hint", locality)
        state.set("is_data_cache", cache == "data")

    def print_prefetch_hints(self, printer: Printer, *fields: str) -> str:
        access, cache = "write" if self.is_write else "read", "data" if self.is_data_cache else "instr"
        return f"{access}, locality<{self.locality_hint}>, {cache}"
