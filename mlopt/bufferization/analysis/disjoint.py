"""Proves that a read and a write reach different elements of a buffer."""

from mlopt.analysis.footprints import Footprint
from mlopt.bufferization.analysis.dataflow import Dataflow
from mlopt.dialects.tensor.ops import ExtractSliceOp
from mlopt.interfaces import DestinationStyle
from mlopt.ir import Use, Value


class Footprints:
    """A value's footprint is where it lies if every op from the root down to it is in place.

    If one is not, the value is in a copy, and so disjoint from whatever does not descend from that copy.
    """

    def __init__(self, flow: Dataflow) -> None:
        self._flow = flow
        self._known: dict[Value, Footprint] = {}
        for value in flow.values:
            if isinstance(op := value.op, ExtractSliceOp):
                self._known[value] = self._of(op.source).sliced(op.slice, op.dropped_dims)
            elif isinstance(op, DestinationStyle) and (sources := flow.sources.get(value)):
                self._known[value] = self._of(sources[0][0].value)

    def _of(self, value: Value) -> Footprint:
        return self._known.get(value) or Footprint.whole(value)

    def are_disjoint(self, read: Use, write: Use, in_one_trip: bool) -> bool:
        reading, writing = self._flow.accesses[read], self._flow.accesses[write]
        source, target = self._of(read.value), self._of(write.value)
        # An op that writes a part keeps the rest, and so reads all.
        if reading.part and not reading.writes:
            source = source.sliced(reading.part)
        if writing.part:
            target = target.sliced(writing.part)
        # From one trip to the next, a root that is itself a view may move.
        stays_put = in_one_trip or self._flow.origins(source.root) == (source.root,)
        return stays_put and source.is_disjoint_from(target)
