"""What this user can do about a copy, given the passes that they already run."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mlopt.interfaces.copy_reasons import CopyReason
from mlopt.passes.options import options_of
from mlopt.passes.pipeline import Pipeline, Step


class Advice(NamedTuple):
    remedy: str | None
    declined: str | None
    """Which pass had its turn at the copy, and why it left it."""


def advice_for(cause: CopyReason, pipeline: Pipeline) -> Advice:
    declined, flags = None, list(_unset_options(cause.options, pipeline.all_steps))
    if cause.cure and cause.cure not in pipeline.flags:
        flags.append(f"--{cause.cure}")
    elif cause.cure and cause.declined:
        declined = f"--{cause.cure} leaves it, since {cause.declined}"
    elif cause.cure:
        declined = f"--{cause.cure} ran before this copy was made"
        flags.append(f"--{cause.cure} again at the end")
    to_try = f"try {' or '.join(flags)}" if flags else None
    return Advice("; ".join(filter(None, [cause.remedy, to_try])) or None, declined)


def _unset_options(wanted: Sequence[str], steps: Sequence[Step]) -> Iterator[str]:
    """A pass inside a named pipeline does not count: only the pipeline's own options are the user's to set."""
    for text in wanted:
        name, _, value = text.partition("=")
        for step in (step.written for step in steps):
            if option := options_of(type(step.configured)).get(name):
                if getattr(step.configured, option.field) != option.read(value):
                    yield f"--{step.flag}={text}"
                break
