"""The memory report on a terminal. It goes to standard error, so that standard output stays IR."""

from collections.abc import Iterator, Sequence

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from mlopt.cli.files import write_stderr
from mlopt.cli.rendering import printable
from mlopt.cli.reports.places import users_line
from mlopt.cli.reports.wording import counted, in_bytes, spell_amount, spell_total
from mlopt.interfaces.donation import results_in_arguments
from mlopt.ir import Location
from mlopt.memory.reports.amounts import bytes_of, total
from mlopt.memory.reports.memory import Account, Buffer

_MAX_FUNCTIONS = 10
_MAX_BUFFERS = 10
_WIDTH_OF_A_LOG = 160


def show_table(accounts: Sequence[Account]) -> None:
    """The functions with the highest peak come first."""
    console = Console(stderr=True)
    if not console.is_terminal:
        console.width = _WIDTH_OF_A_LOG
    notable = [it for it in accounts if it.buffers or it.copies or results_in_arguments(it.function)]
    shown = sorted(notable, key=lambda account: -account.footprint())
    with console.capture() as captured:
        for account in shown[:_MAX_FUNCTIONS]:
            console.print(*_tables(account))
        if rest := shown[_MAX_FUNCTIONS:]:
            console.print(Text(f"and {counted(len(rest), 'smaller function')}, which a .json or .html report shows"))
        if not shown:
            console.print(Text("no function allocates or copies a buffer; tensors count once they are bufferized"))
    write_stderr("".join(f"{line.rstrip()}\n" for line in captured.get().splitlines()))


def _tables(account: Account) -> Iterator[Table]:
    time, live = account.peak()
    op, copies = account.ops[time], account.copies
    summary = _table(f"Memory of @{account.function.sym_name}", "Figure", "Bytes", "Details")
    _add(summary, "allocations", spell_total(total(account.allocations)), counted(len(account.allocations), "op"))
    _add(summary, "copied", spell_total(total(it.moved for it in copies)), counted(len(copies), "copy", "copies"))
    _add(
        summary,
        "peak",
        spell_total(total(it.size for it in live)),
        f"{printable(op.name)} at {_place(op.loc)}" if live else "",
    )
    for arena in account.arenas:
        passed, gap = ", passed in as an argument" * arena.is_argument, arena.size - arena.peak
        _add(summary, "arena", in_bytes(arena.size), counted(len(arena.buffers), "buffer") + passed)
        ratio = f"{arena.size / arena.peak:.3f}x " if arena.peak else ""
        _add(summary, "gap", in_bytes(gap), f"the arena is {ratio}its buffers' peak of {in_bytes(arena.peak)}")
    if account.arenas:
        _add(summary, "footprint", in_bytes(account.footprint()), "the most static bytes held, arenas in full")
    for result, argument in results_in_arguments(account.function).items():
        size = bytes_of(account.function.body.entry.args[argument])
        _add(summary, f"result {result}", spell_amount(size), f"leaves in argument {argument}")
    yield summary
    if live:
        yield _live_table(live)


def _live_table(live: Sequence[Buffer]) -> Table:
    table = _table("Live at the peak", "Where", "Bytes", "Type", "Source")
    for buffer in live[:_MAX_BUFFERS]:
        where = buffer.home if buffer.offset is None else f"{buffer.home} +{buffer.offset}"
        _add(table, where, spell_amount(buffer.size), printable(str(buffer.type or "")), _place(buffer.loc))
    if rest := live[_MAX_BUFFERS:]:
        _add(table, f"{len(rest):,} more", spell_total(total(buffer.size for buffer in rest)))
    return table


def _table(title: str, *headers: str) -> Table:
    columns = [Column(header, justify="right" if header == "Bytes" else "left", overflow="fold") for header in headers]
    return Table(*columns, title=Text(printable(title), "bold"), title_justify="left", box=box.ROUNDED)


def _add(table: Table, *cells: str) -> None:
    """As `Text`, a name is never read as markup."""
    table.add_row(*(Text(cell) for cell in cells))


def _place(loc: Location) -> str:
    places = [str(place) for place in (loc.span, users_line(loc)) if place] or ["an unknown place"]
    return "\nfrom ".join(map(printable, places))
