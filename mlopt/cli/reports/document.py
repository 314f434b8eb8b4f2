"""The memory report as JSON. docs/memory-report.md describes the format."""

from collections.abc import Mapping, Sequence
from typing import Any

from mlopt.cli.reports.fitting import steps_of
from mlopt.cli.reports.places import CallSites, excerpt, users_line
from mlopt.cli.reports.remedies import advice_for
from mlopt.cli.reports.wording import spell_formula
from mlopt.fitting.record import Fitting
from mlopt.interfaces.donation import results_in_arguments
from mlopt.ir import Location, Operation, Value
from mlopt.memory.reports.amounts import Amount, Total, bytes_of, total
from mlopt.memory.reports.copies import Copy, by_cause
from mlopt.memory.reports.gauge import sample_of
from mlopt.memory.reports.memory import Account, Arena, Buffer
from mlopt.passes.pipeline import Pipeline

Json = dict[str, Any]

FORMAT_VERSION = 1
"""Goes up when a key is dropped or changes its meaning, but not when one is added."""

_MAX_LINE = 240


def document_of(
    accounts: Sequence[Account], fittings: Mapping[Operation, Fitting], input: str, pipeline: Pipeline
) -> Json:
    return {
        "format_version": FORMAT_VERSION,
        "input": "<stdin>" if input == "-" else input,
        "functions": [_function(it, pipeline) | {"fitting": _fitting(fittings.get(it.function))} for it in accounts],
    }


def _function(account: Account, pipeline: Pipeline) -> Json:
    sites = CallSites(account.locations)
    homes = [number for number, arena in enumerate(account.arenas) for _ in arena.buffers]
    buffers = list(zip(account.buffers, [*homes, *[None] * len(account.others)], strict=True))
    return {
        "name": account.function.sym_name,
        "allocations": {"count": len(account.allocations), **_total(total(account.allocations))},
        "copied": {"count": len(account.copies), **_total(total(copy.moved for copy in account.copies))},
        "peak": _peak(account, sites, at_sample=False),
        "footprint_bytes": account.footprint(),
        "sample": _sample(account, sites) if account.has_sample else None,
        "results_in_arguments": [
            _result_in(account.function.body.entry.args[argument], result)
            for result, argument in results_in_arguments(account.function).items()
        ],
        "arenas": list(map(_arena, account.arenas)),
        "buffers": [_buffer(buffer, arena, sites) for buffer, arena in buffers],
        "causes": [
            {
                "why": group[0].cause.why,
                **advice_for(group[0].cause, pipeline)._asdict(),
                "copies": [_copy(copy, sites) for copy in group],
            }
            for group in by_cause(account.copies)
        ],
    }


def _fitting(fitting: Fitting | None) -> Json | None:
    if fitting is None:
        return None
    sites = CallSites(step.loc for step in steps_of(fitting))
    return {
        "before": fitting.before._asdict(),
        "after": fitting.after._asdict(),
        "is_planned": fitting.is_planned,
        "changes": [
            {"kind": it.kind, "bytes": it.bytes, "what": it.what, "source": _source(it.loc, sites)}
            for it in steps_of(fitting)
        ],
    }


def _peak(account: Account, sites: CallSites, at_sample: bool) -> Json:
    time, live = account.peak(at_sample)
    return {
        **_total(total(buffer.size for buffer in live)),
        "time": time,
        "op": account.ops[time].name,
        "source": _source(account.ops[time].loc, sites),
        "live": [number for number, buffer in enumerate(account.buffers) if buffer.period.holds(time)],
    }


def _sample(account: Account, sites: CallSites) -> Json:
    return {
        "dimensions": [{"name": str(it), "size": sample_of(it), "bound": it.bound} for it in account.parameters],
        "peak": _peak(account, sites, at_sample=True),
        "footprint_bytes": account.footprint(at_sample=True),
        "is_bounded": account.is_bounded,
    }


def _arena(arena: Arena) -> Json:
    sizes = {"bytes": arena.size, "peak_bytes": arena.peak, "gap_bytes": arena.size - arena.peak}
    if arena.whole.size.exact is not None:
        return {**sizes, "is_argument": arena.is_argument}
    formula = spell_formula(arena.whole.size.formula)
    return {**dict.fromkeys(sizes), "is_argument": arena.is_argument, "formula": formula, "sample": sizes}


def _result_in(argument: Value, result: int) -> Json:
    return {"result": result, "argument": argument.index, "type": str(argument.type), **_amount(bytes_of(argument))}


def _buffer(buffer: Buffer, arena: int | None, sites: CallSites) -> Json:
    return {
        "type": str(buffer.type) if buffer.type else None,
        **_amount(buffer.size),
        "home": buffer.home,
        "arena": arena,
        "offset": buffer.offset,
        **({} if buffer.sample_offset == buffer.offset else {"offset_at_sample": buffer.sample_offset}),
        **buffer.period._asdict(),
        "note": buffer.note,
        "source": _source(buffer.loc, sites),
    }


def _copy(copy: Copy, sites: CallSites) -> Json:
    return {
        "type": str(copy.type),
        **_amount(copy.moved),
        "runs": copy.runs.exact,
        "source": _source(copy.op.loc, sites),
        "spans": {role: _source(loc, sites) for role, loc in copy.witnesses},
    }


def _amount(amount: Amount) -> Json:
    if amount.exact is not None:
        return {"bytes": amount.exact, "dynamic": None}
    return {
        "bytes": None,
        "dynamic": {"factor": amount.factor, "unknowns": amount.unknowns},
        "formula": spell_formula(amount.formula),
        "bytes_at_bounds": amount.most,
        "bytes_at_sample": amount.sample,
        "depends_on_data": amount.depends_on_data,
    }


def _total(total: Total) -> Json:
    counts = {"bytes": total.static, "num_dynamic": len(total.dynamic)}
    if not total.dynamic:
        return counts
    return counts | {
        "formula": spell_formula(total.formula) if total.formula.terms else None,
        "num_without_formula": sum(amount.formula is None for amount in total.dynamic),
        "bytes_at_bounds": total.at_bounds,
        "bytes_at_sample": total.at_sample,
    }


def _source(loc: Location, sites: CallSites) -> Json | None:
    if (span := loc.span) is None:
        return None
    provenance = loc.provenance
    return {
        "line": span.line,
        "column": span.column,
        "text": excerpt(span, _MAX_LINE).text,
        "origin": users_line(loc),
        "layer": provenance.layer,
        "callers": [caller.place for caller in provenance.callers],
        "call_site": sites.of(loc),
    }
