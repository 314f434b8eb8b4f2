"""Helpers for rewriting a `tensor.pad` whose margin is one value."""

from collections.abc import Sequence

from mlopt.dialects.tensor.ops import PadOp, YieldOp
from mlopt.interfaces import Mixed, is_effect_free, static_if_constant
from mlopt.ir import INDEX, Block, InsertPoint, Region, Value
from mlopt.rewrite import Rewriter


def margins(pad: PadOp) -> tuple[list[Mixed], list[Mixed]]:
    """The low and the high padding, static wherever it is constant."""
    return list(map(static_if_constant, pad.mixed_low)), list(map(static_if_constant, pad.mixed_high))


def is_uniform(pad: PadOp) -> bool:
    """Whether the body does nothing but yield one value."""
    return pad.padding_value is not None and is_effect_free(pad)


def padding_before(rewriter: Rewriter, pad: PadOp) -> Value:
    """The one value that fills the margin, moved out of the op if it is a constant inside."""
    value = pad.padding_value
    assert value
    if value.op and value.op.parent is pad:
        rewriter.move(value.op, InsertPoint.before(pad))
    return value


def pad_like(
    rewriter: Rewriter, pad: PadOp, source: Value, low: Sequence[Mixed], high: Sequence[Mixed], shape: Sequence[int]
) -> Value:
    """Pad `source` to `shape` with the one value that `pad` uses."""
    body = Region(Block([INDEX] * len(shape), [YieldOp(value=padding_before(rewriter, pad))]))
    new = PadOp.of(source, low, high, body, source.type.replace(shape=tuple(shape)))
    new.nofold = pad.nofold
    return rewriter.value(new)
