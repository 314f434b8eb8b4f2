"""The memory report on a terminal. It goes to standard error, so that standard output stays IR."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from textwrap import shorten

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from mlopt.cli.files import write_stderr
from mlopt.cli.rendering import printable
from mlopt.cli.reports.comparison import Change, Changes, Comparison
from mlopt.cli.reports.fitting import spell_saving, spell_work, steps_of
from mlopt.cli.reports.places import CallSites
from mlopt.cli.reports.wording import counted, in_bytes, spell_amount, spell_formula, spell_sum, spell_total
from mlopt.fitting.record import Fitting
from mlopt.interfaces.donation import results_in_arguments
from mlopt.ir import Location, Operation
from mlopt.memory.reports.amounts import Amount, bytes_of, total
from mlopt.memory.reports.gauge import sample_of
from mlopt.memory.reports.memory import Account, Arena, Buffer

_MAX_FUNCTIONS = 10
_MAX_BUFFERS = 10
_MAX_LINES = 10
_MAX_STEPS = 4
_MAX_LAYERS = 2
_MAX_TEXT = 60
_NUMBERS = "Bytes", "Before", "After", "Change", "At the peak", "All buffers", "Copied"
"""The columns that are set flush right."""
_WIDTH_OF_A_LOG = 160


def show_table(accounts: Sequence[Account], fittings: Mapping[Operation, Fitting]) -> None:
    """The functions with the highest peak come first."""
    notable = [it for it in accounts if _is_notable(it) or it.function in fittings]
    shown = sorted(notable, key=lambda account: -account.footprint(at_sample=True))
    parts: list[Table | Text] = []
    for account in shown[:_MAX_FUNCTIONS]:
        parts += _tables(account) if _is_notable(account) else ()
        parts += [_fitting_table(fittings[account.function])] if account.function in fittings else ()
    if rest := shown[_MAX_FUNCTIONS:]:
        parts.append(Text(f"and {counted(len(rest), 'smaller function')}, which a .json or .html report shows"))
    _show(parts or [Text("no function allocates or copies a buffer; tensors count once they are bufferized")])


def show_changes(changes: Changes) -> None:
    """The functions whose peak changed most come first."""
    shown = sorted((it for it in changes.functions if it.differs), key=lambda it: -abs(it.figures["peak"].growth))
    parts: list[Table | Text] = [table for it in shown[:_MAX_FUNCTIONS] for table in _change_tables(changes.title, it)]
    if rest := shown[_MAX_FUNCTIONS:]:
        parts.append(Text(f"and {counted(len(rest), 'other function')} changed, as a .json or .html report shows"))
    _show(parts or [Text(printable(f"nothing grew or shrank {changes.title}"))])


def _show(parts: Sequence[Table | Text]) -> None:
    console = Console(stderr=True)
    if not console.is_terminal:
        console.width = _WIDTH_OF_A_LOG
    with console.capture() as captured:
        for part in parts:
            console.print(part)
    write_stderr("".join(f"{line.rstrip()}\n" for line in captured.get().splitlines()))


def _is_notable(account: Account) -> bool:
    return bool(account.buffers or account.copies or results_in_arguments(account.function))


def _tables(account: Account) -> Iterator[Table]:
    time, live = account.peak(at_sample=True)
    op, copies, sites = account.ops[time], account.copies, CallSites(account.locations)
    summary = _table(f"Memory of @{account.function.sym_name}", "Figure", "Bytes", "Details")
    _add(summary, "allocations", _sum(account.allocations), counted(len(account.allocations), "op"))
    _add(summary, "copied", _sum(it.moved for it in copies), counted(len(copies), "copy", "copies"))
    peak_op = f"{printable(op.name)} at {_place(op.loc, sites)}" if live else ""
    _add(summary, "peak", _sum(it.size for it in live), peak_op)
    for row in (*(row for arena in account.arenas for row in _arena_rows(arena)), *_footprint_rows(account)):
        _add(summary, *row)
    for result, argument in results_in_arguments(account.function).items():
        size = bytes_of(account.function.body.entry.args[argument])
        _add(summary, f"result {result}", spell_amount(size), f"leaves in argument {argument}")
    yield summary
    if live:
        yield _live_table(live, sites)


def _arena_rows(arena: Arena) -> Iterator[tuple[str, str, str]]:
    size, gap, at = in_bytes(arena.size), arena.size - arena.peak, ""
    if arena.whole.size.exact is None:
        formula, at = spell_formula(arena.whole.size.formula), " at the sample"
        size += at + (f"\n{formula} B" if formula else "")
    facts = [counted(len(arena.buffers), "buffer"), *["sized on entry"] * bool(at)]
    yield "arena", size, ", ".join(facts + ["passed in as an argument"] * arena.is_argument)
    ratio = f"{arena.size / arena.peak:.3f}x " if arena.peak else ""
    yield "gap", in_bytes(gap) + at, f"the arena is {ratio}its buffers' peak of {in_bytes(arena.peak)}"


def _footprint_rows(account: Account) -> Iterator[tuple[str, str, str]]:
    footprint = in_bytes(account.footprint(at_sample=True))
    if account.has_sample:
        at = "at the bounds" if account.is_bounded else "at the sample"
        yield "footprint", f"{footprint} {at}", "the most bytes of known size held, arenas in full"
    elif account.arenas:
        yield "footprint", footprint, "the most static bytes held, arenas in full"
    if bounded := [f"{it} <= {it.bound}" for it in account.parameters if it.bound is not None]:
        yield "bounds", "", ", ".join(bounded)
    if free := [f"{it} = {sample_of(it)}" for it in account.parameters if it.bound is None]:
        yield "sample", "", f"{', '.join(free)}\nto have the worst case, give these bounds with --bound-arguments"


def _sum(amounts: Iterable[Amount]) -> str:
    return spell_total(total(amounts), "\n")


def _live_table(live: Sequence[Buffer], sites: CallSites) -> Table:
    table = _table("Live at the peak", "Where", "Bytes", "Type", "Source")
    for buffer in live[:_MAX_BUFFERS]:
        where = buffer.home if buffer.offset is None else f"{buffer.home} +{buffer.offset}"
        _add(
            table, where, spell_amount(buffer.size, "\n"), printable(str(buffer.type or "")), _place(buffer.loc, sites)
        )
    if rest := live[_MAX_BUFFERS:]:
        _add(table, f"{len(rest):,} more", _sum(buffer.size for buffer in rest))
    return table


def _change_tables(since: str, comparison: Comparison) -> Iterator[Table]:
    state = ", which is new," if comparison.is_new else ", which is gone," if comparison.number is None else ""
    summary = _table(f"Changes in @{comparison.name}{state} {since}", "Figure", "Before", "After", "Change")
    for name, change in comparison.figures.items():
        if change.before or change.after:
            _add(summary, name, spell_sum(change.before), spell_sum(change.after), _growth(change))
    yield summary
    if not comparison.lines:
        return
    table = _table("Changes by source line", "Source", "At the peak", "All buffers", "Copied")
    for it in comparison.lines[:_MAX_LINES]:
        layers = list(it.line.layers)
        details = [f"in layer {layer}" for layer in layers[:_MAX_LAYERS]]
        details += [f"and {len(layers) - _MAX_LAYERS} more"] * (len(layers) > _MAX_LAYERS)
        details += [shorten(it.line.text, _MAX_TEXT, placeholder=" ...")] * (not it.line.place.file)
        source = "\n".join(map(printable, [it.label, *filter(None, details)]))
        _add(table, source, *map(_change_in_full, it.figures.values()))
    if rest := comparison.lines[_MAX_LINES:]:
        _add(table, f"{counted(len(rest), 'more line')}, which a .json or .html report shows")
    yield table


def _growth(change: Change) -> str:
    terms = (("+", change.after - change.before), ("-", change.before - change.after))
    signed = [f"{sign}({spell_sum(it)})" if any(it) else sign + spell_sum(it) for sign, it in terms if it]
    return " ".join(signed)


def _change_in_full(change: Change) -> str:
    has_both = change.before and change.after and change.before != change.after
    return _growth(change) + (f"\n{spell_sum(change.before)} to {spell_sum(change.after)}" if has_both else "")


def _fitting_table(fitting: Fitting) -> Table:
    table = _table(f"Fitting @{fitting.function.sym_name}", "Step", "Bytes", "Details", "Source")
    saved, sites = max(fitting.before.bytes - fitting.after.bytes, 0), CallSites([it.loc for it in steps_of(fitting)])
    _add(table, "saved", in_bytes(saved), f"footprint {spell_saving(fitting)}")
    _add(table, "work", "", spell_work(fitting))
    for kind, group in groupby(steps_of(fitting), lambda change: change.kind):
        changes = list(group)
        for change in changes[:_MAX_STEPS]:
            _add(table, kind, in_bytes(change.bytes), printable(change.what), _place(change.loc, sites))
        if rest := changes[_MAX_STEPS:]:
            _add(table, kind, in_bytes(sum(change.bytes for change in rest)), f"and {len(rest):,} more")
    return table


def _table(title: str, *headers: str) -> Table:
    columns = [Column(header, justify="right" if header in _NUMBERS else "left", overflow="fold") for header in headers]
    return Table(
        *columns, title=Text(printable(title), "bold"), title_justify="left", box=box.ROUNDED, min_width=len(title)
    )


def _add(table: Table, *cells: str) -> None:
    """As `Text`, a name is never read as markup."""
    table.add_row(*(Text(cell) for cell in cells))


def _place(loc: Location, sites: CallSites) -> str:
    return "\n".join(map(printable, [str(loc.span or "an unknown place"), *sites.describe(loc)]))
