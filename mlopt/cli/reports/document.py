"""The memory report as JSON. docs/memory-report.md describes the format."""

from collections.abc import Mapping, Sequence
from typing import Any

from mlopt.cli.reports.fitting import steps_of
from mlopt.cli.reports.places import CallSites, excerpt, users_line
from mlopt.cli.reports.remedies import advice_for
from mlopt.fitting.record import Fitting
from mlopt.interfaces.donation import results_in_arguments
from mlopt.ir import Location, Operation, Value
from mlopt.memory.reports.amounts import Amount, Total, bytes_of, total
from mlopt.memory.reports.copies import Copy, by_cause
from mlopt.memory.reports.memory import Account, Buffer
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
    time, live = account.peak()
    sites = CallSites(account.locations)
    homes = [number for number, arena in enumerate(account.arenas) for _ in arena.buffers]
    buffers = list(zip(account.buffers, [*homes, *[None] * len(account.others)], strict=True))
    return {
        "name": account.function.sym_name,
        "allocations": {"count": len(account.allocations), **_total(total(account.allocations))},
        "copied": {"count": len(account.copies), **_total(total(copy.moved for copy in account.copies))},
        "peak": {
            **_total(total(buffer.size for buffer in live)),
            "time": time,
            "op": account.ops[time].name,
            "source": _source(account.ops[time].loc, sites),
            "live": [number for number, (buffer, _) in enumerate(buffers) if buffer.period.holds(time)],
        },
        "footprint_bytes": account.footprint(),
        "results_in_arguments": [
            _result_in(account.function.body.entry.args[argument], result)
            for result, argument in results_in_arguments(account.function).items()
        ],
        "arenas": [
            {"bytes": it.size, "peak_bytes": it.peak, "gap_bytes": it.size - it.peak, "is_argument": it.is_argument}
            for it in account.arenas
        ],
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
    if fitting is None or fitting.before is None:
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


def _result_in(argument: Value, result: int) -> Json:
    return {"result": result, "argument": argument.index, "type": str(argument.type), **_amount(bytes_of(argument))}


def _buffer(buffer: Buffer, arena: int | None, sites: CallSites) -> Json:
    return {
        "type": str(buffer.type) if buffer.type else None,
        **_amount(buffer.size),
        "home": buffer.home,
        "arena": arena,
        "offset": buffer.offset,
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
    return {"bytes": amount.exact, "dynamic": None if amount.exact is not None else amount._asdict()}


def _total(total: Total) -> Json:
    return {"bytes": total.static, "num_dynamic": total.num_dynamic}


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
