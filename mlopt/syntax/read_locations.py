"""The actions of `grammar/locations.lark`."""

from typing import Any

from mlopt.ir import Attribute, LocationAttr
from mlopt.ir.location_attrs import CallSiteLoc, FileLoc, FusedLoc, NameLoc, UnknownLoc
from mlopt.syntax.lexer import HASH, QUOTE, Token, terminal
from mlopt.syntax.reader import Phrase, Reader

LOCATIONS = Phrase("locations", r"loc\([^()\n]*\)", levels=0)
PLACES = Phrase("locations", start="place")
LOCATIONS.actions.update(
    location=lambda reader, place: place,
    callsite_location=lambda reader, callee, caller: CallSiteLoc(callee, caller),
    name_location=lambda reader, name, child: NameLoc(name, child or UnknownLoc()),
    unknown_location=lambda reader: UnknownLoc(),
)


@terminal("LOCATION", ("loc",), "expected location instance")
def scan_location(reader: Reader, token: Token, context: Any) -> LocationAttr:
    location: LocationAttr = reader.read(LOCATIONS, token)
    return location


@terminal("PLACE", (HASH, QUOTE, "callsite", "fused", "unknown"), "expected location instance")
def scan_place(reader: Reader, token: Token, context: Any) -> LocationAttr:
    location: LocationAttr = reader.read(PLACES, token)
    return location


@LOCATIONS.action
def aliased_location(reader: Reader, attr: Attribute) -> LocationAttr:
    if not isinstance(attr, LocationAttr):
        raise reader.fault(f"expected location, but found '{attr}'")
    return attr


@LOCATIONS.action
def file_location(reader: Reader, file: str, line: int, *rest: int | None) -> LocationAttr:
    column, last_line, last_column = (*rest, None, None)[:3]
    end = None if last_column is None else (line if last_line is None else last_line, last_column)
    return FileLoc(file, line, column or 0, end)


@LOCATIONS.action
def fused_location(reader: Reader, metadata: Attribute | None, *given: LocationAttr) -> LocationAttr:
    """Flattens parts with the same metadata, and drops unknown and repeated ones."""
    parts: dict[LocationAttr, None] = {}
    for part in given:
        parts |= dict.fromkeys(part.parts if isinstance(part, FusedLoc) and part.metadata is metadata else [part])
    parts.pop(UnknownLoc(), None)
    if len(parts) <= 1 and not metadata:
        return next(iter(parts), UnknownLoc())
    return FusedLoc(tuple(parts) or (UnknownLoc(),), metadata)


PLACES.actions.update(LOCATIONS.actions)
