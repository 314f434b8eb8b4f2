"""What the `--mlir-print-*` and `--mlir-elide-*` flags choose."""

from typing import NamedTuple

from mlopt.ir.elements import MAX_LISTED_ELEMENTS


class PrintOptions(NamedTuple):
    generic: bool = False
    debuginfo: bool = False
    local_scope: bool = False
    """Spell everything in place: no aliases and no resource section."""
    max_elements: int | None = None
    """Larger constants, unless they are splats, print as `dense_resource<__elided__>`."""
    max_listed_elements: int = MAX_LISTED_ELEMENTS
    """Larger constants print in hexadecimal; with -1, none does."""
    max_resource_length: int | None = None
    """Blobs with more characters are left out."""
    pretty_debuginfo: bool = False
    """Spell locations for people. The parser cannot read that."""
    skip_regions: bool = False
    unique_ids: bool = False
    """Never give a number to two values, even in different regions."""
    value_users: bool = False
    """Add comments that name the users of each value."""
    names_from_locations: bool = False
    """Name each value after the first name in its location."""
