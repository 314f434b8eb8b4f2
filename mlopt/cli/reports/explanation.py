"""`--explain-copies`."""

from collections.abc import Iterator, Sequence
from textwrap import wrap

import click

from mlopt.analysis.manager import Analyses
from mlopt.analysis.symbolic import SymbolicSizes
from mlopt.cli.rendering import printable, show_styled
from mlopt.cli.reports.places import CallSites, excerpt
from mlopt.cli.reports.remedies import advice_for
from mlopt.cli.reports.tracking import CopyTracking
from mlopt.cli.reports.wording import counted, spell_amount, spell_total
from mlopt.dialects.func.ops import FuncOp
from mlopt.interfaces.copy_reasons import Witness
from mlopt.ir import MemRefType, Operation
from mlopt.memory.reports.amounts import Amount, total
from mlopt.memory.reports.copies import Copy, by_cause, copies_in
from mlopt.memory.reports.gauge import Gauge

_IN_FULL = 3
_IN_BRIEF = 5
_WIDTH = 120
_MARGIN = " " * 13


class ExplainCopies(CopyTracking):
    def after_passes(self, module: Operation) -> None:
        copies = copies_in(module, Gauge(SymbolicSizes(module, Analyses())))
        groups, sites = by_cause(copies), CallSites(copy.op.loc for copy in copies)
        heading = f"{_summary(copies)}, for {counted(len(groups), 'cause')}" if copies else "no copies"
        lines = [click.style(heading, bold=True)]
        for number, group in enumerate(groups, 1):
            lines += ["", *self._group(number, group, sites)]
        show_styled("\n".join(lines) + "\n")

    def _group(self, number: int, copies: Sequence[Copy], sites: CallSites) -> Iterator[str]:
        cause = copies[0].cause
        yield click.style(f"{number}. {_summary(copies)}: ", fg="blue", bold=True) + click.style(cause.why, bold=True)
        advice = advice_for(cause, self.pipeline)
        for label, text in ("remedy:", advice.remedy), ("tried: ", advice.declined):
            if lines := wrap(text or "", _WIDTH - 10, break_on_hyphens=False):
                yield f"  {click.style(label, fg='green', bold=True)} " + f"\n{' ' * 10}".join(lines)
        # The spans of many copies with one cause look alike, so the largest stands for them.
        in_full = len(copies) if self.settings.explain_copies == "all" or len(copies) <= _IN_FULL else 1
        for copy in copies[:in_full]:
            yield from ("", *_in_full(copy, sites))
        if brief := copies[in_full : in_full + _IN_BRIEF]:
            yield from ("", *(_in_brief(copy, sites) for copy in brief))
        if rest := copies[in_full + _IN_BRIEF :]:
            yield f"  and {_summary(rest)}, which --explain-copies=all shows"


def _summary(copies: Sequence[Copy]) -> str:
    moved = total(copy.moved for copy in copies)
    size = "dynamic size" if all(copy.moved.at_sample is None for copy in copies) else spell_total(moved)
    return f"{counted(len(copies), 'copy', 'copies')} of {size}"


def _headline(copy: Copy) -> str:
    function, type = copy.op.enclosing(FuncOp), copy.type
    text = f"of {type.replace(layout=None) if isinstance(type, MemRefType) else type}"
    if copy.runs != Amount(1):
        text += " on each trip of a loop" if copy.runs.exact is None else f" over {copy.runs.exact:,} trips"
    text += f" in @{function.sym_name}" if function else ""
    return f"  {click.style(spell_amount(copy.moved), bold=True)} {printable(text)}"


def _in_brief(copy: Copy, sites: CallSites) -> str:
    span = copy.op.loc.span
    place = ", ".join(sites.describe(copy.op.loc)) or (f"at {span}" if span else "")
    return f"{_headline(copy)} {printable(place)}".rstrip()


def _in_full(copy: Copy, sites: CallSites) -> Iterator[str]:
    yield _headline(copy)
    for witness in copy.witnesses:
        yield from _witness(witness, sites)
    if all(witness.loc.span != copy.op.loc.span for witness in copy.witnesses):
        yield from _witness(Witness("copied", copy.op.loc), sites)


def _witness(witness: Witness, sites: CallSites) -> Iterator[str]:
    span = witness.loc.span
    yield click.style(f"    {witness.role:9}", fg="cyan") + printable(str(span or "by an op that a pass made"))
    yield from (_MARGIN + printable(phrase) for phrase in sites.describe(witness.loc))
    if span:
        text, column = excerpt(span, _WIDTH - len(_MARGIN))
        yield _MARGIN + printable(text)
        yield _MARGIN + " " * column + click.style("^", fg="green", bold=True)
