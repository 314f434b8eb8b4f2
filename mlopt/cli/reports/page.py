"""The memory report as one HTML page, which draws the JSON document that it holds."""

import json
from importlib.resources import files
from string import Template

from mlopt.cli.reports.document import Json
from mlopt.packing import Item, pack


def page_of(document: Json) -> str:
    data = {**document, "layouts": [_layout(function["buffers"]) for function in document["functions"]]}
    parts = {"css": _read("page.css"), "js": "\n".join(map(_read, ["words.js", "plot.js", "page.js"]))}
    # With no `<` in the data, nothing in it can end its script element.
    return Template(_read("page.html")).substitute(parts, data=json.dumps(data).replace("<", "\\u003c"))


def _read(name: str) -> str:
    return (files(__package__) / name).read_text("utf-8")


def _layout(buffers: list[Json]) -> list[int]:
    """Where to draw each buffer. Outside an arena only the run has addresses, so these are packed for the picture.

    Buffers whose size is not known even at the sample have a band of their own, with one row for each.
    """
    offsets = [buffer.get("offset_at_sample", buffer["offset"]) or 0 for buffer in buffers]
    sizes = [buffer.get("bytes_at_sample", buffer["bytes"]) for buffer in buffers]
    for in_rows in (False, True):
        band = [n for n, it in enumerate(buffers) if it["arena"] is None and (sizes[n] is None) == in_rows]
        items = [Item(buffers[n]["first"], buffers[n]["last"], 1 if in_rows else sizes[n] or 0) for n in band]
        for number, offset in zip(band, pack(items), strict=True):
            offsets[number] = offset
    return offsets
