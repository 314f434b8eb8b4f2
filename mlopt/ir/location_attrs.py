"""The kinds of `loc(...)`."""

from mlopt.ir.interning import Attribute, Show
from mlopt.ir.strings import quote


class LocationAttr(Attribute):
    """What `loc(...)` holds."""

    def body(self, show: Show) -> str:
        """The text inside `loc(...)`."""
        raise NotImplementedError

    def render(self, show: Show) -> str:
        return f"loc({self.body(show)})"


def _nested(location: LocationAttr, show: Show) -> str:
    text = show(location)
    return text[len("loc(") : -1] if text.startswith("loc(") else text


class UnknownLoc(LocationAttr):
    def body(self, show: Show) -> str:
        return "unknown"


class FileLoc(LocationAttr):
    """A point in a file, or a range if `end` holds its last line and column."""

    file: str
    line: int
    column: int
    end: tuple[int, int] | None = None

    @property
    def place(self) -> str:
        """As a message spells it. An exporter that knows no column gives 0."""
        return f"{self.file}:{self.line}" + (f":{self.column}" if self.column else "")

    def body(self, show: Show) -> str:
        start = f"{quote(self.file)}:{self.line}:{self.column}"
        if self.end in (None, (self.line, self.column)):
            return start
        assert self.end
        line, column = self.end
        return f"{start} to {'' if line == self.line else line}:{column}"


class NameLoc(LocationAttr):
    name: str
    child: LocationAttr = UnknownLoc()

    def body(self, show: Show) -> str:
        child = _nested(self.child, show) if self.child is not UnknownLoc() else ""
        return f"{quote(self.name)}({child})" if child else quote(self.name)


class CallSiteLoc(LocationAttr):
    callee: LocationAttr
    caller: LocationAttr

    def body(self, show: Show) -> str:
        return f"callsite({_nested(self.callee, show)} at {_nested(self.caller, show)})"


class FusedLoc(LocationAttr):
    parts: tuple[LocationAttr, ...]
    metadata: Attribute | None = None

    def body(self, show: Show) -> str:
        metadata = f"<{show(self.metadata)}>" if self.metadata else ""
        return f"fused{metadata}[{', '.join(_nested(part, show) for part in self.parts)}]"


def spell_pretty(location: LocationAttr, show: Show) -> str:
    """The form of `--mlir-pretty-debuginfo`."""
    match location:
        case UnknownLoc():
            return "[unknown]"
        case FileLoc(file):
            return file + location.body(show).removeprefix(quote(file))
        case CallSiteLoc(callee, caller):
            gap = "" if isinstance(callee, NameLoc) and isinstance(caller, FileLoc) else "\n"
            return f"{show(callee)}{gap} at {show(caller)}"
    return location.body(show).removeprefix("fused")
