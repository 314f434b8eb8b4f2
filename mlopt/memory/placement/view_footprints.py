"""Which part of which buffer each view reaches, while buffers are being replaced by views of others."""

from mlopt.analysis.footprints import Footprint
from mlopt.dialects.memref.ops import SubViewOp
from mlopt.interfaces import ViewLike
from mlopt.interfaces.destinations import Reshaping
from mlopt.ir import Value


class ViewFootprints:
    """Walks each chain of views once. An answer stands until the op that defines its root is erased."""

    def __init__(self) -> None:
        self._known: dict[Value, Footprint] = {}

    def of(self, value: Value) -> Footprint:
        chain: dict[ViewLike, None] = {}  # In a dead block, views may form a cycle.
        while not (footprint := self._current(value)):
            if not isinstance(value.op, ViewLike) or value.index or value.op in chain:
                footprint = self._known[value] = Footprint.whole(value)
                break
            chain[value.op] = None
            value = value.op.view_source
        for view in reversed(chain):
            footprint = self._known[view.results[0]] = _through(view, footprint)
        return footprint

    def _current(self, value: Value) -> Footprint | None:
        known = self._known.get(value)
        return None if known and known.root.op and known.root.op.block is None else known


def _through(view: ViewLike, source: Footprint) -> Footprint:
    if isinstance(view, SubViewOp):
        return source.sliced(view.slice, view.dropped_dims)
    return (source if isinstance(view, Reshaping) else Footprint.whole(source.root)).reshaped()
