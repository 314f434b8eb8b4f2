"""What differs between MLIR 22 and the other releases from 15 to 24. Op definitions know only 22.

Each difference is one row, which reading and writing share. The rows are in:

    names        ops that were renamed
    spellings    custom forms that changed
    attributes   attributes that came, or changed their name or kind
    repairs      ops that read as they are, but whose regions, results or enum cases changed
    removed      ops that 22 no longer has
    later        ops and flags that came after 22
    missing      what 22 has and another release has not

`rows` and `foreign_ops` have the base classes, `table` finds the rows of an op, and `reading` and `writing` apply them.
A row reads only text that 22 refuses or gives no meaning, unless the caller names another release. Current text in
custom form loads only `repairs` and the base classes.
"""

CURRENT = 22
READABLE = range(15, 25)
WRITABLE = range(19, 25)


def check_version(version: int, known: range) -> None:
    if version not in known:
        raise ValueError(f"the version of MLIR must be from {known[0]} to {known[-1]}, not {version!r}")
